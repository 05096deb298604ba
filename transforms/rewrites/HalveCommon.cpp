// All variables start as common, and one stops being so if it is computed from
// threadIdx, from memory or from another that is not, or if only some threads
// may reach a statement that changes it.

#include "transforms/rewrites/HalveCommon.h"

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/LaunchIndices.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

namespace smfit {

using namespace clang;

bool isBlockBarrier(const FunctionDecl &Function) {
  return Function.getIdentifier() &&
         Function.getName().starts_with("__syncthreads") &&
         (!Function.hasBody() || isInSystemHeader(Function));
}

bool meets(const Stmt *Code) {
  bool Found = false;
  forEachStmtUnder(Code, [&](StmtPath Path) {
    for (const FunctionDecl *Each : calledAt(*Path.back()))
      Found |= isBlockBarrier(*Each);
  });
  return Found;
}

bool isBareBarrier(const Stmt &Code, const ASTContext &Context) {
  if (const auto *Once = dyn_cast<DoStmt>(&Code))
    return constantValue(*Once->getCond(), Context) == 0 &&
           isBareBarrier(*Once->getBody(), Context);
  if (const auto *Block = dyn_cast<CompoundStmt>(&Code))
    return Block->size() == 1 && isBareBarrier(*Block->body_front(), Context);
  return isBarrierCall(Code) &&
         isBlockBarrier(*cast<CallExpr>(Code).getDirectCallee());
}

bool isAroundBarrier(const Stmt &Code, const ASTContext &Context) {
  if (const auto *If = dyn_cast<IfStmt>(&Code))
    return meets(If->getThen()) || meets(If->getElse());
  return isa<CompoundStmt, ForStmt, WhileStmt, DoStmt>(Code) && meets(&Code) &&
         !isBareBarrier(Code, Context);
}

std::vector<const Stmt *> statementsOf(const Stmt *Code) {
  std::vector<const Stmt *> All = {Code};
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Code))
    All.assign(Block->body_begin(), Block->body_end());
  for (const Stmt *&Each : All)
    if (const auto *Attributed = dyn_cast_or_null<AttributedStmt>(Each))
      Each = Attributed->getSubStmt();
  std::erase_if(All,
                [](const Stmt *Each) { return !Each || isa<NullStmt>(Each); });
  return All;
}

bool leavesBy(const Stmt *Body, Stmt::StmtClass Kind) {
  return llvm::any_of(exitsOf(Body), [&](const auto &Path) {
    return Path.back()->getStmtClass() == Kind;
  });
}

bool isOfNoThread(const Decl &Declared) {
  const auto *Variable = dyn_cast<VarDecl>(&Declared);
  return !Variable || !Variable->hasLocalStorage() || isShared(*Variable) ||
         (!isa<ParmVarDecl>(Variable) &&
          !Variable->getType()->isReferenceType() &&
          Variable->isUsableInConstantExpressions(Variable->getASTContext()));
}

bool bindsTemporary(const VarDecl &Variable) {
  bool Found = false;
  forEachStmt(Variable.getInit(), [&](StmtPath Path) {
    const auto *Made = dyn_cast<MaterializeTemporaryExpr>(Path.back());
    Found |= Made && Made->getExtendingDecl();
    return true;
  });
  return Found;
}

/// Whether \p Outer is the same object as \p Inner, or a part of it.
static bool selectsPart(const Stmt &Outer, const Stmt *Around,
                        const Stmt &Inner) {
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&Outer))
    return Cast->getCastKind() == CK_NoOp ||
           (Cast->getCastKind() == CK_ArrayToPointerDecay &&
            isa_and_nonnull<ArraySubscriptExpr>(Around));
  if (const auto *Member = dyn_cast<MemberExpr>(&Outer))
    return isa<FieldDecl>(Member->getMemberDecl());
  // An assignment yields what it assigns to.
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Outer))
    return Binary->isCommaOp() ||
           (Binary->isAssignmentOp() && Binary->getLHS() == &Inner);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Outer))
    return Unary->isIncrementDecrementOp() && Unary->isPrefix();
  return isa<ParenExpr, ConditionalOperator, ArraySubscriptExpr>(Outer);
}

