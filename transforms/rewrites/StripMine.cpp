// Stages a table in chunks, and pauses the loop that walks it between them:
//
//   <fill t>                        int k = 0;
//   __syncthreads();                for (each chunk) {
//   for (int k = 0; k < N; k++)       <fill t, storing only this chunk>
//     sum += t[k];                    for (; <in this chunk> && k < N; k++)
//                                       sum += t[k];
//                                   }
//
// The loop runs the same rounds in the same order, and `t` names a table that
// lies where it would if the chunk were part of it, so no read is edited.

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/Assumptions.h"
#include "transforms/rewrites/Cost.h"
#include "transforms/rewrites/Lockstep.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/rewrites/Rewrites.h"
#include "transforms/rewrites/StripMineFill.h"
#include "transforms/rewrites/StripMinePlan.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>

namespace smfit {
namespace {

using namespace clang;
using llvm::formatv;

/// The loop's second test, and the indices of a fill that stores nothing.
constexpr double CountingShare = 0.02;

/// A word may be a macro that holds an operator.
std::string operand(const std::string &Code) {
  return tokenize(Code).size() == 1 &&
                 (llvm::isDigit(Code[0]) || Code.starts_with("smfit_"))
             ? Code
             : "(" + Code + ")";
}

std::string plus(const std::string &Code, const std::string &Number) {
  return Number == "0"             ? Code
         : Number.starts_with('-') ? Code + " - " + Number.substr(1)
                                   : Code + " + " + Number;
}

/// A table's sizes as code.
struct TableCode {
  ArrayText Whole;
  /// Of a chunk.
  std::string Rows;
  /// The first row of the chunk that starts with round smfit_first.
  std::string Start;
  /// No later round reads the table.
  std::string Rounds;
  /// It holds numbers that may have come from named constants.
  bool HasNumbers = false;
};

TableCode codeFor(Editor &Edits, const Staging &Plan, size_t Index) {
  TableCode Code{arrayText(Edits, *Plan.Arrays[Index])};
  if (Code.Whole.Extents.empty())
    throw Refusal{Plan.Arrays[Index]->Where, "its size is hidden in its type"};
  bool IsForward =
      Plan.spell(Index, [](auto &It) -> int64_t { return It.Step > 0; }) == "1";
  std::string Step =
      Plan.spell(Index, [](auto &It) { return std::abs(It.Step); });
  std::string Overlap =
      Plan.spell(Index, [](auto &It) { return It.overlap(); });
  std::string Margin = Plan.spell(Index, [](auto &It) {
    return It.Step > 0 ? It.Low : It.High + 1 - It.Rows;
  });
  std::string Times = Step == "1" ? "" : " * " + Step;
  std::string Extent = "(int)" + operand(Code.Whole.Extents[0]);
  Code.Rows = plus("smfit_rounds" + Times, Overlap);
  Code.Start = IsForward ? plus("smfit_first" + Times, Margin)
                         : plus(Extent, Margin) + " - " + operand(Code.Rows) +
                               " - smfit_first" + Times;
  Code.Rounds = !IsForward      ? plus(Extent, Margin)
                : Margin == "0" ? Extent
                                : Extent + " - " + operand(Margin);
  if (Step != "1")
    Code.Rounds = "(" + Code.Rounds + ") / " + Step + " + 1";
  Code.HasNumbers = Step != "1" || Overlap != "0" || Margin != "0";
  return Code;
}

class ChunkWriter {
public:
  ChunkWriter(const Staging &Plan, const Walked &It)
      : Plan(Plan), In(*It.In), Run(It.Run), Found(It.Found),
        Edits(Plan.Source.project().sources()),
        Parts(clausesOf(In, *Found.Route.back())) {}

  Candidate write() {
    Lines Names;
    for (size_t Index = 0; Index < Plan.Arrays.size(); ++Index) {
      Tables.push_back(codeFor(Edits, Plan, Index));
      Names.push_back(named(Plan.Arrays[Index]->Name));
    }
    requireSameMeanings();
    Span Body = kernelBody(Edits, Plan.Source);
    Edits.include(*Body.File, Body.Begin, "smfit_chunks.h");
    Lines Top = {"// Shared memory has no room for all of " + listed(Names) +
                     ", so it holds the rows for some rounds at a time.",
                 formatv("const int smfit_rounds = {0};", Plan.Rounds)};
    if (std::string Test = assumption(); !Test.empty())
      Top.push_back("(void)sizeof(char[" + Test +
                    " ? 1 : -1]); // The chunks were worked out for this.");
    insertAtTop(Edits, Plan.Source, Top);
    declareChunks();
    rewriteHome();
    return Edits.finish("stages " + listed(Names) + " in chunks");
  }

private:
  std::string text(const Stmt &Code) {
    return Edits.spanOf(*In.Parsed, Code.getSourceRange(), "the loop").text();
  }

