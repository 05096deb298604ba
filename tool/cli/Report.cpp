// smfit report: projects against a fleet of GPUs.

#include "tool/cli/Isolation.h"
#include "tool/cli/Next.h"
#include "tool/cli/Output.h"
#include "transforms/support/InputError.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {

namespace {

/// A PATH, and the report that it holds if it is no project.
struct ReportInput {
  fs::path Path;
  std::optional<Report> Saved;
};

} // namespace

/// A PATH that cannot be read becomes a project that was not analysed, unless
/// none can be read.
static std::vector<ReportInput> readInputs(const Options &Given) {
  std::vector<ReportInput> Inputs;
  std::vector<std::string> Troubles;
  for (const fs::path &Path : Given.Paths)
    try {
      if (std::error_code Error; fs::canonical(Path, Error).empty())
        throw InputError("cannot read " + named(Path.native()) + ": " +
                         Error.message());
      Inputs.push_back({Path, readSavedReport(Path)});
    } catch (const InputError &Error) {
      Troubles.emplace_back(Error.what());
      Inputs.push_back(
          {Path, reportOn({.Path = projectPath(Path), .Error = Error.what()})});
    }
  if (Troubles.size() == Inputs.size())
    throw InputError(Troubles.front());
  return Inputs;
}

/// What the options name, and else what the saved reports were made for.
static Fleet fleetFor(const Options &Given,
                      std::span<const ReportInput> Inputs) {
  Fleet Gpus;
  if (Given.FleetSource) {
    if (std::error_code Absent;
        Given.OutputFile &&
        fs::equivalent(*Given.OutputFile, *Given.FleetSource, Absent))
      throw InputError("-o would overwrite the fleet's file");
    Gpus = loadFleet(*Given.FleetSource, Given.Aliases);
    for (const Note &Each : Gpus.Unknown)
      llvm::errs() << Each.Where.File << ':' << Each.Where.Line
                   << ": error: " << Each.Message << '\n';
  } else if (!Given.Aliases.empty()) {
    throw InputError("--alias needs a --fleet whose names it explains");
  } else if (Given.Targets.empty()) {
    for (const ReportInput &Each : Inputs)
      if (Each.Saved)
        Gpus.merge(Each.Saved->Gpus);
  }
  Gpus.include(Given.Targets);
  return Gpus;
}

/// Gives each project the report that a job saved on it.
static void spreadOverCluster(std::span<ReportInput> Inputs,
                              const Options &Given, Cluster &Jobs) {
  std::vector<fs::path> Paths;
  for (const ReportInput &Each : Inputs)
    if (!Each.Saved)
      Paths.push_back(Each.Path);
  std::vector<ProjectReport> Projects = assessOnSlurm(Paths, Given, Jobs);
  auto Next = Projects.begin();
  for (ReportInput &Each : Inputs)
    if (!Each.Saved)
      Each.Saved = reportOn(std::move(*Next++));
}

static ExitStatus runReport(const Options &Given, llvm::raw_ostream &Out) {
  if (Given.On && Given.On != Runner::Slurm)
    throw InputError("a report runs no kernel, so its --on takes only slurm");
  std::vector<ReportInput> Inputs = readInputs(Given);
  Report Whole{.Gpus = fleetFor(Given, Inputs), .Stated = Given.Release};
  for (const ReportInput &Each : Inputs)
    if (Each.Saved && !Whole.Stated)
      Whole.Stated = Each.Saved->Stated;

  Options ForEach = Given;
  ForEach.Targets = Whole.Gpus.targets();
  ForEach.Release = Whole.Stated;
  Cluster Jobs(Given.Slurm);
  if (Given.On)
    spreadOverCluster(Inputs, ForEach, Jobs);
  for (auto [Index, Each] : llvm::enumerate(Inputs))
    if (Each.Saved) {
      for (ProjectReport &Project : Each.Saved->Projects)
        addProject(Whole, std::move(Project));
    } else {
      if (Inputs.size() > 1)
        llvm::errs() << "smfit: " << Index + 1 << " of " << Inputs.size()
                     << ": " << Each.Path << '\n';
      addProject(Whole, assessProject(Each.Path, ForEach));
    }
  if (!Given.FleetSource && Given.Targets.empty())
    includeAnalysedTargets(Whole);

  printReport(Out, Given, Whole);
  if (Given.OutputFormat == Format::Text)
    printNext(Out, retyped(reportCommand(), Given, "-o report.html"),
              "for each kernel's findings and the patches");
  Jobs.finish();
  return needsNobody(Whole) ? ExitStatus::Success : ExitStatus::ErrorsRemain;
}

Subcommand reportCommand() {
  return {.Name = "report",
          .Arguments = "PATH... [options] [-- NVCC FLAGS]",
          .Summary = "Show which projects run on which GPUs of a cluster",
          .Examples = "  smfit report codes/* --fleet slurm -o report.html\n"
                      "  smfit report heat md --fleet gpus.csv -o saved.json\n"
                      "  smfit report saved.json more.json --format markdown\n",
          .Known = {"fleet", "alias", "target", "toolkit", "time-limit",
                    "file-time-limit", "in-process", "on", "partition",
                    "account", "job-time", "jobs", "no-wait", "format",
                    "output"},
          .MaxPaths = SIZE_MAX,
          .TakesTrailing = true,
          .WritesReports = true,
          .TakesFormatFromName = true,
          .Run = runReport};
}

} // namespace smfit