bool isAddressUsed(StmtPath Path) {
  while (Path.size() > 1 &&
         selectsPart(*Path.end()[-2],
                     Path.size() > 2 ? Path.end()[-3] : nullptr, *Path.back()))
    Path = Path.drop_back();
  const Stmt *User = Path.size() > 1 ? Path.end()[-2] : nullptr;
  if (const auto *Cast = dyn_cast_or_null<CastExpr>(User))
    return Cast->getCastKind() != CK_LValueToRValue &&
           Cast->getCastKind() != CK_ToVoid;
  if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(User))
    return !Unary->isIncrementDecrementOp();
  if (const auto *Made = dyn_cast_or_null<CXXConstructExpr>(User))
    return !Made->getConstructor()->isTrivial();
  if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(User))
    return !Call->getDirectCallee() || !Call->getDirectCallee()->isTrivial();
  return isa_and_nonnull<Expr, DeclStmt>(User) &&
         !isa<UnaryExprOrTypeTraitExpr>(User);
}

/// A variable of the thread's own, or for a read also one that no kernel can
/// change. In a callee, the caller has answered for `this` and for references.
static bool isPrivatePlace(const Expr &Place, bool IsRead, bool IsInCallee) {
  const Expr *Inner = Place.IgnoreParens();
  auto Is = [&](const Expr *Part) {
    return isPrivatePlace(*Part, IsRead, IsInCallee);
  };
  if (Inner->getType().isVolatileQualified())
    return false;
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Inner);
      Cast && Cast->getCastKind() == CK_NoOp)
    return Is(Cast->getSubExpr());
  if (const auto *Member = dyn_cast<MemberExpr>(Inner)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    return Field && !Field->getType()->isReferenceType() &&
           !Field->isMutable() &&
           (Member->isArrow()
                ? isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())
                : Is(Member->getBase()));
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Inner)) {
    const Expr *Array = Element->getBase()->IgnoreParenImpCasts();
    return Array->getType()->isArrayType() && Is(Array);
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Inner))
    return Is(Choice->getTrueExpr()) && Is(Choice->getFalseExpr());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Inner);
      Unary && Unary->isIncrementDecrementOp())
    return Is(Unary->getSubExpr());
  const auto *Name = dyn_cast<DeclRefExpr>(Inner);
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Variable)
    return Inner->isPRValue() || isa<MaterializeTemporaryExpr>(Inner);
  if (Variable->getType()->isReferenceType())
    return IsInCallee && isa<ParmVarDecl>(Variable);
  return !isShared(*Variable) &&
         (Variable->hasLocalStorage() ||
          (IsRead && (Variable->getType().isConstQualified() ||
                      Variable->hasAttr<CUDAConstantAttr>())));
}

static bool isArithmetic(const FunctionDecl &Function) {
  static const std::set<StringRef> Known = {
      "min",   "max",     "umin",     "umax",     "abs",   "labs",  "fabs",
      "fabsf", "fmin",    "fminf",    "fmax",     "fmaxf", "sqrt",  "sqrtf",
      "ceil",  "ceilf",   "floor",    "floorf",   "log2",  "log2f", "pow",
      "powf",  "__mul24", "__umul24", "__umulhi", "__ffs", "__clz", "__popc"};
  return Function.getIdentifier() && Known.contains(Function.getName()) &&
         isInSystemHeader(*Function.getFirstDecl());
}

