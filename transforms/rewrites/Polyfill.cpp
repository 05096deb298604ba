// Gives device code the intrinsics that a GPU or the toolkit lacks:
//
//   atomicAdd(&sum[i], x);             smfit_atomicAdd(&sum[i], x);
//   v += __shfl_down_sync(m, v, 1);    v += smfit_shfl_down_sync(m, v, 1);
//
// Only names change. The functions of smfit_polyfill.h take what the toolkit's
// do, and are the toolkit's wherever it has them.

#include "transforms/rewrites/Polyfill.h"

#include "transforms/frontend/Intrinsics.h"
#include "transforms/rewrites/Divergence.h"
#include "transforms/rewrites/HeaderParts.h"
#include "transforms/support/Words.h"
#include "transforms/target/Feature.h"

#include "clang/AST/Attr.h"

namespace smfit {
namespace {

using namespace clang;

constexpr const char *PolyfillHeader = "smfit_polyfill.h";

/// The features that have a replacement, and the oldest GPU that runs it.
std::optional<Arch> lowestForReplacement(std::string_view Feature) {
  static const std::map<std::string_view, Arch> Lowest = {
      {"atomic_add_float", 11},
      {"atomic_add_double", 13},
      {"warp_vote", 10},
      {"ballot", 10},
      {"shuffle", 10},
      {"sync_intrinsics", 10},
      {"ldg", 10},
      {"syncthreads_predicate", 10}};
  auto Found = Lowest.find(Feature);
  return Found == Lowest.end() ? std::nullopt : std::optional(Found->second);
}

std::string replacementOf(StringRef Word) {
  return "smfit_" + Word.ltrim('_').str();
}

/// Why \p Use has to stay.
std::string noReplacement(const FeatureUse &Use) {
  const Feature &Row = feature(Use.Feature);
  std::string Needs = "it needs " + archName(Row.Lowest) + " or later";
  if (Use.Feature == "device_printf")
    return Needs +
           "; --drop-printf leaves out what kernels print on older GPUs";
  if (Use.Feature == "device_assert")
    return Needs + "; -DNDEBUG leaves assertions out";
  if (lowestForReplacement(Use.Feature))
    return Needs + ", and is written in assembly or pasted together by a macro";
  return "there is no replacement, and " + Needs;
}

class IntrinsicPort {
public:
  explicit IntrinsicPort(const Analysis &Project)
      : Project(Project), Edits(Project.sources()),
        Oldest(*Project.settings().Targets.begin()) {
    for (const Kernel &Entry : Project.program(Oldest).Kernels)
      for (const FeatureUse &Use : Entry.Needs.Features)
        if (Use.Feature.starts_with("atomic_shared"))
          InShared.insert(Use.Where);
        else if (Use.Feature == "atomic_global_64")
          WideAtomic = Use.Where;
  }

  ProjectChange port(std::span<const FeatureUse> Wanted) {
    WordSet Words;
    for (const Feature &Row : features())
      if (lowestForReplacement(Row.Name) && isLacking(Project, Row.Name))
        for (std::string_view Word : Row.Spellings)
          Words.emplace(Word);
    if (llvm::any_of(Wanted, [&](const FeatureUse &Use) {
          return lowestForReplacement(Use.Feature).has_value();
        }))
      rename(takeCensus(Edits, Project, Words,
                        {.OnUse = [&](const NameUse &Use) { readUse(Use); },
                         .OnDeclaration =
                             [&](const ParsedUnit &Parsed, const Decl &Each) {
                               readDeclaration(Parsed, Each, Words);
                             }}));
    for (const FeatureUse &Use : Wanted)
      if (!Handled.contains(Use.Where) &&
          Oldest < feature(Use.Feature).Lowest && Use.Feature != "double" &&
          Use.Feature != "grid_3d" && Handled.insert(Use.Where).second)
        refuse(Use.Spelling.empty() ? Use.Feature : Use.Spelling,
               {Use.Where, noReplacement(Use)});
    return std::move(Result);
  }

private:
  /// What the compiler makes of one token, in all its instantiations.
  struct Meanings {
    bool Lacking = false, Own = false, Stays = false;
  };

  void refuse(std::string Name, Refusal Why) {
    std::ranges::replace(Name, '_', Name.starts_with("__") ? '_' : ' ');
    Result.Refusals.emplace_back(std::move(Name), std::move(Why));
  }

