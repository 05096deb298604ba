// Finds the uses of a divided array that never reach its end; see
// support/smfit_start.h.

#pragma once

#include "transforms/rewrites/SpillArrays.h"

namespace smfit {

/// Those that stay within the first \p Head bytes of a divisible array.
StartUses usesOfStart(const KernelSource &Source, const WrittenArray &Array,
                      uint64_t Head);

} // namespace smfit
