// Asks make what it would run.

#include "tool/build/BuildSystems.h"
#include "tool/build/DeviceLinks.h"
#include "tool/build/OpenCLFiles.h"
#include "tool/build/ShellLine.h"
#include "tool/build/SourceTree.h"
#include "transforms/support/InputError.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace smfit {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

/// What follows \p Lead in quotes, in a message of make's.
std::optional<std::string> quotedAfter(StringRef Line, StringRef Lead) {
  size_t At = Line.find(Lead);
  if (At == StringRef::npos)
    return std::nullopt;
  Line = Line.substr(At + Lead.size() + 1);
  return Line.take_front(Line.rfind('\'')).split("', needed by").first.str();
}

/// A recipe may call make with other arguments each time, for ever.
constexpr size_t MaxMakeDepth = 64;

struct MakeCall {
  fs::path Directory;
  Words Arguments;

  auto operator<=>(const MakeCall &) const = default;
};

class DryRun {
public:
  DryRun(ScratchCopy &Copy, Project &Into) : Copy(Copy), Into(Into) {}

  void run(const fs::path &Folder, Words Arguments) {
    size_t Known = Into.Commands.size();
    ask({Folder, Arguments});
    // The first goal may only print help.
    Arguments.emplace_back("all");
    if (Into.Commands.size() == Known && !Failed)
      ask({Folder, Arguments});
    for (const CompileCommand &Link : Linking.withoutArchitecture())
      Into.Links.push_back(Copy.toUser(Link));
  }

private:
  void ask(const MakeCall &Call, const Environment &Inherited = {},
           size_t Depth = 0) {
    if (Depth > MaxMakeDepth)
      throw InputError("recipes in " + named(Copy.toUser(Call.Directory)) +
                       " call make more than " + std::to_string(MaxMakeDepth) +
                       " deep");
    if (!Asked.insert(Call).second)
      return;
    Words Command = {"make", "-n", "-k", "-w", "--debug=v"};
    // -B would remake the makefiles too, for real, and so run autoconf.
    if (!isConfigured(Call.Directory))
      Command.emplace_back("-B");
    llvm::append_range(Command, Call.Arguments);
    ProcessResult Result;
    do
      Result = Copy.run(Command, Call.Directory, Inherited);
    while (Result.Status != 0 && supplyMissing(Result, Call.Directory));

    size_t Known = Into.Commands.size();
    readOutput(Result.Output, Call.Directory);
    // A recipe that says `make`, not `$(MAKE)`, is only printed.
    std::vector<MakeCall> Calls = std::exchange(InnerCalls, {});
    std::set<fs::path> Done = std::exchange(Entered, {});
    std::erase_if(Calls, [&](const MakeCall &Inner) {
      return Done.contains(Inner.Directory);
    });
    Environment Exported =
        Calls.empty() ? Environment() : exportsOf(Call, Inherited);
    for (const MakeCall &Inner : Calls)
      ask(Inner, Exported, Depth + 1);
    if (Depth > 0 || !llvm::is_contained(Call.Arguments, "all"))
      noteFailure(Call, Result, Into.Commands.size() > Known);
  }

  /// The environment in which \p Call would run its recipes.
  Environment exportsOf(const MakeCall &Call,
                        const Environment &Inherited) const {
    Words Command = {"make", "-n",
                     "--eval=smfit-exports: ; +@printf '\\0'; env -0",
                     "smfit-exports"};
    llvm::append_range(Command, Call.Arguments);
    std::string Output = Copy.run(Command, Call.Directory, Inherited).Output;
    llvm::SmallVector<StringRef> Entries;
    StringRef(Output).split(Entries, '\0');
    Environment Exported;
    // make's own output comes before the first entry and after the last.
    for (size_t At = 1; At + 1 < Entries.size(); ++At)
      Exported.emplace(Entries[At].split('='));
    // Of make's arguments, only the variables are the project's.
    std::string &Flags = Exported["MAKEFLAGS"];
    Flags.erase(0, Flags.find(" -- "));
    Exported.erase("MFLAGS");
    return Exported;
  }

