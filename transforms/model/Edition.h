// Saved kit results hold for one patch. Where a release writes another patch
// for the same project, the earlier one must still be within reach.

#pragma once

namespace smfit {

/// Which forms of the rewrites are in use; docs/planner.md lists them.
enum class Edition { First, Second, Third };

inline constexpr Edition CurrentEdition = Edition::Third;

} // namespace smfit
