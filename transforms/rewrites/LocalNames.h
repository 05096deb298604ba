// What tokens tell of the variables of a host function, built or not.

#pragma once

#include "transforms/rewrites/Editor.h"

namespace smfit {

/// Whether the function around the token at \p Index seems to declare \p Word.
bool isDeclaredNearby(const SourceFile &File, size_t Index,
                      std::string_view Word);

/// Whether that function has, by then, taken the address of \p Word, bound a
/// reference to it or written a lambda that may hold one.
bool mayBeAliased(const SourceFile &File, size_t Index, std::string_view Word);

} // namespace smfit
