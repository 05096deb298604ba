// Variables that are named for what they hold, as GENCODE_SM30 is.

#pragma once

#include "tool/flags/Plan.h"

namespace smfit {

/// Changes \p Changes so that such a variable keeps its value: a new one is
/// defined after it, and takes its place where it is used. Returns the edits
/// that a plan cannot express.
std::vector<Edit> keepNamesTrue(Plan &Changes,
                                std::span<const BuildFile> Files);

} // namespace smfit
