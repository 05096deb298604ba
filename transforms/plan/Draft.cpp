#include "transforms/plan/Draft.h"

#include "transforms/checks/Checks.h"
#include "transforms/model/KernelName.h"
#include "transforms/model/Tiles.h"
#include "transforms/rewrites/Mentions.h"
#include "transforms/support/Guard.h"
#include "transforms/support/LineEnds.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {

Draft::Draft(Analysis Given)
    : Project(std::move(Given)), Found(diagnose(Project)) {
  for (const CheckedKernel &Each : Found.Kernels)
    for (const Finding &Error : Found.Findings)
      if (!Each.Fits && Error.Level == Severity::Error &&
          Error.Mangled == Each.Entry.Mangled && Error.Target == Each.Target)
        Errors[idOf(Each.Entry)].insert(Error.Kind);
  addConstantErrors();
}

/// Constant memory is a matter of files, but rewrites are made for kernels. So
/// the error goes to the file's kernels, or to the first if it has none.
void Draft::addConstantErrors() {
  for (const Finding &Error : Found.Findings) {
    if (Error.Kind != Rule::ConstantOverflow || Found.Kernels.empty())
      continue;
    for (size_t Index = 0; Index < Project.commands().size(); ++Index) {
      const Unit &File = Project.unit(Index, *Error.Target);
      if (constantBytes(File) != Error.Bytes)
        continue;
      if (File.Kernels.empty())
        Errors[idOf(Found.Kernels[0].Entry)].insert(Error.Kind);
      for (const Kernel &Entry : File.Kernels)
        Errors[idOf(Entry)].insert(Error.Kind);
    }
  }
}

KernelId Draft::idOf(const Kernel &Entry) const {
  KernelId Id{Entry.Where.File, plainName(Entry.Name)};
  std::set<Location> Earlier;
  for (const CheckedKernel &Each : Found.Kernels)
    if (Each.Entry.Where < Entry.Where && Each.Entry.Where.File == Id.File &&
        plainName(Each.Entry.Name) == Id.Name)
      Earlier.insert(Each.Entry.Where);
  Id.Ordinal = Earlier.size();
  return Id;
}

std::set<KernelId> Draft::kernels() const {
  std::set<KernelId> All;
  for (const CheckedKernel &Each : Found.Kernels)
    All.insert(idOf(Each.Entry));
  return All;
}

std::set<Rule> Draft::errorsOf(const KernelId &Id) const {
  auto Own = Errors.find(Id);
  return Own == Errors.end() ? std::set<Rule>() : Own->second;
}

std::set<Rule> Draft::needsOf(const KernelId &Id, Wariness Level) const {
  std::set<Rule> Needs = errorsOf(Id);
  // What a log shows is forgotten at the first edit, which is no cure.
  Needs.erase(Rule::RegisterOverflow);
  for (const CheckedKernel *Each : instancesOf(Id))
    for (Rule Risk : launchRisks(Project, Each->Entry,
                                 *findCapability(Each->Target), Level))
      if (llvm::none_of(Found.Suppressed, [&](const SuppressedFinding &It) {
            return It.What.Kind == Risk &&
                   It.What.Mangled == Each->Entry.Mangled;
          }))
        Needs.insert(Risk);
  return Needs;
}

std::vector<const Finding *>
Draft::measuredOverflows(const KernelId &Id) const {
  std::vector<const Finding *> Own;
  for (const CheckedKernel &Each : Found.Kernels)
    if (Each.Entry.MeasuredRegisters && idOf(Each.Entry) == Id)
      for (const Finding &Next : Found.Findings)
        if (Next.Kind == Rule::RegisterOverflow &&
            Next.Mangled == Each.Entry.Mangled && Next.Target == Each.Target)
          Own.push_back(&Next);
  return Own;
}

bool Draft::isDead(const KernelId &Id) const {
  return llvm::all_of(instancesOf(Id), [&](const CheckedKernel *Each) {
    return isNeverLaunched(Project, Each->Entry);
  });
}

std::vector<const CheckedKernel *>
Draft::instancesOf(const KernelId &Id) const {
  std::vector<const CheckedKernel *> Own;
  for (const CheckedKernel &Each : Found.Kernels)
    if (Each.Entry.Where.File == Id.File &&
        plainName(Each.Entry.Name) == Id.Name && idOf(Each.Entry) == Id &&
        (Own.empty() || Own[0]->Target == Each.Target))
      Own.push_back(&Each);
  std::ranges::stable_sort(Own, [](auto *Left, auto *Right) {
    return llvm::StringRef(Left->Entry.Name)
               .compare_numeric(Right->Entry.Name) < 0;
  });
  return Own;
}