static bool staysPrivate(const Stmt &Code, bool IsInCallee) {
  auto IsPrivate = [&](const Expr *Place, bool IsRead) {
    return !Place->isGLValue() || isPrivatePlace(*Place, IsRead, IsInCallee);
  };
  auto MayPass = [&](const Expr *Argument) {
    return IsPrivate(Argument, Argument->getType().isConstQualified());
  };
  if (const auto *Cast = dyn_cast<CastExpr>(&Code))
    return Cast->getCastKind() != CK_LValueToRValue ||
           IsPrivate(Cast->getSubExpr(), true);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Code))
    return !Binary->isAssignmentOp() || IsPrivate(Binary->getLHS(), false);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Code))
    return !Unary->isIncrementDecrementOp() ||
           IsPrivate(Unary->getSubExpr(), false);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&Code))
    return llvm::all_of(Made->arguments(), MayPass) &&
           Made->getConstructor()->getParent()->hasTrivialDestructor() &&
           (Made->getConstructor()->isTrivial() ||
            Made->getConstructor()->hasBody());
  if (const auto *Call = dyn_cast<CallExpr>(&Code)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (const auto *OnObject = dyn_cast<CXXMemberCallExpr>(Call))
      if (const Expr *Object = OnObject->getImplicitObjectArgument();
          !OnObject->getMethodDecl() ||
          OnObject->getMethodDecl()->isVirtual() ||
          !(Object->isGLValue()
                ? MayPass(Object)
                : isa<CXXThisExpr>(Object->IgnoreParenImpCasts())))
        return false;
    return Callee && llvm::all_of(Call->arguments(), MayPass) &&
           (Callee->hasBody() || Callee->isTrivial() || isArithmetic(*Callee));
  }
  return !isa<AsmStmt, LambdaExpr, StmtExpr, CXXNewExpr, CXXDeleteExpr,
              AtomicExpr>(Code);
}

bool touchesNoMemory(const Stmt &Code) {
  bool IsPrivate = true;
  forEachStmtUnder(&Code, [&](StmtPath Path) {
    IsPrivate &= staysPrivate(*Path.back(), Path.front() != &Code);
  });
  return IsPrivate;
}

void CommonCode::collect(const Stmt *Body, const Site &Where) {
  const SourceManager &Places = Context.getSourceManager();
  std::vector<const Stmt *> All = statementsOf(Body);
  for (const Stmt *Each : All) {
    // The statements of one macro cannot be told apart in the text.
    bool HasOwnText = llvm::none_of(All, [&](const Stmt *Other) {
      return Other != Each && (Places.getExpansionLoc(Other->getBeginLoc()) ==
                                   Places.getExpansionLoc(Each->getEndLoc()) ||
                               Places.getExpansionLoc(Other->getEndLoc()) ==
                                   Places.getExpansionLoc(Each->getBeginLoc()));
    });
    if (!HasOwnText)
      continue;
    if (const auto *Group = dyn_cast<DeclStmt>(Each)) {
      for (const VarDecl *Variable : declaredIn(Group))
        if (llvm::is_contained(Group->decls(), Variable))
          Common[Variable] = Where;
    } else if (isa<Expr>(Each)) {
      Sites[Each] = Where;
    } else if (isa<CompoundStmt>(Each) && isTakenApart(*Each)) {
      collect(Each, Where);
    } else if (isTakenApart(*Each)) {
      Control Parts = controlPartsOf(*Each);
      collect(Parts.First, {Where.Around, Each});
      Sites.erase(Parts.First);
      if (isa_and_nonnull<Expr>(Parts.First))
        Sites[Parts.First] = Where;
      Site Inside{Where.Around};
      Inside.Around.push_back(Each);
      Sites[Parts.Test] = Sites[Parts.Step] = {Inside.Around, Each};
      collect(Parts.Body, Inside);
      if (const auto *If = dyn_cast<IfStmt>(Each)) {
        collect(If->getThen(), Inside);
        collect(If->getElse(), Inside);
      }
    }
  }
}

