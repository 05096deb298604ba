// Asks make again with the variables that turn a project's CUDA code on.

#include "tool/build/BuildSystems.h"
#include "tool/build/CMakeSyntax.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace smfit {

using llvm::StringRef;

/// `USE_CUDA=1` for each test such as `ifeq ($(USE_CUDA),1)` in \p Makefiles.
static std::vector<std::string>
cudaSwitches(const std::set<std::string> &Makefiles) {
  static const llvm::Regex Test(
      "^if(def +([a-z0-9_]+)|eq *\\( *\\$[({]([a-z0-9_]+)[)}] *, "
      "*(1|y|yes|on|true) *\\)) *(#|$)",
      llvm::Regex::IgnoreCase);
  std::map<std::string, std::string> Values;
  for (const std::string &File : Makefiles) {
    std::string Text = readFile(File);
    for (StringRef Line : llvm::split(Text, '\n')) {
      llvm::SmallVector<StringRef> Parts;
      Line = Line.trim();
      if (!Line.starts_with("if") || !Test.match(Line, &Parts))
        continue;
      if (isCudaSwitch(Parts[3]))
        Values[Parts[3].str()] = Parts[4];
      // A plain CUDA or GPU is as likely to hold a folder or an architecture.
      else if (Parts[2].contains('_') && isCudaSwitch(Parts[2]))
        Values.try_emplace(Parts[2].str(), "1");
    }
  }
  std::vector<std::string> Switches;
  Switches.reserve(Values.size());
  for (const auto &[Name, Value] : Values)
    Switches.push_back(llvm::join_items('=', Name, Value));
  return Switches;
}

void askMakeWithCuda(ScratchCopy &Copy, const fs::path &Folder, Project &Into) {
  std::set<std::string> Own;
  for (const std::string &File : Into.Makefiles)
    if (isWithin(File, Folder))
      Own.insert(File);
  std::vector<std::string> Switches = cudaSwitches(Own);
  if (Switches.empty())
    return;
  Project WithCuda = Into;
  askMakeWith(Copy, Folder, Switches, WithCuda);
  adoptSwitched(std::move(WithCuda), findMakefile(Folder).value_or(Folder),
                Switches, Into);
}

} // namespace smfit
