#include "tool/port/Port.h"

#include "tool/port/BuildFix.h"
#include "tool/port/Tuning.h"
#include "tool/validate/SavedResults.h"
#include "transforms/checks/Checks.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace smfit {
namespace {

using Keys = std::set<std::string>;

Keys unprovedIn(const Plan &Chosen) {
  Keys Found;
  for (const Step &Each : Chosen.Steps)
    if (!Each.Doubt.empty())
      Found.insert(Each.Key);
  return Found;
}

constexpr size_t MaxContenders = 3;

bool hasNamesake(const Diagnosis &Ported, const std::string &Name) {
  std::set<Location> Places;
  for (const CheckedKernel &Each : Ported.Kernels)
    if (Each.Entry.Name == Name)
      Places.insert(Each.Entry.Where);
  return Places.size() > 1;
}

/// `check` suggests rewrites by sizes alone; the planner knows better.
void dropRefusedHints(Port &Made) {
  for (Finding &Error : Made.After.Findings)
    for (const Refused &Why : Made.Chosen.Refusals)
      if (auto Hint = Error.Hints.find(Why.Kind);
          Why.Kernel == Error.Kernel && Hint != Error.Hints.end())
        std::erase_if(Error.Notes, [&](const Note &Each) {
          return Each.Message == Hint->second;
        });
}

/// `check` warns of doubles that become floats. A port must not change results.
void rejectDemotedDoubles(Diagnosis &Ported) {
  for (Finding &Each : Ported.Findings)
    if (Each.Kind == Rule::DoubleDemoted && !Each.Kernel.empty()) {
      Each.Level = Severity::Error;
      for (CheckedKernel &Entry : Ported.Kernels)
        Entry.Fits &=
            Entry.Entry.Mangled != Each.Mangled || Entry.Target != Each.Target;
    }
}

class Porter {
public:
  Porter(const Project &Built, Analysis Original, const PortRequest &Request)
      : Built(Built), Request(Request),
        Oldest(*Original.settings().Targets.begin()),
        Plans(std::move(Original)) {}

  /// Takes what is proved, and what the user named.
  Port withoutRuns() {
    IsTimed = false;
    return make(Request.Rewrites, Request.Rewrites.empty()
                                      ? std::optional(Keys())
                                      : std::nullopt);
  }

  /// Takes the cheapest plan that the runs bear out.
  Port withRuns() {
    for (std::optional<Validation> Failed;;) {
      Port Tried = make(Request.Rewrites, std::nullopt);
      if (Tried.Changes.empty() || (Failed && Tried.Chosen.Steps.empty())) {
        Tried.Checked = Failed;
        return Tried;
      }
      Tried.Checked = validate(Tried);
      if (!Tried.Checked)
        return withoutRuns();

      Keys Suspects = unprovedIn(Tried.Chosen);
      if (Tried.Checked->Outcome == Verdict::Same) {
        if (creditLaunches(Tried) || !Request.Rewrites.empty())
          return Tried;
        if (!Request.CanRunAgain)
          return keepingValidated(Tried, Suspects);
      } else if (Suspects.empty() || !Request.CanRunAgain ||
                 Tried.Checked->Outcome == Verdict::Inconclusive) {
        return Tried;
      } else {
        banCulprits(Suspects, *Tried.Checked);
        Failed = Tried.Checked;
      }
    }
  }

  /// Takes the fastest of those that the runs bear out. \p TimesForms adds the
  /// forms that the first edition takes only then.
  Port tuned(bool TimesForms) {
    IsTimed = TimesForms;
    std::vector<Port> Field = contenders();
    if (Field.empty())
      return withoutRuns();
    for (auto [Index, Each] : llvm::enumerate(Field))
      Each.Checked = validate(Each, Index + 1);
    if (!Field[0].Checked)
      return withoutRuns();
    timeReference(Field, *Reference);

    std::vector<std::string> Times;
    Port *Best = nullptr;
    for (Port &Each : Field) {
      bool IsSame = !Each.failedValidation();
      bool IsCovered =
          IsSame && (creditLaunches(Each) || !Request.Rewrites.empty());
      Times.push_back("tuning: " + describeAmong(Each.Chosen, Field) + ": " +
                      (!IsSame      ? Each.Checked->reason()
                       : !IsCovered ? "a kernel was never launched"
                                    : describeTime(*Each.Checked)));
      if (IsCovered &&
          (!Best || kernelTime(*Each.Checked) < kernelTime(*Best->Checked)))
        Best = &Each;
    }
    Port Result = Best ? *Best : Field[0];
    if (!Best && !Result.failedValidation()) {
      Result.Checked->Outcome = Verdict::Inconclusive;
      Times.emplace_back("no plan has evidence for all its kernels");
    }
    if (Best && !Best->Checked->OnGpu)
      Times.emplace_back("tuning: these are the CPU's times; a GPU may rank "
                         "the plans otherwise");
    llvm::append_range(Result.Checked->Notes, Times);
    return Result;
  }

private:
  /// The best plan, then those with each kernel's next choice.
  std::vector<Port> contenders() {
    llvm::SaveAndRestore Restored(Banned);
    std::vector<Port> Field;
    while (Field.size() < MaxContenders) {
      Port Next = make(Request.Rewrites, std::nullopt);
      if (Next.Chosen.Steps.empty() ||
          (!Field.empty() &&
           (Next.Changes == Field.back().Changes ||
            Next.After.errorCount() > Field[0].After.errorCount())))
        break;
      const std::vector<Option> &Ways = Next.Chosen.Options;
      for (size_t Index = 0; Index + 1 < Ways.size(); ++Index)
        if (Ways[Index].IsChosen &&
            Ways[Index + 1].Kernel == Ways[Index].Kernel)
          Banned.emplace((IsTimed ? stepApart(Ways[Index], Ways[Index + 1])
                                  : Ways[Index].Steps[0])
                             .Key,
                         "this plan is timed without it");
      Field.push_back(std::move(Next));
    }
    return Field;
  }

