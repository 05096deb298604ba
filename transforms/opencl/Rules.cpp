#include "transforms/opencl/Rules.h"

#include "transforms/frontend/ParseTrouble.h"
#include "transforms/frontend/Syntax.h"
#include "transforms/opencl/Overruns.h"
#include "transforms/support/Words.h"

#include "clang/AST/Attr.h"
#include "llvm/Support/FormatVariadic.h"

namespace smfit::opencl {
namespace {

using namespace clang;
using llvm::formatv;

Reach withCallees(const FunctionDecl &Kernel) {
  Reach Reached;
  Reached.Functions.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.Functions.size(); ++Next)
    forEachStmt(Reached.Functions[Next]->getBody(), [&](StmtPath Path) {
      if (const auto *Call = dyn_cast<CallExpr>(Path.back());
          Call && Call->getDirectCallee() && Call->getDirectCallee()->hasBody())
        Reached.Functions.insert(Call->getDirectCallee()->getDefinition());
      return true;
    });
  return Reached;
}

/// The `__local` variables that the code names, in the order of the source.
std::vector<const VarDecl *> localVariables(const Reach &Reached) {
  llvm::SetVector<const VarDecl *> Named;
  for (const FunctionDecl *Function : Reached.Functions)
    forEachStmt(Function->getBody(), [&](StmtPath Path) {
      const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
      if (const auto *Variable =
              Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
          Variable && !isa<ParmVarDecl>(Variable) && isLocalBuffer(*Variable))
        Named.insert(Variable);
      return !isa<UnaryExprOrTypeTraitExpr>(Path.back());
    });
  std::vector<const VarDecl *> Variables(Named.begin(), Named.end());
  std::ranges::sort(Variables, {}, &Decl::getID);
  return Variables;
}

std::optional<int64_t> numberOf(const std::optional<Term> &Side) {
  return Side ? Side->asNumber() : std::nullopt;
}

class KernelChecker {
public:
  KernelChecker(const FunctionDecl &Function, const Reach &Reached,
                const ParsedBuild &View, const Capability &Limits,
                Diagnosis &Into)
      : Function(Function), Variables(localVariables(Reached)), View(View),
        Limits(Limits), Into(Into) {}

  void run(const Build &Program) {
    describe();
    for (const HostLaunch &Each : Program.Launches)
      if (Each.Kernel == Checked.Entry.Name)
        Launches.push_back(&Each);
    Options = StringRef(Program.Options).trim();
    checkLocalBytes();
    checkWorkGroup(withRequiredSize({Checked.Entry.Where}), nullptr);
    for (const HostLaunch *Each : Launches) {
      checkWorkGroup(Each->Sizes, Each->Host);
      checkIndices(withRequiredSize(Each->Sizes), Each->Host);
    }
    if (Launches.empty())
      checkIndices(withRequiredSize({.Offset = {Term(0), Term(0), Term(0)}}),
                   nullptr);
    Into.Kernels.push_back(std::move(Checked));
  }

private:
  void describe() {
    const ASTContext &Context = Function.getASTContext();
    Kernel &Entry = Checked.Entry;
    Checked.Target = Limits.Number;
    Entry.Name = Entry.Mangled = Function.getNameAsString();
    Entry.Where = View.locate(Function.getLocation());
    for (const ParmVarDecl *Parameter : Function.parameters())
      Entry.Parameters.push_back(storageOf(Parameter->getType(), Context));
    for (const VarDecl *Variable : Variables) {
      QualType Type = Variable->getType();
      SharedArray &Array = Entry.Arrays.emplace_back();
      for (const ConstantArrayType *Row = nullptr;
           (Row = Context.getAsConstantArrayType(Type));
           Type = Row->getElementType())
        Array.Extents.push_back(Formula::number(Row->getSExtSize()));
      Array.Name = Variable->getName();
      Array.ElementType = Type.getUnqualifiedType().getAsString();
      Array.Where = View.locate(Variable->getLocation());
      Array.Element = storageOf(Type, Context);
    }
  }

  Enqueue withRequiredSize(Enqueue Launch) const {
    if (const auto *Size = Function.getAttr<ReqdWorkGroupSizeAttr>())
      for (auto [Side, Required] :
           llvm::zip(Launch.Local, std::array{Size->getXDim(), Size->getYDim(),
                                              Size->getZDim()}))
        if (!numberOf(Side))
          Side = Required;
    return Launch;
  }

  /// \p Host is the program whose launch the finding rests on, if any.
  void report(Finding Found, const HostProgram *Host) {
    Found.Kernel = Found.Mangled = Checked.Entry.Name;
    Found.Target = Limits.Number;
    if (!Options.empty() && !Options.contains(Gap))
      Found.Notes.push_back({{}, "it is built with " + named(Options)});
    if (View.MayDiffer) {
      Found.Level = Severity::Warning;
      Found.Notes.push_back({{},
                             "this assumes that options known only at run time "
                             "set no macro; give them after `--`"});
    }
    if (Host && Host->Facts.Doubt) {
      Found.Level = Severity::Warning;
      Found.Notes.push_back({Host->Facts.Doubt->Where,
                             "the host code was read in spite of an error: " +
                                 Host->Facts.Doubt->Message});
    }
    Into.Findings.push_back(std::move(Found));
  }

