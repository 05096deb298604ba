#include "transforms/rewrites/IndexRanges.h"

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/MacroWords.h"

#include "clang/AST/ASTContext.h"

namespace smfit {

using namespace clang;
using llvm::APInt;
using llvm::ConstantRange;

static ConstantRange between(int64_t Low, int64_t High) {
  return {APInt(64, Low, true), APInt(64, High, true) + 1};
}

/// What \p Type holds, as far as an int does: two such never overflow 64 bits.
static ConstantRange safeIn(QualType Type, const ASTContext &Context) {
  bool IsSigned = Type->isSignedIntegerOrEnumerationType();
  unsigned Bits = std::min(Context.getIntWidth(Type) - IsSigned, 31U);
  int64_t Most = (int64_t{1} << Bits) - 1;
  return between(IsSigned ? -Most : 0, Most);
}

static std::optional<ConstantRange> combined(BinaryOperatorKind Kind,
                                             const ConstantRange &Left,
                                             const ConstantRange &Right) {
  bool Divides = between(1, INT32_MAX).contains(Right),
       Shifts = Left.isAllNonNegative() && between(0, 30).contains(Right);
  if (Kind == BO_Add)
    return Left.add(Right);
  if (Kind == BO_Sub)
    return Left.sub(Right);
  if (Kind == BO_Mul)
    return Left.multiply(Right);
  if (Kind == BO_And)
    return Left.binaryAnd(Right);
  if (Kind == BO_Div && Divides)
    return Left.sdiv(Right);
  if (Kind == BO_Rem && Divides)
    return Left.srem(Right);
  if (Kind == BO_Shl && Shifts)
    return Left.shl(Right);
  if (Kind == BO_Shr && Shifts)
    return Left.lshr(Right);
  return std::nullopt;
}

IndexRanges::IndexRanges(Editor &Files, const Instance &In,
                         const BlockShape &Largest)
    : Files(Files), In(In), Largest(Largest) {}

bool IndexRanges::mayBeLocal(std::string_view Word) const {
  bool Found = false;
  auto Meet = [&](const Decl *Each) {
    const auto *Named = dyn_cast<NamedDecl>(Each);
    Found |= isa<UsingDirectiveDecl>(Each) ||
             (Named && Named->getNameAsString() == Word);
    if (const auto *Enumeration = dyn_cast<EnumDecl>(Each))
      for (const EnumConstantDecl *Member : Enumeration->enumerators())
        Found |= Member->getName() == StringRef(Word);
  };
  llvm::for_each(In.Function->parameters(), Meet);
  forEachStmt(In.Function->getBody(), [&](StmtPath Path) {
    if (const auto *Declared = dyn_cast<DeclStmt>(Path.back()))
      llvm::for_each(Declared->decls(), Meet);
    return true;
  });
  return Found;
}

bool IndexRanges::hasNoOtherMacro(SourceRange Code) {
  std::optional<Span> Written = Files.findSpan(*In.Parsed, Code);
  if (!Written)
    return false;
  const std::string Text = Written->text();
  return llvm::none_of(tokenize(Text), [&](const Token &Each) {
    return In.Source->macros().isMacro(Each.Text) &&
           !Constants.contains(std::string(Each.Text));
  });
}

IndexRanges::Range IndexRanges::ofWord(const Expr &Code,
                                       const std::string &Text) {
  std::optional<int64_t> Value = constantValue(Code, In.Parsed->context());
  if (!Value ||
      llvm::any_of(In.Source->macros().wordsIn(Text),
                   [&](const std::string &Word) { return mayBeLocal(Word); }))
    return std::nullopt;
  if (Constants.emplace(Text, *Value).first->second != *Value)
    return std::nullopt;
  return between(*Value, *Value);
}

IndexRanges::Range IndexRanges::ofLocal(const VarDecl &Variable) {
  if (auto [Known, IsNew] = Locals.try_emplace(&Variable); !IsNew)
    return Known->second;
  if (!Variable.isLocalVarDecl() || !Variable.hasLocalStorage() ||
      !Variable.getInit() || !Variable.getType()->isIntegerType() ||
      !Variable.getType().isConstQualified())
    return std::nullopt;
  Range Values = of(*Variable.getInit());
  if (!hasNoOtherMacro(Variable.getSourceRange()))
    return std::nullopt;
  return Locals[&Variable] = Values;
}

IndexRanges::Range IndexRanges::ofOperation(const Expr &Code) {
  if (const auto *Cast = dyn_cast<CastExpr>(&Code);
      Cast && (Cast->getCastKind() == CK_IntegralCast ||
               Cast->getCastKind() == CK_LValueToRValue ||
               Cast->getCastKind() == CK_NoOp))
    return of(*Cast->getSubExpr());
  std::optional<Span> Written =
      Files.findSpan(*In.Parsed, Code.getSourceRange());
  if (!Written)
    return std::nullopt;
  const std::string Text = Written->text();
  for (auto [Axis, Side] : llvm::zip(std::string_view("xyz"), Largest))
    for (std::string Name : {"threadIdx", "blockDim"})
      if (Text == Name + "." + Axis && !mayBeLocal(Name))
        return Name == "blockDim" ? between(1, Side) : between(0, Side - 1);

  if (const auto *Number = dyn_cast<IntegerLiteral>(&Code);
      Number && Number->getLocation().isFileID())
    return ConstantRange(Number->getValue().zextOrTrunc(64));
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Code))
    if (const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
        Variable && Variable->isLocalVarDeclOrParm())
      return ofLocal(*Variable);
  if (std::vector<Token> Tokens = tokenize(Text);
      Tokens.size() == 1 && Tokens[0].IsWord)
    return ofWord(Code, Text);
  if (const auto *Inner = dyn_cast<ParenExpr>(&Code))
    return of(*Inner->getSubExpr());
  if (const auto *Pair = dyn_cast<BinaryOperator>(&Code))
    if (Range Left = of(*Pair->getLHS()), Right = of(*Pair->getRHS());
        Left && Right)
      return combined(Pair->getOpcode(), *Left, *Right);
  return std::nullopt;
}

IndexRanges::Range IndexRanges::of(const Expr &Index) {
  if (!Index.getType()->isIntegralOrUnscopedEnumerationType())
    return std::nullopt;
  Range Values = ofOperation(Index);
  if (Values && safeIn(Index.getType(), In.Parsed->context()).contains(*Values))
    return Values;
  return std::nullopt;
}

} // namespace smfit