  std::optional<std::string> obstacleTo(const CallExpr &Call,
                                        std::string_view Feature,
                                        const Location &Where) {
    bool IsShared = InShared.contains(Where);
    Arch Lowest =
        std::max(*lowestForReplacement(Feature),
                 IsShared ? feature("atomic_shared_32").Lowest : Arch());
    if (Oldest < Lowest)
      return "even a replacement needs " + archName(Lowest) + " or later";
    if (StringRef Name = Call.getDirectCallee()->getName();
        Name.starts_with("__shfl"))
      if (QualType Value = Call.getArg(Name.ends_with("_sync") ? 1 : 0)
                               ->IgnoreUnlessSpelledInSource()
                               ->getType();
          Value->isRecordType())
        return "only numbers can be shuffled, and this is a " +
               named(Value.getAsString());
    if (Feature == "atomic_add_double" && IsShared &&
        Oldest < feature("atomic_shared_64").Lowest) {
      if (WideAtomic)
        return "in shared memory a double needs a lock before sm_20, which the "
               "64-bit atomic in line " +
               std::to_string(WideAtomic->Line) + " would not respect";
      Parts.emplace("lockedHalf");
    }
    return std::nullopt;
  }

  void readUse(const NameUse &Use) {
    std::optional<Spot> At = Use.spot();
    if (!At || Use.call().empty())
      return;
    Meanings &Token = Tokens[*At];
    if (!Use.isToolkits()) {
      Token.Own = true;
      return;
    }
    const auto &Call = *cast<CallExpr>(Use.call().back());
    std::string_view Feature = featureOfCall(Call);
    if (!lowestForReplacement(Feature) || !isLacking(Project, Feature))
      return;
    Location Where = Use.Parsed.locate(Call.getBeginLoc());
    Handled.insert(Where);
    Token.Lacking = true;
    if (std::optional<std::string> Why = obstacleTo(Call, Feature, Where);
        Why && !std::exchange(Token.Stays, true))
      refuse(Use.Named.getName().str(), {Where, *Why});
  }

  void readDeclaration(const ParsedUnit &Parsed, const Decl &Each,
                       const WordSet &Words) {
    const auto *Function = dyn_cast<FunctionDecl>(&Each);
    if (!Function)
      return;
    if (Function->getIdentifier() &&
        Words.contains(std::string_view(Function->getName())) &&
        !Function->isTemplated() && !Function->isTemplateInstantiation() &&
        Function->getDeclContext()->getRedeclContext()->isTranslationUnit())
      if (std::optional<Spot> At = spotOf(Parsed, Function->getLocation()))
        OwnFunctions.insert(*At);
    if (isKernel(Each) && !Each.isTemplated() && Function->hasBody() &&
        isLacking(Project, "sync_intrinsics") &&
        mayNeedIndependentLanes(Project))
      if (const Stmt *Branch =
              syncsAcrossBranches(*Function, hasNarrowRows(*Function)))
        Crossing = Parsed.locate(Branch->getBeginLoc());
  }

  /// Whether a warp of some launch is known to hold several rows of its block.
  bool hasNarrowRows(const FunctionDecl &Function) const {
    std::string Mangled = mangledName(Function);
    return llvm::any_of(
        Project.program(Oldest).Kernels, [&](const Kernel &Entry) {
          return Entry.Mangled == Mangled &&
                 llvm::any_of(Entry.Launches, [](const Launch &Site) {
                   return evaluate(Site.Block[0]).value_or(32) % 32 != 0;
                 });
        });
  }

  /// The words whose every token changes, with the project's own overloads:
  /// where one token means both, or where these clash with a new toolkit's.
  WordSet wordsToRenameWhole(const Census &Found) {
    WordSet Needed, Whole;
    for (const Occurrence &Each : Found.Written)
      if (Tokens[Each.spot()].Lacking)
        Needed.insert(Each.word());
    for (const Occurrence &Each : Found.Written) {
      const Meanings &Token = Tokens[Each.spot()];
      bool Clashes =
          OwnFunctions.contains(Each.spot()) &&
          (Each.word().starts_with("__shfl") || Each.word() == "atomicAdd") &&
          !Each.isUnderTestOf({"CUDA"});
      if (Needed.contains(Each.word()) && !Found.Macros.contains(Each.word()) &&
          (Clashes || (Token.Lacking && Token.Own)))
        Whole.insert(Each.word());
    }
    return Whole;
  }

