// The two ways in which a block gets global memory of its own.

#pragma once

#include "transforms/rewrites/SpillArrays.h"

namespace smfit {

/// "'a' and 'b'", or "'a' and the end of 'b'".
std::string namesOf(const WrittenArrays &Moved, const Remains &Stays = {});

/// The code that runs a grid in passes, for a kernel that is given a Spill.
struct PassCode {
  /// For the top of the kernel.
  Lines Top;
  /// Declares smfit_scratch in the launcher, from the sizes in smfit_bytes.
  std::string Scratch;
  /// What a pass launches.
  std::string Grid;
};

PassCode passCode(Editor &Edits, const KernelSource &Source,
                  const std::string &Parameter, size_t Arrays);

/// Tells of the one way in which global memory may change a result.
void noteFloatAtomics(const WrittenArray &Array, std::vector<Note> &Notes);

/// A launcher allocates it for each launch; see support/smfit_spill.h.
Candidate spillToScratch(const KernelSource &Source, const WrittenArrays &Moved,
                         const Remains &Stays);

/// The parameter that the kernel then gains.
Storage spillParameter(size_t Arrays);
bool hasRoomForSpill(const KernelSource &Source, size_t Arrays);

/// The block leases it from a fixed pool, and no launch changes; see
/// support/smfit_pool.h. \p Why says why a launcher will not do.
Candidate spillToPool(const KernelSource &Source, const WrittenArrays &Moved,
                      const Remains &Stays, const Refusal &Why);

} // namespace smfit
