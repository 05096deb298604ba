// Finds the runs of nvcc that link relocatable device code. One that names no
// architecture links for the default one, and drops other code with a warning.

#pragma once

#include "tool/build/NvccCommand.h"

namespace smfit {

/// Objects are taken to be linked in the folder in which they were compiled.
class DeviceLinks {
public:
  void add(const NvccInvocation &Run, const fs::path &Folder);
  std::vector<CompileCommand> withoutArchitecture() const;

private:
  struct Runs {
    bool HasRelocatableCode = false;
    /// Those with -dlink; and all others, which count only where none has it.
    std::vector<CompileCommand> Explicit, Implicit;
  };
  std::map<fs::path, Runs> Folders;
};

} // namespace smfit
