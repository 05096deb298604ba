// Where build files name architectures: in flags, and in the variables that
// flags are made from.

#pragma once

#include "tool/flags/BuildFiles.h"
#include "tool/flags/Spelling.h"

namespace smfit {

/// Some words of a statement.
struct Phrase {
  const BuildFile *File = nullptr;
  const Statement *In = nullptr;
  const Word *First = nullptr;
  const Word *Last = nullptr;

  Location where() const { return File->locate(Last->Place.Begin); }
  auto operator<=>(const Phrase &) const = default;
};

/// One value that names architectures, with the option before it, if any.
struct Site {
  Phrase Words;
  Form Kind;
  /// The end of the last word: all of it, or what follows `-arch=`.
  std::string Value;
  Meaning Means;
  /// It may be removed, and others may be put beside it.
  bool InList = false;
  /// It is a whole flag, not a variable's value.
  bool IsFlag = false;
};

/// A flag of nvcc's, or a list of architectures that a build system turns into
/// flags.
struct Flag {
  Phrase Words;
  Form Kind;
  /// Those that it spells out itself.
  std::vector<Site> Sites;
  /// The variables that the rest comes from, each with the part it plays.
  struct Source {
    std::string Variable;
    Form Kind;
    bool Binary = false;
    bool Ptx = false;
    bool Repeated = false;
    /// Only the greatest of a list's entries is taken.
    bool Greatest = false;
  };
  std::vector<Source> Sources;

  bool isList() const {
    return Kind == Form::CMake || Kind == Form::Torch || Kind == Form::Pair;
  }
};

std::vector<Flag> findFlags(const BuildFile &File);

} // namespace smfit
