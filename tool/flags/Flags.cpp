#include "tool/flags/Flags.h"

#include "tool/build/SourceTree.h"
#include "tool/flags/Additions.h"
#include "tool/flags/AllowedValues.h"
#include "tool/flags/Definitions.h"
#include "tool/flags/Plan.h"
#include "tool/flags/Settings.h"
#include "tool/flags/Words.h"
#include "transforms/support/Lists.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

using llvm::StringRef;

/// One edit may uncover another: a value that it shadowed, a branch it turns.
static constexpr int MostRounds = 3;

/// Whether the architectures are known from the build's own commands.
static bool isObserved(const Survey &Found) {
  return Found.Asked &&
         (Found.Active.empty() ||
          llvm::any_of(Found.Active, [](const Compilation &Unit) {
            return Unit.Embedded.has_value();
          }));
}

static Images embeddedBy(const Survey &Found) {
  Images All;
  bool Observed = isObserved(Found);
  for (const Compilation &Unit : Found.Active) {
    add(All, Unit.Embedded.value_or(Images()));
    if (!Observed)
      for (const Site &Each : Unit.Sites)
        add(All, Each.Means.Gives);
  }
  return All;
}

static Images embeddedBy(const Project &Loaded) {
  Images All;
  for (const CompileCommand &Command : Loaded.Commands)
    add(All, Command.Embedded);
  return All;
}

FlagListing listFlags(const Project &Loaded, const Toolkit *Release) {
  Survey Found(Loaded, {}, Release);
  FlagListing Result{embeddedBy(Found), isObserved(Found)};
  std::map<Location, FlagLine> Lines;
  auto List = [&](const Compilation &Unit, bool Active) {
    auto Add = [&](const Phrase &Words) {
      Lines.try_emplace(Words.where(), Words.where(),
                        Words.File->lineAt(Words.Last->Place.Begin).str(),
                        Active, Words.File->Generated);
    };
    for (const Site &Each : Unit.Sites)
      Add(Each.Words);
    for (const Flag *Each : Unit.Flags)
      if (!Unit.Sites.empty() || Active)
        Add(Each->Words);
  };
  for (const Compilation &Unit : Found.Active)
    List(Unit, true);
  for (const Compilation &Unit : Found.Inactive)
    List(Unit, false);
  llvm::append_range(Result.Lines, llvm::make_second_range(Lines));

  if (Loaded.Origin == CommandOrigin::Database && !Found.Asked) {
    Result.Asked = true;
    Result.Embedded = embeddedBy(Loaded);
  }
  return Result;
}

/// One note for each statement that a person wrote.
static void explain(const Plan &Changes, std::vector<Note> &Notes) {
  struct Summary {
    Location Where;
    std::map<std::string, std::set<std::string>> Removed;
    Images Added;
  };
  bool AllGenerated =
      llvm::all_of(llvm::make_first_range(Changes),
                   [](const Phrase &Each) { return Each.File->Generated; });
  std::map<const Statement *, Summary> Summaries;
  for (const auto &[Words, Entry] : Changes) {
    if (Words.File->Generated && !AllGenerated)
      continue;
    Summary &Into =
        Summaries.try_emplace(Words.In, Words.where()).first->second;
    add(Into.Added, Entry.Adds);
    if (!Entry.Objection)
      continue;
    std::set<std::string> &Names = Into.Removed[*Entry.Objection];
    for (Arch Number : Entry.Of.Means.Needs)
      Names.insert(archName(Number));
    if (Entry.Of.Means.Needs.empty())
      Names.insert(Entry.Of.Value);
  }
  for (const Summary &Each : llvm::make_second_range(Summaries)) {
    std::vector<std::string> Parts;
    if (Each.Added != Images{})
      Parts.push_back("adds " + describe(Each.Added));
    for (const auto &[Why, Names] : Each.Removed)
      Parts.push_back("removes " + llvm::join(Names, ", ") + " (" + Why + ")");
    if (!Parts.empty())
      Notes.push_back({Each.Where, llvm::join(Parts, "; ")});
  }
}

