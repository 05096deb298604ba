// A project as its build sees it: which files nvcc compiles, and how.

#pragma once

#include "tool/system/Files.h"
#include "transforms/model/CompileCommand.h"
#include "transforms/model/Edit.h"
#include "transforms/model/Finding.h"
#include "transforms/target/Toolkit.h"

namespace smfit {

/// Where a project's compile commands came from.
enum class CommandOrigin { Database, Make, CMake, NamedFiles, Scan };

struct Project {
  /// Absolute, with links resolved.
  fs::path Root;
  /// CUDA units only, sorted, without duplicates.
  std::vector<CompileCommand> Commands;
  OpenCLFiles OpenCL;
  /// What the build tells the C and C++ compilers.
  std::vector<CompileCommand> HostCommands;
  /// Files that the build makes by copying or linking, and their sources.
  std::map<std::string, std::string> Copies;
  /// Sources that configuring writes, by the path they would have in the tree.
  FileContents Generated;
  /// Every C, C++ and CUDA file below Root, built or not; copies excepted.
  std::vector<std::string> SourceFiles;
  /// How the commands were found, and what was guessed or failed.
  std::vector<Note> Notes;

  CommandOrigin Origin = CommandOrigin::Scan;
  /// The build compiles CUDA only with an option that smfit turned on.
  bool CudaWasOff = false;
  /// Runs of nvcc that only link, and name architectures or would have to, as
  /// they link device code. They have no File.
  std::vector<CompileCommand> Links;
  /// The files that make read, if it was asked.
  std::set<std::string> Makefiles;
};

/// \p Paths are folders, sources or compilation databases. \p ExtraFlags are
/// nvcc's, relative to the current folder. \p Changes are laid over the files
/// before the build is asked, and a build that asks for nvcc's version hears
/// that of \p Release. Nothing in the project is written. Throws InputError for
/// a missing path, and where there is no CUDA or OpenCL source.
Project loadProject(std::span<const fs::path> Paths,
                    std::span<const std::string> ExtraFlags,
                    const FileContents &Changes = {},
                    const Toolkit *Release = nullptr);

/// A shell command that builds the project, to be run in a copy of \p Root.
std::optional<std::string> defaultBuildCommand(const fs::path &Root);

/// The folder that holds an installed CUDA Toolkit's `bin` and `include`.
std::optional<fs::path> findToolkit();

} // namespace smfit
