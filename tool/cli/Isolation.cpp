#include "tool/cli/Isolation.h"

#include "tool/cli/Assess.h"
#include "tool/system/Process.h"
#include "transforms/support/InputError.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

namespace smfit {
namespace {

/// The command with which another smfit reports on \p Path, with the options
/// \p Words.
std::vector<std::string> reportWords(const fs::path &Path, const Options &Given,
                                     std::vector<std::string> Words) {
  Words.insert(Words.begin(),
               {fs::read_symlink("/proc/self/exe"), "report",
                Path.native().starts_with('-') ? "." / Path : Path});
  for (Arch Target : Given.Targets)
    Words.push_back("--target=" + archName(Target));
  if (Given.Release)
    Words.push_back("--toolkit=" + Given.Release->Version.str());
  Words.push_back("--file-time-limit=" + std::to_string(Given.FileTimeLimit));
  Words.emplace_back("--");
  llvm::append_range(Words, Given.Trailing);
  return Words;
}

void assessInChild(const Options &Given, ProjectReport &Into) {
  // A child that is killed cannot remove its copies.
  TemporaryFolder Scratch;
  fs::path Saved = Scratch.path() / "report.json";
  Command Child{
      .Arguments =
          reportWords(Given.Paths[0], Given, {"--in-process", "-o", Saved}),
      .Environment = {{"TMPDIR", Scratch.path()}},
      .TimeLimit = std::chrono::seconds(Given.TimeLimit.value_or(7200))};

  ProcessResult Ended = runProcess(Child);
  if (Ended.TimedOut)
    Into.Error = "its analysis was stopped after " +
                 std::to_string(Child.TimeLimit->count()) +
                 " s; --time-limit gives it longer";
  else if (Ended.Status > 128)
    Into.Error = std::string("its analysis ended on a signal: ") +
                 strsignal(Ended.Status - 128);
  else if (!fs::exists(Saved))
    Into.Error =
        "its analysis failed: " + llvm::StringRef(Ended.Errors).trim().str();
  else
    Into = std::move(readSavedReport(Saved)->Projects.at(0));
}

Task analysisTask(const fs::path &Path, const Options &Given) {
  std::vector<std::string> Words = {"--format=json"};
  if (Given.TimeLimit)
    Words.push_back("--time-limit=" + std::to_string(*Given.TimeLimit));
  // Status 1 only says that the project needs work.
  return {projectPath(Path),
          "exec >report.json\ncd " + shellQuote(fs::current_path().native()) +
              " || exit\n" +
              llvm::join(
                  llvm::map_range(reportWords(Path, Given, Words), shellQuote),
                  " ") +
              "\nstatus=$?\n[ $status = 1 ] || exit $status"};
}

} // namespace

std::vector<ProjectReport> assessOnSlurm(std::span<const fs::path> Paths,
                                         const Options &Given, Cluster &Jobs) {
  Batch Work{.IsArray = true};
  for (const fs::path &Path : Paths)
    Work.Tasks.push_back(analysisTask(Path, Given));
  std::vector<ProjectReport> Projects;
  if (Paths.empty())
    return Projects;
  std::vector<TaskResult> Results = Jobs.run(Work);
  for (const auto &[Path, Ended] : llvm::zip(Paths, Results))
    try {
      if (!Ended.Failure.empty())
        throw InputError(Ended.Failure);
      std::optional<Report> Saved =
          readSavedReport(Ended.Folder / "report.json");
      if (!Saved || Saved->Projects.size() != 1)
        throw InputError("Slurm job " + Ended.Job + " left no report on it");
      Projects.push_back(std::move(Saved->Projects[0]));
    } catch (const InputError &Error) {
      Projects.push_back({.Path = projectPath(Path),
                          .Flags = Given.Trailing,
                          .Error = Error.what()});
    }
  return Projects;
}

ProjectReport assessProject(const fs::path &Path, const Options &Given) {
  Options Own = Given;
  Own.Paths = {Path};
  ProjectReport Result{.Path = projectPath(Path), .Flags = Given.Trailing};
  try {
    (Given.InProcess ? assessHere : assessInChild)(Own, Result);
  } catch (const std::exception &Error) {
    Result.Error = Error.what();
  }
  return Result;
}

} // namespace smfit
