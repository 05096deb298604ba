// Support headers of which a project gets only what it needs. The lines from
// `// part NAME` to `// end` are kept if NAME is wanted, or if other kept code
// names it. Parts nest.

#pragma once

#include "transforms/rewrites/Census.h"

namespace smfit {

/// The names of all its parts.
WordSet partsOf(const std::string &Header);

/// Cuts the copy of \p Header that \p Change adds down to \p Wanted, or adds
/// these to the copy that the project has. \p Threads is the largest block that
/// its scratch memory must serve. Throws Refusal if that copy has been edited.
/// \p Extras come along, but are no reason to change a copy.
void keepParts(Candidate &Change, const Sources &Files,
               const std::string &Header, const WordSet &Wanted,
               unsigned Threads = 0, const WordSet &Extras = {});

} // namespace smfit
