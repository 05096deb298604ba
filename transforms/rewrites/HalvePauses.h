// A halved block has half as many loads under way, and a compiler starts none
// early that a test guards. So a turn may also end behind such a load, as it
// would at a barrier, and the second thread's starts before the first's is
// used:
//
//   for (...)                  for (...) {
//     if (i < n) {               <those for which i < n fails wait>
//       float y = in[i];         SMFIT_EACH_THREAD { float y = in[i]; }
//       use(y);                  SMFIT_EACH_THREAD { use(y); }
//     }                        }

#pragma once

#include "clang/AST/Decl.h"

#include <set>

namespace smfit {

struct Pauses {
  /// The statements before which a turn ends.
  std::set<const clang::Stmt *> Before;
  /// The loops and branches without a barrier that hold one.
  std::set<const clang::Stmt *> Around;
};

/// At most one for each small, innermost loop that stands beside the barriers.
Pauses pausesIn(const clang::FunctionDecl &Function);

} // namespace smfit
