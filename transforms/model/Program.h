// A project as one target's compiler sees it.

#pragma once

#include "transforms/model/Finding.h"
#include "transforms/model/Kernel.h"

#include <functional>

namespace smfit {

/// What a function brings to a kernel that calls it from another file.
struct Linkable {
  std::vector<SharedArray> Arrays;
  /// Functions that its own file does not define, by mangled name.
  std::set<std::string> Calls;
  /// Left empty for a kernel, which holds its own.
  std::vector<FeatureUse> Features;
};

/// Where a launch or a call stands in host code.
struct HostPlace {
  /// The function around it, by mangled name.
  std::string Function;
  std::vector<Condition> Conditions;
  /// The function goes on to ask for the last error.
  bool ChecksAfter = false;
};

struct HostCall {
  std::string Callee;
  Location Where;
  HostPlace Place;
  /// By slot; see Formula::Slot.
  std::vector<Formula> Arguments;
};

/// A host function that leads to a launch.
struct HostFunction {
  /// As a caller writes it, without scope or template arguments.
  std::string Name;
  bool IsInternal = false;
  /// Every unit that defines it defines the same function.
  bool IsInline = false;
};

/// A launch as it is written: its sizes may be its function's arguments.
struct WrittenLaunch : Launch {
  HostPlace Place;
};

/// One translation unit. Its kernels do not hold their launches yet.
struct Unit {
  std::vector<Kernel> Kernels;
  std::vector<WrittenLaunch> Launches;
  /// The calls that may lead to a launch, and the functions that hold either.
  std::vector<HostCall> Calls;
  std::map<std::string, HostFunction> HostFunctions;
  /// Host functions that may be called in ways that Calls does not show.
  std::set<std::string> CalledUnseen;
  /// What `cudaFuncSetAttribute` allows each kernel; under the empty name, what
  /// it allows a kernel that it gets by a pointer.
  std::multimap<std::string, Formula> OptIns;
  /// Mangled names of the kernels that it names outside a launch.
  std::set<std::string> AddressTaken;
  /// Its kernels and external device functions, by mangled name.
  std::map<std::string, Linkable> Functions;
  /// Of the runtime and of file-scope declarations; each name once a file.
  std::vector<FeatureUse> ApiUses;
  /// The first of each kind.
  std::vector<DialectUse> DialectUses;
  std::vector<Variable> ConstantVariables;
  std::vector<Skipped> Skips;
  /// Trouble that left every kernel readable.
  std::vector<Note> Notes;
  /// Every file that it reads, but for system headers.
  std::set<std::string> Files;
  /// Those that it reads through a link in another folder, with that folder.
  std::set<std::pair<std::string, std::string>> Links;
  /// It reads the value of `__CUDA_ARCH__`.
  bool TestsArch = false;
  /// For that or another reason, this model may not hold for other targets.
  bool DependsOnArch = false;
};

struct Program {
  const Capability *Target = nullptr;
  /// By place, then name. A kernel that several units build alike stands once.
  std::vector<Kernel> Kernels;
  std::vector<Skipped> Skips;
  std::vector<Note> Notes;
};

/// Whether source that no unit reads, such as a .cpp file, holds a word.
using WordSearch = std::function<bool(const std::string &)>;

/// Joins launches and device functions to kernels across files.
Program linkUnits(const std::vector<const Unit *> &Units,
                  const Capability &Target, const WordSearch &IsNamedElsewhere);

} // namespace smfit