/// Takes out the edits to files outside the project, and tells them instead.
static void tellForeignEdits(const Project &Loaded, const Survey &Found,
                             std::vector<Edit> &Edits,
                             std::vector<Note> &Manual) {
  for (const BuildFile &File : Found.Files) {
    if (isWithin(File.Path, Loaded.Root))
      continue;
    auto Own = std::ranges::stable_partition(
        Edits, [&](const Edit &Each) { return Each.File != File.Path; });
    if (Own.empty())
      continue;
    size_t Begin = lineStart(File.Text, std::ranges::min(Own).Offset);
    Edit Last = std::ranges::max(Own);
    size_t Tail =
        File.Text.size() - lineEnd(File.Text, Last.Offset + Last.Length);
    std::string New = File.edited({Own.begin(), Own.end()});
    Manual.push_back({File.locate(Begin),
                      "this file lies outside the project; make it read: " +
                          StringRef(New).drop_back(Tail).substr(Begin).str()});
    Edits.erase(Own.begin(), Own.end());
  }
}

static bool lacksFlags(const Survey &Found, const Choice &Wanted) {
  return (Found.HasBareCommands || Found.HasBareLinks) && !Wanted.accepts({});
}

static bool isSatisfied(const Survey &Found, const Choice &Wanted) {
  return !lacksFlags(Found, Wanted) &&
         llvm::all_of(Found.Active, [&](const Compilation &Unit) {
           return !Unit.Embedded || Wanted.accepts(*Unit.Embedded);
         });
}

/// Whether the build has values of its own for the variable \p Name: numbers,
/// or what a loop runs over.
static bool isInternal(const std::string &Name, const Survey &Found) {
  for (const BuildFile &File : Found.Files) {
    std::set<std::string> Loops;
    for (const Statement &In : File.Body) {
      if (In.Kind == Statement::Loop)
        Loops.insert(In.Variable);
      if (In.Variable == Name &&
          (llvm::any_of(Loops,
                        [&](const std::string &Each) {
                          return Each == Name || In.reads(Each);
                        }) ||
           llvm::any_of(In.Words, [](const Word &Each) {
             return readValue(Form::Fragment, Each.Text).has_value();
           })))
        return true;
    }
  }
  return Name == "ENV" || Name.starts_with("CMAKE_MATCH_") ||
         llvm::isDigit(Name[0]);
}

/// Names the variable that the user can set, if the flags are made from one.
static std::string adviceOnValues(const Compilation &Unit, const Survey &Found,
                                  const Choice &Wanted) {
  for (const Flag *Each : Unit.Flags)
    for (const Flag::Source &Role : Each->Sources)
      if (Wanted.images().size() == 1 && !isInternal(Role.Variable, Found))
        return "give `" + Role.Variable + "` the value `" +
               spell(Role.Kind, Wanted.images().begin()->second) + "`";
  return Wanted.advice();
}

/// Says what editing could not settle, and what was left alone on purpose.
static void noteRemainder(const Project &Loaded, const Survey &Found,
                          const Choice &Wanted, FlagFix &Fix) {
  std::string Advice = Wanted.advice();
  for (const Compilation &Unit : Found.Active) {
    Location Where =
        Unit.Flags.empty() ? Location() : Unit.Flags[0]->Words.where();
    if (Unit.Embedded && !Wanted.accepts(*Unit.Embedded))
      Fix.Manual.push_back(
          {Where, "the build passes " + describe(*Unit.Embedded) +
                      " from a place that cannot be edited, such "
                      "as a command's output or the environment; " +
                      Advice});
    else if (!Unit.Embedded && Unit.Sites.empty() && !Found.Asked &&
             !Unit.Flags[0]->Words.File->Generated)
      Fix.Explanations.push_back(
          {Where, "these flags are computed when the build runs, and were not "
                  "checked; " +
                      adviceOnValues(Unit, Found, Wanted)});
    else if (!Unit.Embedded && !Unit.Sites.empty() &&
             !planChanges({&Unit, 1}, Wanted).empty())
      Fix.Manual.push_back({Where, "this could not be edited; " + Advice});
  }
  if (lacksFlags(Found, Wanted))
    (Found.Asked ? Fix.Manual : Fix.Explanations)
        .push_back({{},
                    "found no place in a build file for an architecture "
                    "flag; " +
                        Advice});
  if (!Found.Asked && Found.Active.empty())
    for (const CompileCommand &Command : Loaded.Commands)
      if (Command.Embedded != Images{} && !Wanted.accepts(Command.Embedded))
        Fix.Manual.push_back({{},
                              "no build file sets " +
                                  describe(Command.Embedded) + "; " + Advice});

  std::set<Location> Left;
  for (const Compilation &Unit : Found.Inactive)
    for (const Site &Each : Unit.Sites)
      if (Wanted.objection(Each.Means))
        Left.insert(Each.Words.where());
  if (!Left.empty())
    Fix.Explanations.push_back(
        {*Left.begin(), "left alone, as the default build does not use it; "
                        "`smfit flags` lists all such lines as unused"});
}

