#include "transforms/plan/Planner.h"

#include "transforms/plan/Draft.h"
#include "transforms/plan/ProjectSteps.h"
#include "transforms/support/Lists.h"
#include "transforms/target/Occupancy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {
namespace {

/// What a byte of patch counts for, as a share of the kernel's time.
constexpr double PatchPrice = 0.00002;

/// What it adds to that time if almost no warp is resident.
constexpr double IdlePrice = 0.1;

/// Rewrites combine in this order.
std::span<const Remedy> remedies() {
  // On sm_1x a new parameter also takes shared memory.
  static const std::set<Rule> OfParameter = {Rule::ParameterOverflow,
                                             Rule::SharedOverflow};
  static const Remedy All[] = {
      {Rewrite::Launch, proposeMovedConstants, {Rule::ConstantOverflow}},
      {Rewrite::Retile,
       proposeRetile,
       {Rule::SharedOverflow, Rule::BlockTooLarge}},
      {Rewrite::Bypass, proposeBypass, {Rule::SharedOverflow}},
      {Rewrite::Privatize, proposePrivatize, {Rule::SharedOverflow}},
      {Rewrite::Overlay, proposeOverlay, {Rule::SharedOverflow}},
      {Rewrite::StripMine, proposeStripMine, {Rule::SharedOverflow}},
      {Rewrite::Launch,
       proposeOverlappedHalves,
       {Rule::BlockTooLarge},
       OfParameter,
       true},
      {Rewrite::Launch, proposeHalvedBlock, {Rule::BlockTooLarge}, OfParameter},
      {Rewrite::Launch,
       proposeFoldedGrid,
       {Rule::Grid3D, Rule::GridTooLarge},
       OfParameter},
      {Rewrite::Launch, proposeMovedArguments, {Rule::ParameterOverflow}},
      {Rewrite::Dynamic, proposeDynamic, {Rule::SharedOverflow}},
      {Rewrite::Split, proposeSplit, {Rule::SharedOverflow}},
      {Rewrite::Launch, proposeRoomForSpill, {Rule::SharedOverflow}, {}, true},
      {Rewrite::Spill, proposeSpill, {Rule::SharedOverflow}},
      {Rewrite::Spill, proposeTailSpill, {Rule::SharedOverflow}, {}, true},
  };
  return All;
}

bool allows(const Policy &Allowed, Rewrite Kind) {
  return Allowed.Rewrites.empty() || Allowed.Rewrites.contains(Kind);
}

/// Who names `launch` gets it wherever a launch could fail.
Wariness warinessOf(const Policy &Allowed) {
  return Allowed.Rewrites.contains(Rewrite::Launch) && !Allowed.IsReference
             ? Wariness::Possible
             : Wariness::Evident;
}

struct Route {
  std::vector<const Draft::Move *> Moves;
  Draft *End = nullptr;
  /// How many of the kernel's needs remain: the errors, and all.
  std::pair<size_t, size_t> Left;
  double Cost = 1;
  /// Where it took its first step that changes the kernel's indices.
  Draft *BeforeLaunch = nullptr;
};

/// Too few resident warps leave a multiprocessor waiting for memory. From half
/// of the most on, more gain nothing.
double idlePrice(const Draft &Ported, const KernelId &Id) {
  double Lowest = 1;
  for (const CheckedKernel *Each : Ported.instancesOf(Id))
    for (const Launch &Site : Each->Entry.Launches)
      if (int64_t Threads = threadsPerBlock(Site).value_or(0);
          Threads > 0 && Threads <= 1024)
        Lowest = std::min(Lowest, occupancy(*findCapability(Each->Target),
                                            Threads, Each->Shared.total())
                                      .Fraction);
  return IdlePrice * std::max(0.0, 1 - 2 * Lowest);
}

class Search {
public:
  Search(const Policy &Allowed, const KernelId &Id, Plan &Into)
      : Allowed(Allowed), Id(Id), Into(Into) {}

