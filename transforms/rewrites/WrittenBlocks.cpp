#include "transforms/rewrites/WrittenBlocks.h"

#include "transforms/rewrites/LaunchWords.h"
#include "transforms/rewrites/LocalNames.h"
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

/// Whether no call can change the variable at \p Use without being given it.
static bool isPrivate(const SourceFile &File, size_t Use) {
  Tokens All = File.Tokens;
  std::string_view Name = All[Use].Text;
  bool IsLocal = isDeclaredNearby(File, Use, Name);
  // dim3 grid, block;
  for (size_t At = 3; At < Use; ++At)
    IsLocal |= All[At].Text == Name && All[At - 1].Text == "," &&
               All[At - 3].Text == "dim3" &&
               isDeclaredNearby(File, Use, All[At - 2].Text);
  return IsLocal && !mayBeAliased(File, Use, Name);
}

/// Whether the kernel's head sees this definition, and the host sees the same.
static bool reachesHead(const WordDefinition &Macro,
                        const KernelSource &Source) {
  const SourceFile &File = *Macro.File;
  const Token &Name = File.Tokens[Macro.Name];
  if (std::ranges::count(Macro.body(), ",", &Token::Text) > 0 ||
      (Source.macros().varies(Name.Text) &&
       StringRef(File.Text).contains("__CUDA_ARCH__")))
    return false;
  if (File.Path == Source.where().File)
    return File.locate(Name.Offset) < Source.where();
  return llvm::any_of(Source.worst().Model->Constants, [&](const Constant &Of) {
    return Of.Name == Name.Text && Of.Where.File == File.Path;
  });
}

/// Whether \p Name is one macro for the whole project, in every configuration.
static bool isOneMacro(Editor &Files, const std::string &Name,
                       const KernelSource &Source) {
  std::set<std::string> Paths;
  for (const SourceFile *File : filesNaming(Files, Name)) {
    Paths.insert(File->Path);
    Tokens All = File->Tokens;
    for (size_t At = 1; At + 1 < All.size(); ++At)
      if (All[At].Text == Name &&
          (All[At - 1].Text == "undef" ||
           (!All[At].InDirective &&
            (All[At + 1].Text == "=" ||
             (All[At - 1].IsWord && All[At - 1].Text != "return" &&
              All[At + 1].Text == ";")))))
        return false;
  }
  WordDefinitions Defined = definitionsIn(Files, Paths);
  auto Own = llvm::make_range(Defined.equal_range(Name));
  return Source.macros().isMacro(Name) && !Own.empty() &&
         llvm::all_of(llvm::make_second_range(Own),
                      [&](const WordDefinition &Each) {
                        return reachesHead(Each, Source);
                      });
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
    return isPrivate(*Site.File, Ends[0] + 1)
               ? valueBefore(All, Ends[0] + 1, Macros)
               : std::nullopt;
  return Item;
}

static std::optional<std::string> threadsAt(const Mention &Site,
                                            const KernelSource &Source) {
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
    if (StringRef(Side).contains(','))
      return std::nullopt;
  }
  if (Sides.size() < 2)
    return Sides.empty() ? std::nullopt : std::optional(Sides[0]);
  return "(" + llvm::join(Sides, ") * (") + ")";
}

/// The name before the first bracket of the call at \p Where.
static std::optional<std::string> calleeAt(const SourceFile &File,
                                           const Location &Where) {
  auto Next = std::ranges::partition_point(File.Tokens, [&](const Token &Each) {
    return File.locate(Each.Offset) < Where;
  });
  Next = std::find_if(Next, File.Tokens.end(), [](const Token &Each) {
    return Each.Text == "(" || Each.Text == "<";
  });
  if (Next == File.Tokens.begin() || !Next[-1].IsWord)
    return std::nullopt;
  return std::string(Next[-1].Text);
}

/// Whether a macro or a function that gives the kernel its block is called
/// where this build has no launch by way of it.
static bool hasUnbuiltCaller(Editor &Files, const KernelSource &Source,
                             const std::vector<Mention> &Mentions) {
  WordSet Wrappers;
  std::set<std::pair<std::string, unsigned>> Built;
  for (const Mention &Each : Mentions)
    if (Each.Kind == Mention::Role::Launch)
      if (std::optional<std::string> Macro = macroAround(*Each.File, Each.Name))
        Wrappers.insert(*Macro);
  for (const Instance &In : Source.instances())
    for (const Launch &Site : In.Model->Launches) {
      Built.emplace(Site.Where.File, Site.Where.Line);
      for (const Location &Call : Site.Calls) {
        Built.emplace(Call.File, Call.Line);
        if (std::optional<std::string> Callee =
                calleeAt(Files.file(Call.File), Call))
          Wrappers.insert(*Callee);
      }
    }
  for (const std::string &Name : Wrappers)
    for (const SourceFile *File : filesNaming(Files, Name))
      for (auto [Before, Word] :
           llvm::zip(File->Tokens, llvm::drop_begin(File->Tokens)))
        if (Word.Text == Name &&
            (!Before.IsWord || Before.InDirective != Word.InDirective ||
             Before.Text == "else" || Before.Text == "return") &&
            !Built.contains({File->Path, File->locate(Word.Offset).Line}))
          return true;
  return false;
}

OtherBuilds otherBuildsOf(const KernelSource &Source) {
  Editor Files(Source.project().sources());
  std::vector<Mention> Mentions = mentionsOf(Files, Source);
  OtherBuilds Others{.LaunchMore = !unbuiltLaunches(Mentions, Source).empty() ||
                                   hasUnbuiltCaller(Files, Source, Mentions)};
  std::set<std::optional<std::string>> Spellings;
  for (const Mention &Each : Mentions)
    if (Each.Kind == Mention::Role::Launch)
      Spellings.insert(threadsAt(Each, Source));
    else if (Each.Kind == Mention::Role::Other)
      Spellings.emplace();
  if (Spellings.size() != 1)
    return Others;
  if (const std::optional<std::string> &Code = *Spellings.begin();
      Code && llvm::all_of(Source.macros().wordsIn(*Code),
                           [&](const std::string &Word) {
                             return isOneMacro(Files, Word, Source);
                           }))
    Others.Threads = Code;
  return Others;
}

} // namespace smfit
