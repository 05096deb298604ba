// Without a race, threads depend on each other only across barriers, so between
// two of them any order of threads gives the same result.
//
// The real thread is at a barrier exactly if one of its two threads is. Where a
// test or a jump may part the two, one waits at a mark while the other goes on,
// and what neither runs is skipped.

#include "transforms/rewrites/HalveBody.h"

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/HalveCalls.h"
#include "transforms/rewrites/HalveText.h"
#include "transforms/support/Words.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

namespace smfit {
namespace {

using namespace clang;
using llvm::formatv;

constexpr const char *IfAny = "if (smfit_threads.any()) {";
constexpr const char *BreakIfNone = "if (!smfit_threads.any()) break;";

std::string markCall(const char *What, unsigned Mark) {
  return formatv("smfit_threads.{0}({1});", What, Mark);
}

std::string waitAt(unsigned Mark) {
  return formatv("smfit_threads.wait(smfit_turn, {0});", Mark);
}

bool hasNoValue(const VarDecl &Variable) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Variable.getInit());
  return !Variable.hasInit() || (Made && Made->getNumArgs() == 0 &&
                                 Made->getConstructor()->isTrivial() &&
                                 !Variable.getType().isDestructedType() &&
                                 !Made->requiresZeroInitialization());
}

/// Whether \p Code may fault or never end where a `return` was to prevent it.
bool mayFail(const Stmt *Code) {
  bool Found = false;
  forEachStmt(Code, [&](StmtPath Path) {
    const auto *Binary = dyn_cast<BinaryOperator>(Path.back());
    Found |= isa<CallExpr, ArraySubscriptExpr>(Path.back()) ||
             (Binary &&
              llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                                 Binary->getOpcode()));
    return !Found;
  });
  return Found;
}

class BodyCutter {
public:
  explicit BodyCutter(HalvedFunction &Own)
      : Own(Own), Out(Own.Out), Common(Own.Common), In(Own.Work.In),
        Context(Own.Function.getASTContext()),
        Names(namingsIn(Own.Function.getBody())) {}

  void block(const Stmt *Body, size_t From) {
    std::vector<WrittenStatement> All =
        writtenStatements(Own.Work.Edits, In, Body, From);
    size_t Cuts = 0, Guards = 0;
    for (auto [Index, Each] : llvm::enumerate(All))
      if (cuts(Each))
        Cuts = Index + 1;
    bool MayBeIdle = false;
    int Braces = 0;
    for (auto [Index, Each] : llvm::enumerate(All)) {
      if (Each.Conditional.Begin < Each.Conditional.End)
        Out.each(gapLines(Each.Conditional, Each.Text), Each.Conditional, {});
      Ties Left = Out.isUnderConditional() ? Ties() : tiesOf(Each.Conditional);
      Braces += Left.Braces;
      if ((Left.ToLast && Index > 0 && cuts(All[Index - 1])) ||
          ((Left.ToNext || Braces > 0) && cuts(Each)))
        throw Refusal{Each.Text.File->locate(Each.Conditional.End),
                      "in another build, what an #if holds here belongs to a "
                      "statement beside it"};
      if (llvm::any_of(Each.Parts,
                       [&](auto *Part) {
                         return meets(Part) || Common.isTakenApart(*Part) ||
                                (cuts(*Part) && mayFail(Part));
                       }) &&
          std::exchange(MayBeIdle, false)) {
        if (Waits == 0)
          Out.once({"if (!smfit_threads.any()) return;"});
        else
          Out.enter({IfAny}), ++Guards;
      }
      statement(Each, Index < Cuts);
      for (const Stmt *Part : Each.Parts)
        MayBeIdle |= !exitsOf(Part).empty();
    }
    while (Guards-- > 0)
      Out.leave();
  }

private:
  struct Marks {
    unsigned Break = 0, Continue = 0;
  };

  /// One turn cannot both bind a name and declare it anew.
  bool hasNamesake(const Decl &Declared) const {
    return llvm::any_of(Names, [&](const Naming &Each) {
      return Each.Variable != &Declared &&
             Each.Variable->getName() == cast<VarDecl>(Declared).getName();
    });
  }

