// Moves the coldest arrays to global memory, one copy for each block:
//
//   __global__ void k(float *p) {      __global__ void k(smfit::Spill<1> s,
//                                                        float *p) {
//     __shared__ float a[N];             float (&a)[N] = s.array<float[N]>(0);
//
// Results are kept whatever the indices are: a block still has an array of its
// own with the same layout, and barriers order global memory as they do shared.
// Only a change of layout needs the indices, and is made where they are proved.

#include "transforms/frontend/Reach.h"
#include "transforms/rewrites/Cost.h"
#include "transforms/rewrites/Declarations.h"
#include "transforms/rewrites/Rewrites.h"
#include "transforms/rewrites/SpillLayout.h"
#include "transforms/rewrites/SpillMemory.h"
#include "transforms/rewrites/SpillStart.h"
#include "transforms/rewrites/SpillTail.h"
#include "transforms/support/Words.h"

namespace smfit {
namespace {

using namespace clang;

/// Up to this many groups, every choice among them is tried.
constexpr size_t MaxExhaustive = 10;

/// As a share of a kernel's time: each thread gives back its part of a lease by
/// a fence and an atomic, and the arrays keep their layout.
constexpr double LeaseShare = 0.25;

/// Arrays that move together or not at all.
struct Group {
  WrittenArrays Arrays;
  double Price = 0;
};

bool capturesByCopy(const Stmt *Code) {
  const auto *Lambda = dyn_cast<LambdaExpr>(Code);
  return Lambda && Lambda->getCaptureDefault() != LCD_ByRef;
}

void requireMovable(const KernelSource &Source, const WrittenArray &Array) {
  requireBindable(Source, Array);
  requireSameSizeOnHost(Source, Array);
  for (const auto &[In, Variable] : Array.Uses) {
    for (const Trace &Run : In->traces()) {
      auto Escape = Run.Escapes.find({Variable});
      if (Escape != Run.Escapes.end() && !Run.Unseen.empty())
        throw Refusal{In->locate(Run.Unseen[0].Where),
                      "the address of " + named(Array.Name) + " may reach " +
                          Run.Unseen[0].What};
      for (const VarDecl *Other : addressGroup(Run, *Variable, In->Arrays))
        if (!llvm::is_contained(In->Arrays, Other))
          throw Refusal{Array.Where, "one pointer reaches both " +
                                         named(Array.Name) +
                                         " and the dynamic array " +
                                         named(Other->getName())};
    }
    for (const FunctionDecl *Function : reachOf(*In->Function).Functions)
      forEachStmtOf(*Function, [&, In = In, Own = Variable](StmtPath Path) {
        if (isa<AsmStmt>(Path.back()) && In->traces()[0].Failure)
          throw Refusal{In->locate(Path.back()),
                        "the address of " + named(Array.Name) +
                            " may reach inline assembly"};
        if (const auto *Name = dyn_cast<DeclRefExpr>(Path.back());
            Name && Name->getDecl() == Own &&
            llvm::any_of(Path, capturesByCopy))
          throw Refusal{In->locate(Name),
                        "this lambda would copy " + named(Array.Name)};
        return true;
      });
  }
}

bool areBound(const WrittenArray &First, const WrittenArray &Second) {
  for (const auto &[In, Variable] : First.Uses)
    for (const Trace &Run : In->traces())
      if (addressGroup(Run, *Variable, In->Arrays).contains(Second.in(*In)))
        return true;
  return false;
}

std::vector<Group> groupsOf(const KernelSource &Source) {
  std::vector<Group> Groups;
  for (const WrittenArray &Array : Source.arrays()) {
    Group Joined;
    std::erase_if(Groups, [&](const Group &Each) {
      bool IsBound = llvm::any_of(
          Each.Arrays, [&](auto *Other) { return areBound(Array, *Other); });
      if (IsBound)
        llvm::append_range(Joined.Arrays, Each.Arrays);
      return IsBound;
    });
    Joined.Arrays.push_back(&Array);
    Groups.push_back(Joined);
  }
  return Groups;
}

bool fitsAfterMoving(const KernelSource &Source, const Group &Moved) {
  Storage Parameter = spillParameter(Moved.Arrays.size());
  return Source.fitsWithout(Moved.Arrays, {&Parameter, 1});
}

/// The cheapest union of groups without which the kernel fits.
std::optional<Group> coldest(const KernelSource &Source,
                             std::vector<Group> Groups) {
  std::ranges::stable_sort(Groups, {}, [](const Group &Each) {
    uint64_t Bytes = 1;
    for (const WrittenArray *Array : Each.Arrays)
      Bytes += Array->bytes();
    return Each.Price / static_cast<double>(Bytes);
  });
  std::vector<Group> Choices(1);
  for (const Group &Next : Groups) {
    size_t Earlier = Choices.size();
    for (size_t Index = Groups.size() > MaxExhaustive ? Earlier - 1 : 0;
         Index < Earlier; ++Index) {
      Group Larger = Choices[Index];
      llvm::append_range(Larger.Arrays, Next.Arrays);
      Larger.Price += Next.Price;
      Choices.push_back(Larger);
    }
  }
  std::ranges::stable_sort(Choices, {}, &Group::Price);
  for (Group &Choice : Choices)
    if (!Choice.Arrays.empty() && fitsAfterMoving(Source, Choice)) {
      std::ranges::sort(Choice.Arrays, {}, &WrittenArray::Where);
      return Choice;
    }
  return std::nullopt;
}

std::vector<Note> caveats(const KernelSource &Source, const Group &Moved) {
  std::vector<Note> Notes;
  Editor Files(Source.project().sources());
  for (const WrittenArray *Array : Moved.Arrays) {
    if (!sizeCode(Files, Source, *Array))
      Notes.push_back(
          {Array->Where,
           "the size of " + named(Array->Name) +
               " is written as a number beside "
               "the kernel; a build in which it is larger stops at a trap"});
    noteFloatAtomics(*Array, Notes);
  }
  return Notes;
}

/// For each array, its largest size in the instantiations that need no spill.
/// Empty if there is none, or if smfit::Kept cannot hold the arrays.
std::vector<uint64_t> roomsFor(const KernelSource &Source, const Group &Moved) {
  std::set<std::string> TooLarge;
  for (const Instance &In : Source.instances()) {
    Kernel With = *In.Model;
    With.MeasuredShared.reset();
    With.Parameters.push_back(spillParameter(Moved.Arrays.size()));
    for (SharedArray &Each : With.Arrays)
      Each.Element.Align = std::max<uint64_t>(Each.Element.Align, 16);
    if (!sharedFits(With, *In.Limits) || !sharedFits(*In.Model, *In.Limits))
      TooLarge.insert(With.Mangled);
  }
  std::vector<uint64_t> Rooms;
  for (const WrittenArray *Array : Moved.Arrays) {
    uint64_t Room = 0;
    for (const auto &[In, Variable] : Array->Uses) {
      if (hasLocalType(*Variable) ||
          Variable->getDeclContext() != In->Function ||
          Variable->getASTContext().getDeclAlign(Variable).getQuantity() > 16)
        return {};
      if (!TooLarge.contains(In->Model->Mangled))
        Room = std::max<uint64_t>(Room, sizeInBytes(*Variable));
    }
    if (Room == 0)
      return {};
    Rooms.push_back(Room);
  }
  return Rooms;
}

double priceOf(const KernelSource &Source, const WrittenArray &Array) {
  Editor Files(Source.project().sources());
  const VarDecl *Own = Array.in(Source.worst());
  return Own ? priceOfMoving(Source.worst(), *Own,
                             betterLayout(Files, Source, Array).has_value())
             : 0;
}

/// The array that gains most by keeping its start, and what that saves.
std::pair<Remains, double> bestDivision(const KernelSource &Source,
                                        const Group &Moved) {
  Remains Stays{.Head = spareBytes(Source, Moved.Arrays,
                                   spillParameter(Moved.Arrays.size()))};
  double Most = 0;
  for (const WrittenArray *Array : Moved.Arrays)
    if (const VarDecl *Own = Array->in(Source.worst()))
      if (double Saved = priceOf(Source, *Array) -
                         priceOfDividing(Source.worst(), *Own, Stays.Head);
          Stays.Head > 0 && Saved > Most && isDivisible(Source, *Array))
        std::tie(Stays.Divided, Most) = std::pair(Array, Saved);
  return {Stays, Most};
}

/// Whether some instance of \p Array passes \p Head, by a sixteenth at most.
bool barelyMisses(const WrittenArray &Array, uint64_t Head) {
  return llvm::any_of(llvm::make_second_range(Array.Uses),
                      [&](const VarDecl *Variable) {
                        uint64_t Bytes = sizeInBytes(*Variable);
                        return Bytes > Head && Bytes - Head <= Bytes / 16;
                      });
}

bool holdsStructs(const WrittenArray &Array) {
  return llvm::any_of(
      llvm::make_second_range(Array.Uses), [](const VarDecl *Variable) {
        return Variable->getType()->getBaseElementTypeUnsafe()->isRecordType();
      });
}

/// The share of the instances that fit as they are.
double fittingShare(const KernelSource &Source) {
  auto Count = llvm::count_if(Source.instances(), [](const Instance &In) {
    return sharedFits(*In.Model, *In.Limits);
  });
  return static_cast<double>(Count) /
         static_cast<double>(Source.instances().size());
}

Candidate move(const KernelSource &Source, const Group &Moved,
               const Remains &Stays, double Price) {
  Candidate Made;
  try {
    Made = spillToScratch(Source, Moved.Arrays, Stays);
  } catch (const Refusal &Why) {
    if (!Stays.Rooms.empty())
      throw;
    // No launcher would test the block for uses of the start.
    Made = spillToPool(Source, Moved.Arrays,
                       {.Divided = Stays.Divided, .Head = Stays.Head}, Why);
    if (Source.project().settings().Forms > Edition::First)
      Made.Slowdown = LeaseShare;
  }
  llvm::append_range(Made.Notes, caveats(Source, Moved));
  Made.Slowdown += Price / threadPrice(Source.worst()) + LaunchShare;
  return Made;
}

/// Throws Refusal if no arrays will do.
Group chooseArrays(const KernelSource &Source) {
  std::vector<Group> Movable;
  std::optional<Refusal> Stuck;
  uint64_t StuckBytes = 0;
  for (Group &Each : groupsOf(Source)) {
    uint64_t Bytes = 0;
    for (const WrittenArray *Array : Each.Arrays)
      Bytes += Array->bytes();
    try {
      for (const WrittenArray *Array : Each.Arrays) {
        requireMovable(Source, *Array);
        Each.Price += 1 + priceOf(Source, *Array);
      }
      Movable.push_back(Each);
    } catch (const Refusal &Why) {
      if (Bytes > StuckBytes)
        std::tie(Stuck, StuckBytes) = std::pair(Why, Bytes);
    }
  }
  if (std::optional<Group> Moved = coldest(Source, Movable))
    return *Moved;
  throw Stuck.value_or(Refusal{
      Source.where(), "it would not fit even without its static arrays"});
}

/// Leaves the instantiations that fit in shared memory, if that can be done.
Candidates moveWhereNeeded(const KernelSource &Source, const Group &Moved) {
  std::vector<uint64_t> Rooms = roomsFor(Source, Moved);
  if (Rooms.empty())
    return {};
  try {
    return {move(Source, Moved, {.Rooms = Rooms},
                 Moved.Price * (1 - fittingShare(Source)))};
  } catch (const Refusal &) {
    return {};
  }
}

} // namespace

Candidates proposeSpill(const KernelSource &Source) {
  Group Moved = chooseArrays(Source);
  Candidates Found = moveWhereNeeded(Source, Moved);
  Found.push_back(move(Source, Moved, {}, Moved.Price));
  if (fittingShare(Source) > 0)
    Found.back().Notes.push_back(
        {Source.where(), "instantiations and targets where it fitted now use "
                         "global memory too"});
  return Found;
}

Candidates proposeTailSpill(const KernelSource &Source) {
  try {
    Group Moved = chooseArrays(Source);
    auto [Stays, Saved] = bestDivision(Source, Moved);
    if (!Stays.Divided)
      return {};
    Stays.Start = usesOfStart(Source, *Stays.Divided, Stays.Head);
    // Of a lone array, the instances that fitted lose little or nothing.
    double Spared = Moved.Arrays.size() == 1 ? fittingShare(Source) : 0;
    Candidate Made =
        move(Source, Moved, Stays, (Moved.Price - Saved) * (1 - Spared));
    Made.NeedsTiming = !barelyMisses(*Stays.Divided, Stays.Head) ||
                       holdsStructs(*Stays.Divided);
    if (fittingShare(Source) > 0)
      Made.Notes.push_back(
          {Source.where(),
           "instantiations and targets where it fitted also keep at most " +
               std::to_string(Stays.Head) + " bytes of " +
               namesOf(Moved.Arrays) + " in shared memory"});
    return {Made};
  } catch (const Refusal &) {
    return {};
  }
}

} // namespace smfit
