// What can be told of a statement's conditions without running the build.

#pragma once

#include "tool/flags/BuildFiles.h"
#include "tool/flags/Effort.h"

namespace smfit {

/// Whether the `if` right around \p In only compares the toolkit's version,
/// and \p Release passes.
bool isTakenBy(const Toolkit &Release, const BuildFile &File,
               const Statement &In);

/// Whether the default build is sure not to reach \p Offset in \p File: it lies
/// in a branch for another processor or toolkit, or after one that is sure to
/// be taken. \p Files hold the options' defaults.
bool isPassedOver(const BuildFile &File, size_t Offset,
                  std::span<const BuildFile> Files, const Toolkit *Release,
                  Effort &Work);

/// Whether \p In is the body of `if n > most`, and sets `most`.
bool keepsTheGreatest(const BuildFile &File, const Statement &In, Effort &Work);

/// Whether \p In is the next line of the block that the statement before it is
/// in, and sets the same variable.
bool continuesBlock(const BuildFile &File, const Statement &In);

} // namespace smfit