  /// Whether \p Code may end a turn.
  bool cuts(const Stmt &Code) const {
    const auto *Group = dyn_cast<DeclStmt>(&Code);
    return Common.isCut() &&
           (meets(&Code) || Common.isTakenApart(Code) ||
            Common.pausesAt(Code) || Common.runsOnce(Code) ||
            (Group && llvm::any_of(Group->decls(), [&](const Decl *Each) {
               return Common.isCommon(*Each) || hasNamesake(*Each);
             })));
  }

  bool cuts(const WrittenStatement &Next) const {
    return llvm::any_of(Next.Parts, [&](auto *Part) { return cuts(*Part); });
  }

  void statement(WrittenStatement Next, bool MayBeCut) {
    if (Next.Parts.empty())
      return Out.comment(gapLines(Next.Gap, Next.Text));
    const Stmt &Code = *Next.Parts[0];
    bool IsOne = Next.Parts.size() == 1;
    if (Common.pausesAt(Code))
      Out.close();
    if (llvm::all_of(Next.Parts, llvm::IsaPred<DeclStmt>) && MayBeCut)
      return declarations(Next);
    if (IsOne && (isBareBarrier(Code, Context) || Common.runsOnce(Code)))
      return Out.once(linesFor(Next));
    if (IsOne && Common.isTakenApart(Code))
      return construct(Next);
    if (llvm::any_of(Next.Parts, [&](const Stmt *Part) {
          return Common.isTakenApart(*Part) && !meets(Part);
        }))
      throw Refusal{In.locate(&Code), "a macro holds this and more"};
    if (llvm::any_of(Next.Parts, meets)) {
      Out.comment(gapLines(Next.Gap, Next.Text));
      Next.Gap.Begin = Next.Gap.End;
      liftFrom(Next);
      // Nothing is left of a call whose result is not used.
      if (isa<CallExpr>(Code) && !Own.Splices.empty() &&
          Own.Splices.back().Where.Begin == Next.Text.Begin &&
          Own.Splices.back().Where.End == Own.spanOf(Code).End)
        return;
    }
    eachThread(Next, MayBeCut);
  }

  Lines linesFor(const WrittenStatement &Next) const {
    Lines Code = gapLines(Next.Gap, Next.Text);
    llvm::append_range(Code, Own.text(Next.Text, "", Next.Ending));
    return Code;
  }

  void liftFrom(const WrittenStatement &Next) {
    const Stmt *Code = Next.Parts[0], *Value = Code;
    if (const auto *If = dyn_cast<IfStmt>(Code);
        If && !If->getInit() && !If->getConditionVariable())
      Value = If->getCond();
    else if (const auto *Return = dyn_cast<ReturnStmt>(Code))
      Value = Return->getRetValue();
    if (Next.Parts.size() > 1 || !isa<Expr>(Value))
      throw Refusal{In.locate(Code),
                    "a barrier stands in a switch, after a label, or in a "
                    "macro with other statements"};
    liftCalls(Own, *Value);
  }

  bool isPinned(const VarDecl &Variable) const {
    return !Variable.getType()->isReferenceType() &&
           llvm::any_of(Names, [&](const Naming &Each) {
             return Each.Variable == &Variable && isAddressUsed(Each.Path);
           });
  }

  /// Returns whether the turn has to end there.
  bool declare(const Decl &Declared, bool MayBeCut) {
    const auto *Variable = dyn_cast<VarDecl>(&Declared);
    Location Where = In.Parsed->locate(Declared.getLocation());
    if (MayBeCut && isOfNoThread(Declared))
      throw Refusal{Where, "one macro or declaration holds both this and "
                           "what each thread must do for itself"};
    if (isOfNoThread(Declared))
      return false;
    if (MayBeCut &&
        (Variable->getType().isDestructedType() ||
         (bindsTemporary(*Variable) &&
          Variable->getType().getNonReferenceType().isDestructedType())))
      throw Refusal{Where, named(Variable->getName()) +
                               " has a destructor, and lives across a barrier"};
    bool IsPinned =
        MayBeCut && (isPinned(*Variable) || bindsTemporary(*Variable));
    Out.declared(*Variable, IsPinned);
    return IsPinned;
  }

