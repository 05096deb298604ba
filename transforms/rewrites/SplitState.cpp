#include "transforms/rewrites/SplitState.h"

#include "transforms/analysis/Locals.h"
#include "transforms/rewrites/Meanings.h"
#include "transforms/rewrites/Statements.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"

namespace smfit {

using namespace clang;

const Stmt &topStatement(const Instance &In, size_t Number) {
  return *cast<CompoundStmt>(In.Function->getBody())->body_begin()[Number - 1];
}

std::set<Location> KernelState::neededIn(const KernelPart &Part) const {
  std::set<Location> Needed;
  for (const auto &[Place, Each] : Variables)
    if (Part.holdsAny(Each.Named) || Part.holdsAny(Each.Read) ||
        Part.holdsAny(Each.Written))
      Needed.insert(Place);
  for (size_t Before = 0; Before != Needed.size();) {
    Before = Needed.size();
    for (const auto &[Place, Each] : Variables)
      if (Needed.contains(Place))
        Needed.insert(Each.Needs.begin(), Each.Needs.end());
  }
  return Needed;
}

namespace {

/// A loop that polls global memory may wait for what another block does after
/// the cut, which then never comes.
void requireNoWaiting(const Instance &In, const Trace &Run) {
  for (const Access &Each : Run.Accesses) {
    if (Each.Target.isShared() || Each.When.Loops.empty())
      continue;
    bool Polls = Each.IsVolatile && Each.Kind == Access::Mode::Read;
    if (Each.IsAtomic)
      forEachStmt(Each.When.Path.back(), [&](StmtPath Path) {
        const auto *Call = dyn_cast<CallExpr>(Path.back());
        if (!Call || !llvm::is_contained(Call->arguments(), Each.Site))
          return true;
        // Comparing with what was last seen is a retry, which waits for nobody.
        bool Retries = Call->getNumArgs() == 3 &&
                       !Call->getArg(1)->isEvaluatable(In.Parsed->context());
        const auto *While = dyn_cast<WhileStmt>(Each.When.Path.end()[-2]);
        Polls |= !Retries &&
                 (Path.size() > 1 || (While && While->getCond() == Call));
        return true;
      });
    if (Polls)
      throw Refusal{In.locate(Each.Site),
                    "this may wait for another block, whose later part would "
                    "never start"};
  }
}

class StateReader {
public:
  StateReader(Editor &Files, const KernelSource &Source, const Instance &In,
              KernelState &State)
      : Files(Files), Source(Source), In(In), State(State) {}

  void read() {
    for (const ParmVarDecl *Each : In.Function->parameters())
      add(*Each, 0);
    for (size_t Number = 1; Number <= State.Statements; ++Number)
      if (const auto *Group = dyn_cast<DeclStmt>(&topStatement(In, Number)))
        for (const VarDecl *Each : declaredIn(Group))
          add(*Each, Number);
    for (size_t Number = 1; Number <= State.Statements; ++Number)
      readStatement(Number);
    for (const Trace &Run : In.traces())
      readTrace(Run);
    for (const VarDecl *Each : std::vector(Own))
      readDeclaration(*Each);
  }

private:
  Location placeOf(const VarDecl &Variable) const {
    return In.Parsed->locate(Variable.getLocation());
  }

  KernelVariable &add(const VarDecl &Variable, size_t Declared) {
    KernelVariable &Entry =
        State.Variables
            .try_emplace(placeOf(Variable),
                         KernelVariable{&In, &Variable, Declared})
            .first->second;
    if (Entry.Variable->getName() != Variable.getName())
      throw Refusal{placeOf(Variable), "a macro declares several variables"};
    for (const WrittenArray &Each : Source.arrays())
      if (Each.Where == placeOf(Variable))
        Entry.Array = &Each;
    if (!llvm::is_contained(Own, &Variable))
      Own.push_back(&Variable);
    return Entry;
  }

  KernelVariable *find(const VarDecl &Variable) {
    return isShared(Variable) || llvm::is_contained(Own, &Variable)
               ? &add(Variable, 0)
               : nullptr;
  }

