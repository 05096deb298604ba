// The code of a function in which one thread takes the turns of two, as it is
// written down. A variable that outlives its turn gets a pair of places:
//
//   int t = threadIdx.x;      int t_pair[2];
//                             SMFIT_EACH_THREAD {
//                               int t = threadIdx.x; t_pair[smfit_turn] = t;
//                             }
//   __syncthreads();          __syncthreads();
//   use(t);                   SMFIT_EACH_THREAD {
//                               int &t = t_pair[smfit_turn]; use(t);
//                             }

#pragma once

#include "transforms/rewrites/LaunchIndices.h"
#include "transforms/rewrites/Meanings.h"

namespace smfit {

/// The type of one of a variable's two places; a reference's is a pointer.
VariableText placeText(Editor &Edits, const Instance &In,
                       const clang::VarDecl &Variable);

/// What the functions of one instance have in common while they are written.
struct Halving {
  Editor &Edits;
  const Instance &In;
  const PassedIndices &Indices;
  const MacroWords &Macros;
  /// The macros that hold a `return` in some configuration.
  const std::set<std::string> &Returning;
  /// The parameters of each callee with a barrier that differ between threads.
  std::map<Location, std::set<std::string>> &OwnParameters;
  /// Ends the names of the copies of those callees.
  std::string Suffix;
  /// Whether the kernel's turns also end behind loads; see HalvePauses.h.
  bool Overlaps = false;
  /// The callees that have been met.
  std::vector<const clang::FunctionDecl *> Callees = {};
  unsigned Numbers = 0;

  Location placeOf(const clang::FunctionDecl &Function) const;
  /// \p Name, or a longer one if the project uses that.
  std::string unusedName(std::string Name) const;
};

class Turns {
public:
  explicit Turns(Halving &Work) : Work(Work) {}

  /// Code that runs once. It ends the open turn.
  void once(const Lines &Code);
  /// Declarations that can go above the open turn, if they hide nothing there.
  void declareOnce(const Lines &Code,
                   llvm::ArrayRef<const clang::Decl *> Declared);
  /// Code that runs once and opens, or closes, a scope.
  void enter(const Lines &Head);
  void leave(const std::string &Tail = "}");

  /// Code that each thread runs, which is made of \p Text and of \p Parts.
  void each(const Lines &Code, const Span &Text,
            llvm::ArrayRef<const clang::Stmt *> Parts);
  /// Comments and blank lines, which open no turn.
  void comment(const Lines &Text);
  void close();
  /// Ends the open turn if it has another use for this name.
  void makeRoomFor(const clang::VarDecl &Variable);
  /// The open turn declares \p Variable. If it \p IsPinned, its address must
  /// hold in later turns, so it moves to its pair at once.
  void declared(const clang::VarDecl &Variable, bool IsPinned);
  /// No turn declares \p Variable: it lives in its pair from the start.
  void reserve(const clang::VarDecl &Variable);
  /// A parameter that differs; \p IsPair if the caller passes both values.
  void receive(const clang::ParmVarDecl &Parameter, bool IsPair);
  /// The name of the pair of \p Variable.
  const std::string &pairOf(const clang::VarDecl &Variable);

  /// The statement that ends this thread's turn, from inside a loop or not.
  std::string skip(bool IsInLoop);
  /// \p Call has been taken out of its statement, with what it names.
  void lifted(const clang::Expr &Call) { Lifted.insert(&Call); }
  bool isUnderConditional() const { return Conditionals > 0; }

  Lines finish();

private:
  /// Code that runs once, and then the turns, if Code is not empty.
  struct Piece {
    unsigned Depth = 0;
    Lines Once;
    Lines Code;
    std::vector<const clang::VarDecl *> Declared, Reserved, Named;
    std::set<std::string> Words;
    std::set<const clang::LabelDecl *> Labels, Targets;
    std::string Label;
    bool ReadsIndex = false;
  };

  void requireNoOwnType(const Lines &Code) const;
  void nameByWord(std::string_view Word);
  void readWords(const Span &Text);
  bool isKept(const clang::VarDecl &Variable) const;
  std::string pairDeclaration(const clang::VarDecl &Variable);
  std::string binding(const clang::VarDecl &Variable);
  std::string saving(const clang::VarDecl &Variable, const std::string &Turn);
  Lines write(const Piece &Part);

  Halving &Work;
  std::vector<Piece> Done;
  Piece Open;
  /// The variables of each open scope that differ between threads.
  std::vector<std::vector<const clang::VarDecl *>> Scopes = {{}};
  std::set<const clang::VarDecl *> Pinned, Conditional;
  std::set<const clang::Stmt *> Lifted;
  std::map<const clang::VarDecl *, std::string> Pairs;
  unsigned Conditionals = 0;
  Location LastDirective;
};

} // namespace smfit
