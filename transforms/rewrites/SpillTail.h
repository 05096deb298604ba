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

/// Of the divided array of \p Stays. \p Place is code for its memory and
/// number.
std::string dividedDeclaration(const ArrayText &Text, const Remains &Stays,
                               const std::string &Place);

/// Code for what a launcher allocates for it, given code for its \p Size.
std::string dividedBytes(const std::string &Size, const Remains &Stays);

/// Edits the uses of a divisible array, but not its declaration.
void editDividedUses(Editor &Edits, const KernelSource &Source,
                     const WrittenArray &Array, const StartUses &Start = {});

} // namespace smfit
