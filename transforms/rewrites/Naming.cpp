#include "transforms/rewrites/Naming.h"

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/Meanings.h"

#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

using namespace clang;

std::vector<ArrayRun> runsOf(const WrittenArray &Array) {
  std::vector<ArrayRun> Runs;
  for (const auto &[In, Variable] : Array.Uses)
    for (const Trace &Run : In->traces())
      Runs.push_back({In, &Run, Variable});
  return Runs;
}

Draught Draught::number(int64_t Value) {
  Draught Result(std::string(1, Gap));
  Result.Numbers = {Value};
  return Result;
}

Draught operator+(Draught Left, const Draught &Right) {
  Left.Text += Right.Text;
  llvm::append_range(Left.Numbers, Right.Numbers);
  return Left;
}

/// The constants that one word stands for in the kernel, each as a factor.
static std::map<std::string, std::pair<std::string, int64_t>>
constantsIn(Editor &Files, const ArrayRun &Of) {
  std::map<std::string, std::pair<std::string, int64_t>> Found;
  std::set<std::string> Redefined;
  auto Visit = [&](StmtPath Path) {
    const auto *Code = dyn_cast<Expr>(Path.back());
    if (!Code || !Code->getType()->isIntegralOrEnumerationType() ||
        (!Code->getBeginLoc().isMacroID() &&
         !isa<DeclRefExpr, SubstNonTypeTemplateParmExpr>(Code)))
      return true;
    std::optional<Span> Text =
        Files.findSpan(*Of.In->Parsed, Code->getSourceRange());
    std::string Word = Text ? Text->text() : "";
    std::optional<int64_t> Value =
        constantValue(*Code, Of.In->Parsed->context());
    if (!Value || Word.empty() || llvm::isDigit(Word[0]) ||
        !llvm::all_of(
            Word, [](char Each) { return llvm::isAlnum(Each) || Each == '_'; }))
      return true;
    std::string Factor =
        isa<BinaryOperator, ConditionalOperator>(Code->IgnoreImpCasts())
            ? "(" + Word + ")"
            : Word;
    if (Code->getType()->isUnsignedIntegerType() &&
        !Code->getType()->isEnumeralType())
      Factor = "(int)" + Factor;
    if (Found.try_emplace(Word, Factor, *Value).first->second.second != *Value)
      Redefined.insert(Word);
    return false;
  };
  for (auto Level = Of.Array->getTypeSourceInfo()
                        ->getTypeLoc()
                        .getUnqualifiedLoc()
                        .getAs<ArrayTypeLoc>();
       Level; Level = Level.getElementLoc().getAs<ArrayTypeLoc>())
    forEachStmt(Level.getSizeExpr(), Visit);
  forEachStmt(Of.In->Function->getBody(), [&](StmtPath Path) {
    // What a conversion makes of a name is not what the name is.
    return isa<ImplicitCastExpr>(Path.back()) || Visit(Path);
  });
  for (const std::string &Word : Redefined)
    Found.erase(Word);
  return Found;
}

ConstantNames::ConstantNames(Editor &Files, const KernelSource &Source,
                             const WrittenArray &Array, const std::string &Code,
                             bool IsConstantExpression)
    : Where(Array.Where) {
  std::multimap<std::string, std::string> Initialisers;
  forEachStmt(Source.written().getBody(), [&](StmtPath Path) {
    if (const auto *Statement = dyn_cast<DeclStmt>(Path.back()))
      for (const Decl *Each : Statement->decls())
        if (const auto *Local = dyn_cast<VarDecl>(Each);
            Local && Local->hasInit())
          if (std::optional<Span> Text = Files.findSpan(
                  *Source.worst().Parsed, Local->getSourceRange()))
            Initialisers.emplace(Local->getNameAsString(), Text->text());
    return true;
  });
  Lines Texts = {Code}, Words;
  for (size_t Index = 0; Index < Texts.size(); ++Index) {
    const std::string Text = Texts[Index];
    for (const Token &Each : tokenize(Text)) {
      Near += Each.Text;
      Words.emplace_back(Each.Text);
      while (auto Entry = Initialisers.extract(Words.back()))
        Texts.push_back(Entry.mapped());
    }
    Near += ";";
  }
  const std::string Brackets = arrayText(Files, Array).brackets();
  for (const Token &Each : tokenize(Brackets))
    Words.emplace_back(Each.Text);

  std::vector<ArrayRun> Runs = runsOf(Array);
  std::map<std::string, Name> Known;
  for (const ArrayRun &Each : Runs) {
    for (const auto &[Word, Constant] : constantsIn(Files, Each)) {
      Known[Word].Text = Constant.first;
      Known[Word].Values.push_back(Constant.second);
    }
    for (auto [Axis, Side] : llvm::zip(StringRef("xyz"), Each.Run->BlockDim))
      if (std::string Word = std::string("blockDim.") + Axis;
          Side.asNumber() && !IsConstantExpression && mentions(Word)) {
        Known[Word].Text = "(int)" + Word;
        Known[Word].Values.push_back(Side.Offset);
        Words.push_back(Word);
      }
  }
  // The name will be written where another may be meant.
  auto IsAmbiguous = [&](const std::string &Word) {
    return llvm::any_of(Source.macros().wordsIn(Word),
                        [&](const std::string &Part) {
                          return hasTwoMeanings(*Runs[0].In, Part);
                        });
  };
  for (const std::string &Word : Words)
    if (auto Entry = Known.extract(Word);
        Entry && Entry.mapped().Values.size() == Runs.size() &&
        (Word.starts_with("blockDim.") || !IsAmbiguous(Word)))
      Names.push_back(Entry.mapped());
}

