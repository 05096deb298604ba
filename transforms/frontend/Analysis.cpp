#include "transforms/frontend/Analysis.h"

#include "transforms/frontend/ParsedUnit.h"
#include "transforms/frontend/Preambles.h"
#include "transforms/frontend/UnitCache.h"
#include "transforms/frontend/UnreadSources.h"
#include "transforms/support/Guard.h"

#include "llvm/Support/ThreadPool.h"

#include <algorithm>
#include <filesystem>
#include <mutex>

namespace smfit {

Analysis::Analysis(Sources Files, std::vector<CompileCommand> Commands,
                   AnalysisSettings Settings)
    : Files(std::make_shared<Sources>(std::move(Files))),
      Commands(std::move(Commands)), Settings(std::move(Settings)),
      Precompiled(
          std::make_shared<Preambles>(this->Files, this->Settings.Store)),
      Units(this->Commands.size()) {
  complete();
  noteLinks();
}

void Analysis::noteLinks() {
  namespace fs = std::filesystem;
  std::map<std::string, std::set<std::string>> Folders;
  for (auto [Command, Views] : llvm::zip(Commands, Units))
    for (const auto &[Target, View] : Views)
      for (const auto &[File, Folder] : View->Links)
        if (llvm::none_of(
                Command.IncludeDirs, [&](const std::string &Searched) {
                  std::error_code Missing;
                  return fs::equivalent(Searched, fs::path(File).parent_path(),
                                        Missing);
                }))
          Folders[File].insert(Folder);
  if (Folders.empty())
    return;
  auto Linked = std::make_shared<Sources>(*Files);
  Linked->LinkFolders = std::move(Folders);
  Files = std::move(Linked);
}

void Analysis::completeViews(size_t Index, UnitCache &Cache) {
  UnitViews &Views = Units[Index];
  const CompileCommand &Command = Commands[Index];
  for (Arch Target : Settings.Targets) {
    if (Views.contains(Target))
      continue;
    if (!Views.empty() && !Views.begin()->second->DependsOnArch) {
      Views[Target] = Views.begin()->second;
      continue;
    }
    auto View = std::make_shared<Unit>();
    if (std::optional<std::string> Trouble =
            guarded(Settings.Watch, Command.File, [&] {
              *View = Cache.unitOf(Command, {Target, Settings.Release,
                                             Settings.LibraryHeaders,
                                             Precompiled.get()});
            }))
      View->Skips = {{{Files->resolve(Command.File)}, "", *Trouble}};
    Views[Target] = View;
  }
}

void Analysis::complete() {
  UnitCache Cache(Files, Settings.Store.get());
  llvm::DefaultThreadPool Workers;
  std::mutex Lock;
  size_t Done = 0;
  for (size_t Index = 0; Index < Units.size(); ++Index)
    Workers.async([&, Index] {
      completeViews(Index, Cache);
      std::scoped_lock Guard(Lock);
      if (Settings.Progress)
        Settings.Progress(++Done, Units.size());
    });
  Workers.wait();

  Programs.clear();
  for (Arch Target : Settings.Targets) {
    std::vector<const Unit *> Views;
    Views.reserve(Units.size());
    for (const UnitViews &Each : Units)
      Views.push_back(Each.at(Target).get());
    Programs.push_back(linkUnits(Views, *findCapability(Target),
                                 searchUnreadSources(*Files, Views)));
  }
}

static bool changeDefine(CompileCommand &Command, const DefineChange &Change) {
  bool Changed = false;
  for (MacroOption &Macro : Command.Macros)
    if (Macro.Name == Change.Name && Macro.Value == Change.From) {
      Macro.Value = Change.To;
      Changed = true;
    }
  return Changed;
}

Analysis Analysis::withChanges(const FileContents &Changes,
                               std::span<const DefineChange> Defines) const {
  auto Changed = std::make_shared<Sources>(*Files);
  for (const auto &[File, Text] : Changes)
    Changed->Overlay[File] = Text;

  Analysis Next = *this;
  Next.Files = Changed;
  // A trial edit must not push the project as it stands out of the store.
  Next.Settings.Store = nullptr;
  for (size_t Index = 0; Index < Units.size(); ++Index) {
    bool IsTouched = false;
    for (const DefineChange &Change : Defines)
      IsTouched |= changeDefine(Next.Commands[Index], Change);
    for (const auto &[Target, View] : Units[Index])
      for (const auto &[File, Text] : Changes)
        IsTouched |= View->Files.contains(File);
    if (IsTouched)
      Next.Units[Index].clear();
  }
  Next.complete();
  return Next;
}

Analysis Analysis::withCommands(std::vector<CompileCommand> Others) const {
  Analysis Next = *this;
  Next.Commands = std::move(Others);
  Next.Units.assign(Next.Commands.size(), {});
  for (size_t New = 0; New < Next.Commands.size(); ++New)
    for (size_t Old = 0; Old < Commands.size(); ++Old) {
      CompileCommand Retargeted = Commands[Old];
      Retargeted.Embedded = Next.Commands[New].Embedded;
      if (Retargeted == Next.Commands[New])
        Next.Units[New] = Units[Old];
    }
  Next.complete();
  return Next;
}

Analysis Analysis::withEdition(Edition Forms) const {
  Analysis Same = *this;
  Same.Settings.Forms = Forms;
  return Same;
}

Analysis Analysis::withTargets(std::set<Arch> Targets) const {
  Analysis Next = *this;
  Next.Settings.Targets = std::move(Targets);
  Next.complete();
  return Next;
}

void Analysis::useMeasurements(const Measurements &Figures) {
  for (UnitViews &Views : Units)
    for (auto &[Target, View] : Views) {
      auto Measured = std::make_shared<Unit>(*View);
      for (Kernel &Entry : Measured->Kernels)
        if (auto Found = Figures.find({Target, Entry.Mangled});
            Found != Figures.end()) {
          Entry.MeasuredShared = Found->second.Shared;
          Entry.MeasuredRegisters = Found->second.Registers;
          Measured->DependsOnArch = true;
        }
      View = Measured;
    }
  complete();
}

const Program &Analysis::program(Arch Target) const {
  return Programs.at(
      std::distance(Settings.Targets.begin(), Settings.Targets.find(Target)));
}

const Unit &Analysis::unit(size_t Index, Arch Target) const {
  return *Units.at(Index).at(Target);
}

std::unique_ptr<ParsedUnit> Analysis::parse(size_t Index,
                                            std::optional<Arch> Target) const {
  if (Settings.Watch)
    Settings.Watch->nextFile();
  std::string Failure;
  std::unique_ptr<ParsedUnit> Parsed = ParsedUnit::parse(
      Commands[Index], Files,
      {Target, Settings.Release, Settings.LibraryHeaders, Precompiled.get()},
      Failure);
  if (!Parsed)
    throw std::runtime_error(Commands[Index].File + ": " + Failure);
  return Parsed;
}

} // namespace smfit
