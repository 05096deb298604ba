#include "tool/cli/ValidationOptions.h"

#include "tool/slurm/SlurmValidation.h"
#include "tool/validate/SavedResults.h"
#include "transforms/support/InputError.h"

namespace smfit {

OptionNames withValidationOptions(OptionNames Own) {
  Own.insert(Own.end(),
             {"build", "run", "compare", "ignore", "tolerance", "time-limit",
              "output-limit", "on", "sanitize", "kit", "results", "partition",
              "account", "job-time", "gpu-type", "jobs", "no-wait"});
  return Own;
}

bool wantsValidation(const Options &Given) {
  auto Refuse = [](bool IsWrong, const char *Why) {
    if (IsWrong)
      throw InputError(Why);
  };
  bool Judges = !Given.Results.empty(), Elsewhere = Judges || Given.Kit;
  Refuse(Judges && Given.Kit,
         "--kit writes a kit and --results judges one; give one of them");
  Refuse(Elsewhere && Given.On,
         "--on runs it now, while --kit and --results are for another machine");
  Refuse(Given.Sanitize && (Elsewhere || (Given.On && Given.On != Runner::Cpu)),
         "--sanitize works only with --on cpu");
  Refuse(Given.Runs.empty() && !Judges &&
             (Given.Kit || Given.On || Given.Sanitize || Given.Tolerance ||
              !Given.Compare.empty() || !Given.Ignore.empty()),
         "say how to run the program, with --run CMD");
  return Judges || !Given.Runs.empty();
}

ValidationRequest validationRequest(const Options &Given) {
  ValidationRequest Request = {.Release = Given.Release,
                               .Build = Given.Build,
                               .Runs = Given.Runs,
                               .Compare = Given.Compare,
                               .Ignore = Given.Ignore,
                               .Tolerance = Given.Tolerance,
                               .Sanitize = Given.Sanitize,
                               .TimeLimit = Given.TimeLimit,
                               .OutputLimit = Given.OutputLimit};
  if (!Given.Targets.empty())
    Request.Target = *Given.Targets.begin();
  return Request;
}

std::optional<Validation> validateAsAsked(const Options &Given,
                                          const ValidationRequest &Request,
                                          Runners &On) {
  if (!Given.Results.empty())
    return judgeResults(Request, Given.Results);
  if (Given.Kit) {
    writeKit(Request, *Given.Kit);
    return std::nullopt;
  }
  if (Given.On == Runner::Slurm)
    return validateOnSlurm(Request, Given.Targets, On.Slurm);
  if (Given.On == Runner::Gpu)
    return On.Here.onGpu(Request);
  if (Given.On == Runner::Cpu || Given.Sanitize)
    return On.Here.onCpu(Request);
  return On.Here.anywhere(Request);
}

ExitStatus exitStatusOf(Verdict Outcome) {
  if (Outcome == Verdict::Same)
    return ExitStatus::Success;
  return Outcome == Verdict::Different ? ExitStatus::Different
                                       : ExitStatus::ErrorsRemain;
}

} // namespace smfit
