// That a use stays in the start rests on some constants, which the kernel
// tests, and on the size of the block, which its launcher tests.

#include "transforms/rewrites/SpillStart.h"

#include "transforms/rewrites/ArrayUses.h"
#include "transforms/rewrites/Assumptions.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/IndexRanges.h"
#include "transforms/rewrites/MacroWords.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {

using namespace clang;

/// Empty unless the blocks of all launches are known.
static std::optional<BlockShape> longestSides(const KernelSource &Source) {
  BlockShape Longest = {};
  for (const Instance &In : Source.instances())
    for (const Launch &Site : In.Model->Launches)
      for (auto [Most, Side] : llvm::zip(Longest, Site.Block)) {
        int64_t Length = evaluate(Side).value_or(0);
        if (Length < 1 || Length > INT32_MAX)
          return std::nullopt;
        Most = std::max(Most, Length);
      }
  return Longest[0] > 0 ? std::optional(Longest) : std::nullopt;
}

static bool staysBelow(IndexRanges &Ranges, const Instance &In, const Nest &Use,
                       uint64_t Head) {
  int64_t End = 0;
  size_t At = Use.size() - 1;
  QualType Type = cast<Expr>(Use[At])->getType();
  auto Bytes = [&] {
    return In.Parsed->context().getTypeSizeInChars(Type).getQuantity();
  };
  while (Type->isArrayType()) {
    At = userOf(Use, At);
    const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Use[At]);
    std::optional<llvm::ConstantRange> Index =
        Subscript ? Ranges.of(*Subscript->getRHS()) : std::nullopt;
    if (!Index)
      return false;
    Type = Subscript->getType();
    End += Index->getSignedMax().getSExtValue() * Bytes();
  }
  return std::cmp_less_equal(End + Bytes(), Head) &&
         Ranges.hasNoOtherMacro(Use[At]->getSourceRange());
}

StartUses usesOfStart(const KernelSource &Source, const WrittenArray &Array,
                      uint64_t Head) try {
  Editor Files(Source.project().sources());
  std::optional<BlockShape> Block = longestSides(Source);
  if (Source.project().settings().Forms < Edition::Third || !Block ||
      Source.macros().isMacro("start") ||
      Source.macros().variesIn(kernelBody(Files, Source).text()))
    return {};
  requireNoDirectives(Files, Source);

  StartUses Found{.Block = *Block};
  std::set<size_t> Others;
  std::map<std::string, int64_t> Constants;
  const VarDecl &First = *Array.Uses.front().second;
  for (const auto &[In, Variable] : Array.Uses) {
    if (extentsOf(*Variable) != extentsOf(First) ||
        elementBytes(*Variable) != elementBytes(First))
      return {};
    for (const Nest &Use : usesOf(*In, *Variable)) {
      const auto &Name = *cast<DeclRefExpr>(Use.back());
      if (Name.getLocation().isMacroID() || Name.isNonOdrUse())
        continue;
      Span Written = Files.spanOf(*In->Parsed, Name.getLocation(), "the use");
      IndexRanges Ranges(Files, *In, *Block);
      bool Stays = staysBelow(Ranges, *In, Use, Head) &&
                   llvm::all_of(Ranges.constants(), [&](const auto &Each) {
                     return Constants.insert(Each).first->second == Each.second;
                   });
      (Stays ? Found.Names : Others).insert(Written.End);
    }
  }
  llvm::set_subtract(Found.Names, Others);

  std::string Shape;
  for (int64_t Extent : extentsOf(First))
    Shape += llvm::formatv("[{0}]", Extent);
  Found.Shape = llvm::formatv("char{0}[{1}]", Shape, elementBytes(First));
  Lines Tests;
  for (const auto &[Name, Value] : Constants)
    Tests.push_back(llvm::formatv("(~{0}) == ~{1}", Name, Value));
  Found.Holds = Tests.empty() ? "true" : llvm::join(Tests, " && ");
  return Found;
} catch (const Refusal &) {
  return {};
}

} // namespace smfit
