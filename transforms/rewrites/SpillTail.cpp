// The name then stands for an object whose subscripts give values, not places:
//
//   a[i] += a[j];      a.write[i] += a[j];
//
// That is the same wherever the original took the value at once.

#include "transforms/rewrites/SpillTail.h"

#include "transforms/analysis/Locals.h"
#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/ArrayUses.h"
#include "transforms/rewrites/Divergence.h"
#include "transforms/rewrites/HiddenUses.h"
#include "transforms/rewrites/LaunchIndices.h"
#include "transforms/rewrites/Launcher.h"
#include "transforms/rewrites/MacroWords.h"
#include "transforms/rewrites/Mentions.h"
#include "transforms/rewrites/Sizes.h"
#include "transforms/support/Words.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {
namespace {

using namespace clang;

bool isNumber(QualType Type) {
  return Type->isBuiltinType() && Type->isArithmeticType();
}

/// Such as float4. A size that divides a row keeps the two parts whole.
bool isVector(QualType Type, const ASTContext &Context) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->isStruct() && Class->isCLike() &&
         !Class->getParentFunctionOrMethod() && Class->hasNameForLinkage() &&
         !Class->field_empty() &&
         16 % Context.getTypeSizeInChars(Type).getQuantity() == 0 &&
         llvm::all_of(Class->fields(), [](const FieldDecl *Each) {
           return isNumber(Each->getType()) && !Each->isBitField() &&
                  !Each->getType().getCanonicalType().hasQualifiers();
         });
}

/// Null unless \p Code assigns a struct as C would.
const CXXOperatorCallExpr *plainAssignment(const Stmt *Code) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Code);
  return Call && Call->getOperator() == OO_Equal && Call->getDirectCallee() &&
                 Call->getDirectCallee()->isTrivial()
             ? Call
             : nullptr;
}

/// Whether \p Outer stands for the same place as its part \p Inner.
bool handsOn(const Stmt &Outer, const Stmt &Inner) {
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&Outer))
    return Choice->getCond() != &Inner;
  if (const auto *Pair = dyn_cast<BinaryOperator>(&Outer))
    return Pair->isCommaOp() && Pair->getRHS() == &Inner;
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&Outer))
    return Cast->getCastKind() == CK_NoOp;
  if (const auto *Member = dyn_cast<MemberExpr>(&Outer))
    return isa<FieldDecl>(Member->getMemberDecl());
  return isa<ParenExpr, ExprWithCleanups>(Outer);
}

/// Whether the expression at \p At is read at once, or not used at all.
bool isOnlyValue(const Nest &Use, size_t At) {
  if (cast<Expr>(Use[At])->isPRValue())
    return true;
  while (handsOn(*Use[At - 1], *Use[At]))
    --At;
  const Stmt &User = *Use[At - 1];
  if (const auto *Cast = dyn_cast<CastExpr>(&User))
    return Cast->getCastKind() == CK_LValueToRValue ||
           Cast->getCastKind() == CK_ToVoid;
  if (const auto *Pair = dyn_cast<BinaryOperator>(&User))
    return Pair->isCommaOp();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&User))
    return Made->getConstructor()->isTrivial();
  // The value may now be taken before the left side is worked out.
  if (const CXXOperatorCallExpr *Copy = plainAssignment(&User))
    return Copy->getArg(1) == Use[At] &&
           !Copy->getArg(0)->HasSideEffects(
               Copy->getDirectCallee()->getASTContext());
  return !isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(User);
}

/// The index in \p Use of the element that its subscripts name.
std::optional<size_t> elementIn(const Nest &Use) {
  size_t At = Use.size() - 1;
  while (cast<Expr>(Use[At])->getType()->isArrayType()) {
    size_t User = userOf(Use, At);
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Use[User]);
    if (!Subscript || Subscript->getLHS() != Use[User + 1])
      return std::nullopt;
    At = User;
  }
  return At;
}