  void eachThread(const WrittenStatement &Next, bool MayBeCut) {
    std::vector<const Decl *> Declared;
    for (const Stmt *Part : Next.Parts) {
      while (const auto *Label = dyn_cast<LabelStmt>(Part))
        Part = Label->getSubStmt();
      if (const auto *Group = dyn_cast<DeclStmt>(Part))
        llvm::append_range(Declared, Group->decls());
    }
    for (const Stmt *Part : Next.Parts)
      for (const std::vector<const Stmt *> &Path : exitsOf(Part))
        replaceExit(Path);
    Out.each(linesFor(Next), Next.Text, Next.Parts);
    for (const Decl *Each : Declared) {
      if (!declare(*Each, MayBeCut))
        continue;
      if (Declared.size() > 1 || Next.Parts.size() > 1)
        throw Refusal{In.Parsed->locate(Each->getLocation()),
                      "one macro declares a variable whose address is kept, "
                      "and does more"};
      Out.close();
    }
  }

  void declarations(const WrittenStatement &Next) {
    std::vector<const Decl *> All;
    for (const Stmt *Part : Next.Parts)
      llvm::append_range(All, cast<DeclStmt>(Part)->decls());
    auto IsCommon = [&](const Decl *Each) { return Common.isCommon(*Each); };
    for (const Stmt *Part : Next.Parts)
      requireOwnSizes(*Part);
    if (llvm::all_of(All, IsCommon))
      return Out.declareOnce(linesFor(Next), All);
    bool IsPlain = llvm::all_of(All, [&](const Decl *Each) {
      return isa<VarDecl>(Each) && !Each->getLocation().isMacroID();
    });
    for (const Decl *Each : All)
      if (!IsCommon(Each))
        Out.makeRoomFor(*cast<VarDecl>(Each));
    if (!IsPlain || Next.Parts.size() > 1) {
      if (llvm::any_of(Next.Parts, meets))
        liftFrom(Next);
      return eachThread(Next, true);
    }
    if (llvm::none_of(All, [&](const Decl *Each) {
          const auto &Variable = *cast<VarDecl>(Each);
          return IsCommon(Each) || hasNoValue(Variable) ||
                 meets(Variable.getInit()) ||
                 (All.size() > 1 && isPinned(Variable));
        }))
      return eachThread(Next, true);

    Out.comment(gapLines(Next.Gap, Next.Text));
    for (const Decl *Each : All)
      declarator(*cast<VarDecl>(Each));
  }

  /// What runs once cannot name what only a turn declares, even in a sizeof.
  void requireOwnSizes(const Stmt &Group) const {
    for (const VarDecl *Variable : declaredIn(&Group))
      if (isOfNoThread(*Variable))
        for (const Naming &Each : namingsIn(Variable->getInit()))
          if (!Common.isCommon(*Each.Variable) &&
              !isa<ParmVarDecl>(Each.Variable))
            throw Refusal{In.locate(&Group),
                          "this constant is worked out from " +
                              named(Each.Variable->getName())};
  }

  void declarator(const VarDecl &Variable) {
    bool IsCommon = Common.isCommon(Variable);
    if (!IsCommon && hasNoValue(Variable) && !Out.isUnderConditional())
      return Out.reserve(Variable);
    if (meets(Variable.getInit()))
      liftCalls(Own, *Variable.getInit());
    VariableText Text = variableText(Own.Work.Edits, In, Variable);
    Span Rest = Own.Work.Edits.spanOf(*In.Parsed, Variable.getSourceRange(),
                                      "the declaration");
    Rest.Begin = Rest.End - StringRef(Text.Rest).ltrim().size();
    Lines Code = Own.text(Rest,
                          Text.declared(Text.Name) +
                              (Text.Rest.starts_with(' ') ? " " : ""),
                          ";");
    if (IsCommon)
      return Out.declareOnce(Code, {&Variable});
    Out.each(Code, Rest, {Variable.getInit()});
    if (declare(Variable, true))
      Out.close();
  }

  void replaceExit(StmtPath Path) {
    const Stmt &Exit = *Path.back();
    const SourceManager &Places = Context.getSourceManager();
    if (Exit.getBeginLoc().isMacroID() &&
        !Places.isMacroArgExpansion(Exit.getBeginLoc()))
      throw Refusal{In.locate(&Exit), "a macro leaves the kernel, or a loop "
                                      "with a barrier, here"};
    Span Whole = statementSpan(Own.Work.Edits, In, Exit);
    std::string Code =
        (isa<ReturnStmt>(Exit)  ? "smfit_threads.stop(smfit_turn);"
         : isa<BreakStmt>(Exit) ? waitAt(Loop.Break)
                                : waitAt(Loop.Continue)) +
        " " +
        Out.skip(llvm::any_of(
            Path, llvm::IsaPred<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>)) +
        " }";
    const auto *Return = dyn_cast<ReturnStmt>(&Exit);
    if (!Return || !Return->getRetValue())
      return Own.Splices.push_back({Whole, "{ " + Code});
    Own.Splices.push_back(
        {{Whole.File, Whole.Begin, Whole.Begin + std::strlen("return")},
         Own.Function.getReturnType()->isVoidType()
             ? "{"
             : "{ smfit_result[smfit_turn] ="});
    Own.Splices.push_back(
        {{Whole.File, Whole.End - 1, Whole.End}, "; " + Code});
  }

