// The proof is for this build's constants and launches. The ported code tests
// the constants; whatever else could undo it is refused here, and should that
// miss something, the kernel traps.

#include "transforms/rewrites/SpillStart.h"

#include "transforms/analysis/Solver.h"
#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/ArrayUses.h"
#include "transforms/rewrites/Assumptions.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/MacroWords.h"
#include "transforms/rewrites/WrittenBlocks.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {
namespace {

using namespace clang;

bool staysBelow(const Instance &In, const VarDecl &Array, const Nest &Use,
                uint64_t Head) {
  bool IsReached = false;
  for (const Trace &Run : In.traces()) {
    if (hiddenUse(Run, Array))
      return false;
    for (const Access *Each : accessesTo(Run, Array))
      if (llvm::is_contained(Use, Each->Site)) {
        IsReached = true;
        if (!proves(Run.Table, Each->When.given(),
                    within(Each->Offset, 0,
                           static_cast<int64_t>(Head - Each->Bytes))))
          return false;
      }
  }
  return IsReached;
}

/// Whether an #if above \p Where, in its function, names what the code outside
/// it names too. A word before another is taken for a type.
bool mayBeConfigured(Editor &Files, const Location &Where) {
  const SourceFile &File = Files.file(Where.File);
  size_t Offset = 0;
  for (unsigned Line = 1; Line < Where.Line; ++Line)
    Offset = File.Text.find('\n', Offset) + 1;
  size_t Start = File.Text.rfind("\n}", Offset);
  WordSet Inside, Outside;
  int Depth = 0;
  for (size_t At = File.tokenAt(Start == std::string::npos ? 0 : Start);
       At + 1 < File.Tokens.size() &&
       (File.Tokens[At].Offset < Offset || File.Tokens[At].Text != ";");
       ++At) {
    const Token &Next = File.Tokens[At];
    std::string_view Directive = directiveAt(File, At);
    Depth += Directive.starts_with("if") - (Directive == "endif");
    if (Depth < 0 || (Depth == 0 && Directive.starts_with("el")))
      return true;
    if (Next.IsWord && !Next.InDirective && !File.Tokens[At + 1].IsWord)
      (Depth > 0 ? Inside : Outside).emplace(Next.Text);
  }
  return Depth > 0 || !llvm::set_intersection(Inside, Outside).empty();
}

/// Whether the blocks follow from the constants \p Tested in every build.
bool areBlocksSettled(Editor &Files, const Instance &In,
                      const std::set<Constant> &Tested) {
  auto IsConfigured = [&](const Location &Where) {
    return mayBeConfigured(Files, Where);
  };
  return llvm::all_of(In.Model->Launches, [&](const Launch &Site) {
    return !IsConfigured(Site.Where) &&
           llvm::none_of(Site.Calls, IsConfigured) &&
           llvm::all_of(Site.Block, [&](const Formula &Side) {
             return llvm::all_of(constantsOf(Side), [&](const Constant &Each) {
               return Tested.contains(Each) ||
                      (!Each.IsGlobal && Each.Where.File == Site.Where.File);
             });
           });
  });
}

/// Whether the code of \p In changes between builds only by \p Tested.
bool isCodeSettled(Editor &Files, const Instance &In,
                   const std::set<Constant> &Tested) {
  auto IsTested = [&](const std::string &Name) {
    return std::ranges::count(Tested, Name, &Constant::Name) > 0;
  };
  const MacroWords &Macros = In.Source->macros();
  std::vector<Span> Bodies;
  for (const FunctionDecl *Function : reachOf(*In.Function).Functions) {
    if (isInSystemHeader(*Function) || Function->isImplicit())
      continue;
    std::optional<Span> Body =
        Files.findSpan(*In.Parsed, Function->getBody()->getSourceRange());
    if (!Body || Body->File->hasConditionals(Body->Begin, Body->End))
      return false;
    for (const std::string &Word : Macros.wordsIn(Body->text()))
      if (Word == "__CUDA_ARCH__" || (Macros.varies(Word) && !IsTested(Word)))
        return false;
    Bodies.push_back(*Body);
  }
  // A variable of that name would be tested in the constant's place.
  bool IsHidden = llvm::any_of(In.Function->parameters(), [&](auto *Each) {
    return IsTested(Each->getNameAsString());
  });
  forEachStmt(In.Function->getBody(), [&](StmtPath Path) {
    if (const auto *Declared = dyn_cast<DeclStmt>(Path.back()))
      for (const Decl *Each : Declared->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(Each))
          IsHidden |= IsTested(Named->getNameAsString());
    return true;
  });
  return !IsHidden &&
         llvm::all_of(In.Model->Constants, [&](const Constant &Each) {
           return Tested.contains(Each) ||
                  llvm::any_of(Bodies, [&](const Span &Body) {
                    return Body.File->Path == Each.Where.File &&
                           Body.Begin < Each.Offset && Each.Offset < Body.End;
                  });
         });
}

bool isSettled(Editor &Files, const KernelSource &Source) {
  Span Body = kernelBody(Files, Source);
  return llvm::all_of(Source.instances(),
                      [&](const Instance &In) {
                        std::set<Constant> Tested = constantsAbove(Body, In);
                        return !In.Function->isTemplateInstantiation() &&
                               isCodeSettled(Files, In, Tested) &&
                               areBlocksSettled(Files, In, Tested);
                      }) &&
         !otherBuildsOf(Source).LaunchMore;
}

} // namespace

StartUses usesOfStart(const KernelSource &Source, const WrittenArray &Array,
                      uint64_t Head) {
  Editor Files(Source.project().sources());
  if (Source.project().settings().Forms < Edition::Third ||
      !isSettled(Files, Source))
    return {};
  StartUses Found;
  std::set<size_t> Others;
  for (const auto &[In, Variable] : Array.Uses) {
    if (static_cast<uint64_t>(sizeInBytes(*Variable)) != Array.bytes())
      return {};
    for (const Nest &Use : usesOf(*In, *Variable))
      if (SourceLocation Name = Use.back()->getBeginLoc();
          Name.isFileID() && !cast<DeclRefExpr>(Use.back())->isNonOdrUse())
        if (Span Written = Files.spanOf(*In->Parsed, Name, "the use");
            Written.File == kernelBody(Files, Source).File)
          (staysBelow(*In, *Variable, Use, Head) ? Found.Names : Others)
              .insert(Written.End);
  }
  llvm::set_subtract(Found.Names, Others);
  Lines Tests = constantsAsTheyAre(Files, Source, {});
  Found.Holds = Tests.empty() ? "true" : "(" + llvm::join(Tests, " && ") + ")";
  return Found;
}

} // namespace smfit
