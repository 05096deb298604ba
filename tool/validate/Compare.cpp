// A port may add kernel parameters, launch in several passes and allocate
// scratch memory, so launches are never compared: only what reaches the host.

#include "tool/validate/Compare.h"

#include "tool/validate/Outputs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {
namespace {

using llvm::formatv;

/// "run 2 (./app -n 8)", or the command alone if there is no other.
std::string runName(const KitDescription &Kit, size_t Index) {
  if (Kit.Runs.size() == 1)
    return "`" + Kit.Runs[Index] + "`";
  return formatv("run {0} (`{1}`)", Index + 1, Kit.Runs[Index]);
}

/// A port may change the template arguments.
std::string templateName(const std::string &Kernel) {
  return Kernel.substr(0, Kernel.find('<'));
}

/// The first kernel, with the reason, that fails in \p One alone.
const std::pair<const std::string, std::string> *
ownFailure(const Record &One, const Record &Other) {
  for (const auto &Failure : One.Failed)
    if (llvm::none_of(Other.Failed, [&](const auto &Shared) {
          return templateName(Shared.first) == templateName(Failure.first);
        }))
      return &Failure;
  return nullptr;
}

std::string whyBroken(const Trial &Tried, const KitDescription &Kit) {
  if (!Tried.BuildFailure.empty())
    return "does not build: the command " + Tried.BuildFailure;
  for (const std::vector<RunResult> *Pass : {&Tried.Runs, &Tried.Repeats})
    for (const auto &[Index, Run] : llvm::enumerate(*Pass))
      if (!Run.Failure.empty())
        return "fails: " + runName(Kit, Index) + " " + Run.Failure;
  return "";
}

/// Why the runs say nothing of the sources.
std::string whyUntested(const Trial &Tried, const KitDescription &Kit) {
  if (Tried.PassedLimit)
    return formatv("was stopped, as it wrote more than {0} MB (--output-limit)",
                   *Tried.PassedLimit);
  Record Seen = wholeRecord(Tried);
  if (!Seen.Unsupported.empty())
    return "needs what the emulator lacks: " + Seen.Unsupported;
  bool HasCuda = llvm::any_of(Kit.Trees, [](const auto &Tree) {
    return llvm::any_of(Tree.second, [](const auto &Source) {
      return Source.first.ends_with(".cu");
    });
  });
  if (HasCuda && Tried.BuildFailure.empty() && Tried.Compiled == 0 &&
      Seen.Built.empty() && Seen.Launched.empty() && Seen.Failed.empty() &&
      Seen.Refused.empty())
    return "was not rebuilt: its build never called nvcc (see --build)";
  return "";
}

/// Lines shift in a port, so faults are counted by kind and kernel.
void compareFaults(const Record &Baseline, const Record &Subject,
                   Comparison &Result) {
  auto Places = [](const Record &Seen) {
    std::map<std::string, std::set<std::string>> Found;
    for (const SanitizerFault &Fault : Seen.Faults)
      Found[Fault.Kind + " in " + templateName(Fault.Kernel)].insert(
          Fault.Place);
    return Found;
  };
  auto Known = Places(Baseline);
  for (const auto &[Fault, Where] : Places(Subject))
    if (Where.size() > Known[Fault].size())
      Result.Differences.push_back(formatv("a new sanitizer fault: {0} at {1}",
                                           Fault, llvm::iterator_range(Where)));
    else
      Result.LeftOut.push_back(
          formatv("a sanitizer fault that both have: {0} at {1}", Fault,
                  llvm::iterator_range(Where)));
}

/// The baseline's two passes and the subject's one, of one command.
struct Triple {
  const RunResult &First, &Second, &Subject;
};

class RunComparer {
public:
  RunComparer(const KitDescription &Kit, const OutputRules &Rules, size_t Index,
              Triple Runs, Comparison &Result)
      : Rules(Rules), Runs(Runs), Result(Result),
        Prefix(Kit.Runs.size() > 1 ? formatv("run {0}, ", Index + 1).str()
                                   : "") {}

  void compare() {
    compareCopies();
    compareFiles();
    OutputComparison Printed =
        compareOutput(readFile(Runs.First.Output), readFile(Runs.Second.Output),
                      readFile(Runs.Subject.Output), Rules);
    if (!Printed.Difference.empty() && Result.Differences.empty() &&
        (CopiesAgree || Files > 0))
      Printed.Difference += "\n  nothing else differs; if this is no result, "
                            "leave it out with --ignore";
    add("standard output", Printed);
    Result.Lines += Printed.Compared;

    if (Files > 0)
      return note(Result.LeftOut, Reshaped);
    if (!Reshaped.empty())
      note(Result.Doubts, Reshaped + "; name the output files with --compare, "
                                     "or compare what is printed with "
                                     "--tolerance 0");
    if (Printed.ResultsVary && !CopiesAgree &&
        (CopiesVary || Printed.NumericLines == 0))
      note(Result.Doubts,
           "the results vary from run to run by themselves; fix the seed, or "
           "give a --tolerance that covers their scatter");
  }

private:
  void note(std::vector<std::string> &List, const std::string &Text) {
    if (!Text.empty())
      List.push_back(Prefix + Text);
  }

