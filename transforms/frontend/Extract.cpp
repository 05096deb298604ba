#include "transforms/frontend/Extract.h"

#include "transforms/frontend/DeviceCode.h"
#include "transforms/frontend/FormulaReader.h"
#include "transforms/frontend/LaunchReader.h"
#include "transforms/frontend/ParseTrouble.h"
#include "transforms/frontend/SourceUses.h"
#include "transforms/model/KernelName.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

#include <filesystem>

namespace smfit {
namespace {

using namespace clang;

/// What one walk over the unit finds.
struct Inventory {
  std::vector<const FunctionDecl *> Kernels;
  std::vector<const FunctionDecl *> DeviceFunctions;
  /// Functions and variables, outside templates' patterns.
  std::vector<const Decl *> WithCode;
  FunctionUses Uses;
};

void takeStock(const Stmt &Code, Inventory &Found) {
  const auto *Name = dyn_cast<DeclRefExpr>(&Code);
  if (Name && isa<FunctionDecl>(Name->getDecl()))
    Found.Uses[Name->getDecl()->getCanonicalDecl()].push_back(Name);
}

Inventory inventoryOf(const ASTContext &Context) {
  Inventory Found;
  forEachDecl(Context, [&](const Decl &Each) {
    if (Each.isTemplated())
      return;
    if (const auto *Function = dyn_cast<FunctionDecl>(&Each)) {
      bool IsDefined = Function->doesThisDeclarationHaveABody();
      if (isKernel(Each) && (IsDefined || Each.isInvalidDecl()))
        Found.Kernels.push_back(Function);
      else if (IsDefined && Each.hasAttr<CUDADeviceAttr>() &&
               Function->isExternallyVisible())
        Found.DeviceFunctions.push_back(Function);
    }
    if (!codeOf(Each).empty())
      Found.WithCode.push_back(&Each);
    forEachStmtOf(Each, [&](StmtPath Path) {
      takeStock(*Path.back(), Found);
      return true;
    });
  });
  return Found;
}

class Extractor {
public:
  Extractor(const ParsedUnit &Parsed, const CompileCommand &Command)
      : Parsed(Parsed), Command(Command), Context(Parsed.context()),
        Found(inventoryOf(Context)), Formulas(Parsed, Found.Uses),
        Device(Parsed) {}

  Unit extract() {
    for (const FunctionDecl *Function : Found.Kernels)
      addKernel(*Function);
    for (Kernel &Entry : Model.Kernels)
      Entry.UnitHasExternArray = HasExternArray;
    if (Command.RelocatableDeviceCode)
      for (const FunctionDecl *Function : Found.DeviceFunctions)
        if (Reach Reached = reachOf(*Function); !errorInReach(Parsed, Reached))
          (Model.Functions[mangledName(*Function)] = linkable(Reached))
              .Features = Device.read(Reached).Features;

    readLaunches(Parsed, Found.WithCode, Formulas, Model);
    readSourceUses(Parsed, Model);

    for (FileID File : Parsed.record().Files)
      if (!Parsed.fileName(File).empty())
        addFile(File);
    Model.TestsArch = Parsed.record().DependsOnArch;
    Model.DependsOnArch |= Model.TestsArch;
    reportTrouble(Parsed, Model);
    return std::move(Model);
  }

private:
  void addFile(FileID File) {
    namespace fs = std::filesystem;
    Model.Files.insert(Parsed.fileName(File));
    fs::path Opened =
        Context.getSourceManager().getFileEntryRefForID(File)->getName().str();
    std::error_code Error;
    if (!fs::is_symlink(Opened, Error))
      return;
    fs::path Folder = fs::canonical(Opened.parent_path(), Error);
    if (!Error && Folder != fs::path(Parsed.fileName(File)).parent_path())
      Model.Links.emplace(Parsed.fileName(File), Folder);
  }

  SharedArray describe(const VarDecl &Variable) {
    QualType Element = Context.getBaseElementType(Variable.getType());
    SharedArray Array{.Name = Variable.getNameAsString(),
                      .ElementType = Element.getCanonicalType().getAsString(
                          Context.getPrintingPolicy()),
                      .Where = Parsed.locate(Variable.getLocation()),
                      .Element = storageOf(Element, Context),
                      .Extents = Formulas.readExtents(Variable)};
    Array.Element.Align =
        std::max<uint64_t>(Array.Element.Align, Variable.getMaxAlignment() / 8);
    if (const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
        Owner && !isKernel(*Owner))
      Array.Function = kernelName(mangledName(*Owner));
    return Array;
  }

  Linkable linkable(const Reach &Reached) {
    Linkable Result;
    // From sm_20 the compiler drops what nothing reads; whether the one for
    // sm_1x does is not known.
    Model.DependsOnArch |= !Reached.WriteOnly.empty();
    for (const VarDecl *Variable : Reached.Arrays)
      if (!Reached.WriteOnly.contains(Variable) || Parsed.target() < Arch(20))
        Result.Arrays.push_back(describe(*Variable));
    for (const FunctionDecl *Callee : Reached.Undefined)
      Result.Calls.insert(mangledName(*Callee));
    return Result;
  }

  void addKernel(const FunctionDecl &Function) {
    Reach Reached = reachOf(Function);
    HasExternArray |= Reached.UsesExternArray;
    if (std::optional<Note> Error = errorInReach(Parsed, Reached)) {
      Model.Skips.push_back({Error->Where,
                             Function.isInvalidDecl()
                                 ? Function.getQualifiedNameAsString()
                                 : kernelName(mangledName(Function)),
                             Error->Message});
      return;
    }

    Kernel Entry{.Mangled = mangledName(Function),
                 .Where =
                     Parsed.locate(writtenDefinition(Function).getLocation()),
                 .IsInternal = !Function.isExternallyVisible(),
                 .Needs = Device.read(Reached),
                 .MaxRegisters = Command.MaxRegisters};
    Entry.Name = kernelName(Entry.Mangled);
    for (const ParmVarDecl *Parameter : Function.parameters())
      Entry.Parameters.push_back(storageOf(Parameter->getType(), Context));
    Entry.Arrays = (Model.Functions[Entry.Mangled] = linkable(Reached)).Arrays;
    if (const auto *Bounds = Function.getAttr<CUDALaunchBoundsAttr>())
      Entry.LaunchBound = constantValue(*Bounds->getMaxThreads(), Context);

    for (const FunctionDecl *Each : Reached.Functions) {
      const std::set<Constant> &Used = Formulas.constantsIn(*Each);
      Entry.Constants.insert(Used.begin(), Used.end());
    }
    for (const SharedArray &Array : Entry.Arrays)
      Entry.Constants.merge(constantsOf({.Operands = Array.Extents}));
    Model.Kernels.push_back(std::move(Entry));
  }

  const ParsedUnit &Parsed;
  const CompileCommand &Command;
  const ASTContext &Context;
  Inventory Found;
  FormulaReader Formulas;
  DeviceCodeReader Device;
  Unit Model;
  bool HasExternArray = false;
};

} // namespace

Unit extractUnit(const ParsedUnit &Parsed, const CompileCommand &Command) {
  return Extractor(Parsed, Command).extract();
}

} // namespace smfit
