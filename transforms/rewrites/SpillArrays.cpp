#include "transforms/rewrites/SpillArrays.h"

#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/LaunchWords.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/rewrites/SpillLayout.h"
#include "transforms/rewrites/SpillTail.h"
#include "transforms/support/Words.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {
namespace {

using namespace clang;
using llvm::formatv;

/// A function as it is written, on the way from the kernel to a moved array.
struct Carrier {
  const Instance *In = nullptr;
  const FunctionDecl *Written = nullptr;
  /// The arrays at file scope that it names.
  std::set<const WrittenArray *> Outer;
  /// Its calls of other carriers, by the place of the callee's name.
  std::map<Location, std::pair<const CallExpr *, Location>> Calls;
};

/// By the place of their names.
using Carriers = std::map<Location, Carrier>;

const FunctionDecl *ownerOf(const VarDecl &Variable) {
  return dyn_cast<FunctionDecl>(Variable.getDeclContext());
}

Location placeOf(const Instance &In, const FunctionDecl &Function) {
  return In.Parsed->locate(writtenDefinition(Function).getLocation());
}

void addCarriers(const Instance &In, const WrittenArrays &Moved,
                 Carriers &Found) {
  Reach Reached = reachOf(*In.Function);
  // A lambda's body is seen as part of the function around it.
  Reached.Functions.remove_if(
      [](const FunctionDecl *Each) { return isLambdaCallOperator(Each); });
  auto Enter = [&](const FunctionDecl &Function) -> Carrier & {
    return Found
        .try_emplace(placeOf(In, Function),
                     Carrier{&In, &writtenDefinition(Function)})
        .first->second;
  };
  for (size_t Before = SIZE_MAX;
       std::exchange(Before, Found.size()) != Found.size();)
    for (const FunctionDecl *Function : Reached.Functions)
      forEachStmtOf(*Function, [&](StmtPath Path) {
        const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
        const ValueDecl *Used = Name ? Name->getDecl() : nullptr;
        for (const WrittenArray *Array : Moved) {
          if (!Used || Used != Array->in(In))
            continue;
          if (Name->hasQualifier())
            throw Refusal{In.locate(Name),
                          named(Array->Name) + " is named with its scope"};
          Carrier &Own = Enter(*Function);
          if (!ownerOf(*Array->in(In)))
            Own.Outer.insert(Array);
        }
        const auto *Callee = dyn_cast_or_null<FunctionDecl>(Used);
        if (!Callee || !Found.contains(placeOf(In, *Callee)))
          return true;
        auto Around =
            llvm::find_if(llvm::reverse(Path), llvm::IsaPred<CallExpr>);
        const auto *Call =
            Around == Path.rend() ? nullptr : cast<CallExpr>(*Around);
        if (!Call || Call->getCallee()->IgnoreParenImpCasts() != Name ||
            Name->getLocation().isMacroID())
          throw Refusal{In.locate(Name),
                        named(Callee->getNameAsString()) +
                            ", which uses the array, is called here by "
                            "a macro or through its address"};
        if (Carrier &Own = Enter(*Function); Own.In == &In)
          Own.Calls[In.Parsed->locate(Name->getLocation())] = {
              Call, placeOf(In, *Callee)};
        return true;
      });
}

Carriers carriersOf(const KernelSource &Source, const WrittenArrays &Moved) {
  Carriers Found;
  for (const Instance &In : Source.instances())
    addCarriers(In, Moved, Found);
  for (const auto &[Where, Each] : Found)
    if (isa<CXXMethodDecl>(Each.Written) || !Each.Written->getIdentifier() ||
        Each.Written->getLocation().isMacroID() ||
        (Where != Source.where() &&
         Each.Written->isFunctionTemplateSpecialization()))
      throw Refusal{
          Where, "the array is used in a member function, an operator, an "
                 "explicit specialisation or a function that a macro defines"};
  return Found;
}

/// The declaration that the text holds, and the block around it.
std::pair<const DeclStmt *, const CompoundStmt *>
writtenStatement(const VarDecl &Variable) {
  std::pair<const DeclStmt *, const CompoundStmt *> Found;
  forEachStmt(writtenDefinition(*ownerOf(Variable)).getBody(),
              [&](StmtPath Path) {
                if (const auto *Next = dyn_cast<DeclStmt>(Path.back()))
                  for (const Decl *Each : Next->decls())
                    if (Each->getLocation() == Variable.getLocation())
                      Found = {Next, dyn_cast<CompoundStmt>(Path.end()[-2])};
                return true;
              });
  return Found;
}

/// Spelled from the AST, for a declaration that cannot be taken apart.
ArrayText printedText(const WrittenArray &Array) {
  const auto &[In, Variable] = Array.Uses.front();
  const VarDecl *Written = Variable;
  if (ownerOf(*Variable))
    for (const Decl *Each : writtenStatement(*Variable).first->decls())
      if (Each->getLocation() == Variable->getLocation())
        Written = cast<VarDecl>(Each);
  const SharedArray &Model =
      *std::ranges::find_if(In->Model->Arrays, [&](const SharedArray &Each) {
        return Each.Where == Array.Where && Each.Name == Array.Name;
      });

  const PrintingPolicy &Policy = Variable->getASTContext().getPrintingPolicy();
  ArrayText Text{.Name = Array.Name};
  QualType Rest = Written->getType();
  for (const Formula &Extent : Model.Extents) {
    const ArrayType *Level = Variable->getASTContext().getAsArrayType(Rest);
    if (!Level)
      break;
    std::set<Constant> Visible = constantsOf(Extent);
    std::erase_if(Visible, [](const Constant &Each) { return !Each.IsGlobal; });
    llvm::raw_string_ostream Out(Text.Extents.emplace_back());
    if (const auto *Dependent = dyn_cast<DependentSizedArrayType>(Level))
      Dependent->getSizeExpr()->printPretty(Out, nullptr, Policy);
    else
      Out << spell(Extent, Visible);
    Rest = Level->getElementType();
  }
  Text.Element = Rest.getAsString(Policy);
  return Text;
}

std::optional<ArrayText> plainText(Editor &Edits, const WrittenArray &Array) {
  try {
    return declaredText(Edits, Array);
  } catch (const Refusal &) {
    return std::nullopt;
  }
}

/// Fails to compile where another configuration gives the array, which is still
/// declared, another size than its text here.
std::string sizeCheck(const ArrayText &Text) {
  return "(void)sizeof(char[sizeof(" + Text.Name + ") == sizeof(" +
         Text.type() + ") ? 1 : -1]);";
}

class Binder {
public:
  Binder(Editor &Edits, const KernelSource &Source, const WrittenArrays &Moved,
         const Remains &Stays)
      : Edits(Edits), Source(Source), Moved(Moved), Stays(Stays),
        All(carriersOf(Source, Moved)) {}

