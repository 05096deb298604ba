// Only stores have to be bounded: what lies past the last of them is unwritten,
// and a correct program uses none of that.

#include "transforms/rewrites/DynamicNeed.h"

#include "transforms/analysis/LaunchTerms.h"
#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/Assumptions.h"
#include "transforms/rewrites/Launcher.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {
namespace {

using namespace clang;

/// What a bound counts. Larger units keep the array's own sizes out of it.
enum class Item { Row, Element, Byte };

int64_t bytesOf(Item Kind, const VarDecl &Array) {
  const ASTContext &Context = Array.getASTContext();
  QualType Type =
      Kind == Item::Row
          ? Context.getAsArrayType(Array.getType())->getElementType()
          : Context.getBaseElementType(Array.getType());
  return Kind == Item::Byte ? 1
                            : Context.getTypeSizeInChars(Type).getQuantity();
}

/// How many items reach as far as \p Store does.
std::optional<Term> itemsUpTo(const Access &Store, Item Kind,
                              const VarDecl &Array) {
  if (Store.Bytes == 0)
    return std::nullopt;
  if (Kind == Item::Row) {
    // `a[0][i]` may run on through the other rows.
    if (!Store.Indices || Store.Indices->size() < 2 ||
        Store.Indices->front().asNumber())
      return std::nullopt;
    return Store.Indices->front() + 1;
  }
  int64_t Each = bytesOf(Kind, Array);
  Term Count = llvm::divideCeilSigned(
      Store.Offset.Offset + static_cast<int64_t>(Store.Bytes), Each);
  for (const auto &[Id, Factor] : Store.Offset.Factors) {
    if (Factor % Each != 0)
      return std::nullopt;
    Count.Factors[Id] = Factor / Each;
  }
  return Count;
}

std::vector<const Access *> storesTo(const Trace &Run, const VarDecl &Array) {
  std::vector<const Access *> Stores = accessesTo(Run, Array);
  std::erase_if(Stores,
                [](auto *Each) { return Each->Kind == Access::Mode::Read; });
  return Stores;
}

std::optional<LaunchBound> boundOf(Trace &Run, const Instance &In,
                                   const Access &Store, Item Kind,
                                   const VarDecl &Array) {
  std::optional<Term> Count = itemsUpTo(Store, Kind, Array);
  return Count ? boundAtLaunch(Run, *In.Function, Store.When.given(), *Count)
               : std::nullopt;
}

std::string folded(const char *Function, const std::set<std::string> &Parts) {
  std::string Code;
  for (const std::string &Part : Parts)
    Code = Code.empty() ? Part
                        : llvm::formatv("{0}({1}, {2})", Function, Code, Part);
  return Code;
}

/// How far the stores to an array reach with one of the known blocks.
struct StoreBounds {
  Trace Run;
  /// In bytes, for each store that has a bound.
  std::vector<LaunchBound> Bounds;
  /// One that has none goes through all the rows.
  bool FillsRows = false;
};

std::vector<StoreBounds> reachesOf(const Instance &In, const VarDecl &Array) {
  std::vector<StoreBounds> All;
  for (const Trace &Known : In.traces()) {
    auto &[Run, Bounds, FillsRows] = All.emplace_back(StoreBounds{Known});
    for (const Access *Store : storesTo(Run, Array))
      if (std::optional<LaunchBound> Bound =
              boundOf(Run, In, *Store, Item::Byte, Array))
        Bounds.push_back(std::move(*Bound));
      else if (std::optional<LaunchBound> Rows =
                   boundOf(Run, In, *Store, Item::Row, Array))
        FillsRows |= Rows->Limits.size() == 1 &&
                     Rows->Limits[0].asNumber() >=
                         Array.getASTContext()
                             .getAsConstantArrayType(Array.getType())
                             ->getSExtSize();
  }
  return All;
}

/// The most that a store reaches, if nothing that the launch is given can lower
/// that.
uint64_t fixedBytes(std::span<const StoreBounds> Reaches,
                    const VarDecl &Array) {
  int64_t Most = 0;
  for (const StoreBounds &Each : Reaches) {
    if (Each.FillsRows)
      Most = std::max(Most, sizeInBytes(Array));
    for (const LaunchBound &Bound : Each.Bounds)
      if (Bound.Limits.size() == 1)
        Most = std::max(Most, Bound.Limits[0].asNumber().value_or(0));
  }
  return Most;
}

/// Empty unless the unit of \p In holds all its launches.
std::vector<const CallExpr *> launchesOf(const Instance &In) {
  std::vector<const CallExpr *> Found;
  std::set<Location> Lines;
  forEachDecl(In.Parsed->context(), [&](const Decl &Owner) {
    forEachStmtOf(Owner, [&](StmtPath Path) {
      if (const auto *Call = dyn_cast<CallExpr>(Path.back());
          Call && !Owner.isTemplated() &&
          declaresSameEntity(Call->getDirectCallee(), In.Function)) {
        Found.push_back(Call);
        Location Where = In.locate(Call);
        Lines.insert({Where.File, Where.Line});
      }
      return true;
    });
  });
  if (In.Model->AddressTaken ||
      llvm::any_of(In.Model->Launches, [&](const Launch &Site) {
        return !Lines.contains({Site.Where.File, Site.Where.Line});
      }))
    Found.clear();
  return Found;
}

/// The most that a store reaches in \p Site, as far as its constants tell.
uint64_t bytesIn(const CallExpr &Site, std::span<const StoreBounds> Reaches,
                 const VarDecl &Array) {
  int64_t Most = 0;
  for (const StoreBounds &Each : Reaches)
    for (const LaunchBound &Bound : Each.Bounds) {
      int64_t Least = sizeInBytes(Array);
      for (const Term &Limit : Bound.Limits)
        Least =
            std::min(Least, valueAtLaunch(Each.Run, Site, Limit).value_or(0));
      Most = std::max(Most, Least);
    }
  return Most;
}

/// \p Reaches are those of each of its Uses.
uint64_t leastBytes(const WrittenArray &Array,
                    std::span<const std::vector<StoreBounds>> Reaches) {
  uint64_t Least = Array.bytes();
  for (auto [Use, Own] : llvm::zip(Array.Uses, Reaches)) {
    std::vector<const CallExpr *> Sites = launchesOf(*Use.first);
    if (Sites.empty())
      return 0;
    for (const CallExpr *Site : Sites)
      Least = std::min(Least, bytesIn(*Site, Own, *Use.second));
  }
  return Least;
}

class NeedFinder {
public:
  NeedFinder(const WrittenArray &Array, Item Kind) : Array(Array), Kind(Kind) {}

