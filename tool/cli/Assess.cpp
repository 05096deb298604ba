#include "tool/cli/Assess.h"

#include "tool/cli/Load.h"
#include "tool/fleet/Cover.h"
#include "tool/report/CheckReport.h"
#include "tool/report/Json.h"
#include "tool/report/PortReport.h"
#include "tool/report/Standing.h"
#include "tool/workspace/Patch.h"
#include "transforms/checks/Checks.h"
#include "transforms/opencl/OpenCL.h"
#include "transforms/support/InputError.h"
#include "transforms/target/Feature.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {

namespace json = llvm::json;

namespace {

/// A project, as one toolkit sees it.
class Assessor {
public:
  Assessor(const Options &Given, const std::set<Arch> &Targets,
           const Toolkit &Release)
      : Given(narrowed(Given, Targets, Release)), Built(load({})),
        Analysed(analyseProject(Built, this->Given)) {}

  const fs::path &root() const { return Built.Root; }

  json::Object assess(Arch Target) const {
    Analysis Own = Analysed.withTargets({Target});
    Diagnosis Before = diagnose(Own);
    Port Planned{.After = Before};
    try {
      if (!Built.Commands.empty())
        Planned = portProject(Built, Own, {.CommandsWith = [&](auto &Changes) {
                                return load(Changes).Commands;
                              }});
      if (runsByDefault(Target, Before, Planned))
        Planned = {.After = Before};
      json::Object Result =
          resultOf(Target, portDocument(Own, Before, Planned));
      if (!Planned.Changes.empty())
        Result["command"] = jsonText(portCommandFor(Target));
      return Result;
    } catch (const std::exception &Error) {
      Before.Skips.push_back(
          {.Reason = std::string("no port was planned: ") + Error.what()});
      return resultOf(Target, json::Value(checkJson(Before, Built.Root)));
    }
  }

  /// The toolkits that might do better: the target's newest, and the last that
  /// has all that the sources use.
  std::vector<const Toolkit *> otherToolkits(Arch Target) const {
    std::optional<ToolkitVersion> Removal;
    for (size_t Index = 0; Index < Analysed.commands().size(); ++Index)
      for (const FeatureUse &Use : Analysed.unit(Index, Target).ApiUses)
        if (std::optional<ToolkitVersion> Gone = feature(Use.Feature).RemovedIn)
          Removal = std::min(*Gone, Removal.value_or(*Gone));
    std::vector<const Toolkit *> Others = {newestToolkitFor({Target})};
    for (const Toolkit &Each : llvm::reverse(toolkits()))
      if (Others.size() == 1 && Each.Version < Removal &&
          Each.Archs.contains(Target) && &Each != Others[0])
        Others.push_back(&Each);
    std::erase(Others, Given.Release);
    return Others;
  }

private:
  static Options narrowed(Options Given, const std::set<Arch> &Targets,
                          const Toolkit &Release) {
    Given.Targets = Targets;
    Given.Release = &Release;
    return Given;
  }

  /// `port` names the target in a build that names no architecture, but where
  /// the driver can compile the default one's PTX, nothing has to change.
  bool runsByDefault(Arch Target, const Diagnosis &Before,
                     const Port &Planned) const {
    return Planned.Chosen.Steps.empty() && Planned.After.isClean() &&
           llvm::all_of(
               llvm::concat<const CompileCommand>(Built.Commands, Built.Links),
               [](const CompileCommand &Each) {
                 return Each.Embedded == Images();
               }) &&
           resultOf(Target,
                    json::Value(checkJson(Before, Built.Root)))["status"] ==
               wordsFor(Standing::Runs).Name;
  }

  /// It takes no `run` from the project's own file, as this port took none.
  std::string portCommandFor(Arch Target) const {
    Options Same = narrowed(Given, {Target}, *Given.Release);
    Same.Paths = {projectPath(Given.Paths[0])};
    return "smfit port" + sameProjectWords(Same, " --no-defaults");
  }

  Project load(const FileContents &Changes) const {
    return loadProject(Given.Paths, Given.Trailing, Changes, Given.Release);
  }

  json::Value portDocument(const Analysis &Own, Diagnosis Before,
                           Port &Planned) const {
    // No port touches OpenCL, so what is wrong with it stays wrong.
    for (Diagnosis *Each : {&Before, &Planned.After}) {
      diagnoseOpenCL(Built.OpenCL, Own.sources(), *Each, Own.settings().Watch);
      Each->Notes.insert(Each->Notes.begin(), Built.Notes.begin(),
                         Built.Notes.end());
    }
    json::Object Document = portJson(Planned, Built.Root);
    Document["patch"] = jsonText(makePatch(Built.Root, Planned.Changes));
    Document["applied"] = false;
    Document["original"] = checkJson(Before, Built.Root);
    return Document;
  }

  Options Given;
  Project Built;
  Analysis Analysed;
};

/// Whether \p Result has trouble that the choice of toolkit could cause.
bool mayNeedAnotherToolkit(const json::Object &Result) {
  return standingNamed(*Result.getString("status")) >= Standing::NeedsPerson ||
         llvm::any_of(*Result.getArray("doubts"), [](JsonView Each) {
           return llvm::is_contained(
               {"missing-feature", "unsupported-dialect", "removed-api"},
               Each.text());
         });
}

/// Says so in \p Result if another toolkit spares a person the work.
void addAlternative(json::Object &Result, const Assessor &First,
                    const Options &Given, Arch Target) {
  if (standingNamed(*Result.getString("status")) == Standing::NotAnalysed ||
      !mayNeedAnotherToolkit(Result))
    return;
  for (const Toolkit *Release : First.otherToolkits(Target))
    try {
      json::Object Other = Assessor(Given, {Target}, *Release).assess(Target);
      if (!mayNeedAnotherToolkit(Other)) {
        Result["alternative"] = json::Object{{"toolkit", Other["toolkit"]},
                                             {"status", Other["status"]}};
        return;
      }
    } catch (const InputError &) {
      continue; // It has no kernel for that toolkit.
    }
}

} // namespace

void assessHere(const Options &Given, ProjectReport &Into) {
  std::set<Arch> Targets = Given.Targets;
  if (Targets.empty())
    Targets =
        analyseProject(
            loadProject(Given.Paths, Given.Trailing, {}, Given.Release), Given)
            .settings()
            .Targets;
  for (const ToolkitShare &Share : coverTargets(Targets, Given.Release))
    try {
      Assessor Work(Given, Share.Targets, *Share.Release);
      Into.Root = Work.root();
      for (Arch Target : Share.Targets)
        addAlternative(Into.Results[Target] = Work.assess(Target), Work, Given,
                       Target);
    } catch (const InputError &Error) {
      Into.Error = Error.what();
    }
}

} // namespace smfit
