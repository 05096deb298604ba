// When one thread takes the turns of two, most code runs twice. This finds what
// need not: the barriers, the loops and branches around them, and the variables
// that are the same for all threads of a block.

#pragma once

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/HalvePauses.h"

#include <map>
#include <set>

namespace smfit {

/// `__syncthreads` and its voting forms.
bool isBlockBarrier(const clang::FunctionDecl &Function);

/// Whether the block's threads meet at a barrier in \p Code or in its callees.
bool meets(const clang::Stmt *Code);

/// Whether \p Code is a barrier and no more, as in `do { barrier } while (0)`.
bool isBareBarrier(const clang::Stmt &Code, const clang::ASTContext &Context);

/// A block, a branch or a loop whose inner statements must be taken apart.
bool isAroundBarrier(const clang::Stmt &Code, const clang::ASTContext &Context);

/// A block's statements, less attributes and empty ones; else \p Code itself.
std::vector<const clang::Stmt *> statementsOf(const clang::Stmt *Code);

/// Whether a `break`, a `continue` or a `return`, by \p Kind, leaves \p Body.
bool leavesBy(const clang::Stmt *Body, clang::Stmt::StmtClass Kind);

/// A type, a shared or static variable, or a compile-time constant.
bool isOfNoThread(const clang::Decl &Declared);

/// Whether a temporary lives on as \p Variable.
bool bindsTemporary(const clang::VarDecl &Variable);

/// Whether the address of the variable that ends \p Path may be kept.
bool isAddressUsed(StmtPath Path);

/// Whether \p Code reads or changes nothing but its thread's own variables.
bool touchesNoMemory(const clang::Stmt &Code);

class CommonCode {
public:
  /// Variables named in \p Own may differ between threads in any case.
  CommonCode(const clang::FunctionDecl &Function,
             const std::set<std::string> &Own, Pauses Given = {});

  /// Whether any turn ends before the function does.
  bool isCut() const { return IsCut; }
  /// Whether a turn ends before \p Code, though no barrier stands there.
  bool pausesAt(const clang::Stmt &Code) const;
  /// A block, a branch or a loop around a barrier or a pause.
  bool isTakenApart(const clang::Stmt &Code) const;

  bool isCommon(const clang::Decl &Declared) const;
  /// Whether \p Value has one result and one effect for all threads.
  bool isCommon(const clang::Expr *Value) const;
  /// Whether a statement beside barriers can run once for both threads.
  bool runsOnce(const clang::Stmt &Statement) const;
  /// Whether the test, and a loop's step, can.
  bool hasCommonControl(const clang::Stmt &Construct) const;

private:
  /// An expression that may run once, or the place of a declaration.
  struct Site {
    /// The branches and loops that it lies in.
    std::vector<const clang::Stmt *> Around;
    /// The one whose head it is part of.
    const clang::Stmt *HeadOf = nullptr;
  };

  void collect(const clang::Stmt *Body, const Site &Where);
  bool maySplitThreads(const clang::Stmt &Construct) const;
  bool isCommonWrite(const clang::VarDecl &Variable, StmtPath Path) const;

  const clang::ASTContext &Context;
  Pauses Further;
  bool IsCut;
  std::map<const clang::Stmt *, Site> Sites;
  std::map<const clang::VarDecl *, Site> Common;
};

} // namespace smfit
