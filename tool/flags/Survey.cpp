#include "tool/flags/Survey.h"

#include "tool/flags/Guards.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace smfit {

using llvm::StringRef;

static constexpr StringRef FlagMarker = "SMFIT_FLAG_";
static constexpr StringRef OpeningMarker = "SMFIT_OPENING_";

static Edit mark(const Flag &Each, size_t Index) {
  const auto &[File, In, First, Last] = Each.Words;
  // The marker must stay in one shell word with `FLAGS=-arch=sm_20`.
  std::string Separator = First->NeedsQuotes && File->Syntax.Read == readMake
                              ? "\\ "
                              : std::string(1, First->Separator);
  return {File->Path, First->Place.Begin, 0,
          "-D" + FlagMarker.str() + std::to_string(Index) + Separator};
}

static Edit mark(const Opening &Each, size_t Index) {
  return {Each.File->Path, Each.offset(), 0,
          " -D" + OpeningMarker.str() + std::to_string(Index)};
}

static std::vector<size_t> markersIn(const CompileCommand &Command,
                                     StringRef Marker) {
  std::vector<size_t> Indices;
  for (const MacroOption &Macro : Command.Macros)
    if (StringRef Name = Macro.Name; Name.consume_front(Marker))
      if (size_t Index = 0; llvm::to_integer(Name, Index, 10) &&
                            !llvm::is_contained(Indices, Index))
        Indices.push_back(Index);
  return Indices;
}

static bool isPassed(const Site &Each, const Images &Embedded) {
  auto Holds = [&](Arch Number) {
    return Embedded.Binary.contains(Number) || Embedded.Ptx.contains(Number);
  };
  // A value that gives nothing is the virtual architecture of another.
  return Each.Means.Gives == Images{} || llvm::any_of(Each.Means.Needs, Holds);
}

static bool isPassed(const Alternative &Sites, const Images &Embedded) {
  return llvm::all_of(Sites, [&](const Site &Each) {
    return isPassed(Each, Embedded) &&
           (Each.Means.Gives != Images{} || !Each.InList ||
            Each.Means.Needs.empty() ||
            Embedded.Binary.contains(*Each.Means.Needs.begin()));
  });
}

/// A branch that added nothing to what the build passes was not taken.
static void dropUntakenAdditions(Alternative &Sites, const Images &Embedded) {
  std::set<const Statement *> Taken;
  for (const Site &Each : Sites)
    if (!Each.Words.In->Conditional || isPassed(Each, Embedded))
      Taken.insert(Each.Words.In);
  if (!Taken.empty())
    std::erase_if(Sites, [&](const Site &Each) {
      return !Taken.contains(Each.Words.In);
    });
}

/// Adds \p New, or its parts to the site that is there already.
static void addSite(std::vector<Site> &Sites, const Site &New) {
  auto Known = llvm::find_if(
      Sites, [&](const Site &Each) { return Each.Words == New.Words; });
  if (Known == Sites.end()) {
    Sites.push_back(New);
  } else {
    add(Known->Means.Gives, New.Means.Gives);
    Known->InList |= New.InList;
  }
}

/// An -arch gives nothing if a -code or another -arch follows it.
static void settleArchitectures(Compilation &Unit) {
  const Flag *Last = nullptr;
  bool HasCode = false;
  for (const Flag *Each : Unit.Flags) {
    Last = Each->Kind == Form::Architecture ? Each : Last;
    HasCode |= Each->Kind == Form::Code;
  }
  for (Site &Each : Unit.Sites)
    if (Each.Kind == Form::Architecture
            ? HasCode || (Each.IsFlag && Each.Words != Last->Words)
            : HasCode && Each.Kind == Form::Fragment &&
                  Each.Means.Gives.Binary.empty())
      Each.Means.Gives = {};
}

bool Survey::isPassedOver(const Phrase &Words, Effort &Work) const {
  return Words.In->Conditional &&
         smfit::isPassedOver(*Words.File,
                             Words.In->Whole.size() ? Words.In->Whole.Begin
                                                    : Words.First->Place.Begin,
                             Files, Release, Work);
}

