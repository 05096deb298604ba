// Binds the names of spilled arrays to their places in `smfit_spill`, wherever
// they are declared: in the kernel, by a macro, in a callee or at file scope.

#pragma once

#include "transforms/rewrites/Editor.h"
#include "transforms/rewrites/KernelSource.h"

namespace smfit {

using WrittenArrays = std::vector<const WrittenArray *>;

/// The uses of a divided array that stay in its shared part.
struct StartUses {
  /// Where the array's name ends in each, in the kernel's file.
  std::set<size_t> Names;
  /// For what they were marked: the array's extents, as `char[16][256][4]`; a
  /// test of constants; and the longest sides of a block.
  std::string Shape, Holds;
  BlockShape Block = {};
};

/// What stays shared of the arrays that move; by default, nothing.
struct Remains {
  /// If any: an array stays where it takes no more than its entry here.
  std::vector<uint64_t> Rooms;
  /// Else the first Head bytes of this one stay; see SpillTail.h.
  const WrittenArray *Divided = nullptr;
  uint64_t Head = 0;
  StartUses Start;
};

/// Where the kernel's code may call functions that the analysis has not seen:
/// in a branch of the preprocessor, in one that a constant rules out, or in
/// another file.
std::optional<Location> hiddenCode(Editor &Files, const Instance &In);

/// Throws Refusal if bindArrays could not move \p Array.
void requireBindable(const KernelSource &Source, const WrittenArray &Array);

/// Callees on the way to an array get \p Parameter first. One that other code
/// calls too is copied for this kernel. Call it after the kernel's own prologue
/// is inserted. \p MayReorder allows smfit_spill.h's change of layout.
void bindArrays(Editor &Edits, const KernelSource &Source,
                const WrittenArrays &Moved, const std::string &Parameter,
                const std::string &Header, bool MayReorder,
                const Remains &Stays = {});

/// `sizeof` the array, for code next to the kernel. Empty if the names in that
/// mean something only inside a callee or a macro.
std::optional<std::string> sizeCode(Editor &Edits, const KernelSource &Source,
                                    const WrittenArray &Array);

} // namespace smfit