  bool isConfigured(fs::path Folder) const {
    for (const std::string &File : listTree(Folder))
      if (StringRef(File).ends_with("/config.status"))
        return true;
    for (; Copy.holds(Folder); Folder = Folder.parent_path())
      if (fs::exists(fs::path(Copy.toUser(Folder)) / "config.status"))
        return true;
    return false;
  }

  /// Brings in what make missed from outside the project's folder, such as
  /// ../common.mk.
  bool supplyMissing(const ProcessResult &Result, const fs::path &Directory) {
    std::set<fs::path> Folders = {Directory};
    for (StringRef Line : llvm::split(Result.Output, '\n'))
      if (std::optional<std::string> Folder =
              quotedAfter(Line, ": Entering directory "))
        Folders.insert(*Folder);
    bool Supplied = false;
    for (StringRef Line : llvm::split(Result.Errors, '\n'))
      if (std::optional<std::string> Name =
              quotedAfter(Line, "No rule to make target "))
        for (const fs::path &Folder : Folders)
          Supplied |= Copy.supply(Folder / *Name);
    return Supplied;
  }

  void noteFailure(const MakeCall &Call, const ProcessResult &Result,
                   bool FoundCommands) {
    if (Result.Status == 0)
      return;
    Failed = true;
    Location Where{findMakefile(Copy.toUser(Call.Directory)).value_or("")};
    if (Result.TimedOut) {
      Into.Notes.push_back({Where, "`make -n` ran out of time, so commands "
                                   "may be missing"});
      return;
    }
    // A dry run makes no library, so recursive builds always miss some.
    static const llvm::Regex Harmless(
        "No rule to make target .*\\.(l?a|so|l?o)', needed|\\] Error [0-9]+");
    for (StringRef Line : llvm::split(Result.Errors, '\n'))
      if (Line.contains("***") && !(FoundCommands && Harmless.match(Line))) {
        Into.Notes.push_back({Where, "`make -n` failed: " + Line.str()});
        return;
      }
  }

  void readOutput(StringRef Output, const fs::path &Directory) {
    std::vector<fs::path> Folders = {Directory};
    // make names the first files it reads before it says where it is.
    Words Unplaced;
    bool Placed = false;
    for (StringRef Line : logicalLines(Output)) {
      if (Line.starts_with("Reading makefiles...")) {
        Placed = false;
      } else if (std::optional<std::string> Name =
                     quotedAfter(Line, "Reading makefile ")) {
        Unplaced.push_back(*Name);
      } else if (std::optional<std::string> Folder =
                     quotedAfter(Line, ": Entering directory ")) {
        if (Folders.size() > 1)
          Entered.insert(*Folder);
        Folders.emplace_back(*Folder);
        Placed = true;
      } else if (Line.contains(": Leaving directory ") && Folders.size() > 1) {
        Folders.pop_back();
      } else if (!isDebugMessage(Line)) {
        readRecipe(Line, Folders.back());
      }
      if (Placed)
        for (const std::string &Name : std::exchange(Unplaced, {}))
          addMakefile(Folders.back() / Name);
    }
  }

  static bool isDebugMessage(StringRef Line) {
    Line = Line.ltrim();
    return Line.size() > 1 && llvm::isUpper(Line[0]) && llvm::isLower(Line[1]);
  }

  void addMakefile(const fs::path &File) {
    std::error_code Missing;
    fs::path Real = fs::canonical(Copy.toUser(File), Missing);
    if (!Missing)
      Into.Makefiles.insert(Real);
  }

