#include "transforms/rewrites/Subscripts.h"

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/LaunchWords.h"
#include "transforms/support/Words.h"

#include "clang/Basic/SourceManager.h"

namespace smfit {

using namespace clang;

/// The token that marks a subscript or an addition.
static SourceLocation markOf(const Stmt &Step) {
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(&Step))
    return Subscript->getRBracketLoc();
  const auto *Sum = dyn_cast<BinaryOperator>(&Step);
  return Sum ? Sum->getOperatorLoc() : SourceLocation();
}

SubscriptEditor::Place SubscriptEditor::spellingOf(const Instance &In,
                                                   SourceLocation Where) const {
  auto [File, Offset] =
      In.Parsed->context().getSourceManager().getDecomposedSpellingLoc(Where);
  return {In.Parsed->fileName(File), Offset};
}

std::optional<std::pair<size_t, size_t>>
SubscriptEditor::spellingWithin(const Instance &In, const Expr &Part,
                                const Span &Outer) const {
  const SourceFile &File = *Outer.File;
  auto IsInside = [&](const std::string &Path, size_t Offset) {
    return Path == File.Path && Offset >= Outer.Begin && Offset < Outer.End;
  };
  if (std::optional<Span> Own =
          Edits.findSpan(*In.Parsed, Part.getSourceRange());
      Own && IsInside(Own->File->Path, Own->Begin) && Own->End <= Outer.End)
    return std::pair(Own->Begin, Own->End);
  auto [FirstFile, First] = spellingOf(In, Part.getBeginLoc());
  auto [LastFile, Last] = spellingOf(In, Part.getEndLoc());
  if (!IsInside(FirstFile, First) || !IsInside(LastFile, Last))
    return std::nullopt;
  return std::pair(First, File.Tokens[File.tokenAt(Last)].End);
}

void SubscriptEditor::change(const Instance &In, const Expr &Step,
                             const IndexChange &How) {
  Place Mark = spellingOf(In, markOf(Step));
  Refusal Unusual{In.locate(&Step), "macros put this subscript together"};
  const SourceFile &File = Edits.file(Mark.first);
  size_t Close = File.tokenAt(Mark.second);
  if (Close >= File.Tokens.size())
    throw std::move(Unusual);
  // The index, and the same with its brackets or its `+`.
  Span Index{&File}, Whole{&File};
  if (const auto *Sum = dyn_cast<BinaryOperator>(&Step)) {
    std::optional<std::pair<size_t, size_t>> Right = spellingWithin(
        In, *Sum->getRHS(), {&File, Mark.second, File.Text.size()});
    if (!Right || Right->first != File.Tokens[Close + 1].Offset)
      throw std::move(Unusual);
    Index = {&File, Right->first, Right->second};
    Whole = {&File, File.Tokens[Close - 1].End, Index.End};
  } else {
    size_t Open = Close;
    while (Open > 0 && (File.Tokens[Open].Text != "[" ||
                        closingBracket(File.Tokens, Open) != Close))
      --Open;
    if (Open == 0)
      throw std::move(Unusual);
    Index = {&File, File.Tokens[Open + 1].Offset, File.Tokens[Close - 1].End};
    Whole = {&File, File.Tokens[Open].Offset, File.Tokens[Close].End};
  }

  Pieces Own;
  if (std::optional<std::pair<size_t, size_t>> Kept =
          How.Kept ? spellingWithin(In, *How.Kept, Index) : std::nullopt) {
    Own = {{Index.Begin, Kept->first, ""}, {Kept->second, Index.End, ""}};
  } else if (!How.Operation.empty()) {
    bool IsPlain =
        File.tokenAt(Index.End) - File.tokenAt(Index.Begin) == 1 &&
        !Step.getEndLoc().isMacroID() && isa<ArraySubscriptExpr>(Step) &&
        !cast<ArraySubscriptExpr>(Step).getIdx()->getBeginLoc().isMacroID();
    Own = {{Index.Begin, Index.Begin, IsPlain ? "" : "("},
           {Index.End, Index.End, (IsPlain ? " " : ") ") + How.Operation}};
  } else if (How.Kept) {
    throw std::move(Unusual);
  } else {
    const Span &Gone = How.Text.empty() ? Whole : Index;
    Own = {{Gone.Begin, Gone.End, How.Text}};
  }
  if (Planned.try_emplace(Mark, Own).first->second != Own)
    throw Refusal{In.locate(&Step), "this subscript would have to change in "
                                    "different ways for different uses"};
  Changed.insert(&Step);
}

void SubscriptEditor::requireOwnMacro(const Place &Where) const {
  Span Body = kernelBody(Edits, Source);
  auto IsInKernel = [&](const std::string &Path, size_t Offset) {
    return Path == Body.File->Path && Offset > Body.Begin && Offset < Body.End;
  };
  const SourceFile &Defining = Edits.file(Where.first);
  size_t Hash = Defining.tokenAt(Where.second);
  if (!Defining.Tokens[Hash].InDirective)
    return;
  while (!Defining.Tokens[Hash].StartsDirective)
    --Hash;
  std::string Macro(Defining.Tokens[Hash + 2].Text);
  for (const SourceFile *Each : filesNaming(Edits, Macro)) {
    const SourceFile &File = *Each;
    for (auto [Index, Next] : llvm::enumerate(File.Tokens))
      if (Next.Text == Macro && &Next != &Defining.Tokens[Hash + 2] &&
          (Next.InDirective ? File.Tokens[Index - 1].Text != "undef"
                            : !IsInKernel(File.Path, Next.Offset)))
        throw Refusal{File.locate(Next.Offset),
                      "the macro " + named(Macro) +
                          " would have to change, and is also used here"};
  }
}

void SubscriptEditor::finish() {
  for (const Instance &In : Source.instances())
    forEachStmt(In.Function->getBody(), [&](StmtPath Path) {
      SourceLocation Mark = markOf(*Path.back());
      if (Mark.isValid() && Mark.isMacroID() &&
          !Changed.contains(Path.back()) &&
          Planned.contains(spellingOf(In, Mark)))
        throw Refusal{In.locate(Path.back()),
                      "a macro would have to change that also makes this "
                      "subscript"};
      return true;
    });
  for (const auto &[Mark, Own] : Planned) {
    requireOwnMacro(Mark);
    for (const auto &[Begin, End, Text] : Own)
      if (Begin != End || !Text.empty())
        Edits.replace({&Edits.file(Mark.first), Begin, End}, Text);
  }
}

} // namespace smfit
