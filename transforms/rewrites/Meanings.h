// Text that is moved or copied must keep the meaning of its names. The syntax
// tree's statements do not show those in types, template arguments and
// enumerators, so this goes by words.

#pragma once

#include "transforms/rewrites/KernelSource.h"
#include "transforms/rewrites/MacroWords.h"

namespace smfit {

/// Whether one of \p Words takes the type of an expression.
bool asksForType(const WordSet &Words);

/// Its variables, types and enumerators.
std::vector<const clang::NamedDecl *>
namesDeclaredBy(const clang::DeclStmt &Statement);

/// Whether \p Word names something of the kernel, and something else too.
bool hasTwoMeanings(const Instance &In, std::string_view Word);

/// Throws Refusal if a copy of \p Function would have a variable of its own
/// where all calls had one.
void requireNoStatics(const Instance &In, const clang::FunctionDecl &Function);

} // namespace smfit
