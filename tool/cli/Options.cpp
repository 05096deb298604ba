#include "tool/cli/Options.h"

#include "tool/machine/Machine.h"
#include "transforms/support/InputError.h"
#include "transforms/target/Gpu.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <boost/program_options.hpp>

namespace smfit {
namespace {

namespace po = boost::program_options;

struct OptionSpec {
  /// "name" or "name,n".
  const char *Name;
  /// Null for a switch.
  const char *Value;
  const char *Help;
  void (*Store)(Options &Into, const std::string &Text);
  bool Repeats = false;
};

std::optional<Format> formatNamed(llvm::StringRef Name) {
  static constexpr std::pair<llvm::StringLiteral, Format> Names[] = {
      {"text", Format::Text},         {"json", Format::Json},
      {"html", Format::Html},         {"htm", Format::Html},
      {"markdown", Format::Markdown}, {"md", Format::Markdown},
      {"csv", Format::Csv},           {"sarif", Format::Sarif}};
  for (const auto &[Each, Kind] : Names)
    if (Name.equals_insensitive(Each))
      return Kind;
  return std::nullopt;
}

Format parseFormat(const std::string &Text) {
  if (std::optional<Format> Kind = formatNamed(Text))
    return *Kind;
  throw InputError("--format takes text, json, html, markdown, csv or sarif, "
                   "not '" +
                   Text + "'");
}

void storeAlias(Options &Into, const std::string &Text) {
  auto [Name, Gpu] = llvm::StringRef(Text).split('=');
  if (Name.trim().empty() || Gpu.empty())
    throw InputError("--alias takes NAME=GPU, as in tesla=C1060, not '" + Text +
                     "'");
  parseTarget(Gpu);
  Into.Aliases[Name.trim().lower()] = Gpu.trim();
}

Runner parseRunner(const std::string &Text) {
  std::string Name = llvm::StringRef(Text).lower();
  if (Name == "cpu")
    return Runner::Cpu;
  if (Name == "gpu")
    return Runner::Gpu;
  if (Name == "slurm")
    return Runner::Slurm;
  throw InputError("--on takes cpu, gpu or slurm, not '" + Text + "'");
}

double parseTolerance(const std::string &Text) {
  double Value = 0;
  if (!llvm::to_float(Text, Value) || !std::isfinite(Value) || Value < 0)
    throw InputError("--tolerance takes a number such as 1e-6, not '" + Text +
                     "'");
  return Value;
}

unsigned parseCount(const std::string &Option, const char *Unit,
                    const std::string &Text) {
  unsigned Value = 0;
  if (!llvm::to_integer(Text, Value, 10) || Value == 0)
    throw InputError(Option + " takes whole " + Unit + ", not '" + Text + "'");
  return Value;
}

std::set<Arch> targetsNamed(llvm::StringRef Name) {
  if (!Name.equals_insensitive("native"))
    return {parseTarget(Name).Number};
  LocalDriver Driver = findDriver();
  if (Driver.Gpus.empty())
    throw InputError("--target native found no GPU: " + Driver.Trouble);
  std::set<Arch> Targets;
  for (const LocalGpu &Gpu : Driver.Gpus)
    Targets.insert(
        parseTarget(Gpu.Number ? archName(*Gpu.Number) : Gpu.Name).Number);
  return Targets;
}

using Text = const std::string &;

const OptionSpec Specs[] = {
    {"target", "GPU",
     "sm_13, 1.3, native or a name such as \"Tesla C1060\"; repeat it or use "
     "commas for several (default: what the build names)",
     [](Options &Into, Text List) {
       for (llvm::StringRef Name : llvm::split(List, ','))
         Into.Targets.merge(targetsNamed(Name));
     },
     true},
    {"toolkit", "VERSION",
     "the CUDA version that you have (default: the newest for the targets)",
     [](Options &Into, Text Version) {
       Into.Release = &parseToolkit(Version);
     }},
    {"log", "FILE", "a build log; what ptxas measured overrides smfit's count",
     [](Options &Into, Text File) { Into.Log = File; }},
    {"measure", nullptr,
     "compile with the local nvcc, and use what ptxas counts",
     [](Options &Into, Text) { Into.Measure = true; }},
    {"rewrite", "A,B", "use only these rewrites, even where they are unproved",
     [](Options &Into, Text List) {
       for (llvm::StringRef Name : llvm::split(List, ','))
         Into.Rewrites.insert(parseRewrite(Name.trim()));
     },
     true},
    {"only", nullptr,
     "remove every architecture but the targets from the build",
     [](Options &Into, Text) { Into.Only = true; }},
    {"drop-printf", nullptr,
     "leave out what kernels print, on GPUs that cannot",
     [](Options &Into, Text) { Into.DropPrintf = true; }},
    {"skip-sources", nullptr,
     "do not check that the sources compile, which is slow in a large project",
     [](Options &Into, Text) { Into.SkipSources = true; }},
    {"tune", nullptr, "run the best few plans on a GPU, and take the fastest",
     [](Options &Into, Text) { Into.Tune = true; }},
    {"apply", nullptr,
     "change the project in place; `smfit undo` takes it back",
     [](Options &Into, Text) { Into.Apply = true; }},
    {"out", "DIR", "write a ported copy there",
     [](Options &Into, Text Folder) { Into.Out = Folder; }},
    {"build", "CMD", "shell command that builds (default: the project's own)",
     [](Options &Into, Text Command) { Into.Build = Command; }},
    {"run", "CMD", "shell command that runs the program; may repeat",
     [](Options &Into, Text Command) { Into.Runs.push_back(Command); }, true},
    {"compare", "GLOB", "output files to compare; may repeat",
     [](Options &Into, Text Glob) { Into.Compare.push_back(Glob); }, true},
    {"ignore", "REGEX", "leave matching lines out; may repeat",
     [](Options &Into, Text Regex) { Into.Ignore.push_back(Regex); }, true},
    {"tolerance", "T", "allowed numeric difference (default: bit-identical)",
     [](Options &Into, Text Value) { Into.Tolerance = parseTolerance(Value); }},
    {"time-limit", "SECONDS",
     "for each build, each run and each project (default: 7200; in flags, 60)",
     [](Options &Into, Text Value) {
       Into.TimeLimit = parseCount("--time-limit", "seconds", Value);
     }},
    {"output-limit", "MB",
     "what each build and each run may print and write to the compared files "
     "(default: 8192)",
     [](Options &Into, Text Value) {
       Into.OutputLimit = parseCount("--output-limit", "megabytes", Value);
     }},
    {"file-time-limit", "SECONDS",
     "for the analysis of one file, which is then skipped (default: 180)",
     [](Options &Into, Text Value) {
       Into.FileTimeLimit = parseCount("--file-time-limit", "seconds", Value);
     }},
    {"on", "WHERE", "where to run: cpu, gpu or slurm",
     [](Options &Into, Text Name) { Into.On = parseRunner(Name); }},
    {"partition", "NAME", "Slurm's partition (default: one that has the GPU)",
     [](Options &Into, Text Name) { Into.Slurm.Partition = Name; }},
    {"account", "NAME", "the account that Slurm charges",
     [](Options &Into, Text Name) { Into.Slurm.Account = Name; }},
    {"job-time", "TIME", "Slurm's time limit for a job, such as 30 or 2:00:00",
     [](Options &Into, Text Time) { Into.Slurm.Time = Time; }},
    {"gpu-type", "NAME",
     "a GPU type of Slurm's to run on; may repeat (default: the targets')",
     [](Options &Into, Text Name) { Into.Slurm.GpuTypes.push_back(Name); },
     true},
    {"jobs", "DIR",
     "a folder that the nodes share (default: ~/.local/state/smfit/jobs)",
     [](Options &Into, Text Folder) { Into.Slurm.Folder = Folder; }},
    {"no-wait", nullptr,
     "leave the jobs running; the same command collects them later",
     [](Options &Into, Text) { Into.Slurm.Wait = false; }},
    {"sanitize", nullptr,
     "on the CPU, report out-of-bounds accesses, races, reads of unwritten "
     "shared memory and divergent barriers",
     [](Options &Into, Text) { Into.Sanitize = true; }},
    {"kit", "DIR", "write the validation as a folder for another machine",
     [](Options &Into, Text Folder) { Into.Kit = Folder; }},
    {"results", "DIR", "judge what a kit brought back; may repeat",
     [](Options &Into, Text Folder) { Into.Results.emplace_back(Folder); },
     true},
    {"no-defaults", nullptr, "take no option from the project's .smfit.yaml",
     [](Options &, Text) {}},
    {"verbose", nullptr, "show every warning, and each kernel's occupancy",
     [](Options &Into, Text) { Into.Verbose = true; }},
    {"fleet", "FILE",
     "the GPUs, as nvidia-smi, deviceQuery, Slurm or a spreadsheet lists them; "
     "`slurm` asks the cluster",
     [](Options &Into, Text Source) { Into.FleetSource = Source; }},
    {"alias", "NAME=GPU", "what a name in the fleet stands for; may repeat",
     storeAlias, true},
    {"in-process", nullptr,
     "start no process for each project; a crash then ends the report",
     [](Options &Into, Text) { Into.InProcess = true; }},
    {"format", "F",
     "text or json; for check, port, validate and report also html, markdown, "
     "csv or sarif; report goes by the name after -o",
     [](Options &Into, Text Name) { Into.OutputFormat = parseFormat(Name); }},
    {"output,o", "FILE", "write the result there, not to standard output",
     [](Options &Into, Text File) { Into.OutputFile = File; }},
};

const OptionSpec &specNamed(llvm::StringRef Name) {
  for (const OptionSpec &Spec : Specs)
    if (llvm::StringRef(Spec.Name).split(',').first == Name)
      return Spec;
  throw std::logic_error("no option is named " + Name.str());
}

std::vector<std::string> choicesFor(std::string_view Name) {
  std::vector<std::string> Choices;
  if (Name == "target")
    for (const Capability &Each : capabilities())
      Choices.push_back(archName(Each.Number));
  if (Name == "toolkit")
    for (const Toolkit &Each : toolkits())
      Choices.push_back(Each.Version.str());
  if (Name == "rewrite")
    for (int Each = 0; Each <= static_cast<int>(Rewrite::CheckLaunch); ++Each)
      Choices.emplace_back(rewriteName(static_cast<Rewrite>(Each)));
  if (Name == "format")
    Choices = {"text", "json", "html", "markdown", "csv", "sarif"};
  if (Name == "on")
    Choices = {"cpu", "gpu", "slurm"};
  return Choices;
}

po::options_description describe(const OptionNames &Known) {
  po::options_description Description("Options", 80, 56);
  for (std::string_view Name : Known) {
    const OptionSpec &Spec = specNamed(Name);
    if (Spec.Value)
      Description.add_options()(
          Spec.Name, po::value<std::string>()->value_name(Spec.Value),
          Spec.Help);
    else
      Description.add_options()(Spec.Name, Spec.Help);
  }
  return Description;
}

std::vector<po::option> tokenize(const std::vector<std::string> &Words,
                                 const OptionNames &Known) {
  try {
    return po::command_line_parser(Words)
        .options(describe(Known))
        .style(po::command_line_style::unix_style &
               ~po::command_line_style::allow_guessing)
        .run()
        .options;
  } catch (const po::error &Error) {
    throw InputError(Error.what());
  }
}

} // namespace

Options parseOptions(std::span<const std::string> Words,
                     const OptionNames &Known) {
  Options Result;
  auto Dashes = std::ranges::find(Words, "--");
  if (Dashes != Words.end())
    Result.Trailing.assign(Dashes + 1, Words.end());

  for (const po::option &Each : tokenize({Words.begin(), Dashes}, Known)) {
    std::string Value = Each.value.empty() ? "" : Each.value.front();
    if (Each.position_key >= 0) {
      Result.Paths.emplace_back(Value);
      continue;
    }
    const OptionSpec &Spec = specNamed(Each.string_key);
    if (!Result.Named.insert(Each.string_key).second && !Spec.Repeats)
      throw InputError("--" + Each.string_key + " is given more than once");
    Spec.Store(Result, Value);
    Result.Typed.push_back({Each.string_key, Each.original_tokens});
  }
  if (Result.Slurm != SlurmOptions() && Result.On != Runner::Slurm)
    throw InputError("--partition, --account, --job-time, --gpu-type, --jobs "
                     "and --no-wait need --on slurm");
  return Result;
}

Format formatOfFile(const fs::path &File) {
  llvm::StringRef Name = File.native();
  return Name.ends_with_insensitive(".sarif.json")
             ? Format::Sarif
             : formatNamed(Name.rsplit('.').second).value_or(Format::Text);
}

std::vector<OptionHelp> helpOf(const OptionNames &Known) {
  std::vector<OptionHelp> All;
  for (std::string_view Name : Known) {
    const OptionSpec &Spec = specNamed(Name);
    All.push_back({std::string(Name), Spec.Value ? Spec.Value : "", Spec.Help,
                   Spec.Repeats, choicesFor(Name)});
  }
  return All;
}

std::string describeOptions(const OptionNames &Known) {
  std::ostringstream Table;
  Table << describe(Known);
  return Table.str();
}

} // namespace smfit