  void add(const Instance &In, const VarDecl &Variable, Trace &Run) {
    // A read whose value is dropped must still find memory there.
    for (const Access *Read : accessesTo(Run, Variable))
      if (Read->Kind == Access::Mode::Read)
        if (std::optional<LaunchBound> Bound =
                boundOf(Run, In, *Read, Kind, Variable))
          add(In, Run, *Bound);
    for (const Access *Store : storesTo(Run, Variable)) {
      std::optional<LaunchBound> Bound =
          boundOf(Run, In, *Store, Kind, Variable);
      if (Bound)
        add(In, Run, *Bound);
      else if (Store->IsAtomic)
        Doubt = "an atomic operation on " + named(Array.Name) +
                " is not shown to stay within what the kernel initialises";
      else
        throw Refusal{In.locate(Store->Site),
                      "this store to " + named(Array.Name) +
                          " has no bound in terms of the kernel's integer "
                          "parameters and block size"};
    }
  }

  std::set<std::string> Counts, Conditions;
  /// The bounds hold numbers, which may have come from named constants.
  bool HasNumbers = false;
  std::string Doubt;

private:
  void add(const Instance &In, const Trace &Run, const LaunchBound &Bound) {
    auto Spell = [&](const Term &What) {
      HasNumbers |= What.Offset != 0 || What.magnitude() != 1;
      return spellAtLaunch(Run, *In.Function, What, Launcher::Block,
                           Launcher::Grid);
    };
    std::set<std::string> Limits;
    for (const Term &Each : Bound.Limits)
      Limits.insert(Spell(Each));
    Counts.insert(folded("smfit::least", Limits));
    for (const Term &Each : Bound.NotNegative)
      Conditions.insert(Spell(Each) + " >= 0");
  }

  const WrittenArray &Array;
  Item Kind;
};

} // namespace

ArrayNeed needOf(Editor &Edits, const KernelSource &Source,
                 const WrittenArray &Array) {
  ArrayText Text = arrayText(Edits, Array);
  ArrayNeed Need;
  // Of any block, so that the bound also holds for launches that are to come.
  std::vector<Trace> Runs;
  std::vector<std::vector<StoreBounds>> Reaches;
  Item Kind = Text.Extents.size() > 1 ? Item::Row : Item::Element;
  for (const auto &[In, Variable] : Array.Uses) {
    requireTemplateArgument(*In, *Variable);
    Trace &Run = Runs.emplace_back(traceKernel(*In->Function, std::nullopt));
    if (std::optional<Obstacle> Hidden = hiddenUse(Run, *Variable))
      throw Refusal{In->locate(Hidden->Where), Hidden->What};
    if (Kind == Item::Row && pastItsRow(*In, *Variable, Access::Mode::Write))
      Kind = Item::Element;
    for (const Access *Store : storesTo(Run, *Variable))
      while (Kind != Item::Byte && !itemsUpTo(*Store, Kind, *Variable))
        Kind = Kind == Item::Row ? Item::Element : Item::Byte;
    Reaches.push_back(reachesOf(*In, *Variable));
    Need.FixedBytes =
        std::max(Need.FixedBytes, fixedBytes(Reaches.back(), *Variable));
  }
  NeedFinder Found(Array, Kind);
  for (auto [Use, Run] : llvm::zip(Array.Uses, Runs))
    Found.add(*Use.first, *Use.second, Run);
  if (Found.Counts.empty() || Need.FixedBytes >= Array.bytes())
    throw Refusal{Array.Where,
                  "nothing shows that a launch uses only part of " +
                      named(Array.Name)};

  std::set<std::string> Capacities;
  if (!Found.HasNumbers)
    for (const std::string &Extent : Text.Extents)
      for (const Token &Each : tokenize(Extent))
        Capacities.emplace(Each.Text);
  Lines Conditions = constantsAsTheyAre(Edits, Source, Capacities);
  if (std::string Arguments = argumentsAsTheyAre(Source); !Arguments.empty())
    Conditions.push_back(Arguments);
  llvm::append_range(Conditions, Found.Conditions);

  ArrayText Each = Text;
  Each.Extents.erase(Each.Extents.begin(), Kind == Item::Row
                                               ? Each.Extents.begin() + 1
                                               : Each.Extents.end());
  Need.Code = llvm::formatv(
      "smfit::used<{0}>({1}, {2}{3}{4})", Text.argument(),
      folded("smfit::most", Found.Counts),
      Kind == Item::Byte ? "1" : "sizeof(" + Each.type() + ")",
      Conditions.empty() ? "" : ", ", llvm::join(Conditions, " && "));
  Need.LeastBytes = std::max(Need.FixedBytes, leastBytes(Array, Reaches));
  Need.Doubt = Found.Doubt;
  return Need;
}

} // namespace smfit
