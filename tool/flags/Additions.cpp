#include "tool/flags/Additions.h"

#include "tool/flags/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace smfit {

using llvm::StringRef;

/// Puts \p Edits, which bring the first flags, in \p File.
static std::vector<Edit> placed(const BuildFile &File, std::vector<Edit> Edits,
                                const Choice &Wanted,
                                std::vector<Note> &Notes) {
  for (Edit &Each : Edits) {
    Each.File = File.Path;
    if (!File.Generated)
      Notes.push_back({File.locate(Each.Offset),
                       "adds " + describe(Wanted.fresh()) +
                           ", where no flag named an architecture"});
  }
  return Edits;
}

/// The edits that give flags to commands which have none.
static std::vector<Edit> introduce(const Survey &Found, const Choice &Wanted,
                                   std::vector<Note> &Notes) {
  std::vector<Edit> Edits;
  auto Add = [&](const BuildFile &File, std::vector<Edit> New) {
    llvm::append_range(Edits, placed(File, std::move(New), Wanted, Notes));
  };
  std::set<Family> Present;
  for (const Opening &Each : Found.Openings)
    Present.insert(Each.File->Syntax.Kind);
  for (const BuildFile &File : Found.Files)
    if (File.Syntax.Introduce &&
        (!Found.Asked ||
         (File.Syntax.Kind == Family::CMake && Found.Makefiles.empty())) &&
        !File.Syntax.Introduce(File.Text, Wanted.fresh()).empty())
      Present.insert(File.Syntax.Kind);
  if (Present.empty())
    return {};

  std::string Flags = " " + llvm::join(flagsFor(Wanted.fresh()), " ");
  for (const Opening &Each : Found.Openings)
    if (Found.Asked || Each.File->Syntax.Kind == *Present.begin())
      Add(*Each.File, {{.Offset = Each.offset(), .Text = Flags}});
  for (const BuildFile &File : Found.Files)
    if (File.Syntax.Introduce && File.Syntax.Kind == *Present.begin())
      Add(File, File.Syntax.Introduce(File.Text, Wanted.fresh()));
  return Edits;
}

/// A project may keep a CMake build beside the one that names architectures.
/// Unless one is configured, nothing tells which of them the user runs.
static std::vector<Edit> introduceInSecondBuild(const Project &Loaded,
                                                const Survey &Found,
                                                const Choice &Wanted,
                                                std::vector<Note> &Notes) {
  // CMake's CUDA language came with CUDA 8.
  if (Found.Asked || Wanted.images().empty() ||
      Wanted.release()->Version.Major < 8 ||
      llvm::any_of(
          Found.Flags,
          [](const Flag &Each) {
            return Each.Words.File->Syntax.Kind == Family::CMake;
          }))
    return {};
  auto Lists = std::ranges::find(
      Found.Files, (Loaded.Root / "CMakeLists.txt").native(), &BuildFile::Path);
  return Lists == Found.Files.end()
             ? std::vector<Edit>()
             : placed(*Lists, introduceInCMake(Lists->Text, Wanted.fresh()),
                      Wanted, Notes);
}

/// Builds that take their list from `nvcc --help` with a pattern of two digits
/// find compute_10 in compute_100.
static std::vector<Edit> widenPatterns(const Survey &Found,
                                       const Choice &Wanted,
                                       std::vector<Note> &Notes) {
  static const llvm::Regex TwoDigits(
      "(--help|--list-gpu).*(sm|compute)_(\\[+0-9\\]+){2}([\"' ])");
  std::vector<Edit> Edits;
  if (!Wanted.release() || *Wanted.release()->Archs.rbegin() < 100)
    return Edits;
  for (const BuildFile &File : Found.Files)
    for (StringRef Line : llvm::split(File.Text, '\n'))
      if (llvm::SmallVector<StringRef> Parts; Line.contains("0-9]") &&
                                              !Line.ltrim().starts_with("#") &&
                                              TwoDigits.match(Line, &Parts)) {
        size_t At = placeOf(Parts[4], File.Text).Begin;
        Edits.push_back({File.Path, At, 0, "*"});
        if (!File.Generated)
          Notes.push_back(
              {File.locate(At),
               "reads nvcc's architectures whole; with two digits, "
               "compute_100 became compute_10, which nvcc rejects"});
      }
  return Edits;
}

std::vector<Edit> addWhatIsMissing(const Project &Loaded, const Survey &Found,
                                   const Choice &Wanted,
                                   std::vector<Note> &Notes) {
  std::vector<Edit> Edits = widenPatterns(Found, Wanted, Notes);
  if (!Found.HasBareCommands)
    llvm::append_range(Edits,
                       introduceInSecondBuild(Loaded, Found, Wanted, Notes));
  else if (!Wanted.accepts({}))
    llvm::append_range(Edits, introduce(Found, Wanted, Notes));
  return Edits;
}

std::vector<Edit> completeLinks(const Survey &Found, const Choice &Wanted,
                                std::vector<Note> &Notes) {
  std::vector<Edit> Edits;
  if (Wanted.accepts({}) || !Wanted.accepts(Found.Relocatable))
    return Edits;
  std::string Flags = " " + llvm::join(flagsFor(Found.Relocatable), " ");
  for (const Opening &Each : Found.LinkOpenings) {
    Edits.push_back({Each.File->Path, Each.offset(), 0, Flags});
    if (!Each.File->Generated)
      Notes.push_back({Each.File->locate(Each.offset()),
                       "adds " + describe(Found.Relocatable) +
                           " to a link of device code, which would leave the "
                           "kernels out"});
  }
  return Edits;
}

} // namespace smfit
