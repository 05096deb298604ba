// Edits to builds where there is no architecture to change.

#pragma once

#include "tool/flags/Choice.h"
#include "tool/flags/Survey.h"

namespace smfit {

/// Gives flags to commands that have none, and mends lists that the build
/// computes wrongly. \p Notes gets an explanation of each.
std::vector<Edit> addWhatIsMissing(const Project &Loaded, const Survey &Found,
                                   const Choice &Wanted,
                                   std::vector<Note> &Notes);

/// Gives the commands that link device code the architectures of that code,
/// which must be settled by then.
std::vector<Edit> completeLinks(const Survey &Found, const Choice &Wanted,
                                std::vector<Note> &Notes);

} // namespace smfit