/// Notes the builds that were only read, and what is odd about changed files.
static void noteFiles(const Survey &Found, FlagFix &Fix) {
  auto Read = [&](const BuildFile &File) {
    if (!Found.Asked && !File.Generated)
      Fix.Unasked.emplace(File.Syntax.Kind, File.Path);
  };
  for (const BuildFile &File : Found.Files) {
    if (Found.Asked && !File.TemplateOf.empty())
      Fix.Explanations.push_back(
          {{File.Path},
           "make was asked with this in the place of " +
               fs::path(File.TemplateOf).filename().string() +
               "; copy it there before you build"});
    if (!Fix.Changes.contains(File.Path))
      continue;
    Read(File);
    if (File.LacksLineFeeds &&
        !llvm::is_contained({Family::Meson, Family::Python, Family::MSBuild},
                            File.Syntax.Kind))
      Fix.Explanations.push_back({{File.Path},
                                  "its lines end in carriage returns alone; "
                                  "save it with line feeds before you build"});
    if (File.Utf16)
      Fix.Explanations.push_back({{File.Path},
                                  File.Syntax.Kind == Family::MSBuild
                                      ? "stays UTF-16, as its patch is"
                                      : "stays UTF-16, as its patch is; save "
                                        "it as UTF-8 before you build"});
  }
  for (const Compilation &Unit : Found.Active)
    if (!Unit.Flags.empty())
      Read(*Unit.Flags.back()->Words.File);
  // Where reading found nothing, the build may still tell.
  for (const BuildFile &File : Found.Files)
    if (Fix.Unasked.empty() &&
        llvm::is_contained({Family::Meson, Family::Python, Family::QMake},
                           File.Syntax.Kind))
      Read(File);
}

static void noteImages(const Choice &Wanted, std::vector<Note> &Notes) {
  for (const auto &[Target, Best] : Wanted.images())
    if (Best.Number != Target)
      Notes.push_back(
          {{},
           "CUDA " + Wanted.release()->Version.str() + " does not know " +
               archName(Target) + ", which runs " +
               (Best.Binary
                    ? "the binary for " + archName(Best.Number)
                    : "PTX that its driver compiles at the first launch")});
}

/// Before sm_13, nvcc computes a double as a float.
static void noteDoubles(Images Before, const Choice &Wanted, FlagFix &Fix) {
  if (Before == Images{} && Wanted.release())
    Before.Ptx = {Wanted.release()->DefaultArch};
  auto Newest = [](const Images &Some) {
    return std::max(Some.Binary.empty() ? 0 : *Some.Binary.rbegin(),
                    Some.Ptx.empty() ? 0 : *Some.Ptx.rbegin());
  };
  if (Newest(Before) < 13 && Newest(Fix.Embedded) >= 13)
    Fix.Explanations.push_back(
        {{},
         "for " + archName(Newest(Before)) +
             " any double was computed as a float; now it is not, so "
             "results may differ"});
}

/// Whether the build is known to serve the targets as it stands.
static bool isSettled(const Survey &Found, const Choice &Wanted) {
  return isSatisfied(Found, Wanted) && Wanted.accepts(embeddedBy(Found)) &&
         planChanges(Found.Active, Wanted).empty();
}

