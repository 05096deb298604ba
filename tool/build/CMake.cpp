// Configures a CMake project, and reads the commands that it generates.

#include "tool/build/BuildSystems.h"
#include "tool/build/CMakeSyntax.h"
#include "tool/build/NvccCommand.h"
#include "tool/build/ShellLine.h"

#include "llvm/ADT/StringExtras.h"

namespace smfit {

using llvm::StringRef;
using Words = std::vector<std::string>;

/// The options that the user chose, as -D arguments.
static Words chosenOptions(const fs::path &Cache) {
  Words Options;
  std::string Text = readFile(Cache);
  for (StringRef Line : llvm::split(Text, '\n')) {
    auto [Name, Type] = Line.split('=').first.split(':');
    if (!Line.starts_with("/") && !Line.starts_with("#") &&
        (llvm::is_contained({"BOOL", "STRING", "UNINITIALIZED"}, Type) ||
         (Type == "PATH" && !Name.starts_with("CUDA"))) &&
        !Name.ends_with("_COMPILER") && Name != "CUDA_VERSION")
      Options.push_back("-D" + Line.rtrim('\r').str());
  }
  return Options;
}

/// -D arguments that turn on the options which, by their names, enable CUDA.
static Words cudaSwitches(const fs::path &Cache) {
  Words Switches;
  for (const std::string &Option : chosenOptions(Cache))
    if (auto [Name, Value] = StringRef(Option).drop_front(2).split(":BOOL=");
        isCudaSwitch(Name) &&
        llvm::is_contained({"", "OFF", "NO", "FALSE", "0"},
                           StringRef(Value.upper())))
      Switches.push_back("-D" + Name.str() + "=ON");
  return Switches;
}

/// Empty files by which FindCUDA and FindCUDAToolkit recognize a toolkit.
static void furnishToolkit(const fs::path &Toolkit) {
  for (const char *Header : {"cuda.h", "cuda_runtime.h", "device_functions.h"})
    writeFile(Toolkit / "include" / Header, "");
  for (std::string Name :
       {"cuda", "cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver",
        "cusparse", "nvrtc", "nvToolsExt"})
    writeFile(Toolkit / "lib64" / ("lib" + Name + ".so"), "");
  for (std::string Name : {"cudart_static", "cudadevrt", "culibos"})
    writeFile(Toolkit / "lib64" / ("lib" + Name + ".a"), "");
}

/// The arguments that let configuring succeed without a working nvcc.
static Words standInOptions(const ScratchCopy &Copy, const fs::path &Binary) {
  fs::path StandIn = Copy.standInToolkit();
  std::optional<fs::path> Installed = findToolkit();
  if (!Installed)
    furnishToolkit(StandIn);
  std::string Toolkit = Installed.value_or(StandIn);

  auto WordAfter = [&](const std::string &Program, StringRef Lead) {
    std::string Output = Copy.run({Program, "--version"}, Copy.root()).Output;
    StringRef Rest = StringRef(Output).split(Lead).second;
    return Rest.take_front(Rest.find_first_of(",\n")).str();
  };
  std::string Nvcc = StandIn / "bin/nvcc";
  writeFile(Binary / "CMakeFiles" / WordAfter("cmake", "version ") /
                "CMakeCUDACompiler.cmake",
            llvm::join_items("", "set(SMFIT_STAND_IN [[", StandIn.string(),
                             "]])\nset(SMFIT_TOOLKIT [[", Toolkit,
                             "]])\nset(SMFIT_RELEASE ",
                             WordAfter(Nvcc, "release "), ")\n",
                             readFile(StandIn / "CMakeCUDACompiler.cmake")));
  writeFile(Binary / "CMakeCache.txt",
            "CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1\n");
  return {"-DCMAKE_CUDA_COMPILER=" + Nvcc,
          "-DCUDA_NVCC_EXECUTABLE=" + Nvcc,
          "-DCUDA_TOOLKIT_ROOT_DIR=" + Toolkit,
          "-DCUDA_TOOLKIT_ROOT_DIR_INTERNAL=" + Toolkit,
          "-DCUDA_TOOLKIT_TARGET_DIR_INTERNAL=" + Toolkit,
          "-DCUDAToolkit_ROOT=" + Toolkit};
}

/// FindCUDA compiles each file through a script that starts with its settings.
static void readFindCudaScript(const fs::path &Script, const ScratchCopy &Copy,
                               StringRef BuildType, Project &Into) {
  std::string Text = readFile(Script);
  std::map<std::string, Words> Lists;
  for (const CMakeCommand &Command : parseCMake(Text)) {
    if (Command.Name != "set" || Command.Arguments.empty())
      continue;
    auto [List, IsFirst] =
        Lists.try_emplace(std::string(Command.Arguments[0].Text));
    for (const CMakeArgument &Argument : llvm::drop_begin(Command.Arguments))
      for (StringRef Item : llvm::split(Argument.Text, ';'))
        if (IsFirst && !Item.empty())
          List->second.push_back(Item.str());
  }
  Words Arguments = {"-x", "cu"};
  for (const std::string &Name :
       Words{"source_file", "nvcc_flags", "CUDA_NVCC_FLAGS",
             "CUDA_NVCC_FLAGS_" + BuildType.upper(), "format_flag"})
    for (const std::string &Item : Lists[Name])
      llvm::append_range(Arguments, StringRef(Item).starts_with("-")
                                        ? splitShellWords(Item)
                                        : Words{Item});
  for (const std::string &Name :
       Words{"CMAKE_HOST_FLAGS", "CMAKE_HOST_FLAGS_" + BuildType.upper()})
    for (const std::string &Item : Lists[Name])
      Arguments.push_back("-Xcompiler=" + Item);
  for (const std::string &Folder : Lists["CUDA_NVCC_INCLUDE_DIRS"])
    Arguments.push_back("-I" + Folder);
  for (const std::string &Macro : Lists["CUDA_NVCC_COMPILE_DEFINITIONS"])
    Arguments.push_back("-D" + Macro);
  for (const CompileCommand &Command :
       parseNvcc(Arguments, Script.parent_path(), Copy.release()).commands())
    Into.Commands.push_back(Copy.toUser(Command));
}

static void readFindCudaScripts(const fs::path &Binary, const ScratchCopy &Copy,
                                Project &Into) {
  std::string Cache = readFile(Binary / "CMakeCache.txt");
  StringRef BuildType =
      StringRef(Cache).split("\nCMAKE_BUILD_TYPE:STRING=").second;
  for (const fs::path &File : fs::recursive_directory_iterator(Binary))
    if (File.extension() == ".cmake" &&
        StringRef(File.filename().native()).contains("_generated_"))
      readFindCudaScript(File, Copy, BuildType.split('\n').first, Into);
}

static std::string firstError(const ProcessResult &Result) {
  if (Result.TimedOut)
    return "it ran out of time";
  StringRef Error = Result.Errors;
  Error = Error.substr(Error.find("CMake Error")).split("\n\n\n").first;
  llvm::SmallVector<StringRef> Parts;
  llvm::SplitString(Error.split("Call Stack").first.split("Tried ext").first,
                    Parts);
  return StringRef(llvm::join(Parts, " ")).split(". ").first.str();
}

/// Tries again without the packages and sources that the machine lacks, as the
/// kernels seldom need them.
static bool configureLeniently(const ScratchCopy &Copy, Words Command,
                               const fs::path &Binary) {
  constexpr size_t MostMissingSources = 8;
  Command.push_back("-DCMAKE_PROJECT_INCLUDE_BEFORE=" +
                    (Copy.standInToolkit() / "Lenient.cmake").string());
  std::set<fs::path> Placeholders;
  ProcessResult Result;
  for (size_t Try = 0; Try <= std::min(Placeholders.size(), MostMissingSources);
       ++Try) {
    Result = Copy.run(Command, Binary);
    StringRef Rest =
        StringRef(Result.Errors).split("Cannot find source file:").second;
    fs::path Missing = Rest.ltrim().split('\n').first.str();
    if (Copy.holds(Missing) && !fs::exists(Missing) &&
        Placeholders.insert(Missing).second)
      writeFile(Missing, "");
  }
  for (const fs::path &Each : Placeholders)
    fs::remove(Each);
  return Result.Status == 0;
}

static void configureAndRead(ScratchCopy &Copy, const fs::path &Folder,
                             const Words &Command, const fs::path &Binary,
                             Project &Into) {
  fs::path Database = Binary / "compile_commands.json";
  fs::remove(Database);
  ProcessResult Result = Copy.run(Command, Binary);
  if (Result.Status != 0) {
    std::string Error = firstError(Result);
    Into.Notes.push_back(
        {{Folder / "CMakeLists.txt"},
         (configureLeniently(Copy, Command, Binary)
              ? "configured only by passing over what is missing: "
              : "configuring a copy failed: ") +
             Error});
  }
  if (fs::exists(Database))
    readDatabase(Database, &Copy, Copy.release(), Into);
  readFindCudaScripts(Binary, Copy, Into);
}

std::optional<fs::path> findCMakeCache(const fs::path &Folder) {
  std::set<fs::path> Folders = {Folder};
  for (const fs::path &Each : fs::directory_iterator(Folder))
    Folders.insert(Each);
  for (const fs::path &Each : Folders)
    if (std::error_code Unreadable;
        fs::is_regular_file(Each / "CMakeCache.txt", Unreadable) &&
        (Each == Folder || !fs::exists(Each / "CMakeLists.txt")))
      return Each / "CMakeCache.txt";
  return std::nullopt;
}

void askCMake(ScratchCopy &Copy, const fs::path &Folder, Project &Into) {
  fs::path Binary = Copy.toCopy(Folder / "build");
  Words Command = {"cmake"};
  if (std::optional<fs::path> Cache = findCMakeCache(Folder)) {
    Binary = Copy.toCopy(Cache->parent_path());
    llvm::append_range(Command, chosenOptions(Copy.toCopy(*Cache)));
  } else if (fs::is_regular_file(Binary)) {
    fs::remove(Binary);
  }
  llvm::append_range(Command, standInOptions(Copy, Binary));
  llvm::append_range(Command,
                     Words{"-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                           "-DFETCHCONTENT_FULLY_DISCONNECTED=ON", "-Wno-dev",
                           "-GUnix Makefiles", Copy.toCopy(Folder)});
  const Project Before = Into;
  size_t Known = Before.Commands.size();
  configureAndRead(Copy, Folder, Command, Binary, Into);
  if (Into.Commands.size() > Known)
    return;
  Words Switches = cudaSwitches(Binary / "CMakeCache.txt");
  if (Switches.empty())
    return;
  Project WithCuda = Before;
  llvm::append_range(Command, Switches);
  configureAndRead(Copy, Folder, Command, Binary, WithCuda);
  adoptSwitched(std::move(WithCuda), Folder / "CMakeLists.txt", Switches, Into);
}

} // namespace smfit