  /// Types name variables where the syntax tree's walk does not go.
  std::vector<const VarDecl *> spelledIn(const Span &Code) {
    std::vector<const VarDecl *> Found;
    const SourceFile &File = *Code.File;
    bool TakesTypes = asksForType(Source.macros().wordsIn(Code.text()));
    for (size_t Index = File.tokenAt(Code.Begin);
         Index < File.tokenAt(Code.End); ++Index) {
      WordSet Words = Source.macros().wordsIn(File.Tokens[Index].Text);
      for (const VarDecl *Each : Own)
        if (Words.contains(Each->getNameAsString()) &&
            !isa<ParmVarDecl>(Each) &&
            placeOf(*Each) < File.locate(File.Tokens[Index].Offset) &&
            (TakesTypes ||
             Each->isUsableInConstantExpressions(In.Parsed->context())))
          Found.push_back(Each);
    }
    return Found;
  }

  void readStatement(size_t Number) {
    const Stmt &Statement = topStatement(In, Number);
    for (const Naming &Each : namingsIn(&Statement))
      if (KernelVariable *Entry = find(*Each.Variable)) {
        Entry->Named.insert(Number);
        if (Each.Kind != Naming::Effect::Read && !isShared(*Each.Variable))
          Entry->Changed.insert(Number);
        if (isShared(*Each.Variable) && isSkipped(In.traces()[0], Each)) {
          Entry->Read.insert(Number);
          Entry->Written.insert(Number);
        }
      }
    // Every later part declares the types again.
    const auto *Group = dyn_cast<DeclStmt>(&Statement);
    size_t Last = Group && !llvm::all_of(Group->decls(), llvm::IsaPred<VarDecl>)
                      ? State.Statements
                      : Number;
    if (std::optional<Span> Code =
            Files.findSpan(*In.Parsed, Statement.getSourceRange()))
      for (const VarDecl *Each : spelledIn(*Code))
        for (size_t Where = Number; Where <= Last; ++Where)
          find(*Each)->Named.insert(Where);
    if (!exitsOf(&Statement).empty())
      State.Returns.insert(Number);
  }

  size_t numberOf(const Moment &When) const {
    const auto &Body = *cast<CompoundStmt>(In.Function->getBody());
    return llvm::find(Body.body(), When.Path[1]) - Body.body_begin() + 1;
  }

  void readTrace(const Trace &Run) {
    std::optional<Obstacle> Hidden = Run.LocalEscape;
    if (Run.Failure || !Run.Unseen.empty()) {
      Hidden = Run.Failure ? *Run.Failure : Run.Unseen[0];
      Hidden->What = "the kernel holds " + Hidden->What;
    }
    for (const auto &[Escaped, How] : Run.Escapes)
      if (Escaped.isShared())
        Hidden = hiddenUse(Run, *Escaped.Variable);
    if (Hidden)
      throw Refusal{In.locate(Hidden->Where), Hidden->What};
    requireNoWaiting(In, Run);

    std::map<size_t, size_t> LastAccess;
    // All `extern` arrays are one memory.
    const VarDecl *Dynamic = nullptr;
    for (const Access &Each : Run.Accesses) {
      LastAccess[numberOf(Each.When)] = Each.When.Order;
      if (!Each.Target.isShared())
        continue;
      const VarDecl *Array = Each.Target.Variable;
      if (Array->hasExternalStorage())
        Array = Dynamic = Dynamic ? Dynamic : Array;
      KernelVariable &Entry = add(*Array, 0);
      if (Each.Kind != Access::Mode::Write)
        Entry.Read.insert(numberOf(Each.When));
      if (Each.Kind != Access::Mode::Read)
        Entry.Written.insert(numberOf(Each.When));
    }
    for (const Barrier &Each : Run.Barriers)
      if (size_t Number = numberOf(Each.When);
          LastAccess[Number] <= Each.When.Order && Number < State.Statements)
        State.Cuts.insert(Number);
    for (const auto &[Pointer, Targets] : Run.PointsTo)
      if (llvm::is_contained(Own, Pointer))
        readTargets(*find(*Pointer), Targets);
  }

