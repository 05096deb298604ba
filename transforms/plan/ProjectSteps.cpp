#include "transforms/plan/ProjectSteps.h"

#include "transforms/plan/Draft.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {

static std::multiset<std::string> featuresUsedBy(const Kernel &Entry) {
  std::multiset<std::string> Names;
  for (const FeatureUse &Use : Entry.Needs.Features)
    Names.insert(Use.Feature);
  return Names;
}

/// Those whose code is another; one without a name if only host code is.
static std::vector<PortedKernel>
changedKernels(const Draft &Before, const Draft &After, Evidence Level) {
  std::vector<PortedKernel> Changed;
  for (const KernelId &Id : Before.kernels())
    for (auto [Old, New] :
         llvm::zip(Before.instancesOf(Id), After.instancesOf(Id)))
      if (featuresUsedBy(Old->Entry) != featuresUsedBy(New->Entry))
        Changed.push_back(
            {New->Entry.Name, Old->Shared.total(), New->Shared.total(), Level});
  if (Changed.empty())
    Changed.push_back({.Level = Level});
  return Changed;
}

static Location placeOfChange(const Sources &Files, const Candidate &Change) {
  const Edit &First = Change.Edits.front();
  std::string Before = Files.read(First.File).value().substr(0, First.Offset);
  return {First.File,
          static_cast<unsigned>(std::ranges::count(Before, '\n') + 1)};
}

Draft::Moves &Draft::projectMove(Rewrite Kind, ProjectRewrite Propose) {
  auto [Entry, IsNew] = KnownForProject.try_emplace(Propose);
  Moves &Result = Entry->second;
  if (!IsNew)
    return Result;
  auto Refuse = [&](const std::string &What, const Refusal &Why) {
    auto About = llvm::find_if(Found.Findings, [&](const Finding &Each) {
      return Each.Where == Why.Where && !Each.Kernel.empty();
    });
    Refused Left{Kind, About == Found.Findings.end() ? "" : About->Kernel,
                 inOriginal(Why.Where),
                 (What.empty() ? "" : named(What) + " stays: ") + Why.Reason};
    if (!llvm::is_contained(Result.Refusals, Left))
      Result.Refusals.push_back(Left);
  };
  try {
    // Several have one kind. The address is the same when smfit starts again.
    std::string Name = std::string(rewriteName(Kind)) + " " +
                       std::to_string(reinterpret_cast<uintptr_t>(Propose));
    ProjectChange Proposed;
    guard(Name, {}, [&] { Proposed = Propose(Project, Found.Findings); });
    const auto &[Change, Refusals] = Proposed;
    for (const auto &[What, Why] : Refusals)
      Refuse(What, Why);
    if (Change.Edits.empty())
      return Result;
    Location Where = placeOfChange(Project.sources(), Change);
    Move Made = moveTo(
        std::make_unique<Draft>(withEdits(Project, Change)),
        {.Kind = Kind, .Key = Change.Summary, .Where = inOriginal(Where)},
        Change);
    requireNoHarm(*Made.To, Where, {Rule::SharedOverflow});
    Made.Made.Kernels = changedKernels(
        *this, *Made.To,
        Change.Doubt.empty() ? Evidence::Proved : Evidence::Unverified);
    Result.Possible.push_back(std::move(Made));
  } catch (const Refusal &Why) {
    Refuse("", Why);
  }
  return Result;
}

static Draft *takeStep(Draft &Start, Rewrite Kind, ProjectRewrite Propose,
                       const Policy &Allowed, Plan &Into) {
  const Draft::Moves &Found = Start.projectMove(Kind, Propose);
  llvm::append_range(Into.Refusals, Found.Refusals);
  if (Found.Possible.empty())
    return &Start;
  const Step &Made = Found.Possible[0].Made;
  if (auto Ban = Allowed.Banned.find(Made.Key); Ban != Allowed.Banned.end()) {
    Into.Refusals.push_back({Kind, Made.Kernels[0].Name, Made.Where,
                             "it " + Made.Summary + ", but " + Ban->second});
    return &Start;
  }
  Into.Steps.push_back(Made);
  return Found.Possible[0].To.get();
}

static Draft *addPolyfills(Draft &Start, const Policy &Allowed, Plan &Into) {
  Draft *End = &Start;
  if (Allowed.DropPrintf)
    End = takeStep(*End, Rewrite::Polyfill, dropDevicePrintf, Allowed, Into);
  if (Allowed.Rewrites.empty() || Allowed.Rewrites.contains(Rewrite::Polyfill))
    for (ProjectRewrite Each :
         {replaceRuntimeCalls, replaceTextureReferences, replaceIntrinsics})
      End = takeStep(*End, Rewrite::Polyfill, Each, Allowed, Into);
  return End;
}

static size_t errorsIn(const Draft &Ported) {
  size_t Count = 0;
  for (const auto &[Id, Rules] : Ported.errors())
    Count += Rules.size();
  return Count;
}

// The other rewrites know the toolkit's intrinsics better than their
// replacements, so they go first. Only if the scratch memory then finds no room
// do they have to plan around it.
Draft *withPolyfills(Draft &Start, const Policy &Allowed, Plan &Into,
                     KernelPass PortKernels) {
  Plan Early = Into;
  Draft *Fitted = PortKernels(Start, Into);
  Draft *End = addPolyfills(*Fitted, Allowed, Into);
  if (llvm::none_of(End->errors(), [&](const auto &Each) {
        return Each.second.contains(Rule::SharedOverflow) &&
               !Fitted->errorsOf(Each.first).contains(Rule::SharedOverflow);
      }))
    return End;
  if (Fitted == &Start)
    return PortKernels(*End, Into);

  Draft *Other = PortKernels(*addPolyfills(Start, Allowed, Early), Early);
  if (errorsIn(*Other) > 0)
    if (End = PortKernels(*End, Into); errorsIn(*End) < errorsIn(*Other))
      return End;
  Into = std::move(Early);
  return Other;
}

Draft *withLaunchChecks(Draft &Start, const Policy &Allowed, Plan &Into) {
  return Allowed.Rewrites.contains(Rewrite::CheckLaunch)
             ? takeStep(Start, Rewrite::CheckLaunch, checkLaunches, Allowed,
                        Into)
             : &Start;
}

} // namespace smfit
