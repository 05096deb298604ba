// A launch works out its sizes before its arguments, and a call in any order.

#pragma once

#include "transforms/rewrites/Mentions.h"

namespace smfit {

/// Whether the sizes of \p Site may change what its arguments read, or the
/// reverse.
bool orderMatters(Editor &Files, const KernelSource &Source,
                  const Mention &Site);

} // namespace smfit
