#include "transforms/checks/Suppression.h"

#include "transforms/frontend/Tokens.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace smfit {

using llvm::StringRef;

static constexpr StringRef Marker = "smfit-ignore";

static std::optional<Rule> ruleNamed(StringRef Name) {
  for (int Index = 0; Index <= static_cast<int>(Rule::OutOfBounds); ++Index)
    if (Name == StringRef(ruleName(static_cast<Rule>(Index))))
      return static_cast<Rule>(Index);
  return std::nullopt;
}

/// \p Text follows the marker, up to the end of its line.
std::optional<Suppressions::Comment>
Suppressions::readComment(std::string_view Text, const Location &Where) {
  StringRef Rest = StringRef(Text).split("*/").first;
  Comment Result{.Line = Where.Line};
  if (Rest.consume_front("-file"))
    Result.Line.reset();
  auto Refuse = [&](const std::string &Why) {
    Complaints.push_back({Where, "this comment suppresses nothing: " + Why});
    return std::nullopt;
  };
  auto [Names, Reason] = Rest.split(':');
  if (Reason.trim().empty())
    return Refuse("it gives no reason; write `smfit-ignore RULE: REASON`");
  for (StringRef Name : llvm::split(Names, ',')) {
    std::optional<Rule> Kind = ruleNamed(Name.trim());
    if (!Kind)
      return Refuse("no rule is named " + named(Name.trim()));
    Result.Rules.insert(*Kind);
  }
  Result.Reason = {Where, Reason.trim().str()};
  return Result;
}

const std::vector<Suppressions::Comment> &
Suppressions::commentsIn(const std::string &File) {
  auto [Entry, IsNew] = Comments.try_emplace(File);
  std::string Content =
      IsNew && !File.empty() ? Files.read(File).value_or("") : "";
  StringRef Text = Content;
  if (!Text.contains(Marker))
    return Entry->second;

  auto LineAt = [&](size_t Offset) {
    return static_cast<unsigned>(Text.take_front(Offset).count('\n') + 1);
  };
  std::vector<Token> Tokens = tokenize(Content);
  for (size_t At = Text.find(Marker); At != StringRef::npos;
       At = Text.find(Marker, At + 1)) {
    auto Next = std::ranges::upper_bound(Tokens, At, {}, &Token::End);
    if (Next != Tokens.end() && Next->Offset <= At)
      continue;
    std::optional<Comment> Found = readComment(
        Text.substr(At + Marker.size()).split('\n').first, {File, LineAt(At)});
    if (!Found)
      continue;
    bool EndsCode =
        Next != Tokens.begin() && LineAt(Next[-1].End) == Found->Line;
    if (Found->Line && !EndsCode && Next != Tokens.end())
      Found->Line = LineAt(Next->Offset);
    Entry->second.push_back(std::move(*Found));
  }
  return Entry->second;
}

std::optional<Note> Suppressions::reasonFor(const Finding &What,
                                            const Location &KernelPlace) {
  for (const Location *Place : {&What.Where, &KernelPlace})
    for (const Comment &Each : commentsIn(Place->File))
      if (Each.Rules.contains(What.Kind) &&
          (!Each.Line || Each.Line == Place->Line))
        return Each.Reason;
  return std::nullopt;
}

} // namespace smfit
