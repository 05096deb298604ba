#include "transforms/rewrites/HalveText.h"

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/HalveCommon.h"
#include "transforms/support/Words.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

using namespace clang;

/// With the whole of any macro that it starts or ends in.
static Span expandedSpan(Editor &Edits, const Instance &In, const Stmt &Code) {
  return Edits.spanOf(*In.Parsed,
                      In.Parsed->context()
                          .getSourceManager()
                          .getExpansionRange(Code.getSourceRange())
                          .getAsRange(),
                      "this statement");
}

static WrittenStatement afterGap(const SourceFile &File, size_t From,
                                 const Span &Text) {
  size_t Split = From;
  for (size_t Index = File.tokenAt(From); Index < File.tokenAt(Text.Begin);
       ++Index)
    if (File.Tokens[Index].StartsDirective &&
        File.Tokens[Index + 1].Text != "pragma")
      Split = File.lineEnd(File.Tokens[Index].Offset);
  // A macro that expands to nothing here may be a statement in another build.
  for (size_t Index = File.tokenAt(Split); Index < File.tokenAt(Text.Begin);
       ++Index)
    if (File.Tokens[Index].Text == ";" && !File.Tokens[Index].InDirective)
      Split = File.Tokens[Index].End;
  return {{}, {&File, From, Split}, {&File, Split, Text.Begin}, Text};
}

std::vector<WrittenStatement> writtenStatements(Editor &Edits,
                                                const Instance &In,
                                                const Stmt *Body, size_t From) {
  Span Whole = expandedSpan(Edits, In, *Body);
  const SourceFile &File = *Whole.File;
  bool IsBlock = isa<CompoundStmt>(Body);
  if (IsBlock &&
      (Body->getBeginLoc().isMacroID() || Body->getEndLoc().isMacroID()))
    throw Refusal{In.locate(Body),
                  "a barrier stands in or beside a block that a macro makes"};
  if (IsBlock)
    From = Whole.Begin + 1;
  std::vector<WrittenStatement> All;
  for (const Stmt *Each : statementsOf(Body)) {
    Span Text = expandedSpan(Edits, In, *Each);
    while (File.Tokens[File.tokenAt(Text.End)].Text == ";")
      Text.End = File.Tokens[File.tokenAt(Text.End)].End;
    Text = withComment(Text);
    if (All.empty() || Text.Begin >= From)
      All.push_back(afterGap(File, From, Text));
    All.back().Parts.push_back(Each);
    All.back().Text.End = From = Text.End;
  }
  if (IsBlock)
    All.push_back(afterGap(File, From, {&File, Whole.End - 1, Whole.End - 1}));
  return All;
}

Lines gapLines(const Span &Gap, const Span &Next) {
  std::string Text = Gap.text();
  std::string Indentation = Gap.File->indentationAt(Next.Begin);
  Lines All;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.rtrim();
    All.emplace_back(Line.consume_front(Indentation) && !All.empty() &&
                             Next.Begin < Next.End
                         ? Line
                         : Line.ltrim());
  }
  if (All.back().empty())
    All.pop_back();
  if (!All.empty() && All.front().empty())
    All.erase(All.begin());
  return All;
}

Span headOf(Editor &Edits, const Instance &In, const Span &Whole,
            const Stmt &Body) {
  const SourceFile &File = *Whole.File;
  const auto *Attributed = dyn_cast<AttributedStmt>(&Body);
  size_t Begin =
      expandedSpan(Edits, In, Attributed ? *Attributed->getSubStmt() : Body)
          .Begin;
  if (Begin <= Whole.Begin || File.hasConditionals(Whole.Begin, Begin))
    throw Refusal{In.locate(&Body), "a barrier stands in a loop or a branch "
                                    "that a macro or an #if makes"};
  size_t Last = File.tokenAt(Begin) - 1;
  while (File.Tokens[Last].InDirective)
    --Last;
  return {&File, Whole.Begin, File.Tokens[Last].End};
}

Ties tiesOf(const Span &Conditional) {
  const SourceFile &File = *Conditional.File;
  Ties Found;
  for (size_t Index = File.tokenAt(Conditional.Begin),
              End = File.tokenAt(Conditional.End);
       Index < End; ++Index) {
    const Token &Each = File.Tokens[Index];
    if (Each.InDirective)
      continue;
    Found.ToLast |= Each.Text == "else" && File.Tokens[Index - 1].InDirective;
    Found.ToNext |= File.Tokens[Index + 1].InDirective &&
                    !llvm::is_contained({";", "{", "}"}, StringRef(Each.Text));
    Found.Braces += (Each.Text == "{") - (Each.Text == "}");
  }
  return Found;
}

