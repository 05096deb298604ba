// What it takes to run one project on each GPU of a fleet.

#pragma once

#include "tool/cli/Options.h"
#include "tool/report/Report.h"

namespace smfit {

/// Checks the project that \p Given names and plans its port, for each of
/// Given.Targets or else for what its build names.
void assessHere(const Options &Given, ProjectReport &Into);

} // namespace smfit
