// Makes of a kernel a function that runs one thread. Its parameters come from
// the block, and the local variables that outlive a site from a frame.

#include "tool/emulator/lowering/Backend.h"
#include "tool/emulator/lowering/Passes.h"
#include "tool/emulator/lowering/Spaces.h"

#include "llvm/Analysis/CFG.h"

using namespace llvm;

namespace smfit::lowering {

/// The instructions that a thread can reach from \p Starts.
static DenseSet<Instruction *> reachableFrom(ArrayRef<Instruction *> Starts) {
  DenseSet<Instruction *> Reached;
  SmallVector<Instruction *> Open(Starts);
  while (!Open.empty())
    for (Instruction *At = Open.pop_back_val(); At && Reached.insert(At).second;
         At = At->getNextNode())
      if (At->isTerminator())
        for (BasicBlock *Successor : successors(At))
          Open.push_back(&Successor->front());
  return Reached;
}

std::vector<AllocaInst *> findSurvivingLocals(Function &Kernel) {
  std::vector<CallInst *> Sites = callsTo(Kernel, SyncCall);
  std::vector<AllocaInst *> Locals = all<AllocaInst>(Kernel);
  erase_if(Locals, [&](AllocaInst *Variable) {
    if (Sites.empty() || !Variable->isStaticAlloca())
      return true;
    bool Escapes = false;
    std::vector<Instruction *> Uses = usesOfAddress(*Variable, Kernel, Escapes);
    DenseSet<Instruction *> AfterUse = reachableFrom(Uses);
    SmallVector<Instruction *> Crossed;
    copy_if(Sites, std::back_inserter(Crossed),
            [&](CallInst *Site) { return AfterUse.contains(Site); });
    DenseSet<Instruction *> AfterSite = reachableFrom(Crossed);
    return Crossed.empty() || (!Escapes && none_of(Uses, [&](Instruction *At) {
             return AfterSite.contains(At);
           }));
  });
  return Locals;
}

uint64_t reserveInFrame(KernelInfo &Kernel, uint64_t Bytes) {
  uint64_t Offset = Kernel.FrameBytes;
  // The extra cache line keeps the arrays out of each other's cache sets.
  Kernel.FrameBytes += Bytes * abi::ThreadsPerFrame + 64;
  return Offset;
}

Value *emitFrameAddress(IRBuilder<> &Builder, uint64_t Offset, uint64_t Bytes) {
  Function *Step = Builder.GetInsertBlock()->getParent();
  Value *Frame =
      emitFixedLoad(Builder, Builder.getPtrTy(), Step->getArg(StepBlock),
                    offsetof(abi::Block, Frames));
  return Builder.CreateInBoundsGEP(
      ArrayType::get(Builder.getInt8Ty(), Bytes),
      Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Frame, Offset),
      Step->getArg(StepSlot));
}

static Function *declareStep(const KernelInfo &Kernel) {
  IRBuilder<> Types(Kernel.Code->getContext());
  SmallVector<Type *> Arguments(StepThread, Types.getPtrTy());
  Arguments.append(abi::AxisCount, Types.getInt32Ty());
  Arguments.push_back(Types.getInt64Ty());
  Function *Step =
      Function::Create(FunctionType::get(Types.getInt32Ty(), Arguments, false),
                       GlobalValue::InternalLinkage, Kernel.Symbol + ".step",
                       Kernel.Code->getParent());
  Step->addDereferenceableParamAttr(StepBlock, sizeof(abi::Block) +
                                                   Kernel.parameterBytes());
  Step->addParamAttr(
      StepBlock,
      Attribute::getWithAlignment(Step->getContext(), Align::Of<abi::Block>()));
  Step->setDoesNotThrow();
  tuneForThisMachine(*Step);
  return Step;
}

static void bindPseudoCalls(Function &Step) {
  for (CallInst *Call : all<CallInst>(Step)) {
    if (callsDeviceCode(*Call)) {
      IRBuilder<> Builder(Call);
      for (unsigned Axis = 0; Axis < abi::AxisCount; ++Axis)
        Builder.CreateStore(
            Step.getArg(StepThread + Axis),
            Builder.CreateConstGEP1_64(
                Builder.getInt8Ty(), Step.getArg(StepBlock),
                offsetof(abi::Block, Thread) + Axis * sizeof(uint32_t)));
    }
    if (isCallTo(Call, BlockCall))
      Call->replaceAllUsesWith(Step.getArg(StepBlock));
    else if (isCallTo(Call, ThreadCall))
      Call->replaceAllUsesWith(Step.getArg(
          StepThread +
          cast<ConstantInt>(Call->getArgOperand(0))->getZExtValue()));
    else
      continue;
    Call->eraseFromParent();
  }
}

void makeStep(KernelInfo &Kernel) {
  Function *Old = Kernel.Code, *Step = declareStep(Kernel);
  Step->splice(Step->begin(), Old);
  IRBuilder<> Builder(&*Step->getEntryBlock().begin());
  for (auto [Given, Place] : zip(Old->args(), Kernel.Parameters)) {
    Value *Block = Step->getArg(StepBlock);
    uint64_t Offset = sizeof(abi::Block) + Place.Offset;
    Given.replaceAllUsesWith(
        Given.hasByValAttr()
            ? Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Block, Offset)
            : emitFixedLoad(Builder, Given.getType(), Block, Offset));
  }
  for (AllocaInst *Variable : Kernel.Surviving) {
    uint64_t Bytes =
        alignTo(*Variable->getAllocationSize(Step->getDataLayout()),
                Variable->getAlign());
    Variable->replaceAllUsesWith(
        emitFrameAddress(Builder, reserveInFrame(Kernel, Bytes), Bytes));
  }
  for (AllocaInst *Variable : std::exchange(Kernel.Surviving, {}))
    Variable->eraseFromParent();
  for (ReturnInst *End : all<ReturnInst>(*Step)) {
    Builder.SetInsertPoint(End);
    Builder.CreateRet(Builder.getInt32(abi::Finished));
    End->eraseFromParent();
  }
  bindPseudoCalls(*Step);
  Old->replaceAllUsesWith(llvm::Constant::getNullValue(Old->getType()));
  Old->eraseFromParent();
  Kernel.Code = Step;
}

} // namespace smfit::lowering