  /// The threads for which \p Test fails wait at \p Mark.
  void test(const Expr &Test, unsigned Mark) {
    liftCalls(Own, Test);
    Span Text = Own.spanOf(Test);
    Out.each(Own.text(Text, "if (!(", ")) " + waitAt(Mark)), Text, {&Test});
  }

  /// A clause of a `for`, as a statement of its own.
  void clause(const Stmt *Code) {
    if (!Code)
      return;
    Span Text = Own.spanOf(*Code), None{Text.File, Text.Begin, Text.Begin};
    statement({{Code}, None, None, Text, isa<Expr>(Code) ? ";" : ""}, true);
  }

  void construct(const WrittenStatement &Next) {
    const Stmt &Code = *Next.Parts[0];
    const auto *If = dyn_cast<IfStmt>(&Code);
    const auto *For = dyn_cast<ForStmt>(&Code);
    const auto *While = dyn_cast<WhileStmt>(&Code);
    if ((If &&
         (If->getInit() || If->getConditionVariable() || If->isConstexpr())) ||
        (For && For->getConditionVariable()) ||
        (While && While->getConditionVariable()))
      throw Refusal{In.locate(&Code), "a barrier stands under a test that "
                                      "declares a variable, or is constexpr"};
    Lines Above = gapLines(Next.Gap, Next.Text);
    if (If)
      return Out.once(Above), branch(*If, Next.Text);
    if (!isa<CompoundStmt>(Code))
      return loop(Code, Next.Text, Above);
    Out.once(Above);
    Out.enter({"{"});
    block(&Code, Next.Text.Begin);
    Out.leave();
  }

  void branch(const IfStmt &If, const Span &Text) {
    Span Head = headOf(Own.Work.Edits, In, Text, *If.getThen());
    bool IsCommon = Common.hasCommonControl(If);
    unsigned Mark = IsCommon ? 0 : ++Own.Work.Numbers;
    llvm::SaveAndRestore Parted(Waits, Waits + !IsCommon);
    if (!IsCommon)
      test(*If.getCond(), Mark);
    Out.enter(IsCommon ? Own.text(Head, "", " {") : Lines{IfAny});
    block(If.getThen(), Head.End);
    if (If.getElse()) {
      Span Else =
          Own.Work.Edits.spanOf(*In.Parsed, If.getElseLoc(), "this else");
      if (Else.File->Tokens[Else.File->tokenAt(Else.Begin) - 1].InDirective)
        throw Refusal{Else.File->locate(Else.Begin),
                      "a directive stands before this else"};
      Out.leave();
      if (!IsCommon)
        Out.once({markCall("change", Mark)});
      Out.enter({IsCommon ? "else {" : IfAny});
      block(If.getElse(), Else.End);
    }
    Out.leave();
    if (!IsCommon)
      Out.once({markCall("resume", Mark)});
  }

  bool startsOnce(const Stmt *First) const {
    const auto *Group = dyn_cast_or_null<DeclStmt>(First);
    return Group ? llvm::all_of(
                       Group->decls(),
                       [&](auto *Each) { return Common.isCommon(*Each); })
                 : !First || Common.runsOnce(*First);
  }