  /// Of a token that no compiler has seen here.
  bool mayBeLacking(const Occurrence &Each, const Census &Found) const {
    return Found.Built.contains(Each.File->Path) && !Each.isMember() &&
           !Found.Seen.contains(Each.spot()) && Each.near(1) == "(" &&
           !OwnFunctions.contains(Each.spot()) && !Each.isDefinition() &&
           !Each.isUnderTestOf({"__CUDA_ARCH__", "CUDART_VERSION",
                                "CUDA_VERSION", "__CUDACC_VER"}) &&
           (Each.word() != "atomicAdd" ||
            llvm::any_of(Found.Written, [&](const Occurrence &Other) {
              return Other.word() == "atomicAdd" &&
                     Tokens.at(Other.spot()).Lacking;
            }));
  }

  void rename(const Census &Found) {
    WordSet Whole = wordsToRenameWhole(Found);
    std::vector<Occurrence> Changed;
    std::vector<Note> Notes;
    std::vector<std::string> Names;
    for (const Occurrence &Each : Found.Written) {
      const Meanings &Token = Tokens[Each.spot()];
      std::string Word = Each.word();
      bool IsUnseen = mayBeLacking(Each, Found);
      bool IsNative =
          Found.Seen.contains(Each.spot()) && !Token.Lacking && !Token.Own;
      if (Token.Stays ||
          (Whole.contains(Word) ? IsNative : !Token.Lacking && !IsUnseen))
        continue;
      try {
        if (!Whole.contains(Word) && IsUnseen && Found.isOwn(Word)) {
          Notes.push_back(
              {Each.where(), "this " + named(Word) +
                                 " stays: the build leaves it out, and it may "
                                 "mean the project's own"});
          continue;
        }
        if (Token.Own && !Whole.contains(Word))
          throw Refusal{Each.where(),
                        "here it also means the project's own function"};
        if (Crossing && StringRef(Word).contains("sync") &&
            !Word.starts_with("__syncthreads"))
          throw Refusal{*Crossing,
                        "lanes of a warp may wait for each other in the two "
                        "branches here, which needs sm_70 or later"};
        Edits.replace(Each.span(), replacementOf(Word));
        Changed.push_back(Each);
        if (Parts.insert(replacementOf(Word)).second)
          Names.push_back(named(Word));
      } catch (const Refusal &Why) {
        refuse(Word, Why);
      }
    }
    if (Changed.empty())
      return;
    includeFor(Edits, Changed, PolyfillHeader);
    Result.Change = Edits.finish("supplies " + listed(Names));
    Result.Change.Notes = Notes;
    addHeader(Changed);
  }

  /// Scratch memory serves every block of the targets that need it, unless only
  /// that takes a kernel over its limit.
  unsigned scratchThreads() {
    unsigned Most = findCapability(Oldest)->MaxThreadsPerBlock, Known = 32;
    bool IsTight = false;
    for (const Program &View : Project.programs())
      if (View.Target->Number < feature("shuffle").Lowest)
        Most = std::max<unsigned>(Most, View.Target->MaxThreadsPerBlock);
    for (const Program &View : Project.programs())
      for (Kernel Entry : View.Kernels) {
        if (llvm::none_of(Entry.Needs.Features, [&](const FeatureUse &Use) {
              return Handled.contains(Use.Where) && Use.Feature != "ldg" &&
                     Use.Spelling.starts_with("__");
            }))
          continue;
        for (const Launch &Site : Entry.Launches) {
          Known =
              std::max<int64_t>(Known, threadsPerBlock(Site).value_or(Most));
          if (!evaluate(Site.DynamicBytes)) {
            IsTight = true;
            OpenLaunch = Site.Where;
          }
        }
        if (!largestBlock(Entry))
          Known = Most;
        Entry.MeasuredShared.reset();
        Entry.Arrays.push_back(
            {.Element = {4, 4},
             .Extents = {Formula::number(Most + Most / 32)}});
        IsTight |= !sharedFits(Entry, *View.Target);
      }
    return IsTight ? std::min<unsigned>(Most, llvm::alignTo(Known, 32)) : Most;
  }

