// The ways to learn a project's compile commands. Each adds what it finds to a
// project, in the user's paths, with notes on what went wrong.

#pragma once

#include "tool/build/ScratchCopy.h"

namespace smfit {

/// Throws InputError if \p File is no compilation database. \p Copy is the copy
/// that it describes, if any.
void readDatabase(const fs::path &File, const ScratchCopy *Copy,
                  const Toolkit *Release, Project &Into);

/// The file that make would read in \p Folder, unless CMake wrote it.
std::optional<fs::path> findMakefile(const fs::path &Folder);

/// \p Folder is in the user's tree, as for askCMake.
void askMake(ScratchCopy &Copy, const fs::path &Folder, Project &Into);

/// \p Variables are given to make as `NAME=value`.
void askMakeWith(ScratchCopy &Copy, const fs::path &Folder,
                 const std::vector<std::string> &Variables, Project &Into);

/// For a \p Folder in which askMake found no command.
void askMakeWithCuda(ScratchCopy &Copy, const fs::path &Folder, Project &Into);

/// The cache of a build that the user has configured for \p Folder.
std::optional<fs::path> findCMakeCache(const fs::path &Folder);

void askCMake(ScratchCopy &Copy, const fs::path &Folder, Project &Into);

/// Takes \p Switched, which is \p Into with the build of \p File asked under
/// \p Switches, if that gave more commands.
void adoptSwitched(Project Switched, const fs::path &File,
                   const std::vector<std::string> &Switches, Project &Into);

} // namespace smfit
