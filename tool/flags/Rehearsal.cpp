#include "tool/flags/Rehearsal.h"

#include "tool/build/BuildSystems.h"
#include "tool/build/CMakeSyntax.h"
#include "tool/build/NvccCommand.h"
#include "tool/build/ShellLine.h"
#include "tool/build/SourceTree.h"
#include "tool/flags/Choice.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {
namespace {

using llvm::StringRef;

/// Why a build gave no answer.
struct Silence {
  std::string Reason;
};

class Rehearsal {
public:
  Rehearsal(const Project &Loaded, const FileContents &Changes,
            const Toolkit *Release)
      : Loaded(Loaded), Changes(Changes), Release(Release) {}

  /// The nvcc commands of the build that \p File is part of. Throws Silence.
  std::vector<CompileCommand> ask(Family Kind, const fs::path &File) {
    switch (Kind) {
    case Family::CMake:
      askCMakeWithCuda(topmost(File, "CMakeLists.txt"));
      break;
    case Family::Meson:
      askMeson(topmost(File, "meson.build").parent_path());
      break;
    case Family::Python:
      if (llvm::is_contained({"setup.py", "build.py"}, File.filename()))
        throw Silence{"a Python build has no dry run"};
      askSCons(sconstructFor(File).parent_path());
      break;
    case Family::QMake:
      askQMake(topmost(File, ".pro"));
      break;
    case Family::Make:
      throw Silence{"`make -n` shows no nvcc command"};
    case Family::Autotools:
      throw Silence{"only a configured tree can be asked; configure it, and "
                    "run `smfit flags` again"};
    case Family::Shell:
      throw Silence{"a script has no dry run"};
    case Family::MSBuild:
      throw Silence{"smfit does not run MSBuild"};
    }
    if (Found.Commands.empty())
      throw Silence{Found.Notes.empty() ? "its dry run shows no nvcc command"
                                        : Found.Notes.front().Message};
    return Found.Commands;
  }

private:
  /// The file whose name ends in \p Name, in the uppermost folder above \p File
  /// that has one.
  fs::path topmost(const fs::path &File, StringRef Name) const {
    std::set<fs::path> Best;
    for (fs::path Folder = File.parent_path();
         isWithin(Folder, Loaded.Root) && Folder.has_relative_path();
         Folder = Folder.parent_path()) {
      std::set<fs::path> Here;
      for (const fs::path &Each : fs::directory_iterator(Folder))
        if (StringRef(Each.native()).ends_with(Name))
          Here.insert(Each);
      if (!Here.empty())
        Best = Here;
    }
    if (Best.empty())
      throw Silence{"there is no " + Name.str() + " file to start from"};
    return Best.contains(File) ? File : *Best.begin();
  }

  /// A module that several builds share may lie beside them all.
  fs::path sconstructFor(const fs::path &File) const {
    try {
      return topmost(File, "SConstruct");
    } catch (const Silence &) {
      for (const std::string &Each : listTree(Loaded.Root))
        if (StringRef(Each).ends_with("/SConstruct") &&
            StringRef(readFile(Each)).contains(File.stem().native()))
          return Each;
      throw;
    }
  }

  static std::string program(std::initializer_list<const char *> Names) {
    for (const char *Name : Names)
      if (findProgram(Name))
        return Name;
    throw Silence{std::string(*Names.begin()) + " is not installed"};
  }

  /// The root of a named file is the current folder, which may be a whole home.
  ScratchCopy &copyFor(const fs::path &Folder) {
    if (!Copy)
      Copy.emplace(Loaded.Origin == CommandOrigin::NamedFiles ? Folder
                                                              : Loaded.Root,
                   Changes, Release);
    return *Copy;
  }