/// In `A = sm_20 -gencode ...`, the value goes with the flags that follow it.
bool Survey::belongsElsewhere(const Site &Value, const FlagList &Passed,
                              Effort &Work) const {
  if (Value.Kind != Form::Architecture ||
      Value.Words.Last == &Value.Words.In->Words.back())
    return false;
  Work.spend(Flags.size());
  auto Follows = [&](const Flag *Each) {
    return Each->Words.In == Value.Words.In;
  };
  return llvm::any_of(llvm::make_pointer_range(Flags), Follows) &&
         llvm::none_of(Passed, Follows);
}

std::vector<Compilation>
Survey::withValues(const FlagList &Passed,
                   const std::optional<Images> &Embedded, Effort &Work,
                   bool DefaultOnly) const {
  Compilation Base{.Flags = Passed, .Embedded = Embedded};
  std::vector<std::vector<Alternative>> Choices;
  for (const Flag *Each : Passed) {
    llvm::append_range(Base.Sites, Each->Sites);
    if (Each->Sources.empty())
      continue;
    std::vector<const BuildFile *> Scope;
    for (const BuildFile &File : Files)
      if (Embedded && Makefiles.contains(Each->Words.File->Path)
              ? Makefiles.contains(File.Path)
              : File.Syntax.Kind == Each->Words.File->Syntax.Kind)
        Scope.push_back(&File);
    TracedValues Traced = traceValues(*Each, Scope, Work);
    for (auto &[Variable, Values] : Traced.Values) {
      if (DefaultOnly) {
        for (Alternative &Sites : Values)
          std::erase_if(Sites, [&](const Site &One) {
            return isPassedOver(One.Words, Work);
          });
        std::erase_if(Values, std::mem_fn(&Alternative::empty));
      }
      auto IsAstray = [&](const Alternative &Sites) {
        return belongsElsewhere(Sites[0], Passed, Work);
      };
      if (!llvm::all_of(Values, IsAstray))
        std::erase_if(Values, IsAstray);
      if (Embedded) {
        for (Alternative &Sites : Values)
          dropUntakenAdditions(Sites, *Embedded);
        // A list that the build filters is passed only in part.
        bool Whole = llvm::any_of(Values, [&](const Alternative &Sites) {
          return isPassed(Sites, *Embedded);
        });
        std::erase_if(Values, [&](const Alternative &Sites) {
          return Whole ? !isPassed(Sites, *Embedded)
                       : llvm::none_of(Sites, [&](const Site &One) {
                           return One.Means.Gives != Images{} &&
                                  isPassed(One, *Embedded);
                         });
        });
      }
      if (!Values.empty())
        Choices.push_back(std::move(Values));
    }
  }

  // Every value of every variable gets into one compilation at least.
  size_t Count = 1;
  for (const std::vector<Alternative> &Values : Choices)
    Count = std::max(Count, Values.size());
  // Planning a compilation holds each of its sites against all the others.
  constexpr uint64_t StepsPerPair = 20;
  for (size_t Index = 0; Index < Count; ++Index) {
    uint64_t Size = Passed.size() + Base.Sites.size();
    for (const std::vector<Alternative> &Values : Choices)
      Size += Values[std::min(Index, Values.size() - 1)].size();
    Work.spend(StepsPerPair * Size * Size);
  }
  std::vector<Compilation> Units(Count, Base);
  Images Foreign = Embedded.value_or(Images());
  for (auto [Index, Unit] : llvm::enumerate(Units)) {
    for (const std::vector<Alternative> &Values : Choices)
      for (const Site &Each : Values[std::min(Index, Values.size() - 1)])
        addSite(Unit.Sites, Each);
    settleArchitectures(Unit);
    for (const Site &Each : Unit.Sites)
      for (Arch Number : Each.Means.Needs) {
        Foreign.Binary.erase(Number);
        Foreign.Ptx.erase(Number);
      }
  }
  for (Compilation &Unit : Units)
    Unit.Foreign = Foreign;
  return Units;
}

