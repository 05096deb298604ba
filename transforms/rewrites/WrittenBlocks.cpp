#include "transforms/rewrites/WrittenBlocks.h"

#include "transforms/rewrites/LaunchWords.h"
#include "transforms/rewrites/MacroWords.h"
#include "transforms/rewrites/Mentions.h"

#include "llvm/ADT/StringExtras.h"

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

/// Whether the macro \p Name stands for the same number at the kernel's head
/// and at \p Site.
static bool isSameAtBoth(const std::string &Name, const Mention &Site,
                         const KernelSource &Source,
                         const WordDefinitions &Defined) {
  Tokens All = Site.File->Tokens;
  bool IsElsewhere = Site.File->Path != Source.where().File;
  for (auto [Directive, Word] : llvm::zip(All, All.drop_front()))
    if (Word.Text == Name && (Directive.Text == "undef" ||
                              (IsElsewhere && Directive.Text == "define")))
      return false;
  bool IsUsedByKernel = std::ranges::count(Source.worst().Model->Constants,
                                           Name, &Constant::Name) > 0;
  for (const auto &[Word, Each] : llvm::make_range(Defined.equal_range(Name))) {
    Location Where = Each.File->locate(Each.File->Tokens[Each.Name].Offset);
    if (std::ranges::count(Each.body(), ",", &Token::Text) > 0 ||
        (Where.File == Source.where().File ? Where > Source.where()
                                           : !IsUsedByKernel))
      return false;
  }
  return Source.macros().isMacro(Name);
}

/// The tokens that give the block of \p Site.
static std::optional<Tokens> blockOf(const Mention &Site,
                                     const MacroWords &Macros) {
  Tokens All = Site.File->Tokens;
  std::vector<size_t> Ends =
      itemEnds(*Site.File, Site.AfterName, Site.Open - 1);
  if (Ends.size() < 2 || All[Site.Name].InDirective)
    return std::nullopt;
  Tokens Item = All.slice(Ends[0] + 1, Ends[1] - Ends[0] - 1);
  if (Item.size() == 1 && Item[0].IsWord && !Macros.isMacro(Item[0].Text))
    return valueBefore(All, Ends[0] + 1, Macros);
  return Item;
}

static std::optional<std::string> threadsAt(const Mention &Site,
                                            const KernelSource &Source,
                                            const WordDefinitions &Defined) {
  Tokens Block = blockOf(Site, Source.macros()).value_or(Tokens());
  if (!Block.empty() && Block[0].Text == "dim3")
    Block = Block.drop_front();
  if (Block.empty() || llvm::any_of(Block, std::mem_fn(&Token::InDirective)))
    return std::nullopt;
  const SourceFile &File = *Site.File;
  size_t First = Block.data() - File.Tokens.data(), End = First + Block.size();
  std::vector<size_t> Ends = {End};
  if (Block[0].Text == "(" && closingBracket(File.Tokens, First) == End - 1)
    Ends = itemEnds(File, First++, End - 1);

  Lines Sides;
  for (size_t Last : Ends) {
    std::string &Side = Sides.emplace_back();
    for (; First < Last; ++First)
      Side += (Side.empty() ? "" : " ") + std::string(File.Tokens[First].Text);
    ++First;
    if (StringRef(Side).contains(',') ||
        !llvm::all_of(Source.macros().wordsIn(Side), [&](const auto &Word) {
          return isSameAtBoth(Word, Site, Source, Defined);
        }))
      return std::nullopt;
  }
  if (Sides.size() < 2)
    return Sides.empty() ? std::nullopt : std::optional(Sides[0]);
  return "(" + llvm::join(Sides, ") * (") + ")";
}

OtherBuilds otherBuildsOf(const KernelSource &Source) {
  Editor Files(Source.project().sources());
  WordDefinitions Defined = definitionsIn(Files, Source);
  std::vector<Mention> Mentions = mentionsOf(Files, Source);
  std::set<std::optional<std::string>> Spellings;
  for (const Mention &Each : Mentions)
    if (Each.Kind == Mention::Role::Launch)
      Spellings.insert(threadsAt(Each, Source, Defined));
    else if (Each.Kind == Mention::Role::Other)
      Spellings.emplace();
  return {.LaunchMore = !unbuiltLaunches(Mentions, Source).empty(),
          .Threads = Spellings.size() == 1 ? *Spellings.begin() : std::nullopt};
}

} // namespace smfit
