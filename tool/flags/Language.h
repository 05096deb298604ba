// What every build language is reduced to: statements that put words into
// variables or commands. Each word knows its bytes, so that an edit touches
// nothing else.

#pragma once

#include "transforms/model/CompileCommand.h"
#include "transforms/model/Edit.h"

#include "llvm/ADT/StringRef.h"

namespace smfit {

struct Range {
  size_t Begin = 0;
  size_t End = 0;

  size_t size() const { return End - Begin; }
  llvm::StringRef in(llvm::StringRef Text) const {
    return Text.slice(Begin, End);
  }
  auto operator<=>(const Range &) const = default;
};

struct Word {
  Range Place;
  std::string Text;
  /// The variables that it reads.
  std::vector<std::string> References;
  /// The string that holds it, with the quotes; empty if none does.
  Range Quotes;
  /// If that string is an item of a list, and so must not be left empty, what
  /// stands between such items.
  llvm::StringRef ItemSeparator;
  /// What would stand between it and a word beside it.
  char Separator = ' ';
  /// A word can stand beside it only if both are put in quotes.
  bool NeedsQuotes = false;
};

struct Statement {
  enum Kinds {
    Set,
    Append,
    /// Variable takes each of the words in turn.
    Loop,
    Command,
  };
  Kinds Kind = Command;
  std::string Variable;
  std::vector<Word> Words;
  /// Empty unless it has lines of its own.
  Range Whole;
  /// It may be passed over.
  bool Conditional = false;
  /// Like Python's append(), it takes one item, so another needs a copy of it.
  bool TakesOneItem = false;
  /// If it declares a setting for the user and leaves that empty, the offset at
  /// which a value would go.
  std::optional<size_t> EmptySetting;

  bool reads(const std::string &Name) const;
};

using Statements = std::vector<Statement>;

/// Files that make up one build. Where several are present and none can be
/// asked, the first that names architectures is taken for the project's.
enum class Family {
  Make,
  CMake,
  Autotools,
  Meson,
  Python,
  QMake,
  Shell,
  MSBuild
};

struct Language {
  Family Kind;
  Statements (*Read)(llvm::StringRef Text);
  /// What takes the place of a statement in a block that may not be empty.
  llvm::StringRef Filler;
  /// For a build that names no architecture, the edits that give it \p Wanted;
  /// their File is left empty. Null where commands name nvcc themselves.
  std::vector<Edit> (*Introduce)(llvm::StringRef Text,
                                 const Images &Wanted) = nullptr;
};

Statements readMake(llvm::StringRef Text);
Statements readQMake(llvm::StringRef Text);

Statements readShell(llvm::StringRef Text);
Statements readAutoconf(llvm::StringRef Text);
Statements readConfigStatus(llvm::StringRef Text);

Statements readCMake(llvm::StringRef Text);
Statements readCMakeCache(llvm::StringRef Text);
Statements readCMakePresets(llvm::StringRef Text);
std::vector<Edit> introduceInCMake(llvm::StringRef Text, const Images &Wanted);

/// Also reads SCons and Meson.
Statements readPython(llvm::StringRef Text);
std::vector<Edit> introduceInPython(llvm::StringRef Text, const Images &Wanted);
std::vector<Edit> introduceInMeson(llvm::StringRef Text, const Images &Wanted);

Statements readMSBuild(llvm::StringRef Text);
std::vector<Edit> introduceInMSBuild(llvm::StringRef Text,
                                     const Images &Wanted);

} // namespace smfit