/// Null unless \p Code assigns, or counts up or down.
const Expr *placeWrittenBy(const Stmt *Code) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Code))
    return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  if (const CXXOperatorCallExpr *Copy = plainAssignment(Code))
    return Copy->getArg(0);
  const auto *Unary = dyn_cast<UnaryOperator>(Code);
  return Unary && Unary->isIncrementDecrementOp() ? Unary->getSubExpr()
                                                  : nullptr;
}

/// The index in \p Use of what assigns to the expression at \p At.
std::optional<size_t> assignmentTo(const Nest &Use, size_t At) {
  while (isa<ParenExpr>(Use[At - 1]))
    --At;
  if (placeWrittenBy(Use[At - 1]) == Use[At])
    return At - 1;
  return std::nullopt;
}

bool holds(const Stmt &Code, llvm::function_ref<bool(const Stmt *)> IsWanted) {
  bool Found = false;
  forEachStmt(&Code, [&](StmtPath Path) {
    Found |= IsWanted(Path.back());
    return !Found;
  });
  return Found;
}

/// A function's argument is converted otherwise than a built-in's operand.
bool isOddOperand(const Stmt *Code) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Code);
  const auto *Value = dyn_cast<Expr>(Code);
  return (Cast && Cast->getCastKind() == CK_UserDefinedConversion) ||
         (Value && Value->refersToBitField());
}

/// Whether \p Place is constant, or a variable that only its name reaches.
bool isOutOfReach(const Instance &In, const Expr &Place) {
  const auto *Member = dyn_cast<MemberExpr>(Place.IgnoreParens());
  if (const auto *Field =
          Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
      Member &&
      (!Field || Field->isMutable() || Field->getType()->isReferenceType()))
    return false;
  const auto *Name = dyn_cast<DeclRefExpr>(
      Member && !Member->isArrow() ? Member->getBase() : Place.IgnoreParens());
  const auto *Own = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Own || Own->getType()->isReferenceType() ||
      Name->refersToEnclosingVariableOrCapture())
    return false;
  return Own->getType().isConstQualified() ||
         (Own->hasLocalStorage() &&
          llvm::none_of(
              namingsIn(In.Function->getBody()), [&](const Naming &Each) {
                return Each.Variable == Own &&
                       (Each.Kind == Naming::Effect::Alias ||
                        llvm::any_of(Each.Path, llvm::IsaPred<LambdaExpr>));
              }));
}

/// Whether \p Side reads nothing that a function could change.
bool isSteady(const Instance &In, const Expr &Side) {
  return !holds(Side, [&](const Stmt *Code) {
    const auto *Cast = dyn_cast<ImplicitCastExpr>(Code);
    if (!Cast || Cast->getCastKind() != CK_LValueToRValue)
      return isa<CallExpr, CXXConstructExpr>(Code);
    return !isOutOfReach(In, *Cast->getSubExpr());
  });
}

/// Whether \p Other may tell if \p Side has been evaluated.
bool mayAffect(const Instance &In, const Expr &Side, const Expr &Other) {
  bool Changes = Other.HasSideEffects(In.Parsed->context());
  return holds(Side, [&](const Stmt *Code) {
    const Expr *Place = placeWrittenBy(Code);
    if (!Place || !isOutOfReach(In, *Place))
      return (Place || isa<CallExpr, CXXConstructExpr>(Code)) &&
             (Changes || !isSteady(In, Other));
    return std::ranges::count(namingsIn(&Other),
                              namingsIn(Place).at(0).Variable,
                              &Naming::Variable) > 0;
  });
}

/// Before C++17, nvcc evaluates the right side of a built-in assignment first,
/// and the left side of an overloaded one.
bool dependsOnOrder(const Instance &In, const Stmt &Write) {
  auto Interfere = [&](const Expr &Left, const Expr &Right) {
    return mayAffect(In, Right, Left) || mayAffect(In, Left, Right);
  };
  // No cast shows what the copy of a struct reads.
  if (const CXXOperatorCallExpr *Copy = plainAssignment(&Write))
    return Copy->getArg(0)->HasSideEffects(In.Parsed->context()) ||
           Interfere(*Copy->getArg(0), *Copy->getArg(1));
  const auto *Binary = dyn_cast<BinaryOperator>(&Write);
  return Binary && Interfere(*Binary->getLHS(), *Binary->getRHS());
}

