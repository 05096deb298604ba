#include "transforms/rewrites/SpillMemory.h"

#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/Launcher.h"
#include "transforms/rewrites/SpillTail.h"
#include "transforms/support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit {

using namespace clang;
using llvm::formatv;

/// The built-in names for the grid that the kernel's body uses. Empty if other
/// code may read them too, where a local of that name does not reach.
static std::optional<std::set<std::string>>
gridNamesToShadow(Editor &Edits, const KernelSource &Source) {
  std::set<std::string> Names;
  bool ReadsElsewhere = false;
  for (const Instance &In : Source.instances()) {
    Reach Reached = reachOf(*In.Function);
    ReadsElsewhere |= In.traces()[0].Failure ||
                      !In.traces()[0].Unseen.empty() || hiddenCode(Edits, In);
    // A macro may use either name in another configuration.
    for (const std::string &Path :
         Source.project().unit(In.Unit, In.Limits->Number).Files)
      for (const Token &Each : Edits.file(Path).Tokens)
        if (Each.InDirective &&
            (Each.Text == "blockIdx" || Each.Text == "gridDim"))
          Names.emplace(Each.Text);
    for (const FunctionDecl *Function : Reached.Functions) {
      forEachStmtOf(*Function, [&](StmtPath Path) {
        if (const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
            Name && isInSystemHeader(*Name->getDecl())) {
          std::string Text = Name->getDecl()->getQualifiedNameAsString();
          ReadsElsewhere |= Text.starts_with("cooperative_groups::");
          if (Text == "blockIdx" || Text == "gridDim") {
            Names.insert(Text);
            ReadsElsewhere |=
                Function != In.Function || Name->hasQualifier() ||
                llvm::any_of(Path, llvm::IsaPred<CXXDefaultArgExpr>);
          }
        }
        return true;
      });
    }
  }
  return ReadsElsewhere ? std::nullopt : std::optional(Names);
}

std::string namesOf(const WrittenArrays &Moved, const Remains &Stays) {
  Lines Names;
  for (const WrittenArray *Array : Moved)
    if (Array != Stays.Divided)
      Names.push_back(named(Array->Name));
  if (Stays.Divided)
    Names.push_back("the end of " + named(Stays.Divided->Name));
  return listed(Names);
}

static std::string spillComment(const WrittenArrays &Moved,
                                const Remains &Stays) {
  if (!Stays.Rooms.empty())
    return "// Where shared memory has no room for " + namesOf(Moved) +
           ", each block has its own in global memory.";
  return "// Shared memory has no room for " + namesOf(Moved, Stays) +
         ", so each block has its own in global memory.";
}

static bool mayAddFloats(const Instance &In, const VarDecl &Array) {
  const Trace &Run = In.traces()[0];
  return Array.getType()->getBaseElementTypeUnsafe()->isSpecificBuiltinType(
             BuiltinType::Float) &&
         (hiddenUse(Run, Array) ||
          llvm::any_of(accessesTo(Run, Array), std::mem_fn(&Access::IsAtomic)));
}

void noteFloatAtomics(const WrittenArray &Array, std::vector<Note> &Notes) {
  if (mayAddFloats(*Array.Uses.front().first, *Array.Uses.front().second))
    Notes.push_back({Array.Where, "in global memory, GPUs round subnormal "
                                  "sums of a float atomic to zero"});
}

Storage spillParameter(size_t Arrays) {
  return {llvm::alignTo(8 + 4 * (Arrays + 9), 8), 8};
}

bool hasRoomForSpill(const KernelSource &Source, size_t Arrays) {
  return llvm::all_of(Source.instances(), [&](const Instance &In) {
    return endOfLayout(spillParameter(Arrays).Size, In.Model->Parameters) <=
           In.Limits->ParameterBytes;
  });
}

PassCode passCode(Editor &Edits, const KernelSource &Source,
                  const std::string &Parameter, size_t Arrays) {
  std::optional<std::set<std::string>> Shadowed =
      gridNamesToShadow(Edits, Source);
  PassCode Code{
      .Scratch = formatv(
          "smfit::Scratch<{0}> smfit_scratch(smfit_bytes, {1}, {2}{3});",
          Arrays, Launcher::Grid, Launcher::Stream,
          Shadowed ? "" : ", smfit::LaunchWholeGrid"),
      .Grid = Shadowed ? "dim3(smfit_scratch.columns(), smfit_scratch.rows())"
                       : Launcher::Grid};
  if (!Shadowed)
    Code.Top.push_back("if (" + Parameter + ".idle()) return;");
  if (Shadowed && Shadowed->contains("blockIdx"))
    Code.Top.push_back("const uint3 blockIdx = " + Parameter +
                       ".blockIndex();");
  if (Shadowed && Shadowed->contains("gridDim"))
    Code.Top.push_back("const dim3 gridDim = " + Parameter + ".gridSize();");
  return Code;
}

