#include "transforms/rewrites/HiddenUses.h"

#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/ArrayUses.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/rewrites/Mentions.h"
#include "transforms/support/Words.h"

#include "clang/Basic/SourceManager.h"

namespace smfit {

using namespace clang;

/// The macros in the kernel's body that lead to \p Name, each with its words.
static std::vector<std::pair<Span, WordSet>>
macrosNaming(Editor &Files, const KernelSource &Source,
             const std::string &Name) {
  const MacroWords &Macros = Source.macros();
  Span Body = kernelBody(Files, Source);
  std::vector<std::pair<Span, WordSet>> Found;
  for (size_t Index = Body.File->tokenAt(Body.Begin);
       Index < Body.File->tokenAt(Body.End); ++Index)
    if (const Token &Next = Body.File->Tokens[Index];
        Next.IsWord && !Next.InDirective && Next.Text != Name)
      if (WordSet Words = Macros.wordsIn(Next.Text); Words.contains(Name))
        Found.emplace_back(Span{Body.File, Next.Offset, Next.End}, Words);
  return Found;
}

/// Throws Refusal if a macro in the kernel may name \p Array, and gives no use
/// of it in this build.
static void requireNoHiddenUse(Editor &Files, const KernelSource &Source,
                               const WrittenArray &Array) {
  std::set<size_t> Seen;
  for (const auto &[In, Variable] : Array.Uses) {
    const SourceManager &Places = In->Parsed->context().getSourceManager();
    Seen.insert(
        Places.getFileOffset(Places.getFileLoc(Variable->getLocation())));
    for (const Nest &Use : usesOf(*In, *Variable))
      Seen.insert(
          Places.getFileOffset(Places.getFileLoc(Use.back()->getBeginLoc())));
  }
  for (const auto &[Macro, Words] : macrosNaming(Files, Source, Array.Name))
    if (!Seen.contains(Macro.Begin))
      throw Refusal{Macro.File->locate(Macro.Begin),
                    named(Macro.text()) + " may name " + named(Array.Name) +
                        " in a way that smfit does not follow"};
}

namespace {

/// What the compiled code of one function shows of its text.
struct Compiled {
  Span Body;
  /// Where statements, names and declarations start.
  std::set<size_t> Offsets;
  /// Its integers and pointers: what indices are made of.
  std::set<std::string> Integers, Pointers;

  void add(const SourceManager &Places, const FunctionDecl &Function) {
    auto Declare = [&](const VarDecl &Variable) {
      Offsets.insert(
          Places.getFileOffset(Places.getFileLoc(Variable.getLocation())));
      QualType Type = Variable.getType();
      if (Type->isPointerType() || Type->isReferenceType())
        Pointers.insert(Variable.getNameAsString());
      else if (Type->isIntegralOrEnumerationType())
        Integers.insert(Variable.getNameAsString());
    };
    for (const ParmVarDecl *Each : Function.parameters())
      Declare(*Each);
    forEachStmt(Function.getBody(), [&](StmtPath Path) {
      for (SourceLocation End :
           {Path.back()->getBeginLoc(), Path.back()->getEndLoc()})
        if (End.isValid())
          Offsets.insert(Places.getFileOffset(Places.getFileLoc(End)));
      if (const auto *Statement = dyn_cast<DeclStmt>(Path.back()))
        for (const Decl *Each : Statement->decls())
          if (const auto *Variable = dyn_cast<VarDecl>(Each))
            Declare(*Variable);
      return true;
    });
  }

