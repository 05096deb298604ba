#include "tool/report/CheckReport.h"

#include "tool/report/Json.h"
#include "tool/report/Text.h"
#include "tool/system/Decode.h"
#include "transforms/support/LineEnds.h"
#include "transforms/support/Words.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

namespace smfit {

namespace json = llvm::json;

/// Of each rule, unless all are asked for.
static constexpr size_t WarningsShown = 2;

static json::Value occupancyJson(const CheckedKernel &Checked) {
  if (!Checked.Resident)
    return nullptr;
  return json::Object{
      {"threads", Checked.Threads},
      {"blocks", Checked.Resident->Blocks},
      {"warps", Checked.Resident->Warps},
      {"fraction", Checked.Resident->Fraction},
      {"limited_by", jsonText(resourceName(Checked.Resident->LimitedBy))},
      {"upper_bound",
       !Checked.Entry.MeasuredRegisters || !Checked.Shared.Dynamic}};
}

static json::Array arraysJson(const Kernel &Entry) {
  json::Array Arrays;
  for (const SharedArray &Each : Entry.Arrays)
    Arrays.push_back(json::Object{{"name", jsonText(Each.Name)},
                                  {"bytes", arrayBytes(Each)}});
  return Arrays;
}

static json::Object kernelJson(const CheckedKernel &Checked,
                               const fs::path &Root) {
  const SharedUsage &Usage = Checked.Shared;
  json::Object Entry = jsonPlace(Checked.Entry.Where, Root);
  Entry["name"] = jsonText(Checked.Entry.Name);
  Entry["mangled"] = jsonText(Checked.Entry.Mangled);
  Entry["target"] = archName(Checked.Target);
  Entry["fits"] = Checked.Fits;
  Entry["shared"] = json::Object{
      {"static", Usage.Static},
      {"dynamic", Usage.Dynamic},
      {"parameters", Usage.Parameters},
      {"system", Usage.System},
      {"padding", Usage.Padding},
      {"total", Usage.total()},
      {"limit", Usage.Limit},
      {"launch_limit",
       sharedLaunchLimit(Checked.Entry, *findCapability(Checked.Target))},
      {"source", Checked.Entry.MeasuredShared ? "measured" : "computed"}};
  Entry["arrays"] = arraysJson(Checked.Entry);
  Entry["registers"] = Checked.Entry.MeasuredRegisters;
  Entry["occupancy"] = occupancyJson(Checked);
  return Entry;
}

static std::vector<std::string> ruleNames(const Diagnosis &Result) {
  std::vector<std::string> Names;
  Names.reserve(Result.Checked.size());
  for (Rule Each : Result.Checked)
    Names.emplace_back(ruleName(Each));
  return Names;
}

/// Each with the line of source that it is about.
static json::Array quotedFindings(std::span<const Finding> Findings,
                                  const fs::path &Root, FileContents Texts) {
  constexpr size_t LongestQuote = 240;
  std::map<std::string, llvm::SmallVector<llvm::StringRef, 0>> Lines;
  json::Array Quoted = jsonFindings(Findings, Root);
  for (auto [Each, Entry] : llvm::zip(Findings, Quoted)) {
    const Location &Where = Each.Where;
    auto [Own, IsNew] = Lines.try_emplace(Where.File);
    if (IsNew) {
      if (!Texts.contains(Where.File))
        if (auto Read = llvm::MemoryBuffer::getFile(Where.File))
          Texts[Where.File] = (*Read)->getBuffer();
      Texts[Where.File] = withLineFeeds(decodeText(Texts[Where.File]));
      llvm::StringRef(Texts[Where.File]).split(Own->second, '\n');
    }
    (*Entry.getAsObject())["source"] = jsonText(
        Where.Line && Where.Line <= Own->second.size()
            ? Own->second[Where.Line - 1].trim().take_front(LongestQuote)
            : "");
  }
  return Quoted;
}

json::Object checkJson(const Diagnosis &Result, const fs::path &Root,
                       const FileContents &Changes) {
  json::Array Targets, Kernels, Skips;
  for (Arch Each : Result.Targets)
    Targets.push_back(archName(Each));
  for (const CheckedKernel &Each : Result.Kernels)
    Kernels.push_back(kernelJson(Each, Root));
  for (const Skipped &Each : Result.Skips) {
    json::Object Entry = jsonPlace(Each.Where, Root);
    Entry["kernel"] = jsonText(Each.Kernel);
    Entry["reason"] = jsonText(Each.Reason);
    Skips.push_back(std::move(Entry));
  }
  json::Array Suppressed;
  for (const SuppressedFinding &Each : Result.Suppressed) {
    Suppressed.push_back(jsonFindings({&Each.What, 1}, Root).front());
    (*Suppressed.back().getAsObject())["reason"] =
        jsonText(Each.Reason.Message);
  }
  return json::Object{
      {"kernels", std::move(Kernels)},
      {"findings", quotedFindings(Result.Findings, Root, Changes)},
      {"targets", std::move(Targets)},
      {"suppressed", std::move(Suppressed)},
      {"skipped", std::move(Skips)},
      {"notes", jsonNotes(Result.Notes, Root)},
      {"toolkit", Result.Release.str()},
      {"rules", ruleNames(Result)}};
}

static void printTally(llvm::raw_ostream &Out, const Diagnosis &Result,
                       Arch Target) {
  size_t All = 0, Failing = 0, Open = 0;
  for (const CheckedKernel &Each : Result.Kernels)
    if (Each.Target == Target) {
      ++All;
      Failing += !Each.Fits;
      Open += Each.Fits && !Each.Shared.Dynamic;
    }
  Out << archName(Target) << ", CUDA " << Result.Release.str() << ": "
      << counted(All, "kernel") << " analysed, ";
  if (Failing)
    Out << Failing << (Failing == 1 ? " does" : " do") << " not fit.\n";
  else
    Out << (All == 0   ? "so nothing is known"
            : All == 1 ? "it fits"
                       : "all fit")
        << ".\n";
  if (Open)
    Out << "The dynamic shared memory of " << counted(Open, "kernel")
        << " is known only at run time, and is not counted.\n";
}

static void printKernels(llvm::raw_ostream &Out, const Diagnosis &Result) {
  constexpr const char *Row =
      "{0,-7}{1,16}{2,11}{3,9}{4,8}{5,11}  {6,-11}{7}\n";
  auto Number = [](std::optional<unsigned> Value) {
    return Value ? std::to_string(*Value) : "?";
  };
  Out << llvm::formatv(Row, "target", "shared", "registers", "threads",
                       "blocks", "occupancy", "limited by", "kernel");
  for (const CheckedKernel &Each : Result.Kernels) {
    const std::optional<Occupancy> &Resident = Each.Resident;
    Out << llvm::formatv(
        Row, archName(Each.Target),
        std::to_string(Each.Shared.total()) +
            (Each.Entry.MeasuredShared ? " measured" : " computed"),
        Number(Each.Entry.MeasuredRegisters), Number(Each.Threads),
        Resident ? Number(Resident->Blocks) : "?",
        Resident ? llvm::formatv("{0:P0}", Resident->Fraction).str() : "?",
        Resident ? resourceName(Resident->LimitedBy) : "?", Each.Entry.Name);
  }
  Out << "Registers are measured by ptxas and come from --log; without them, "
         "occupancy is an upper bound.\n\n";
}

static void printWarnings(llvm::raw_ostream &Out, const Diagnosis &Result,
                          const fs::path &Root, bool Verbose) {
  std::map<Rule, std::vector<const Finding *>> ByRule;
  for (const Finding &Each : Result.Findings)
    if (Each.Level == Severity::Warning)
      ByRule[Each.Kind].push_back(&Each);
  for (const auto &[Kind, All] : ByRule) {
    size_t Shown = Verbose ? All.size() : std::min(All.size(), WarningsShown);
    for (const Finding *Each : llvm::ArrayRef(All).take_front(Shown))
      printFinding(Out, Root, *Each);
    if (Shown < All.size())
      printDiagnostic(Out, Root, {}, "note",
                      llvm::formatv("and {0} more of {1}; --verbose shows them",
                                    All.size() - Shown, ruleName(Kind))
                          .str());
  }
}

static void printCounts(llvm::raw_ostream &Out, const Diagnosis &Result) {
  size_t Errors = Result.errorCount(), OutsideKernels = 0;
  for (const Finding &Each : Result.Findings)
    OutsideKernels += Each.Level == Severity::Error && Each.Mangled.empty();
  Out << counted(Errors, "error");
  if (OutsideKernels)
    Out << " (" << OutsideKernels << " in the build or outside the kernels)";
  Out << ", " << counted(Result.Findings.size() - Errors, "warning");
  if (!Result.Suppressed.empty())
    Out << ", " << Result.Suppressed.size() << " suppressed";
  Out << " from " << counted(Result.Checked.size(), "rule") << ".\n";
}

void printCheck(llvm::raw_ostream &Out, const Diagnosis &Result,
                const fs::path &Root, bool Verbose) {
  if (Verbose)
    printKernels(Out, Result);
  printNotes(Out, Root, Result.Notes);
  for (const auto &[What, Reason] : Result.Suppressed)
    printDiagnostic(Out, Root, What.Where, "suppressed",
                    llvm::formatv("{0} [{1}]: {2}", What.Message,
                                  ruleName(What.Kind), Reason.Message)
                        .str());
  // Errors come last, where a terminal leaves them in sight.
  printWarnings(Out, Result, Root, Verbose);
  for (const Finding &Each : Result.Findings)
    if (Each.Level == Severity::Error)
      printFinding(Out, Root, Each);
  for (const Skipped &Each : Result.Skips)
    printDiagnostic(Out, Root, Each.Where, "not analysed",
                    Each.Kernel.empty()
                        ? Each.Reason
                        : named(Each.Kernel) + ": " + Each.Reason);
  if (!Result.Notes.empty() || !Result.Findings.empty() ||
      !Result.Suppressed.empty() || !Result.Skips.empty())
    Out << '\n';

  for (Arch Target : Result.Targets)
    printTally(Out, Result, Target);
  if (!Result.Skips.empty())
    Out << counted(Result.Skips.size(), "place")
        << " could not be analysed; nothing is claimed about them.\n";
  printCounts(Out, Result);
}

} // namespace smfit
