// Moves the largest tables of a file from constant to global memory:
//
//   __constant__ float table[N];        __device__ float table[N];
//
// Both are symbols, so cudaMemcpyToSymbol and its kin work as before, in the
// same order with launches. Kernels only ever read them.

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/Launch.h"
#include "transforms/rewrites/LaunchWords.h"
#include "transforms/rewrites/Statements.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"

namespace smfit {
namespace {

using namespace clang;

/// Variables that move together: they share a `__constant__`, or a pointer.
struct Tables {
  std::vector<const VarDecl *> Variables;
  uint64_t Bytes = 0;
};

/// Whether a pointer may get to point into the variable that \p Name names.
bool isPointedAt(const Naming &Name) {
  for (StmtPath Path = Name.Path; Path.size() > 1; Path = Path.drop_back()) {
    const Stmt *Around = Path.end()[-2];
    const auto *Cast = dyn_cast<ImplicitCastExpr>(Around);
    if (Cast && Cast->getCastKind() == CK_LValueToRValue)
      return false;
    if (const auto *Made = dyn_cast<CXXConstructExpr>(Around))
      return !Made->getConstructor()->isTrivial();
    if (!Cast && !isa<ParenExpr, MemberExpr, ArraySubscriptExpr>(Around))
      return !isa<UnaryExprOrTypeTraitExpr>(Around);
  }
  return false;
}

/// On sm_1x a pointer has one memory space, so all that pointers reach must
/// stay or go together.
std::vector<Tables> tablesOf(const ParsedUnit &Parsed, const Unit &Model) {
  std::vector<const VarDecl *> All;
  std::set<const VarDecl *> PointedAt;
  forEachDecl(Parsed.context(), [&](const Decl &Each) {
    if (const auto *Table = dyn_cast<VarDecl>(&Each);
        Table && Table->hasAttr<CUDAConstantAttr>() && !Each.isTemplated() &&
        std::ranges::count(Model.ConstantVariables,
                           Parsed.locate(Each.getLocation()), &Variable::Where))
      All.push_back(Table);
    if (Parsed.target() < Arch(20) &&
        (Each.hasAttr<CUDADeviceAttr>() || isKernel(Each)))
      for (const Stmt *Code : codeOf(Each))
        for (const Naming &Name : namingsIn(Code))
          if (isPointedAt(Name))
            PointedAt.insert(Name.Variable->getCanonicalDecl());
  });
  auto AreBound = [&](const VarDecl *One, const VarDecl *Other) {
    return One->getBeginLoc() == Other->getBeginLoc() ||
           (PointedAt.contains(One->getCanonicalDecl()) &&
            PointedAt.contains(Other->getCanonicalDecl()));
  };
  std::vector<Tables> Groups;
  for (const VarDecl *Table : All) {
    Tables Joined{{Table}, static_cast<uint64_t>(sizeInBytes(*Table))};
    std::erase_if(Groups, [&](const Tables &Each) {
      if (llvm::none_of(Each.Variables,
                        [&](auto *Other) { return AreBound(Table, Other); }))
        return false;
      Joined.Variables.insert(Joined.Variables.begin(), Each.Variables.begin(),
                              Each.Variables.end());
      Joined.Bytes += Each.Bytes;
      return true;
    });
    Groups.push_back(Joined);
  }
  std::ranges::stable_sort(Groups, std::greater(), &Tables::Bytes);
  return Groups;
}

/// The keyword of the declaration that holds the token \p Name, and whether
/// that declaration also has the word \p Other.
std::pair<const Token *, bool> keywordOf(const SourceFile &File, size_t Name,
                                         std::string_view Other) {
  std::pair<const Token *, bool> Found;
  for (size_t Index = Name; Index-- > 0;) {
    const Token &Each = File.Tokens[Index];
    if (Each.Text == ";" || Each.InDirective)
      break;
    if (Each.Text == "__constant__" && !Found.first)
      Found.first = &Each;
    Found.second |= Each.Text == Other;
    // Before the keyword, a brace belongs to something else.
    if (Found.first && Index > 0 &&
        StringRef("{}").contains(File.Tokens[Index - 1].Text))
      break;
  }
  return Found;
}

void toGlobal(Editor &Edits, const SourceFile &File, size_t Name) {
  auto [Keyword, IsOnDevice] = keywordOf(File, Name, "__device__");
  Edits.replace({&File, Keyword->Offset, Keyword->End},
                IsOnDevice ? "/* no room in constant memory */"
                           : "__device__ /* no room in constant memory */");
}

/// The files that only declare it must agree.
void moveTable(Editor &Edits, const ParsedUnit &Parsed, const VarDecl &Table) {
  for (const VarDecl *Declared : Table.redecls()) {
    const auto *Mark = Declared->getAttr<CUDAConstantAttr>();
    if (!Mark || Mark->isInherited())
      continue;
    std::optional<Span> Name = Edits.findSpan(Parsed, Declared->getLocation());
    if (Declared->getLocation().isMacroID() ||
        !keywordOf(*Name->File, Name->File->tokenAt(Name->Begin), "").first ||
        Parsed.locate(Mark->getLocation()) !=
            Name->File->locate(
                keywordOf(*Name->File, Name->File->tokenAt(Name->Begin), "")
                    .first->Offset))
      throw Refusal{Parsed.locate(Declared->getLocation()),
                    "the `__constant__` of " + named(Table.getName()) +
                        " comes from a macro"};
    toGlobal(Edits, *Name->File, Name->File->tokenAt(Name->Begin));
  }
  if (!Table.isExternallyVisible())
    return;
  for (const SourceFile *Each : filesNaming(Edits, Table.getName())) {
    const SourceFile &File = *Each;
    for (auto [Index, Word] : llvm::enumerate(File.Tokens))
      if (StringRef(Word.Text) == Table.getName())
        if (auto [Keyword, IsExtern] = keywordOf(File, Index, "extern");
            Keyword && IsExtern)
          toGlobal(Edits, File, Index);
  }
}

void requireNoConstantAddresses(Editor &Files, const Unit &Model) {
  for (const std::string &Path : Model.Files)
    for (const Token &Each : Files.file(Path).Tokens)
      if (StringRef Text = Each.Text; Text.contains("ld.const") ||
                                      Text == "__cvta_generic_to_constant" ||
                                      Text == "__isConstant")
        throw Refusal{Files.file(Path).locate(Each.Offset),
                      "this code tells constant memory from global memory"};
}

uint64_t bytesLeft(const Unit &Model, const std::set<Location> &Moved) {
  uint64_t Bytes = 0;
  for (const Variable &Each : Model.ConstantVariables)
    if (!Moved.contains(Each.Where))
      Bytes = llvm::alignTo(Bytes, Each.Align) + Each.Bytes;
  return Bytes;
}

} // namespace

Candidates proposeMovedConstants(const KernelSource &Source) {
  const Analysis &Project = Source.project();
  const Capability &Limits = *Project.programs()[0].Target;
  Editor Edits(Project.sources());
  std::set<Location> Moved;
  Lines Names;
  for (size_t Index = 0; Index < Project.commands().size(); ++Index) {
    const Unit &Model = Project.unit(Index, Limits.Number);
    auto Fits = [&] { return bytesLeft(Model, Moved) <= Limits.ConstantBytes; };
    if (Fits() ||
        !(Model.Kernels.empty() ||
          std::ranges::count(Source.instances(), Index, &Instance::Unit)))
      continue;
    requireNoConstantAddresses(Edits, Model);
    std::unique_ptr<ParsedUnit> Parsed = Project.parse(Index, Limits.Number);
    std::optional<Refusal> Stuck;
    for (const Tables &Group : tablesOf(*Parsed, Model))
      try {
        if (Fits())
          break;
        Editor Trial(Project.sources());
        for (Editor *Into : {&Trial, &Edits})
          for (const VarDecl *Table : Group.Variables)
            moveTable(*Into, *Parsed, *Table);
        for (const VarDecl *Table : Group.Variables)
          if (Moved.insert(Parsed->locate(Table->getLocation())).second)
            Names.push_back(named(Table->getName()));
      } catch (const Refusal &Why) {
        Stuck = Stuck.value_or(Why);
      }
    if (!Fits())
      throw Stuck.value_or(
          Refusal{Source.where(), "its constants belong to templates"});
  }
  if (Names.empty())
    throw Refusal{Source.where(), "its constants fit on the oldest target"};
  Candidate Result = Edits.finish("moves " + listed(Names) +
                                  " from constant to global memory");
  Result.Slowdown = 0.1;
  if (Limits.Number < 20)
    Result.Notes = {
        {*Moved.begin(),
         archName(Limits.Number) +
             " has no cache for global memory, so reads are slower"}};
  return {Result};
}

} // namespace smfit
