#include "tool/validate/Kit.h"

#include "tool/build/Project.h"
#include "tool/system/Digest.h"
#include "tool/system/NewFolder.h"
#include "tool/system/Process.h"
#include "tool/validate/Validate.h"
#include "transforms/support/Embedded.h"
#include "transforms/support/InputError.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {

EmbeddedFiles kitFiles();

/// As the recorder reads them.
static std::string launchLimits(std::optional<Arch> Target) {
  const Capability *Limits = Target ? findCapability(*Target) : nullptr;
  if (!Limits)
    return "";
  return llvm::formatv("{0} {1:$[ ]} {2:$[ ]} {3}", Limits->MaxThreadsPerBlock,
                       llvm::iterator_range(Limits->MaxBlock),
                       llvm::iterator_range(Limits->MaxGrid),
                       Limits->SharedOptInMax - (Limits->ParametersInShared
                                                     ? Limits->SharedSystemBytes
                                                     : 0));
}

static std::string outputFinder(std::span<const std::string> Globs) {
  std::vector<std::string> Tests;
  for (const std::string &Glob : Globs)
    for (const char *Below : {"", "/*"})
      Tests.push_back("-path " +
                      shellQuote("./" + outputPattern(Glob) + Below));
  if (Tests.empty())
    return "find_outputs() { :; }\n";
  return "find_outputs() { find . -type f \\( " + llvm::join(Tests, " -o ") +
         " \\) \"$@\"; }\n";
}

static std::string buildCommand(const ValidationRequest &Request, Role Which) {
  if (Request.Build)
    return *Request.Build;
  const fs::path &Root = Request.variant(Which)->Root;
  if (std::optional<std::string> Own = defaultBuildCommand(Root))
    return *Own;
  throw InputError(
      "'" + Root.string() +
      "' has no build that smfit knows; give one with --build CMD");
}

static std::string setting(const std::string &Name, std::string_view Value) {
  return Name + "=" + shellQuote(Value) + "\n";
}

static std::string setting(const std::string &Name,
                           std::optional<unsigned> Value) {
  return setting(Name, Value ? std::to_string(*Value) : "");
}

std::string stageKit(const ValidationRequest &Request,
                     std::span<const Role> Roles, const fs::path &Folder,
                     std::optional<unsigned> Patience) {
  if (Request.Runs.empty())
    throw InputError("say how to run the program, with --run CMD");
  std::string Identity;
  auto Write = [&](const std::string &Name, const std::string &Text) {
    writeFile(Folder / Name, Text);
    Identity += digestOf(Text);
  };

  KitDescription Kit = {.Runs = Request.Runs,
                        .Compare = Request.Compare,
                        .Ignore = Request.Ignore,
                        .Tolerance = Request.Tolerance,
                        .Target = Request.Target};
  // The marker comes first, so that a kit inside its project is left out of it.
  writeFile(Folder / KitMarker, "");
  std::vector<std::string> Names;
  std::string NamedNvcc;
  for (Role Which : Roles) {
    std::string Name = roleName(Which);
    StagedTree Tree = stageTree(Request, Which, Folder / Name);
    // A reference that is the port itself would always agree with it.
    if (Which == Role::Reference && Kit.Trees.contains(Role::Ported) &&
        Kit.Trees[Role::Ported] == Tree.Sources) {
      fs::remove_all(Folder / Name);
      continue;
    }
    Names.push_back(Name);
    Kit.Trees[Which] = std::move(Tree.Sources);
    if (NamedNvcc.empty())
      NamedNvcc = Tree.NamedNvcc;
    writeFile(Folder / (Name + ".prepare"), Tree.Preparation);
    Write("commands/build-" + Name,
          stageCommand(Request, buildCommand(Request, Which)) + "\n");
  }
  for (const auto &[Index, Run] : llvm::enumerate(Request.Runs))
    Write("commands/run-" + std::to_string(Index + 1),
          stageCommand(Request, Run) + "\n");

  // The baselines run first: they set the time that the port gets.
  std::ranges::stable_partition(
      Names, [](const std::string &Name) { return Name != "ported"; });
  Write("settings.sh",
        setting("trees", llvm::join(Names, " ")) +
            setting("runs", Request.Runs.size()) +
            setting("target", Request.Target) +
            setting("launch_limits", launchLimits(Request.Target)) +
            setting("time_limit", Request.TimeLimit) +
            setting("patience", Patience) + setting("named_nvcc", NamedNvcc) +
            outputFinder(Request.Compare) +
            (Request.OutputLimit ? setting("output_limit", Request.OutputLimit)
                                 : ""));
  Write(std::string(KitMarker), describeKit(Kit));
  for (const EmbeddedFile &File : kitFiles())
    writeFile(Folder / File.Path, File.Text);
  fs::permissions(Folder / "run.sh",
                  fs::perms::owner_exec | fs::perms::group_exec |
                      fs::perms::others_exec,
                  fs::perm_options::add);
  return digestOf(Identity);
}

static void seal(const fs::path &Kit, const std::string &Tree) {
  if (!fs::exists(Kit / Tree))
    return;
  ProcessResult Sums = runProcess(
      {.Arguments = {"sh", Kit / "support/checksums.sh", Kit / Tree}});
  if (Sums.Status != 0)
    throw InputError("cannot read the kit back: " + Sums.Errors);
  writeFile(Kit / (Tree + ".cksum"), Sums.Output);
}

void writeKit(const ValidationRequest &Request, const fs::path &Folder) {
  checkRequest(Request);
  NewFolder Made(Folder);
  std::vector Roles = {Role::Original, Role::Ported};
  if (Request.Reference)
    Roles.push_back(Role::Reference);
  stageKit(Request, Roles, Folder);
  for (Role Which : Roles)
    seal(fs::absolute(Folder), roleName(Which));
  Made.keep();
}

} // namespace smfit
