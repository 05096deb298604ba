#include "transforms/rewrites/LocalNames.h"

namespace smfit {

/// The tokens of the function around \p Index that come before it.
static std::vector<size_t> tokensAbove(const SourceFile &File, size_t Index) {
  std::vector<size_t> Above;
  // Open brackets, less the braces of namespaces and classes.
  int Depth = 0;
  for (size_t At = 1; At < Index; ++At) {
    std::string_view Text = File.Tokens[At].Text,
                     Before = File.Tokens[At - 1].Text;
    Depth += Text == "(" ||
             (Text == "{" && (Depth > 0 || Before == ")" || Before == "const"));
    Depth -= Depth > 0 && (Text == "}" || Text == ")");
    if (Depth > 0)
      Above.push_back(At);
    else if (Text == "}" || Text == ";")
      Above.clear();
  }
  return Above;
}

bool isDeclaredNearby(const SourceFile &File, size_t Index,
                      std::string_view Word) {
  static const std::set<std::string_view> Openers = {"return", "else", "do",
                                                     "case", "delete"};
  return llvm::any_of(tokensAbove(File, Index), [&](size_t At) {
    const Token &Before = File.Tokens[At - 1];
    return File.Tokens[At].Text == Word && Before.IsWord &&
           !Openers.contains(Before.Text);
  });
}

bool mayBeAliased(const SourceFile &File, size_t Index, std::string_view Word) {
  bool HasLambda = false;
  return llvm::any_of(tokensAbove(File, Index), [&](size_t At) {
    auto Follows = [&](size_t Distance, std::string_view Text) {
      return At >= Distance && File.Tokens[At - Distance].Text == Text;
    };
    HasLambda |= Follows(1, "[") && Follows(0, "&");
    return Follows(0, Word) &&
           (HasLambda || Follows(1, "&") ||
            (Follows(2, "&") && Follows(1, "(")) ||
            (Follows(3, "&") && (Follows(1, "=") || Follows(1, "("))));
  });
}

} // namespace smfit
