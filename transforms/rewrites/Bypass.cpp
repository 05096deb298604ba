// Reads from global memory what a shared array only copies:
//
//   __shared__ float book[N];            const float *book = codes + first;
//   for (int i = t; i < N; i += T)
//     book[i] = codes[first + i];
//
// Copies.h proves that the array is a copy, and Aliasing.h that the source does
// not change. Every read stays as it is written, and so does every barrier.

#include "transforms/analysis/Copies.h"
#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/Aliasing.h"
#include "transforms/rewrites/Cost.h"
#include "transforms/rewrites/Fills.h"
#include "transforms/rewrites/HiddenUses.h"
#include "transforms/rewrites/Naming.h"
#include "transforms/rewrites/Rewrites.h"
#include "transforms/rewrites/Sizes.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"

namespace smfit {
namespace {

using namespace clang;

/// What takes the array's place.
enum class View {
  /// `const T *a`, where all uses are reads by one subscript.
  Pointer,
  /// `T (&a)[N]`, which serves every use.
  Reference,
  /// smfit::Window, for another layout or a border of zeros.
  Window,
};

constexpr size_t MaxWindowRank = 3;

bool isReadBySubscripts(const Nest &Use, size_t Rank) {
  size_t At = Use.size() - 1;
  for (; Rank > 0; --Rank) {
    At = userOf(Use, At);
    if (!isa<ArraySubscriptExpr>(Use[At]))
      return false;
  }
  while (isa<ParenExpr, MemberExpr>(Use[At - 1]))
    --At;
  const auto *Cast = dyn_cast<ImplicitCastExpr>(Use[At - 1]);
  return Cast && (Cast->getCastKind() == CK_LValueToRValue ||
                  (Cast->getCastKind() == CK_NoOp &&
                   Cast->getType().isConstQualified()));
}

class BypassedArray {
public:
  /// Throws Refusal unless it is a copy in every run.
  BypassedArray(Editor &Files, const KernelSource &Source,
                const WrittenArray &Array)
      : Files(Files), Source(Source), Array(Array),
        Text(arrayText(Files, Array)), Runs(runsOf(Array)) {
    for (const ArrayRun &Each : Runs) {
      std::variant<Copy, Obstacle> Found = copyIn(*Each.Run, *Each.Array);
      if (const auto *Why = std::get_if<Obstacle>(&Found))
        throw Refusal{Each.In->locate(Why->Where), Why->What};
      Copies.push_back(std::get<Copy>(Found));
      requireGlobalReads(Each, Copies.back());
      if (Copies.back().IsByRounds &&
          Source.project().settings().Forms == Edition::First)
        throw Refusal{Array.Where, "the release that wrote the kit did not "
                                   "follow how a loop fills " +
                                       named(Array.Name)};
    }
  }

  Removal weigh() const {
    Removal Result{&Array, 0, unbuiltDoubt(Files, Source, Array)};
    requireNoHiddenSize(Files, Source, Array);
    for (auto [Each, Found] : llvm::zip(Runs, Copies)) {
      if (std::string Doubt =
              sourceDoubt(Files, Source, *Each.In, *Each.Run, Found.Map.Source);
          !Doubt.empty())
        Result.Doubt = Doubt;
      if (Found.Unfilled && Result.Doubt.empty())
        Result.Doubt =
            "the read at line " +
            std::to_string(Each.In->locate(Found.Unfilled->Site).Line) +
            (Found.IsRefilled
                 ? " is not shown to be of an element that its round has filled"
                 : " is not shown to be of a filled element, and so within " +
                       named(Found.Map.Source.Variable->getName()));
      Result.Price = std::max(Result.Price, priceOf(Each, Found));
    }
    return Result;
  }

  std::string sourceName() const {
    return named(Copies[0].Map.Source.Variable->getName());
  }

