// What any one thread of a kernel does: its accesses to memory and its
// barriers, in program order, with callees inlined and indices as terms. A
// loop's body stands once, in terms of the loop's Iteration symbol.

#pragma once

#include "transforms/analysis/Symbols.h"

#include <array>

namespace clang {
class Expr;
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace smfit {

/// Something that a pointer can point into. The default is "anywhere": global
/// memory, or a variable whose address has escaped.
struct Object {
  const clang::VarDecl *Variable = nullptr;
  /// It is the buffer behind Variable, a pointer parameter of the kernel.
  bool IsBuffer = false;
  const clang::Expr *Temporary = nullptr;

  bool isAnywhere() const { return !Variable && !Temporary; }
  bool isShared() const;

  auto operator<=>(const Object &) const = default;
};

struct Loop {
  const clang::Stmt *Statement = nullptr;
  SymbolId Iteration = 0;
  /// Its test, in this round.
  Predicate Continues;
  /// No earlier round has left it, where Continues does not show that.
  Predicate IsReached;
};

/// When something happens.
struct Moment {
  /// Grows in program order, over accesses and barriers alike.
  size_t Order = 0;
  /// The statements and inlined calls around it, outermost first.
  std::vector<const clang::Stmt *> Path;
  /// Outermost first.
  std::vector<Loop> Loops;
  /// The tests that lead here, with those that earlier exits failed.
  std::vector<Predicate> Guards;
  /// What is known to hold here besides.
  std::vector<Predicate> Facts;

  Predicate given() const { return allOf(Guards) && allOf(Facts); }
};

struct Access {
  enum class Mode { Read, Write, Update };

  Mode Kind = Mode::Read;
  Object Target;
  /// In bytes.
  Term Offset;
  /// Zero where a library function decides how many.
  uint64_t Bytes = 0;
  /// One for each dimension, if the element was named by subscripts alone.
  std::optional<std::vector<Term>> Indices;
  /// What is read or written; a read yields a symbol of its own.
  Term Value;
  /// The pointer can point nowhere else.
  bool IsCertain = true;
  bool IsVolatile = false;
  bool IsAtomic = false;
  const clang::Expr *Site = nullptr;
  Moment When;
};

struct Barrier {
  const clang::Expr *Site = nullptr;
  Moment When;
};

/// A number, or a pointer by its byte offset into each possible target.
struct Held {
  Term Number;
  std::map<Object, Term> Targets;
};

/// The place before a statement of a block in the kernel's own body. Its Order
/// is that of the next access or barrier, and its Path ends with the block.
struct Point {
  const clang::Stmt *Next = nullptr;
  Moment When;
  /// The scalars that are followed; some may be out of scope.
  std::map<const clang::VarDecl *, Held> Locals;
};

/// A place, and what is there: "a goto".
struct Obstacle {
  const clang::Stmt *Where = nullptr;
  std::string What;
};

struct Trace {
  /// Why the kernel could not be followed; the rest then says nothing.
  std::optional<Obstacle> Failure;

  Symbols Table;
  std::array<Term, 3> ThreadIdx;
  std::array<Term, 3> BlockDim;
  /// To all but the thread's own variables.
  std::vector<Access> Accesses;
  std::vector<Barrier> Barriers;
  std::vector<Point> Points;
  /// Of the expressions in the kernel's own body that are reached.
  std::map<const clang::Expr *, Held> Values;
  /// Objects whose address is kept in memory or in an integer, so that an
  /// access to "anywhere" may reach them.
  std::map<Object, Obstacle> Escapes;
  /// Where the address of one of the thread's own variables is kept so.
  std::optional<Obstacle> LocalEscape;
  /// All that each pointer or reference ever points into.
  std::map<const clang::VarDecl *, std::set<Object>> PointsTo;
  /// Objects that one pointer may point into, or whose addresses are compared.
  std::set<std::pair<Object, Object>> Mixed;
  /// Objects whose addresses are compared or subtracted.
  std::set<Object> Compared;
  /// For each unknown that stands for a variable at the start of a loop's
  /// round: what its first value, and that of the next round, are made of.
  std::map<SymbolId, std::set<SymbolId>> Carried;
  /// Inline assembly, and calls whose code is not at hand.
  std::vector<Obstacle> Unseen;
};

/// A side of 0 is known only at run time.
using BlockShape = std::array<int64_t, 3>;

/// \p Kernel must be a definition, and not a template's pattern.
Trace traceKernel(const clang::FunctionDecl &Kernel,
                  std::optional<BlockShape> Block);

} // namespace smfit