/// Adds to \p Openings the places where \p Command is to get its first flag.
static void chooseOpenings(const CompileCommand &Command,
                           const std::vector<Opening> &Reached,
                           const std::vector<Opening> &Candidates,
                           std::vector<Opening> &Openings) {
  auto Take = [&](const Opening &New) {
    if (llvm::none_of(Openings, [&](const Opening &Each) {
          return Each.After == New.After;
        }))
      Openings.push_back(New);
  };
  auto InCommand = std::mem_fn(&Opening::inCommand);
  auto Variable = llvm::find_if_not(Reached, InCommand);
  // Separate compilation needs the flag when linking too.
  if (Variable == Reached.end() || Command.RelocatableDeviceCode ||
      Command.File.empty())
    Variable = llvm::find_if(Reached, InCommand);
  if (Variable == Reached.end())
    return;
  Take(*Variable);
  for (const Opening &Each : Candidates) {
    StringRef Line = Each.File->lineAt(Each.After->Place.Begin);
    bool IsOrigin =
        Variable->File->Generated && Each.File != Variable->File &&
        Each.File->Syntax.Kind == Family::Autotools && !Each.File->MayBeRead &&
        (InCommand(Each)
             ? Line == Variable->File->lineAt(Variable->After->Place.Begin)
             : Each.In->Variable == Variable->In->Variable);
    if (IsOrigin || (Command.RelocatableDeviceCode && !Command.File.empty() &&
                     InCommand(Each) && Each.File == Variable->File))
      Take(Each);
  }
}

void Survey::ask(const Project &Probed,
                 const std::vector<Opening> &Candidates) {
  std::set<std::pair<FlagList, Images>> Seen;
  std::set<const Word *> ServesFlagged;
  for (const CompileCommand &Command : Probed.Commands)
    if (Command.Embedded != Images{})
      for (size_t Index : markersIn(Command, OpeningMarker))
        ServesFlagged.insert(Candidates.at(Index).After);

  for (const CompileCommand &Command :
       llvm::concat<const CompileCommand>(Probed.Commands, Probed.Links)) {
    if (Command.RelocatableDeviceCode)
      add(Relocatable, Command.Embedded);
    FlagList Passed;
    for (size_t Index : markersIn(Command, FlagMarker))
      Passed.push_back(&Flags.at(Index));
    if (!Seen.emplace(Passed, Command.Embedded).second && !Passed.empty())
      continue;
    // A list of CMake's cannot be marked, so it is known by its numbers.
    std::vector<Compilation> Units;
    for (const Flag &List : Flags) {
      if (!List.isList() || List.Words.File->Syntax.Kind != Family::CMake ||
          Probed.Origin != CommandOrigin::CMake)
        continue;
      FlagList WithList = Passed;
      WithList.push_back(&List);
      Effort Work(List.Words.File->Path);
      for (Compilation &Unit : withValues(WithList, Command.Embedded, Work))
        if (Unit.Sites.size() > Passed.size() &&
            isPassed(List.Sites, Command.Embedded))
          Units.push_back(std::move(Unit));
    }
    if (Effort Work(Passed.empty() ? Command.File
                                   : Passed[0]->Words.File->Path);
        Units.empty())
      Units = withValues(Passed, Command.Embedded, Work);
    if (Command.Embedded != Images{} || !Units[0].Sites.empty()) {
      llvm::append_range(Active, Units);
      continue;
    }
    std::vector<Opening> Reached;
    for (size_t Index : markersIn(Command, OpeningMarker))
      if (!ServesFlagged.contains(Candidates.at(Index).After))
        Reached.push_back(Candidates[Index]);
    bool IsLink = Command.File.empty();
    (IsLink ? HasBareLinks : HasBareCommands) = true;
    chooseOpenings(Command, Reached, Candidates,
                   IsLink ? LinkOpenings : Openings);
  }
}

