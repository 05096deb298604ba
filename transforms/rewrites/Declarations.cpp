#include "transforms/rewrites/Declarations.h"

#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"

namespace smfit {

using namespace clang;

std::string ArrayText::brackets() const {
  return Extents.empty() ? "" : "[" + llvm::join(Extents, "][") + "]";
}

std::string ArrayText::reference() const {
  return Element +
         (Extents.empty() ? " &" + Name : " (&" + Name + ")" + brackets());
}

namespace {

/// A declaration statement, by token indices.
struct Statement {
  struct Declarator {
    std::string Name;
    size_t First = 0;
    size_t NameAt = 0;
    size_t End = 0;
  };

  Span Whole;
  size_t First = 0;
  std::vector<Declarator> Declarators;
};

std::vector<const DeclStmt *> declarationsIn(const FunctionDecl &Function) {
  std::vector<const DeclStmt *> Found;
  forEachStmt(Function.getBody(), [&](StmtPath Path) {
    if (const auto *Next = dyn_cast<DeclStmt>(Path.back()))
      Found.push_back(Next);
    return !isa<LambdaExpr>(Path.back());
  });
  return Found;
}

Statement takeApart(Editor &Edits, const ParsedUnit &Parsed,
                    const DeclStmt &Written) {
  Statement Result{
      Edits.spanOf(Parsed, Written.getSourceRange(), "the declaration")};
  const SourceFile &File = *Result.Whole.File;
  Result.First = File.tokenAt(Result.Whole.Begin);
  for (const Decl *Each : Written.decls()) {
    Refusal Unusual{Parsed.locate(Each->getLocation()),
                    "the declaration is made by a macro, defines a type, or "
                    "holds a directive"};
    if (!isa<VarDecl>(Each) || Each->getLocation().isMacroID() ||
        File.hasConditionals(Result.Whole.Begin, Result.Whole.End))
      throw std::move(Unusual);
    size_t Name = File.tokenAt(
        Edits.spanOf(Parsed, Each->getLocation(), "the name").Begin);
    size_t First = Name, End = Name + 1;
    while (File.Tokens[First - 1].Text == "*")
      --First;
    for (std::string_view Next;
         (Next = File.Tokens[End].Text) != "," && Next != ";"; ++End)
      if (Next == "[" || Next == "(")
        End = closingBracket(File.Tokens, End).value_or(End);
      else if (Next == ")" || End + 1 == File.Tokens.size())
        throw std::move(Unusual);
    Result.Declarators.push_back(
        {cast<VarDecl>(Each)->getNameAsString(), First, Name, End});
  }
  return Result;
}

Statement statementOf(Editor &Edits, const WrittenArray &Array) {
  const auto &[In, Variable] = Array.Uses.front();
  const auto *Owner = dyn_cast<FunctionDecl>(Variable->getDeclContext());
  for (const DeclStmt *Each :
       declarationsIn(writtenDefinition(Owner ? *Owner : *In->Function)))
    for (const Decl *Declared : Each->decls())
      if (Declared->getLocation() == Variable->getLocation())
        return takeApart(Edits, *In->Parsed, *Each);
  throw Refusal{Array.Where, named(Array.Name) + " is declared at file scope"};
}

/// The tokens from \p First up to \p End, less what only shared memory needs.
std::string typeText(const SourceFile &File, size_t First, size_t End,
                     bool &IsShared) {
  std::string Text;
  for (size_t Index = First; Index < End; ++Index) {
    const Token &Next = File.Tokens[Index];
    IsShared |= Next.Text == "__shared__";
    if (Next.Text == "__align__" || Next.Text == "alignas" ||
        Next.Text == "__attribute__")
      Index = closingBracket(File.Tokens, Index + 1).value_or(End);
    else if (Next.Text != "__shared__" && Next.Text != "__device__" &&
             Next.Text != "static")
      Text +=
          (Text.empty() || File.Tokens[Index - 1].End == Next.Offset ? ""
                                                                     : " ") +
          std::string(Next.Text);
  }
  return Text;
}

} // namespace

ArrayText arrayText(Editor &Edits, const WrittenArray &Array) {
  if (const auto &[In, Variable] = Array.Uses.front();
      Variable->getDeclContext() != In->Function)
    throw Refusal{Array.Where,
                  named(Array.Name) +
                      " is declared outside the kernel's own body"};
  requireUnaskedAlignment(Array);
  return declaredText(Edits, Array);
}

ArrayText declaredText(Editor &Edits, const WrittenArray &Array) {
  Statement Written = statementOf(Edits, Array);
  const SourceFile &File = *Written.Whole.File;
  const auto &Own = *std::ranges::find(Written.Declarators, Array.Name,
                                       &Statement::Declarator::Name);
  bool IsShared = false;
  ArrayText Text{
      typeText(File, Written.First, Written.Declarators[0].First, IsShared),
      Array.Name};
  if (!IsShared)
    throw Refusal{Array.Where, "its `__shared__` comes from a macro"};
  if (Own.First != Own.NameAt)
    Text.Element += " " + std::string(Own.NameAt - Own.First, '*');
  for (size_t Open = Own.NameAt + 1; File.Tokens[Open].Text == "[";) {
    size_t Close = closingBracket(File.Tokens, Open).value();
    Text.Extents.push_back(File.spelling(Open + 1, Close));
    Open = Close + 1;
  }
  return Text;
}

void removeStatement(Editor &Edits, const Span &Statement) {
  const SourceFile &File = Edits.file(Statement.File->Path);
  Span Gone{&File, Statement.Begin, Statement.End};
  size_t Before = File.tokenAt(Gone.Begin) - 1;
  while (File.Tokens[Before].InDirective)
    --Before;
  if (std::string_view Text = File.Tokens[Before].Text;
      Text != ";" && Text != "{" && Text != "}")
    return Edits.replace(Gone, "{}");
  StringRef Text = File.Text;
  StringRef Rest = Text.slice(Gone.End, File.lineEnd(Gone.End)).trim();
  if (Text.slice(File.lineStart(Gone.Begin), Gone.Begin).trim().empty() &&
      (Rest.empty() || (Rest.starts_with("//") && !Rest.ends_with("\\"))))
    Gone = {&File, File.lineStart(Gone.Begin), Text.find('\n', Gone.End) + 1};
  Edits.replace(Gone, "");
}

void replaceArrays(Editor &Edits,
                   const std::map<const WrittenArray *, Lines> &Replacements) {
  for (const auto &[Array, Own] : Replacements) {
    Statement Written = statementOf(Edits, *Array);
    const SourceFile &File = *Written.Whole.File;
    Lines Kept, New;
    for (const Statement::Declarator &Each : Written.Declarators) {
      auto Replaced =
          std::ranges::find_if(Replacements, [&](const auto &Entry) {
            return Entry.first->Where ==
                   File.locate(File.Tokens[Each.NameAt].Offset);
          });
      if (Replaced == Replacements.end())
        Kept.push_back(File.spelling(Each.First, Each.End));
      else
        llvm::append_range(New, Replaced->second);
    }
    if (!Kept.empty())
      New.insert(New.begin(),
                 File.spelling(Written.First, Written.Declarators[0].First) +
                     " " + llvm::join(Kept, ", ") + ";");
    if (New.empty()) {
      removeStatement(Edits, Written.Whole);
      continue;
    }
    // Arrays of one statement ask for the same edit, which counts once.
    Edits.replace(
        Written.Whole,
        llvm::join(New, "\n" + File.indentationAt(Written.Whole.Begin)));
  }
}

/// Whether it declares only types and compile-time constants.
static bool isCopyable(const DeclStmt &Written) {
  return llvm::all_of(Written.decls(), [](const Decl *Each) {
    const auto *Variable = dyn_cast<VarDecl>(Each);
    const Expr *Value = Variable ? Variable->getInit() : nullptr;
    return !Variable || (Value && Variable->getType().isConstQualified() &&
                         (Value->isValueDependent() ||
                          Value->isEvaluatable(Each->getASTContext())));
  });
}

Lines localsNamedIn(Editor &Edits, const KernelSource &Source,
                    const std::string &Code) {
  WordSet Wanted;
  auto Want = [&](const std::string &Text) {
    Wanted.merge(Source.macros().wordsIn(Text));
  };
  Want(Code);
  const ParsedUnit &Parsed = *Source.worst().Parsed;
  // An inner block's names matter only to the arrays that follow in that block.
  std::vector<const DeclStmt *> All;
  std::map<const Stmt *, std::vector<const DeclStmt *>> ByBlock;
  forEachStmt(Source.written().getBody(), [&](StmtPath Path) {
    if (const auto *Next = dyn_cast<DeclStmt>(Path.back())) {
      (Path.size() == 2 ? All : ByBlock[Path.end()[-2]]).push_back(Next);
      if (isShared(**Next->decl_begin()))
        for (const Stmt *Around : Path)
          llvm::append_range(All, std::exchange(ByBlock[Around], {}));
    }
    return !isa<LambdaExpr>(Path.back());
  });
  Lines Copies;
  for (const DeclStmt *Each : llvm::reverse(All)) {
    if (llvm::none_of(namesDeclaredBy(*Each), [&](const NamedDecl *Name) {
          return Wanted.contains(Name->getNameAsString());
        }))
      continue;
    if (isCopyable(*Each)) {
      Copies.push_back(
          Edits.spanOf(Parsed, Each->getSourceRange(), "a size's constant")
              .text());
      Want(Copies.back());
      continue;
    }
    // `const int t = threadIdx.x, N = 64;` gives N alone.
    for (const Decl *Part : llvm::reverse(Each->decls())) {
      const auto *Variable = dyn_cast<VarDecl>(Part);
      if (!Variable || !Wanted.contains(Variable->getNameAsString()) ||
          !Variable->getType().isConstQualified() || !Variable->hasInit() ||
          !(Variable->getInit()->isValueDependent() ||
            constantValue(*Variable->getInit(), Parsed.context())))
        continue;
      Copies.push_back(Variable->getType().getAsString() + " " +
                       Variable->getNameAsString() + " = " +
                       Edits
                           .spanOf(Parsed,
                                   Variable->getInit()->getSourceRange(),
                                   "a size's constant")
                           .text() +
                       ";");
      Want(Copies.back());
    }
  }
  return {Copies.rbegin(), Copies.rend()};
}

Span kernelBody(Editor &Edits, const KernelSource &Source) {
  const ParsedUnit &Parsed = *Source.worst().Parsed;
  SourceRange Body = Source.written().getBody()->getSourceRange();
  if (Body.getBegin().isMacroID() || Body.getEnd().isMacroID())
    throw Refusal{Source.where(), "the kernel is defined by a macro"};
  return Edits.spanOf(Parsed, Body, "the kernel");
}

std::string indentationStep(Editor &Edits, const KernelSource &Source) {
  Span Body = kernelBody(Edits, Source);
  const SourceFile &File = *Body.File;
  std::string Outer = File.indentationAt(Body.End - 1);
  for (size_t Index = File.tokenAt(File.lineEnd(Body.Begin));
       Index < File.tokenAt(Body.End); ++Index)
    if (std::string Inner = File.indentationAt(File.Tokens[Index].Offset);
        !File.Tokens[Index].InDirective && Inner.size() > Outer.size())
      return Inner.substr(Outer.size());
  return "  ";
}

void insertAtTop(Editor &Edits, const KernelSource &Source, const Lines &New) {
  Span Body = kernelBody(Edits, Source);
  std::string Step = indentationStep(Edits, Source);
  Edits.insertAfter(*Body.File, Body.Begin + 1, New,
                    Body.File->indentationAt(Body.End - 1) + Step, Step);
}

void requireSameSizeOnHost(const KernelSource &Source,
                           const WrittenArray &Array) {
  for (const auto &[In, Variable] : Array.Uses) {
    if (!Source.project().unit(In->Unit, In->Limits->Number).DependsOnArch)
      continue;
    const ParsedUnit &Host = Source.hostView(In->Unit);
    bool Agrees = false;
    forEachDecl(Host.context(), [&](const Decl &Each) {
      const auto *Function = dyn_cast<FunctionDecl>(&Each);
      if (isKernel(Each) && !Each.isTemplated() && !Each.isInvalidDecl() &&
          Function->doesThisDeclarationHaveABody() &&
          mangledName(*Function) == In->Model->Mangled)
        for (const VarDecl *Twin : reachOf(*Function).Arrays)
          Agrees |= Twin->getName() == Array.Name && !Twin->isInvalidDecl() &&
                    Host.locate(Twin->getLocation()) == Array.Where &&
                    sizeInBytes(*Twin) == sizeInBytes(*Variable);
    });
    if (!Agrees)
      throw Refusal{
          Array.Where,
          "the size of " + named(Array.Name) +
              " depends on __CUDA_ARCH__, which host code cannot know"};
  }
}

void requireUnaskedAlignment(const WrittenArray &Array) {
  for (const auto &[In, Variable] : Array.Uses)
    if (Variable->getMaxAlignment() > 0)
      forEachStmt(In->Function->getBody(), [&, In = In,
                                            Own = Variable](StmtPath Path) {
        const auto *Asks = dyn_cast<UnaryExprOrTypeTraitExpr>(Path.back());
        if (Asks && Asks->getKind() != UETT_SizeOf && !Asks->isArgumentType() &&
            Asks->getArgumentExpr()->getReferencedDeclOfCallee() == Own)
          throw Refusal{In->locate(Asks),
                        "this asks for the alignment of " + named(Array.Name)};
        return true;
      });
}

bool hasLocalType(const VarDecl &Variable) {
  const TagDecl *Tag =
      Variable.getType()->getBaseElementTypeUnsafe()->getAsTagDecl();
  return Tag && Tag->getParentFunctionOrMethod();
}

void requireTemplateArgument(const Instance &In, const VarDecl &Variable) {
  if (In.Limits->Number < 20 && hasLocalType(Variable))
    throw Refusal{In.Parsed->locate(Variable.getLocation()),
                  "the type of " + named(Variable.getName()) +
                      " is declared inside a function, so C++98 cannot give "
                      "it to a template"};
}

} // namespace smfit