  void readTargets(KernelVariable &Pointer, const std::set<Object> &Targets) {
    for (const Object &Each : Targets) {
      const VarDecl *Target = Each.IsBuffer ? nullptr : Each.Variable;
      if (Each.isShared() && Targets.size() == 1 &&
          Pointer.Variable->getType()->isPointerType() &&
          Pointer.Base.value_or(placeOf(*Target)) == placeOf(*Target)) {
        Pointer.Base = placeOf(*Target);
        add(*Target, 0);
        Pointer.Needs.insert(*Pointer.Base);
      } else if (Each.isShared() || Each.Temporary ||
                 (Target && (Target->hasLocalStorage() ||
                             Target->hasAttr<CUDAConstantAttr>()))) {
        stick(Pointer, "points to a thread's variable, to constant memory or "
                       "into several shared arrays");
        // A change through it would go unseen, so it is not declared again.
        Pointer.IsRepeatable &= !Target || !Target->hasLocalStorage();
      } else {
        Pointer.ReachesGlobal = true;
      }
    }
    if (Pointer.Base && Pointer.ReachesGlobal)
      stick(Pointer, "is shared in some instantiations and global in others");
  }

  void stick(KernelVariable &Entry, const std::string &Why) const {
    Entry.Stuck =
        Refusal{placeOf(*Entry.Variable),
                named(Entry.Variable->getName()) +
                    " would have to be carried over the cut, but " + Why};
  }

  void readDeclaration(const VarDecl &Variable) {
    KernelVariable &Entry = *find(Variable);
    QualType Type = Variable.getType();
    ASTContext &Context = In.Parsed->context();
    if (Type->isReferenceType() || !Type.isTriviallyCopyableType(Context) ||
        (!Variable.hasLocalStorage() && !isShared(Variable)) ||
        (Type->isArrayType() && Type.isConstQualified()))
      stick(Entry, "it is a reference, a static, an array of constants or an "
                   "object that cannot simply be copied");
    if (Entry.Base)
      forEachStmt(In.Function->getBody(), [&](StmtPath Path) {
        if (const auto *Cast = dyn_cast<CastExpr>(Path.back());
            Cast && Cast->getCastKind() == CK_NullToPointer &&
            Context.hasSameUnqualifiedType(Cast->getType(), Type))
          stick(Entry, "it may be null");
        return true;
      });
    if (!Entry.Declared)
      return;

    std::set<Location> Needs;
    if (std::optional<Span> Code = Files.findSpan(
            *In.Parsed, topStatement(In, Entry.Declared).getSourceRange()))
      for (const VarDecl *Each : spelledIn(*Code))
        if (placeOf(*Each) < placeOf(Variable))
          Entry.Needs.insert(placeOf(*Each));
    Entry.IsRepeatable &= Variable.hasLocalStorage() || isShared(Variable) ||
                          Type.isConstant(Context);
    if (isShared(Variable) || !Variable.hasInit())
      return;
    Entry.IsRepeatable &= isPlainValue(*Variable.getInit(), Context);
    for (const Naming &Each : namingsIn(Variable.getInit()))
      if (const KernelVariable *Part = find(*Each.Variable)) {
        Needs.insert(placeOf(*Each.Variable));
        Entry.IsRepeatable &= Part->IsRepeatable && Part->Changed.empty();
      }
    if (Entry.IsRepeatable)
      Entry.Needs.merge(Needs);
  }

  Editor &Files;
  const KernelSource &Source;
  const Instance &In;
  KernelState &State;
  /// This instance's declarations of the state's variables.
  std::vector<const VarDecl *> Own;
};

} // namespace

KernelState stateOf(Editor &Files, const KernelSource &Source) {
  KernelState State{.Statements =
                        cast<CompoundStmt>(Source.written().getBody())->size()};
  for (const Instance &In : Source.instances()) {
    if (cast<CompoundStmt>(In.Function->getBody())->size() != State.Statements)
      throw Refusal{Source.where(), "its instances have different statements"};
    StateReader(Files, Source, In, State).read();
  }
  if (State.Cuts.empty())
    throw Refusal{Source.where(),
                  "no statement at the top level of its body ends with a "
                  "barrier"};
  return State;
}

} // namespace smfit
