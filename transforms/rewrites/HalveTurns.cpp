#include "transforms/rewrites/HalveTurns.h"

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/HalveCommon.h"
#include "transforms/rewrites/HalveText.h"
#include "transforms/support/Lists.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {

using namespace clang;
using llvm::formatv;

Location Halving::placeOf(const FunctionDecl &Function) const {
  return In.Parsed->locate(writtenDefinition(Function).getLocation());
}

std::string Halving::unusedName(std::string Name) const {
  for (const auto &Names = In.Parsed->context().Idents;
       Names.find(Name) != Names.end();)
    Name += '_';
  return Name;
}

/// Takes \p Word out of the part of \p Type that follows its last `*`.
static void dropQualifier(std::string &Type, std::string_view Word) {
  std::vector<Token> Tokens = tokenize(Type);
  int Angles = 0;
  for (const Token &Each : llvm::reverse(Tokens)) {
    Angles +=
        static_cast<int>(StringRef(Each.Text).count('>')) - (Each.Text == "<");
    if (Angles == 0 && Each.Text == "*")
      return;
    if (Angles == 0 && Each.Text == Word) {
      Type.erase(Each.Offset,
                 std::min(Type.find_first_not_of(' ', Each.End), Type.size()) -
                     Each.Offset);
      return;
    }
  }
}

/// As it is written, but for what a reference to it cannot have.
static VariableText boundText(Editor &Edits, const Instance &In,
                              const VarDecl &Variable) {
  VariableText Text = variableText(Edits, In, Variable);
  const ASTContext &Context = Variable.getASTContext();
  if (Variable.getType()->getContainedAutoType()) {
    std::string Printed;
    llvm::raw_string_ostream Out(Printed);
    Variable.getType().getCanonicalType().print(
        Out, Context.getPrintingPolicy(), "@");
    std::tie(Text.Before, Text.After) = StringRef(Printed).split('@');
  }
  dropQualifier(Text.Before, "__restrict__");
  dropQualifier(Text.Before, "__restrict");
  if (isa<ParmVarDecl>(Variable) && Text.After.starts_with('[')) {
    Text.After.erase(0, Text.After.find(']') + 1);
    Text.Before += Text.After.empty() ? "*" : "(*";
    Text.After.insert(0, Text.After.empty() ? "" : ")");
  } else if (Text.After.starts_with("[]")) {
    Text.After.insert(
        1,
        std::to_string(
            Context.getAsConstantArrayType(Variable.getType())->getZExtSize()));
  }
  return Text;
}

VariableText placeText(Editor &Edits, const Instance &In,
                       const VarDecl &Variable) {
  VariableText Text = boundText(Edits, In, Variable);
  if (size_t At = Text.Before.rfind('&');
      Variable.getType()->isReferenceType() && At != std::string::npos)
    Text.Before[At] = '*';
  else
    dropQualifier(Text.Before, "const");
  return Text;
}

static bool holdsPointer(QualType Whole) {
  const Type *Element = Whole->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  if (!Class)
    return Element->isPointerType() || Element->isReferenceType();
  return llvm::any_of(
             Class->fields(),
             [](const auto *Each) { return holdsPointer(Each->getType()); }) ||
         llvm::any_of(Class->bases(), [](const CXXBaseSpecifier &Each) {
           return holdsPointer(Each.getType());
         });
}

/// Why a copy of \p Variable would not do in its place; empty if it would.
static std::string copyTrouble(const VarDecl &Variable) {
  QualType Type = Variable.getType();
  if (Type->isReferenceType())
    return bindsTemporary(Variable) ? "is bound to a temporary" : "";
  if (Variable.hasAttr<AlignedAttr>())
    return "has an alignment of its own";
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class)
    return "";
  if (!Class->isTriviallyCopyable() || !Class->hasDefaultConstructor() ||
      Class->isLambda())
    return "its type has no default constructor, or is not copied plainly";
  for (const CXXConstructorDecl *Maker : Class->ctors())
    if (const FunctionDecl *Body = nullptr;
        Maker->isDefaultConstructor() && Maker->hasBody(Body))
      for (const Stmt *Code : codeOf(*Body))
        if (!touchesNoMemory(*Code))
          return "its default constructor uses memory";
  bool PointsAtItself = false;
  forEachStmtUnder(Variable.getInit(), [&](StmtPath Path) {
    const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
    PointsAtItself |= (isa<CXXThisExpr>(Path.back()) ||
                       (Name && Name->getDecl() == &Variable)) &&
                      isAddressUsed(Path);
  });
  return PointsAtItself && holdsPointer(Type) ? "may point into itself" : "";
}

