#include "transforms/rewrites/EvaluationOrder.h"

#include "transforms/rewrites/LaunchWords.h"
#include "transforms/rewrites/LocalNames.h"
#include "transforms/rewrites/MacroWords.h"

#include "llvm/ADT/StringExtras.h"

namespace smfit {

static bool isPure(std::string_view Callee) {
  return llvm::is_contained({"dim3", "sizeof", "min", "max", "ceil"}, Callee);
}

/// The tokens between two.
static std::span<const Token> tokensWithin(const SourceFile &File, size_t Open,
                                           size_t Close) {
  return std::span(File.Tokens).subspan(Open + 1, Close - Open - 1);
}

/// By what the launch itself spells out.
static bool plainOrderMatters(const Mention &Site) {
  const std::vector<Token> &Tokens = Site.File->Tokens;
  std::set<std::string_view> InSizes;
  // Any function may change a variable that is not its caller's own.
  bool ReadsOuter = false;
  for (size_t Index = Site.AfterName + 1; Index < Site.Open; ++Index) {
    const Token &Each = Tokens[Index];
    if (isWrite(Each.Text) || (callAt(Tokens, Index) && !isPure(Each.Text)))
      return true;
    if (Each.IsWord)
      InSizes.insert(Each.Text);
    ReadsOuter |= Each.IsWord && !isPure(Each.Text) &&
                  Tokens[Index - 1].Text != "." &&
                  !isDeclaredNearby(*Site.File, Index, Each.Text);
  }
  size_t CallEnd = 0;
  for (size_t Index = Site.Open + 1; Index < Site.Close; ++Index) {
    const Token &Each = Tokens[Index];
    if (isWrite(Each.Text) ||
        (InSizes.contains(Each.Text) &&
         (Index < CallEnd || Tokens[Index + 3].Text == "(")))
      return true;
    std::optional<size_t> Open = callAt(Tokens, Index);
    if (!Open)
      continue;
    if (ReadsOuter && !isPure(Each.Text))
      return true;
    CallEnd = std::max(CallEnd, closingBracket(Tokens, *Open).value_or(0));
  }
  return false;
}

static bool changesNothing(const Effects &Done) {
  return !Done.Writes && llvm::all_of(Done.Calls, [](llvm::StringRef Callee) {
    return isPure(Callee) ||
           llvm::is_contained({"abs", "ceilf", "floor", "floorf", "log2", "pow",
                               "sqrt", "sqrtf"},
                              Callee);
  });
}

static bool readsThroughPointer(std::span<const Token> Code) {
  return llvm::any_of(llvm::zip(Code, Code.subspan(1)), [](const auto &Pair) {
    const auto &[Before, Next] = Pair;
    return Next.Text == "[" ||
           (Next.Text == "*" && !Before.IsWord && Before.Text != ")" &&
            !llvm::isDigit(Before.Text[0]));
  });
}

/// By what the macros in the launch stand for.
static bool expandedOrderMatters(const MacroWords &Macros,
                                 const Mention &Site) {
  const SourceFile &File = *Site.File;
  Effects OfArguments =
      Macros.effectsOf(tokensWithin(File, Site.Open, Site.Close));
  if (OfArguments.Writes || !changesNothing(Macros.effectsOf(
                                tokensWithin(File, Site.AfterName, Site.Open))))
    return true;
  if (changesNothing(OfArguments))
    return false;

  WordSet Read =
      Macros.wordsIn(File.spelling(Site.AfterName + 1, Site.Open - 1));
  std::erase_if(Read, [&](const std::string &Word) {
    return isPure(Word) || Macros.isMacro(Word);
  });
  auto IsLocal = [&](const std::string &Word) {
    return isDeclaredNearby(File, Site.Name, Word);
  };
  // A local callee may be a lambda, which reaches local variables too.
  if (!llvm::all_of(Read, IsLocal) ||
      llvm::any_of(Read,
                   [&](const std::string &Word) {
                     return mayBeAliased(File, Site.Name, Word);
                   }) ||
      readsThroughPointer(tokensWithin(File, Site.AfterName - 1, Site.Open)) ||
      (!Read.empty() && llvm::any_of(OfArguments.Calls, IsLocal)))
    return true;
  // Else a call has to be given the variable.
  size_t Start = Site.Open + 1;
  return llvm::any_of(itemEnds(File, Site.Open, Site.Close), [&](size_t End) {
    size_t First = std::exchange(Start, End + 1);
    return !changesNothing(
               Macros.effectsOf(tokensWithin(File, First - 1, End))) &&
           llvm::any_of(
               Macros.wordsIn(File.spelling(First, End)),
               [&](const std::string &Word) { return Read.contains(Word); });
  });
}

/// Whether a use of \p Macro, or of one that uses it, has arguments with
/// effects. \p Seen holds the macros that are known not to.
static bool isGivenEffects(Editor &Files, const MacroWords &Macros,
                           const std::string &Macro, WordSet &Seen) {
  if (!Seen.insert(Macro).second)
    return false;
  for (const SourceFile *Each : filesNaming(Files, Macro)) {
    const SourceFile &File = *Each;
    for (size_t Index = 0; Index + 1 < File.Tokens.size(); ++Index) {
      if (File.Tokens[Index].Text != Macro ||
          File.Tokens[Index + 1].Text != "(")
        continue;
      std::optional<size_t> Close = closingBracket(File.Tokens, Index + 1);
      std::optional<std::string> Outer = macroAround(File, Index);
      if ((Close && !changesNothing(Macros.effectsOf(
                        tokensWithin(File, Index + 1, *Close)))) ||
          (Outer && isGivenEffects(Files, Macros, *Outer, Seen)))
        return true;
    }
  }
  return false;
}

/// The macros that \p Site may see, unless they are those of the kernel. A file
/// that is not built may include any header.
static std::optional<MacroWords> otherMacrosAt(const KernelSource &Source,
                                               const Mention &Site) {
  const Analysis &Project = Source.project();
  std::set<size_t> Units;
  for (size_t Index = 0; Index < Project.commands().size(); ++Index)
    for (Arch Target : Project.settings().Targets)
      if (Project.unit(Index, Target).Files.contains(Site.File->Path))
        Units.insert(Index);
  if (Units.empty())
    return MacroWords(Project, {Source.worst().Unit}, Project.sources().Files);
  if (llvm::all_of(Units, [&](size_t Index) {
        return std::ranges::count(Source.instances(), Index, &Instance::Unit) >
               0;
      }))
    return std::nullopt;
  return MacroWords(Project, Units);
}

bool orderMatters(Editor &Files, const KernelSource &Source,
                  const Mention &Site) {
  if (plainOrderMatters(Site))
    return true;
  std::optional<MacroWords> Other = otherMacrosAt(Source, Site);
  const MacroWords &Macros = Other ? *Other : Source.macros();
  std::optional<std::string> Around = macroAround(*Site.File, Site.Name);
  WordSet Seen;
  return expandedOrderMatters(Macros, Site) ||
         (Around && isGivenEffects(Files, Macros, *Around, Seen));
}

} // namespace smfit
