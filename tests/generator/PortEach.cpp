// port_each FILE ARCH KERNEL:REWRITE...: what these rewrites make of these
// kernels, as one JSON object a line. Unlike `smfit port`, it gives every
// candidate, and does not parse them.

#include "transforms/model/KernelName.h"
#include "transforms/rewrites/Launch.h"
#include "transforms/rewrites/Polyfill.h"
#include "transforms/rewrites/Rewrites.h"

#include "llvm/Support/JSON.h"

#include <algorithm>
#include <filesystem>

using namespace smfit;

/// The part of the whole project's polyfill that lies in the kernel's file.
static Candidates proposePolyfill(const KernelSource &Source) {
  static const ProjectChange Whole = [&] {
    std::vector<Finding> Everywhere;
    for (const Kernel &Entry : Source.project().programs()[0].Kernels)
      for (const FeatureUse &Use : Entry.Needs.Features)
        Everywhere.push_back(
            {.Kind = Rule::MissingFeature, .Where = Use.Where});
    return replaceIntrinsics(Source.project(), Everywhere);
  }();
  for (const auto &[Name, Why] : Whole.Refusals)
    if (Why.Where.File == Source.where().File)
      throw Refusal(Why);
  Candidate Own = Whole.Change;
  std::erase_if(Own.Edits, [&](const Edit &Each) {
    return Each.File != Source.where().File;
  });
  return {Own};
}

/// The one part of `launch` that the kernel needs.
static Candidates proposeLaunch(const KernelSource &Source) {
  const Kernel &Entry = *Source.worst().Model;
  if (std::ranges::max(Entry.Parameters, {}, &Storage::Size).Size > 256)
    return proposeMovedArguments(Source);
  return evaluate(Entry.Launches.at(0).Grid[2]) == 1
             ? proposeHalvedBlock(Source)
             : proposeFoldedGrid(Source);
}

static const std::map<std::string, Candidates (*)(const KernelSource &)>
    Proposers = {{"retile", proposeRetile},
                 {"bypass", proposeBypass},
                 {"privatize", proposePrivatize},
                 {"overlay", proposeOverlay},
                 {"strip-mine", proposeStripMine},
                 {"dynamic", proposeDynamic},
                 {"split", proposeSplit},
                 {"spill", proposeSpill},
                 {"spill-tail", proposeTailSpill},
                 {"polyfill", proposePolyfill},
                 {"launch", proposeLaunch},
                 {"launch-loads", proposeOverlappedHalves}};

static void print(const KernelSource &Source, const std::string &Kind,
                  const Candidate &Change) {
  llvm::json::Object Headers;
  for (const auto &[Path, Text] : Change.NewFiles)
    Headers[Path] = Text;
  std::string Before =
      Source.project().sources().read(Source.where().File).value();
  llvm::outs() << llvm::json::Value(llvm::json::Object{
                      {"kernel", Source.name()},
                      {"rewrite", Kind},
                      {"doubt", Change.Doubt},
                      {"text", applyEdits(Before, Change.Edits)},
                      {"headers", std::move(Headers)}})
               << "\n";
}

static void port(const KernelSource &Source, const std::string &Kind) {
  try {
    for (const Candidate &Change : Proposers.at(Kind)(Source))
      print(Source, Kind, Change);
  } catch (const Refusal &Why) {
    llvm::outs() << llvm::json::Value(
                        llvm::json::Object{{"kernel", Source.name()},
                                           {"rewrite", Kind},
                                           {"refusal", Why.Reason}})
                 << "\n";
  }
}

int main(int Count, char **Arguments) {
  namespace fs = std::filesystem;
  fs::path File = fs::canonical(Arguments[1]);
  Arch Target = std::stoi(Arguments[2]);
  CompileCommand Command;
  Command.File = File;
  Command.Embedded.Binary = {Target};
  Sources Files{.Root = File.parent_path()};
  for (const fs::directory_entry &Each : fs::directory_iterator(Files.Root))
    if (Each.is_regular_file())
      Files.Files.push_back(Each.path());
  std::ranges::sort(Files.Files);
  Analysis Project(
      Files, {Command},
      {.Targets = {Target}, .Release = newestToolkitFor({Target})});
  const Program &Found = Project.program(Target);
  for (const Skipped &Each : Found.Skips)
    llvm::errs() << Each.Where.File << ":" << Each.Where.Line << ": "
                 << Each.Reason << "\n";
  if (!Found.Skips.empty())
    return 1;

  std::map<std::string, Location> Places;
  for (const Kernel &Entry : Found.Kernels)
    Places[plainName(Entry.Name)] = Entry.Where;
  std::unique_ptr<KernelSource> Source;
  for (llvm::StringRef Asked :
       llvm::ArrayRef(Arguments + 3, Arguments + Count)) {
    auto [Name, Kind] = Asked.split(':');
    if (!Source || Source->name() != Name)
      Source = std::make_unique<KernelSource>(Project, Places.at(Name.str()),
                                              Source.get());
    port(*Source, Kind.str());
  }
  return 0;
}