  /// The bytes that \p Launch is known to give to `__local` parameters.
  uint64_t argumentBytes(const Enqueue &Launch, std::vector<Note> &Parts,
                         bool &AreAllKnown) const {
    uint64_t Bytes = 0;
    for (auto [Position, Parameter] : llvm::enumerate(Function.parameters())) {
      if (!isLocalBuffer(*Parameter))
        continue;
      auto Given = Launch.Sizes.find(Position);
      int64_t Size = Given == Launch.Sizes.end()
                         ? -1
                         : Given->second.asNumber().value_or(-1);
      AreAllKnown &= Size >= 0;
      if (Size < 0)
        continue;
      Bytes += std::min<int64_t>(Size, INT64_MAX / 1024);
      Parts.push_back(
          {Launch.Where, formatv("{0} bytes: the argument {1} at "
                                 "this launch",
                                 Size, named(Parameter->getName()))});
    }
    return Bytes;
  }

  void checkLocalBytes() {
    const Kernel &Entry = Checked.Entry;
    SharedDemand Demand{.Parameters = Entry.Parameters};
    std::vector<Note> Parts, Arguments;
    for (const SharedArray &Array : Entry.Arrays) {
      Demand.Variables.push_back({*arrayBytes(Array), Array.Element.Align});
      Parts.push_back(
          {Array.Where,
           formatv("{0} bytes: {1}", *arrayBytes(Array), named(Array.Name))});
    }
    bool AreAllKnown = true;
    uint64_t Most = 0;
    const HostProgram *Host = nullptr;
    if (Launches.empty())
      argumentBytes({}, Arguments, AreAllKnown);
    for (const HostLaunch *Each : Launches) {
      std::vector<Note> Own;
      if (uint64_t Bytes = argumentBytes(Each->Sizes, Own, AreAllKnown);
          Bytes > Most)
        std::tie(Most, Arguments, Host) = std::tie(Bytes, Own, Each->Host);
    }
    Demand.Dynamic = AreAllKnown ? std::optional(Most) : std::nullopt;
    const SharedUsage &Usage = Checked.Shared = countShared(Demand, Limits);

    uint64_t Needed = Usage.compiled() + Most;
    if (Needed <= Usage.Limit)
      return;
    llvm::append_range(Parts, Arguments);
    if (uint64_t Rest = Usage.Parameters + Usage.System + Usage.Padding)
      Parts.push_back(
          {{},
           formatv("{0} bytes: the parameters and the system's own, "
                   "which sm_1x keeps in the same memory",
                   Rest)});
    bool Builds = Usage.compiled() <= Usage.Limit;
    report(
        {.Kind = Rule::SharedOverflow,
         .Where = Entry.Where,
         .Message = formatv("{0} needs {1} bytes of __local memory and {2} "
                            "has {3}, so it does not {4}",
                            named(Entry.Name), Needed, archName(Limits.Number),
                            Usage.Limit, Builds ? "launch" : "build"),
         .Bytes = Needed,
         .Limit = Usage.Limit,
         .Notes = Parts},
        Builds ? Host : nullptr);
  }

  std::optional<std::string> excess(const Enqueue &Launch) const {
    std::string Gpu = archName(Limits.Number);
    Enqueue Required = withRequiredSize({});
    uint64_t Items = 1;
    for (const std::optional<Term> &Side : Launch.Local)
      Items =
          llvm::SaturatingMultiply<uint64_t>(Items, numberOf(Side).value_or(1));
    if (Items > Limits.MaxThreadsPerBlock)
      return formatv("{0} items and {1} runs {2}", Items, Gpu,
                     Limits.MaxThreadsPerBlock);
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      int64_t Side = numberOf(Launch.Local[Axis]).value_or(0);
      if (Side > Limits.MaxBlock[Axis])
        return formatv("{0} items in dimension {1} and {2} runs {3}", Side,
                       Axis, Gpu, Limits.MaxBlock[Axis]);
      if (int64_t Most = numberOf(Required.Local[Axis]).value_or(Side);
          Side > Most)
        return formatv("{0} items in dimension {1} and its "
                       "reqd_work_group_size is {2}",
                       Side, Axis, Most);
    }
    return std::nullopt;
  }

  void checkWorkGroup(const Enqueue &Launch, const HostProgram *Host) {
    if (std::optional<std::string> Excess = excess(Launch))
      report({.Kind = Rule::BlockTooLarge,
              .Where = Launch.Where,
              .Message = named(Checked.Entry.Name) +
                         (Host ? " is launched with" : " requires") +
                         " work-groups of " + *Excess},
             Host);
  }

