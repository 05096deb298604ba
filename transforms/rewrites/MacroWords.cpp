#include "transforms/rewrites/MacroWords.h"

#include "transforms/rewrites/LaunchWords.h"

namespace smfit {

static WordSet wordsOf(std::span<const Token> Tokens) {
  WordSet Words;
  std::string_view Before;
  for (const Token &Each : Tokens) {
    if (Each.IsWord && Before != "." && Before != "->")
      Words.emplace(Each.Text);
    Before = Each.Text;
  }
  return Words;
}

void Effects::add(const Effects &Other) {
  Writes |= Other.Writes;
  Calls.insert(Other.Calls.begin(), Other.Calls.end());
}

bool isWrite(std::string_view Operator) {
  static const std::set<std::string_view> Writes = {
      "++", "--", "=",  "+=", "-=",  "*=", "/=",
      "%=", "&=", "|=", "^=", "<<=", ">>="};
  return Writes.contains(Operator);
}

std::optional<size_t> callAt(std::span<const Token> Tokens, size_t Index) {
  if (!Tokens[Index].IsWord || Tokens[Index].Text.ends_with("_cast"))
    return std::nullopt;
  size_t Open = Index + 1;
  if (Open < Tokens.size() && Tokens[Open].Text == "<")
    if (std::optional<size_t> Close = closingBracket(Tokens, Open);
        Close && Tokens[*Close].Text != ">>>")
      Open = *Close + 1;
  return Open < Tokens.size() && Tokens[Open].Text == "(" ? std::optional(Open)
                                                          : std::nullopt;
}

static Effects ownEffectsOf(std::span<const Token> Tokens) {
  static const std::set<std::string_view> Types = {
      "int", "unsigned", "long", "short", "char", "size_t", "float", "double"};
  Effects Found;
  for (size_t Index = 0; Index < Tokens.size(); ++Index) {
    Found.Writes |= isWrite(Tokens[Index].Text);
    if (callAt(Tokens, Index) && !Types.contains(Tokens[Index].Text))
      Found.Calls.emplace(Tokens[Index].Text);
  }
  return Found;
}

void MacroWords::define(std::string_view Name, std::span<const Token> Tokens,
                        bool HasParameters) {
  WordSet Words = wordsOf(Tokens);
  if (HasParameters)
    for (const std::string &Parameter : wordsOf(
             {Tokens.begin(), std::ranges::find(Tokens, ")", &Token::Text)}))
      Words.erase(Parameter);
  Body &Known = Bodies[std::string(Name)];
  Known.Words.merge(Words);
  Known.Does.add(ownEffectsOf(Tokens));
  Known.AlwaysHasParameters &= HasParameters;
  std::string Text;
  for (const Token &Each : Tokens)
    Text += std::string(Each.Text) + " ";
  Known.Texts.insert(Text);
}

bool MacroWords::varies(std::string_view Word) const {
  auto Found = Bodies.find(Word);
  return Found != Bodies.end() && Found->second.Texts.size() > 1;
}

bool MacroWords::variesIn(std::string_view Code) const {
  return llvm::any_of(wordsIn(Code),
                      [&](const std::string &Word) { return varies(Word); });
}

MacroWords::MacroWords(const Analysis &Project, const std::set<size_t> &Units,
                       std::span<const std::string> MoreFiles) {
  std::set<std::string> Paths(MoreFiles.begin(), MoreFiles.end());
  for (size_t Index : Units) {
    for (Arch Target : Project.settings().Targets)
      for (const std::string &Path : Project.unit(Index, Target).Files)
        Paths.insert(Path);
    for (const MacroOption &Each : Project.commands()[Index].Macros)
      if (Each.Value)
        define(Each.Name, tokenize(*Each.Value), false);
  }
  Editor Files(Project.sources());
  for (const auto &[Name, Each] : definitionsIn(Files, Paths))
    if (Each.IsMacro)
      define(Name, Each.body(), Each.hasParameters());
}

WordSet MacroWords::wordsIn(std::string_view Code) const {
  const std::string Text(Code);
  WordSet Words = wordsOf(tokenize(Text));
  for (std::vector Open(Words.begin(), Words.end()); !Open.empty();) {
    auto Macro = Bodies.find(Open.back());
    Open.pop_back();
    if (Macro != Bodies.end())
      for (const std::string &Word : Macro->second.Words)
        if (Words.insert(Word).second)
          Open.push_back(Word);
  }
  return Words;
}

Effects MacroWords::effectsOf(std::span<const Token> Code) const {
  Effects All = ownEffectsOf(Code);
  for (const std::string &Written : wordsOf(Code))
    for (const std::string &Word : wordsIn(Written))
      if (auto Macro = Bodies.find(Word); Macro != Bodies.end())
        All.add(Macro->second.Does);
  // A macro's own body may call the function that it is named after.
  std::erase_if(All.Calls, [&](const std::string &Name) {
    auto Macro = Bodies.find(Name);
    return Macro != Bodies.end() && Macro->second.AlwaysHasParameters &&
           !Macro->second.Does.Calls.contains(Name);
  });
  return All;
}

} // namespace smfit