  void bind(const std::string &Parameter, const std::string &Header,
            bool MayReorder) {
    Holder = Parameter.substr(Parameter.find_last_of(" &") + 1);
    for (const auto &[Where, Each] : All) {
      if (Where == Source.where()) {
        editBody(Edits, Each, MayReorder);
        continue;
      }
      Editor Own(Edits.sources());
      editBody(Own, Each, false);
      const FunctionDecl *Last = Each.Written;
      for (const FunctionDecl *Declared : Last->redecls()) {
        Span Whole = wholeSpan(Own, Each, *Declared);
        Edits.include(Edits.file(Whole.File->Path), Whole.Begin, Header);
        editHead(Own, Each, *Declared, Parameter);
      }
      transfer(Own, Each);
    }
  }

private:
  size_t numberOf(const WrittenArray *Array) const {
    return std::ranges::find(Moved, Array) - Moved.begin();
  }

  std::string placeCode(const WrittenArray *Array,
                        const ArrayText &Text) const {
    std::string Type = Text.type();
    size_t Which = numberOf(Array);
    if (!Stays.Rooms.empty())
      return formatv("smfit::Kept<{0}, {1}, {2}>::orIn({3})", Text.argument(),
                     Which, Stays.Rooms[Which], Holder);
    if (hasLocalType(*Array->Uses.front().second))
      return formatv("*({0} (*){1}){2}.place({3}, sizeof({4}))", Text.Element,
                     Text.brackets(), Holder, Which, Type);
    return formatv("{0}.array<{1}>({2})", Holder, Text.argument(), Which);
  }

