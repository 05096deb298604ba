#include "transforms/rewrites/LaunchWords.h"

#include "llvm/ADT/STLExtras.h"

namespace smfit {

static std::optional<WordDefinition> definitionAt(const SourceFile &File,
                                                  size_t Name) {
  static const std::set<std::string_view> Keywords = {
      "if", "for", "while", "switch", "catch", "constexpr"};
  const std::vector<Token> &Tokens = File.Tokens;
  if (Name >= 2 && Tokens[Name - 2].StartsDirective &&
      Tokens[Name - 1].Text == "define") {
    size_t End = Name + 1;
    while (End < Tokens.size() && Tokens[End].InDirective &&
           !Tokens[End].StartsDirective)
      ++End;
    return WordDefinition{&File, Name, Name + 1, End, true};
  }
  if (!Tokens[Name].IsWord || Tokens[Name].InDirective ||
      Keywords.contains(Tokens[Name].Text) || Tokens[Name + 1].Text != "(")
    return std::nullopt;
  size_t Open = closingBracket(Tokens, Name + 1).value_or(Tokens.size()) + 1;
  if (Open < Tokens.size() && Tokens[Open].Text == "const")
    ++Open;
  if (Open >= Tokens.size() || Tokens[Open].Text != "{")
    return std::nullopt;
  return WordDefinition{&File, Name, Open,
                        closingBracket(Tokens, Open).value_or(Tokens.size())};
}

WordDefinitions definitionsIn(Editor &Files, const KernelSource &Source) {
  std::set<std::string> Paths;
  for (const Instance &In : Source.instances())
    for (const std::string &Path :
         Source.project().unit(In.Unit, In.Limits->Number).Files)
      Paths.insert(Path);
  return definitionsIn(Files, Paths);
}

WordDefinitions definitionsIn(Editor &Files,
                              const std::set<std::string> &Paths) {
  WordDefinitions All;
  for (const std::string &Path : Paths) {
    const SourceFile &File = Files.file(Path);
    for (size_t Index = 0; Index + 1 < File.Tokens.size(); ++Index)
      if (std::optional<WordDefinition> Found = definitionAt(File, Index))
        All.emplace(File.Tokens[Index].Text, *Found);
  }
  return All;
}

std::set<std::string> leadingTo(const WordDefinitions &All,
                                std::set<std::string> Words) {
  std::multimap<std::string_view, std::string_view> Users;
  for (const auto &[Name, Each] : All)
    for (const Token &Word : Each.body())
      if (Word.IsWord)
        Users.emplace(Word.Text, Name);
  for (std::vector Open(Words.begin(), Words.end()); !Open.empty();) {
    std::string Used = std::move(Open.back());
    Open.pop_back();
    for (const auto &[Word, User] : llvm::make_range(Users.equal_range(Used)))
      if (Words.emplace(User).second)
        Open.emplace_back(User);
  }
  return Words;
}

std::optional<std::string> macroAround(const SourceFile &File, size_t Index) {
  if (!File.Tokens[Index].InDirective)
    return std::nullopt;
  size_t Hash = Index;
  while (!File.Tokens[Hash].StartsDirective)
    --Hash;
  if (Index <= Hash + 2 || File.Tokens[Hash + 1].Text != "define" ||
      !WordDefinition{&File, Hash + 2, Hash + 3, Index}.hasParameters())
    return std::nullopt;
  return std::string(File.Tokens[Hash + 2].Text);
}

std::vector<const SourceFile *> filesNaming(Editor &Files,
                                            std::string_view Word) {
  std::vector<const SourceFile *> Found;
  for (const std::string &Path : Files.sources().Files)
    if (llvm::StringRef(Files.sources().read(Path).value_or("")).contains(Word))
      Found.push_back(&Files.file(Path));
  return Found;
}

} // namespace smfit
