// The steps of lowerDevice, under the names of their files.

#pragma once

#include "tool/emulator/lowering/Ir.h"
#include "tool/emulator/lowering/Lower.h"
#include "transforms/target/SharedUsage.h"

namespace smfit::lowering {

/// What the passes learn about a kernel; see abi::Kernel.
struct KernelInfo {
  struct Slice {
    std::string Name;
    uint64_t Offset, Bytes;
  };
  struct Site {
    llvm::Function *Run;
    abi::SiteKind Kind;
    uint64_t Uniforms;
    std::string Where;
  };

  llvm::Function *Code;
  std::string Symbol, Mangled;
  SharedDemand Demand;
  std::vector<Site> Sites;
  std::vector<Slice> Parameters, SharedVariables;
  uint64_t Uniforms = 0, FrameBytes = 0, DynamicSharedOffset = 0;
  uint64_t SharedGrain = 4, LocalBytes = 0, MaxThreads = 0;
  bool Ordered = false;
  /// Local variables whose contents must survive a site.
  std::vector<llvm::AllocaInst *> Surviving;

  uint64_t parameterBytes() const {
    return Parameters.empty()
               ? 0
               : Parameters.back().Offset + Parameters.back().Bytes;
  }
};

// Adopt.cpp

void markKernels(llvm::Module &Code);

/// Makes \p Code a module for this machine, with one address space, in which no
/// GPU intrinsic or assembly is left.
void adopt(llvm::Module &Code);

/// Inlines everything that can be, and simplifies so little that each access
/// and each barrier is still one that the user wrote.
void flatten(llvm::Module &Code);

// Intrinsics.cpp

/// Replaces the built-in variables, the GPU's intrinsics, inline PTX and calls
/// to the C library. A call to anything else that is undefined becomes a stop.
void translateIntrinsics(llvm::Function &Function);

// Arithmetic.cpp

/// Defines division by zero, long shifts and large conversions as GPUs do.
void followGpuArithmetic(llvm::Function &Function);

// Placement.cpp

/// Makes each constant that holds shared addresses a local variable.
void localizeSharedTables(llvm::Module &Code);

/// Measures a flattened kernel.
KernelInfo describeKernel(llvm::Function &Kernel);

/// Turns shared variables into parts of Block::Shared.
void placeSharedVariables(llvm::Module &Code,
                          llvm::MutableArrayRef<KernelInfo> Kernels,
                          uint64_t Gap);

// TargetRules.cpp

/// The compiler's errors for calls to what the target lacks, before they are
/// inlined.
std::string findMissingFunctions(llvm::Module &Code, Arch Compute);

/// The compiler's errors for a flattened module.
std::string findBrokenLimits(llvm::Module &Code,
                             llvm::ArrayRef<KernelInfo> Kernels,
                             const LoweringSettings &Settings);

// Lockstep.cpp

/// Whether the result can depend on the order in which blocks run.
bool dependsOnBlockOrder(llvm::Function &Kernel);

/// Lets the runtime count the turns of loops that wait for another thread.
void watchWaitingLoops(llvm::Function &Function);

/// Adds a site wherever the lanes of a warp may talk through memory.
void addLockstepSites(llvm::Function &Kernel);

// Instrument.cpp

/// Calls the sanitizer before each access.
void instrumentAccesses(llvm::Function &Function);

/// Calls the sanitizer where a thread has left a barrier behind.
void instrumentBypasses(llvm::Function &Kernel);

// Unwritten.cpp

struct WatchedLoad {
  llvm::LoadInst *Load;
  /// Its abi::Access.
  llvm::GlobalVariable *Note;
};

/// Calls the sanitizer where a value from unwritten memory comes to matter.
void followUnwrittenValues(llvm::ArrayRef<WatchedLoad> Loads);

// Step.cpp

std::vector<llvm::AllocaInst *> findSurvivingLocals(llvm::Function &Kernel);

/// The arguments of a function that runs one thread up to its next site, and
/// returns that site.
enum StepArgument : unsigned {
  StepBlock,
  StepUniforms,
  /// Followed by the others of abi::Axis.
  StepThread,
  /// The thread's number within its frame.
  StepSlot = StepThread + static_cast<unsigned>(abi::AxisCount),
};

/// Replaces Kernel.Code by a function with those arguments.
void makeStep(KernelInfo &Kernel);

/// The running thread's part of the array at \p Offset in its frame.
llvm::Value *emitFrameAddress(llvm::IRBuilder<> &Builder, uint64_t Offset,
                              uint64_t Bytes);

/// Reserves an array in the frame, and returns its offset.
uint64_t reserveInFrame(KernelInfo &Kernel, uint64_t Bytes);

// Fission.cpp

/// The sites in the order of abi::Kernel::Sites, less the entry.
std::vector<llvm::CallInst *> sitesInOrder(llvm::Function &Kernel);

/// Replaces Kernel.Code by Kernel.Sites.
void cutAtSites(KernelInfo &Kernel);

// ThreadLoop.cpp

/// A value of a step that is the same in all threads, and its index in `Out`.
struct UniformResult {
  llvm::Value *Value;
  uint64_t Index;
};

/// Makes the abi::RunThreads that calls \p Step for each thread.
llvm::Function *makeThreadLoop(llvm::Function &Step,
                               llvm::ArrayRef<UniformResult> Results);

// Tables.cpp

std::vector<llvm::GlobalVariable *> deviceVariables(llvm::Module &Code);

/// Writes the abi::Module.
llvm::GlobalVariable *
writeTables(llvm::Module &Code, llvm::ArrayRef<KernelInfo> Kernels,
            llvm::ArrayRef<llvm::GlobalVariable *> Variables,
            const LoweringSettings &Settings);

} // namespace smfit::lowering
