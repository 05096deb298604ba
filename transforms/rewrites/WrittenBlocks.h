// What the text of a kernel's launches says of their blocks in configurations
// that this build does not compile.

#pragma once

#include "transforms/rewrites/KernelSource.h"

namespace smfit {

struct OtherBuilds {
  /// They have launches that this build has not.
  bool LaunchMore = false;
  /// The threads of a block as code for the kernel's head, if every launch
  /// spells it with the same macros and numbers.
  std::optional<std::string> Threads;
};

/// For a kernel whose launches no rewrite has rerouted yet.
OtherBuilds otherBuildsOf(const KernelSource &Source);

} // namespace smfit