bool ConstantNames::mentions(std::string_view Word) const {
  return Near.find(Word) != std::string::npos;
}

/// Several names may have the value: one that multiplies \p Factor is first.
std::string ConstantNames::spell(const std::vector<int64_t> &Values,
                                 const std::string &Factor) const {
  auto Matches = [&](auto ValueIn) {
    return llvm::all_of(llvm::seq(Values.size()), [&](size_t Run) {
      return ValueIn(Run) == Values[Run];
    });
  };
  std::vector<Name> Sorted = Names;
  std::ranges::stable_partition(Sorted, [&](const Name &Each) {
    StringRef Word = Each.Text;
    Word.consume_front("(int)");
    return !Factor.empty() && (mentions(Factor + "*" + Word.str()) ||
                               mentions(Word.str() + "*" + Factor));
  });
  for (const Name &Each : Sorted)
    if (Matches([&](size_t Run) { return Each.Values[Run]; }))
      return Each.Text;
  bool IsFixed = llvm::all_equal(Values);
  if (IsFixed && Values[0] <= 2)
    return std::to_string(Values[0]);
  for (int64_t Less : {0, 1}) {
    auto Lessened = [&](const std::string &Text) {
      return Less ? "(" + Text + " - 1)" : Text;
    };
    for (const Name &First : Sorted) {
      if (Matches([&](size_t Run) { return First.Values[Run] - Less; }))
        return Lessened(First.Text);
      for (const Name &Second : Sorted)
        if (Matches([&](size_t Run) {
              return First.Values[Run] * Second.Values[Run] - Less;
            }))
          return Lessened(First.Text + " * " + Second.Text);
    }
  }
  if (!IsFixed)
    throw Refusal{Where, "a size differs between instantiations or launches, "
                         "and the kernel has no name for it"};
  return std::to_string(Values[0]);
}

std::string ConstantNames::write(const std::vector<Draught> &ByRun) const {
  for (const Draught &Each : ByRun)
    if (Each.Text != ByRun[0].Text)
      throw Refusal{Where, "its instantiations or launches would each need "
                           "other code"};
  std::string Text;
  size_t Gaps = 0;
  for (char Next : ByRun[0].Text) {
    if (Next != Draught::Gap) {
      Text += Next;
      continue;
    }
    std::vector<int64_t> Values;
    for (const Draught &Each : ByRun)
      Values.push_back(Each.Numbers[Gaps]);
    ++Gaps;
    StringRef Factor = Text;
    Factor = Factor.consume_back(" * ")
                 ? Factor.substr(Factor.find_last_of(" ()") + 1)
                 : "";
    Text += spell(Values, Factor.str());
  }
  return Text;
}

std::vector<const VarDecl *> visibleAt(const Instance &In, const Point &At) {
  std::vector<const VarDecl *> Visible(In.Function->param_begin(),
                                       In.Function->param_end());
  Nest Path = At.When.Path;
  Path.push_back(At.Next);
  for (auto [Outer, Inner] : llvm::zip(Path, llvm::drop_begin(Path)))
    for (const Stmt *Earlier : Outer->children()) {
      if (Earlier == Inner)
        break;
      if (const auto *Statement = dyn_cast_or_null<DeclStmt>(Earlier))
        for (const Decl *Each : Statement->decls())
          if (const auto *Local = dyn_cast<VarDecl>(Each)) {
            std::erase_if(Visible, [&](const VarDecl *Hidden) {
              return Hidden->getName() == Local->getName();
            });
            Visible.push_back(Local);
          }
    }
  std::erase_if(Visible,
                [](const VarDecl *Each) { return Each->getName().empty(); });
  return Visible;
}

