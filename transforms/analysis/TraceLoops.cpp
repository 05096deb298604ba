// A loop's body is run once, from a guess at the state in round k. If the state
// after that round is what the guess says of round k + 1, the guess holds of
// all rounds by induction. If not, it is weakened and the body is run again.
//
// A number is first guessed to be unchanged, then to advance by a fixed step,
// and last to be anything within those candidate bounds that are not yet
// refuted.

#include "transforms/analysis/Solver.h"
#include "transforms/analysis/Tracer.h"

#include "llvm/Support/SaveAndRestore.h"

namespace smfit::tracing {

using namespace clang;
using Stage = Drift::Stage;
using Slot = std::pair<Object, std::optional<Object>>;

/// Null for a target that the pointer does not have.
template <typename StateType>
static auto *termIn(StateType &In, const Slot &Where) {
  auto &Held = In.Locals.at(Where.first);
  if (!Where.second)
    return &Held.Number;
  auto Found = Held.Targets.find(*Where.second);
  return Found == Held.Targets.end() ? nullptr : &Found->second;
}

/// Counters that halve or double, and indices that take turns.
static std::vector<Predicate> candidates(const Term &Current, const Term &First,
                                         const State &Entry,
                                         const LoopGuess &Guess) {
  int64_t Largest = 1;
  for (const auto &[Where, How] : Guess.Drifts)
    if (How.Kind == Stage::Bounded && Entry.Locals.contains(Where.first))
      if (const Term *Other = termIn(Entry, Where))
        Largest = std::max(Largest, Other->asNumber().value_or(0));
  return {atMost(First, Current), atMost(Current, First), atMost(0, Current),
          atMost(Current, Largest)};
}

State Tracer::stateInRound(const State &Entry, LoopGuess &Guess,
                           const Term &Round, bool WithInvariants) {
  State Head = Entry;
  for (const auto &[Local, Targets] : Guess.NewTargets)
    if (auto Held = Head.Locals.find(Local); Held != Head.Locals.end()) {
      Held->second.Indices.reset();
      for (const Object &Target : Targets)
        Held->second.Targets.try_emplace(Target, Table.unknown());
    }
  for (auto &[Where, How] : Guess.Drifts) {
    if (!Entry.Locals.contains(Where.first) || !termIn(Entry, Where))
      continue;
    const Term &First = *termIn(Entry, Where);
    Term &Current = *termIn(Head, Where);
    Head.Locals[Where.first].Indices.reset();
    bool IsExact = How.Kind == Stage::Stepping && WithInvariants;
    Current = IsExact ? Table.sum(First, Round * How.Step) : Table.unknown();
    if (How.Kind != Stage::Bounded || !WithInvariants)
      continue;
    std::vector<Predicate> AtFirst = candidates(First, First, Entry, Guess);
    for (auto [Number, Bound] :
         llvm::enumerate(candidates(Current, First, Entry, Guess))) {
      if (!How.Refuted.contains(Number) &&
          proves(Table, allOf(Entry.Guards) && allOf(Entry.Facts),
                 AtFirst[Number]))
        Head.Facts.push_back(Bound);
      else
        How.Refuted.insert(Number);
    }
  }
  return Head;
}

/// Compares the state after a round with the guess. False if that holds.
bool Tracer::weaken(LoopGuess &Guess, const State &Entry, const State &Head) {
  LoopGuess Before = Guess;
  bool Changed = false;
  auto Compare = [&](const Slot &Where) {
    const Term *First = termIn(Entry, Where), *Last = termIn(Now, Where);
    if (!First || !Last)
      return;
    std::optional<int64_t> Step = (*Last - *termIn(Head, Where)).asNumber();
    if (Step == 0 && !Guess.Drifts.contains(Where))
      return;
    Drift &How = Guess.Drifts[Where];
    Stage Was = How.Kind;
    if (Was == Stage::Bounded) {
      for (auto [Number, Bound] :
           llvm::enumerate(candidates(*Last, *First, Entry, Before)))
        if (!How.Refuted.contains(Number) && !proves(Table, given(), Bound))
          Changed |= How.Refuted.insert(Number).second;
    } else if (Was == Stage::Unchanged) {
      How.Kind = Stage::Probing;
    } else if (Was == Stage::Probing && Step && std::abs(*Step) < (1 << 24)) {
      How = {Stage::Stepping, *Step};
    } else if (Was == Stage::Probing || Step != How.Step) {
      How.Kind = Stage::Bounded;
    }
    Changed |= How.Kind != Was;
  };

  for (const auto &[Local, Held] : Head.Locals) {
    if (Held.Targets.empty() && Now.Locals.at(Local).Targets.empty())
      Compare({Local, std::nullopt});
    if (Held.Indices && Held.Indices != Now.Locals.at(Local).Indices)
      Changed |= Guess.NewTargets.try_emplace(Local).second;
    for (const auto &[Target, Offset] : Now.Locals.at(Local).Targets)
      if (Held.Targets.contains(Target))
        Compare({Local, Target});
      else
        Changed |= Guess.NewTargets[Local].insert(Target).second;
  }
  return Changed;
}

/// A loop that runs until two terms meet, and ends, has not passed that point.
static Predicate notYetPassed(const Predicate &Test, SymbolId Iteration) {
  if (Test.Kind != Predicate::Op::Or || Test.Parts.size() != 2 ||
      Test.Parts[0].Kind != Predicate::Op::NotNegative ||
      Test.Parts[1] != atMost(Test.Parts[0].Subject + 2, 0) ||
      Test.Parts[0].Subject.factorOf(Iteration) == 0)
    return {};
  return Test.Parts[Test.Parts[0].Subject.factorOf(Iteration) < 0 ? 0 : 1];
}

void Tracer::runRound(const LoopParts &Parts, SymbolId Iteration,
                      bool LeavesEarly) {
  auto Test = [&] {
    Predicate Passes = Parts.Test ? test(*Parts.Test) : Predicate();
    std::set<SymbolId> Used = symbolsIn(Passes);
    Used.erase(Iteration);
    if (!LeavesEarly &&
        std::ranges::all_of(Table.rootsOf(Used),
                            [&](SymbolId Id) { return Id < Iteration; }))
      Passes = Passes && notYetPassed(Passes, Iteration);
    Loops.back().Continues = Passes;
    assume(Passes);
  };
  Loops.push_back({Parts.Whole, Iteration});
  // Whether a round is reached also depends on how the earlier ones ended.
  if (LeavesEarly || Parts.TestsLast)
    Loops.back().IsReached = atMost(Term::of(Iteration), Table.unknown({0}));
  assume(Loops.back().IsReached);
  if (!Parts.TestsLast)
    Test();
  llvm::SaveAndRestore Outer(Continues, {});
  execute(Parts.Body);
  for (State &Left : Continues)
    Now = merge(std::move(Left), std::move(Now));
  execute(Parts.Step);
  if (Parts.TestsLast && Now.IsReached)
    Test();
  Loops.pop_back();
}

static void noteCarried(Trace &Run, const LoopGuess &Guess, const State &Entry,
                        const State &Head, const State &Last) {
  for (const auto &[Where, How] : Guess.Drifts)
    if (How.Kind == Stage::Bounded && !Where.second &&
        Entry.Locals.contains(Where.first))
      if (std::optional<SymbolId> Id = termIn(Head, Where)->asSymbol()) {
        Run.Carried[*Id] = symbolsIn(*termIn(Entry, Where));
        Run.Carried[*Id].merge(symbolsIn(*termIn(Last, Where)));
      }
}

void Tracer::executeLoop(const LoopParts &Parts) {
  llvm::SaveAndRestore Outer(Breaks, {});
  // `do ... while (0)` is a block.
  if (Parts.TestsLast && constantValue(*Parts.Test, Context) == 0) {
    llvm::SaveAndRestore OuterContinues(Continues, {});
    execute(Parts.Body);
    for (State &Left : llvm::concat<State>(Breaks, Continues))
      Now = merge(std::move(Left), std::move(Now));
    return;
  }

  const State Entry = Now;
  LoopGuess &Guess = Guesses[Path];
  size_t Accesses = Result.Accesses.size(), Barriers = Result.Barriers.size();
  size_t Returns = Frames.back().Returns.size(), Points = Result.Points.size();
  for (bool IsSettled = false; !IsSettled;) {
    Result.Accesses.resize(Accesses);
    Result.Barriers.resize(Barriers);
    Result.Points.resize(Points);
    Frames.back().Returns.resize(Returns);
    Breaks.clear();
    SymbolId Iteration =
        Table.add({.Kind = Symbol::Role::Iteration, .Range = {0}});
    const State Head = Now =
        stateInRound(Entry, Guess, Term::of(Iteration), true);
    runRound(Parts, Iteration, Guess.LeavesEarly);
    IsSettled = !Now.IsReached || !weaken(Guess, Entry, Head);
    if (!Breaks.empty() || Frames.back().Returns.size() != Returns)
      IsSettled &= std::exchange(Guess.LeavesEarly, true);
    if (IsSettled && Now.IsReached)
      noteCarried(Result, Guess, Entry, Head, Now);
    // A way out from the middle of a round takes along what it has changed.
    if (IsSettled && (Guess.LeavesEarly || Parts.TestsLast || !Now.IsReached))
      Breaks.push_back(Now);
  }

  bool EndsAtTest =
      Breaks.empty() && !(Parts.Test && Parts.Test->HasSideEffects(Context));
  State Exit = stateInRound(Entry, Guess, Table.unknown({0}), EndsAtTest);
  for (const State &Left : Breaks)
    for (auto &[Local, Held] : Exit.Locals)
      if (Left.Locals.at(Local) != Entry.Locals.at(Local)) {
        Held.Number = Table.unknown();
        Held.Indices.reset();
        for (const auto &[Target, Offset] : Left.Locals.at(Local).Targets)
          Held.Targets[Target] = Table.unknown();
      }
  Now = std::move(Exit);
  if (Frames.back().Returns.size() != Returns)
    assume(below(0, Table.unknown()));
}

} // namespace smfit::tracing
