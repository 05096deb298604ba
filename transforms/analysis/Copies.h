// Shared arrays that only hold a copy of global or constant memory.

#pragma once

#include "transforms/analysis/Polynomial.h"
#include "transforms/analysis/Threads.h"

#include <variant>

namespace smfit {

/// A write to the array.
struct Fill {
  const Access *Write = nullptr;
  /// The read of the source whose value it stores; null if it stores zero.
  const Access *From = nullptr;
};

/// Where an element comes from. All of it is the same for a block's threads.
struct CopyMap {
  Object Source;
  /// The byte offset in Source of the array's first element.
  Polynomial Origin;
  /// In bytes, for each dimension. None if the array lies in Source as it does
  /// in shared memory.
  std::vector<Polynomial> Strides;
  /// By dimension: below First, and from End on, the array holds zeros.
  std::map<size_t, Polynomial> First, End;

  bool isPadded() const { return !First.empty() || !End.empty(); }
  bool isContiguous() const { return Strides.empty(); }
  bool operator==(const CopyMap &) const = default;
};

struct Copy {
  CopyMap Map;
  /// Every write, and every read.
  std::vector<Fill> Fills;
  std::vector<const Access *> Reads;
  /// Map changes from round to round of a loop.
  bool IsRefilled = false;
  /// It was found only by following a loop's variables, or by leaving it to a
  /// run whether a read is of its own round's copy.
  bool IsByRounds = false;
  /// A read of which data decides whether its element has been filled, in the
  /// same round.
  const Access *Unfilled = nullptr;
};

/// What \p Array copies, or why it is no mere copy, in a whole clause. The
/// trace has no write to the source by that name; whether another pointer
/// reaches it is for sourceDoubt (rewrites/Aliasing.h) to say.
std::variant<Copy, Obstacle> copyIn(const Trace &Run,
                                    const clang::VarDecl &Array);

std::set<SymbolId> symbolsIn(const CopyMap &Map);

} // namespace smfit
