// Traces the variables in a flag back to the values that they may have.

#pragma once

#include "tool/flags/Effort.h"
#include "tool/flags/Sites.h"

namespace smfit {

/// The sites in one value that a variable may have.
using Alternative = std::vector<Site>;

/// A setting for the user that is declared without a value.
struct EmptySetting {
  const BuildFile *File;
  const Statement *In;
  Flag::Source Role;
};

struct TracedValues {
  /// By the variable that holds them.
  std::map<std::string, std::vector<Alternative>> Values;
  std::vector<EmptySetting> Empty;
};

/// What \p From takes architectures from. It is sought in the flag's own file,
/// then among \p Files.
TracedValues traceValues(const Flag &From,
                         std::span<const BuildFile *const> Files, Effort &Work);

} // namespace smfit
