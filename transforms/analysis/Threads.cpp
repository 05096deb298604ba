#include "transforms/analysis/Threads.h"

#include "transforms/analysis/Arrays.h"
#include "transforms/analysis/Solver.h"
#include "transforms/frontend/Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace smfit {

using Role = Symbol::Role;

Term Substitution::replace(SymbolId Id) {
  if (auto Known = Map.find(Id); Known != Map.end())
    return Known->second;
  Symbol Copy = Table[Id];
  bool Changes = Copy.Kind != Role::Derived && IsOwn && IsOwn(Id);
  std::set<SymbolId> Operands;
  for (SymbolId Operand : Copy.Operands) {
    Term New = replace(Operand);
    Changes |= New != Term::of(Operand);
    Operands.merge(symbolsIn(New));
  }
  if (!Changes)
    return Map[Id] = Term::of(Id);
  Map[Id] = Term::of(Table.size());
  Copy.Operands = std::move(Operands);
  Copy.Definition = (*this)(Copy.Definition);
  Copy.Truth.reset();
  Added.insert(Table.add(std::move(Copy)));
  return Map[Id];
}

Term Substitution::operator()(const Term &What) {
  Term Result = What.Offset;
  for (const auto &[Id, Factor] : What.Factors)
    Result = Result + replace(Id) * Factor;
  return Result;
}

Predicate Substitution::operator()(const Predicate &What) {
  if (What.Kind == Predicate::Op::NotNegative)
    return atMost(0, (*this)(What.Subject));
  bool IsAnd = What.Kind == Predicate::Op::And;
  Predicate Result = Predicate::constant(IsAnd);
  for (const Predicate &Part : What.Parts)
    Result = IsAnd ? Result && (*this)(Part) : Result || (*this)(Part);
  return Result;
}

/// Threads that read one place at one time get one value: a write between two
/// of them would be a race. Atomics and `volatile` are how races are meant.
static bool isUniformRead(const Trace &Run, SymbolId Value) {
  auto Read = llvm::find_if(Run.Accesses, [&](const Access &Each) {
    return Each.Kind == Access::Mode::Read && Each.Value.asSymbol() == Value;
  });
  return Read != Run.Accesses.end() && Read->IsCertain && !Read->IsVolatile &&
         Read->Target.Variable &&
         Read->Target.Variable->getName() != "threadIdx" &&
         llvm::none_of(Run.Accesses,
                       [&](const Access &Each) {
                         return (Each.IsAtomic || Each.IsVolatile) &&
                                (Each.Target == Read->Target ||
                                 Each.Target.isAnywhere());
                       }) &&
         areUniform(Run, symbolsIn(Read->Offset));
}

bool holdsReturn(const clang::Stmt *Statement) {
  bool Found = false;
  forEachStmt(Statement, [&](StmtPath Path) {
    Found |= llvm::isa<clang::ReturnStmt>(Path.back());
    return !Found;
  });
  return Found;
}

/// All threads leave a loop together if its every round has a barrier.
static bool isUniformExit(const Trace &Run, SymbolId LastRound) {
  return llvm::any_of(Run.Barriers, [&](const Barrier &Each) {
    if (Each.When.Loops.empty() || Each.When.Guards.empty())
      return false;
    const Loop &Around = Each.When.Loops.back();
    return Around.IsReached.Subject.factorOf(LastRound) > 0 &&
           (Each.When.Guards.back() == Around.IsReached ||
            Each.When.Guards.back() == Around.Continues) &&
           !holdsReturn(Around.Statement);
  });
}

bool areUniform(const Trace &Run, const std::set<SymbolId> &Used) {
  return llvm::all_of(Run.Table.rootsOf(Used), [&](SymbolId Root) {
    Role Kind = Run.Table[Root].Kind;
    return Kind == Role::Unknown
               ? isUniformRead(Run, Root) || isUniformExit(Run, Root)
               : Kind != Role::ThreadIdx;
  });
}

bool areUniformInRound(const Trace &Run, const std::set<SymbolId> &Used) {
  // By induction over the rounds, a variable may be made of itself.
  std::set<SymbolId> Assumed, Open = Run.Table.rootsOf(Used);
  while (!Open.empty()) {
    SymbolId Root = Open.extract(Open.begin()).value();
    auto Parts = Run.Carried.find(Root);
    if (Parts == Run.Carried.end() && !areUniform(Run, {Root}))
      return false;
    if (Parts != Run.Carried.end() && Assumed.insert(Root).second)
      Open.merge(Run.Table.rootsOf(Parts->second));
  }
  return true;
}

bool areFixedIn(const Trace &Run, const std::set<SymbolId> &Used,
                const Loop &Around) {
  // What a round brings is numbered after the loop's own symbol.
  return llvm::all_of(Run.Table.rootsOf(Used),
                      [&](SymbolId Root) { return Root < Around.Iteration; });
}