  /// The fills and the tables' types are written again at the loop. moveFill
  /// sees to the variables that a fill's statements name.
  void requireSameMeanings() {
    const MacroWords &Macros = Plan.Source.macros();
    auto Require = [&](const WordSet &Words, const Location &From) {
      for (const NamedDecl *Each : declaredAroundLoop(Found))
        if (Location Where = In.Parsed->locate(Each->getLocation());
            From < Where && Where < In.locate(Parts.Body) &&
            Words.contains(Each->getNameAsString()))
          throw Refusal{Where,
                        named(Each->getNameAsString()) +
                            " means something else from here on, and the "
                            "table's fill or type needs it at the loop"};
    };
    for (auto [Table, Array] : llvm::zip(Tables, Plan.Arrays))
      Require(Macros.wordsIn(Table.Whole.type()), Array->Where);
    for (const Stmt *Fill : Found.Fills) {
      Span Whole = statementSpan(Edits, In, *Fill);
      WordSet Words = Macros.wordsIn(Whole.text());
      for (const Naming &Each : namingsIn(Fill))
        Words.erase(Each.Variable->getNameAsString());
      Require(Words, Whole.File->locate(Whole.End - 1));
    }
  }

  std::string assumption() {
    if (llvm::none_of(Tables, [](auto &Each) { return Each.HasNumbers; }) &&
        llvm::none_of(namingsIn(In.Function->getBody()), [&](auto &Each) {
          return Found.table({Each.Variable}) && isSkipped(Run, Each);
        }))
      return argumentsAsTheyAre(Plan.Source);
    // What only ends the loop may change.
    std::set<std::string> Free;
    std::string Test = Parts.Test ? text(*Parts.Test) : "";
    std::string Whole = text(*Found.Route.back());
    for (const Token &Each : tokenize(Test))
      if (StringRef(Whole).count(Each.Text) == 1)
        Free.emplace(Each.Text);
    Lines Tests = constantsAsTheyAre(Edits, Plan.Source, Free);
    if (std::string Own = argumentsAsTheyAre(Plan.Source); !Own.empty())
      Tests.push_back(Own);
    return llvm::join(Tests, " && ");
  }

  std::string tableAt(size_t Index, const std::string &Start) const {
    const ArrayText &Whole = Tables[Index].Whole;
    return formatv("{0} = smfit::table<{1}>({2}, {3});", Whole.reference(),
                   Whole.argument(), chunkOf(*Found.Tables[Index].Array),
                   Start);
  }

  bool isInChunks(const Naming &Name) const {
    return std::ranges::find_first_of(Found.Fills, Name.Path) !=
               Found.Fills.end() ||
           (llvm::is_contained(Name.Path, Found.Route.back()) &&
            !llvm::is_contained(Name.Path, Parts.First));
  }

  void declareChunks() {
    std::map<const WrittenArray *, Lines> Replacements;
    for (auto [Index, Table] : llvm::enumerate(Found.Tables)) {
      requireTemplateArgument(In, *Table.Array);
      ArrayText Chunk = Tables[Index].Whole;
      Chunk.Extents[0] = Tables[Index].Rows;
      uint64_t Alignment = std::max<uint64_t>(
          Table.Array->getMaxAlignment() / 8,
          std::min<uint64_t>(16, std::bit_floor<uint64_t>(Table.Widest)));
      Lines &New = Replacements[Plan.Arrays[Index]];
      New.push_back(formatv(
          "__shared__ {0}{1} {2}{3};",
          Alignment > 1 ? formatv("__align__({0}) ", Alignment).str() : "",
          Chunk.Element, chunkOf(*Table.Array), Chunk.brackets()));
      if (llvm::any_of(namingsIn(In.Function->getBody()),
                       [&, Array = Table.Array](const Naming &Each) {
                         return Each.Variable == Array && !isInChunks(Each);
                       }))
        New.push_back(tableAt(Index, "0"));
    }
    replaceArrays(Edits, Replacements);
  }

  /// Whether \p Statement is a barrier that only waits for the fills.
  bool isNeedless(const Stmt &Statement) const {
    return isBarrierCall(Statement) &&
           llvm::any_of(Run.Barriers, [&](const Barrier &Own) {
             return Own.Site == &Statement &&
                    llvm::all_of(Run.Accesses, [&](const Access &Each) {
                      return Each.When.Order > Own.When.Order ||
                             Found.fillAt(Each.When);
                    });
           });
  }

