// The macros and functions of a unit as words. Unlike the AST, these include
// what an #if leaves out.

#pragma once

#include "transforms/rewrites/Editor.h"
#include "transforms/rewrites/KernelSource.h"

namespace smfit {

/// Positions are token indices.
struct WordDefinition {
  const SourceFile *File = nullptr;
  size_t Name = 0;
  size_t First = 0;
  size_t End = 0;
  bool IsMacro = false;

  std::span<const Token> body() const {
    return std::span(File->Tokens).subspan(First, End - First);
  }
  /// For a macro, whose body then starts with them.
  bool hasParameters() const {
    return First < End && File->Tokens[First].Text == "(" &&
           File->Tokens[First].Offset == File->Tokens[Name].End;
  }
};

using WordDefinitions = std::multimap<std::string_view, WordDefinition>;

WordDefinitions definitionsIn(Editor &Files,
                              const std::set<std::string> &Paths);
/// In the files of the kernel's units.
WordDefinitions definitionsIn(Editor &Files, const KernelSource &Source);

/// \p Words, and the names whose definitions hold one, directly or not.
std::set<std::string> leadingTo(const WordDefinitions &All,
                                std::set<std::string> Words);

/// The macro with parameters whose body holds the token at \p Index, if any.
std::optional<std::string> macroAround(const SourceFile &File, size_t Index);

/// The project's files, built or not, whose text holds \p Word.
std::vector<const SourceFile *> filesNaming(Editor &Files,
                                            std::string_view Word);

} // namespace smfit
