#include "transforms/frontend/Syntax.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"

namespace smfit {

using namespace clang;

void forEachDecl(const ASTContext &Context,
                 llvm::function_ref<void(const Decl &)> Visit) {
  llvm::DenseSet<const Decl *> Seen;
  auto Walk = [&](auto &Self, const Decl *Next) -> void {
    if (!Next || isInSystemHeader(*Next) || !Seen.insert(Next).second)
      return;
    Visit(*Next);
    if (const auto *Friend = dyn_cast<FriendDecl>(Next))
      Self(Self, Friend->getFriendDecl());
    if (const auto *Template = dyn_cast<TemplateDecl>(Next))
      Self(Self, Template->getTemplatedDecl());
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Next))
      for (const FunctionDecl *Instance : Template->specializations())
        for (const FunctionDecl *Each : Instance->redecls())
          Self(Self, Each);
    if (const auto *Template = dyn_cast<ClassTemplateDecl>(Next))
      for (const Decl *Instance : Template->specializations())
        Self(Self, Instance);
    if (const auto *Scope = dyn_cast<DeclContext>(Next))
      for (const Decl *Member : Scope->decls())
        Self(Self, Member);
  };
  // What a preamble declares is in system headers, and need not be loaded.
  for (const Decl *Each : Context.getTranslationUnitDecl()->noload_decls())
    Walk(Walk, Each);
}

void forEachStmt(const Stmt *Root, llvm::function_ref<bool(StmtPath)> Visit) {
  llvm::SmallVector<const Stmt *, 32> Path;
  auto Walk = [&](auto &Self, const Stmt *Next) -> void {
    if (!Next)
      return;
    Path.push_back(Next);
    if (Visit(Path)) {
      if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Next))
        Self(Self, Default->getExpr());
      if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Next))
        Self(Self, Default->getExpr());
      for (const Stmt *Child : Next->children())
        Self(Self, Child);
    }
    Path.pop_back();
  };
  Walk(Walk, Root);
}

llvm::SmallVector<const Stmt *> codeOf(const Decl &Owner) {
  llvm::SmallVector<const Stmt *> Code;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Owner))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      Code.push_back(Member->getInit());
  if (const auto *Function = dyn_cast<FunctionDecl>(&Owner);
      Function && Function->doesThisDeclarationHaveABody())
    Code.push_back(Function->getBody());
  if (const auto *Variable = dyn_cast<VarDecl>(&Owner);
      Variable && !Variable->isLocalVarDeclOrParm() && Variable->hasInit())
    Code.push_back(Variable->getInit());
  return Code;
}

void forEachStmtOf(const Decl &Owner,
                   llvm::function_ref<bool(StmtPath)> Visit) {
  for (const Stmt *Code : codeOf(Owner))
    forEachStmt(Code, Visit);
}

bool isKernel(const Decl &Declared) {
  return isa<FunctionDecl>(Declared) && Declared.hasAttr<CUDAGlobalAttr>();
}

bool isShared(const Decl &Declared) {
  // The mark comes from the prelude's lenient_storage.h.
  const auto *Mark = Declared.getAttr<AnnotateAttr>();
  return Declared.hasAttr<CUDASharedAttr>() ||
         (Mark && Mark->getAnnotation() == "smfit_shared");
}

bool isDeviceLaunch(const Stmt &Code) {
  if (!isa<RecoveryExpr>(Code) || Code.children().empty())
    return false;
  const auto *Callee = dyn_cast<UnresolvedLookupExpr>(*Code.child_begin());
  return Callee && Callee->getNumDecls() > 0 &&
         llvm::all_of(Callee->decls(), [](const NamedDecl *Candidate) {
           const FunctionDecl *Function =
               Candidate->getUnderlyingDecl()->getAsFunction();
           return Function && isKernel(*Function);
         });
}

bool isInSystemHeader(const Decl &Declared) {
  return Declared.getLocation().isValid() &&
         Declared.getASTContext().getSourceManager().isInSystemHeader(
             Declared.getLocation());
}

std::string mangledName(const FunctionDecl &Function) {
  std::unique_ptr<MangleContext> Mangler(
      Function.getASTContext().createMangleContext());
  std::string Plain = Function.getNameAsString();
  if (!Mangler->shouldMangleDeclName(&Function))
    return Plain;

  GlobalDecl Entity;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    Entity = GlobalDecl(Constructor, Ctor_Complete);
  else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Function))
    Entity = GlobalDecl(Destructor, Dtor_Complete);
  else if (isKernel(Function))
    Entity = GlobalDecl(&Function, KernelReferenceKind::Kernel);
  else
    Entity = GlobalDecl(&Function);
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Mangler->mangleName(Entity, Out);

  // Clang marks a static function with an L; nvcc does not.
  if (size_t Mark = Name.find("L" + std::to_string(Plain.size()) + Plain);
      Mark != std::string::npos && !Function.isExternallyVisible() &&
      !Function.isInAnonymousNamespace())
    Name.erase(Mark, 1);
  return Name;
}

const FunctionDecl &writtenDefinition(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  const FunctionDecl &Written = Pattern ? *Pattern : Function;
  return Written.getDefinition() ? *Written.getDefinition() : Written;
}

Storage storageOf(QualType Type, const ASTContext &Context) {
  if (Type->isReferenceType())
    Type = Context.VoidPtrTy;
  TypeInfoChars Info = Context.getTypeInfoInChars(Type);
  return {static_cast<uint64_t>(Info.Width.getQuantity()),
          static_cast<uint64_t>(Info.Align.getQuantity())};
}

std::optional<int64_t> constantValue(const Expr &Expression,
                                     const ASTContext &Context) {
  Expr::EvalResult Result;
  if (Expression.isValueDependent() || Expression.containsErrors() ||
      !Expression.EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

} // namespace smfit