  std::string binding(const WrittenArray *Array, const ArrayText &Text) const {
    return Text.reference() + " = " + placeCode(Array, Text) + ";";
  }

  /// Whether code that does not get the parameter calls it too.
  bool isShared(const Carrier &Function) {
    std::string Name = Function.Written->getNameAsString();
    size_t Known = std::distance(Function.Written->redecls_begin(),
                                 Function.Written->redecls_end());
    size_t Written = 0;
    for (const auto &[Where, Caller] : All)
      for (const auto &[At, Call] : Caller.Calls)
        if (&All.at(Call.second) == &Function) {
          if (Where != Source.where() && &Caller != &Function &&
              isShared(Caller))
            return true;
          ++Known;
        }
    for (const SourceFile *File : filesNaming(Edits, Name))
      Written += std::ranges::count(File->Tokens, Name, &Token::Text);
    return Written != Known;
  }

  std::string nameOf(const Carrier &Function) {
    return Function.Written->getNameAsString() +
           (isShared(Function) ? "_in_" + Source.name() : "");
  }

  /// Renames the function at \p Name, and puts \p First in front of its list.
  static void prepend(Editor &Into, const Span &Name,
                      const std::string &NewName, const std::string &First) {
    const SourceFile &File = *Name.File;
    size_t Open = File.tokenAt(Name.End);
    if (File.Tokens[Open].Text == "<")
      Open = closingBracket(File.Tokens, Open).value_or(Open) + 1;
    const Token &Next = File.Tokens[Open + 1];
    if (File.Tokens[Open].Text != "(")
      throw Refusal{File.locate(Name.Begin),
                    "the function is called in an unusual way"};
    if (NewName != Name.text())
      Into.replace(Name, NewName);
    if (Next.Text == "void" && File.Tokens[Open + 2].Text == ")")
      Into.replace({&File, Next.Offset, Next.End}, First);
    else
      Into.insert(File, Next.Offset, First + (Next.Text == ")" ? "" : ", "));
  }

  void editHead(Editor &Into, const Carrier &Function,
                const FunctionDecl &Declared, const std::string &Parameter) {
    prepend(Into,
            Into.spanOf(*Function.In->Parsed, Declared.getLocation(),
                        "the function"),
            nameOf(Function), Parameter);
  }

  /// Where a macro declares the array, a new block hides it.
  void hide(Editor &Into, const Carrier &Function, const WrittenArray *Array) {
    const VarDecl &Variable = *Array->in(*Function.In);
    const SourceManager &Places = Variable.getASTContext().getSourceManager();
    auto [Declaration, Block] = writtenStatement(Variable);
    SourceRange Expansion =
        Places.getExpansionRange(Declaration->getSourceRange()).getAsRange();
    Span Written =
        Into.spanOf(*Function.In->Parsed, Expansion, "the declaration");
    forEachStmt(ownerOf(Variable)->getBody(), [&,
                                               Block = Block](StmtPath Path) {
      const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
      if (!Block || Block->getRBracLoc().isMacroID() ||
          (Name && Name->getDecl() == &Variable &&
           !Places.isBeforeInTranslationUnit(
               Expansion.getEnd(),
               Places.getExpansionLoc(Name->getLocation()))))
        throw Refusal{Array->Where,
                      "one macro both declares and uses " + named(Array->Name)};
      return true;
    });
    const SourceFile &File = *Written.File;
    if (const Token &Next = File.Tokens[File.tokenAt(Written.End)];
        Next.Text == ";")
      Written.End = Next.End;
    Into.insertAfter(File, Written.End,
                     {sizeCheck(printedText(*Array)),
                      "{ " + binding(Array, printedText(*Array))},
                     File.indentationAt(Written.Begin));
    Span Close =
        Into.spanOf(*Function.In->Parsed, Block->getRBracLoc(), "the block");
    Into.insert(File, Close.Begin, "} /* " + Array->Name + " */ ");
  }