  void rewriteHome() {
    Lockstep Threads(Edits, In, Run, Found,
                     [&](const std::string &Test) { return chunkLoop(Test); });
    std::string Step = indentationStep(Edits, Plan.Source);
    std::vector<const Stmt *> Pending;
    auto Flush = [&] {
      if (Pending.empty())
        return;
      Span Whole = statementSpan(Edits, In, *Pending.back());
      if (Pending.back() != Found.Route[0])
        Whole = withComment(Whole);
      Whole.Begin = statementSpan(Edits, In, *Pending.front()).Begin;
      replaceWithLines(Edits, Whole, Threads.inHome(Pending), Step);
      Pending.clear();
    };
    for (const Stmt *Each :
         llvm::make_range(llvm::find(Found.Home->body(), Found.Fills[0]),
                          llvm::find(Found.Home->body(), Found.Route[0]) + 1)) {
      bool IsFill = llvm::is_contained(Found.Fills, Each);
      if (!IsFill && !isNeedless(*Each) &&
          !(isa<DeclStmt>(Each) && llvm::any_of(declaredIn(Each), [](auto *It) {
              return isShared(*It);
            }))) {
        if (!isa<NullStmt>(Each))
          Pending.push_back(Each);
        continue;
      }
      Flush();
      if (IsFill && Threads.hasReturned())
        throw Refusal{In.locate(Each), "some threads return before this fill"};
      MovedFill Moved =
          IsFill ? moveFill(Edits, In, Run, Found, *Each) : MovedFill();
      // Fills may overwrite each other's rows, if a barrier orders them.
      if (IsFill && !Fills.empty() && hasBarrierBefore(*Each))
        Fills.emplace_back("__syncthreads();");
      llvm::append_range(Fills, Moved.InChunk);
      if (!isa<DeclStmt>(Each))
        replaceWithLines(Edits, withComment(statementSpan(Edits, In, *Each)),
                         Moved.Left, Step);
    }
    Flush();
  }

  bool hasBarrierBefore(const Stmt &Fill) const {
    auto First = llvm::find_if(Run.Accesses, [&](const Access &Each) {
      return Found.fillAt(Each.When) == &Fill;
    });
    return Run.Barriers.front().When.Order < First->When.Order;
  }

  /// The loop, which stops at the end of a chunk's rounds and can go on later.
  Lines pausedLoop() {
    const Stmt &Loop = *Found.Route.back();
    for (const Barrier &Each : Run.Barriers)
      if (llvm::is_contained(Each.When.Path, &Loop))
        throw Refusal{In.locate(Each.Site),
                      "the loop that walks the table holds a barrier"};
    const Stmt *Around = Found.Route.size() > 1 ? Found.Route.end()[-2] : &Loop;
    Span Head = statementSpan(Edits, In, Loop);
    const SourceFile &File = *Head.File;
    Head.End =
        File.Tokens[*closingBracket(File.Tokens, File.tokenAt(Head.Begin) + 1)]
            .End;
    std::vector<Splice> Splices = {
        {Head, formatv("for (; smfit_round < smfit_end{0}; {1}smfit_round++)",
                       Parts.Test ? " && (" + text(*Parts.Test) + ")" : "",
                       Parts.Step ? text(*Parts.Step) + ", " : "")}};
    for (const std::vector<const Stmt *> &Exit : exitsOf(&Loop)) {
      if (cast<ReturnStmt>(Exit.back())->getRetValue() ||
          llvm::any_of(llvm::drop_begin(Exit),
                       llvm::IsaPred<ForStmt, WhileStmt, DoStmt, SwitchStmt>))
        throw Refusal{In.locate(Exit.back()),
                      "threads that return here would be missing from the "
                      "loads and barriers of later chunks"};
      Splices.push_back(
          {statementSpan(Edits, In, *Exit.back()),
           "{ " + std::string(Lockstep::Running) + " = false; break; }"});
    }
    return linesOf(
        statementSpan(Edits, In, isa<AttributedStmt>(Around) ? *Around : Loop),
        Splices);
  }

