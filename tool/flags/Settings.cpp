//   -set(GPU_LIST "" CACHE STRING "Empty for the GPU of this machine")
//   +set(GPU_LIST "90" CACHE STRING "Empty for the GPU of this machine")

#include "tool/flags/Settings.h"

#include "transforms/support/Lists.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

/// Empty if \p Setting cannot hold the targets.
static std::string valueFor(const EmptySetting &Setting, const Choice &Wanted) {
  const Flag::Source &Role = Setting.Role;
  std::vector<std::string> Values;
  for (Image Each : llvm::make_second_range(Wanted.images())) {
    if (Role.Kind == Form::Fragment && !(Role.Binary && Each.Binary))
      return "";
    addOnce(Values, spell(Role.Kind, Each));
  }
  // Other languages have no one way to write a list in a string.
  bool IsList = Role.Repeated && Setting.File->Syntax.Kind == Family::CMake;
  return Values.size() == 1 || IsList ? llvm::join(Values, ";") : "";
}

std::vector<Filling> fillEmptySettings(const Survey &Found,
                                       const Choice &Wanted) {
  std::map<Family, std::vector<const BuildFile *>> Builds;
  for (const BuildFile &File : Found.Files)
    if (llvm::any_of(File.Body, [](const Statement &In) {
          return In.EmptySetting.has_value();
        }))
      Builds.try_emplace(File.Syntax.Kind);
  for (const BuildFile &File : Found.Files)
    if (auto Build = Builds.find(File.Syntax.Kind); Build != Builds.end())
      Build->second.push_back(&File);

  std::map<std::string, Filling> ByName;
  std::map<const BuildFile *, Effort> Work;
  for (const Flag &Each : Found.Flags) {
    const BuildFile *File = Each.Words.File;
    auto Build = Builds.find(File->Syntax.Kind);
    if (Build == Builds.end())
      continue;
    TracedValues Traced = traceValues(
        Each, Build->second, Work.try_emplace(File, File->Path).first->second);
    for (const EmptySetting &Setting : Traced.Empty) {
      std::string Value = valueFor(Setting, Wanted);
      if (Value.empty())
        continue;
      const std::string &Name = Setting.In->Variable;
      size_t Offset = *Setting.In->EmptySetting;
      Filling &Into = ByName[Name];
      if (llvm::none_of(Into.Edits, [&](const Edit &Known) {
            return Known.File == Setting.File->Path && Known.Offset == Offset;
          }))
        Into.Edits.push_back({Setting.File->Path, Offset, 0, Value});
      if (!Setting.File->Generated)
        Into.Explanation = {
            Setting.File->locate(Offset),
            "gives `" + Name + "`, which was empty, the value `" + Value + "`"};
    }
  }
  std::vector<Filling> Fillings;
  for (Filling &Each : llvm::make_second_range(ByName))
    // A cache also holds CMake's own variables, which no project declares.
    if (!Each.Explanation.Message.empty())
      Fillings.push_back(std::move(Each));
  return Fillings;
}

} // namespace smfit
