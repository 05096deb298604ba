// Settings that a build offers for its architectures, and leaves empty.

#pragma once

#include "tool/flags/Choice.h"
#include "tool/flags/Survey.h"

namespace smfit {

/// The edits that give the targets to one such setting, and what to say of
/// them.
struct Filling {
  std::vector<Edit> Edits;
  Note Explanation;
};

/// One for each setting that binaries are made from. Whether the build heeds it
/// is not known yet.
std::vector<Filling> fillEmptySettings(const Survey &Found,
                                       const Choice &Wanted);

} // namespace smfit
