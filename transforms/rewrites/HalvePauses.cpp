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

/// A compiler fuses a product with a sum only within one turn. So each must be
/// used up in its own expression, or be stored through a pointer.
bool keepsProduct(StmtPath Path) {
  if (!mayMultiplyFloats(Path.back()))
    return false;
  const auto *User =
      std::find_if_not(Path.rbegin() + 1, Path.rend(),
                       llvm::IsaPred<ParenExpr, ImplicitCastExpr>)
          .base();
  const auto *Binary =
      User == Path.begin() ? nullptr : dyn_cast<BinaryOperator>(User[-1]);
  if (!Binary || Binary->isCommaOp())
    return true;
  const auto *Element =
      dyn_cast<ArraySubscriptExpr>(Binary->getLHS()->IgnoreParens());
  return Binary->getOpcode() == BO_Assign &&
         !(Element && Element->getBase()
                          ->IgnoreParenImpCasts()
                          ->getType()
                          ->isPointerType());
}

void addPause(const Stmt &Loop, Pauses &Found) {
  for (const Stmt *Each : statementsOf(controlPartsOf(Loop).Body)) {
    const auto *Guard = dyn_cast<IfStmt>(Each);
    if (!Guard)
      continue;
    std::vector<const Stmt *> Guarded = statementsOf(Guard->getThen());
    auto Use = std::find_if_not(llvm::find_if(Guarded, isLoad), Guarded.end(),
                                llvm::IsaPred<DeclStmt>);
    if (Use == Guarded.end())
      continue;
    Found.Before.insert(*Use);
    Found.Around.insert({&Loop, Guard});
    return;
  }
}

void addPauses(const Stmt *Body, const ASTContext &Context, Pauses &Found) {
  for (const Stmt *Each : statementsOf(Body))
    if (!isAroundBarrier(*Each, Context)) {
      if (isa<ForStmt, WhileStmt>(Each) && isPlain(*Each))
        addPause(*Each, Found);
    } else if (const auto *If = dyn_cast<IfStmt>(Each)) {
      addPauses(If->getThen(), Context, Found);
      addPauses(If->getElse(), Context, Found);
    } else {
      addPauses(isa<CompoundStmt>(Each) ? Each : controlPartsOf(*Each).Body,
                Context, Found);
    }
}

} // namespace

Pauses pausesIn(const FunctionDecl &Function) {
  bool KeepsProduct = false;
  forEachStmtUnder(Function.getBody(),
                   [&](StmtPath Path) { KeepsProduct |= keepsProduct(Path); });
  Pauses Found;
  if (!KeepsProduct)
    addPauses(Function.getBody(), Function.getASTContext(), Found);
  return Found;
}

} // namespace smfit
