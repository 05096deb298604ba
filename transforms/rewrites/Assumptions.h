// A proof is about the code as this build compiles it. What another build would
// compile differently has to be refused, or tested by the ported code.

#pragma once

#include "transforms/rewrites/Editor.h"
#include "transforms/rewrites/KernelSource.h"

namespace smfit {

/// Throws Refusal if the kernel's body holds a directive other than `#pragma`.
void requireNoDirectives(Editor &Edits, const KernelSource &Source);

/// A Candidate's Doubt if a function that the kernel calls holds an `#if`.
std::string doubtAboutCallees(Editor &Edits, const KernelSource &Source);

/// "RADIUS == 8" for each constant that the kernel uses, that code right below
/// it can name, and that is not among \p Except.
Lines constantsAsTheyAre(Editor &Edits, const KernelSource &Source,
                         const std::set<std::string> &Except);

/// "N == 64" for a template's integer arguments; empty if it has none.
std::string argumentsAsTheyAre(const KernelSource &Source);

/// An access of this kind that the known launches may take past the end of a
/// row, whatever their arguments and data are; or null.
const Access *pastItsRow(const Instance &In, const clang::VarDecl &Array,
                         Access::Mode Kind);

} // namespace smfit
