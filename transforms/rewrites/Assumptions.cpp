#include "transforms/rewrites/Assumptions.h"

#include "transforms/analysis/Solver.h"
#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/support/Words.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {

using namespace clang;

void requireNoDirectives(Editor &Edits, const KernelSource &Source) {
  Span Body = kernelBody(Edits, Source);
  const SourceFile &File = *Body.File;
  for (size_t Index = File.tokenAt(Body.Begin); Index < File.tokenAt(Body.End);
       ++Index)
    if (File.Tokens[Index].StartsDirective &&
        File.Tokens[Index + 1].Text != "pragma")
      throw Refusal{File.locate(File.Tokens[Index].Offset),
                    "the kernel holds #" +
                        std::string(File.Tokens[Index + 1].Text) +
                        ", so another build may compile other code"};
}

std::string doubtAboutCallees(Editor &Edits, const KernelSource &Source) {
  for (const Instance &In : Source.instances())
    for (const FunctionDecl *Function : reachOf(*In.Function).Functions)
      if (!isInSystemHeader(*Function) && Function->getBody())
        if (std::optional<Span> Body = Edits.findSpan(
                *In.Parsed, Function->getBody()->getSourceRange());
            Body && Body->File->hasConditionals(Body->Begin, Body->End))
          return named(Function->getNameAsString()) +
                 " holds an #if, and was analysed only as this build has it";
  return "";
}

Lines constantsAsTheyAre(Editor &Edits, const KernelSource &Source,
                         const std::set<std::string> &Except) {
  Span Body = kernelBody(Edits, Source);
  std::map<std::string, std::set<int64_t>> Values;
  for (const Instance &In : Source.instances())
    for (const Constant &Each : In.Model->Constants)
      if (Each.IsGlobal && !Except.contains(Each.Name) &&
          (Each.Where.File != Body.File->Path || Each.Offset < Body.Begin))
        Values[Each.Name].insert(Each.Value);
  Lines Tests;
  // Where they differ among the instances, the proof was made for each.
  for (const auto &[Name, Seen] : Values) {
    std::string Any;
    for (int64_t Value : Seen)
      Any +=
          (Any.empty() ? "" : " || ") + Name + " == " + std::to_string(Value);
    Tests.push_back(Seen.size() == 1 ? Any : "(" + Any + ")");
  }
  return Tests;
}

std::string argumentsAsTheyAre(const KernelSource &Source) {
  std::set<std::string> Choices;
  const FunctionTemplateDecl *Template =
      Source.written().getDescribedFunctionTemplate();
  for (const Instance &In : Source.instances()) {
    Lines Tests;
    if (Template)
      for (auto [Parameter, Argument] :
           llvm::zip(*Template->getTemplateParameters(),
                     In.Function->getTemplateSpecializationArgs()->asArray()))
        if (Argument.getKind() == TemplateArgument::Integral)
          Tests.push_back(Parameter->getNameAsString() + " == " +
                          llvm::toString(Argument.getAsIntegral(), 10));
    if (Tests.empty())
      return "";
    Choices.insert(llvm::join(Tests, " && "));
  }
  return Choices.size() == 1 ? *Choices.begin()
                             : "((" + llvm::join(Choices, ") || (") + "))";
}

static bool mayPass(const Trace &Run, const Moment &When, const Term &Index,
                    int64_t Extent) {
  std::set<SymbolId> Used = symbolsIn(Index);
  for (const Predicate &Guard : When.Guards)
    if (std::set<SymbolId> Tested = symbolsIn(Guard);
        !llvm::set_intersection(Tested, symbolsIn(Index)).empty())
      Used.merge(Tested);
  return !dependsOnInput(Run, Used) &&
         !proves(Run.Table, When.given(), within(Index, 0, Extent - 1));
}

const Access *pastItsRow(const Instance &In, const VarDecl &Array,
                         Access::Mode Kind) {
  std::vector<int64_t> Extents = extentsOf(Array);
  if (Extents.size() < 2)
    return nullptr;
  for (const Trace &Run : In.traces())
    for (const Access *Each : accessesTo(Run, Array))
      if (Each->Kind == Kind && Each->Indices)
        for (auto [Index, Extent] : llvm::zip(llvm::drop_begin(*Each->Indices),
                                              llvm::drop_begin(Extents)))
          if (mayPass(Run, Each->When, Index, Extent))
            return Each;
  return nullptr;
}

} // namespace smfit
