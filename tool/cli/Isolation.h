// Where a project is assessed: here, in a child, or in a job.

#pragma once

#include "tool/cli/Options.h"
#include "tool/report/Report.h"

namespace smfit {

/// assessHere for the project at \p Path. What goes wrong is in the result's
/// Error. Unless Given.InProcess, a child does the work, so that not even a
/// crash or an endless build stops the caller.
ProjectReport assessProject(const fs::path &Path, const Options &Given);

/// The same for each of \p Paths, as the tasks of a job array.
std::vector<ProjectReport> assessOnSlurm(std::span<const fs::path> Paths,
                                         const Options &Given, Cluster &Jobs);

} // namespace smfit