  void readRecipe(StringRef Line, const fs::path &Directory) {
    std::vector<ShellCommand> Commands = splitShellLine(Line);
    std::map<std::vector<unsigned>, fs::path> Folders = {{{}, Directory}};
    std::vector<const ShellCommand *> Loops;
    for (const ShellCommand &Command : Commands) {
      std::vector<unsigned> Outer = Command.Subshells;
      while (!Folders.contains(Outer))
        Outer.pop_back();
      fs::path &Folder =
          Folders.emplace(Command.Subshells, Folders[Outer]).first->second;
      Words Texts = Command.texts();
      StringRef Program = llvm::sys::path::filename(Texts[0]);
      if (Program == "cd" && Texts.size() == 2)
        Folder = normalPath(Folder / Texts[1]);
      else if (Program == "for" && Texts.size() > 3)
        Loops.push_back(&Command);
      else if (Program == "cp" || Program == "ln")
        readCopy(Texts, Folder);
      else if (Program == "make" || Program == "gmake")
        readMakeCall(Command, Folder);
      else if (Program.ends_with("sh") && Texts.size() > 2 && Texts[1] == "-c")
        readRecipe(Texts[2], Folder);
      else if (std::optional<size_t> At = findCudaCompiler(Texts))
        for (const std::string &Turn : turnsOf(Line, Command, Loops, Folder))
          readCompiler(expand(Line, Command, *At + 1, Folder, Turn), Folder);
      if (isHostCompiler(Program) || Program == "nvcc")
        addHostCommands(std::span(Texts).subspan(1), Folder, &Copy, Into);
    }
    if (!Commands.empty() && llvm::all_of(Commands, [&](const auto &Each) {
          return writesSource(Each, Directory);
        }))
      Copy.run({"sh", "-c", Line.str()}, Directory);
  }

  /// Whether \p Command only prints into a source that does not exist yet, as
  /// in `echo '#define N 4' > config.h`.
  bool writesSource(const ShellCommand &Command, const fs::path &Folder) const {
    if (Command.Outputs.size() != 1 ||
        !llvm::is_contained({"echo", "printf", "sed", "cat"},
                            StringRef(Command.Words[0].Text)))
      return false;
    fs::path File = Folder / Command.Outputs[0];
    return isSourceFile(File) && Copy.holds(File) && fs::exists(Folder) &&
           !fs::exists(Copy.toUser(File));
  }

  /// An assignment for each turn of the loop whose variable \p Command reads;
  /// else one that is empty.
  Words turnsOf(StringRef Line, const ShellCommand &Command,
                llvm::ArrayRef<const ShellCommand *> Loops,
                const fs::path &Folder) const {
    std::string Text = llvm::join(Command.texts(), " ");
    for (const ShellCommand *Loop : llvm::reverse(Loops)) {
      const std::string &Name = Loop->Words[1].Text;
      if (!StringRef(Text).contains("$" + Name) &&
          !StringRef(Text).contains("${" + Name))
        continue;
      Words Turns;
      for (const std::string &Value : expand(Line, *Loop, 3, Folder))
        Turns.push_back(Name + "=" + shellQuote(Value) + "; ");
      return Turns;
    }
    return {""};
  }

  /// The words from \p First on, as the shell would pass them after \p Prelude.
  Words expand(StringRef Line, const ShellCommand &Command, size_t First,
               const fs::path &Folder, const std::string &Prelude = "") const {
    Words Result;
    for (const ShellWord &Word : llvm::drop_begin(Command.Words, First)) {
      if (!Word.Expands || !fs::is_directory(Folder) || !Copy.holds(Folder)) {
        Result.push_back(Word.Text);
        continue;
      }
      std::string Script =
          Prelude + "printf '%s\\n' " + Line.slice(Word.Begin, Word.End).str();
      std::string Output = Copy.run({"sh", "-c", Script}, Folder).Output;
      for (StringRef Each : llvm::split(Output, '\n'))
        if (!Each.empty())
          Result.push_back(Each.str());
    }
    return Result;
  }

