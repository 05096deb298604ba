#include "transforms/rewrites/Sizes.h"

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/support/Words.h"

namespace smfit {

using namespace clang;

static size_t rankOf(QualType Type) {
  size_t Rank = 0;
  for (const clang::Type *Level = Type.getTypePtr(); Level->isArrayType();
       Level = Level->getAsArrayTypeUnsafe()->getElementType().getTypePtr())
    ++Rank;
  return Rank;
}

/// Whether \p Path ends with an array and starts with a part of it.
static bool isPartOfItsEnd(StmtPath Path) {
  for (auto [Outer, Inner] : llvm::zip(Path, Path.drop_front())) {
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Outer);
    const auto *Unary = dyn_cast<UnaryOperator>(Outer);
    if (Subscript ? Subscript->getBase() != Inner
        : Unary   ? Unary->getOpcode() != UO_Deref
                  : !isa<ParenExpr, ImplicitCastExpr>(Outer))
      return false;
  }
  return true;
}

/// Whether a word of \p Type, or of its macros, gets a new meaning between
/// \p Array and \p Place.
static bool isRedefined(const Instance &In, const Decl &Array,
                        const std::string &Type, const Span &Place) {
  WordSet Words = In.Source->macros().wordsIn(Type);
  Location From = In.Parsed->locate(Array.getLocation());
  Location To = Place.File->locate(Place.Begin);
  auto IsBetween = [&](const Location &At) { return From < At && At < To; };
  auto Hides = [&](const NamedDecl *Named) {
    return Named->getIdentifier() && Words.contains(Named->getNameAsString()) &&
           IsBetween(In.Parsed->locate(Named->getLocation()));
  };
  bool Found = llvm::any_of(Place.File->Tokens, [&](const Token &Each) {
    return Each.InDirective && Words.contains(Each.Text) &&
           IsBetween(Place.File->locate(Each.Offset));
  });
  forEachStmt(In.Function->getBody(), [&](StmtPath Path) {
    if (const auto *Statement = dyn_cast<DeclStmt>(Path.back()))
      Found |= llvm::any_of(namesDeclaredBy(*Statement), Hides);
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Path.back()))
      Found |= llvm::any_of(Lambda->getCallOperator()->parameters(), Hides);
    return true;
  });
  return Found;
}

bool keepSize(Editor &Edits, const Instance &In, const Nest &Use,
              const ArrayText &Old) {
  auto Size = llvm::find_if(Use, llvm::IsaPred<UnaryExprOrTypeTraitExpr>);
  if (Size == Use.end())
    return false;
  const auto &Operand = *cast<Expr>(Size[1]);
  if (!Operand.getType()->isArrayType() &&
      llvm::none_of(Use, llvm::IsaPred<ArraySubscriptExpr>) &&
      !isa<UnaryOperator>(Operand.IgnoreParens()))
    throw Refusal{In.locate(*Size),
                  "sizeof is applied to an address in " + named(Old.Name)};
  const auto &Array = *cast<DeclRefExpr>(Use.back());
  Refusal Stuck{In.locate(*Size), "this sizeof would change with " +
                                      named(Old.Name) +
                                      ", and cannot be respelled"};
  // A typedef may hold some of the dimensions.
  size_t Subscripts = rankOf(Array.getType()) - rankOf(Operand.getType());
  if (cast<UnaryExprOrTypeTraitExpr>(*Size)->getKind() != UETT_SizeOf ||
      (*Size)->getBeginLoc().isMacroID() ||
      !isPartOfItsEnd(StmtPath(Use).drop_front(Size - Use.begin() + 1)) ||
      Subscripts > Old.Extents.size() ||
      !In.Parsed->context().hasSameType(
          In.Parsed->context().getBaseElementType(Operand.getType()),
          In.Parsed->context().getBaseElementType(Array.getType())))
    throw std::move(Stuck);
  ArrayText Rest = Old;
  Rest.Extents.erase(Rest.Extents.begin(),
                     Rest.Extents.begin() + static_cast<ptrdiff_t>(Subscripts));
  Span Written = Edits.spanOf(*In.Parsed, Operand.getSourceRange(), "sizeof");
  if (isRedefined(In, *Array.getDecl(), Rest.type(), Written))
    throw std::move(Stuck);
  Edits.replace(Written, "(" + Rest.type() + ")");
  return true;
}

} // namespace smfit