  /// Every way from \p Start that cures an error of the kernel, best first.
  std::vector<Route> routesFrom(Draft &Start) {
    ErrorsAtStart = Start.errorsOf(Id);
    NeedsAtStart = Start.needsOf(Id, warinessOf(Allowed));
    LeftAtStart = leftIn(Start);
    extend({.End = &Start, .Left = LeftAtStart}, remedies());
    std::ranges::stable_sort(Routes, {}, [](const Route &Each) {
      return std::pair(Each.Left, Each.Cost);
    });
    if (Routes.empty() || Routes[0].Left.second > 0)
      llvm::for_each(LaterRefusals, [&](const Refused &Why) { refuse(Why); });
    return std::move(Routes);
  }

private:
  /// A launcher that chooses between two launches makes a mere warning of an
  /// error, which is no cure.
  std::set<Rule> needsIn(const Draft &Ported) const {
    std::set<Rule> Needs = Ported.needsOf(Id, warinessOf(Allowed));
    for (Rule Each : Ported.needsOf(Id, Wariness::Conditional))
      if (NeedsAtStart.contains(Each))
        Needs.insert(Each);
    return Needs;
  }

  std::pair<size_t, size_t> leftIn(const Draft &Ported) const {
    std::set<Rule> Needs = needsIn(Ported), Errors = Ported.errorsOf(Id);
    return {llvm::count_if(Needs,
                           [&](Rule Each) {
                             return Errors.contains(Each) ||
                                    ErrorsAtStart.contains(Each);
                           }),
            Needs.size()};
  }

  void refuse(const Refused &Why) { addOnce(Into.Refusals, Why); }

  /// Behind the indices that `launch` works out, the cost model sees less than
  /// it did. So a step costs at least what it would have before.
  double slowdownOf(const Route &So, const Draft::Move &Next,
                    const Remedy &With) {
    if (!So.BeforeLaunch || With.Kind == Rewrite::Launch ||
        !So.BeforeLaunch->errorsOf(Id).contains(Rule::SharedOverflow))
      return Next.Slowdown;
    const Draft::Moves &Plain = So.BeforeLaunch->movesFor(Id, With);
    So.BeforeLaunch->forgetSyntax();
    return Plain.Possible.empty()
               ? Next.Slowdown
               : std::max(Next.Slowdown, Plain.Possible[0].Slowdown);
  }

  /// \p Left starts with the remedy that \p Next is of.
  void take(Route Longer, const Draft::Move &Next,
            std::span<const Remedy> Left) {
    const Step &Made = Next.Made;
    if (auto Ban = Allowed.Banned.find(Made.Key); Ban != Allowed.Banned.end())
      return refuse({Made.Kind, Made.Kernels[0].Name, Made.Where,
                     "it " + Made.Summary + ", but " + Ban->second});
    size_t Found = Routes.size();
    std::pair Before = Longer.Left;
    Longer.Cost += slowdownOf(Longer, Next, Left[0]) +
                   PatchPrice * static_cast<double>(Next.PatchBytes);
    if (!Longer.BeforeLaunch && !Left[0].MayAdd.empty())
      Longer.BeforeLaunch = Longer.End;
    Longer.Moves.push_back(&Next);
    Longer.End = Next.To.get();
    Longer.Left = leftIn(*Longer.End);
    if (Longer.Left < std::min(Before, LeftAtStart) &&
        std::ranges::includes(ErrorsAtStart, Longer.End->errorsOf(Id)))
      Routes.emplace_back(Longer).Cost += idlePrice(*Longer.End, Id);
    extend(Longer, Left.subspan(1));
    if (Routes.size() == Found && Longer.Moves.size() == 1)
      refuse({Made.Kind, Made.Kernels[0].Name, Made.Where,
              "it " + Made.Summary + ", but that still leaves " +
                  std::to_string(Made.Kernels[0].After) + " bytes"});
  }