  /// Returns what replaces the declaration, given that \p Removed are gone.
  Lines write(Editor &Edits, const std::vector<Span> &Removed) const {
    std::vector<std::pair<const Instance *, Nest>> Uses;
    for (const auto &[In, Variable] : Array.Uses)
      for (Nest &Use : usesOf(*In, *Variable))
        if (Location Where = In->locate(Use.back());
            llvm::none_of(Removed, [&](const Span &Each) {
              return Each.File->locate(Each.Begin) <= Where &&
                     Where < Each.File->locate(Each.End);
            }))
          Uses.emplace_back(In, std::move(Use));
    View Kind = viewFor(Edits, Uses);
    std::string Near;
    for (const Span &Each : Removed)
      Near += Each.text() + "\n";
    ConstantNames Names(Files, Source, Array, Near, false);

    std::optional<std::pair<Location, std::string>> Best;
    for (const Location &Place : placesFor(Uses))
      if (std::optional<std::string> Code = viewAt(Place, Kind, Names);
          Code && (!Best || Code->size() < Best->second.size()))
        Best.emplace(Place, *Code);
    if (!Best)
      throw Refusal{Runs[0].In->locate(Copies[0].Fills[0].Write->Site),
                    "the kernel's variables do not say where the copy in " +
                        named(Array.Name) + " starts"};
    Lines New = {"// Shared memory has no room for a copy, so " +
                     named(Array.Name) + " is read where it lies.",
                 Best->second};
    Span Body = kernelBody(Edits, Source);
    if (Kind == View::Window)
      Edits.include(*Body.File, Body.Begin, "smfit_bypass.h");
    if (Best->first == declarationPlace())
      return New;
    insertBefore(Edits, *Body.File, Best->first, New);
    return {};
  }

private:
  void requireGlobalReads(const ArrayRun &Of, const Copy &Found) const {
    for (const auto &[First, Second] : Of.Run->Mixed)
      if (First == Object{Of.Array} || Second == Object{Of.Array})
        throw Refusal{Array.Where, "one pointer reaches both " +
                                       named(Array.Name) + " and other memory"};
    const ASTContext &Context = Of.Array->getASTContext();
    int64_t Alignment =
        Context.getTypeAlignInChars(Of.Array->getType()).getQuantity();
    for (const Access *Read : Found.Reads)
      if (Read->Bytes == 0 ||
          Context.getTypeAlignInChars(Read->Site->getType()).getQuantity() >
              Alignment)
        throw Refusal{Of.In->locate(Read->Site),
                      "this read may need an alignment that the source of " +
                          named(Array.Name) + " lacks"};
    for (const Fill &Each : Found.Fills)
      if (Each.From && Each.From->Site->isGLValue() &&
          Context.getTypeAlignInChars(Each.From->Site->getType())
                  .getQuantity() < Alignment)
        throw Refusal{Of.In->locate(Each.From->Site),
                      "the source of " + named(Array.Name) +
                          " may not be aligned as its elements are"};
  }

  static double priceOf(const ArrayRun &Of, const Copy &Found) {
    const Capability &Limits = *Of.In->Limits;
    bool IsConstant = !Found.Map.Source.IsBuffer &&
                      Found.Map.Source.Variable->hasAttr<CUDAConstantAttr>();
    bool IsInOrder =
        Found.Map.isContiguous() ||
        std::abs(Found.Map.Strides.back().asNumber().value_or(0)) ==
            elementBytes(*Of.Array);
    double Price = 0;
    for (const Access *Read : Found.Reads) {
      std::optional<int64_t> Stride = laneStride(*Of.Run, Read->Offset);
      if (!IsConstant || Stride != 0)
        Price += timesRun(*Of.Run, Read->When) *
                 (globalPrice(Limits,
                              IsInOrder || Stride == 0 ? Stride : std::nullopt,
                              Read->Bytes) -
                  sharedPrice(Limits, Stride));
    }
    for (const Fill &Each : Found.Fills)
      if (Each.From)
        Price -= timesRun(*Of.Run, Each.Write->When) *
                 (globalPrice(Limits, 0, 4) + 1);
    return std::max(Price, 0.0);
  }

  View
  viewFor(Editor &Edits,
          const std::vector<std::pair<const Instance *, Nest>> &Uses) const {
    size_t Rank = extentsOf(*Runs[0].Array).size();
    if (Rank != Text.Extents.size() || Text.Element.ends_with('*'))
      throw Refusal{Array.Where, "the elements of " + named(Array.Name) +
                                     " are arrays or pointers"};
    if (llvm::all_of(Copies, [](const Copy &Each) {
          return Each.Map.isContiguous() && !Each.Map.isPadded();
        }))
      return Rank == 1 &&
                     llvm::all_of(Uses,
                                  [](const auto &Use) {
                                    return isReadBySubscripts(Use.second, 1);
                                  })
                 ? View::Pointer
                 : View::Reference;
    for (const auto &[In, Use] : Uses)
      if (!keepSize(Edits, *In, Use, Text) &&
          (Rank > MaxWindowRank || !isReadBySubscripts(Use, Rank)))
        throw Refusal{In->locate(Use.back()),
                      "this needs the address of " + named(Array.Name) +
                          ", which is laid out otherwise than its source"};
    return View::Window;
  }

  Location declarationPlace() const {
    return Runs[0].In->locate(
        declarationOf(*Runs[0].In->Function, *Runs[0].Array).back());
  }