CommonCode::CommonCode(const FunctionDecl &Function,
                       const std::set<std::string> &Own, Pauses Given)
    : Context(Function.getASTContext()), Further(std::move(Given)),
      IsCut(meets(Function.getBody()) || !Further.Before.empty()) {
  for (const ParmVarDecl *Each : Function.parameters())
    Common[Each] = {};
  if (IsCut)
    collect(Function.getBody(), {});
  std::vector<Naming> Names = namingsIn(Function.getBody());
  auto Differs = [&](const auto &Entry) {
    const VarDecl &Variable = *Entry.first;
    const CXXRecordDecl *Class =
        Variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (Own.contains(Variable.getNameAsString()) ||
        (Class && Class->hasMutableFields()))
      return true;
    if (!isa<ParmVarDecl>(Variable) &&
        (!isCommon(Variable.getInit()) || bindsTemporary(Variable)))
      return true;
    return llvm::any_of(Names, [&](const Naming &Each) {
      return Each.Variable == &Variable && Each.Kind != Naming::Effect::Read &&
             (Each.Kind == Naming::Effect::Alias || isAddressUsed(Each.Path) ||
              !isCommonWrite(Variable, Each.Path));
    });
  };
  for (auto Next = Common.begin(); Next != Common.end();)
    if (Differs(*Next)) {
      Common.erase(Next);
      Next = Common.begin();
    } else {
      ++Next;
    }
}

bool CommonCode::pausesAt(const Stmt &Code) const {
  return Further.Before.contains(&Code);
}

bool CommonCode::isTakenApart(const Stmt &Code) const {
  return Further.Around.contains(&Code) || isAroundBarrier(Code, Context);
}

bool CommonCode::maySplitThreads(const Stmt &Construct) const {
  const Stmt *Body = controlPartsOf(Construct).Body;
  return !hasCommonControl(Construct) || leavesBy(Body, Stmt::BreakStmtClass) ||
         leavesBy(Body, Stmt::ContinueStmtClass);
}

bool CommonCode::isCommonWrite(const VarDecl &Variable, StmtPath Path) const {
  const auto *Whole = llvm::find_if(
      Path, [&](const Stmt *Each) { return Sites.contains(Each); });
  if (Whole == Path.end() || !isCommon(cast<Expr>(*Whole)))
    return false;
  const Site &Write = Sites.at(*Whole), &Declared = Common.at(&Variable);
  if (Write.HeadOf && !hasCommonControl(*Write.HeadOf))
    return false;
  // A thread that has left a loop has no more use for the loop's own counter.
  return llvm::none_of(Write.Around, [&](const Stmt *Each) {
    return !llvm::is_contained(Declared.Around, Each) &&
           !(Each == Write.HeadOf && Each == Declared.HeadOf) &&
           maySplitThreads(*Each);
  });
}

bool CommonCode::isCommon(const Decl &Declared) const {
  return isOfNoThread(Declared) || Common.contains(cast<VarDecl>(&Declared));
}

bool CommonCode::isCommon(const Expr *Value) const {
  if (!Value)
    return true;
  bool IsSame = touchesNoMemory(*Value);
  forEachStmtUnder(Value, [&](StmtPath Path) {
    IsSame &= builtinAt(*Path.back()) != "threadIdx";
  });
  return IsSame && llvm::all_of(namingsIn(Value), [&](const Naming &Each) {
           return isCommon(*Each.Variable);
         });
}

bool CommonCode::runsOnce(const Stmt &Statement) const {
  return Sites.contains(&Statement) && isCommon(cast<Expr>(&Statement)) &&
         llvm::any_of(namingsIn(&Statement), [](const Naming &Each) {
           return Each.Kind != Naming::Effect::Read;
         });
}

bool CommonCode::hasCommonControl(const Stmt &Construct) const {
  Control Parts = controlPartsOf(Construct);
  return isCommon(Parts.Test) && isCommon(Parts.Step);
}

} // namespace smfit
