// The rewrites. Each has a file, a test and a page under docs/rewrites of its
// name. It returns at least one candidate or throws Refusal. A candidate need
// not make the kernel fit: the planner parses it, checks it, and goes on from
// there.

#pragma once

#include "transforms/rewrites/Candidate.h"
#include "transforms/rewrites/WrittenBlocks.h"

namespace smfit {

using Candidates = std::vector<Candidate>;

Candidates proposeRetile(const KernelSource &Source);

Candidates proposeBypass(const KernelSource &Source);

Candidates proposePrivatize(const KernelSource &Source);

Candidates proposeOverlay(const KernelSource &Source);

Candidates proposeStripMine(const KernelSource &Source);

Candidates proposeDynamic(const KernelSource &Source);

Candidates proposeSplit(const KernelSource &Source);

Candidates proposeSpill(const KernelSource &Source);

/// The same, with the start of one array left where it is. Empty where that
/// cannot be done or gains nothing; proposeSpill gives the refusals.
Candidates proposeTailSpill(const KernelSource &Source);

/// `__launch_bounds__`, if a block could otherwise run out of registers.
std::optional<Candidate> boundRegisters(const KernelSource &Source,
                                        const OtherBuilds &Others = {});

/// \p Project with the candidate's edits made in memory.
Analysis withEdits(const Analysis &Project, const Candidate &Change);

} // namespace smfit