/// Sorts out what asking the build did not show: rules other than the default
/// one, and the files that a generated one came from.
void Survey::addUnasked(const std::vector<Compilation> &Followed,
                        const Project &Probed) {
  std::set<const Flag *> Reached;
  std::set<std::string> Cached;
  bool FromAutotools = false;
  for (const Compilation &Unit : Active) {
    Reached.insert(Unit.Flags.begin(), Unit.Flags.end());
    for (const Site &Each : Unit.Sites) {
      FromAutotools |= Each.Words.File->Syntax.Kind == Family::Autotools;
      if (Each.Words.File->Syntax.Read == readCMakeCache)
        Cached.insert(Each.Words.In->Variable);
    }
  }
  bool FromQMake = llvm::any_of(Files, [&](const BuildFile &File) {
    return File.Generated && Makefiles.contains(File.Path) &&
           StringRef(File.Text).contains("Generated by qmake");
  });
  auto IsActive = [&](const Compilation &Unit) {
    const Phrase &Last = Unit.Flags.back()->Words;
    if (Last.File->Syntax.Kind == Family::Autotools)
      return FromAutotools;
    if (Last.File->Syntax.Kind == Family::QMake)
      return FromQMake;
    if (Probed.Origin == CommandOrigin::CMake)
      return Last.File->Syntax.Read == readCMakePresets ||
             (Last.File->Syntax.Kind == Family::Shell && HasBareCommands &&
              Unit.Flags.back()->Kind == Form::CMake) ||
             (Cached.contains(Last.In->Variable) &&
              !Reached.contains(Unit.Flags.back()));
    return Makefiles.contains(Last.File->Path) &&
           llvm::any_of(Unit.Flags, [&](const Flag *Each) {
             return Each->Words.In->Kind == Statement::Command &&
                    !Each->Words.In->Conditional && !Reached.contains(Each);
           });
  };
  size_t Known = Active.size();
  for (const Compilation &Unit : Followed)
    (IsActive(Unit) ? Active : Inactive).push_back(Unit);
  // A preset or a script supplies what a plain configuration lacks.
  if (Probed.Origin == CommandOrigin::CMake && Active.size() > Known)
    HasBareCommands = false;
}

/// Returns whether the build answered.
bool Survey::probe(const Project &Loaded, const FileContents &Contents,
                   const std::vector<Compilation> &Followed,
                   const std::vector<Opening> &Candidates) {
  if (!wasAsked(Loaded) && Loaded.Origin != CommandOrigin::Database &&
      llvm::all_of(
          Files, [](const BuildFile &File) { return File.TemplateOf.empty(); }))
    return false;
  std::vector<Edit> Marks;
  for (auto [Index, Each] : llvm::enumerate(Flags))
    if (Each.Words.File->MayBeRead && !Each.isList())
      Marks.push_back(mark(Each, Index));
  for (auto [Index, Each] : llvm::enumerate(Candidates))
    if (Each.File->MayBeRead)
      Marks.push_back(mark(Each, Index));
  FileContents Marked = withEdits(Contents, Files, Marks);
  for (const BuildFile &File : Files) {
    // Any changed build file makes the build count for more than a database.
    if (File.MayBeRead && Marked.empty())
      Marked.emplace(File.Path, File.Text);
    if (!File.TemplateOf.empty())
      Marked.emplace(File.TemplateOf,
                     Marked.emplace(File.Path, File.Text).first->second);
  }
  Project Probed = askAgain(Loaded, Marked, Release);
  if (!wasAsked(Probed))
    return false;
  Makefiles = Probed.Makefiles;
  for (const BuildFile &File : Files)
    if (!File.TemplateOf.empty())
      Makefiles.insert(File.Path);
  ask(Probed, Candidates);
  addUnasked(Followed, Probed);
  return true;
}