  void editBody(Editor &Into, const Carrier &Function, bool MayReorder) {
    const ParsedUnit &Parsed = *Function.In->Parsed;
    Span Body = Into.spanOf(
        Parsed, Function.Written->getBody()->getSourceRange(), "the function");
    std::map<const WrittenArray *, Lines> Replacements;
    for (const WrittenArray *Array : Moved) {
      const VarDecl *Variable = Array->in(*Function.In);
      if (Function.Outer.contains(Array)) {
        Into.insertAfter(*Body.File, Body.Begin + 1,
                         {sizeCheck(printedText(*Array)),
                          binding(Array, printedText(*Array))},
                         Body.File->indentationAt(Body.End - 1) +
                             indentationStep(Into, Source));
        continue;
      }
      const auto &[In, Any] = Array->Uses.front();
      if (!ownerOf(*Any) || placeOf(*In, *ownerOf(*Any)) !=
                                placeOf(*Function.In, *Function.Written))
        continue;
      std::optional<ArrayText> Text = plainText(Into, *Array);
      std::optional<ThreadDimensions> Order =
          MayReorder && !hasLocalType(*Array->Uses.front().second)
              ? betterLayout(Into, Source, *Array)
              : std::nullopt;
      if (!Text && !Variable)
        throw Refusal{Array->Where, "a macro declares " + named(Array->Name) +
                                        " in only some builds"};
      if (!Text)
        hide(Into, Function, Array);
      else if (Array == Stays.Divided)
        Replacements[Array] = {dividedDeclaration(
            *Text, Stays, formatv("{0}, {1}", Holder, numberOf(Array)))};
      else if (Order)
        Replacements[Array] = {formatv(
            "smfit::Reordered<{0}, {1}, {2}> {3}({4});", Text->argument(),
            Order->X, Order->Y, Text->Name, placeCode(Array, *Text))};
      else
        Replacements[Array] = {binding(Array, *Text)};
    }
    replaceArrays(Into, Replacements);
    for (const auto &[At, Call] : Function.Calls)
      prepend(Into,
              Into.spanOf(
                  Parsed,
                  Call.first->getCallee()->IgnoreParenImpCasts()->getExprLoc(),
                  "the call"),
              nameOf(All.at(Call.second)), Holder);
  }

  static Span wholeSpan(Editor &Files, const Carrier &Function,
                        const FunctionDecl &Declared) {
    const Decl *Outer = Declared.getDescribedFunctionTemplate();
    const SourceManager &Places = Declared.getASTContext().getSourceManager();
    SourceRange Range = (Outer ? Outer : &Declared)->getSourceRange();
    return Files.spanOf(*Function.In->Parsed,
                        Places.getExpansionRange(Range).getAsRange(),
                        "the function");
  }

  /// Makes \p Own's edits to the function itself, or to a copy below it.
  void transfer(Editor &Own, const Carrier &Function) {
    std::vector<Edit> Made = Own.finish("").Edits;
    if (!isShared(Function)) {
      for (const Edit &Each : Made)
        Edits.replace(
            {&Edits.file(Each.File), Each.Offset, Each.Offset + Each.Length},
            Each.Text);
      return;
    }
    requireNoStatics(*Function.In, *Function.Written);
    for (const FunctionDecl *Declared : Function.Written->redecls()) {
      Span Whole = wholeSpan(Edits, Function, *Declared);
      std::vector<Edit> Inside;
      for (const Edit &Each : Made)
        if (Each.File == Whole.File->Path && Each.Offset >= Whole.Begin &&
            Each.Offset < Whole.End)
          Inside.push_back(
              {"", Each.Offset - Whole.Begin, Each.Length, Each.Text});
      std::string Copy = applyEdits(Whole.text(), Inside);
      if (!Declared->doesThisDeclarationHaveABody()) {
        Copy += ';';
        Whole.End = Whole.File->Tokens[Whole.File->tokenAt(Whole.End)].End;
      }
      Edits.insertAfter(
          *Whole.File, Whole.End,
          {"", "// The same for " + Source.name() + ", whose array has moved.",
           Copy},
          Whole.File->indentationAt(Whole.Begin));
    }
  }