  Port make(const std::set<Rewrite> &Rewrites,
            const std::optional<Keys> &Unproved, bool IsReference = false) {
    PlannedPort Planned;
    do
      Planned = Plans.plan({Rewrites, Unproved, Banned, Request.DropPrintf,
                            IsReference, IsTimed && !IsReference});
    while (banStuckDefines(Planned.Chosen));

    FlagFix Fix = fixBuild(Built, Planned, Request.Only);
    Port Result{.Chosen = Planned.Chosen,
                .Changes = Fix.Changes,
                .BuildNotes = Fix.Explanations};
    llvm::append_range(Result.BuildNotes, Fix.Manual);
    Result.After = Fix.Changes == Planned.Chosen.Changes
                       ? diagnose(*Planned.Result)
                       : diagnose(Planned.Result->withCommands(
                             Request.CommandsWith(Fix.Changes)));
    dropRefusedHints(Result);
    rejectDemotedDoubles(Result.After);
    return Result;
  }

  bool banStuckDefines(const Plan &Chosen) {
    return llvm::any_of(Chosen.Steps, [&](const Step &Each) {
      std::optional<std::string> Trouble = defineTrouble(Built, Each);
      return Trouble && Banned.emplace(Each.Key, *Trouble).second;
    });
  }

  std::optional<Validation> validate(const Port &Tried, size_t Number = 0) {
    ValidationRequest Runs = Request.Runs;
    Runs.Target = Oldest;
    Runs.Original = {Built.Root};
    Runs.Ported = {Built.Root, Tried.Changes};
    Runs.Sanitize |= !unprovedIn(Tried.Chosen).empty();
    if (!Reference)
      Reference = make({Rewrite::Spill, Rewrite::Launch, Rewrite::Polyfill},
                       Keys(), true);
    if (Reference->After.errorCount() == 0 &&
        !Reference->Chosen.Steps.empty() && Reference->Changes != Tried.Changes)
      Runs.Reference = {Built.Root, Reference->Changes};
    return Request.Validate(Runs, Number);
  }

  /// Marks what the runs launched as validated. Bans each step with a kernel of
  /// which they say nothing, and returns whether there was none.
  bool creditLaunches(Port &Tried) {
    bool IsCovered = true;
    for (Step &Each : Tried.Chosen.Steps)
      for (PortedKernel &Entry : Each.Kernels) {
        if (Entry.Level == Evidence::Proved)
          continue;
        if (hasNamesake(Tried.After, Entry.Name)) {
          Banned.emplace(Each.Key, "a run cannot tell the kernels named " +
                                       named(Entry.Name) + " apart");
          IsCovered = false;
        } else if (auto Count = Tried.Checked->Launches.find(Entry.Name);
                   Count != Tried.Checked->Launches.end() &&
                   Count->second > 0) {
          Entry.Level = Evidence::Validated;
        } else {
          Banned.emplace(Each.Key,
                         "the runs never launched " + named(Entry.Name));
          IsCovered = false;
        }
      }
    return IsCovered;
  }

  /// The validated steps, with proved ones in the place of the others.
  Port keepingValidated(const Port &Tried, const Keys &Suspects) {
    Port Result = make(Request.Rewrites, Suspects);
    Result.Checked = Tried.Checked;
    creditLaunches(Result);
    Result.Checked->Notes.emplace_back(
        "the kit ran another port of the kernels that it never launched; they "
        "now have a proved one, which was not run");
    return Result;
  }

  /// Tries each suspect as the only unproved step.
  void banCulprits(const Keys &Suspects, const Validation &Failed) {
    auto Describe = [](const Validation &Run) {
      return (Run.Outcome == Verdict::Different ? "a run showed a difference: "
                                                : "a run was inconclusive: ") +
             Run.reason();
    };
    std::map<std::string, std::string> Culprits;
    for (const std::string &Key : Suspects.size() > 1 ? Suspects : Keys())
      if (Port Alone = make(Request.Rewrites, Keys{Key});
          Alone.After.errorCount() == 0)
        if (std::optional<Validation> Run = validate(Alone);
            Run->Outcome != Verdict::Same)
          Culprits[Key] = Describe(*Run);
    if (Culprits.empty())
      for (const std::string &Key : Suspects)
        Culprits[Key] = Describe(Failed);
    for (const auto &[Key, Reason] : Culprits)
      Banned[Key] = Reason;
  }

  const Project &Built;
  const PortRequest &Request;
  Arch Oldest;
  Planner Plans;
  std::map<std::string, std::string> Banned;
  std::optional<Port> Reference;
  bool IsTimed = false;
};

} // namespace

Port portProject(const Project &Built, Analysis Original,
                 const PortRequest &Request) {
  if (!Request.Validate)
    return Porter(Built, std::move(Original), Request).withoutRuns();
  // Saved results may be those of a patch that an earlier release wrote.
  std::vector<std::pair<Edition, bool>> Releases = {
      {CurrentEdition, true}, {Edition::Second, true}, {Edition::First, true}};
  if (Request.Tune)
    Releases.emplace_back(Edition::First, false);
  std::exception_ptr First;
  for (auto [Forms, TimesForms] : Releases)
    try {
      Porter Work(Built, Original.withEdition(Forms), Request);
      return Request.Tune ? Work.tuned(TimesForms) : Work.withRuns();
    } catch (const OtherPort &) {
      if (Request.CanRunAgain)
        throw;
      First = First ? First : std::current_exception();
    }
  std::rethrow_exception(First);
}

} // namespace smfit