  std::string run(const std::vector<std::string> &Words,
                  const fs::path &Folder) {
    fs::path Where = copyFor(Folder).toCopy(Folder);
    ProcessResult Result = Copy->run(Words, Where);
    if (Result.Status == 0)
      return Result.Output;
    std::string All = Result.Errors + Result.Output;
    StringRef Line = StringRef(All).trim().split('\n').first;
    for (StringRef Each : llvm::split(All, '\n'))
      if (Each.contains_insensitive("error:")) {
        Line = Each;
        break;
      }
    throw Silence{Words[0] + " failed in a copy: " +
                  (Result.TimedOut ? "it ran out of time" : Line.str())};
  }

  void readCommands(StringRef Output, const fs::path &Folder) {
    for (const ShellCommand &Command : splitShellLine(Output)) {
      std::vector<std::string> Words = Command.texts();
      if (std::optional<size_t> At = findCudaCompiler(Words))
        llvm::append_range(Found.Commands,
                           parseNvcc(std::span(Words).subspan(*At + 1),
                                     Copy->toCopy(Folder), Release)
                               .commands());
    }
  }

  /// Many projects compile no CUDA until an option says so.
  void askCMakeWithCuda(const fs::path &Lists) {
    program({"cmake"});
    std::string &Text =
        Changes.try_emplace(Lists, readFile(Lists)).first->second;
    std::vector<Edit> Edits;
    for (const CMakeCommand &Each : parseCMake(Text))
      if (Each.Name == "option" && Each.Arguments.size() == 3 &&
          isCudaSwitch(Each.Arguments[0].Text))
        Edits.push_back(
            {Lists,
             static_cast<size_t>(Each.Arguments[2].Text.data() - Text.data()),
             Each.Arguments[2].Text.size(), "ON"});
    Text = applyEdits(Text, Edits);
    askCMake(copyFor(Lists.parent_path()), Lists.parent_path(), Found);
  }

  void askMeson(const fs::path &Folder) {
    run({program({"meson"}), "setup", "--wrap-mode=nodownload", "smfit-build"},
        Folder);
    fs::path Database =
        Copy->toCopy(Folder) / "smfit-build/compile_commands.json";
    if (fs::exists(Database))
      readDatabase(Database, &*Copy, Release, Found);
    // The database leaves out custom targets and generators.
    if (Found.Commands.empty())
      readCommands(
          run({program({"ninja"}), "-t", "commands"}, Folder / "smfit-build"),
          Folder / "smfit-build");
  }

  void askSCons(const fs::path &Folder) {
    readCommands(run({program({"scons"}), "-n", "-Q"}, Folder), Folder);
  }

  void askQMake(const fs::path &File) {
    fs::path Folder = File.parent_path();
    // nvcc's flags do not depend on Qt's modules, which may not be installed.
    run({program({"qmake", "qmake6", "qmake-qt5"}), File.filename(), "-after",
         "CONFIG-=qt"},
        Folder);
    readCommands(run({program({"make"}), "-n"}, Folder), Folder);
  }

  const Project &Loaded;
  FileContents Changes;
  const Toolkit *Release;
  std::optional<ScratchCopy> Copy;
  Project Found;
};

} // namespace

void rehearse(const Project &Loaded, const FlagRequest &Request, FlagFix &Fix) {
  if (Fix.Unasked.empty() || !Fix.Manual.empty())
    return;
  Choice Wanted(Request);
  Fix.Confirmed = true;
  for (const auto &[Kind, File] : Fix.Unasked)
    try {
      for (const CompileCommand &Command :
           Rehearsal(Loaded, Fix.Changes, Wanted.release()).ask(Kind, File))
        if (!Wanted.accepts(Command.Embedded)) {
          Fix.Confirmed = false;
          Fix.Manual.push_back(
              {{File},
               "a dry run shows that the build still passes " +
                   (Command.Embedded == Images{} ? "no architecture"
                                                 : describe(Command.Embedded)) +
                   "; " + Wanted.advice()});
          break;
        }
    } catch (const Silence &Unanswered) {
      Fix.Confirmed = false;
      Fix.Explanations.push_back(
          {{File}, "not confirmed: " + Unanswered.Reason});
    }
}

} // namespace smfit