  void add(const std::string &Name, const OutputComparison &Found) {
    constexpr size_t MostShown = 12;
    if (!Found.Difference.empty())
      note(Result.Differences, Name + ": " + Found.Difference);
    if (!Found.Doubt.empty())
      note(Result.Doubts, Name + ": " + Found.Doubt);
    for (const std::string &Each :
         llvm::ArrayRef(Found.Noise).take_front(MostShown))
      note(Result.LeftOut, Name + ": " + Each);
    if (Found.Noise.size() > MostShown)
      note(Result.LeftOut, formatv("{0}: what varies in {1} more lines", Name,
                                   Found.Noise.size() - MostShown));
    if (Found.IgnoredLines > 0)
      note(Result.LeftOut, formatv("{0}: {1} of its lines, by --ignore", Name,
                                   Found.IgnoredLines));
    // A coarse timing can repeat by chance. It is no result of the GPU's if
    // everything that left the GPU is the same.
    for (const std::string &Each :
         llvm::ArrayRef(Found.Clocks).take_front(MostShown))
      if (CopiesAgree)
        note(Result.LeftOut, Name +
                                 ": a clock or timing, as every copy from "
                                 "the device is identical, in " +
                                 Each);
      else
        note(Result.Doubts, Name + ": " + Each +
                                "\n  this looks like a clock or a timing; if "
                                "so, leave it out with --ignore");
    Result.Deviation = std::max(Result.Deviation, Found.Deviation);
  }

  void compareFiles() {
    auto List = [](const RunResult &Run) {
      return fs::exists(Run.Files) ? listProject(Run.Files)
                                   : std::vector<fs::path>();
    };
    for (const fs::path &Name : List(Runs.First)) {
      if (!fs::exists(Runs.Second.Files / Name)) {
        note(Result.Doubts,
             Name.string() + ": its name varies from run to run");
        return;
      }
      if (!fs::exists(Runs.Subject.Files / Name)) {
        note(Result.Differences, Name.string() + " is no longer written");
        continue;
      }
      OutputComparison Found = compareOutput(
          readFile(Runs.First.Files / Name), readFile(Runs.Second.Files / Name),
          readFile(Runs.Subject.Files / Name), Rules);
      if (Found.ResultsVary && Found.Doubt.empty() &&
          Found.Noise.size() >= Found.NumericLines)
        Found.Doubt = "it varies too much from run to run to be compared; give "
                      "a --tolerance that covers the scatter";
      add(Name, Found);
      Files += Found.Compared > 0;
    }
    for (const fs::path &Name : List(Runs.Subject))
      if (!fs::exists(Runs.First.Files / Name))
        note(Result.Differences, Name.string() + " was not written before");
    Result.Files += Files;
  }

  void compareCopies() {
    std::vector First = Runs.First.Seen.Copies,
                Second = Runs.Second.Seen.Copies,
                Subject = Runs.Subject.Seen.Copies;
    if (First.empty() && Subject.empty())
      return;
    // Threads and processes copy in any order.
    bool IsUnordered = Runs.First.Seen.Processes > 1 ||
                       (First != Second && sorted(First) == sorted(Second));
    if (IsUnordered)
      for (std::vector<DeviceCopy> *Each : {&First, &Second, &Subject})
        *Each = sorted(*Each);
    CopiesVary = First != Second;
    if (!CopiesVary && First == Subject) {
      CopiesAgree = true;
      Result.Copies += First.size();
    } else if (Rules.Tolerance) {
      note(Result.LeftOut,
           "the copies from the device: they are not identical, "
           "and digests cannot be compared under a tolerance");
    } else if (!haveSameSizes(First, Second)) {
      note(Result.LeftOut, "the copies from the device: their sizes vary");
    } else if (!haveSameSizes(First, Subject)) {
      Reshaped = "the copies from the device cannot be compared, as their "
                 "number or sizes changed";
    } else if (IsUnordered) {
      compareInOrder(First, alignedWith(First, Second),
                     alignedWith(First, Subject));
    } else {
      compareInOrder(First, Second, Subject);
    }
  }

  using Copies = llvm::ArrayRef<DeviceCopy>;

  static std::vector<DeviceCopy> sorted(std::vector<DeviceCopy> All) {
    llvm::sort(All);
    return All;
  }

  /// \p Other in the order that matches most of \p Model; both are sorted. A
  /// copy that has no match is an empty one.
  static std::vector<DeviceCopy> alignedWith(Copies Model, Copies Other) {
    std::vector<DeviceCopy> Aligned;
    for (const DeviceCopy &Each : Model) {
      Other =
          Other.drop_while([&](const DeviceCopy &Next) { return Next < Each; });
      bool IsMatched = !Other.empty() && Other.front() == Each;
      Aligned.push_back(IsMatched ? Each : DeviceCopy());
      Other = Other.drop_front(IsMatched ? 1 : 0);
    }
    return Aligned;
  }

