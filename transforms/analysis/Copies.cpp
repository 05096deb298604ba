// Each write must store a value just as it was read from one source, and the
// address of that read must be one linear function of the element's indices.
// Every filled element then equals that place of the source, whichever thread
// filled it. If the function changes from round to round of a loop, a read must
// also be of an element that its own round has filled. Where data decides that,
// it is left to a run.

#include "transforms/analysis/Copies.h"

#include "transforms/analysis/Arrays.h"
#include "transforms/analysis/Solver.h"
#include "transforms/frontend/Syntax.h"
#include "transforms/support/Lists.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/SetOperations.h"

namespace smfit {
namespace {

using namespace clang;

/// A fill, and when its write stores that and not something else.
struct FillCase : Fill {
  Predicate If;
};

bool isZero(const Symbols &Table, const Term &Value) {
  std::optional<SymbolId> Id = Value.asSymbol();
  return Id ? Table[*Id].Operation == "0.0" ||
                  (Table[*Id].Operation.starts_with("as ") &&
                   isZero(Table, Table[*Id].Arguments[0]))
            : Value == 0;
}

class CopyFinder {
public:
  CopyFinder(const Trace &Run, const VarDecl &Array, bool IsByRounds)
      : Run(Run), Array(Array), Name(named(Array.getName())) {
    Found.IsByRounds = IsByRounds;
  }

  /// Throws Obstacle.
  Copy find() {
    if (std::optional<Obstacle> Hidden = hiddenUse(Run, Array))
      throw std::move(*Hidden);
    for (const Access *Each : accessesTo(Run, Array))
      add(*Each);
    std::optional<CopyMap> Map;
    for (const FillCase &Each : Cases) {
      Found.Fills.push_back(Each);
      if (!Each.From)
        continue;
      CopyMap Own = mapOf(Each);
      if (Map && Own != *Map)
        throw Obstacle{Each.Write->Site,
                       Name + " is filled from more than one place"};
      Map = Own;
    }
    if (!Map)
      throw Obstacle{Cases.empty() ? nullptr : Cases[0].Write->Site,
                     Name + " is not filled from global memory"};
    Found.Map = *Map;
    findPadding();
    requireUnwrittenSource();
    checkReads();
    return Found;
  }

private:
  void add(const Access &Each) {
    if (Each.IsVolatile)
      throw Obstacle{Each.Site, Name + " is volatile"};
    if (!Each.IsCertain)
      throw Obstacle{Each.Site,
                     "one pointer reaches both " + Name + " and other memory"};
    if (Each.Kind == Access::Mode::Read)
      Found.Reads.push_back(&Each);
    else
      addCases(Each, Each.Value, {});
  }

  void addCases(const Access &Write, const Term &Value, const Predicate &If) {
    if (isZero(Run.Table, Value))
      return Cases.push_back({{&Write, nullptr}, If});
    if (std::optional<SymbolId> Id = Value.asSymbol();
        Id && Run.Table[*Id].Choice) {
      const Symbol &Chosen = Run.Table[*Id];
      addCases(Write, Chosen.Arguments[0], If && *Chosen.Choice);
      return addCases(Write, Chosen.Arguments[1], If && !*Chosen.Choice);
    }
    auto From = llvm::find_if(Run.Accesses, [&](const Access &Each) {
      return Each.Kind == Access::Mode::Read && Each.Value == Value;
    });
    if (From == Run.Accesses.end() || From->Target.isShared() ||
        From->Bytes != Write.Bytes || From->IsVolatile)
      throw Obstacle{Write.Site,
                     Name + " is given a value that is no plain copy of "
                            "global memory"};
    if (!From->IsCertain || From->Target.isAnywhere())
      throw Obstacle{From->Site, "it is not known which buffer " + Name +
                                     " is filled from"};
    Cases.push_back({{&Write, &*From}, If});
  }

  /// Whether \p Used are the same for all threads, and through the loops that
  /// only fill.
  bool areSteady(const std::set<SymbolId> &Used, const Access &Write) const {
    size_t Shared = Write.When.Loops.size();
    for (const Access *Read : Found.Reads)
      Shared = std::min(Shared, commonLoops(Write.When, Read->When));
    return (Found.IsByRounds ? areUniformInRound : areUniform)(Run, Used) &&
           (Shared == Write.When.Loops.size() ||
            areFixedIn(Run, Used, Write.When.Loops[Shared]));
  }

