// The parts of the `launch` rewrite, which can follow each other. Each returns
// one candidate or throws Refusal.

#pragma once

#include "transforms/rewrites/Rewrites.h"

namespace smfit {

/// Moves `__constant__` tables to global memory until the kernel's files fit.
Candidates proposeMovedConstants(const KernelSource &Source);

/// Has each thread do the work of two.
Candidates proposeHalvedBlock(const KernelSource &Source);

/// The same, with both threads' loads under way at once. Empty if no loop
/// gains.
Candidates proposeOverlappedHalves(const KernelSource &Source);

/// Lays the grid out in x and y.
Candidates proposeFoldedGrid(const KernelSource &Source);

/// Passes the largest arguments through global memory.
Candidates proposeMovedArguments(const KernelSource &Source);

/// The same, so that `spill` can add its parameter. Empty if it can anyway.
Candidates proposeRoomForSpill(const KernelSource &Source);

/// Which sizes count as too large although no error shows it.
enum class Wariness {
  /// The source spells out a size past the limit, or computes a depth.
  Evident,
  /// The same, even if a condition may keep the program from that launch.
  Conditional,
  /// Nothing shows that the size stays within the limit.
  Possible,
};

/// The rules by which some launch of \p Entry may fail.
std::set<Rule> launchRisks(const Analysis &Project, const Kernel &Entry,
                           const Capability &Limits, Wariness Level);

} // namespace smfit