Location Draft::inOriginal(Location Where) const {
  for (const std::vector<LineShift> &OfStep : llvm::reverse(Shifts))
    for (const LineShift &Each : OfStep)
      if (Each.File == Where.File && Where.Line > Each.Line)
        Where.Line = std::max(static_cast<int>(Each.Line),
                              static_cast<int>(Where.Line) - Each.Lines);
  return Where;
}

const KernelSource &Draft::sourceOf(const KernelId &Id) {
  const Location &Where = instancesOf(Id).at(0)->Entry.Where;
  if (!Open || Open->where() != Where)
    Open = std::make_unique<KernelSource>(Project, Where);
  return *Open;
}

void Draft::guard(std::string_view What, const Location &Where,
                  const std::function<void()> &Work) const {
  std::string Name = std::string(What) + " " + Where.File + ":" +
                     std::to_string(inOriginal(Where).Line);
  if (std::optional<std::string> Trouble =
          guarded(Project.settings().Watch, Name, Work))
    throw Refusal{Where, *Trouble};
}

void Draft::requireNoHarm(const Draft &Next, const Location &Where,
                          const std::set<Rule> &Curable) const {
  for (const Skipped &New : Next.Found.Skips)
    if (std::ranges::count(Next.Found.Skips, New.Reason, &Skipped::Reason) >
        std::ranges::count(Found.Skips, New.Reason, &Skipped::Reason))
      throw Refusal{Where, "the rewritten code would not parse: " + New.Reason};
  for (const Note &New : Next.Found.Notes)
    if (!std::ranges::count(Found.Notes, New.Message, &Note::Message))
      throw Refusal{Where, "in the rewritten code, " + New.Message};
  for (const auto &[Other, Rules] : Next.Errors)
    for (Rule Each : Rules)
      if (!Curable.contains(Each) && !errorsOf(Other).contains(Each))
        throw Refusal{Where, "the rewritten code would give " +
                                 named(Other.Name) + " the error " +
                                 std::string(ruleName(Each))};
  auto Mixed = [](const Draft &In) {
    return std::ranges::count(In.Found.Findings, Rule::MixedAddressSpace,
                              &Finding::Kind);
  };
  if (Mixed(Next) > Mixed(*this))
    throw Refusal{
        Where,
        "the rewritten code would have a pointer that may be shared or global"};
}

Draft::Move Draft::moveTo(std::unique_ptr<Draft> Next, Step Made,
                          const Candidate &Change) const {
  Made.Summary = Change.Summary;
  Made.Doubt = Change.Doubt;
  Made.Defines = Change.Defines;
  Move Result{.Made = std::move(Made),
              .Slowdown = Change.Slowdown,
              .NeedsTiming = Change.NeedsTiming};
  for (const Note &Each : Change.Notes)
    Result.Made.Notes.push_back({inOriginal(Each.Where), Each.Message});

  Next->Changes = Changes;
  Next->Shifts = Shifts;
  std::vector<LineShift> &Moved = Next->Shifts.emplace_back();
  for (const Edit &Each : std::set(Change.Edits.begin(), Change.Edits.end())) {
    std::string Text = Project.sources().read(Each.File).value();
    auto Breaks = [](llvm::StringRef Part) {
      return static_cast<int>(Part.count('\n'));
    };
    Moved.push_back(
        {Each.File,
         static_cast<unsigned>(Breaks(Text.substr(0, Each.Offset)) + 1),
         Breaks(withLineFeeds(Each.Text)) -
             Breaks(Text.substr(Each.Offset, Each.Length))});
    Next->Changes[Each.File] = Next->Project.sources().bytes(Each.File).value();
    Result.PatchBytes += Each.Text.size();
  }
  for (const auto &[File, Text] : Change.NewFiles)
    Next->Changes[File] = Next->Project.sources().bytes(File).value();
  Result.To = std::move(Next);
  return Result;
}

