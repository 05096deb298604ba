#include "transforms/rewrites/KernelSource.h"

#include "transforms/frontend/ParsedUnit.h"
#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/Candidate.h"
#include "transforms/rewrites/MacroWords.h"

#include <algorithm>

namespace smfit {

using namespace clang;

const std::vector<Trace> &Instance::traces() const {
  if (!Traces.empty())
    return Traces;
  std::set<std::optional<BlockShape>> Shapes = {std::nullopt};
  if (!Model->Launches.empty() && !Model->AddressTaken) {
    Shapes.clear();
    for (const Launch &Site : Model->Launches)
      Shapes.insert(BlockShape{evaluate(Site.Block[0]).value_or(0),
                               evaluate(Site.Block[1]).value_or(0),
                               evaluate(Site.Block[2]).value_or(0)});
  }
  for (const std::optional<BlockShape> &Block : Shapes)
    Traces.push_back(traceKernel(*Function, Block));
  return Traces;
}

Location Instance::locate(const Stmt *Where) const {
  return Where ? Parsed->locate(Where->getBeginLoc()) : Model->Where;
}

Kernel Instance::without(std::span<const WrittenArray *const> Gone,
                         std::span<const Storage> Parameters) const {
  Kernel Rest = *Model;
  Rest.MeasuredShared.reset();
  Rest.Parameters.insert(Rest.Parameters.begin(), Parameters.begin(),
                         Parameters.end());
  for (const WrittenArray *Array : Gone)
    std::erase_if(Rest.Arrays, [&](const SharedArray &Other) {
      return Other.Where == Array->Where && Other.Name == Array->Name;
    });
  return Rest;
}

uint64_t WrittenArray::bytes() const {
  int64_t Most = 0;
  for (const auto &[In, Variable] : Uses)
    Most = std::max(Most, sizeInBytes(*Variable));
  return Most;
}

const VarDecl *WrittenArray::in(const Instance &In) const {
  for (const auto &[Each, Variable] : Uses)
    if (Each == &In)
      return Variable;
  return nullptr;
}

void KernelSource::addInstances(const Kernel &Entry, const Capability &Limits) {
  for (size_t Index : Entry.Units) {
    std::shared_ptr<ParsedUnit> &Tree =
        Parsed[&Project.unit(Index, Limits.Number)];
    if (!Tree)
      Tree = Project.parse(Index, Limits.Number);
    forEachDecl(Tree->context(), [&](const Decl &Each) {
      const auto *Function = dyn_cast<FunctionDecl>(&Each);
      if (isKernel(Each) && !Each.isTemplated() && !Each.isInvalidDecl() &&
          Function->doesThisDeclarationHaveABody() &&
          Tree->locate(writtenDefinition(*Function).getLocation()) == Where &&
          mangledName(*Function) == Entry.Mangled)
        Instances.push_back({this, &Entry, &Limits, Index, Tree.get(), Function,
                             reachOf(*Function).Arrays});
    });
  }
}

KernelSource::KernelSource(const Analysis &Project, Location Place,
                           const KernelSource *Sibling)
    : Project(Project), Where(std::move(Place)) {
  if (Sibling)
    Parsed = Sibling->Parsed;
  for (const Program &View : Project.programs())
    for (const Kernel &Entry : View.Kernels)
      if (Entry.Where == Where)
        addInstances(Entry, *View.Target);
  if (Instances.empty())
    throw Refusal{Where, "its definition could not be found again"};

  for (const Instance &Each : Instances)
    for (const VarDecl *Variable : Each.Arrays) {
      Location Declared = Each.Parsed->locate(Variable->getLocation());
      // The scratch memory of `polyfill` counts, and stays as it is.
      if (Declared.File.ends_with("/smfit_polyfill.h"))
        continue;
      auto Known = std::ranges::find_if(Arrays, [&](const WrittenArray &Other) {
        return Other.Where == Declared && Other.Name == Variable->getName();
      });
      if (Known == Arrays.end())
        Known = Arrays.insert(Known, {Variable->getNameAsString(), Declared});
      Known->Uses.emplace_back(&Each, Variable);
    }
}

KernelSource::~KernelSource() = default;

const MacroWords &KernelSource::macros() const {
  if (!Macros) {
    std::set<size_t> Units;
    for (const Instance &Each : Instances)
      Units.insert(Each.Unit);
    Macros = std::make_unique<MacroWords>(Project, Units);
  }
  return *Macros;
}

const ParsedUnit &KernelSource::hostView(size_t Unit) const {
  std::shared_ptr<ParsedUnit> &Tree = HostViews[Unit];
  if (!Tree)
    Tree = Project.parse(Unit, std::nullopt);
  return *Tree;
}

std::string KernelSource::name() const { return written().getNameAsString(); }

const Instance &KernelSource::worst() const {
  return *std::ranges::max_element(Instances, {}, [](const Instance &Each) {
    SharedUsage Usage = sharedUsage(*Each.Model, *Each.Limits);
    return static_cast<int64_t>(Usage.total()) -
           static_cast<int64_t>(Usage.Limit);
  });
}

const FunctionDecl &KernelSource::written() const {
  return writtenDefinition(*worst().Function);
}

bool KernelSource::fitsWithout(std::span<const WrittenArray *const> Gone,
                               std::span<const Storage> Parameters) const {
  return std::ranges::all_of(Instances, [&](const Instance &Each) {
    return sharedFits(Each.without(Gone, Parameters), *Each.Limits);
  });
}

std::vector<const WrittenArray *> largestFirst(const KernelSource &Source) {
  std::vector<const WrittenArray *> All;
  for (const WrittenArray &Each : Source.arrays())
    All.push_back(&Each);
  std::ranges::stable_sort(All, std::greater(), &WrittenArray::bytes);
  return All;
}

} // namespace smfit
