#include "transforms/rewrites/Meanings.h"

#include "transforms/analysis/Locals.h"
#include "transforms/support/Words.h"

namespace smfit {

using namespace clang;

bool asksForType(const WordSet &Words) {
  return std::ranges::any_of(
      std::array{"decltype", "typeof", "__typeof", "__typeof__"},
      [&](const char *Each) { return Words.contains(Each); });
}

std::vector<const NamedDecl *> namesDeclaredBy(const DeclStmt &Statement) {
  std::vector<const NamedDecl *> Names;
  for (const Decl *Each : Statement.decls()) {
    if (const auto *Named = dyn_cast<NamedDecl>(Each))
      Names.push_back(Named);
    if (const auto *Enumeration = dyn_cast<EnumDecl>(Each))
      llvm::append_range(Names, Enumeration->enumerators());
  }
  return Names;
}

bool hasTwoMeanings(const Instance &In, std::string_view Word) {
  auto IsIt = [&](const NamedDecl *Each) {
    return Each && Each->getIdentifier() && Each->getName() == StringRef(Word);
  };
  size_t Locals = llvm::count_if(In.Function->parameters(), IsIt);
  forEachStmt(In.Function->getBody(), [&](StmtPath Path) {
    if (const auto *Statement = dyn_cast<DeclStmt>(Path.back()))
      Locals += llvm::count_if(namesDeclaredBy(*Statement), IsIt);
    return true;
  });
  if (Locals != 1)
    return Locals > 1;
  ASTContext &Context = In.Parsed->context();
  bool IsOuter = !Context.getTranslationUnitDecl()
                      ->lookup(&Context.Idents.get(Word))
                      .empty();
  forEachDecl(Context, [&](const Decl &Each) {
    IsOuter |= IsIt(dyn_cast<NamedDecl>(&Each)) &&
               !Each.isTemplateParameter() &&
               Each.getDeclContext()->getRedeclContext()->isFileContext();
  });
  return IsOuter;
}

void requireNoStatics(const Instance &In, const FunctionDecl &Function) {
  for (const VarDecl *Each : declaredIn(Function.getBody()))
    if (Each->isStaticLocal() && !isShared(*Each) &&
        !Each->getType().isConstQualified())
      throw Refusal{In.Parsed->locate(Each->getLocation()),
                    "a copy of " + named(Function.getNameAsString()) +
                        " would not share " + named(Each->getName())};
}

} // namespace smfit
