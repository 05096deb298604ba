// What the macros of some files may stand for, in any configuration.

#pragma once

#include "transforms/rewrites/Census.h"

namespace smfit {

/// What code does, as far as its tokens tell.
struct Effects {
  /// It assigns, or counts up or down.
  bool Writes = false;
  /// What it calls, casts to built-in types aside.
  WordSet Calls;

  void add(const Effects &Other);
};

bool isWrite(std::string_view Operator);

/// The `(` of the call whose callee ends with the token at \p Index, if any.
std::optional<size_t> callAt(std::span<const Token> Tokens, size_t Index);

class MacroWords {
public:
  /// Those that \p Units and their commands define, and those of \p MoreFiles.
  MacroWords(const Analysis &Project, const std::set<size_t> &Units,
             std::span<const std::string> MoreFiles = {});

  bool isMacro(std::string_view Word) const { return Bodies.contains(Word); }
  /// Whether it stands for other text in another configuration.
  bool varies(std::string_view Word) const;
  /// Whether \p Code leads to such a macro.
  bool variesIn(std::string_view Code) const;
  /// The words of \p Code and of the macros that it leads to, less members.
  WordSet wordsIn(std::string_view Code) const;
  /// Of \p Code and of the macros that it leads to.
  Effects effectsOf(std::span<const Token> Code) const;

private:
  struct Body {
    WordSet Words, Texts;
    Effects Does;
    bool AlwaysHasParameters = true;
  };

  void define(std::string_view Name, std::span<const Token> Tokens,
              bool HasParameters);

  std::map<std::string, Body, std::less<>> Bodies;
};

} // namespace smfit