/// Whether \p Use is in an argument of a name with a parameter `T &&`, which
/// only a value can be passed to.
bool mayMeetOverload(const Instance &In, const Nest &Use) {
  std::set<DeclarationName> Names;
  for (const Stmt *Each : Use)
    if (const auto *Call = dyn_cast<CallExpr>(Each);
        Call && Call->getDirectCallee())
      Names.insert(Call->getDirectCallee()->getDeclName());
    else if (const auto *Made = dyn_cast<CXXConstructExpr>(Each))
      Names.insert(Made->getConstructor()->getDeclName());
  bool Found = false;
  if (!Names.empty())
    forEachDecl(In.Parsed->context(), [&](const Decl &Each) {
      const auto *Function = dyn_cast<FunctionDecl>(&Each);
      Found |= Function && !Function->isImplicit() &&
               Names.contains(Function->getDeclName()) &&
               llvm::any_of(Function->parameters(), [](const auto *Parameter) {
                 return Parameter->getType()->isRValueReferenceType();
               });
    });
  return Found;
}

/// Whether a macro that holds \p Use has another body in another build.
bool isInVaryingMacro(const Instance &In, const Nest &Use) {
  SourceLocation Name = Use.back()->getBeginLoc();
  if (!Name.isMacroID())
    return false;
  const ASTContext &Context = In.Parsed->context();
  const SourceManager &Places = Context.getSourceManager();
  return In.Source->macros().variesIn(Lexer::getSourceText(
      Places.getExpansionRange(Name), Places, Context.getLangOpts()));
}

void editUse(Editor &Edits, const Instance &In, const Nest &Use,
             const ArrayText &Text) {
  if (keepSize(Edits, In, Use, Text))
    return;
  Location Where = In.locate(Use.back());
  if (isInVaryingMacro(In, Use))
    throw Refusal{Where, "another build may use the element otherwise"};
  std::optional<size_t> Element = elementIn(Use);
  if (!Element)
    throw Refusal{Where, "a pointer is made of " + named(Text.Name)};
  std::optional<size_t> Write = assignmentTo(Use, *Element);
  if (!isOnlyValue(Use, Write.value_or(*Element)))
    throw Refusal{Where, "the place of an element is used"};
  if (holds(*Use[Write.value_or(*Element)], isOddOperand) ||
      llvm::any_of(Use, llvm::IsaPred<CXXNoexceptExpr>) ||
      mayMeetOverload(In, Use))
    throw Refusal{Where, "this would mean something else as a call"};
  if (!Write)
    return;

  SourceLocation Name = Use.back()->getBeginLoc();
  const auto *Update = dyn_cast<CompoundAssignOperator>(Use[*Write]);
  if (dependsOnOrder(In, *Use[*Write]))
    throw Refusal{Where, "the order of its two sides may matter"};
  // A macro may read the same text. C++98 deduces no unnamed or local type.
  if (Name.isMacroID() ||
      (Update && !isNumber(Update->getRHS()->IgnoreImpCasts()->getType())))
    throw Refusal{Where, "this assignment cannot be respelled"};
  Span Written = Edits.spanOf(*In.Parsed, Name, "the assignment");
  if (Written.File != kernelBody(Edits, *In.Source).File)
    throw Refusal{Where, "other code may include this assignment too"};
  Edits.insert(*Written.File, Written.End, ".write");
}