  Editor &Edits;
  const KernelSource &Source;
  const WrittenArrays &Moved;
  const Remains &Stays;
  Carriers All;
  /// The name of the parameter that knows where the arrays are.
  std::string Holder;
};

} // namespace

std::optional<Location> hiddenCode(Editor &Files, const Instance &In) {
  Reach Reached = reachOf(*In.Function);
  std::set<Location> Found;
  for (const FunctionDecl *Function : Reached.Functions)
    if (!isInSystemHeader(*Function) && Function->getBody())
      if (std::optional<Span> Body =
              Files.findSpan(*In.Parsed, Function->getBody()->getSourceRange());
          Body && Body->File->hasConditionals(Body->Begin, Body->End))
        Found.insert(In.locate(Function->getBody()));
  for (const Stmt *Branch : Reached.Dead)
    forEachStmt(Branch, [&](StmtPath Path) {
      const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
      if (Name && isa<FunctionDecl>(Name->getDecl()) &&
          !isInSystemHeader(*Name->getDecl()))
        Found.insert(In.locate(Name));
      return true;
    });
  if (!Reached.Undefined.empty())
    Found.insert(In.Model->Where);
  return Found.empty() ? std::nullopt : std::optional(*Found.begin());
}

void requireBindable(const KernelSource &Source, const WrittenArray &Array) {
  requireUnaskedAlignment(Array);
  Editor Trial(Source.project().sources());
  for (const auto &[In, Variable] : Array.Uses)
    if (std::optional<Location> Where = ownerOf(*Variable) == In->Function
                                            ? std::nullopt
                                            : hiddenCode(Trial, *In))
      throw Refusal{*Where, "code here that this build leaves out may reach " +
                                named(Array.Name) +
                                ", which is declared outside the kernel"};
  std::set<const Instance *> Seen;
  for (const auto &[In, Variable] : Array.Uses)
    if (!Seen.insert(In).second)
      throw Refusal{Array.Where, named(Array.Name) +
                                     " belongs to a template that the "
                                     "kernel uses in several instantiations"};
  bindArrays(Trial, Source, {&Array}, "", "smfit_spill.h", false);
}

void bindArrays(Editor &Edits, const KernelSource &Source,
                const WrittenArrays &Moved, const std::string &Parameter,
                const std::string &Header, bool MayReorder,
                const Remains &Stays) {
  Binder(Edits, Source, Moved, Stays).bind(Parameter, Header, MayReorder);
  if (Stays.Divided)
    editDividedUses(Edits, Source, *Stays.Divided, Stays.Start);
}

std::optional<std::string> sizeCode(Editor &Edits, const KernelSource &Source,
                                    const WrittenArray &Array) {
  const auto &[In, Variable] = Array.Uses.front();
  const FunctionDecl *Owner = ownerOf(*Variable);
  if (Owner && Owner != In->Function) {
    // Here the canonical type, and constants at file scope, mean the same.
    if (Owner->isTemplateInstantiation() ||
        !In->Parsed->context()
             .getBaseElementType(Variable->getType())
             ->isBuiltinType() ||
        placeOf(*In, *Owner).File != Source.where().File ||
        placeOf(*In, *Owner) > Source.where())
      return std::nullopt;
    return "sizeof(" + printedText(Array).type() + ")";
  }
  return "sizeof(" +
         plainText(Edits, Array).value_or(printedText(Array)).type() + ")";
}

} // namespace smfit
