#include "tool/validate/Results.h"

#include "tool/system/Decode.h"
#include "tool/system/InputLimits.h"
#include "transforms/support/InputError.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

namespace smfit {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

constexpr int FormatVersion = 1;
constexpr std::array AllRoles = {Role::Original, Role::Reference, Role::Ported};

json::Array toArray(std::span<const std::string> Texts) {
  json::Array Array;
  for (const std::string &Text : Texts)
    Array.push_back(json::isUTF8(Text) ? Text : json::fixUTF8(Text));
  return Array;
}

/// One of the few lines that run.sh writes about a machine or a command.
std::string readFact(const fs::path &File) {
  constexpr uint64_t MaxMegabytes = 1;
  return decodeText(readInput(File, MaxMegabytes));
}

KitDescription readDescription(const fs::path &File) {
  llvm::Expected<json::Value> Document =
      parseJson(readInput(File, MaxJsonMegabytes));
  if (!Document)
    throw InputError("'" + File.string() +
                     "' is damaged: " + llvm::toString(Document.takeError()));

  KitDescription Kit;
  json::Path::Root Errors;
  json::ObjectMapper Members(*Document, Errors);
  int Version = 0;
  if (Members && Members.map("format", Version) && Version != FormatVersion)
    throw InputError(
        "'" + File.string() + "' has format " + std::to_string(Version) +
        ", and this smfit reads format " + std::to_string(FormatVersion));
  std::map<std::string, Manifest> Trees;
  std::optional<int> Target;
  if (!Version || !Members.map("runs", Kit.Runs) ||
      !Members.map("compare", Kit.Compare) ||
      !Members.map("ignore", Kit.Ignore) ||
      !Members.map("tolerance", Kit.Tolerance) ||
      !Members.map("target", Target) || !Members.map("trees", Trees))
    throw InputError("'" + File.string() +
                     "' is damaged: " + llvm::toString(Errors.getError()));
  Kit.Target = Target;
  for (Role Which : AllRoles)
    if (Trees.contains(roleName(Which)))
      Kit.Trees[Which] = std::move(Trees[roleName(Which)]);
  return Kit;
}

/// The first errors of a log, or else its last lines, each on an indented line.
std::string excerpt(const fs::path &Log) {
  constexpr size_t MostLines = 6, MostLetters = 240;
  std::string Text = readIfPresent(Log).value_or("");
  llvm::Regex IsError("(error|fatal)( #?[-0-9A-Za-z]+| *\\([0-9]+\\))? *:|"
                      "undefined reference|not found|No such file|No rule to|"
                      "cannot find",
                      llvm::Regex::IgnoreCase);
  // Configuring looks for much that need not be there.
  llvm::Regex IsHarmless("^(checking |-- )|warning *:",
                         llvm::Regex::IgnoreCase);
  std::vector<StringRef> All, Errors;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.trim();
    if (Line.empty())
      continue;
    All.push_back(Line);
    if (Errors.size() < MostLines && !llvm::is_contained(Errors, Line) &&
        IsError.match(Line) && !IsHarmless.match(Line))
      Errors.push_back(Line);
  }
  std::string Shown;
  for (StringRef Line : Errors.empty()
                            ? llvm::ArrayRef(All).take_back(MostLines)
                            : llvm::ArrayRef(Errors))
    Shown += "\n  " + Line.take_front(MostLetters).str();
  return Shown;
}

