#include "tool/build/DeviceLinks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace smfit {

using llvm::StringRef;

void DeviceLinks::add(const NvccInvocation &Run, const fs::path &Folder) {
  auto Has = [&](std::initializer_list<StringRef> Names) {
    return llvm::any_of(Run.Arguments, [&](const NvccArgument &Each) {
      return llvm::is_contained(Names, Each.Name);
    });
  };
  auto IsObject = [](const NvccArgument &Each) {
    return Each.Name.empty() &&
           llvm::is_contained({".o", ".lo"}, fs::path(Each.Value).extension());
  };
  Runs &Here = Folders[Folder];
  if (!Run.Inputs.empty())
    Here.HasRelocatableCode |= Run.Settings.RelocatableDeviceCode &&
                               Has({"-c", "--compile", "-dc", "--device-c"});
  else if (Has({"-dlink", "--device-link"}))
    Here.Explicit.push_back(Run.Settings);
  else if (llvm::any_of(Run.Arguments, IsObject) &&
           !Has({"-lib", "--lib", "-nodlink", "--no-device-link"}))
    Here.Implicit.push_back(Run.Settings);
}

std::vector<CompileCommand> DeviceLinks::withoutArchitecture() const {
  std::vector<CompileCommand> Links;
  for (const Runs &Here : llvm::make_second_range(Folders))
    for (const CompileCommand &Link :
         Here.Explicit.empty() ? Here.Implicit : Here.Explicit)
      if (Here.HasRelocatableCode && Link.Embedded == Images{})
        Links.push_back(Link);
  return Links;
}

} // namespace smfit
