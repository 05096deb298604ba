#include "transforms/rewrites/WrittenBlocks.h"

#include "transforms/rewrites/MacroWords.h"
#include "transforms/rewrites/Mentions.h"

namespace smfit {

using llvm::StringRef;
using Tokens = llvm::ArrayRef<Token>;

/// What the statement that names a variable at \p At sets it to, if it is
/// `dim3 b(...);`, `dim3 b = ...;` or `b = ...;`.
static std::optional<Tokens> valueSetAt(Tokens All, size_t At) {
  bool Declares = All[At - 1].Text == "dim3";
  size_t First = At - Declares;
  First -= Declares && All[First - 1].Text == "const";
  // After a directive, the statement may still be the branch of an `if`.
  while (First > 1 && All[First - 1].InDirective)
    --First;
  if (!llvm::is_contained({";", "{", "}"}, StringRef(All[First - 1].Text)) ||
      (All[At + 1].Text != "=" && (!Declares || All[At + 1].Text != "(")))
    return std::nullopt;
  return All.drop_front(At + 1 + (All[At + 1].Text == "="))
      .take_until([](const Token &Each) { return Each.Text == ";"; });
}

/// As in `n / b.x`.
static bool readsMember(Tokens All, size_t At) {
  return llvm::is_contained({"+", "-", "*", "/", "%"},
                            StringRef(All[At - 1].Text)) &&
         All[At + 1].Text == "." && !isWrite(All[At + 3].Text);
}

/// The value of the variable at \p Use, if straight code leads there from where
/// it is set.
static std::optional<Tokens> valueBefore(Tokens All, size_t Use,
                                         const MacroWords &Macros) {
  std::string Name(All[Use].Text);
  for (size_t At = Use - 1; At > 2; --At) {
    StringRef Word = All[At].Text;
    if (All[At].InDirective ||
        llvm::is_contained({"{", "}", ":", "for", "while", "do"}, Word))
      break;
    if (Word == Name && !readsMember(All, At))
      return valueSetAt(All, At);
    if (Word != Name && Macros.isMacro(Word) &&
        Macros.wordsIn(Word).contains(Name))
      break;
  }
  return std::nullopt;
}

static bool isUndefinedIn(Tokens All, std::string_view Name) {
  return llvm::any_of(llvm::zip(All, All.drop_front()), [&](const auto &Pair) {
    return std::get<0>(Pair).Text == "undef" && std::get<1>(Pair).Text == Name;
  });
}

/// Empty unless it is made of numbers and of the macros among \p Constants.
static std::optional<std::string> blockText(const Mention &Site,
                                            const WordSet &Constants,
                                            const MacroWords &Macros) {
  Tokens All = Site.File->Tokens;
  std::vector<size_t> Ends =
      itemEnds(*Site.File, Site.AfterName, Site.Open - 1);
  if (Ends.size() < 2 || All[Site.Name].InDirective)
    return std::nullopt;
  std::optional<Tokens> Block = All.slice(Ends[0] + 1, Ends[1] - Ends[0] - 1);
  if (Block->size() == 1 && Block->front().IsWord &&
      !Macros.isMacro(Block->front().Text))
    Block = valueBefore(All, Ends[0] + 1, Macros);
  if (!Block)
    return std::nullopt;
  std::string Text;
  for (const Token &Each : *Block) {
    if (Each.Text == "dim3")
      continue;
    if (Each.IsWord &&
        (!Constants.contains(Each.Text) || !Macros.isMacro(Each.Text) ||
         isUndefinedIn(All, Each.Text)))
      return std::nullopt;
    Text += std::string(Each.Text) + " ";
  }
  return Text;
}

OtherBuilds otherBuildsOf(const KernelSource &Source) {
  WordSet Constants;
  for (const Instance &In : Source.instances())
    for (const Launch &Site : In.Model->Launches)
      for (const Formula &Side : Site.Block)
        for (const Constant &Each : constantsOf(Side))
          Constants.insert(Each.Name);
  Editor Files(Source.project().sources());
  std::vector<Mention> Mentions = mentionsOf(Files, Source);
  std::set<std::optional<std::string>> Texts;
  for (const Mention &Each : Mentions)
    if (Each.Kind == Mention::Role::Launch)
      Texts.insert(blockText(Each, Constants, Source.macros()));
    else if (Each.Kind == Mention::Role::Other)
      Texts.emplace();
  return {.LaunchMore = !unbuiltLaunches(Mentions, Source).empty(),
          .SizeAlike = Texts.size() == 1 && Texts.begin()->has_value()};
}

} // namespace smfit