  /// The declaration, and the statements around the fill whose block holds all
  /// uses from there on.
  std::vector<Location>
  placesFor(const std::vector<std::pair<const Instance *, Nest>> &Uses) const {
    std::vector<Location> Places = {declarationPlace()};
    const Instance &In = *Runs[0].In;
    const Nest &Path = Copies[0].Fills[0].Write->When.Path;
    for (auto [Block, Statement] : llvm::zip(Path, llvm::drop_begin(Path))) {
      Location Start = In.locate(Statement);
      if (isa<CompoundStmt>(Block) && !Block->getBeginLoc().isMacroID() &&
          Places[0] < Start &&
          llvm::all_of(
              Uses,
              [&, Block = Block](const auto &Use) {
                Location Where = Use.first->locate(Use.second.back());
                return Start <= Where &&
                       Where < In.Parsed->locate(Block->getEndLoc());
              }))
        Places.push_back(Start);
    }
    return Places;
  }

  static void insertBefore(Editor &Edits, const SourceFile &File,
                           const Location &Place, const Lines &New) {
    size_t Index =
        std::ranges::partition_point(File.Tokens,
                                     [&](const Token &Each) {
                                       return File.locate(Each.Offset) < Place;
                                     }) -
        File.Tokens.begin();
    while (File.Tokens[Index].InDirective)
      ++Index;
    size_t Start = File.Tokens[Index].Offset;
    std::string Indentation = File.indentationAt(Start);
    std::string Text = llvm::join(New, "\n" + Indentation);
    if (File.lineStart(Start) + Indentation.size() != Start)
      return Edits.insert(File, Start, Text + "\n" + Indentation);
    if (std::optional<size_t> Hash = unrollAbove(File, Index))
      Start = *Hash;
    Edits.insert(File, File.lineStart(Start), Indentation + Text + "\n");
  }

  /// The shortest code for the address of the first element.
  std::optional<Draught> originAt(const ArrayRun &Of, const CopyMap &Map,
                                  const Point &At, View Kind,
                                  Arithmetic As) const {
    const ASTContext &Context = Of.Array->getASTContext();
    QualType Element = Context.getBaseElementType(Of.Array->getType());
    std::optional<Draught> Best;
    auto Consider = [&](const std::string &Name, QualType Type,
                        const Term &Offset) {
      std::optional<Polynomial> Rest =
          (Map.Origin - expanded(Of.Run->Table, Offset, Remainders::Kept))
              .dividedBy(elementBytes(*Of.Array));
      std::optional<Draught> Code =
          Rest ? codeFor(Of, At, *Rest, As) : std::nullopt;
      if (!Code)
        return;
      bool IsSame =
          Type->isPointerType() &&
          Context.hasSameUnqualifiedType(Type->getPointeeType(), Element);
      bool Casts = !IsSame && (Kind != View::Reference || !Code->Text.empty());
      Draught Whole =
          (Casts ? "(const " + Text.Element + " *)" : "") + Name + *Code;
      if (Kind == View::Reference && !Code->Text.empty())
        Whole = "(" + Whole + ")";
      if (!Best || Whole.Text.size() < Best->Text.size())
        Best = Whole;
    };
    std::vector<const VarDecl *> Visible = visibleAt(*Of.In, At);
    for (const VarDecl *Each : Visible)
      if (auto Value = At.Locals.find(Each);
          Value != At.Locals.end() && Each->getType()->isPointerType() &&
          Each->getName() != Array.Name && Value->second.Targets.size() == 1 &&
          Value->second.Targets.contains(Map.Source))
        Consider(Each->getNameAsString(), Each->getType(),
                 Value->second.Targets.at(Map.Source));
    if (const VarDecl *Global = Map.Source.Variable; !Map.Source.IsBuffer) {
      Visible.push_back(Of.Array);
      bool IsHidden = llvm::any_of(Visible, [&](const VarDecl *Each) {
        return Each != Global && Each->getName() == Global->getName();
      });
      QualType Type = Global->getType();
      Consider(
          (Type->isArrayType() ? "" : "&") + std::string(IsHidden ? "::" : "") +
              (Global->isLocalVarDecl() ? Global->getNameAsString()
                                        : Global->getQualifiedNameAsString()),
          Type->isArrayType() ? Context.getArrayDecayedType(Type) : Type, 0);
    }
    return Best;
  }

