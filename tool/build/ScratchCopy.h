// A cheap copy of a project, in which its build can be asked without harm.

#pragma once

#include "tool/build/Project.h"
#include "tool/system/Process.h"

namespace smfit {

/// The copy lies as deep in a temporary folder as the project does in the file
/// system, so `..` never leads out of it. Large and binary files are left
/// empty, and where a build file names the project's folder, it names the
/// copy's. Sources are newer than all else, which is of one age: everything
/// needs compiling, and nothing needs configuring.
class ScratchCopy {
public:
  ScratchCopy(fs::path Root, const FileContents &Changes,
              const Toolkit *Release);

  const fs::path &root() const { return CopyRoot; }
  /// Null unless the user named one.
  const Toolkit *release() const { return Release; }
  /// A toolkit whose nvcc tells its version and does nothing else.
  fs::path standInToolkit() const { return Folder.path() / "toolkit"; }

  fs::path toCopy(const fs::path &Path) const;
  /// A path that is not in the copy stays as it is.
  std::string toUser(const fs::path &Path) const;
  CompileCommand toUser(CompileCommand Command) const;
  bool holds(const fs::path &Path) const;

  /// Copies a file from beside the project, if \p Missing stands for one.
  bool supply(const fs::path &Missing);

  /// Runs with the stand-in nvcc first in PATH and messages in English. All
  /// runs in one copy share one time limit. \p Exported overrides the
  /// environment.
  ProcessResult run(std::vector<std::string> Arguments,
                    const fs::path &Directory,
                    std::map<std::string, std::string> Exported = {}) const;

  /// The sources that runs have added, by their paths in the user's tree.
  FileContents generatedSources() const;

private:
  void findFormerRoots();
  void copyTree(const fs::path &From, size_t MostEntries);
  void copyLink(const fs::path &Link);
  void copyFile(const fs::path &File);
  void place(const fs::path &File, std::string Text, fs::perms Mode);
  void writeStandIn();

  TemporaryFolder Folder;
  fs::path Root, CopyRoot;
  const Toolkit *Release;
  /// The names by which build files may know the project's folder.
  std::set<std::string, std::greater<>> RootNames;
  std::map<std::string, std::string> Environment;
  fs::file_time_type Age;
  std::chrono::steady_clock::time_point Deadline;
};

} // namespace smfit
