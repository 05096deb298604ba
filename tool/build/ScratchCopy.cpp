#include "tool/build/ScratchCopy.h"

#include "tool/build/SourceTree.h"
#include "tool/system/Letters.h"
#include "transforms/support/Embedded.h"

#include "llvm/ADT/StringExtras.h"

#include <unistd.h>

namespace smfit {

using llvm::StringRef;
using namespace std::chrono_literals;

EmbeddedFiles standInFiles();

static constexpr std::chrono::seconds TimeLimit = 120s;
static constexpr uintmax_t LargestData = 256 << 10;
/// Of a folder outside the project that a link leads to.
static constexpr size_t MostLinkedEntries = 2000;

/// \p Text with \p To wherever it names one of the folders \p Names.
static std::string
replaceFolders(StringRef Text,
               const std::set<std::string, std::greater<>> &Names,
               StringRef To) {
  std::string Result;
  size_t Done = 0;
  for (size_t At = 0; (At = Text.find('/', At)) != StringRef::npos; ++At) {
    // An option such as -I may come before a path; more path may not.
    StringRef Before = Text.take_front(At);
    StringRef Word = Before.substr(Before.find_last_of(" \t\n\"'=:;,(") + 1);
    if (At < Done || Word.contains('/') ||
        !(Word.empty() || Word.starts_with("-") || Word.ends_with(">")))
      continue;
    for (const std::string &Name : Names) {
      StringRef Rest = Text.substr(At);
      if (Rest.consume_front(Name) &&
          (Rest.empty() || !isFileNameLetter(Rest[0]))) {
        Result += Text.slice(Done, At);
        Result += To;
        Done = At + Name.size();
        break;
      }
    }
  }
  return Result += Text.substr(Done);
}

ScratchCopy::ScratchCopy(fs::path UserRoot, const FileContents &Changes,
                         const Toolkit *Release)
    : Root(std::move(UserRoot)), Release(Release),
      Age(fs::file_time_type::clock::now() - 1h),
      Deadline(std::chrono::steady_clock::now() + TimeLimit) {
  // Few makefiles can bear a space in their folder's name.
  std::string Plain = Root;
  std::ranges::replace_if(
      Plain, [](char Each) { return Each != '/' && !isFileNameLetter(Each); },
      '_');
  CopyRoot = normalPath((Folder.path() / "tree").concat(Plain));

  findFormerRoots();
  copyTree(Root, SIZE_MAX);
  for (const auto &[File, Text] : Changes) {
    std::error_code IsNew;
    fs::perms Mode = fs::status(File, IsNew).permissions();
    place(File, Text, IsNew ? fs::perms::none : Mode);
  }
  writeStandIn();
}

/// A tree that was configured through a link, or moved since, has the old name
/// in its makefiles.
void ScratchCopy::findFormerRoots() {
  RootNames = {Root};
  if (const char *Current = std::getenv("PWD"))
    if (fs::path Name =
            normalPath(Current / Root.lexically_relative(fs::current_path()));
        fs::weakly_canonical(Name) == Root)
      RootNames.insert(Name);
  if (fs::is_regular_file(Root / "config.status")) {
    std::string Text = readFile(Root / "config.status");
    RootNames.insert(
        StringRef(Text).split("\nac_pwd='").second.split('\'').first.str());
  }
  RootNames.erase("");
  RootNames.erase("/");
}

void ScratchCopy::copyTree(const fs::path &From, size_t MostEntries) {
  fs::create_directories(toCopy(From));
  walkTree(From, [&](const fs::directory_entry &Entry) {
    if (Entry.path() == Folder.path() || holds(Entry.path()))
      return true;
    if (Entry.is_symlink())
      copyLink(Entry);
    else if (Entry.is_directory())
      fs::create_directories(toCopy(Entry));
    else if (Entry.is_regular_file())
      copyFile(Entry);
    return --MostEntries > 0;
  });
}

void ScratchCopy::copyLink(const fs::path &Link) {
  std::error_code Error;
  fs::path Target = fs::canonical(Link, Error);
  if (Error)
    return;
  if (!isWithin(Target, Root) && !fs::exists(toCopy(Target))) {
    if (fs::is_regular_file(Target))
      copyFile(Target);
    else if (fs::is_directory(Target) && isWithin(Link, Root))
      copyTree(Target, MostLinkedEntries);
  }
  fs::create_symlink(toCopy(Target), toCopy(Link), Error);
}

void ScratchCopy::copyFile(const fs::path &File) {
  StringRef Name = File.native();
  Name = Name.rsplit('/').second;
  fs::perms Mode = fs::status(File).permissions();
  bool IsProgram = (Mode & fs::perms::owner_exec) != fs::perms::none;
  bool Matters = fs::file_size(File) <= LargestData || isSourceFile(File) ||
                 Name.contains_insensitive("make") || Name.ends_with(".mk") ||
                 (IsProgram && fs::file_size(File) <= 8 * LargestData);
  bool Readable = access(File.c_str(), R_OK) == 0;
  place(File, Matters && Readable ? readFile(File) : "", Mode);
}

void ScratchCopy::place(const fs::path &File, std::string Text,
                        fs::perms Mode) {
  fs::path Copy = toCopy(File);
  bool IsSource = isSourceFile(File);
  if (!IsSource && !StringRef(Text).contains('\0') &&
      llvm::any_of(RootNames, [&](const std::string &Name) {
        return StringRef(Text).contains(Name);
      }))
    Text = replaceFolders(Text, RootNames, CopyRoot.native());
  writeFile(Copy, Text);
  fs::permissions(Copy, Mode | fs::perms::owner_read | fs::perms::owner_write);
  // A .cu file is the older, so that a rule which copies it shows itself.
  fs::last_write_time(Copy, Age + (!IsSource                   ? 0min
                                   : File.extension() == ".cu" ? 1min
                                                               : 2min));
}

void ScratchCopy::writeStandIn() {
  for (const EmbeddedFile &File : standInFiles())
    writeFile(standInToolkit() / File.Path, File.Text);
  fs::permissions(standInToolkit() / "bin/nvcc", fs::perms::owner_all);

  const char *Path = std::getenv("PATH");
  Environment = {{"PATH", (standInToolkit() / "bin:").string() +
                              (Path ? Path : "/usr/bin:/bin")},
                 {"LC_ALL", "C"},
                 {"MAKEFLAGS", ""},
                 {"MFLAGS", ""},
                 {"MAKELEVEL", "0"},
                 {"SMFIT_NVCC_RELEASE",
                  (Release ? *Release : toolkits().back()).Version.str()}};
  if (std::optional<fs::path> Installed = findToolkit(); Installed && !Release)
    Environment["SMFIT_INSTALLED_NVCC"] = *Installed / "bin/nvcc";
  // A variable such as PROJECT_HOME must lead to the copy too.
  for (char **Each = environ; *Each; ++Each)
    if (auto [Name, Value] = StringRef(*Each).split('=');
        Value.starts_with("/") && Name != "HOME")
      if (std::string Moved =
              replaceFolders(Value, RootNames, CopyRoot.native());
          Moved != Value)
        Environment.emplace(Name, Moved);
}

fs::path ScratchCopy::toCopy(const fs::path &Path) const {
  return normalPath(CopyRoot / Path.lexically_relative(Root));
}

bool ScratchCopy::holds(const fs::path &Path) const {
  return isWithin(Path, Folder.path() / "tree");
}

std::string ScratchCopy::toUser(const fs::path &Path) const {
  return normalPath(
      holds(Path) ? Root / Path.lexically_normal().lexically_relative(CopyRoot)
                  : Path);
}

CompileCommand ScratchCopy::toUser(CompileCommand Command) const {
  Command.File = toUser(Command.File);
  for (std::vector<std::string> *Paths :
       {&Command.IncludeDirs, &Command.SystemIncludeDirs,
        &Command.ForcedIncludes}) {
    std::erase_if(*Paths, [&](const std::string &Path) {
      return isWithin(Path, standInToolkit());
    });
    for (std::string &Path : *Paths)
      Path = toUser(Path);
  }
  for (MacroOption &Macro : Command.Macros)
    if (Macro.Value)
      Macro.Value = replaceFolders(*Macro.Value, {CopyRoot}, Root.native());
  return Command;
}

bool ScratchCopy::supply(const fs::path &Missing) {
  fs::path Original = toUser(Missing);
  if (!holds(Missing) || fs::exists(normalPath(Missing)) ||
      !fs::is_regular_file(Original))
    return false;
  copyFile(Original);
  return true;
}

ProcessResult
ScratchCopy::run(std::vector<std::string> Arguments, const fs::path &Directory,
                 std::map<std::string, std::string> Exported) const {
  auto Left = std::chrono::duration_cast<std::chrono::seconds>(
      Deadline - std::chrono::steady_clock::now());
  if (Left <= 0s)
    return {.Status = 1, .TimedOut = true};
  Exported.insert(Environment.begin(), Environment.end());
  Command What{.Arguments = std::move(Arguments),
               .Directory = Directory,
               .Environment = std::move(Exported),
               .TimeLimit = Left};
  What.Environment["PWD"] = Directory;
  // A compiler that is killed leaves its temporary files.
  TemporaryFolder Temporary;
  What.Environment["TMPDIR"] = Temporary.path();
  return runProcess(What);
}

FileContents ScratchCopy::generatedSources() const {
  FileContents Generated;
  for (const std::string &File : listTree(CopyRoot))
    if (isSourceFile(File) && !fs::exists(toUser(File)) &&
        fs::last_write_time(File) > Age + 2min)
      Generated[toUser(File)] = readFile(File);
  return Generated;
}

} // namespace smfit