std::optional<unsigned> numberIn(StringRef Text) {
  unsigned Number = 0;
  if (Text.trim().getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

/// Empty for a command that succeeded.
std::string failureOf(const fs::path &Folder, const fs::path &Log, Trial &Of) {
  std::string Text = readFact(Folder / "status");
  StringRef Status = StringRef(Text).trim();
  if (Status == "0")
    return "";
  if (Status.consume_front("timeout "))
    return "was stopped after " + Status.str() + " s (--time-limit)";
  if (Status.consume_front("output ")) {
    Of.PassedLimit = numberIn(Status).value_or(0);
    return "wrote too much";
  }
  return "exits with status " + Status.str() + excerpt(Folder / Log);
}

std::vector<RunResult> readPass(const fs::path &Pass, size_t Count, Trial &Of) {
  std::vector<RunResult> Runs;
  for (size_t Number = 1; Number <= Count; ++Number) {
    fs::path Folder = Pass / std::to_string(Number);
    RunResult &Run = Runs.emplace_back();
    Run.Output = Folder / "stdout";
    Run.Files = Pass / "files" / Folder.filename();
    Run.Failure = failureOf(
        Folder,
        readIfPresent(Folder / "stderr").value_or("").empty() ? "stdout"
                                                              : "stderr",
        Of);
    for (const fs::path &Name : listProject(Folder))
      if (Name.extension() == ".rec")
        readRecord(Folder / Name, Run.Seen);
  }
  return Runs;
}

Trial readTrial(const fs::path &Folder, size_t Runs) {
  Trial Result;
  Result.BuildFailure = failureOf(Folder, "build.log", Result);
  if (!Result.BuildFailure.empty())
    return Result;
  Result.Compiled =
      llvm::count(readIfPresent(Folder / "compiled").value_or(""), '\n');
  Result.Runs = readPass(Folder / "1", Runs, Result);
  if (fs::exists(Folder / "2"))
    Result.Repeats = readPass(Folder / "2", Runs, Result);
  Result.Patience = numberIn(readIfPresent(Folder / "patience").value_or(""));
  return Result;
}

void readMachine(const fs::path &File, Session &Into) {
  std::string Text = readFact(File);
  std::map<StringRef, std::string> Facts;
  for (StringRef Line : llvm::split(Text, '\n'))
    Facts[Line.split('\t').first] = Line.split('\t').second.trim();
  Into.OnGpu = Facts["on"] != "cpu";
  Into.Gpu = numberIn(Facts["gpu"]);
  if (!Into.OnGpu) {
    Into.Machine = "the CPU";
    return;
  }
  std::vector<std::string> Details;
  if (Into.Gpu)
    Details.push_back(archName(*Into.Gpu));
  if (!Facts["toolkit"].empty())
    Details.push_back("CUDA " + Facts["toolkit"]);
  Into.Machine = !Facts["name"].empty() ? Facts["name"]
                 : Into.Gpu             ? "a GPU"
                                        : "a machine where no GPU was found";
  if (!Details.empty())
    Into.Machine += " (" + llvm::join(Details, ", ") + ")";
}

} // namespace

std::string describeKit(const KitDescription &Kit) {
  json::Object Trees;
  for (const auto &[Which, Sources] : Kit.Trees) {
    json::Object Digests;
    for (const auto &[Name, Digest] : Sources)
      Digests[Name] = Digest;
    Trees[roleName(Which)] = std::move(Digests);
  }
  json::Value Document = json::Object{
      {"format", FormatVersion},         {"runs", toArray(Kit.Runs)},
      {"compare", toArray(Kit.Compare)}, {"ignore", toArray(Kit.Ignore)},
      {"tolerance", Kit.Tolerance},      {"target", Kit.Target},
      {"trees", std::move(Trees)}};
  return llvm::formatv("{0:1}\n", Document);
}

Session readResults(const fs::path &Folder) {
  std::string Named = "'" + Folder.string() + "'";
  if (fs::exists(Folder / KitMarker)) {
    if (!fs::exists(Folder / "results"))
      throw InputError("the kit " + Named +
                       " holds no results yet; run its run.sh first");
    return readResults(Folder / "results");
  }
  if (!fs::exists(Folder / ResultsMarker))
    throw InputError(Named + (fs::exists(Folder)
                                  ? " does not hold the results of a kit"
                                  : " does not exist"));
  Session Result;
  Result.Kit = readDescription(Folder / ResultsMarker);
  if (!fs::exists(Folder / "finished"))
    throw InputError("the results in " + Named +
                     " are incomplete: run.sh did not finish");
  readMachine(Folder / "machine", Result);
  for (const auto &[Which, Sources] : Result.Kit.Trees)
    Result.Trials[Which] =
        readTrial(Folder / roleName(Which), Result.Kit.Runs.size());
  return Result;
}

} // namespace smfit
