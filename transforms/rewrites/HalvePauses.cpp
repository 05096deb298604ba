#include "transforms/rewrites/HalvePauses.h"

#include "transforms/rewrites/HalveCommon.h"
#include "transforms/rewrites/LaunchIndices.h"

namespace smfit {
namespace {

using namespace clang;

/// Each may need a register for both threads, of the 32 that sm_13 has.
constexpr size_t MaxVariables = 6;

bool copiesPlainly(const Stmt &Code) {
  const auto *Made = dyn_cast<CXXConstructExpr>(&Code);
  const auto *Call = dyn_cast<CallExpr>(&Code);
  const FunctionDecl *Callee = Made   ? Made->getConstructor()
                               : Call ? Call->getDirectCallee()
                                      : nullptr;
  return Callee && Callee->isTrivial();
}

/// Whether \p Loop is small, and leaves no doubt which lanes run together.
bool isPlain(const Stmt &Loop) {
  bool IsPlain = declaredIn(&Loop).size() <= MaxVariables;
  forEachStmt(&Loop, [&](StmtPath Path) {
    const Stmt &Code = *Path.back();
    if (const auto *Value = dyn_cast<Expr>(&Code))
      IsPlain &= !isa<StmtExpr, LambdaExpr, AtomicExpr>(Value) &&
                 (Value->getType().isNull() ||
                  !Value->getType().isVolatileQualified());
    else
      IsPlain &=
          &Code == &Loop || isa<CompoundStmt, DeclStmt, IfStmt, NullStmt>(Code);
    if (isa<CallExpr, CXXConstructExpr>(Code) && !copiesPlainly(Code))
      IsPlain &= touchesNoMemory(Code);
    return IsPlain;
  });
  return IsPlain;
}

/// Whether \p Code declares a variable from what a parameter points to.
bool isLoad(const Stmt *Code) {
  return isa<DeclStmt>(Code) && !touchesNoMemory(*Code) &&
         llvm::any_of(namingsIn(Code), [](const Naming &Each) {
           return isa<ParmVarDecl>(Each.Variable) &&
                  Each.Variable->getType()->isPointerType();
         });
}

bool mayMultiplyFloats(const Stmt *Code) {
  const auto *Value = dyn_cast<Expr>(Code);
  const auto *Binary = dyn_cast<BinaryOperator>(Code);
  return Value && !Value->getType().isNull() &&
         Value->getType()->isFloatingType() &&
         (isa<CallExpr>(Value) ||
          (Binary && (Binary->isMultiplicativeOp() ||
                      Binary->getOpcode() == BO_MulAssign ||
                      Binary->getOpcode() == BO_DivAssign)));
}

class PauseFinder {
public:
  explicit PauseFinder(const FunctionDecl &Function) : Function(Function) {}

  void search(const Stmt *Body) {
    for (const Stmt *Each : statementsOf(Body))
      if (!isAroundBarrier(*Each, Function.getASTContext())) {
        if (isa<ForStmt, WhileStmt>(Each) && isPlain(*Each))
          pause(*Each);
      } else if (const auto *If = dyn_cast<IfStmt>(Each)) {
        search(If->getThen());
        search(If->getElse());
      } else {
        search(isa<CompoundStmt>(Each) ? Each : controlPartsOf(*Each).Body);
      }
  }

  Pauses Found;

private:
  /// A compiler fuses a product with a sum only within one turn. Those in
  /// \p Uses, and those behind \p Loop, stay in the turn of their sums.
  bool mayPartProduct(const Stmt &Loop, ArrayRef<const Stmt *> Uses) const {
    bool HasBegun = false, MayPart = false;
    forEachStmt(Function.getBody(), [&](StmtPath Path) {
      const Stmt *Code = Path.back();
      if ((HasBegun && !llvm::is_contained(Path, &Loop)) ||
          llvm::is_contained(Uses, Code))
        return false;
      HasBegun |= Code == &Loop;
      if (!isa<Expr>(Code))
        return true;
      forEachStmtUnder(Code, [&](StmtPath Inner) {
        MayPart |= mayMultiplyFloats(Inner.back());
      });
      return false;
    });
    return MayPart;
  }

  void pause(const Stmt &Loop) {
    for (const Stmt *Each : statementsOf(controlPartsOf(Loop).Body)) {
      const auto *Guard = dyn_cast<IfStmt>(Each);
      if (!Guard)
        continue;
      std::vector<const Stmt *> Guarded = statementsOf(Guard->getThen());
      ArrayRef<const Stmt *> Uses =
          ArrayRef(Guarded).drop_until(isLoad).drop_while(
              llvm::IsaPred<DeclStmt>);
      if (Uses.empty() || mayPartProduct(Loop, Uses))
        continue;
      Found.Before.insert(Uses[0]);
      Found.Around.insert({&Loop, Guard});
      return;
    }
  }

  const FunctionDecl &Function;
};

} // namespace

Pauses pausesIn(const FunctionDecl &Function) {
  PauseFinder Finder(Function);
  Finder.search(Function.getBody());
  return Finder.Found;
}

} // namespace smfit
