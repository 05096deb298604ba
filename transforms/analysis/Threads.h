// Questions that concern two threads of a block, or two rounds of a loop. The
// trace is of one, so the other gets a copy of its symbols.
//
// The answers assume that the kernel has no data race and no barrier that only
// some of a block's running threads reach.

#pragma once

#include "transforms/analysis/Trace.h"

#include <functional>

namespace smfit {

/// Puts terms in the place of symbols, and copies what is derived from those.
class Substitution {
public:
  /// The symbols for which \p IsOwn holds are replaced by new ones.
  explicit Substitution(Symbols &Table,
                        std::function<bool(SymbolId)> IsOwn = nullptr)
      : Table(Table), IsOwn(std::move(IsOwn)) {}

  /// \p With must lie in the symbol's range.
  void set(SymbolId Id, const Term &With) { Map[Id] = With; }
  Term operator()(const Term &What);
  Predicate operator()(const Predicate &What);
  /// The symbols that it has added to the table.
  const std::set<SymbolId> &added() const { return Added; }

private:
  Term replace(SymbolId Id);

  Symbols &Table;
  std::function<bool(SymbolId)> IsOwn;
  std::map<SymbolId, Term> Map;
  std::set<SymbolId> Added;
};

/// Whether all threads of a block have the same values for \p Used when they
/// are in the same round of every loop.
bool areUniform(const Trace &Run, const std::set<SymbolId> &Used);

/// The same, but also of variables that a loop changes alike for all threads,
/// as in `for (i = blockIdx.x; i < n; i += gridDim.x)`.
bool areUniformInRound(const Trace &Run, const std::set<SymbolId> &Used);

/// Whether \p Used keep their values through all rounds of \p Around.
bool areFixedIn(const Trace &Run, const std::set<SymbolId> &Used,
                const Loop &Around);

bool holdsReturn(const clang::Stmt *Statement);

/// How many loops lie around both.
size_t commonLoops(const Moment &First, const Moment &Second);

enum class Coverage {
  Covered,
  /// It hangs on data, or on arithmetic that is not linear.
  Undecided,
  NotCovered,
};

enum class Writer { AnyThread, SameThread };

/// Whether what \p Read reads has been written by one of \p Writes, before it
/// and in the same round of the loops that lie around both.
Coverage coverageOf(const Trace &Run, const Access &Read,
                    std::span<const Access *const> Writes,
                    Writer By = Writer::AnyThread);

} // namespace smfit
