#include "tool/emulator/lowering/Spaces.h"

#include "tool/emulator/lowering/Ir.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace smfit::lowering {

Space spaceOf(const GlobalVariable &Variable) {
  unsigned Home = Global;
  if (Variable.hasAttribute("smfit-space"))
    Variable.getAttribute("smfit-space")
        .getValueAsString()
        .getAsInteger(10, Home);
  return static_cast<Space>(Home);
}

void setSpace(GlobalVariable &Variable, Space Home) {
  Variable.addAttribute("smfit-space", std::to_string(Home));
}

bool isDynamicShared(const GlobalVariable &Variable) {
  return Variable.hasAttribute("smfit-dynamic");
}

void markDynamicShared(GlobalVariable &Variable) {
  Variable.addAttribute("smfit-dynamic");
}

std::vector<GlobalVariable *> variablesIn(Function &Function, Space Home) {
  std::vector<GlobalVariable *> Found;
  for (GlobalVariable &Each : Function.getParent()->globals())
    if (spaceOf(Each) == Home && isUsedIn(Each, Function))
      Found.push_back(&Each);
  return Found;
}

static unsigned spacesOf(const Value *Object) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(Object))
    return spaceOf(*Variable);
  if (isa<AllocaInst>(Object))
    return Local;
  if (isa<ConstantPointerNull, UndefValue>(Object))
    return 0;
  if (isCallTo(Object, BlockCall))
    return Runtime;
  if (const auto *Given = dyn_cast<Argument>(Object);
      Given && isKernel(*Given->getParent()))
    return Given->hasByValAttr() ? Parameter : Global;
  if (const auto *Load = dyn_cast<LoadInst>(Object)) {
    const Value *Holder = getUnderlyingObject(Load->getPointerOperand(), 0);
    // Only the host writes these, and it knows no other addresses.
    if (!isa<LoadInst>(Holder) && (spacesOf(Holder) & (Parameter | ReadOnly)))
      return Global;
  }
  return Unknown;
}

std::vector<Touch> touchesIn(Function &Function) {
  std::vector<Touch> Touches;
  auto Add = [&](Instruction &At, unsigned Operand, Value *Bytes,
                 MaybeAlign Alignment, bool Reads, bool Writes) {
    Touch Made{&At,   &At.getOperandUse(Operand),
               Bytes, Alignment.valueOrOne(),
               Reads, Writes,
               0};
    getUnderlyingObjects(Made.Pointer->get(), Made.Objects, nullptr, 0);
    for (const Value *Object : Made.Objects)
      Made.Spaces |= spacesOf(Object);
    if (!Made.Spaces)
      Made.Spaces = Unknown;
    Touches.push_back(std::move(Made));
  };
  auto SizeOf = [&](Value *Moved) {
    return ConstantInt::get(
        Type::getInt64Ty(Function.getContext()),
        Function.getDataLayout().getTypeStoreSize(Moved->getType()));
  };

  for (Instruction &At : instructions(Function)) {
    if (auto *Load = dyn_cast<LoadInst>(&At))
      Add(At, 0, SizeOf(Load), Load->getAlign(), true, false);
    else if (auto *Store = dyn_cast<StoreInst>(&At))
      Add(At, 1, SizeOf(Store->getValueOperand()), Store->getAlign(), false,
          true);
    else if (auto *Update = dyn_cast<AtomicRMWInst>(&At))
      Add(At, 0, SizeOf(Update), Update->getAlign(),
          !Update->use_empty() || Update->getOperation() != AtomicRMWInst::Xchg,
          true);
    else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&At))
      Add(At, 0, SizeOf(Swap->getNewValOperand()), Swap->getAlign(), true,
          true);
    if (auto *Copy = dyn_cast<MemTransferInst>(&At))
      Add(At, 1, Copy->getLength(), Copy->getSourceAlign(), true, false);
    if (auto *Fill = dyn_cast<MemIntrinsic>(&At))
      Add(At, 0, Fill->getLength(), Fill->getDestAlign(), false, true);
  }
  return Touches;
}

/// Whether \p Address is only accessed or compared by its user.
static bool staysPut(const Use &Address) {
  const User *By = Address.getUser();
  if (isa<StoreInst>(By))
    return Address.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(By))
    return Address.getOperandNo() == 0;
  // The difference of two pointers is no address.
  if (isa<PtrToIntOperator>(By))
    return all_of(By->users(), [](const User *Difference) {
      return Operator::getOpcode(Difference) == Instruction::Sub &&
             all_of(Difference->operands(), IsaPred<PtrToIntOperator>);
    });
  // The runtime and the C library keep no pointers.
  if (const auto *Call = dyn_cast<CallInst>(By))
    return !callsDeviceCode(*Call);
  return isa<LoadInst, ICmpInst>(By);
}

std::vector<Instruction *> usesOfAddress(Value &Object, Function &Within,
                                         bool &Escapes) {
  std::vector<Instruction *> Uses;
  SetVector<Value *> Addresses;
  Addresses.insert(&Object);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (Use &Each : Addresses[Next]->uses()) {
      User *By = Each.getUser();
      auto *At = dyn_cast<Instruction>(By);
      if (At ? At->getFunction() != &Within : !isUsedIn(*By, Within))
        continue;
      if (At)
        Uses.push_back(At);
      if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(By))
        Addresses.insert(By);
      else if (!staysPut(Each))
        Escapes = true;
    }
  return Uses;
}

void tagSpaces(Function &Kernel) {
  for (const Touch &Each : touchesIn(Kernel)) {
    auto *Load = dyn_cast<LoadInst>(Each.At);
    if (!Load && !isa<StoreInst>(Each.At))
      continue;
    const auto *Variable = Each.Objects.size() == 1
                               ? dyn_cast<GlobalVariable>(Each.Objects.front())
                               : nullptr;
    if (Load && !(Each.Spaces & ~(Parameter | ReadOnly)))
      markFixed(*Load);
    else if (Each.Spaces == Global)
      tagMemory(*Each.At, {"user", "global"});
    else if (Each.Spaces == Local)
      tagMemory(*Each.At, {"user", "local"});
    else if (Each.Spaces == Shared && Variable && !isDynamicShared(*Variable))
      tagMemory(*Each.At, {"user", "shared", Variable->getName()});
    else if (Each.Spaces == Shared)
      tagMemory(*Each.At, {"user", "shared"});
    else if (Each.Spaces != Runtime)
      tagMemory(*Each.At, {"user"});
  }
}

} // namespace smfit::lowering
