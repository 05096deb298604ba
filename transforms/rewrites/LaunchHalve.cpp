// Runs a block of up to 1024 threads in at most 512. Each takes the turns of
// two between any two barriers:
//
//   s[t] = in[t];             SMFIT_EACH_THREAD { s[t] = in[t]; }
//   __syncthreads();          __syncthreads();
//   out[t] = s[1023 - t];     SMFIT_EACH_THREAD { out[t] = s[1023 - t]; }
//
// The block keeps its shared memory, its indices and its warps. What it loses
// is that all its warps run at once, so none may wait for another.

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/Divergence.h"
#include "transforms/rewrites/HalveBody.h"
#include "transforms/rewrites/HalveCommon.h"
#include "transforms/rewrites/HalveText.h"
#include "transforms/rewrites/Launch.h"
#include "transforms/rewrites/LaunchWords.h"
#include "transforms/rewrites/Launcher.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

namespace smfit {
namespace {

using namespace clang;

/// Whether \p Code looks at memory for what another thread will put there. An
/// atomic that counts, or that retries with the value it saw, does not wait.
bool polls(const Stmt *Code, const Stmt &Loop, const ASTContext &Context) {
  auto Changes = [&](const Naming &Used) {
    return llvm::is_contained(declaredIn(&Loop), Used.Variable) ||
           llvm::any_of(namingsIn(&Loop), [&](const Naming &Each) {
             return Each.Variable == Used.Variable &&
                    Each.Kind != Naming::Effect::Read;
           });
  };
  bool Found = false;
  forEachStmtUnder(Code, [&](StmtPath Path) {
    const auto *Load = dyn_cast<ImplicitCastExpr>(Path.back());
    Found |= isa<AsmStmt>(Path.back()) ||
             (Load && Load->getCastKind() == CK_LValueToRValue &&
              Load->getSubExpr()->getType().isVolatileQualified());
    StringRef Name = toolkitCallee(*Path.back());
    Found |=
        isa<AtomicExpr>(Path.back()) || Name == "__ldcg" || Name == "__ldcv";
    if (!Name.starts_with("atomic"))
      return;
    const auto &Call = *cast<CallExpr>(Path.back());
    if (Call.getNumArgs() < 2) {
      Found = true;
      return;
    }
    const Expr *Given = Call.getArg(1);
    std::optional<int64_t> Operand = constantValue(*Given, Context);
    if (Name.starts_with("atomicCAS"))
      Found |= Operand || llvm::none_of(namingsIn(Given), Changes);
    else
      Found |= Operand == 0 || !(Name.starts_with("atomicAdd") ||
                                 Name.starts_with("atomicSub") ||
                                 Name.starts_with("atomicInc"));
  });
  return Found;
}

/// Whether polling decides when \p Loop ends.
bool mayWait(const Stmt &Loop, const ASTContext &Context) {
  Control Parts = controlPartsOf(Loop);
  std::vector<const Stmt *> Deciding = {Parts.Test};
  for (const std::vector<const Stmt *> &Path : exitsOf(Parts.Body))
    for (const Stmt *Around : Path)
      Deciding.push_back(controlPartsOf(*Around).Test);
  bool HasFence = false;
  forEachStmt(Parts.Body, [&](StmtPath Path) {
    HasFence |= toolkitCallee(*Path.back()).starts_with("__threadfence");
    if (isa<GotoStmt>(Path.back()))
      for (const Stmt *Around : Path)
        Deciding.push_back(controlPartsOf(*Around).Test);
    return true;
  });
  // So does all that leads to a change of a variable in one of those.
  std::set<const VarDecl *> Seen;
  for (size_t Next = 0; Next < Deciding.size(); ++Next)
    for (const Naming &Used : namingsIn(Deciding[Next])) {
      if (!Seen.insert(Used.Variable).second)
        continue;
      if (llvm::is_contained(declaredIn(Parts.Body), Used.Variable))
        Deciding.push_back(Used.Variable->getInit());
      for (const Stmt *Part :
           {Parts.Body, static_cast<const Stmt *>(Parts.Step)})
        for (const Naming &Each : namingsIn(Part))
          if (Each.Variable == Used.Variable &&
              Each.Kind != Naming::Effect::Read)
            for (const Stmt *Around : Each.Path)
              Deciding.push_back(
                  isa<Expr>(Around) ? Around : controlPartsOf(*Around).Test);
    }
  return llvm::any_of(Deciding, [&](const Stmt *Each) {
    return polls(Each, Loop, Context) ||
           (HasFence && Each && !touchesNoMemory(*Each));
  });
}

void requireIndependentWarps(const Instance &In) {
  const ASTContext &Context = In.Parsed->context();
  forEachStmtUnder(In.Function->getBody(), [&](StmtPath Path) {
    const Stmt &Code = *Path.back();
    if (const auto *Assembly = dyn_cast<GCCAsmStmt>(&Code))
      for (const char *Word : {"bar.", "barrier", "exit"})
        if (StringRef Text = Assembly->getAsmString()->getBytes();
            Text.count(Word) > (Word[0] == 'b' ? Text.count("membar.") : 0))
          throw Refusal{In.locate(&Code),
                        "this assembly code is a barrier, or ends the thread"};
    bool IsLoop = isa<ForStmt, WhileStmt, DoStmt>(Code);
    if (IsLoop ? !meets(&Code) && mayWait(Code, Context)
               : isa<GotoStmt>(Code) &&
                     polls(Path.front(), *Path.front(), Context) &&
                     Context.getSourceManager().isBeforeInTranslationUnit(
                         cast<GotoStmt>(Code).getLabel()->getLocation(),
                         Code.getBeginLoc()))
      throw Refusal{In.locate(&Code),
                    "this loop may wait for another thread, which would no "
                    "longer run at the same time"};
  });
}

/// From sm_70 on, `__shfl_sync` and its kin wait for every lane that they name
/// and that has not ended. A lane whose turn is over has not.
std::string doubtAboutLanes(const Instance &In) {
  std::string Call;
  bool MayHaveLeft = false;
  CommonCode Common(*In.Function, {});
  auto IsParted = [&](const Stmt *Around) {
    return isa<SwitchStmt>(Around) || !Common.hasCommonControl(*Around);
  };
  bool HasReturned = llvm::any_of(In.Model->Launches, [](const Launch &Site) {
    int64_t Threads = threadsPerBlock(Site).value_or(513);
    return Threads > 512 && Threads % 32 != 0;
  });
  for (const Stmt *Each : statementsOf(In.Function->getBody())) {
    for (const std::vector<const Stmt *> &Path : exitsOf(Each))
      HasReturned |= llvm::any_of(Path, IsParted);
    forEachStmtUnder(Each, [&](StmtPath Path) {
      if (StringRef Name = toolkitCallee(*Path.back());
          Name.ends_with("_sync") || Name == "__syncwarp") {
        Call = Name;
        MayHaveLeft |= HasReturned;
      }
    });
  }
  return MayHaveLeft ? "from sm_70 on, " + named(Call) +
                           " may wait for a lane that has returned or that the "
                           "block does not have"
                     : "";
}

bool followsThreadIndex(const Stmt *Code, unsigned Depth = 0) {
  bool Found = false;
  forEachStmt(Code, [&](StmtPath Path) {
    Found |= builtinAt(*Path.back()) == "threadIdx";
    if (const auto *Name = dyn_cast<DeclRefExpr>(Path.back()))
      if (const auto *Local = dyn_cast<VarDecl>(Name->getDecl());
          Local && Local->isLocalVarDecl() && Depth < 8)
        Found |= followsThreadIndex(Local->getInit(), Depth + 1);
    return !Found && !toolkitCallee(*Path.back()).starts_with("__syncthreads");
  });
  return Found;
}

/// Before sm_70, warps at different barriers meet; halved, they would not.
std::string doubtAboutBarriers(const Instance &In) {
  std::string Doubt;
  forEachStmtUnder(In.Function->getBody(), [&](StmtPath Path) {
    if (const auto *If = dyn_cast<IfStmt>(Path.back());
        If && meets(If->getThen()) && meets(If->getElse()) &&
        followsThreadIndex(If->getCond()))
      Doubt = "warps may meet at the barriers on the two sides of the branch "
              "in line " +
              std::to_string(In.locate(If).Line);
  });
  return Doubt;
}

std::string doubtAboutQueries(Editor &Edits, const KernelSource &Source) {
  for (const Mention &Each : mentionsOf(Edits, Source)) {
    if (Each.Kind != Mention::Role::Query)
      continue;
    size_t Callee = std::max<size_t>(Each.Name, 1) - 1;
    while (Callee > 0 && !Each.File->Tokens[Callee].Text.starts_with("cuda"))
      --Callee;
    if (std::string_view Name = Each.File->Tokens[Callee].Text;
        !Name.starts_with("cudaFuncSet"))
      return named(Name) + " in line " + std::to_string(Each.where().Line) +
             " would describe blocks of at most 512 threads";
  }
  return "";
}

void requireHalvable(const KernelSource &Source) {
  for (const Instance &In : Source.instances()) {
    for (const Launch &Site : In.Model->Launches)
      if (int64_t Threads = threadsPerBlock(Site).value_or(0);
          !Site.Doubted.Block &&
          (Threads > std::min(In.Model->LaunchBound.value_or(1024), 1024U) ||
           evaluate(Site.Block[2]) > In.Limits->MaxBlock[2]))
        throw Refusal{Site.Where, "no GPU has ever run this launch, so there "
                                  "is no result to keep"};
    requireIndependentWarps(In);
  }
}

struct HalvedText {
  const Instance *In = nullptr;
  const FunctionDecl *Written = nullptr;
  HalvedCode Code;
};

/// The kernel and its callees with barriers, by the places of their names.
std::map<Location, HalvedText> halveAll(Editor &Edits,
                                        const KernelSource &Source,
                                        const PassedIndices &Indices,
                                        bool Overlaps) {
  WordDefinitions Macros = definitionsIn(Edits, Source);
  std::erase_if(Macros, [](const auto &Each) { return !Each.second.IsMacro; });
  const MacroWords &Expansions = Source.macros();
  std::set<std::string> Returning = leadingTo(Macros, {"return"});
  std::map<Location, std::set<std::string>> Own, Before;
  std::map<Location, HalvedText> All;
  std::optional<Refusal> Differs;
  // A call may find that a parameter differs after another has passed it once.
  do {
    Before = Own;
    All.clear();
    Differs.reset();
    for (const Instance &In : Source.instances()) {
      Halving Work{Edits,
                   In,
                   Indices,
                   Expansions,
                   Returning,
                   Own,
                   "_for_" + Source.name(),
                   Overlaps,
                   {In.Function}};
      std::map<Location, unsigned> FirstNumbers;
      for (size_t Next = 0; Next < Work.Callees.size(); ++Next) {
        const FunctionDecl &Function = *Work.Callees[Next];
        Location Where = Work.placeOf(Function);
        unsigned Used = Work.Numbers;
        Work.Numbers = FirstNumbers.try_emplace(Where, Used).first->second;
        HalvedText Made{&In, &writtenDefinition(Function),
                        halveFunction(Work, Function)};
        Work.Numbers = std::max(Work.Numbers, Used);
        if (All.try_emplace(Where, Made).first->second.Code != Made.Code)
          Differs = {Where, "its instantiations would need different code"};
      }
    }
  } while (Own != Before);
  if (Differs)
    throw *Differs;
  return All;
}

Span declarationSpan(Editor &Edits, const Instance &In,
                     const FunctionDecl &Declared) {
  const Decl *Template = Declared.getDescribedFunctionTemplate();
  Span Whole =
      Edits.spanOf(*In.Parsed,
                   Declared.getASTContext()
                       .getSourceManager()
                       .getExpansionRange(
                           (Template ? Template : &Declared)->getSourceRange())
                       .getAsRange(),
                   "the function");
  if (!Declared.doesThisDeclarationHaveABody())
    Whole.End = Whole.File->Tokens[Whole.File->tokenAt(Whole.End)].End;
  return Whole;
}

void addCopy(Editor &Edits, const KernelSource &Source,
             const HalvedText &Callee) {
  for (const FunctionDecl *Declared : Callee.Written->redecls()) {
    Span Whole = declarationSpan(Edits, *Callee.In, *Declared);
    Lines Code = {"", "// The same for " + Source.name() +
                          ", whose threads take the turns of two."};
    llvm::append_range(Code, Callee.Code.Head);
    if (Declared == Callee.Written)
      llvm::append_range(Code, braced("", Callee.Code.Body));
    else
      Code.back() += ';';
    Edits.include(*Whole.File, Whole.Begin, "smfit_halve.h");
    Edits.insertAfter(*Whole.File, Whole.End, Code,
                      Whole.File->indentationAt(Whole.Begin),
                      indentationStep(Edits, Source));
  }
}

/// Two threads' values must find room in the registers of one.
void boundTo512(Editor &Edits, const KernelSource &Source) {
  bool IsBounded = Source.written().hasAttr<CUDALaunchBoundsAttr>();
  for (const Mention &Each : mentionsOf(Edits, Source)) {
    if (!Each.declares())
      continue;
    const std::vector<Token> &Tokens = Each.File->Tokens;
    size_t Name = Each.Name;
    for (size_t Index = Each.First; Index < Name; ++Index)
      if (Tokens[Index].Text == "__launch_bounds__")
        Edits.replace(
            {Each.File, Tokens[Index + 1].End,
             Tokens[closingBracket(Tokens, Index + 1).value()].Offset},
            "512");
    while (Tokens[Name - 1].Text == "::")
      Name -= 2;
    if (!IsBounded && Each.Kind == Mention::Role::Definition)
      Edits.insert(*Each.File, Tokens[Name].Offset, "__launch_bounds__(512) ");
  }
}

Candidate halve(const KernelSource &Source, bool Overlaps) {
  requireHalvable(Source);
  Editor Edits(Source.project().sources());
  Launcher Host(Edits, Source, "halved");
  PassedIndices Indices = passIndices(
      Edits, Source,
      {{"threadIdx", "blockDim"},
       {"__syncthreads", "__syncthreads_count", "__syncthreads_and",
        "__syncthreads_or"},
       [](const FunctionDecl &Callee) { return meets(Callee.getBody()); }});

  std::vector<Span> Rewritten;
  for (const auto &[Where, Each] : halveAll(Edits, Source, Indices, Overlaps)) {
    Span Body =
        Edits.spanOf(*Each.In->Parsed,
                     Each.Written->getBody()->getSourceRange(), "the body");
    Rewritten.push_back(Body);
    if (Where != Source.where()) {
      addCopy(Edits, Source, Each);
      continue;
    }
    Lines Code = braced("", Each.Code.Body);
    std::string Text = "{", Step = indentationStep(Edits, Source);
    for (StringRef Line : llvm::drop_begin(Code)) {
      Text +=
          "\n" + (Line.empty() ? "" : Body.File->indentationAt(Body.End - 1));
      while (Line.consume_front("\t"))
        Text += Step;
      Text += Line;
    }
    Edits.replace(Body, Text);
  }
  for (const Splice &Each : Indices.Splices)
    if (llvm::none_of(Rewritten, [&](const Span &Body) {
          return Body.File == Each.Where.File &&
                 Body.Begin < Each.Where.Begin && Each.Where.End < Body.End;
        }))
      Edits.replace(Each.Where, Each.Text);

  boundTo512(Edits, Source);
  Host.addKernelParameter("smfit::Block smfit_halves", "smfit_halve.h");
  std::string Own = Host.arguments();
  std::vector<Note> Notes = Host.write(
      "Launches " + Source.name() + " with at most 512 threads a block.",
      {"const unsigned smfit_halved = smfit::halved(smfit_block);",
       Host.kernel() +
           "<<<smfit_grid, smfit_halved, smfit_shared, smfit_stream>>>(",
       "\tsmfit::describe(smfit_block)" + (Own.empty() ? "" : ", " + Own) +
           ");"});

  Candidate Result =
      Edits.finish(Overlaps ? "has each thread take the turns of two, with "
                              "their loads side by side"
                            : "has each thread take the turns of two");
  Result.Notes = Notes;
  Result.Notes.push_back({Source.where(),
                          "a thread now holds the values of two, so ptxas may "
                          "keep some in local memory"});
  Result.Doubt = Indices.Doubt;
  for (const Instance &In : Source.instances())
    for (auto *DoubtIn : {doubtAboutLanes, doubtAboutBarriers})
      if (Result.Doubt.empty())
        Result.Doubt = DoubtIn(In);
  if (Result.Doubt.empty())
    Result.Doubt = doubtAboutQueries(Edits, Source);
  Result.Slowdown = Overlaps ? 0.15 : 0.2;
  return Result;
}

} // namespace

Candidates proposeHalvedBlock(const KernelSource &Source) {
  return {halve(Source, false)};
}

Candidates proposeOverlappedHalves(const KernelSource &Source) {
  if (Source.project().settings().Forms < Edition::Third ||
      pausesIn(*Source.worst().Function).Before.empty())
    return {};
  try {
    Editor Files(Source.project().sources());
    if (Span Body = kernelBody(Files, Source);
        Body.File->hasConditionals(Body.Begin, Body.End) ||
        !varyingUsesIn(Body, Source.macros()).empty())
      return {};
    return {halve(Source, true)};
  } catch (const Refusal &) {
    return {};
  }
}

} // namespace smfit
