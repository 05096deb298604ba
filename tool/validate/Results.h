// What a kit says of itself, and what run.sh leaves in its results folder.

#pragma once

#include "tool/validate/Record.h"
#include "tool/validate/Tree.h"

namespace smfit {

struct KitDescription {
  std::vector<std::string> Runs;
  std::vector<std::string> Compare;
  std::vector<std::string> Ignore;
  std::optional<double> Tolerance;
  std::optional<Arch> Target;
  std::map<Role, Manifest> Trees;
};

std::string describeKit(const KitDescription &Kit);

struct RunResult {
  /// "exits with status 1", and what it printed last; empty if it succeeded.
  std::string Failure;
  /// The file that holds its standard output.
  fs::path Output;
  /// The folder that holds the files that it wrote.
  fs::path Files;
  Record Seen;
};

/// One variant on one machine.
struct Trial {
  /// With the lines of the log that matter; empty if it was built.
  std::string BuildFailure;
  /// The sources that went through the nvcc wrapper.
  size_t Compiled = 0;
  /// One for each command, if it was built.
  std::vector<RunResult> Runs;
  /// The same again, for a baseline.
  std::vector<RunResult> Repeats;
  /// The seconds after which a port's run has hung.
  std::optional<unsigned> Patience;
  /// The limit in megabytes, if the build or a run was stopped for passing it.
  std::optional<unsigned> PassedLimit;
};

/// One run of a kit.
struct Session {
  KitDescription Kit;
  bool OnGpu = true;
  /// Empty on the CPU, and if the driver knew of none.
  std::optional<Arch> Gpu;
  std::string Machine;
  std::map<Role, Trial> Trials;
};

/// \p Folder is the results folder, or the kit that holds it. Throws InputError
/// if it is neither, is unfinished, or is in a later release's format.
Session readResults(const fs::path &Folder);

} // namespace smfit
