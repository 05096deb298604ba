#include "tool/build/Project.h"

#include "tool/build/BuildSystems.h"
#include "tool/build/Config.h"
#include "tool/build/NvccCommand.h"
#include "tool/build/OpenCLFiles.h"
#include "tool/build/SourceTree.h"
#include "tool/system/Decode.h"
#include "transforms/support/InputError.h"
#include "transforms/support/Lists.h"

#include "llvm/ADT/StringExtras.h"

namespace smfit {

using llvm::StringRef;
using Files = std::vector<std::string>;

static fs::path commonFolder(fs::path Folder, const fs::path &Other) {
  while (!isWithin(Other, Folder))
    Folder = Folder.parent_path();
  return Folder;
}

static Files sourcesAmong(const Files &Tree) {
  Files Sources;
  for (const std::string &File : Tree)
    if (isSourceFile(File))
      Sources.push_back(fs::is_symlink(File) ? fs::canonical(File).string()
                                             : File);
  sortUnique(Sources);
  return Sources;
}

static bool isBuildFile(StringRef File) {
  return File.ends_with_insensitive("makefile") || File.ends_with(".mk") ||
         File.ends_with("/CMakeLists.txt") || File.ends_with(".cmake");
}

/// The database in \p Root or in a folder directly below it.
static std::optional<fs::path> findDatabase(const fs::path &Root,
                                            const Files &Tree) {
  if (fs::is_regular_file(Root / "compile_commands.json"))
    return Root / "compile_commands.json";
  for (fs::path File : Tree)
    if (File.filename() == "compile_commands.json" &&
        File.parent_path().parent_path() == Root)
      return File;
  return std::nullopt;
}

/// Whether the build may no longer do what \p Database says.
static bool isStale(const fs::path &Database, const Files &Tree,
                    const FileContents &Changes) {
  // CMake writes its last files just after the database.
  auto Written = fs::last_write_time(Database) + std::chrono::seconds(1);
  return !llvm::all_of(llvm::make_first_range(Changes), isSourceFile) ||
         llvm::any_of(Tree, [&](const std::string &File) {
           return isBuildFile(File) && fs::last_write_time(File) > Written;
         });
}

static void useDatabase(const fs::path &Database, const Toolkit *Release,
                        Project &Into) {
  readDatabase(Database, nullptr, Release, Into);
  size_t Missing = std::erase_if(Into.Commands, [](const CompileCommand &Each) {
    return !fs::exists(Each.File);
  });
  if (Missing)
    Into.Notes.push_back({{Database},
                          "the files of " + std::to_string(Missing) +
                              " of its CUDA commands do not exist"});
  Into.Origin = CommandOrigin::Database;
}

void adoptSwitched(Project Switched, const fs::path &File,
                   const std::vector<std::string> &Switches, Project &Into) {
  if (Switched.Commands.size() == Into.Commands.size())
    return;
  Into = std::move(Switched);
  Into.CudaWasOff = true;
  Into.Notes.push_back(
      {{File},
       "as it stands it compiles no CUDA, so it was read with " +
           llvm::join(Switches, " ") + ", which your build needs too"});
}

/// Asks the builds in \p Folder, or else the uppermost ones below it.
static void askBuilds(const fs::path &Folder, const Files &Tree,
                      const std::function<ScratchCopy &()> &Copy,
                      Project &Into) {
  size_t Known = Into.Commands.size();
  auto Ask = [&](const fs::path &File, const std::string &Program,
                 CommandOrigin Origin, auto *How) {
    if (Into.Commands.size() > Known)
      return;
    if (!findProgram(Program)) {
      Into.Notes.push_back({{File}, Program + " is not installed to read it"});
      return;
    }
    How(Copy(), Folder, Into);
    if (Into.Commands.size() > Known)
      Into.Origin = Origin;
  };
  std::optional<fs::path> Makefile = findMakefile(Folder);
  if (Makefile)
    Ask(*Makefile, "make", CommandOrigin::Make, askMake);
  if (fs::is_regular_file(Folder / "CMakeLists.txt") &&
      (Folder == Into.Root || !fs::exists(Into.Root / "CMakeLists.txt")))
    Ask(Folder / "CMakeLists.txt", "cmake", CommandOrigin::CMake, askCMake);
  if (Makefile)
    Ask(*Makefile, "make", CommandOrigin::Make, askMakeWithCuda);
  if (Into.Commands.size() > Known)
    return;

  std::map<fs::path, Files> Below;
  for (const std::string &File : Tree)
    if (size_t Slash = File.find('/', Folder.native().size() + 1);
        Slash != std::string::npos)
      Below[File.substr(0, Slash)].push_back(File);
  for (const auto &[Subfolder, Subtree] : Below)
    if (llvm::any_of(Subtree,
                     [](StringRef File) {
                       return File.ends_with(".cu") || File.ends_with(".cuh") ||
                              isOpenCLSource(File.str()) ||
                              File.ends_with("/config.status");
                     }) ||
        (Folder == Into.Root && findMakefile(Subfolder)))
      askBuilds(Subfolder, Subtree, Copy, Into);
}

static void noteUnbuiltUnits(const Files &Sources, Project &Into) {
  std::set<std::string> Built;
  for (const CompileCommand &Command : Into.Commands)
    Built.insert(fs::weakly_canonical(Command.File));
  auto IsBuilt = [&](const std::string &File) {
    return !File.ends_with(".cu") || Built.contains(File) ||
           Into.Copies.contains(File);
  };
  if (llvm::all_of(Sources, IsBuilt))
    return;
  Files Unbuilt = guessUnits(Sources);
  std::erase_if(Unbuilt, IsBuilt);
  if (Unbuilt.empty())
    return;
  std::string Others =
      Unbuilt.size() > 1
          ? " or " + std::to_string(Unbuilt.size() - 1) + " more .cu files"
          : "";
  Into.Notes.push_back({{Unbuilt.front()},
                        "the default build does not compile this" + Others +
                            "; name such a file to have it analysed"});
}

/// What make and CMake say of such a file does not name the cause.
static void noteEncodings(const Files &Tree, Project &Into) {
  for (const std::string &File : Tree) {
    std::string Start = isBuildFile(File) ? readStart(File) : "";
    if (utf16Order(Start))
      Into.Notes.push_back({{File},
                            "it is saved as UTF-16, which neither make nor "
                            "CMake reads; save it as UTF-8"});
    else if (StringRef(Start).count('\r') > 1 &&
             !StringRef(Start).contains('\n'))
      Into.Notes.push_back(
          {{File},
           "its lines end in carriage returns alone, which neither make nor "
           "CMake reads; save it with line feeds"});
  }
}

static Project loadFolder(const fs::path &Root, const FileContents &Changes,
                          const Toolkit *Release) {
  Project Result{.Root = Root};
  Files Tree = listTree(Root), Sources = sourcesAmong(Tree);
  Result.SourceFiles = Sources;
  noteEncodings(Tree, Result);

  std::optional<fs::path> Database = findDatabase(Root, Tree);
  bool Stale = Database && isStale(*Database, Tree, Changes);
  if (Database && !Stale)
    useDatabase(*Database, Release, Result);
  if (Result.Commands.empty() && !Sources.empty()) {
    std::optional<ScratchCopy> Copy;
    askBuilds(
        Root, Tree,
        [&]() -> ScratchCopy & {
          return Copy ? *Copy : Copy.emplace(Root, Changes, Release);
        },
        Result);
    if (Copy)
      Result.Generated = Copy->generatedSources();
  }
  if (Result.Commands.empty() && Stale)
    useDatabase(*Database, Release, Result);

  Result.OpenCL = findOpenCL(Tree, Result.HostCommands);
  if (!Result.Commands.empty()) {
    noteUnbuiltUnits(Sources, Result);
    return Result;
  }
  Result.Origin = CommandOrigin::Scan;
  Result.Commands = guessCommands(guessUnits(Sources), Sources);
  if (Result.Commands.empty() && !Result.OpenCL.empty())
    return Result;
  bool Unconfigured =
      !findMakefile(Root) &&
      (fs::exists(Root / "configure") || fs::exists(Root / "configure.ac"));
  Result.Notes.push_back(
      {{},
       std::string(
           "no build gave an nvcc command, so the sources were scanned: "
           "include paths are guessed and no macro is defined; ") +
           (Unconfigured ? "configure the project first, or " : "") +
           "give nvcc's flags after `--`"});
  return Result;
}

static Project loadDatabase(const fs::path &Database, const Toolkit *Release) {
  Project Result{.Root = Database.parent_path()};
  useDatabase(Database, Release, Result);
  for (const CompileCommand &Command : Result.Commands)
    Result.Root = commonFolder(Result.Root, fs::canonical(Command.File));
  for (const CompileCommand &Command : Result.HostCommands)
    if (isOpenCLHost(Command.File))
      Result.Root = commonFolder(Result.Root, fs::canonical(Command.File));
  Files Tree = listTree(Result.Root);
  Result.SourceFiles = sourcesAmong(Tree);
  Result.OpenCL = findOpenCL(Tree, Result.HostCommands);
  return Result;
}

static Project loadFiles(const Files &Named) {
  Project Result{.Root = fs::current_path(),
                 .Origin = CommandOrigin::NamedFiles};
  // Nobody's project is the whole machine.
  if (Result.Root == Result.Root.root_path() ||
      !llvm::all_of(Named, [&](const std::string &File) {
        return isWithin(File, Result.Root);
      }))
    Result.Root = fs::path(Named.front()).parent_path();
  for (const std::string &File : Named) {
    Result.Root = commonFolder(Result.Root, File);
    if (isOpenCLSource(File))
      Result.OpenCL.Kernels.push_back(File);
    else
      (isOpenCLHost(File) ? Result.OpenCL.Hosts : Result.Commands)
          .push_back({.File = File});
  }
  Result.SourceFiles = sourcesAmong(listTree(Result.Root));
  for (const std::string &File : Named)
    Result.SourceFiles.push_back(fs::canonical(File));
  return Result;
}

static void merge(Project &Into, Project Part) {
  Into.Root = commonFolder(Into.Root, Part.Root);
  llvm::append_range(Into.Commands, Part.Commands);
  llvm::append_range(Into.Links, Part.Links);
  llvm::append_range(Into.SourceFiles, Part.SourceFiles);
  llvm::append_range(Into.Notes, Part.Notes);
  llvm::append_range(Into.OpenCL.Kernels, Part.OpenCL.Kernels);
  llvm::append_range(Into.OpenCL.Hosts, Part.OpenCL.Hosts);
  Into.Copies.merge(Part.Copies);
  Into.Generated.merge(Part.Generated);
  Into.Makefiles.merge(Part.Makefiles);
}

static void requireCommands(const Project &Part, const fs::path &Path) {
  if (!Part.Commands.empty() || !Part.OpenCL.empty())
    return;
  std::string Message = "found no CUDA source in '" + Path.string() + "'";
  if (Part.Origin == CommandOrigin::Scan)
    Message += ": it has no .cu file, and no build there runs nvcc";
  else if (!Part.Notes.empty())
    Message += ": " + Part.Notes.front().Message;
  throw InputError(Message);
}

static void addFlags(Project &Into, std::span<const std::string> Flags,
                     const fs::path &Folder, const Toolkit *Release) {
  NvccInvocation Extra = parseNvcc(Flags, Folder, Release);
  if (!Extra.Problems.empty())
    throw InputError(Extra.Problems.front());
  for (CompileCommand &Command :
       llvm::concat<CompileCommand>(Into.Commands, Into.OpenCL.Hosts))
    addSettings(Command, Extra.Settings);
  addSettings(Into.OpenCL.Extra, Extra.Settings);
}

static void applyConfig(Project &Into, const Toolkit *Release) {
  ProjectConfig Config = readConfig(Into.Root);
  addFlags(Into, Config.Flags, Into.Root, Release);
  std::set<std::string> LeftOut;
  auto IsLeftOut = [&](const std::string &File) {
    auto Copy = Into.Copies.find(File);
    if (!Config.excludes(Copy == Into.Copies.end() ? File : Copy->second))
      return false;
    LeftOut.insert(File);
    return true;
  };
  for (auto *Commands : {&Into.Commands, &Into.OpenCL.Hosts})
    std::erase_if(*Commands, [&](const CompileCommand &Each) {
      return IsLeftOut(Each.File);
    });
  std::erase_if(Into.OpenCL.Kernels, IsLeftOut);
  if (LeftOut.empty())
    return;
  if (Into.Commands.empty() && Into.OpenCL.empty())
    throw InputError(Config.File.string() + " excludes every source");
  Into.Notes.push_back({{Config.File},
                        "it excludes " + std::to_string(LeftOut.size()) +
                            " of the sources; those were not analysed"});
}

Project loadProject(std::span<const fs::path> Paths,
                    std::span<const std::string> ExtraFlags,
                    const FileContents &Changes, const Toolkit *Release) {
  std::vector<Project> Parts;
  Files Named;
  for (const fs::path &Path : Paths) {
    std::error_code Error;
    fs::path Real = fs::canonical(Path, Error);
    if (Error)
      throw InputError("cannot read '" + Path.string() +
                       "': " + Error.message());
    if (fs::is_directory(Real)) {
      Parts.push_back(loadFolder(Real, Changes, Release));
    } else if (Path.extension() == ".json") {
      Parts.push_back(loadDatabase(Real, Release));
    } else if (Real == findMakefile(Real.parent_path()) ||
               Real.filename() == "CMakeLists.txt") {
      Parts.push_back(loadFolder(Real.parent_path(), Changes, Release));
    } else {
      // A link's own folder is where its quoted includes are found.
      Named.push_back(fs::canonical(fs::absolute(Path).parent_path()) /
                      Path.filename());
      continue;
    }
    requireCommands(Parts.back(), Path);
    applyConfig(Parts.back(), Release);
  }
  if (!Named.empty())
    Parts.push_back(loadFiles(Named));
  if (Parts.empty())
    throw InputError("name a project folder or a source file");

  Project Result = std::move(Parts.front());
  for (Project &Part : llvm::drop_begin(Parts))
    merge(Result, std::move(Part));

  addFlags(Result, ExtraFlags, fs::current_path(), Release);
  std::erase_if(Result.SourceFiles, [&](const std::string &File) {
    return Result.Copies.contains(File) || !isWithin(File, Result.Root);
  });
  sortUnique(Result.Commands);
  sortUnique(Result.SourceFiles);
  sortUnique(Result.Notes);
  return Result;
}

std::optional<std::string> defaultBuildCommand(const fs::path &Root) {
  auto Has = [&](const char *Name) { return fs::is_regular_file(Root / Name); };
  if (findMakefile(Root))
    return "make";
  // A cache that came along in a copy still names the original's folders.
  if (Has("CMakeLists.txt"))
    return "rm -rf CMakeCache.txt build/CMakeCache.txt build/CMakeFiles && "
           "mkdir -p build && cd build && cmake .. && cmake --build .";
  if (Has("configure"))
    return "./configure && make";
  if (Has("configure.ac"))
    return "autoreconf -i && ./configure && make";
  if (Has("meson.build"))
    return "meson setup build && ninja -C build";
  if (Has("SConstruct"))
    return "scons";
  if (Has("build.sh"))
    return (fs::status(Root / "build.sh").permissions() &
            fs::perms::owner_exec) != fs::perms::none
               ? "./build.sh"
               : "sh build.sh";
  for (const char *Folder : {"src", "build"})
    if (findMakefile(Root / Folder))
      return std::string("make -C ") + Folder;
  return std::nullopt;
}

std::optional<fs::path> findToolkit() {
  std::vector<fs::path> Candidates;
  for (const char *Name : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *Value = std::getenv(Name); Value && *Value)
      Candidates.emplace_back(Value);
  if (std::optional<fs::path> Nvcc = findProgram("nvcc"))
    Candidates.push_back(fs::canonical(*Nvcc).parent_path().parent_path());
  Candidates.insert(Candidates.end(), {"/usr/local/cuda", "/opt/cuda"});
  for (const fs::path &Root : Candidates)
    if (std::error_code Unreadable;
        fs::exists(Root / "bin/nvcc", Unreadable) &&
        fs::exists(Root / "include/cuda_runtime.h", Unreadable))
      return Root;
  return std::nullopt;
}

} // namespace smfit