std::vector<VaryingUse> varyingUsesIn(const Span &Text,
                                      const MacroWords &Macros) {
  const SourceFile &File = *Text.File;
  std::vector<VaryingUse> All;
  for (size_t Index = File.tokenAt(Text.Begin); Index < File.tokenAt(Text.End);
       ++Index) {
    const Token &Name = File.Tokens[Index];
    if (Name.InDirective || !Macros.isMacro(Name.Text))
      continue;
    if (File.Tokens[Index + 1].Text == "(")
      Index = closingBracket(File.Tokens, Index + 1).value_or(Index);
    VaryingUse Use{
        File.locate(Name.Offset),
        Macros.wordsIn(
            Span{&File, Name.Offset, File.Tokens[Index].End}.text())};
    bool Varies = false;
    for (const std::string &Word : Use.Words)
      if (Macros.varies(Word)) {
        Varies = true;
        Use.MayWrite |= Macros.effectsOf(tokenize(Word)).Writes;
      }
    if (Varies)
      All.push_back(Use);
  }
  return All;
}

/// Whether \p Where lies in a loop of \p Body that no barrier cuts.
static bool isInWholeLoop(const Instance &In, const Stmt &Body,
                          const Location &Where) {
  const SourceManager &Places = In.Parsed->context().getSourceManager();
  bool Found = false;
  forEachStmt(&Body, [&](StmtPath Path) {
    if (isa<ForStmt, WhileStmt, DoStmt>(Path.back()) && !meets(Path.back())) {
      CharSourceRange Loop =
          Places.getExpansionRange(Path.back()->getSourceRange());
      Found |= In.Parsed->locate(Loop.getBegin()) < Where &&
               Where < In.Parsed->locate(Loop.getEnd());
    }
    return !Found;
  });
  return Found;
}

/// Those of \p Variables that a macro in \p Body may change in another build.
static std::set<std::string>
changedByMacros(const Instance &In, const Stmt &Body, const Span &Whole,
                ArrayRef<const VarDecl *> Variables) {
  const SourceManager &Places = In.Parsed->context().getSourceManager();
  std::set<std::pair<Location, const VarDecl *>> Seen;
  for (const Naming &Each : namingsIn(&Body))
    Seen.emplace(In.Parsed->locate(
                     Places.getExpansionLoc(Each.Path.back()->getBeginLoc())),
                 Each.Variable);
  std::set<std::string> Words;
  for (const VaryingUse &Use : varyingUsesIn(Whole, In.Source->macros())) {
    for (const char *Jump : {"break", "continue", "goto"})
      if (Use.Words.contains(Jump) &&
          (StringRef(Jump) == "goto" || !isInWholeLoop(In, Body, Use.Where)))
        throw Refusal{Use.Where,
                      "another build may compile this macro with a " +
                          std::string(Jump) + " that was not analysed"};
    for (const VarDecl *Variable : Variables)
      if (Use.Words.contains(Variable->getNameAsString()) &&
          !Variable->getType().isConstQualified() &&
          !Variable->getType()->isReferenceType() &&
          (Use.MayWrite || !Seen.contains({Use.Where, Variable})))
        Words.insert(Variable->getNameAsString());
  }
  return Words;
}

std::set<std::string>
wordsUnderConditionals(Editor &Edits, const Instance &In,
                       const FunctionDecl &Function,
                       const std::set<std::string> &Returning) {
  const Stmt &Body = *Function.getBody();
  std::vector<const VarDecl *> Variables = declaredIn(&Body);
  llvm::append_range(Variables, Function.parameters());
  std::set<Location> Jumps;
  forEachStmt(&Body, [&](StmtPath Path) {
    if (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(Path.back()))
      Jumps.insert(In.locate(Path.back()));
    return true;
  });
  Span Whole = expandedSpan(Edits, In, Body);
  const SourceFile &File = *Whole.File;
  std::set<std::string> Words = changedByMacros(In, Body, Whole, Variables);
  int Depth = 0;
  for (size_t Index = File.tokenAt(Whole.Begin);
       Index < File.tokenAt(Whole.End); ++Index) {
    const Token &Each = File.Tokens[Index];
    std::string Name(File.Tokens[Index + Each.StartsDirective].Text);
    if (Each.StartsDirective) {
      Depth += Name.starts_with("if") - (Name == "endif");
      if (Depth < 0 || Name == "define" || Name == "undef" || Name == "include")
        throw Refusal{File.locate(Each.Offset),
                      "this #" + Name + " stands in code that has to move"};
    } else if (Name != "return" && Returning.contains(Name) &&
               !Each.InDirective) {
      throw Refusal{File.locate(Each.Offset),
                    "the macro " + named(Name) + " holds a return"};
    } else if (Depth > 0 && Each.IsWord && !Each.InDirective) {
      for (const VarDecl *Variable : Variables)
        if (Variable->getName() == Name &&
            (!(Variable->getType().isConstQualified() ||
               Variable->getType()->isReferenceType()) ||
             In.Parsed->locate(Variable->getLocation()) ==
                 File.locate(Each.Offset)))
          Words.insert(Name);
      if (llvm::is_contained({"return", "break", "continue", "goto"}, Name) &&
          !Jumps.contains(File.locate(Each.Offset)))
        throw Refusal{File.locate(Each.Offset),
                      "another build may compile this " + Name +
                          ", which was not analysed"};
    }
  }
  return Words;
}

} // namespace smfit
