// A block's statements as text, with the comments and directives between them.

#pragma once

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/MacroWords.h"
#include "transforms/rewrites/Statements.h"

namespace smfit {

struct WrittenStatement {
  /// Several if one macro makes them; none for the text after the last.
  std::vector<const clang::Stmt *> Parts;
  /// What stands before it, up to the last `#if` or its kin there.
  Span Conditional;
  /// The rest of that: comments and pragmas.
  Span Gap;
  Span Text;
  /// What Text lacks to be a statement.
  std::string Ending = {};
};

/// Of a block, or of the one statement \p Body whose head ends at \p From.
std::vector<WrittenStatement> writtenStatements(Editor &Edits,
                                                const Instance &In,
                                                const clang::Stmt *Body,
                                                size_t From);

/// The whole lines of \p Gap, less the indentation of \p Next.
Lines gapLines(const Span &Gap, const Span &Next);

/// The part of \p Whole, a loop or a branch, that stands before \p Body.
Span headOf(Editor &Edits, const Instance &In, const Span &Whole,
            const clang::Stmt &Body);

/// How code that this build leaves out hangs on the statements around it.
struct Ties {
  /// It starts with `else`.
  bool ToLast = false;
  /// It ends in the middle of a statement, as with `if (c)`.
  bool ToNext = false;
  /// How many more braces it opens than it closes.
  int Braces = 0;
};

Ties tiesOf(const Span &Conditional);

/// A use of a macro that stands for other text in another build.
struct VaryingUse {
  Location Where;
  /// Of its arguments, and of all that it may stand for.
  WordSet Words;
  bool MayWrite = false;
};

std::vector<VaryingUse> varyingUsesIn(const Span &Text,
                                      const MacroWords &Macros);

/// The words of \p Function that may declare or change a variable in another
/// build, under an `#if` or by a macro. Throws Refusal for a directive that
/// cannot move, and for a jump that this build leaves out, there or in one of
/// \p Returning.
std::set<std::string>
wordsUnderConditionals(Editor &Edits, const Instance &In,
                       const clang::FunctionDecl &Function,
                       const std::set<std::string> &Returning);

} // namespace smfit
