// Collects a candidate's edits. New text follows the file's line ends and
// indentation. Whatever cannot be edited throws Refusal.

#pragma once

#include "transforms/frontend/ParsedUnit.h"
#include "transforms/frontend/Tokens.h"
#include "transforms/rewrites/Candidate.h"

namespace smfit {

using Lines = std::vector<std::string>;

struct SourceFile {
  std::string Path;
  /// As Sources::read gives it.
  std::string Text;
  std::vector<Token> Tokens;
  /// What ends a new line.
  std::string_view LineBreak;

  Location locate(size_t Offset) const;
  /// The index of the first token that starts at \p Offset or later.
  size_t tokenAt(size_t Offset) const;
  /// The tokens from \p First up to \p End as written, with what is between.
  std::string spelling(size_t First, size_t End) const;
  size_t lineStart(size_t Offset) const;
  /// Before the line break.
  size_t lineEnd(size_t Offset) const;
  std::string indentationAt(size_t Offset) const;
  /// Whether `#if` or its kin stands between two offsets.
  bool hasConditionals(size_t Begin, size_t End) const;
  /// How many more `#if`s are open at \p End than at \p Begin; -1 once one that
  /// was open at \p Begin ends.
  int conditionalDepth(size_t Begin, size_t End) const;
};

/// Bytes of a file.
struct Span {
  const SourceFile *File = nullptr;
  size_t Begin = 0;
  size_t End = 0;

  std::string text() const { return File->Text.substr(Begin, End - Begin); }
};

class Editor {
public:
  explicit Editor(const Sources &Files) : Files(Files) {}

  const Sources &sources() const { return Files; }
  const SourceFile &file(const std::string &Path);
  /// Empty if the range is partly or wholly in a macro's body.
  std::optional<Span> findSpan(const ParsedUnit &Parsed,
                               clang::SourceRange Range);
  /// The same; \p What names the code for the refusal: "the declaration".
  Span spanOf(const ParsedUnit &Parsed, clang::SourceRange Range,
              std::string_view What);

  /// Each "\n" in \p Text becomes the file's line end.
  void replace(const Span &Where, std::string_view Text);
  void insert(const SourceFile &File, size_t Offset, std::string_view Text);
  /// Adds lines below the one that holds \p Offset, or at \p Offset if more
  /// code follows there. A tab at the start of a line is one \p Step of
  /// indentation.
  void insertAfter(const SourceFile &File, size_t Offset, const Lines &New,
                   const std::string &Indentation,
                   const std::string &Step = "  ");
  /// Makes one of smfit's support headers visible at \p Offset, and adds it to
  /// the project if it is not there.
  void include(const SourceFile &File, size_t Offset,
               const std::string &Header);

  /// The edits so far.
  Candidate finish(std::string Summary) const;

private:
  bool holdsHeader(const std::string &Path, const std::string &Header) const;
  void addHeader(const std::string &Path, const std::string &Header);
  std::string placeHeader(const SourceFile &Beside, const std::string &Header);
  std::string includeName(const SourceFile &File, const std::string &Header);

  const Sources &Files;
  std::map<std::string, SourceFile> Opened;
  std::vector<Edit> Edits;
  FileContents NewFiles;
};

} // namespace smfit
