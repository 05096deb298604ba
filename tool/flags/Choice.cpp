#include "tool/flags/Choice.h"

#include "tool/build/NvccCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

/// Tegra's GPUs and the others do not run each other's binaries.
static bool isTegra(Arch Number) {
  return llvm::is_contained({32U, 53U, 62U, 72U, 87U, 101U}, Number);
}

static bool runsOn(Arch Binary, Arch Target) {
  return Binary == Target || (Binary / 10 == Target / 10 && Binary < Target &&
                              !isTegra(Binary) && !isTegra(Target));
}

/// A binary runs on later minor versions of its own major one.
static bool hasBinaryFor(const Images &Embedded, Arch Target) {
  return llvm::any_of(Embedded.Binary,
                      [&](Arch Each) { return runsOn(Each, Target); });
}

/// Also by PTX, which the driver compiles for any later GPU.
static bool serves(const Images &Embedded, Arch Target) {
  return hasBinaryFor(Embedded, Target) ||
         (!Embedded.Ptx.empty() && *Embedded.Ptx.begin() <= Target);
}

static std::optional<Image> bestImage(const Toolkit &Release, Arch Target) {
  for (Arch Each : llvm::reverse(Release.Archs))
    if (runsOn(Each, Target))
      return Image{Each, true};
  for (Arch Each : llvm::reverse(Release.Archs))
    if (Each < Target && !isTegra(Each))
      return Image{virtualArchFor(Each), false};
  return std::nullopt;
}

/// The fewest builds that together serve \p Targets, as options of smfit's.
static std::string buildsFor(const std::set<Arch> &Targets) {
  std::vector<std::set<Arch>> Groups(1);
  for (Arch Target : Targets) {
    std::set<Arch> Wider = Groups.back();
    Wider.insert(Target);
    if (!Groups.back().empty() && !newestToolkitFor(Wider))
      Groups.emplace_back();
    Groups.back().insert(Target);
  }
  std::vector<std::string> Builds;
  for (const std::set<Arch> &Group : Groups)
    if (const Toolkit *Release = newestToolkitFor(Group))
      Builds.push_back("`--target " +
                       llvm::join(llvm::map_range(Group, archName), ",") +
                       " --toolkit " + Release->Version.str() + "`");
  return (Builds.size() > 1 ? "keep one copy of the project for each of "
                            : "use ") +
         llvm::join(Builds, " and ");
}

Choice::Choice(FlagRequest Asked) : Request(std::move(Asked)) {
  if (Request.Targets.empty())
    return;
  if (!Request.Release)
    Request.Release = newestToolkitFor(Request.Targets);
  if (!Request.Release) {
    Obstacle = "no one toolkit compiles for all the targets; " +
               buildsFor(Request.Targets);
    return;
  }
  for (Arch Target : Request.Targets) {
    if (std::optional<Image> Found = bestImage(*Request.Release, Target))
      Best[Target] = *Found;
    else
      Obstacle = "CUDA " + Request.Release->Version.str() +
                 " cannot compile for " + archName(Target) + "; " +
                 buildsFor(Request.Targets);
  }
}

std::optional<std::string> Choice::objection(Arch Number) const {
  if (llvm::any_of(llvm::make_second_range(Best), [&](Image Each) {
        return Each.Number == Number || virtualArchFor(Each.Number) == Number;
      }))
    return std::nullopt;
  if (Request.Release && !Request.Release->Archs.contains(Number))
    return "CUDA " + Request.Release->Version.str() + " rejects it";
  if (auto Dropped = Request.Drop.find(Number); Dropped != Request.Drop.end())
    return Dropped->second;
  if (Request.Only && !Best.empty())
    return "--only keeps nothing but the targets";
  return std::nullopt;
}

std::optional<std::string> Choice::objection(const Meaning &Value) const {
  for (Arch Number : Value.Needs)
    if (std::optional<std::string> Why = objection(Number))
      return Why;
  if (!Value.Needs.empty())
    return std::nullopt;
  if (release() && !knows(*release(), Value))
    return "CUDA " + release()->Version.str() + " rejects it";
  if (!Value.IsAll && !Best.empty())
    return "it means the GPU of whichever machine builds";
  if (Request.Only || !Request.Drop.empty())
    return "it includes architectures that have to go";
  return std::nullopt;
}

std::vector<Image> Choice::missing(const Images &Embedded,
                                   bool Changing) const {
  std::vector<Image> Missing;
  for (const auto &[Target, Wanted] : Best) {
    bool Served = Wanted.Binary && (Changing || Request.Only)
                      ? hasBinaryFor(Embedded, Target)
                      : serves(Embedded, Target);
    if (Request.Only && Wanted.Binary)
      Served = Embedded.Binary.contains(Wanted.Number) ||
               Embedded.Binary.contains(virtualArchFor(Wanted.Number));
    if (!Served && !llvm::is_contained(Missing, Wanted))
      Missing.push_back(Wanted);
  }
  return Missing;
}

bool Choice::accepts(const Images &Embedded) const {
  if (Embedded == Images{})
    return llvm::all_of(llvm::make_first_range(Best), [&](Arch Target) {
      return Target == release()->DefaultArch;
    });
  auto IsWelcome = [&](Arch Number) { return !objection(Number); };
  return llvm::all_of(Embedded.Binary, IsWelcome) &&
         llvm::all_of(Embedded.Ptx, IsWelcome) &&
         llvm::all_of(missing(Embedded, false), [&](Image Each) {
           // A build that only ever makes PTX cannot be given a binary.
           return Embedded.Binary.empty() && Embedded.Ptx.contains(Each.Number);
         });
}

Images Choice::fresh() const {
  Images Wanted;
  for (Image Each : llvm::make_second_range(Best))
    add(Wanted, Each);
  if (Wanted.Ptx.empty() && !Wanted.Binary.empty())
    Wanted.Ptx.insert(virtualArchFor(*Wanted.Binary.rbegin()));
  return Wanted;
}

std::string Choice::advice() const {
  std::string Flags = llvm::join(flagsFor(fresh()), " ");
  return Flags.empty() ? "remove it" : "nvcc needs `" + Flags + "`";
}

Image Choice::substitute(Arch Lost) const {
  if (!Best.empty())
    return Best.rbegin()->second;
  Image Nearest;
  for (const Capability &Each : capabilities())
    if (!objection(Each.Number) && !isTegra(Each.Number) &&
        (Nearest.Number < Lost || !Nearest.Number))
      Nearest.Number = Each.Number;
  return Nearest;
}

} // namespace smfit