  void readCompiler(const Words &Arguments, const fs::path &Folder) {
    NvccInvocation Invocation = parseNvcc(Arguments, Folder, Copy.release());
    if (Invocation.commands().empty() &&
        Invocation.Settings.Embedded != Images{})
      Into.Links.push_back(Copy.toUser(Invocation.Settings));
    Linking.add(Invocation, Folder);
    for (const CompileCommand &Command : Invocation.commands()) {
      Into.Commands.push_back(Copy.toUser(Command));
      for (const std::string &Problem : Invocation.Problems)
        Into.Notes.push_back({{Copy.toUser(Command.File)}, Problem});
    }
  }

  void readMakeCall(const ShellCommand &Command, const fs::path &Folder) {
    if (llvm::any_of(Command.Words, std::mem_fn(&ShellWord::Expands)))
      return;
    MakeCall Call{Folder, {}};
    for (size_t At = 1; At < Command.Words.size(); ++At) {
      StringRef Word = Command.Words[At].Text;
      if (Word == "-C" && At + 1 < Command.Words.size())
        Call.Directory /= Command.Words[++At].Text;
      else if (Word.consume_front("-C") || Word.consume_front("--directory="))
        Call.Directory /= Word.str();
      else
        Call.Arguments.push_back(Word.str());
    }
    Call.Directory = normalPath(Call.Directory);
    if (Copy.holds(Call.Directory) && fs::is_directory(Call.Directory))
      InnerCalls.push_back(Call);
  }

  void readCopy(const Words &Texts, const fs::path &Folder) {
    Words Files;
    bool Symbolic = false;
    for (StringRef Word : llvm::drop_begin(Texts)) {
      if (!Word.starts_with("-"))
        Files.push_back(Word.str());
      else if (Word == "--symbolic" ||
               (!Word.starts_with("--") && Word.contains('s')))
        Symbolic = true;
    }
    if (Files.size() < 2)
      Files.emplace_back(".");
    fs::path Last = Folder / Files.back();
    Files.pop_back();
    for (const fs::path Name : Files) {
      fs::path To = isSourceFile(Last) ? Last : Last / Name.filename();
      fs::path From = (Symbolic ? To.parent_path() : Folder) / Name;
      if (isSourceFile(To) && (isSourceFile(Last) || !Last.has_extension() ||
                               fs::is_directory(Last)))
        addCopy(Copy.toUser(To), Copy.toUser(From));
    }
  }

  void addCopy(const std::string &To, const std::string &From) {
    if (To == From ||
        (!fs::is_regular_file(From) && !Into.Copies.contains(From)))
      return;
    // make leaves a copy alone once the user has edited it.
    if (fs::exists(To) && fs::exists(From) &&
        fs::last_write_time(To) > fs::last_write_time(From) &&
        readFile(To) != readFile(From))
      return;
    Into.Copies[To] = fs::weakly_canonical(From);
  }

  ScratchCopy &Copy;
  Project &Into;
  DeviceLinks Linking;
  std::set<MakeCall> Asked;
  std::vector<MakeCall> InnerCalls;
  /// Where make has followed such a call by itself.
  std::set<fs::path> Entered;
  bool Failed = false;
};

} // namespace

std::optional<fs::path> findMakefile(const fs::path &Folder) {
  for (const char *Name : {"GNUmakefile", "makefile", "Makefile"})
    if (fs::is_regular_file(Folder / Name) &&
        !readStart(Folder / Name).starts_with("# CMAKE generated"))
      return Folder / Name;
  return std::nullopt;
}

void askMake(ScratchCopy &Copy, const fs::path &Folder, Project &Into) {
  askMakeWith(Copy, Folder, {}, Into);
}

void askMakeWith(ScratchCopy &Copy, const fs::path &Folder,
                 const std::vector<std::string> &Variables, Project &Into) {
  DryRun(Copy, Into).run(Copy.toCopy(Folder), Variables);
}

} // namespace smfit