  void loop(const Stmt &Code, const Span &Text, Lines Above) {
    Control Parts = controlPartsOf(Code);
    bool IsCommon = Common.hasCommonControl(Code), IsDo = isa<DoStmt>(Code);
    bool KeepsHead = IsCommon && startsOnce(Parts.First);
    Marks Ours;
    if (!IsCommon || leavesBy(Parts.Body, Stmt::BreakStmtClass))
      Ours.Break = ++Own.Work.Numbers;
    if (leavesBy(Parts.Body, Stmt::ContinueStmtClass))
      Ours.Continue = ++Own.Work.Numbers;
    llvm::SaveAndRestore Inside(Loop, Ours);
    llvm::SaveAndRestore Parted(Waits, Waits + Ours.Break + Ours.Continue);

    Span Head = headOf(Own.Work.Edits, In, Text, *Parts.Body);
    if (!KeepsHead && Parts.First) {
      Out.enter({"{"});
      clause(Parts.First);
    }
    Lines Opening = {"for (;;) {"};
    if (KeepsHead)
      Opening = Own.text(Head, "", " {");
    else if (IsCommon)
      Opening = Own.text({Head.File,
                          statementSpan(Own.Work.Edits, In, *Parts.First).End,
                          Head.End},
                         "for (; ", " {");
    else
      std::erase_if(
          Above, [](StringRef Line) { return Line.ltrim().starts_with("#"); });
    llvm::append_range(Above, Opening);
    Out.enter(Above);
    if (!IsCommon && !IsDo && Parts.Test) {
      test(*Parts.Test, Ours.Break);
      Out.once({BreakIfNone});
    }
    // The step and the test must not see the body's names.
    if (!IsCommon)
      Out.enter({"{"});
    block(Parts.Body, Head.End);
    if (!IsCommon)
      Out.leave();
    if (Ours.Continue)
      Out.once({markCall("resume", Ours.Continue)});
    if (leavesBy(Parts.Body, Stmt::BreakStmtClass) ||
        leavesBy(Parts.Body, Stmt::ReturnStmtClass))
      Out.once({BreakIfNone});
    if (!IsCommon && Parts.Step) {
      liftCalls(Own, *Parts.Step);
      Span Step = Own.spanOf(*Parts.Step);
      Out.each(Own.text(Step, "", ";"), Step, {Parts.Step});
    }
    if (!IsCommon && IsDo) {
      test(*Parts.Test, Ours.Break);
      Out.once({BreakIfNone});
    }
    Out.leave(IsCommon && IsDo ? llvm::join(Own.text(Own.spanOf(*Parts.Test),
                                                     "} while (", ");"),
                                            "\n")
                               : "}");
    if (Ours.Break)
      Out.once({markCall("resume", Ours.Break)});
    if (!KeepsHead && Parts.First)
      Out.leave();
  }

  HalvedFunction &Own;
  Turns &Out;
  const CommonCode &Common;
  const Instance &In;
  const ASTContext &Context;
  std::vector<Naming> Names;
  /// Of the innermost loop with a barrier.
  Marks Loop;
  /// Zero where no thread can be waiting at a mark.
  unsigned Waits = 0;
};

} // namespace

HalvedCode halveFunction(Halving &Work, const FunctionDecl &Function) {
  bool IsKernel = isKernel(Function);
  const Stmt *Body = Function.getBody();
  if (Body->getBeginLoc().isMacroID() || Body->getEndLoc().isMacroID())
    throw Refusal{Work.placeOf(Function),
                  named(Function.getNameAsString()) + " is defined by a macro"};
  std::set<std::string> Passed = Work.OwnParameters[Work.placeOf(Function)];
  std::set<std::string> Differing =
      wordsUnderConditionals(Work.Edits, Work.In, Function, Work.Returning);
  Differing.insert(Passed.begin(), Passed.end());
  HalvedFunction Own{
      Work, Function,
      CommonCode(Function, Differing,
                 Work.Overlaps && IsKernel ? pausesIn(Function) : Pauses()),
      Turns(Work), Work.Indices.Splices};

  HalvedCode Result;
  if (IsKernel)
    Own.Out.once({"// Each thread takes the turns of two, so that a block of "
                  "1024 runs in 512.",
                  "smfit::Threads smfit_threads(smfit_halves);"});
  else
    Result.Head = pairedHead(Own);
  if (Work.Indices.Needs.at(Work.placeOf(Function)).contains("blockDim"))
    Own.Out.once({"const dim3 blockDim = smfit_threads.size();"});
  for (const ParmVarDecl *Each : Function.parameters())
    if (!Own.Common.isCommon(*Each) && !Each->getName().empty())
      Own.Out.receive(*Each, Passed.contains(Each->getNameAsString()));
  BodyCutter(Own).block(Body, Own.spanOf(*Body).Begin);
  Result.Body = Own.Out.finish();
  return Result;
}

} // namespace smfit