/// The AST shows only that this build's code is the same for both threads.
static void requireNoIndex(const Halving &Work, const Lines &Code) {
  std::string Text = llvm::join(Code, "\n");
  std::vector<Token> Tokens = tokenize(Text);
  for (auto [Index, Each] : llvm::enumerate(Tokens))
    if (!Each.InDirective &&
        Work.Indices.ToIndex.contains(std::string(Each.Text)) &&
        !(Index >= 2 && Tokens[Index - 2].Text.starts_with("smfit") &&
          llvm::is_contained({"::", "."}, StringRef(Tokens[Index - 1].Text))))
      throw Refusal{Work.In.locate(nullptr),
                    "in another configuration " + named(Each.Text) +
                        " may read threadIdx, in code that would run once for "
                        "two threads"};
}

/// A thread's own variables exist only inside its turns.
void Turns::requireNoOwnType(const Lines &Code) const {
  WordSet Words = Work.Macros.wordsIn(llvm::join(Code, "\n"));
  if (!asksForType(Words))
    return;
  for (const auto &Scope : Scopes)
    for (const VarDecl *Variable : Scope)
      if (Words.contains(Variable->getNameAsString()))
        throw Refusal{
            Work.In.Parsed->locate(Variable->getLocation()),
            "code that would run once for two threads takes the type of " +
                named(Variable->getName())};
}

void Turns::once(const Lines &Code) {
  requireNoIndex(Work, Code);
  requireNoOwnType(Code);
  if (!Open.Code.empty() || !Open.Reserved.empty())
    close();
  llvm::append_range(Open.Once, Code);
}

void Turns::declareOnce(const Lines &Code, ArrayRef<const Decl *> Declared) {
  if (isUnderConditional() || llvm::any_of(Declared, [&](const Decl *Each) {
        const auto *Variable = dyn_cast<VarDecl>(Each);
        return !Variable || Open.Words.contains(Variable->getNameAsString());
      }))
    return once(Code);
  requireNoIndex(Work, Code);
  requireNoOwnType(Code);
  llvm::append_range(Open.Once, Code);
}

void Turns::enter(const Lines &Head) {
  once(Head);
  Scopes.emplace_back();
  close();
}

void Turns::leave(const std::string &Tail) {
  Scopes.pop_back();
  close();
  once({Tail});
}

void Turns::comment(const Lines &Text) {
  llvm::append_range(Open.Code.empty() ? Open.Once : Open.Code, Text);
}

void Turns::close() {
  if (isUnderConditional())
    throw Refusal{LastDirective,
                  "this #if holds a barrier, or a declaration that has to "
                  "stand beside one"};
  for (const LabelDecl *Each : Open.Targets)
    if (!Open.Labels.contains(Each))
      throw Refusal{Work.In.Parsed->locate(Each->getLocation()),
                    "a goto to this label passes a barrier, or code that all "
                    "threads have in common"};
  Done.push_back(std::exchange(Open, {}));
  Open.Depth = Scopes.size() - 1;
}

void Turns::nameByWord(std::string_view Word) {
  const VarDecl *Innermost = nullptr;
  for (const auto &Scope : Scopes)
    for (const VarDecl *Variable : Scope)
      if (Variable->getName() == StringRef(Word))
        Innermost = Variable;
  if (Innermost)
    addOnce(Open.Named, Innermost);
}

