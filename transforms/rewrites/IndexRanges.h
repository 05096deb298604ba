// The values that an index can take in any build, given a bound on the block
// and some equations that the ported code can test. Only threadIdx, blockDim,
// numbers, named constants, operators and const locals are followed.

#pragma once

#include "transforms/rewrites/Editor.h"
#include "transforms/rewrites/KernelSource.h"

#include "llvm/IR/ConstantRange.h"

namespace smfit {

class IndexRanges {
public:
  /// The kernel of \p In holds no directive, and no macro with several bodies.
  /// No side of its blocks passes that of \p Largest.
  IndexRanges(Editor &Files, const Instance &In, const BlockShape &Largest);

  /// Of 64 bits and signed. Empty if \p Index is not followed, or may overflow.
  std::optional<llvm::ConstantRange> of(const clang::Expr &Index);
  /// Whether each macro in \p Code is among constants().
  bool hasNoOtherMacro(clang::SourceRange Code);
  /// The names that the answers so far rest on, with their values.
  const std::map<std::string, int64_t> &constants() const { return Constants; }

private:
  using Range = std::optional<llvm::ConstantRange>;

  Range ofOperation(const clang::Expr &Code);
  Range ofLocal(const clang::VarDecl &Variable);
  Range ofWord(const clang::Expr &Code, const std::string &Text);
  bool mayBeLocal(std::string_view Word) const;

  Editor &Files;
  const Instance &In;
  BlockShape Largest;
  std::map<std::string, int64_t> Constants;
  std::map<const clang::VarDecl *, Range> Locals;
};

} // namespace smfit