  /// Whether the token may change an index, or which barriers are run.
  bool matters(size_t Index, bool IsBuilt) const {
    const std::vector<Token> &Tokens = Body.File->Tokens;
    std::string Word(Tokens[Index].Text);
    if (Word.starts_with("__syncthreads") || Word == "return" ||
        Word == "break" || Word == "continue" || Word == "goto")
      return true;
    StringRef Before = Tokens[Index - 1].Text, After = Tokens[Index + 1].Text;
    bool Changes = (After.ends_with("=") && After != "==" && After != "!=" &&
                    After != "<=" && After != ">=") ||
                   After == "++" || After == "--" || Before == "++" ||
                   Before == "--";
    return (Changes && Integers.contains(Word)) ||
           (!IsBuilt && Pointers.contains(Word));
  }
};

std::map<Location, Compiled> compiledCode(Editor &Files,
                                          const KernelSource &Source) {
  std::map<Location, Compiled> Found;
  for (const Instance &In : Source.instances())
    for (const FunctionDecl *Each : reachOf(*In.Function).Functions)
      if (std::optional<Span> Body =
              Each->getBody() && !isInSystemHeader(*Each)
                  ? Files.findSpan(*In.Parsed,
                                   Each->getBody()->getSourceRange())
                  : std::nullopt) {
        Compiled &Own = Found[Body->File->locate(Body->Begin)];
        Own.Body = *Body;
        Own.add(In.Parsed->context().getSourceManager(), *Each);
      }
  return Found;
}

/// The array's name, and its pointers'.
std::set<std::string> namesFor(const WrittenArray &Array) {
  std::set<std::string> Names = {Array.Name};
  for (const auto &[In, Variable] : Array.Uses)
    for (const Point &At : In->traces()[0].Points)
      for (const auto &[Local, Value] : At.Locals)
        if (Value.Targets.contains({Variable}))
          Names.insert(Local->getNameAsString());
  return Names;
}

/// The stretches of \p Body between its conditional directives that lie inside
/// one, as token indices.
std::vector<std::pair<size_t, size_t>> conditionalParts(const Span &Body) {
  const SourceFile &File = *Body.File;
  std::vector<std::pair<size_t, size_t>> Parts;
  int Depth = 0;
  size_t First = 0;
  for (size_t Index = File.tokenAt(Body.Begin); Index < File.tokenAt(Body.End);
       ++Index) {
    if (!File.Tokens[Index].StartsDirective)
      continue;
    std::string_view Name = File.Tokens[Index + 1].Text;
    if (!Name.starts_with("if") && !Name.starts_with("el") && Name != "endif")
      continue;
    if (Depth > 0)
      Parts.emplace_back(First, Index);
    Depth += Name.starts_with("if") - (Name == "endif");
    First = Index;
  }
  return Parts;
}

/// Empty unless another configuration may change what the trace shows.
std::optional<Location> conditionalCode(const Compiled &Code,
                                        const std::set<std::string> &Names,
                                        const MacroWords &Macros,
                                        const WrittenArray &Array) {
  const SourceFile &File = *Code.Body.File;
  std::optional<Location> Found;
  for (auto [First, End] : conditionalParts(Code.Body)) {
    auto Start = Code.Offsets.lower_bound(File.Tokens[First].Offset);
    bool IsBuilt =
        Start != Code.Offsets.end() && *Start < File.Tokens[End].Offset;
    // Without this part there is no array.
    if (File.locate(File.Tokens[First].Offset) < Array.Where &&
        Array.Where < File.locate(File.Tokens[End].Offset))
      continue;
    for (size_t Index = First; Index < End; ++Index) {
      const Token &Next = File.Tokens[Index];
      if (!Next.IsWord || Next.InDirective)
        continue;
      if (!IsBuilt &&
          llvm::any_of(Macros.wordsIn(Next.Text), [&](const std::string &Word) {
            return Names.contains(Word);
          }))
        throw Refusal{File.locate(Next.Offset),
                      "code that this build leaves out uses " +
                          named(Array.Name)};
      if (!Found && Code.matters(Index, IsBuilt))
        Found = File.locate(Next.Offset);
    }
  }
  return Found;
}

} // namespace

std::string unbuiltDoubt(Editor &Files, const KernelSource &Source,
                         const WrittenArray &Array) {
  Span Body = kernelBody(Files, Source);
  const SourceFile &File = *Body.File;
  std::string Doubt;
  for (const auto &[Where, Code] : compiledCode(Files, Source)) {
    bool IsKernel = Where == File.locate(Body.Begin);
    if (std::optional<Location> Other = conditionalCode(
            Code, IsKernel ? namesFor(Array) : std::set<std::string>(),
            Source.macros(), Array))
      Doubt = "the proof is for this build alone: line " +
              std::to_string(Other->Line) + " is under an #if";
    // As in a type, or in an argument that a macro drops.
    for (size_t Index = File.tokenAt(Body.Begin);
         IsKernel && Index < File.tokenAt(Body.End); ++Index)
      if (const Token &Next = File.Tokens[Index];
          Next.Text == Array.Name && !Next.InDirective &&
          !Code.Offsets.contains(Next.Offset))
        throw Refusal{File.locate(Next.Offset),
                      named(Array.Name) +
                          " is named here in a way that smfit does not follow"};
  }
  requireNoHiddenUse(Files, Source, Array);
  for (const Mention &Each : unbuiltLaunches(mentionsOf(Files, Source), Source))
    Doubt =
        "the proof is for the launches of this build, and the one at line " +
        std::to_string(Each.where().Line) + " is left out of it";
  return Doubt;
}

void requireNoHiddenSize(Editor &Files, const KernelSource &Source,
                         const WrittenArray &Array) {
  for (const auto &[Macro, Words] : macrosNaming(Files, Source, Array.Name))
    if (asksForType(Words) || llvm::any_of(Words, [](StringRef Each) {
          return Each == "sizeof" || Each.trim('_') == "alignof";
        }))
      throw Refusal{Macro.File->locate(Macro.Begin),
                    named(Macro.text()) +
                        " may ask for the size or the type of " +
                        named(Array.Name) + ", which would change"};
}

bool areAllUsesSeen(Editor &Files, const KernelSource &Source,
                    const WrittenArray &Array) {
  try {
    unbuiltDoubt(Files, Source, Array);
    requireNoHiddenSize(Files, Source, Array);
    return true;
  } catch (const Refusal &) {
    return false;
  }
}

} // namespace smfit