  static std::optional<Draught> axesAt(const ArrayRun &Of, const CopyMap &Map,
                                       const Point &At) {
    Draught Axes;
    int64_t Step = sizeInBytes(*Of.Array);
    for (auto [Dimension, Extent] : llvm::enumerate(extentsOf(*Of.Array))) {
      Step /= Extent;
      std::vector<std::optional<Polynomial>> Parts = {
          (Map.isContiguous() ? Polynomial(Step) : Map.Strides[Dimension])
              .dividedBy(elementBytes(*Of.Array))};
      auto First = Map.First.find(Dimension), End = Map.End.find(Dimension);
      if (First != Map.First.end() || End != Map.End.end())
        Parts.insert(Parts.end(),
                     {First == Map.First.end() ? 0 : First->second,
                      End == Map.End.end() ? Extent : End->second});
      Axes = Axes + ", smfit::Axis(";
      for (const std::optional<Polynomial> &Part : Parts) {
        std::optional<Draught> Code =
            Part ? codeFor(Of, At, *Part, Arithmetic::Int) : std::nullopt;
        if (!Code)
          return std::nullopt;
        Axes = Axes + *Code + (&Part == &Parts.back() ? ")" : ", ");
      }
    }
    return Axes;
  }

  std::optional<std::string> viewAt(const Location &Place, View Kind,
                                    const ConstantNames &Names) const {
    bool IsWide = Names.mentions("size_t") || Names.mentions("long") ||
                  Names.mentions("ptrdiff_t") || Names.mentions("int64_t");
    std::vector<Draught> ByRun;
    for (auto [Each, Found] : llvm::zip(Runs, Copies)) {
      auto At =
          llvm::find_if(Each.Run->Points, [&, &Each = Each](const Point &Some) {
            return Each.In->locate(Some.Next) == Place;
          });
      // A pointer from an earlier round would keep that round's place.
      if (At == Each.Run->Points.end() ||
          (!At->When.Loops.empty() &&
           llvm::any_of(At->Locals, [&, &Each = Each](const auto &Local) {
             return Local.second.Targets.contains({Each.Array});
           })))
        return std::nullopt;
      std::optional<Draught> Origin =
          originAt(Each, Found.Map, *At, Kind,
                   IsWide ? Arithmetic::WideOffset : Arithmetic::Offset);
      std::optional<Draught> Axes =
          Kind == View::Window ? axesAt(Each, Found.Map, *At) : Draught();
      if (!Origin || !Axes)
        return std::nullopt;
      ByRun.push_back(*Origin + *Axes);
    }
    std::string Code = Names.write(ByRun);
    if (Kind == View::Pointer)
      return "const " + Text.Element + " *" + Text.Name + " = " + Code + ";";
    if (Kind == View::Reference)
      return Text.reference() + " = *(" + Text.Element +
             (Text.Extents.empty() ? " *" : " (*)" + Text.brackets()) + ")" +
             Code + ";";
    return "const smfit::Window<" + Text.Element + ", " +
           std::to_string(Text.Extents.size()) + "> " + Text.Name + "(" + Code +
           ");";
  }

  Editor &Files;
  const KernelSource &Source;
  const WrittenArray &Array;
  ArrayText Text;
  std::vector<ArrayRun> Runs;
  std::vector<Copy> Copies;
};

using BypassedArrays = std::map<const WrittenArray *, BypassedArray>;

Candidate bypass(const KernelSource &Source, const BypassedArrays &Known,
                 const std::vector<Removal> &Chosen) {
  Editor Edits(Source.project().sources());
  std::vector<const WrittenArray *> Arrays;
  for (const Removal &Each : Chosen)
    Arrays.push_back(Each.Array);
  std::vector<Span> Removed = fillStatements(Edits, Source, Arrays);
  std::map<const WrittenArray *, Lines> Replacements;
  Lines Summary;
  for (const WrittenArray *Array : Arrays) {
    Replacements[Array] = Known.at(Array).write(Edits, Removed);
    Summary.push_back(named(Array->Name) + " from " +
                      Known.at(Array).sourceName());
  }
  replaceArrays(Edits, Replacements);
  for (const Span &Each : Removed)
    removeStatement(Edits, Each);
  Candidate Result =
      Edits.finish("reads " + listed(Summary) + " without a copy");
  addCosts(Result, Source, Chosen);
  return Result;
}

} // namespace

Candidates proposeBypass(const KernelSource &Source) {
  Editor Files(Source.project().sources());
  BypassedArrays Known;
  Candidates Found;
  for (const std::vector<Removal> &Chosen :
       chooseRemovals(Source, [&](const WrittenArray &Array) {
         Removal Weighed = Known.try_emplace(&Array, Files, Source, Array)
                               .first->second.weigh();
         bypass(Source, Known, {Weighed});
         return Weighed;
       }))
    Found.push_back(bypass(Source, Known, Chosen));
  return Found;
}

} // namespace smfit
