// Which memory each access touches.

#pragma once

#include "llvm/IR/Instructions.h"

namespace smfit::lowering {

enum Space : unsigned {
  Global = 1,
  Shared = 2,
  /// __constant__.
  ReadOnly = 4,
  Local = 8,
  Parameter = 16,
  /// The abi::Block.
  Runtime = 32,
  /// Behind a pointer that was read from memory or made from a number.
  Unknown = 64,
};

Space spaceOf(const llvm::GlobalVariable &Variable);
void setSpace(llvm::GlobalVariable &Variable, Space Home);

/// Whether \p Variable is an `extern __shared__` array.
bool isDynamicShared(const llvm::GlobalVariable &Variable);
void markDynamicShared(llvm::GlobalVariable &Variable);

/// The variables of \p Home that \p Function names, in the module's order.
std::vector<llvm::GlobalVariable *> variablesIn(llvm::Function &Function,
                                                Space Home);

/// One pointer through which an instruction reads or writes.
struct Touch {
  llvm::Instruction *At;
  llvm::Use *Pointer;
  llvm::Value *Bytes;
  llvm::Align Alignment;
  bool Reads, Writes;
  /// Every Space that the pointer may be in.
  unsigned Spaces;
  /// The variables and arguments that it may come from.
  llvm::SmallVector<const llvm::Value *, 2> Objects;
};

std::vector<Touch> touchesIn(llvm::Function &Function);

/// Every instruction that takes \p Object's address or one computed from it.
/// \p Escapes is set if the address may live on where this cannot follow it.
std::vector<llvm::Instruction *>
usesOfAddress(llvm::Value &Object, llvm::Function &Within, bool &Escapes);

/// Tells the optimiser which accesses cannot overlap.
void tagSpaces(llvm::Function &Kernel);

} // namespace smfit::lowering
