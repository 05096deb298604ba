// The ways to write an architecture, read and written.

#pragma once

#include "tool/flags/Language.h"
#include "transforms/target/Toolkit.h"

#include "llvm/ADT/StringRef.h"

namespace smfit {

enum class Form {
  /// After -gencode: `arch=compute_20,code=sm_20`.
  GenerateCode,
  /// After -arch: `sm_20`.
  Architecture,
  /// After -code: `sm_20,sm_21`.
  Code,
  /// After Clang's --cuda-gpu-arch: `sm_20`.
  Offload,
  /// Part of a flag, in a variable: `20`, `2.0` or `sm_20`.
  Fragment,
  /// In CUDA_ARCHITECTURES: `20-real`.
  CMake,
  /// In TORCH_CUDA_ARCH_LIST: `2.0+PTX` or `Fermi`.
  Torch,
  /// In Visual Studio's CodeGeneration: `compute_20,sm_20`.
  Pair,
};

/// One piece of device code.
struct Image {
  Arch Number = 0;
  /// Else it is PTX.
  bool Binary = true;

  auto operator<=>(const Image &) const = default;
};

void add(Images &Into, Image One);
void add(Images &Into, const Images &More);

/// "sm_90, compute_90 (PTX)".
std::string describe(const Images &Some);

/// What a value means.
struct Meaning {
  Images Gives;
  /// Every architecture that the toolkit must know for it.
  std::set<Arch> Needs;
  /// It is `all` or `all-major`; with neither this nor Needs, it is `native`.
  bool IsAll = false;
};

/// Nothing if \p Text is not a complete value of that form. A Fragment gives
/// what its own prefix says, so a bare number gives nothing.
std::optional<Meaning> readValue(Form Kind, llvm::StringRef Text);

/// Whether the nvcc of \p Release accepts a value that means \p Value.
bool knows(const Toolkit &Release, const Meaning &Value);

/// Where a variable's name has the number of an architecture.
std::optional<Range> architectureInName(llvm::StringRef Name);

/// A value that gives \p Wanted, written as much like \p Model as it can be.
std::string spell(Form Kind, Image Wanted, llvm::StringRef Model = {});

std::vector<std::string> spellAll(Form Kind, const Images &Wanted);

/// nvcc's flags for \p Wanted, one word each.
std::vector<std::string> flagsFor(const Images &Wanted);

} // namespace smfit
