// Leaves as much of a spilled array in shared memory as there is room for; see
// support/smfit_tail.h.

#pragma once

#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/SpillArrays.h"

namespace smfit {

/// The shared bytes that every instance has to spare without \p Moved and with
/// \p Parameter. None where a launch may ask for more.
uint64_t spareBytes(const KernelSource &Source, const WrittenArrays &Moved,
                    const Storage &Parameter);

/// Whether the kernel only reads and assigns whole elements of \p Array, so
/// that nothing can tell where they lie.
bool isDivisible(const KernelSource &Source, const WrittenArray &Array);

/// The type that the divided array of \p Stays gets.
std::string dividedType(const ArrayText &Text, const Remains &Stays);

/// Edits the uses of a divisible array, but not its declaration.
void editDividedUses(Editor &Edits, const KernelSource &Source,
                     const WrittenArray &Array, const StartUses &Start = {});

} // namespace smfit