  static std::string describeItem(const Overrun &Fault) {
    if (!llvm::all_of(Fault.Item, std::mem_fn(&Term::asNumber)))
      return "the last work-item of a group";
    auto [X, Y, Z] = Fault.Item;
    if (Y == 0 && Z == 0)
      return formatv("work-item {0}", X.Offset);
    return Z == 0 ? formatv("work-item ({0}, {1})", X.Offset, Y.Offset).str()
                  : formatv("work-item ({0}, {1}, {2})", X.Offset, Y.Offset,
                            Z.Offset);
  }

  std::string describePlace(const Overrun &Fault) const {
    std::string Name = named(Fault.Buffer->getName());
    if (!Fault.Offset.asNumber() || !Fault.Size.asNumber())
      return "outside " + Name + ", whatever sizes are chosen at run time";
    QualType Type = Fault.Buffer->getType();
    Type = isa<ParmVarDecl>(Fault.Buffer)
               ? Type->getPointeeType()
               : Function.getASTContext().getBaseElementType(Type);
    auto Element = static_cast<int64_t>(
        Type->isIncompleteType()
            ? 1
            : std::max<uint64_t>(storageOf(Type, Function.getASTContext()).Size,
                                 1));
    int64_t Offset = Fault.Offset.Offset, Size = Fault.Size.Offset;
    if (Offset >= 0 && Offset < Size)
      return formatv("past the end of {0}, from byte {1} of {2}", Name, Offset,
                     Size);
    return formatv("element {0} of {1}, which has {2}",
                   llvm::divideFloorSigned(Offset, Element), Name,
                   Size / Element);
  }

  void checkIndices(const Enqueue &Launch, const HostProgram *Host) {
    // A launch that fails runs nothing.
    if (excess(Launch))
      return;
    for (const Overrun &Fault :
         findOverruns(Function, Variables, Launch,
                      Host ? Host->Facts.Ranges : SymbolRanges())) {
      Finding Found{
          .Kind = Rule::OutOfBounds,
          .Level = Fault.IsCertain ? Severity::Error : Severity::Warning,
          .Where = View.locate(Fault.Site->getBeginLoc()),
          .Message =
              formatv("in {0}, {1} {2}{3}{4} {5}", named(Checked.Entry.Name),
                      describeItem(Fault), Fault.IsCertain ? "" : "may ",
                      Fault.IsWrite ? "write" : "read",
                      Fault.IsCertain ? "s" : "", describePlace(Fault))};
      if (!Fault.IsCertain)
        Found.Notes.push_back(
            {{},
             "whether it gets there depends on values known only at run time"});
      Found.Notes.push_back(
          {View.locate(Fault.Buffer->getLocation()),
           named(Fault.Buffer->getName()) + " is declared here"});
      if (Host)
        Found.Notes.push_back({Launch.Where, "with the sizes of this launch"});
      report(std::move(Found), Host);
    }
  }

  const FunctionDecl &Function;
  std::vector<const VarDecl *> Variables;
  const ParsedBuild &View;
  const Capability &Limits;
  Diagnosis &Into;
  StringRef Options;
  std::vector<const HostLaunch *> Launches;
  CheckedKernel Checked;
};

} // namespace

void checkBuild(const Build &Program, const ParsedBuild &View,
                const Capability &Limits, Diagnosis &Into) {
  auto Skip = [&](const Location &Where, const std::string &Name,
                  std::string Reason) {
    if (StringRef(Program.Options).contains(Gap))
      Reason += "; its build options are not all known, so give its macros "
                "after `--`";
    Into.Skips.push_back({Where, Name, Reason});
  };
  if (!View.Parsed)
    return Skip({Program.Source->File}, "", View.Failure);
  const ParseRecord &Record = View.Parsed->record();
  if (!Record.MissingHeaders.empty())
    return Skip(View.locate(Record.MissingHeaders[0].Where), "",
                "the header '" + Record.MissingHeaders[0].Name +
                    "' was not found; give its folder with `-- -IDIR`");

  Reach All;
  forEachDecl(View.Parsed->context(), [&](const Decl &Each) {
    if (const auto *Function = dyn_cast<FunctionDecl>(&Each);
        Function &&
        (Function->doesThisDeclarationHaveABody() || Each.isInvalidDecl()))
      All.Functions.insert(Function);
  });
  // An error outside the functions may have changed any type or size.
  for (const ParseError &Error : Record.Errors)
    if (llvm::none_of(All.Functions, [&](const FunctionDecl *Each) {
          return liesIn(Error.Where, *Each);
        }))
      return Skip(View.locate(Error.Where), "",
                  "the source does not parse: " + Error.Message);

  for (const FunctionDecl *Function : All.Functions) {
    if (!Function->hasAttr<OpenCLKernelAttr>())
      continue;
    Reach Reached = withCallees(*Function);
    if (std::optional<Note> Error = errorInReach(*View.Parsed, Reached))
      Skip(View.written(Error->Where), Function->getNameAsString(),
           Error->Message);
    else
      KernelChecker(*Function, Reached, View, Limits, Into).run(Program);
  }
}

} // namespace smfit::opencl
