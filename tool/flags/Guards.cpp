#include "tool/flags/Guards.h"

#include "tool/flags/Spelling.h"
#include "tool/flags/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Regex.h"

#include <sys/utsname.h>

namespace smfit {

using llvm::StringRef;

/// How far up a condition is sought, in bytes.
static constexpr size_t Reach = 8000;
/// A longer line is no plain test.
static constexpr size_t LongestTest = 200;

/// The nearest line above \p At that is indented less than \p Depth, unless it
/// is far away.
static StringRef lineAbove(StringRef Text, size_t At, size_t Depth) {
  size_t Top = At - std::min(At, Reach);
  for (At = lineStart(Text, At); At > Top && Depth > 0;) {
    At = lineStart(Text, At - 1);
    StringRef Line = Text.slice(At, lineEnd(Text, At)).trim();
    if (!Line.empty() && !Line.starts_with("#") &&
        indentAt(Text, At).size() < Depth)
      return Line;
  }
  return "";
}

static StringRef enclosingLine(StringRef Text, size_t At) {
  return lineAbove(Text, At, indentAt(Text, At).size());
}

/// Projects name it as they like, but only compilers share its numbers.
static bool isToolkitVersion(StringRef Name, unsigned Major) {
  auto Has = [&](StringRef Part) { return Name.contains_insensitive(Part); };
  static constexpr std::array Others = {"dnn",  "driver", "minor",  "patch",
                                        "arch", "cap",    "compute"};
  // Some write 5.5 as 55.
  constexpr unsigned LeastPacked = 20;
  if ((!Has("ver") && !Has("major")) || llvm::any_of(Others, Has) ||
      Major >= LeastPacked)
    return false;
  return Has("cuda") || Has("nvcc") ||
         (Major >= 10 && !Has("cc") && !Has("cxx") && !Has("clang") &&
          !Has("compiler") && !Has("os"));
}

/// How the test that \p Line opens comes out, if it only compares the toolkit's
/// version with a number.
static std::optional<bool> passes(const Toolkit &Release, StringRef Line) {
  static const llvm::Regex Test(
      "^(el|else)?if[ ([]+(test )?[\"${]*([A-Za-z_.]+)"
      "(\\(\\)\\.version_compare\\('|\\('|[}\" ]*)"
      "([<>]=?|-[gl][et]|(VERSION_)?(GREATER|LESS)(_EQUAL)?) *[A-Za-z_.(\"']*"
      "([0-9]{1,2})(\\.([0-9]))?[]\"') :;]*(then)?$");
  llvm::SmallVector<StringRef> Parts;
  if (Line.size() > LongestTest || !Test.match(Line, &Parts))
    return std::nullopt;
  ToolkitVersion Bound = Release.Version;
  Parts[9].getAsInteger(10, Bound.Major);
  Parts[11].getAsInteger(10, Bound.Minor);
  if (!isToolkitVersion(Parts[3], Bound.Major))
    return std::nullopt;
  StringRef Operator = Parts[5];
  bool AsksNewer =
      Operator[0] == '>' || Operator.starts_with("-g") || Parts[7] == "GREATER";
  bool OrEqual =
      Operator.ends_with("=") || Operator.ends_with("e") || !Parts[8].empty();
  // `> 13.0` depends on whether the build's number has a third part.
  if (Release.Version == Bound && AsksNewer != OrEqual)
    return std::nullopt;
  return AsksNewer == (Release.Version >= Bound);
}

bool isTakenBy(const Toolkit &Release, const BuildFile &File,
               const Statement &In) {
  if (!In.Whole.size())
    return false;
  StringRef Line = enclosingLine(File.Text, In.Whole.Begin);
  return Line.starts_with("if") && passes(Release, Line) == true;
}

/// Whether \p Line opens a branch for a processor that this machine lacks.
static bool isForAnotherProcessor(StringRef Line) {
  static const llvm::Regex Test("^(if|elif|elseif|contains|equals)[^!|]*(arch|"
                                "machine|processor|uname|cpu)"
                                "[^!|]*(aarch64|arm64|armv7l|ppc64le)[^!|]*$",
                                llvm::Regex::IgnoreCase);
  static const llvm::Regex Widens("[ (](not|or|-o)[ (]|ifneq|x86|amd64",
                                  llvm::Regex::IgnoreCase);
  llvm::SmallVector<StringRef> Parts;
  utsname Host{};
  if (Line.size() > LongestTest || !Test.match(Line, &Parts) ||
      Widens.match(Line) || uname(&Host) != 0)
    return false;
  std::string Named = Parts[3].lower();
  return (Named == "arm64" ? "aarch64" : Named) != Host.machine;
}

static std::vector<const Statement *>
definitionsInMeson(StringRef Name, std::span<const BuildFile> Files,
                   Effort &Work) {
  std::vector<const Statement *> Definitions;
  for (const BuildFile &File : Files)
    if (File.Syntax.Kind == Family::Meson) {
      Work.spend(File.Body.size());
      for (const Statement &In : File.Body)
        if (In.Variable == Name)
          Definitions.push_back(&In);
    }
  return Definitions;
}

static bool isOnByDefault(StringRef Option, std::span<const BuildFile> Files,
                          Effort &Work) {
  std::vector<const Statement *> Definitions =
      definitionsInMeson(Option, Files, Work);
  return Definitions.size() == 1 && Definitions[0]->Words.size() == 1 &&
         Definitions[0]->reads("true");
}

/// Whether Meson's \p Name is an option with a default that is not empty, or a
/// variable that holds nothing but such an option.
static bool hasValue(StringRef Name, std::span<const BuildFile> Files,
                     Effort &Work, bool MayBeCopy = true) {
  std::vector<const Statement *> Definitions =
      definitionsInMeson(Name, Files, Work);
  return !Definitions.empty() &&
         llvm::all_of(Definitions, [&](const Statement *In) {
           if (In->Words.size() != 1)
             return false;
           const std::vector<std::string> &Read = In->Words[0].References;
           if (Read.empty())
             return true;
           // A variable may be named as the option that it holds.
           return Read[0] == Name
                      ? Definitions.size() > 1
                      : MayBeCopy && hasValue(Read[0], Files, Work, false);
         });
}

/// Whether Meson is sure to take the branch that \p Line opens, if it gets
/// there.
static bool holdsInMeson(StringRef Line, std::span<const BuildFile> Files,
                         const Toolkit *Release, Effort &Work) {
  static const llvm::Regex IsSet(
      "^(el)?if +(get_option\\(')?([A-Za-z0-9_-]+)('\\))? *!= *''$");
  static const llvm::Regex IsOn(
      "^(el)?if +get_option\\('([A-Za-z0-9_-]+)'\\)$");
  static const llvm::Regex InHelp(
      "^(el)?if +[a-z_]*help[a-z_]*\\.contains\\('(-arch=)?([a-z0-9_-]+)'\\)$");
  llvm::SmallVector<StringRef> Parts;
  if (IsSet.match(Line, &Parts))
    return hasValue(Parts[3], Files, Work);
  if (IsOn.match(Line, &Parts))
    return isOnByDefault(Parts[2], Files, Work);
  if (!Release || !InHelp.match(Line, &Parts))
    return false;
  std::optional<Meaning> Means = readValue(Form::Architecture, Parts[3]);
  return Means && knows(*Release, *Means);
}

bool isPassedOver(const BuildFile &File, size_t Offset,
                  std::span<const BuildFile> Files, const Toolkit *Release,
                  Effort &Work) {
  StringRef Text = File.Text;
  auto Above = [&](size_t At, size_t Depth) {
    Work.spend(Depth ? Reach / 10 : 1);
    return lineAbove(Text, At, Depth);
  };
  // A branch is not given up for a version that may be another program's.
  auto Outcome = [&](StringRef Line) {
    return Release && (Line.contains_insensitive("cuda") ||
                       Line.contains_insensitive("nvcc"))
               ? passes(*Release, Line)
               : std::nullopt;
  };
  for (StringRef Line;
       !(Line = Above(Offset, indentAt(Text, Offset).size())).empty();) {
    Offset = placeOf(Line, Text).Begin;
    if (isForAnotherProcessor(Line) || Outcome(Line) == false)
      return true;
    while (llvm::is_contained({"else", "elif", "elseif"},
                              Line.take_while(isNameLetter))) {
      size_t At = placeOf(Line, Text).Begin;
      Line = Above(At, indentAt(Text, At).size() + 1);
      if (Outcome(Line) == true || (File.Syntax.Kind == Family::Meson &&
                                    holdsInMeson(Line, Files, Release, Work)))
        return true;
    }
  }
  return false;
}

bool keepsTheGreatest(const BuildFile &File, const Statement &In,
                      Effort &Work) {
  if (!In.Conditional || !In.Whole.size() || In.Words.size() != 1 ||
      In.Words[0].References.size() != 1)
    return false;
  Work.spend(Reach / 10);
  return enclosingLine(File.Text, In.Whole.Begin).rtrim(':') ==
         "if " + In.Words[0].References[0] + " > " + In.Variable;
}

bool continuesBlock(const BuildFile &File, const Statement &In) {
  if (&In == File.Body.data())
    return false;
  const Statement &Previous = *(&In - 1);
  StringRef Text = File.Text;
  return In.Whole.size() && Previous.Whole.size() &&
         Previous.Variable == In.Variable &&
         Text.slice(Previous.Whole.End, In.Whole.Begin).trim().empty() &&
         indentAt(Text, Previous.Whole.Begin) == indentAt(Text, In.Whole.Begin);
}

} // namespace smfit