  void addHeader(std::span<const Occurrence> Changed) {
    Candidate &Change = Result.Change;
    Parts.emplace("smfit");
    if (Oldest < feature("warp_vote").Lowest)
      Parts.emplace("votesInSlots");
    unsigned Threads = scratchThreads();
    WordSet Faster;
    if (Parts.contains(replacementOf("atomicAdd"))) {
      if (Project.settings().Forms >= Edition::Second)
        Faster.emplace("joinedAdd");
      if (Project.settings().Forms >= Edition::Third)
        Faster.insert({"triesAtFirst", "standAside"});
    }
    keepParts(Change, Project.sources(), PolyfillHeader, Parts, Threads,
              Faster);
    if (Threads < findCapability(Oldest)->MaxThreadsPerBlock)
      Change.Notes.push_back(
          {{},
           "to save shared memory, its scratch serves blocks of up to " +
               std::to_string(Threads) +
               " threads; a larger one stops at a trap"});
    if (OpenLaunch && Oldest < feature("shuffle").Lowest)
      Change.Notes.push_back(
          {*OpenLaunch, "scratch memory leaves this launch less room for its "
                        "dynamic shared memory, whose size is not known here"});
    auto First = [&](auto Matches) {
      auto Found = llvm::find_if(Changed, Matches);
      return Found == Changed.end() ? nullptr : &*Found;
    };
    if (const Occurrence *Sum = First(
            [](const Occurrence &Each) { return Each.word() == "atomicAdd"; }))
      Change.Notes.push_back(
          {Sum->where(), "as with the native atomicAdd, the order of the terms "
                         "is open, and with it the last bits of a sum; the "
                         "replacement retries, so it is slow where "
                         "thousands of threads add to one address"});
    if (const Occurrence *Old = First([&](const Occurrence &Each) {
          return featureSpelled(Each.word())->UnavailableFrom &&
                 *Project.settings().Targets.rbegin() >=
                     *featureSpelled(Each.word())->UnavailableFrom;
        }))
      Change.Notes.push_back(
          {Old->where(),
           "calls without a mask take the lanes that are active, as they did; "
           "from sm_70 on, lanes that a branch has parted may join later"});
  }

  const Analysis &Project;
  Editor Edits;
  Arch Oldest;
  /// The atomics that may work on shared memory, and one on 64 bits.
  std::set<Location> InShared;
  std::optional<Location> WideAtomic;
  /// A branch across which lanes may wait for each other.
  std::optional<Location> Crossing;
  /// A launch with scratch memory and a dynamic size that only a run knows.
  std::optional<Location> OpenLaunch;
  std::map<Spot, Meanings> Tokens;
  std::set<Spot> OwnFunctions;
  /// The calls that are replaced or refused.
  std::set<Location> Handled;
  WordSet Parts;
  ProjectChange Result;
};

} // namespace

ProjectChange replaceIntrinsics(const Analysis &Project,
                                std::span<const Finding> Found) {
  return IntrinsicPort(Project).port(usesWithFindings(Project, Found));
}

ProjectChange dropDevicePrintf(const Analysis &Project,
                               std::span<const Finding> Found) {
  ProjectChange Result;
  if (!std::ranges::count(usesWithFindings(Project, Found), "device_printf",
                          &FeatureUse::Feature))
    return Result;
  Editor Edits(Project.sources());
  std::set<Spot> InDeviceCode;
  auto Read = [&](const NameUse &Use) {
    StmtPath Call = Use.call();
    if (!Use.isToolkits() || !Use.spot() || Call.size() < 2 ||
        !(isKernel(Use.Owner) || Use.Owner.hasAttr<CUDADeviceAttr>()))
      return;
    const Stmt *Around = Call.end()[-2];
    const auto *Binary = dyn_cast<BinaryOperator>(Around);
    if (Binary ? !Binary->isCommaOp()
               : isa<ImplicitCastExpr, CallExpr, DeclStmt, ReturnStmt>(Around))
      throw Refusal{Use.where(), "its result is used"};
    InDeviceCode.insert(*Use.spot());
  };
  std::vector<Occurrence> Changed;
  for (const Occurrence &Each :
       takeCensus(Edits, Project, {"printf"}, {.OnUse = Read}).Written)
    if (InDeviceCode.contains(Each.spot())) {
      Occurrence First = Each;
      if (Each.near(-1) == "::")
        First.Index -= Each.near(-2) == "std" ? 2 : 1;
      Edits.replace({Each.File, First.span().Begin, Each.span().End},
                    "SMFIT_PRINTF");
      Changed.push_back(Each);
    }
  if (Changed.empty())
    return Result;
  includeFor(Edits, Changed, PolyfillHeader);
  Result.Change = Edits.finish("drops 'printf' from kernels before sm_20");
  Result.Change.Doubt =
      "what the kernels print is lost, as --drop-printf allows";
  keepParts(Result.Change, Project.sources(), PolyfillHeader, {"SMFIT_PRINTF"});
  return Result;
}

} // namespace smfit