  /// For the pointers into a table that the loop finds set.
  Lines shifts(bool Back) const {
    std::vector<const VarDecl *> Seen = declaredIn(Parts.Body);
    Lines Code;
    for (const Naming &Each : namingsIn(Found.Route.back())) {
      if (llvm::is_contained(Seen, Each.Variable) || !isInChunks(Each))
        continue;
      Seen.push_back(Each.Variable);
      if (auto Entry = Run.PointsTo.find(Each.Variable);
          Entry != Run.PointsTo.end())
        for (const Object &Target : Entry->second)
          if (!Target.IsBuffer && Target.Variable &&
              !shiftPointer(In, Run, Found, *Target.Variable).empty())
            throw Refusal{In.locate(Each.Path.back()),
                          "this stands for a pointer into the table"};
      if (std::string Shift =
              shiftPointer(In, Run, Found, *Each.Variable, Back);
          !Shift.empty())
        Code.push_back(Shift);
    }
    return Code;
  }

  Lines chunkLoop(const std::string &Test) {
    std::set<std::string> Lengths;
    Lines Chunk = {"const int smfit_end = smfit::chunkEnd(smfit_first + "
                   "smfit_rounds, smfit_total);"};
    for (auto [Index, Table] : llvm::enumerate(Tables)) {
      std::string Start = chunkStartOf(*Found.Tables[Index].Array);
      Lengths.insert(Table.Rounds);
      Chunk.push_back("const int " + Start + " = " + Table.Start + ";");
      Chunk.push_back(tableAt(Index, Start));
    }
    std::string Total;
    for (const std::string &Each : Lengths)
      Total =
          Total.empty() ? Each : "smfit::longer(" + Total + ", " + Each + ")";

    Chunk.emplace_back("__syncthreads();");
    llvm::append_range(Chunk, Fills);
    Chunk.emplace_back("__syncthreads();");
    Chunk.emplace_back("if (smfit_round != smfit_first) continue; // This "
                       "thread's loop is over.");
    for (const Lines &Part : {shifts(false), pausedLoop(), shifts(true)})
      llvm::append_range(Chunk, Part);
    Lines Code = {"const int smfit_total = " + Total + ";",
                  "int smfit_round = " +
                      (Test.empty() ? "0;" : Test + " ? 0 : -1;")};
    llvm::append_range(Code, braced("for (int smfit_first = 0; smfit_first < "
                                    "smfit_total; smfit_first += smfit_rounds)",
                                    Chunk));
    return Code;
  }

  const Staging &Plan;
  const Instance &In;
  const Trace &Run;
  const Walk &Found;
  Editor Edits;
  Control Parts;
  std::vector<TableCode> Tables;
  Lines Fills;
};

double priceOfChunks(const Staging &Plan) {
  const Instance &In = Plan.Source.worst();
  const Trace &Run = In.traces()[0];
  const Walk &Found = std::ranges::find(Plan.Walks, &In, &Walked::In)->Found;
  const WalkedTable &Table = Found.Tables[0];
  Moment Outside = accessesTo(Run, *Table.Array).back()->When;
  Outside.Loops.erase(
      std::ranges::find(Outside.Loops, Found.Route.back(), &Loop::Statement),
      Outside.Loops.end());
  double Walks = timesRun(Run, Outside);
  double Price = Walks * 2 * BarrierPrice * static_cast<double>(Table.Rows) /
                 static_cast<double>(chunkRows(Table, Plan.Rounds));
  // Each further walk loads the tables again.
  for (const Access &Each : Run.Accesses)
    if (Found.fillAt(Each.When) && Each.Kind == Access::Mode::Read)
      Price += (Walks - 1) * timesRun(Run, Each.When) *
               globalPrice(*In.Limits, 0, Each.Bytes);
  return Price;
}

Candidate stripMine(const KernelSource &Source, const WrittenArray &Array) {
  Staging Plan = planStaging(Source, Array);
  std::optional<Candidate> Result;
  for (const Walked &Each : Plan.Walks) {
    Candidate Next = ChunkWriter(Plan, Each).write();
    if (Result && Result->Edits != Next.Edits)
      throw Refusal{Source.where(), "its instances would need different code"};
    Result = Next;
  }
  Result->Doubt = Plan.Doubt;
  Result->Slowdown =
      CountingShare + priceOfChunks(Plan) / threadPrice(Source.worst());
  return *Result;
}

} // namespace

Candidates proposeStripMine(const KernelSource &Source) {
  std::optional<Refusal> First;
  for (const WrittenArray *Array : largestFirst(Source))
    try {
      // A smaller one would leave nothing to gain.
      if (!First || Array->bytes() > Source.worst().Limits->SharedStaticMax / 4)
        return {stripMine(Source, *Array)};
    } catch (const Refusal &Why) {
      First = First.value_or(Why);
    }
  throw First.value_or(Refusal{Source.where(), "it has no static array"});
}

} // namespace smfit
