// The original often does not build for the old GPU. There the port is compared
// with the reference, and the reference with the original somewhere else: each
// such comparison is a link.

#include "tool/validate/Judge.h"

#include "tool/validate/Compare.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {
namespace {

const Trial *trialOf(const Session &Ran, Role Which) {
  auto Found = Ran.Trials.find(Which);
  return Found == Ran.Trials.end() ? nullptr : &Found->second;
}

/// Whether \p Baseline works in \p Ran; a note says why not.
bool canMeasure(const Session &Ran, Role Baseline, Validation &Result) {
  const Trial *Tried = trialOf(Ran, Baseline);
  if (!Tried)
    return false;
  const Trial *Subject = trialOf(Ran, Role::Ported);
  std::string Why = whyNoBaseline(
      *Tried, Subject ? Subject : trialOf(Ran, Role::Reference), Ran.Kit);
  if (!Why.empty())
    Result.Notes.push_back("on " + Ran.Machine + " the " + roleName(Baseline) +
                           " " + Why);
  return Why.empty();
}

void addLink(const Session &From, Role Baseline, const Session &To,
             Role Subject, Validation &Result) {
  const Trial *Before = trialOf(From, Baseline), *After = trialOf(To, Subject);
  if (!After)
    return;
  Result.Links.push_back(
      {Baseline, Subject,
       &From == &To ? To.Machine : From.Machine + " and " + To.Machine,
       compareTrials(*Before, *After, To.Kit), wholeRecord(*Before).Launched,
       wholeRecord(*After).Launched});
}

bool hasLink(const Validation &Result, Role Baseline, Role Subject,
             Verdict Outcome) {
  return llvm::any_of(Result.Links, [&](const Link &Each) {
    return Each.Baseline == Baseline && Each.Subject == Subject &&
           Each.Found.verdict() == Outcome;
  });
}

Verdict chainVerdict(Validation &Result) {
  using enum Role;
  if (hasLink(Result, Original, Ported, Verdict::Different) ||
      hasLink(Result, Reference, Ported, Verdict::Different))
    return Verdict::Different;
  if (hasLink(Result, Original, Ported, Verdict::Same))
    return Verdict::Same;
  if (!hasLink(Result, Reference, Ported, Verdict::Same))
    return Verdict::Inconclusive;
  if (hasLink(Result, Original, Reference, Verdict::Different))
    return Verdict::Different;
  if (!hasLink(Result, Original, Reference, Verdict::Same))
    Result.Notes.emplace_back(
        "no run compared the original with the reference, so that link rests "
        "on analysis alone; to close it, run the same kit on a newer GPU and "
        "give both folders to --results");
  return Verdict::Same;
}

/// A tree that wrote more than the others may well have written something else,
/// so no link between those makes up for it.
void doubtStoppedTrials(std::span<const Session> Sessions, Validation &Result) {
  for (const Session &Ran : Sessions)
    for (const auto &[Which, Tried] : Ran.Trials)
      if (Tried.PassedLimit && Result.Outcome == Verdict::Same) {
        Result.Outcome = Verdict::Inconclusive;
        std::string Why = "on " + Ran.Machine + " the " + roleName(Which) +
                          " " + whyNoBaseline(Tried, nullptr, Ran.Kit);
        std::erase(Result.Notes, Why);
        Result.Notes.insert(Result.Notes.begin(), Why);
      }
}

void countLaunches(std::span<const Session> Sessions, Validation &Result) {
  for (const Link &Each : Result.Links)
    if (Each.Subject == Role::Ported && (Result.Outcome != Verdict::Same ||
                                         Each.Found.verdict() == Verdict::Same))
      for (const auto &[Kernel, Use] : Each.SubjectKernels)
        Result.Launches[Kernel] =
            std::max(Result.Launches[Kernel], Use.Launches);
  if (Result.Links.empty())
    return;
  for (const Session &Ran : Sessions)
    if (const Trial *Ported = trialOf(Ran, Role::Ported))
      for (const std::string &Kernel : wholeRecord(*Ported).Built)
        if (!Result.Launches.contains(Kernel))
          Result.NotLaunched.insert(Kernel);
  if (Result.Launches.empty() && Result.Outcome == Verdict::Same)
    Result.Notes.emplace_back(
        "no kernel launch was seen, so this says nothing of any kernel (the "
        "launches of a program with a static CUDA runtime cannot be seen)");
}

/// Rounding differs between GPUs, so this needs a tolerance.
void linkMachines(std::span<const Session *const> WithOriginal,
                  const Session &Lone, Validation &Result) {
  auto From = llvm::find_if(WithOriginal, [&](const Session *Other) {
    return Other->Kit.Runs == Lone.Kit.Runs &&
           Other->Kit.Compare == Lone.Kit.Compare;
  });
  if (From == WithOriginal.end())
    return;
  if (Lone.Kit.Tolerance)
    addLink(**From, Role::Original, Lone, Role::Ported, Result);
  else
    Result.Notes.push_back("the results from " + Lone.Machine +
                           " were not compared: those of different GPUs are "
                           "compared only under a --tolerance");
}

} // namespace

Validation judgeSessions(std::span<const Session> Sessions) {
  Validation Result;
  std::vector<const Session *> WithOriginal, WithoutBaseline;
  for (const Session &Ran : Sessions) {
    Result.OnGpu |= Ran.OnGpu;
    if (canMeasure(Ran, Role::Original, Result)) {
      addLink(Ran, Role::Original, Ran, Role::Ported, Result);
      addLink(Ran, Role::Original, Ran, Role::Reference, Result);
      WithOriginal.push_back(&Ran);
    } else if (canMeasure(Ran, Role::Reference, Result)) {
      addLink(Ran, Role::Reference, Ran, Role::Ported, Result);
    } else {
      WithoutBaseline.push_back(&Ran);
    }
  }
  for (const Session *Lone : WithoutBaseline)
    linkMachines(WithOriginal, *Lone, Result);

  Result.Outcome = chainVerdict(Result);
  doubtStoppedTrials(Sessions, Result);
  countLaunches(Sessions, Result);
  if (!Result.OnGpu && !Result.Links.empty())
    Result.Notes.emplace_back("a run on the CPU checks the rewrite; it does "
                              "not model the old GPU's rounding or speed");
  return Result;
}

std::string Validation::reason() const {
  if (Outcome == Verdict::Same)
    return "";
  auto FirstLine = [](llvm::StringRef Text) {
    return Text.split('\n').first.str();
  };
  for (const Link &Each : Links)
    if (Each.Found.verdict() == Outcome)
      return FirstLine(Outcome == Verdict::Different
                           ? Each.Found.Differences.front()
                           : Each.Found.Doubts.front());
  return Notes.empty() ? "the port was not compared with anything"
                       : FirstLine(Notes.front());
}

} // namespace smfit