  void extend(const Route &So, std::span<const Remedy> Left) {
    std::set<Rule> Errors = So.End->errorsOf(Id);
    std::set<Rule> Needs = needsIn(*So.End);
    std::vector<std::pair<const Draft::Move *, std::span<const Remedy>>> Open;
    // Speed is nothing to a kernel that never runs, so it gets the plainest
    // port.
    bool IsPlain = Allowed.Rewrites.empty() && So.End->isDead(Id);
    bool MayRefine = !IsPlain && !Allowed.IsReference &&
                     (Allowed.IsTimed ||
                      So.End->project().settings().Forms > Edition::First);
    for (auto [Index, With] : llvm::enumerate(Left)) {
      bool IsLaunch = With.Kind == Rewrite::Launch;
      if (!allows(Allowed, With.Kind) ||
          (IsPlain && With.Kind < Rewrite::Spill) ||
          (With.IsRefinement && !MayRefine) ||
          std::ranges::find_first_of(With.Cures, IsLaunch ? Needs : Errors) ==
              With.Cures.end())
        continue;
      const Draft::Moves &Found = So.End->movesFor(Id, With);
      if (So.Moves.empty())
        llvm::for_each(Found.Refusals,
                       [&](const Refused &Why) { refuse(Why); });
      else if (IsLaunch)
        llvm::append_range(LaterRefusals, Found.Refusals);
      for (const Draft::Move &Each : Found.Possible)
        if (Allowed.IsTimed || !Each.NeedsTiming)
          Open.emplace_back(&Each, Left.subspan(Index));
      // No later rewrite cures this error, so no way without it is of use. A
      // grid is another matter: the passes of `spill` fold it too.
      if (IsLaunch && !With.IsRefinement && With.Cures.size() == 1 &&
          Errors.contains(*With.Cures.begin()) && !Found.Possible.empty() &&
          Found.Possible[0].Made.Doubt.empty() &&
          std::ranges::includes(Errors, Found.Possible[0].To->errorsOf(Id)))
        break;
    }
    So.End->forgetSyntax();
    for (const auto &[Next, Rest] : Open)
      take(So, *Next, Rest);
  }

  const Policy &Allowed;
  const KernelId &Id;
  Plan &Into;
  std::set<Rule> ErrorsAtStart, NeedsAtStart;
  std::pair<size_t, size_t> LeftAtStart;
  std::vector<Route> Routes;
  /// Of `launch` after another step; they matter only if a need remains.
  std::vector<Refused> LaterRefusals;
};

bool mayTake(const Policy &Allowed, const Route &Way) {
  return llvm::all_of(Way.Moves, [&](const Draft::Move *Each) {
    return Each->Made.Doubt.empty() || !Allowed.Unproved ||
           Allowed.Unproved->contains(Each->Made.Key);
  });
}

/// Adds the best route that may be taken to the plan, and returns where it
/// ends.
Draft *portKernel(Draft &Start, const KernelId &Id, const Policy &Allowed,
                  Plan &Into) {
  Draft *End = &Start;
  std::optional<std::pair<size_t, size_t>> Left;
  for (const Route &Way : Search(Allowed, Id, Into).routesFrom(Start)) {
    // What cures less than the chosen way is no alternative to it.
    if (Left && *Left < Way.Left)
      break;
    Option &Listed = Into.Options.emplace_back(
        Option{.Kernel = Way.Moves[0]->Made.Kernels[0].Name, .Cost = Way.Cost});
    for (const Draft::Move *Each : Way.Moves)
      Listed.Steps.push_back(Each->Made);
    if (End == &Start && mayTake(Allowed, Way)) {
      Listed.IsChosen = true;
      llvm::append_range(Into.Steps, Listed.Steps);
      End = Way.End;
      Left = Way.Left;
    }
  }
  return End;
}

Draft *addBounds(Draft &Original, Draft &Start, const KernelId &Id,
                 Plan &Into) {
  Draft::Moves &Found = Start.boundsFor(Id, Original);
  Start.forgetSyntax();
  std::string Name = Start.instancesOf(Id).at(0)->Entry.Name;
  auto Last = std::find_if(
      Into.Steps.rbegin(), Into.Steps.rend(), [&](const Step &Each) {
        return std::ranges::count(Each.Kernels, Name, &PortedKernel::Name) > 0;
      });
  std::vector<Note> &Notes =
      Last == Into.Steps.rend() ? Into.Steps.back().Notes : Last->Notes;
  for (const Refused &Why : Found.Refusals)
    Notes.push_back({Why.Where, "a block of '" + Id.Name +
                                    "' may not find its registers, and "
                                    "__launch_bounds__ could not be added: " +
                                    Why.Reason});
  if (Found.Possible.empty())
    return &Start;
  const Step &Made = Found.Possible[0].Made;
  // The kernels that a rewrite has made of one share its place.
  addOnce(Notes, Note{Made.Where, "it gets " + Made.Summary +
                                      ", so that a block finds its registers; "
                                      "ptxas may then keep some values in "
                                      "local memory"});
  return Found.Possible[0].To.get();
}

/// What a bound takes from a kernel for which ptxas has counted too many.
std::string registerCost(const Draft &Measured, const KernelId &Id) {
  unsigned Used = 0, Budget = UINT_MAX;
  for (const Finding *Each : Measured.measuredOverflows(Id))
    for (const Kernel &Entry :
         Measured.project().program(*Each->Target).Kernels) {
      if (Entry.Mangled != Each->Mangled)
        continue;
      const Capability &Limits = *findCapability(*Each->Target);
      Used = std::max(Used, Entry.MeasuredRegisters.value_or(0));
      for (const Launch &Site : Entry.Launches)
        Budget = std::min(
            Budget, registerBudget(
                        Limits, std::clamp<int64_t>(
                                    threadsPerBlock(Site).value_or(INT32_MAX),
                                    1, Limits.MaxThreadsPerBlock)));
    }
  return llvm::formatv(
      "ptxas measured {0} registers and must now do with {1}, so it may "
      "recompute values or keep some {2} bytes a thread in local memory, which "
      "is as slow as global memory; the next build log shows how many",
      Used, Budget, 4 * (Used - std::min(Used, Budget)));
}

/// A step of its own, for a kernel whose block cannot launch as a log shows.
Draft *boundMeasured(Draft &Measured, Draft &Start, const KernelId &Id,
                     Plan &Into) {
  Draft::Moves &Found = Start.boundsFor(Id, Measured);
  Start.forgetSyntax();
  llvm::append_range(Into.Refusals, Found.Refusals);
  if (const Kernel &Entry = Measured.instancesOf(Id).at(0)->Entry;
      Entry.LaunchBound)
    Into.Refusals.push_back({Rewrite::Launch, Entry.Name, Entry.Where,
                             "it has __launch_bounds__, which the build that "
                             "wrote the log did not keep to"});
  if (Found.Possible.empty())
    return &Start;
  Step &Made = Into.Steps.emplace_back(Found.Possible[0].Made);
  Made.Summary =
      "adds " + Made.Summary + ", so that a block finds its registers";
  Made.Notes.push_back({Made.Where, registerCost(Measured, Id)});
  return Found.Possible[0].To.get();
}

/// What is amiss with the kernel itself, rather than with its file.
std::set<Rule> ownNeeds(const Draft &Ported, const KernelId &Id,
                        const Policy &Allowed) {
  std::set<Rule> Needs = Ported.needsOf(Id, warinessOf(Allowed));
  Needs.erase(Rule::ConstantOverflow);
  return Needs;
}

} // namespace