/// Types, and code that an #if leaves out, are not among the AST's statements,
/// so their words stand for them.
void Turns::readWords(const Span &Text) {
  const SourceFile &File = *Text.File;
  WordSet Words = Work.Macros.wordsIn(Text.text());
  Open.Words.insert(Words.begin(), Words.end());
  if (asksForType(Words))
    llvm::for_each(Words, [&](const std::string &Word) { nameByWord(Word); });
  for (size_t Index = File.tokenAt(Text.Begin); Index < File.tokenAt(Text.End);
       ++Index) {
    const Token &Each = File.Tokens[Index];
    if (Each.StartsDirective) {
      std::string_view Name = File.Tokens[Index + 1].Text;
      if (Name.starts_with("if") && Conditionals++ == 0)
        LastDirective = File.locate(Each.Offset);
      Conditionals -= Name == "endif" && Conditionals > 0;
    } else if (isUnderConditional() && Each.IsWord) {
      Open.ReadsIndex |= Work.Indices.ToIndex.contains(std::string(Each.Text));
      nameByWord(Each.Text);
    } else {
      Open.ReadsIndex |=
          Work.Indices.IndexMacros.contains(std::string(Each.Text));
    }
  }
}

void Turns::each(const Lines &Code, const Span &Text,
                 ArrayRef<const Stmt *> Parts) {
  llvm::append_range(Open.Code, Code);
  readWords(Text);
  for (const Stmt *Part : Parts)
    forEachStmt(Part, [&](StmtPath Path) {
      const Stmt &Next = *Path.back();
      if (Lifted.contains(&Next))
        return false;
      if (const auto *Label = dyn_cast<LabelStmt>(&Next))
        Open.Labels.insert(Label->getDecl());
      if (const auto *Jump = dyn_cast<GotoStmt>(&Next))
        Open.Targets.insert(Jump->getLabel());
      Open.ReadsIndex |= builtinAt(Next) == "threadIdx";
      for (const FunctionDecl *Callee : calledAt(Next))
        if (auto Found = Work.Indices.Needs.find(Work.placeOf(*Callee));
            Found != Work.Indices.Needs.end())
          Open.ReadsIndex |= Found->second.contains("threadIdx");
      const auto *Name = dyn_cast<DeclRefExpr>(&Next);
      if (!Name)
        return true;
      Open.Words.insert(Name->getDecl()->getNameAsString());
      for (const auto &Scope : Scopes)
        for (const VarDecl *Variable : Scope)
          if (Variable == Name->getDecl())
            addOnce(Open.Named, Variable);
      return true;
    });
  for (const VaryingUse &Use : varyingUsesIn(Text, Work.Macros))
    for (const std::string &Word : Use.Words)
      nameByWord(Word);
}

void Turns::makeRoomFor(const VarDecl &Variable) {
  if (Open.Words.contains(Variable.getNameAsString()) && !isUnderConditional())
    close();
}

void Turns::declared(const VarDecl &Variable, bool IsPinned) {
  Scopes.back().push_back(&Variable);
  Open.Declared.push_back(&Variable);
  if (isUnderConditional())
    Conditional.insert(&Variable);
  if (IsPinned)
    Pinned.insert(&Variable);
}

void Turns::reserve(const VarDecl &Variable) {
  Scopes.back().push_back(&Variable);
  Open.Reserved.push_back(&Variable);
}

void Turns::receive(const ParmVarDecl &Parameter, bool IsPair) {
  Scopes.back().push_back(&Parameter);
  if (!IsPair)
    llvm::append_range(Open.Once,
                       Lines{pairDeclaration(Parameter), saving(Parameter, "0"),
                             saving(Parameter, "1")});
}

/// The pairs of another kernel do not count: they are out of reach here.
static bool isNamedIn(const FunctionDecl &Function, const std::string &Name) {
  const ASTContext &Context = Function.getASTContext();
  auto Known = Context.Idents.find(Name);
  if (Known == Context.Idents.end())
    return false;
  bool Found = Known->second->hadMacroDefinition();
  forEachDecl(Context, [&](const Decl &Each) {
    const auto *Named = dyn_cast<NamedDecl>(&Each);
    Found |= Named && Named->getIdentifier() == Known->second &&
             (!Each.getParentFunctionOrMethod() ||
              Each.getParentFunctionOrMethod() == &Function);
  });
  return Found;
}