Candidate spillToScratch(const KernelSource &Source, const WrittenArrays &Moved,
                         const Remains &Stays) {
  const std::vector<uint64_t> &Rooms = Stays.Rooms;
  if (!hasRoomForSpill(Source, Moved.size()))
    throw Refusal{Source.where(), "its parameters leave no room for another"};
  Editor Edits(Source.project().sources());
  Launcher Host(Edits, Source, "spilled");
  PassCode Passes = passCode(Edits, Source, "smfit_spill", Moved.size());
  Lines Top = {spillComment(Moved, Stays)};
  llvm::append_range(Top, Passes.Top);
  std::string Parameter =
      formatv("smfit::Spill<{0}> smfit_spill", Moved.size());
  Host.addKernelParameter(Parameter, "smfit_spill.h");
  insertAtTop(Edits, Source, Top);
  bindArrays(Edits, Source, Moved, Parameter, "smfit_spill.h", Rooms.empty(),
             Stays);

  Lines Sizes;
  for (const WrittenArray *Array : Moved) {
    std::string &Size =
        Sizes.emplace_back(sizeCode(Edits, Source, *Array)
                               .value_or(std::to_string(Array->bytes())));
    if (Array == Stays.Divided)
      Size = dividedBytes(Size, Stays);
  }
  for (auto [Size, Room] : llvm::zip(Sizes, Rooms))
    Size = formatv("smfit::spilledBytes({0}, {1})", Size, Room);
  if (!Rooms.empty()) {
    std::vector<Mention> Mentions = mentionsOf(Edits, Source);
    const Mention &Own = definitionIn(Mentions, Source);
    Edits.include(*Own.File, Own.File->Tokens[Own.First].Offset,
                  "smfit_kept.h");
  }
  Lines Body = localsNamedIn(Edits, Source, llvm::join(Sizes, ", "));
  Body.push_back("const size_t smfit_bytes[] = {" + llvm::join(Sizes, ", ") +
                 "};");
  Body.push_back(Passes.Scratch);
  Body.emplace_back("while (smfit_scratch.next())");
  Body.push_back("\t" + Host.launch(Passes.Grid, Launcher::Shared,
                                    "smfit_scratch.spill()"));
  std::vector<Note> Notes =
      Host.write("Launches " + Source.name() + " with that memory.", Body);
  Candidate Result = Edits.finish(
      "moves " + namesOf(Moved, Stays) + " to global memory" +
      (Rooms.empty() ? "" : " in the instantiations that need it"));
  Result.Notes = Notes;
  return Result;
}

/// The largest of the arrays, by name where that means the same at file scope.
static std::string slotBytes(Editor &Edits, const KernelSource &Source,
                             const WrittenArrays &Moved) {
  const WrittenArray &Largest =
      **std::ranges::max_element(Moved, {}, &WrittenArray::bytes);
  std::optional<std::string> Code = sizeCode(Edits, Source, Largest);
  if (Code && !Source.written().isTemplated() &&
      localsNamedIn(Edits, Source, *Code).empty())
    return *Code;
  return std::to_string(Largest.bytes());
}

Candidate spillToPool(const KernelSource &Source, const WrittenArrays &Moved,
                      const Remains &Stays, const Refusal &Why) {
  if (*Source.project().settings().Targets.begin() < 11)
    throw Refusal{Why.Where, Why.Reason +
                                 "; and sm_10 lacks the atomics with which "
                                 "blocks could find their memory themselves"};
  Editor Edits(Source.project().sources());
  std::vector<Mention> Mentions = mentionsOf(Edits, Source);
  const Mention &Own = definitionIn(Mentions, Source);
  const SourceFile &File = *Own.File;
  std::string Pool = "smfit_pool_" + Source.name();
  for (const auto &Names = Source.worst().Parsed->context().Idents;
       Names.find(Pool) != Names.end();)
    Pool += "_2";

  size_t Start = File.Tokens[Own.First].Offset;
  Edits.include(File, Start, "smfit_pool.h");
  std::string Declaration =
      formatv("static __device__ smfit::Pool<{0}, {1}> {2};",
              slotBytes(Edits, Source, Moved), Moved.size(), Pool);
  if (Own.First == 0)
    Edits.insert(File, Start, Declaration + "\n\n");
  else
    Edits.insertAfter(File, File.Tokens[Own.First - 1].End, {"", Declaration},
                      File.indentationAt(Start));
  insertAtTop(Edits, Source,
              {spillComment(Moved, Stays),
               "const smfit::Lease smfit_spill(" + Pool + ");"});
  bindArrays(Edits, Source, Moved, "const smfit::Lease &smfit_spill",
             "smfit_pool.h", false, Stays);

  Candidate Result = Edits.finish("moves " + namesOf(Moved, Stays) +
                                  " to a pool in global memory");
  Result.Notes = {{Why.Where, Why.Reason +
                                  "; so its blocks lease their memory, and at "
                                  "most 256 of them run at a time"}};
  return Result;
}

} // namespace smfit