/// Whether \p Unit is sure to name architectures, if only through variables.
static bool namesArchitectures(const Compilation &Unit) {
  // Apple's compilers have an -arch too.
  return !Unit.Sites.empty() || llvm::any_of(Unit.Flags, [](const Flag *Each) {
    return Each->Kind != Form::Architecture ||
           llvm::any_of(Each->Sources, [](const Flag::Source &Role) {
             return Role.Kind == Form::Fragment;
           });
  });
}

/// The names of the files that the makefiles' recipes mention.
static std::set<StringRef> scriptsRunBy(std::span<const BuildFile> Files) {
  std::set<StringRef> Names;
  for (const BuildFile &File : Files)
    for (const Statement &In : File.Body)
      if (File.Syntax.Kind == Family::Make && In.Kind == Statement::Command)
        for (const Word &Each : In.Words)
          Names.insert(llvm::sys::path::filename(Each.Text));
  return Names;
}

/// Makes active what the default build may reach of \p Unit.
void Survey::addDefaultPart(Compilation Unit, Effort &Work) {
  auto IsOff = [&](const Phrase &Words) { return isPassedOver(Words, Work); };
  if (std::ranges::none_of(Unit.Flags, IsOff, &Flag::Words)) {
    if (std::ranges::none_of(Unit.Sites, IsOff, &Site::Words))
      return Active.push_back(std::move(Unit));
    llvm::append_range(Active, withValues(Unit.Flags, std::nullopt, Work,
                                          /*DefaultOnly=*/true));
  }
  Inactive.push_back(std::move(Unit));
}

/// Where no build can be asked, the first that names architectures counts, with
/// the scripts that make runs.
void Survey::chooseBuilds(std::vector<Compilation> Followed,
                          const std::vector<Opening> &Candidates) {
  auto FileOf = [](const Compilation &Unit) -> const BuildFile & {
    return *Unit.Flags.back()->Words.File;
  };
  std::set<Family> Named;
  for (const Compilation &Unit : Followed)
    if (namesArchitectures(Unit))
      Named.insert(FileOf(Unit).Syntax.Kind);
  std::set<StringRef> Scripts = scriptsRunBy(Files);
  std::map<const BuildFile *, Effort> Work;
  for (Compilation &Unit : Followed) {
    const BuildFile &File = FileOf(Unit);
    bool Counts = !Named.empty() &&
                  (File.Syntax.Kind == *Named.begin() ||
                   (!File.MayBeRead && File.Syntax.Kind != Family::Autotools &&
                    Scripts.contains(llvm::sys::path::filename(File.Path))));
    if (Counts)
      addDefaultPart(std::move(Unit),
                     Work.try_emplace(&File, File.Path).first->second);
    else
      Inactive.push_back(std::move(Unit));
  }
  HasBareCommands = Active.empty();
  if (HasBareCommands)
    llvm::copy_if(Candidates, std::back_inserter(Openings),
                  [](const Opening &Each) {
                    return Each.inCommand() &&
                           (Each.File->Syntax.Kind != Family::Autotools ||
                            Each.File->Syntax.Read == readMake);
                  });
}

Survey::Survey(const Project &Loaded, const FileContents &Contents,
               const Toolkit *Release)
    : Files(readBuildFiles(Loaded, Contents)), Release(Release) {
  for (const BuildFile &File : Files)
    llvm::append_range(Flags, findFlags(File));
  std::vector<Compilation> Followed;
  for (const BuildFile &File : Files)
    llvm::append_range(Followed, follow(File));
  std::vector<Opening> Candidates = findOpenings(Files);
  // Nothing then tells which of the builds the user runs.
  bool HasRival =
      Loaded.CudaWasOff && Loaded.Origin == CommandOrigin::CMake &&
      llvm::any_of(Followed, [](const Compilation &Unit) {
        Family Kind = Unit.Flags.back()->Words.File->Syntax.Kind;
        return (Kind == Family::Make || Kind == Family::Autotools) &&
               namesArchitectures(Unit);
      });
  Asked = !HasRival && probe(Loaded, Contents, Followed, Candidates);
  if (!Asked)
    chooseBuilds(std::move(Followed), Candidates);
}

} // namespace smfit
