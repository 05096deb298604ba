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
  if ((!Has("ver") && !Has("major")) || Has("dnn") || Has("driver"))
    return false;
  return Has("cuda") || Has("nvcc") ||
         (Major >= 10 && !Has("cc") && !Has("cxx") && !Has("clang") &&
          !Has("compiler") && !Has("os"));
}

bool isTakenBy(const Toolkit &Release, const BuildFile &File,
               const Statement &In) {
  static const llvm::Regex Test(
      "^if[ ([]+(test )?[\"${]*([A-Za-z_.]+)[}\" ]*"
      "(>=?|-g[et]|(VERSION_)?GREATER(_EQUAL)?) *[A-Za-z_.(\"']*"
      "([0-9]{1,2})(\\.([0-9]))?[]\"') :;]*(then)?$");
  llvm::SmallVector<StringRef> Parts;
  if (!In.Whole.size() ||
      !Test.match(enclosingLine(File.Text, In.Whole.Begin), &Parts))
    return false;
  ToolkitVersion Least = Release.Version;
  Parts[6].getAsInteger(10, Least.Major);
  Parts[8].getAsInteger(10, Least.Minor);
  bool OrEqual = Parts[3] == ">=" || Parts[3] == "-ge" || !Parts[5].empty();
  return isToolkitVersion(Parts[2], Least.Major) &&
         (OrEqual ? Release.Version >= Least : Release.Version > Least);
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
  if (Line.size() > 200 || !Test.match(Line, &Parts) || Widens.match(Line) ||
      uname(&Host) != 0)
    return false;
  std::string Named = Parts[3].lower();
  return (Named == "arm64" ? "aarch64" : Named) != Host.machine;
}

/// Whether Meson's \p Name is an option with a default that is not empty, or a
/// variable that holds nothing but such an option.
static bool hasValue(StringRef Name, std::span<const BuildFile> Files,
                     Effort &Work, bool MayBeCopy = true) {
  std::vector<const Statement *> Definitions;
  for (const BuildFile &File : Files)
    if (File.Syntax.Kind == Family::Meson) {
      Work.spend(File.Body.size());
      for (const Statement &In : File.Body)
        if (In.Variable == Name)
          Definitions.push_back(&In);
    }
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
static bool holds(StringRef Line, std::span<const BuildFile> Files,
                  const Toolkit *Release, Effort &Work) {
  static const llvm::Regex IsSet(
      "^(el)?if +(get_option\\(')?([A-Za-z0-9_-]+)('\\))? *!= *''$");
  static const llvm::Regex InHelp(
      "^(el)?if +[a-z_]*help[a-z_]*\\.contains\\('(-arch=)?([a-z0-9_-]+)'\\)$");
  llvm::SmallVector<StringRef> Parts;
  if (IsSet.match(Line, &Parts))
    return hasValue(Parts[3], Files, Work);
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
  for (StringRef Line;
       !(Line = Above(Offset, indentAt(Text, Offset).size())).empty();) {
    Offset = placeOf(Line, Text).Begin;
    if (isForAnotherProcessor(Line))
      return true;
    while (File.Syntax.Kind == Family::Meson &&
           (Line == "else" || Line.starts_with("elif "))) {
      size_t At = placeOf(Line, Text).Begin;
      Line = Above(At, indentAt(Text, At).size() + 1);
      if (holds(Line, Files, Release, Work))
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
