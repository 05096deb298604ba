// The command line, parsed.

#pragma once

#include "tool/slurm/Cluster.h"
#include "tool/system/Files.h"
#include "transforms/model/Rewrite.h"
#include "transforms/target/Toolkit.h"

#include <map>
#include <optional>

namespace smfit {

enum class Format { Text, Json, Html, Markdown, Csv, Sarif };

enum class Runner { Cpu, Gpu, Slurm };

struct TypedOption {
  std::string Name;
  std::vector<std::string> Words;
};

struct Options {
  /// The options that were given.
  std::set<std::string> Named;
  /// The same, in their order and spelling.
  std::vector<TypedOption> Typed;
  /// The words that are no options.
  std::vector<fs::path> Paths;
  /// The words after `--`.
  std::vector<std::string> Trailing;

  std::set<Arch> Targets;
  /// Null unless the user named one.
  const Toolkit *Release = nullptr;
  std::optional<fs::path> Log;
  bool Measure = false;
  unsigned FileTimeLimit = 180;

  std::set<Rewrite> Rewrites;
  bool Only = false;
  bool DropPrintf = false;
  bool SkipSources = false;
  bool Tune = false;
  bool Apply = false;
  std::optional<fs::path> Out;

  std::optional<std::string> Build;
  std::vector<std::string> Runs;
  std::vector<std::string> Compare;
  std::vector<std::string> Ignore;
  std::optional<double> Tolerance;
  std::optional<unsigned> TimeLimit;
  std::optional<unsigned> OutputLimit;
  std::optional<Runner> On;
  bool Sanitize = false;
  std::optional<fs::path> Kit;
  std::vector<fs::path> Results;
  SlurmOptions Slurm;

  std::optional<std::string> FleetSource;
  /// A site's names for its GPUs, in lower case, and what they stand for.
  std::map<std::string, std::string> Aliases;
  bool InProcess = false;

  bool Verbose = false;
  Format OutputFormat = Format::Text;
  std::optional<fs::path> OutputFile;
};

/// The options of one command, by their long names without the dashes.
using OptionNames = std::vector<std::string_view>;

/// Throws InputError for a bad value, or an option that is not among \p Known.
Options parseOptions(std::span<const std::string> Words,
                     const OptionNames &Known);

/// The format that a file's name asks for; text if it asks for none.
Format formatOfFile(const fs::path &File);

/// For manuals and completions.
struct OptionHelp {
  std::string Name;
  /// Empty for a switch.
  std::string Value;
  std::string Help;
  bool Repeats = false;
  /// The values that it takes, where they can be listed.
  std::vector<std::string> Choices;
};

std::vector<OptionHelp> helpOf(const OptionNames &Known);

/// The table of options for `--help`.
std::string describeOptions(const OptionNames &Known);

} // namespace smfit