  static bool haveSameSizes(Copies A, Copies B) {
    return std::ranges::equal(A, B, {}, &DeviceCopy::Bytes, &DeviceCopy::Bytes);
  }

  void compareInOrder(Copies First, Copies Second, Copies Subject) {
    size_t Varying = 0, Differing = 0, FirstDiffering = 0;
    for (size_t I = 0; I < First.size(); ++I)
      if (First[I] != Second[I])
        ++Varying;
      else if (First[I] != Subject[I] && Differing++ == 0)
        FirstDiffering = I;
    Result.Copies += First.size() - Varying;
    if (Varying > 0)
      note(Result.LeftOut,
           formatv("{0} of {1} copies from the device, which vary", Varying,
                   First.size()));
    if (Differing > 0)
      note(Result.Differences,
           formatv("copies from the device: {0} of {1} hold other data, first "
                   "number {2} ({3} bytes)",
                   Differing, First.size(), FirstDiffering + 1,
                   First[FirstDiffering].Bytes));
  }

  const OutputRules &Rules;
  Triple Runs;
  Comparison &Result;
  std::string Prefix;
  size_t Files = 0;
  /// There are copies, and all are identical.
  bool CopiesAgree = false;
  bool CopiesVary = false;
  std::string Reshaped;
};

bool anyRunWrote(const Trial &Tried, const std::string &Glob) {
  return llvm::any_of(Tried.Runs, [&](const RunResult &Run) {
    return fs::exists(Run.Files) &&
           llvm::any_of(listProject(Run.Files), [&](const fs::path &Name) {
             return matchesOutput(Glob, Name);
           });
  });
}

} // namespace

Record wholeRecord(const Trial &Runs) {
  Record All;
  for (const RunResult &Run : Runs.Runs) {
    Record Seen = Run.Seen;
    All.Built.merge(Seen.Built);
    All.Failed.merge(Seen.Failed);
    All.Refused.merge(Seen.Refused);
    All.Faults.merge(Seen.Faults);
    if (All.Unsupported.empty())
      All.Unsupported = Seen.Unsupported;
    for (const auto &[Name, Use] : Seen.Launched) {
      KernelUse &Sum = All.Launched[Name];
      Sum.Launches += Use.Launches;
      if (Sum.Milliseconds && Use.Milliseconds)
        *Sum.Milliseconds += *Use.Milliseconds;
      else
        Sum.Milliseconds.reset();
    }
  }
  return All;
}

std::string whyNoBaseline(const Trial &Baseline, const Trial *Subject,
                          const KitDescription &Kit) {
  for (auto Ask : {whyUntested, whyBroken})
    if (std::string Why = Ask(Baseline, Kit); !Why.empty())
      return Why;
  // Many programs ignore a failed launch. One that fails in the port as well
  // (an empty grid, say) is how the program behaves.
  Record Seen = wholeRecord(Baseline);
  if (const auto *Failure = ownFailure(Seen, Subject && !Seen.Launched.empty()
                                                 ? wholeRecord(*Subject)
                                                 : Record()))
    return "cannot launch " + Failure->first + ": " + Failure->second;
  if (!Seen.Refused.empty())
    return "cannot launch " + Seen.Refused.begin()->first + ": " +
           Seen.Refused.begin()->second;
  return "";
}

Comparison compareTrials(const Trial &Baseline, const Trial &Subject,
                         const KitDescription &Kit) {
  Comparison Result;
  if (std::string Why = whyUntested(Subject, Kit); !Why.empty())
    return {.Doubts = {"it " + Why}};
  Record Before = wholeRecord(Baseline), After = wholeRecord(Subject);
  for (const auto &[Kernel, Why] : After.Refused)
    Result.Differences.push_back("the target refuses " + Kernel + ": " + Why);
  if (const auto *Failure = ownFailure(After, Before))
    Result.Differences.push_back("a launch of " + Failure->first +
                                 " fails: " + Failure->second);
  compareFaults(Before, After, Result);
  if (std::string Why = whyBroken(Subject, Kit); !Why.empty()) {
    Result.Differences.push_back("it " + Why);
    return Result;
  }

  OutputRules Rules = {.Tolerance = Kit.Tolerance};
  for (const std::string &Pattern : Kit.Ignore)
    Rules.Ignore.push_back(ignorePattern(Pattern));
  const std::vector<RunResult> &Repeats =
      Baseline.Repeats.empty() ? Baseline.Runs : Baseline.Repeats;
  for (const auto &[Index, First, Second, Run] :
       llvm::enumerate(Baseline.Runs, Repeats, Subject.Runs))
    RunComparer(Kit, Rules, Index, {First, Second, Run}, Result).compare();

  for (const std::string &Glob : Kit.Compare)
    if (!anyRunWrote(Baseline, Glob))
      Result.Doubts.push_back("no run wrote a file that matches --compare '" +
                              Glob + "'");
  if (Result.Lines + Result.Files + Result.Copies == 0 &&
      Result.verdict() == Verdict::Same)
    Result.Doubts.emplace_back(
        "nothing is left to compare; name the output files with --compare");
  return Result;
}

} // namespace smfit