/// On sm_1x the lanes of a warp part where one's element has moved.
bool reliesOnWarps(const Instance &In) {
  bool Relies = llvm::any_of(In.Model->Needs.Features, [](const auto &Use) {
    return llvm::is_contained({"shuffle", "warp_vote", "ballot",
                               "sync_intrinsics", "cooperative_groups"},
                              StringRef(Use.Feature));
  });
  forEachStmtUnder(In.Function->getBody(), [&](StmtPath Path) {
    const auto *Value = dyn_cast<Expr>(Path.back());
    Relies |=
        StringRef(toolkitCallee(*Path.back())).starts_with("__threadfence") ||
        isa<AsmStmt>(Path.back()) ||
        (Value && !Value->getType().isNull() &&
         Value->getType().isVolatileQualified());
  });
  return Relies;
}

} // namespace

uint64_t spareBytes(const KernelSource &Source, const WrittenArrays &Moved,
                    const Storage &Parameter) {
  // For alignment and a pool's own word; and so that rows of a warp stay whole.
  constexpr uint64_t Reserve = 16, Unit = 256;
  uint64_t Spare = UINT64_MAX;
  if (Editor Files(Source.project().sources());
      !unbuiltLaunches(mentionsOf(Files, Source), Source).empty())
    return 0;
  for (const Instance &In : Source.instances()) {
    SharedUsage Rest =
        sharedUsage(In.without(Moved, {&Parameter, 1}), *In.Limits);
    if (!Rest.Dynamic || In.Model->AddressTaken ||
        reachOf(*In.Function).UsesExternArray)
      return 0;
    Spare = std::min(Spare,
                     Rest.Limit - std::min(Rest.Limit, Rest.total() + Reserve));
  }
  return llvm::alignDown(Spare, Unit);
}

bool isDivisible(const KernelSource &Source, const WrittenArray &Array) {
  bool TakesVectors = Source.project().settings().Forms >= Edition::Third;
  for (const auto &[In, Variable] : Array.Uses) {
    const ASTContext &Context = In->Parsed->context();
    QualType Item = Context.getBaseElementType(Variable->getType());
    if (!Variable->getType()->isArrayType() ||
        !(isNumber(Item) || (TakesVectors && isVector(Item, Context))) ||
        Item.getCanonicalType().hasQualifiers() || reliesOnWarps(*In))
      return false;
  }
  try {
    Editor Trial(Source.project().sources());
    editDividedUses(Trial, Source, Array);
    return areAllUsesSeen(Trial, Source, Array);
  } catch (const Refusal &) {
    return false;
  }
}

std::string dividedDeclaration(const ArrayText &Text, const Remains &Stays,
                               const std::string &Place) {
  if (Stays.Start.Names.empty())
    return llvm::formatv("const smfit::Divided<{0}, {1}> {2}({3});",
                         Text.argument(), Stays.Head, Text.Name, Place);
  return llvm::formatv(
      "const smfit::DividedWithStart<{0}, {1}, {2}> {3}({4}, {5});",
      Text.argument(), Stays.Head, Stays.Start.Shape, Text.Name, Place,
      Stays.Start.Holds);
}

std::string dividedBytes(const std::string &Size, const Remains &Stays) {
  std::string Tail =
      llvm::formatv("smfit::tailBytes({0}, {1})", Size, Stays.Head);
  if (Stays.Start.Names.empty())
    return Tail;
  const auto &[X, Y, Z] = Stays.Start.Block;
  return llvm::formatv(
      "{0}.x <= {1} && {0}.y <= {2} && {0}.z <= {3} ? {4} : {5}",
      Launcher::Block, X, Y, Z, Tail, Size);
}

void editDividedUses(Editor &Edits, const KernelSource &Source,
                     const WrittenArray &Array, const StartUses &Start) {
  ArrayText Text = arrayText(Edits, Array);
  Span Body = kernelBody(Edits, Source);
  Edits.include(*Body.File, Body.Begin, "smfit_tail.h");
  if (!Start.Names.empty())
    Edits.include(*Body.File, Body.Begin, "smfit_start.h");
  for (size_t Name : Start.Names)
    Edits.insert(*Body.File, Name, ".start");
  for (const auto &[In, Variable] : Array.Uses)
    for (const Nest &Use : usesOf(*In, *Variable))
      editUse(Edits, *In, Use, Text);
}

} // namespace smfit