/// A setting that the build offers for the purpose is the best place for the
/// targets, if filling it is all that it takes.
static std::vector<Edit> trySettings(const Project &Loaded,
                                     const FileContents &Contents,
                                     const Survey &Found, const Choice &Wanted,
                                     std::vector<Note> &Notes) {
  // Each try asks the build again.
  constexpr size_t MostTries = 3;
  std::vector<Filling> Fillings = fillEmptySettings(Found, Wanted);
  if (Fillings.empty() || isSettled(Found, Wanted))
    return {};
  for (const Filling &Each : llvm::ArrayRef(Fillings).take_front(MostTries)) {
    Survey Filled(Loaded, withEdits(Contents, Found.Files, Each.Edits),
                  Wanted.release());
    if (Filled.Asked == Found.Asked && isSettled(Filled, Wanted)) {
      Notes.push_back(Each.Explanation);
      return Each.Edits;
    }
  }
  return {};
}

/// Throws EditClash.
static FlagFix editBuildFiles(const Project &Loaded, const Choice &Wanted,
                              const FileContents &Earlier) {
  FlagFix Fix;
  FileContents Contents = Earlier;
  Images Before;
  FileContents FirstTexts;
  for (int Round = 0;; ++Round) {
    Survey Found(Loaded, Contents, Wanted.release());
    std::vector<Edit> Edits;
    if (Round == 0) {
      Before = embeddedBy(Found);
      Edits = trySettings(Loaded, Contents, Found, Wanted, Fix.Explanations);
    }
    if (Edits.empty() && Round < MostRounds) {
      Plan Changes = planChanges(Found.Active, Wanted);
      explain(Changes, Fix.Explanations);
      if (Round == 0) {
        Edits = keepNamesTrue(Changes, Found.Files);
        llvm::append_range(
            Edits, addWhatIsMissing(Loaded, Found, Wanted, Fix.Explanations));
      }
      llvm::append_range(Edits, editsFor(Changes));
      for (const BuildFile &File : Found.Files)
        llvm::append_range(
            Edits,
            allowNewDefaults(
                File,
                FirstTexts.try_emplace(File.Path, File.Text).first->second));
      if (Edits.empty())
        Edits = completeLinks(Found, Wanted, Fix.Explanations);
    }
    tellForeignEdits(Loaded, Found, Edits, Fix.Manual);
    if (Edits.empty()) {
      Fix.Confirmed = isObserved(Found) && isSatisfied(Found, Wanted);
      Fix.Embedded = embeddedBy(Found);
      noteFiles(Found, Fix);
      if (Fix.Manual.empty())
        noteRemainder(Loaded, Found, Wanted, Fix);
      break;
    }
    Contents = withEdits(std::move(Contents), Found.Files, Edits);
    for (const Edit &Each : Edits)
      Fix.Changes[Each.File] = Contents[Each.File];
  }
  for (std::vector<Note> *Notes : {&Fix.Explanations, &Fix.Manual})
    sortUnique(*Notes);
  noteImages(Wanted, Fix.Explanations);
  if (!Fix.Changes.empty())
    noteDoubles(Before, Wanted, Fix);
  return Fix;
}

FlagFix fixFlags(const Project &Loaded, const FlagRequest &Request,
                 const FileContents &Earlier) {
  FlagFix Fix;
  Choice Wanted(Request);
  if (Wanted.obstacle()) {
    Fix.Manual.push_back({{}, *Wanted.obstacle()});
    return Fix;
  }
  if (wasAsked(Loaded) && !Loaded.CudaWasOff &&
      llvm::all_of(llvm::make_first_range(Earlier), isSourceFile) &&
      llvm::all_of(
          llvm::concat<const CompileCommand>(Loaded.Commands, Loaded.Links),
          [&](const CompileCommand &Each) {
            return Wanted.accepts(Each.Embedded);
          })) {
    Fix.Confirmed = true;
    Fix.Embedded = embeddedBy(Loaded);
    return Fix;
  }
  try {
    return editBuildFiles(Loaded, Wanted, Earlier);
  } catch (const EditClash &Clash) {
    Fix.Manual.push_back(
        {Clash.Where, "this could not be edited; " + Wanted.advice()});
    return Fix;
  }
}

} // namespace smfit