  /// Empty if a pointer hides the dimensions.
  std::vector<Polynomial> indicesOf(const Access &Write) const {
    std::vector<Polynomial> Indices;
    if (static_cast<int64_t>(Write.Bytes) != elementBytes(Array))
      return {};
    if (extentsOf(Array).size() == 1) {
      if (std::optional<Polynomial> Index =
              expanded(Run.Table, Write.Offset).dividedBy(elementBytes(Array)))
        Indices.push_back(*Index);
    } else if (keepsToDimensions(Run, Write)) {
      for (const Term &Each : *Write.Indices)
        Indices.push_back(expanded(Run.Table, Each));
    }
    return Indices;
  }

  /// What multiplies one of \p Indices in \p Address, going by a symbol that
  /// moves this index alone.
  std::optional<Polynomial> strideOf(const Polynomial &Address,
                                     const std::vector<Polynomial> &Indices,
                                     const Polynomial &Index,
                                     const Access &Write) const {
    for (SymbolId Id : symbolsIn(Index))
      if (std::optional<int64_t> Factor = Index.factorOf(Id).asNumber();
          Factor && !areSteady({Id}, Write) &&
          llvm::count_if(Indices, [&](const Polynomial &Each) {
            return symbolsIn(Each).contains(Id);
          }) == 1)
        return Address.factorOf(Id).dividedBy(*Factor);
    return std::nullopt;
  }

  CopyMap mapOf(const Fill &Each) const {
    const Access &Write = *Each.Write;
    CopyMap Map{Each.From->Target,
                expanded(Run.Table, Each.From->Offset - Write.Offset,
                         Remainders::AsDifferences)};
    if (areSteady(symbolsIn(Map), Write))
      return Map;
    const Polynomial Address = expanded(Run.Table, Each.From->Offset);
    std::vector<Polynomial> Indices = indicesOf(Write);
    Map.Origin = Address;
    for (const Polynomial &Index : Indices) {
      Map.Strides.push_back(
          strideOf(Address, Indices, Index, Write).value_or(0));
      Map.Origin = Map.Origin - Map.Strides.back() * Index;
    }
    if (Indices.empty() || !areSteady(symbolsIn(Map), Write))
      throw Obstacle{Write.Site, "the place that an element of " + Name +
                                     " is copied from is not shown to follow "
                                     "from its index"};
    return Map;
  }

  /// Reads \p Test as a bound on one index, if it is one.
  void addLimit(const Predicate &Test, const Access &Write) {
    if (Test.Kind == Predicate::Op::And)
      for (const Predicate &Part : Test.Parts)
        addLimit(Part, Write);
    if (Test.Kind != Predicate::Op::NotNegative)
      return;
    std::vector<Polynomial> Indices = indicesOf(Write);
    Polynomial Room = expanded(Run.Table, Test.Subject);
    for (auto [Dimension, Index] : llvm::enumerate(Indices))
      if (Polynomial First = Index - Room; areSteady(symbolsIn(First), Write))
        Found.Map.First.try_emplace(Dimension, First);
      else if (Polynomial End = Index + Room + 1;
               areSteady(symbolsIn(End), Write))
        Found.Map.End.try_emplace(Dimension, End);
  }

  /// When \p Write is to an element within the limits; empty if not linear.
  std::optional<Predicate> isInside(const Access &Write) const {
    std::vector<Polynomial> Indices = indicesOf(Write), Rooms;
    if (Indices.empty())
      return std::nullopt;
    for (const auto &[Dimension, First] : Found.Map.First)
      Rooms.push_back(Indices[Dimension] - First);
    for (const auto &[Dimension, End] : Found.Map.End)
      Rooms.push_back(End - Indices[Dimension] - 1);
    Predicate Inside;
    for (const Polynomial &Room : Rooms) {
      Term Linear;
      for (const auto &[Parts, Factor] : Room.Factors) {
        if (Parts.size() > 1)
          return std::nullopt;
        Linear =
            Linear + (Parts.empty() ? 1 : Term::of(*Parts.begin())) * Factor;
      }
      Inside = Inside && atMost(0, Linear);
    }
    return Inside;
  }