size_t commonLoops(const Moment &First, const Moment &Second) {
  return std::ranges::mismatch(First.Loops, Second.Loops, {}, &Loop::Iteration,
                               &Loop::Iteration)
             .in1 -
         First.Loops.begin();
}

/// Whether its definition allows one value only.
static bool isDetermined(const Symbol &Each) {
  if (Each.Kind != Role::Derived)
    return Each.Kind != Role::Unknown;
  if (Each.Choice || Each.Operation == "floor")
    return true;
  int64_t Right =
      Each.Arguments.size() == 2 ? Each.Arguments[1].asNumber().value_or(0) : 0;
  return Right > 0 && (Each.Operation == "/" || Each.Operation == "%" ||
                       (Each.Operation == "&" && llvm::isMask_64(Right)));
}

/// Whether a round whose test holds is reached: no earlier test has failed.
static bool endsOnce(Symbols &Table, const Loop &Around) {
  Substitution Next(Table);
  Next.set(Around.Iteration, Term::of(Around.Iteration) + 1);
  Predicate Later = Next(Around.Continues);
  return proves(Table, Later, Around.Continues);
}

/// When \p Write has written what \p Read reads, for some values of the symbols
/// that are added to \p Chosen. Empty if that cannot be put exactly.
static std::optional<Predicate> hits(const Trace &Run, Symbols &Table,
                                     const Access &Read, const Access &Write,
                                     Writer By, std::set<SymbolId> &Chosen) {
  auto Own =
      llvm::drop_begin(Write.When.Loops, commonLoops(Read.When, Write.When));
  Substitution Other(Table, [&](SymbolId Id) {
    if (Table[Id].Kind == Role::Iteration)
      return llvm::any_of(
          Own, [&](const Loop &Each) { return Each.Iteration == Id; });
    if (Table[Id].Kind == Role::Unknown && !Own.empty() &&
        Id > Own.begin()->Iteration)
      return true;
    return By == Writer::AnyThread && !areUniform(Run, {Id});
  });
  if (!llvm::all_of(Own,
                    [&](const Loop &Each) { return endsOnce(Table, Each); }))
    return std::nullopt;
  Predicate Hit = Other(allOf(Write.When.Guards));
  // The writer is in the reader's round only if it has passed the earlier ones.
  for (const Loop &Around : Write.When.Loops)
    if (By == Writer::AnyThread &&
        !areUniform(Run, symbolsIn(Around.Continues)) &&
        !endsOnce(Table, Around))
      return std::nullopt;
  Hit = Hit && within(Read.Offset - Other(Write.Offset), 0,
                      static_cast<int64_t>(Write.Bytes - Read.Bytes));
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (!Run.BlockDim[Axis].asNumber() && By == Writer::AnyThread)
      Hit = Hit && below(Other(Run.ThreadIdx[Axis]), Run.BlockDim[Axis]);
  for (SymbolId Id : Other.added()) {
    if (!isDetermined(Table[Id]))
      return std::nullopt;
    Hit = Hit && Table[Id].Definition;
  }
  Chosen.insert(Other.added().begin(), Other.added().end());
  return Hit;
}

Coverage coverageOf(const Trace &Run, const Access &Read,
                    std::span<const Access *const> Writes, Writer By) {
  Symbols Table = Run.Table;
  const clang::VarDecl &Array = *Read.Target.Variable;
  Predicate Given =
      Read.When.given() &&
      within(Read.Offset, 0,
             sizeInBytes(Array) - static_cast<int64_t>(Read.Bytes));
  std::set<SymbolId> Used = symbolsIn(Read.Offset);
  bool IsExact = llvm::all_of(Table.rootsOf(Used), [&](SymbolId Root) {
    return isDetermined(Table[Root]);
  });
  std::set<SymbolId> Chosen;
  Predicate Any = Predicate::constant(false);
  size_t Choices = 0;
  for (const Access *Write : Writes) {
    if (Write->When.Order >= Read.When.Order || !Write->IsCertain ||
        Write->Kind != Access::Mode::Write)
      continue;
    bool IsHeld = Read.Bytes != 0 && Write->Bytes >= Read.Bytes;
    std::optional<Predicate> Hit;
    for (Writer Who : {Writer::SameThread, By}) {
      std::set<SymbolId> Own;
      Hit = IsHeld ? hits(Run, Table, Read, *Write, Who, Own) : std::nullopt;
      if (Hit && provesForSome(Table, Given, Own, *Hit))
        return Coverage::Covered;
      if (Who == By) {
        Chosen.merge(Own);
        break;
      }
    }
    IsExact &= Hit.has_value();
    Choices += Hit.has_value();
    Any = Hit ? Any || *Hit : Any;
  }
  if (Choices > 1 && provesForSome(Table, Given, Chosen, Any))
    return Coverage::Covered;
  return IsExact ? Coverage::NotCovered : Coverage::Undecided;
}

} // namespace smfit