const std::string &Turns::pairOf(const VarDecl &Variable) {
  if (auto Known = Pairs.find(&Variable); Known != Pairs.end())
    return Known->second;
  std::string Name = Variable.getNameAsString() + "_pair";
  if (isNamedIn(*cast<FunctionDecl>(Variable.getDeclContext()), Name))
    Name = Work.unusedName(Name);
  while (llvm::is_contained(llvm::make_second_range(Pairs), Name))
    Name = Work.unusedName(Name + "2");
  return Pairs[&Variable] = Name;
}

std::string Turns::skip(bool IsInLoop) {
  if (!IsInLoop)
    return "continue;";
  if (Open.Label.empty())
    Open.Label = "smfit_next" + std::to_string(++Work.Numbers);
  return "goto " + Open.Label + ";";
}

bool Turns::isKept(const VarDecl &Variable) const {
  return Pinned.contains(&Variable) ||
         llvm::any_of(Done, [&](const Piece &Each) {
           return llvm::is_contained(Each.Named, &Variable) &&
                  !llvm::is_contained(Each.Declared, &Variable);
         });
}

std::string Turns::pairDeclaration(const VarDecl &Variable) {
  std::string Trouble = Conditional.contains(&Variable)
                            ? "is declared under #if"
                            : copyTrouble(Variable);
  if (!Trouble.empty())
    throw Refusal{Work.In.Parsed->locate(Variable.getLocation()),
                  named(Variable.getName()) +
                      " must be kept for each of two threads, but " + Trouble};
  return placeText(Work.Edits, Work.In, Variable)
             .declared(pairOf(Variable) + "[2]") +
         ";";
}

std::string Turns::binding(const VarDecl &Variable) {
  VariableText Text = boundText(Work.Edits, Work.In, Variable);
  bool IsReference = Variable.getType()->isReferenceType();
  return formatv("{0} = {1}{2}[smfit_turn];",
                 Text.declared(IsReference ? Text.Name
                               : Text.After.starts_with('[')
                                   ? "(&" + Text.Name + ")"
                                   : "&" + Text.Name),
                 IsReference ? "*" : "", pairOf(Variable));
}

std::string Turns::saving(const VarDecl &Variable, const std::string &Turn) {
  QualType Type = Variable.getType();
  return formatv(Type->isReferenceType() ? "{0}[{1}] = &{2};"
                 : Type->isArrayType() || Type->getContainedAutoType()
                     ? "smfit::assign({0}[{1}], {2});"
                     : "{0}[{1}] = {2};",
                 pairOf(Variable), Turn, Variable.getName());
}

Lines Turns::write(const Piece &Part) {
  Lines All = Part.Once, Turn;
  for (const VarDecl *Each :
       llvm::concat<const VarDecl *const>(Part.Reserved, Part.Declared))
    if (isKept(*Each))
      All.push_back(pairDeclaration(*Each));
  if (Part.Code.empty())
    return All;
  if (Part.ReadsIndex)
    Turn.emplace_back(
        "const uint3 threadIdx = smfit_threads.index(smfit_turn);");
  for (const VarDecl *Each : Part.Named)
    if (!llvm::is_contained(Part.Declared, Each))
      Turn.push_back(binding(*Each));
  // A blank line is better above the loop than at its top.
  if (Part.Code[0].empty())
    All.insert(All.begin() + static_cast<ptrdiff_t>(Part.Once.size()), "");
  llvm::append_range(Turn, llvm::drop_begin(Part.Code, Part.Code[0].empty()));
  for (const VarDecl *Each : Part.Declared)
    if (isKept(*Each))
      Turn.push_back(saving(*Each, "smfit_turn"));
  if (!Part.Label.empty()) {
    Turn = braced("", Turn);
    Turn.push_back(Part.Label + ":;");
  }
  llvm::append_range(All, braced("SMFIT_EACH_THREAD", Turn));
  return All;
}

Lines Turns::finish() {
  close();
  Lines All;
  for (const Piece &Each : Done) {
    Lines Code = write(Each);
    for (unsigned Step = 0; Step < Each.Depth; ++Step)
      Code = indented(Code);
    llvm::append_range(All, Code);
  }
  return All;
}

} // namespace smfit