namespace {

/// Puts variables in the place of the symbols that they hold. Each gets a
/// symbol past the table's end.
class Speller {
public:
  Speller(const ArrayRun &Of, const Point &At) : Table(Of.Run->Table) {
    for (const VarDecl *Each : visibleAt(*Of.In, At)) {
      auto Value = At.Locals.find(Each);
      if (Value == At.Locals.end() || !Each->getType()->isIntegerType())
        continue;
      const Term &Number = Value->second.Number;
      bool IsNatural = Table.quickBounds(Number).isNotNegative();
      bool IsSigned = Each->getType()->isSignedIntegerType();
      // An unsigned variable holds a negative term modulo its size.
      if (IsSigned || IsNatural)
        Variables.push_back({Each->getNameAsString(), expanded(Table, Number),
                             IsNatural, IsSigned});
    }
  }

  std::optional<Draught> write(Polynomial What, Arithmetic As) const {
    for (Polynomial Before = What + 1; Before != What;) {
      Before = What;
      for (size_t Index = Variables.size(); Index-- > 0;)
        What = simplestWith(What, Index);
    }
    if (lengthOf(What).first > 0)
      return std::nullopt;
    Draught Code;
    for (bool IsNegative : {false, true})
      for (const auto &[Parts, Factor] : llvm::reverse(What.Factors))
        if ((Factor < 0) == IsNegative) {
          bool IsFirst = As == Arithmetic::Int && Code.Text.empty();
          Code =
              Code +
              (IsNegative ? (IsFirst ? "-" : " - ") : (IsFirst ? "" : " + ")) +
              product(Parts, std::abs(Factor), As);
        }
    return As == Arithmetic::Int && Code.Text.empty() ? "0" : Code;
  }

private:
  struct Variable {
    std::string Name;
    Polynomial Value;
    bool IsNatural = true;
    bool IsSigned = false;
  };

  std::optional<Variable> variableFor(SymbolId Id) const {
    if (Id >= Table.size())
      return Variables[Id - Table.size()];
    Symbol::Role Kind = Table[Id].Kind;
    std::string Name = Kind == Symbol::Role::BlockIdx   ? "blockIdx."
                       : Kind == Symbol::Role::BlockDim ? "blockDim."
                       : Kind == Symbol::Role::GridDim  ? "gridDim."
                                                        : "";
    if (Name.empty())
      return std::nullopt;
    return Variable{Name + "xyz"[Table[Id].Index]};
  }

  /// How many symbols have no name, and how much there is to write.
  std::pair<size_t, size_t> lengthOf(const Polynomial &What) const {
    std::pair<size_t, size_t> Length;
    for (const auto &[Parts, Factor] : What.Factors) {
      Length.first += llvm::count_if(
          Parts, [&](SymbolId Id) { return !variableFor(Id).has_value(); });
      Length.second += 1 + Parts.size() + (std::abs(Factor) != 1);
    }
    return Length;
  }

  Polynomial simplestWith(const Polynomial &What, size_t Index) const {
    const Polynomial &Value = Variables[Index].Value;
    Polynomial Best = What;
    for (const auto &[Parts, Factor] : Value.Factors) {
      Polynomial Multiple = What;
      for (SymbolId Id : Parts)
        Multiple = Multiple.factorOf(Id);
      std::optional<Polynomial> Times = Multiple.dividedBy(Factor);
      if (Parts.empty() || !Times)
        continue;
      Polynomial Other =
          What + *Times * (Polynomial::of(Table.size() + Index) - Value);
      if (lengthOf(Other) < lengthOf(Best))
        Best = Other;
    }
    return Best;
  }

  Draught product(const Polynomial::Product &Parts, int64_t Factor,
                  Arithmetic As) const {
    Lines Names;
    bool IsNatural = true, IsSigned = true;
    for (SymbolId Id : Parts) {
      Variable Each = *variableFor(Id);
      Names.push_back(Each.Name);
      IsNatural &= Each.IsNatural;
      IsSigned &= Each.IsSigned;
    }
    if (Names.empty())
      return Draught::number(Factor);
    Draught Code = Names[0];
    if (Factor != 1)
      Code = Code + " * " + Draught::number(Factor);
    for (const std::string &Name : llvm::drop_begin(Names))
      Code = Code + " * " + Name;
    if (As == Arithmetic::WideOffset)
      return Code.Text == Names[0] ? Code : "(long long)" + Code;
    // A pointer would take a negative product of unsigned type as a large one.
    return As == Arithmetic::Offset && !IsNatural && !IsSigned
               ? "(int)(" + Code + ")"
               : Code;
  }

  const Symbols &Table;
  std::vector<Variable> Variables;
};

} // namespace

std::optional<Draught> codeFor(const ArrayRun &Of, const Point &At,
                               Polynomial What, Arithmetic As) {
  return Speller(Of, At).write(std::move(What), As);
}

} // namespace smfit