Planner::Planner(Analysis Project)
    : Original(std::make_unique<Draft>(std::move(Project))) {}

Planner::~Planner() = default;

PlannedPort Planner::plan(const Policy &Allowed) {
  Plan Chosen;
  Draft *Current =
      withPolyfills(*Original, Allowed, Chosen, [&](Draft &Start, Plan &Into) {
        Draft *End = &Start;
        for (const KernelId &Id : Start.kernels())
          if (!End->needsOf(Id, warinessOf(Allowed)).empty())
            End = portKernel(*End, Id, Allowed, Into);
        return End;
      });
  // Kernels that a rewrite has added need their registers too.
  for (const KernelId &Id : Current->kernels()) {
    bool IsMeasured =
        llvm::any_of(Original->measuredOverflows(Id), [&](const Finding *Each) {
          return Each->Level == Severity::Error ||
                 warinessOf(Allowed) == Wariness::Possible;
        });
    if (IsMeasured && allows(Allowed, Rewrite::Launch))
      Current = boundMeasured(*Original, *Current, Id, Chosen);
    else if (Original->instancesOf(Id).empty() ||
             ownNeeds(*Current, Id, Allowed) !=
                 ownNeeds(*Original, Id, Allowed))
      Current = addBounds(*Original, *Current, Id, Chosen);
  }
  Current = withLaunchChecks(*Current, Allowed, Chosen);
  Chosen.Changes = Current->changes();
  return {std::move(Chosen), &Current->project()};
}

} // namespace smfit
