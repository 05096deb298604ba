// Lays out a kernel's parameters and shared variables.

#include "tool/emulator/lowering/Passes.h"
#include "tool/emulator/lowering/Spaces.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace smfit::lowering {

static Storage storageOf(const GlobalVariable &Variable) {
  const DataLayout &Layout = Variable.getDataLayout();
  Type *Held = Variable.getValueType();
  return {Layout.getTypeAllocSize(Held),
          Layout.getValueOrABITypeAlignment(Variable.getAlign(), Held).value()};
}

static Storage storageOf(const Argument &Given) {
  const DataLayout &Layout = Given.getParent()->getDataLayout();
  bool Struct = Given.hasByValAttr();
  Type *Held = Struct ? Given.getParamByValType() : Given.getType();
  MaybeAlign Declared = Struct ? Given.getParamAlign() : MaybeAlign();
  return {Layout.getTypeAllocSize(Held),
          Layout.getValueOrABITypeAlignment(Declared, Held).value()};
}

/// The shared variables of functions that were not inlined. Any kernel that
/// makes a call may reach them.
static SetVector<GlobalVariable *> calleeVariables(Module &Code) {
  SetVector<GlobalVariable *> Found;
  for (Function &Each : Code)
    if (!isKernel(Each) && !Each.isDeclaration())
      for (GlobalVariable *Variable : variablesIn(Each, Shared))
        Found.insert(Variable);
  return Found;
}

static SetVector<GlobalVariable *> sharedVariables(Function &Kernel) {
  SetVector<GlobalVariable *> Found;
  if (any_of(all<CallInst>(Kernel),
             [](CallInst *Call) { return callsDeviceCode(*Call); }))
    Found = calleeVariables(*Kernel.getParent());
  for (GlobalVariable *Variable : variablesIn(Kernel, Shared))
    Found.insert(Variable);
  return Found;
}

KernelInfo describeKernel(Function &Kernel) {
  KernelInfo Info{&Kernel, Kernel.getName().str(), nvccSymbol(Kernel)};
  for (const Argument &Given : Kernel.args()) {
    Storage Needed = storageOf(Given);
    Info.Demand.Parameters.push_back(Needed);
    Info.Parameters.push_back(
        {"", alignTo(Info.parameterBytes(), Needed.Align), Needed.Size});
  }
  for (GlobalVariable *Each : sharedVariables(Kernel))
    if (!isDynamicShared(*Each))
      Info.Demand.Variables.push_back(storageOf(*Each));
  Info.Demand.UnitHasExternArray =
      any_of(Kernel.getParent()->globals(), isDynamicShared);

  for (AllocaInst *Each : all<AllocaInst>(Kernel))
    Info.LocalBytes += Each->getAllocationSize(Kernel.getDataLayout())
                           .value_or(TypeSize::getZero());
  for (Function &Each : *Kernel.getParent())
    if (&Each == &Kernel || !isKernel(Each))
      for (const Touch &Access : touchesIn(Each))
        if (auto *Bytes = dyn_cast<ConstantInt>(Access.Bytes);
            Access.Spaces & (Shared | Unknown))
          Info.SharedGrain = std::min(
              Info.SharedGrain, MinAlign(Access.Alignment.value(),
                                         Bytes ? Bytes->getZExtValue() : 1));
  Info.MaxThreads = Kernel.getFnAttributeAsParsedInteger("smfit-max-threads");
  Info.Ordered = dependsOnBlockOrder(Kernel);
  return Info;
}

/// Clang initialises a local array of shared addresses by copying a constant,
/// but those addresses differ from worker to worker.
static void expandInitializers(Function &Function) {
  std::function<bool(const llvm::Constant *)> HoldsShared =
      [&](const llvm::Constant *Value) {
        if (const auto *Variable = dyn_cast<GlobalVariable>(Value))
          return spaceOf(*Variable) == Shared;
        return !isa<GlobalValue>(Value) &&
               any_of(Value->operands(), [&](const Use &Part) {
                 return HoldsShared(cast<llvm::Constant>(Part));
               });
      };
  for (GlobalVariable &Table : Function.getParent()->globals()) {
    if (!Table.hasInitializer() || !HoldsShared(Table.getInitializer()) ||
        !isUsedIn(Table, Function))
      continue;
    IRBuilder<> Builder(&*Function.getEntryBlock().begin());
    AllocaInst *Copy = Builder.CreateAlloca(Table.getValueType());
    Copy->setAlignment(
        std::max(Copy->getAlign(), Table.getAlign().valueOrOne()));
    replaceIn(Function, Table, Copy);
    Builder.CreateStore(Table.getInitializer(), Copy);
  }
}

void localizeSharedTables(Module &Code) {
  for (Function &Each : Code)
    if (!Each.isDeclaration())
      expandInitializers(Each);
}

/// "tile" for the variable `kernel(float*)::tile`.
static std::string variableName(const GlobalVariable &Variable) {
  std::string Full = demangle(Variable.getName());
  StringRef Name = StringRef(Full).substr(Full.rfind(':') + 1);
  Name.consume_front("__smfit_bytes_"); // See SharedObjects.h.
  return Name.str();
}

using Offsets = DenseMap<GlobalVariable *, uint64_t>;

static uint64_t place(ArrayRef<GlobalVariable *> Variables, uint64_t Gap,
                      Offsets &Placed) {
  uint64_t End = Gap;
  for (GlobalVariable *Each : Variables)
    if (!isDynamicShared(*Each)) {
      Storage Needed = storageOf(*Each);
      Placed[Each] = alignTo(End, std::max<uint64_t>(Needed.Align, 32));
      End = Placed[Each] + Needed.Size + Gap;
    }
  return alignTo(End, 128);
}

static void rewriteAddresses(Function &Function, const Offsets &Placed) {
  for (GlobalVariable *Each : variablesIn(Function, Shared)) {
    IRBuilder<> Builder(&*Function.getEntryBlock().begin());
    bool Dynamic = isDynamicShared(*Each);
    Value *Address =
        emitFixedLoad(Builder, Builder.getPtrTy(), emitBlock(Builder),
                      Dynamic ? offsetof(abi::Block, DynamicShared)
                              : offsetof(abi::Block, Shared));
    Address = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Address,
                                         Placed.lookup(Each));
    replaceIn(Function, *Each, Address);
  }
}

void placeSharedVariables(Module &Code, MutableArrayRef<KernelInfo> Kernels,
                          uint64_t Gap) {
  for (KernelInfo &Kernel : Kernels) {
    SetVector<GlobalVariable *> Variables = sharedVariables(*Kernel.Code);
    Offsets Placed;
    Kernel.DynamicSharedOffset = place(Variables.getArrayRef(), Gap, Placed);
    for (GlobalVariable *Each : Variables)
      if (Placed.contains(Each))
        Kernel.SharedVariables.push_back(
            {variableName(*Each), Placed[Each], storageOf(*Each).Size});
    rewriteAddresses(*Kernel.Code, Placed);
  }
  // These come first in each kernel that can reach them.
  Offsets Placed;
  place(calleeVariables(Code).getArrayRef(), Gap, Placed);
  for (Function &Each : Code)
    if (!isKernel(Each) && !Each.isDeclaration())
      rewriteAddresses(Each, Placed);
}

} // namespace smfit::lowering