Draft::Move Draft::makeMove(const KernelId &Id, const Remedy &With,
                            const Candidate &Change) const {
  const Location &Where = instancesOf(Id).at(0)->Entry.Where;
  Move Result = moveTo(std::make_unique<Draft>(withEdits(Project, Change)),
                       {.Kind = With.Kind,
                        .Key = Id.File + ":" + Id.Name + ":" + Change.Summary,
                        .Where = inOriginal(Where)},
                       Change);
  const Draft *Next = Result.To.get();
  requireNoHarm(*Next, Where, With.MayAdd);
  if (Next->instancesOf(Id).size() < instancesOf(Id).size())
    throw Refusal{Where, "the rewritten code would no longer have this kernel"};

  std::vector<KernelId> Affected = {Id};
  for (const CheckedKernel &Each : Found.Kernels)
    if (!Change.Constants.empty() && dependsOn(Each.Entry, Change.Constants) &&
        !llvm::is_contained(Affected, idOf(Each.Entry)))
      Affected.push_back(idOf(Each.Entry));
  for (const KernelId &Each : Affected)
    for (auto [Old, New] :
         llvm::zip(instancesOf(Each), Next->instancesOf(Each))) {
      bool IsDead =
          !Change.Doubt.empty() && isNeverLaunched(Project, Old->Entry);
      Result.Made.Kernels.push_back(
          {New->Entry.Name, Old->Shared.total(), New->Shared.total(),
           Change.Doubt.empty() || IsDead ? Evidence::Proved
                                          : Evidence::Unverified,
           IsDead});
    }
  return Result;
}

Draft::Moves &Draft::movesFor(const KernelId &Id, const Remedy &With) {
  auto [Entry, IsNew] = Known.try_emplace({Id, &With});
  Moves &Result = Entry->second;
  if (!IsNew)
    return Result;
  auto Refuse = [&](const Refusal &Why) {
    for (const CheckedKernel *Each : instancesOf(Id))
      if (!Each->Fits || Each == instancesOf(Id).back()) {
        Result.Refusals.push_back(
            {With.Kind, Each->Entry.Name, inOriginal(Why.Where), Why.Reason});
        return;
      }
  };
  Candidates Proposed;
  try {
    guard(rewriteName(With.Kind), instancesOf(Id).at(0)->Entry.Where,
          [&] { Proposed = With.Propose(sourceOf(Id)); });
  } catch (const Refusal &Why) {
    Refuse(Why);
  }
  for (const Candidate &Each : Proposed)
    try {
      Move Made = makeMove(Id, With, Each);
      if (With.Cures.contains(Rule::SharedOverflow) &&
          Made.To->errorsOf(Id) == errorsOf(Id) &&
          llvm::none_of(Made.Made.Kernels,
                        [](auto &It) { return It.After < It.Before; }))
        throw Refusal{instancesOf(Id)[0]->Entry.Where,
                      "it would free no shared memory"};
      Result.Possible.push_back(std::move(Made));
    } catch (const Refusal &Why) {
      Refuse(Why);
    }
  return Result;
}

OtherBuilds Draft::otherBuildsFor(KernelId Id) {
  while (instancesOf(Id).empty() && llvm::StringRef(Id.Name).contains('_'))
    Id.Name.resize(Id.Name.rfind('_'));
  if (instancesOf(Id).empty() || Project.settings().Forms == Edition::First)
    return {};
  OtherBuilds Others = otherBuildsOf(sourceOf(Id));
  forgetSyntax();
  return Others;
}

Draft::Moves &Draft::boundsFor(const KernelId &Id, Draft &Original) {
  auto [Entry, IsNew] = Known.try_emplace({Id, nullptr});
  if (IsNew)
    try {
      const Location &Where = instancesOf(Id).at(0)->Entry.Where;
      auto Add = [&](const OtherBuilds &Others) {
        std::optional<Candidate> Bounds;
        guard("bounds", Where,
              [&] { Bounds = boundRegisters(sourceOf(Id), Others); });
        if (Bounds)
          Entry->second.Possible.push_back(
              makeMove(Id, {Rewrite::Launch, nullptr, {}}, *Bounds));
      };
      OtherBuilds Others;
      guard("bounds", Where, [&] { Others = Original.otherBuildsFor(Id); });
      try {
        Add(Others);
      } catch (const Refusal &) {
        // What the launches spell may be no integer constant.
        if (!std::exchange(Others.Threads, std::nullopt))
          throw;
        Add(Others);
      }
    } catch (const Refusal &Why) {
      Entry->second.Refusals.push_back(
          {Rewrite::Launch, Id.Name, inOriginal(Why.Where), Why.Reason});
    }
  return Entry->second;
}

} // namespace smfit