  /// The limits are guessed from the tests that lead to a copy and not to a
  /// zero, and then proved of every write.
  void findPadding() {
    auto Zero = std::ranges::find(Cases, nullptr, &Fill::From);
    if (Zero == Cases.end())
      return;
    for (const FillCase &Each : Cases)
      if (Each.From)
        for (const Predicate &Guard : Each.From->When.Guards)
          if (!llvm::is_contained(Zero->Write->When.Guards, Guard))
            addLimit(Guard, *Each.Write);
    for (const FillCase &Each : Cases)
      if (std::optional<Predicate> Inside = isInside(*Each.Write);
          !Inside || !proves(Run.Table, Each.Write->When.given() && Each.If,
                             Each.From ? *Inside : !*Inside))
        throw Obstacle{Zero->Write->Site,
                       "the zeros in " + Name +
                           " are not shown to be a border around the copy"};
  }

  void requireUnwrittenSource() const {
    const Object &Source = Found.Map.Source;
    for (const Access &Each : Run.Accesses)
      if (Each.Target == Source && Each.Kind != Access::Mode::Read)
        throw Obstacle{Each.Site, "the kernel writes " +
                                      named(Source.Variable->getName()) +
                                      ", which " + Name + " is a copy of"};
  }

  /// Whether \p Write comes before \p Read, and its own tests are about the
  /// element. Any other may be there to keep an earlier round's copy.
  bool fillsEachRound(const Access &Write, const Access &Read) const {
    std::set<SymbolId> Index = symbolsIn(Write.Offset);
    return Write.When.Order < Read.When.Order &&
           llvm::all_of(
               Write.When.Guards,
               [&](const Predicate &Guard) {
                 std::set<SymbolId> Used = symbolsIn(Guard);
                 return Used.empty() ||
                        llvm::is_contained(Read.When.Guards, Guard) ||
                        !llvm::set_intersection(Used, Index).empty();
               });
  }

  void checkReads() {
    std::vector<const Access *> Writes;
    for (const FillCase &Each : Cases) {
      addOnce(Writes, Each.Write);
      Found.IsRefilled |=
          !Each.Write->When.Loops.empty() &&
          !areFixedIn(Run, symbolsIn(Found.Map), Each.Write->When.Loops[0]);
    }
    for (const Access *Read : Found.Reads) {
      if ((!Found.Map.isContiguous() || Found.Map.isPadded()) &&
          !keepsToDimensions(Run, *Read))
        throw Obstacle{Read->Site, "this read depends on how " + Name +
                                       " is laid out in memory"};
      Coverage Filled = coverageOf(Run, *Read, Writes);
      if (Filled == Coverage::Covered)
        continue;
      if (Filled == Coverage::NotCovered ||
          (Found.IsRefilled && !llvm::all_of(Writes, [&](const Access *Write) {
             return Found.IsByRounds && fillsEachRound(*Write, *Read);
           })))
        throw Obstacle{Read->Site,
                       "this may read an element of " + Name + " that " +
                           (Found.IsRefilled ? "this round has not filled"
                                             : "was never filled")};
      Found.Unfilled = Found.Unfilled ? Found.Unfilled : Read;
    }
  }

  const Trace &Run;
  const VarDecl &Array;
  std::string Name;
  std::vector<FillCase> Cases;
  Copy Found;
};

} // namespace

std::set<SymbolId> symbolsIn(const CopyMap &Map) {
  std::set<SymbolId> Used = symbolsIn(Map.Origin);
  for (const Polynomial &Stride : Map.Strides)
    Used.merge(symbolsIn(Stride));
  for (const auto *Limits : {&Map.First, &Map.End})
    for (const auto &[Dimension, Limit] : *Limits)
      Used.merge(symbolsIn(Limit));
  return Used;
}

std::variant<Copy, Obstacle> copyIn(const Trace &Run, const VarDecl &Array) {
  Obstacle Last;
  // A map that holds through a loop serves more reads than one for each round.
  for (bool IsByRounds : {false, true})
    try {
      return CopyFinder(Run, Array, IsByRounds).find();
    } catch (const Obstacle &Why) {
      Last = Why;
    }
  return Last;
}

} // namespace smfit
