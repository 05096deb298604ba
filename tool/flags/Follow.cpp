// Follows flags through the variables of one file, down every branch.

#include "tool/flags/Guards.h"
#include "tool/flags/Survey.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace smfit {

/// Every conditional doubles the values that a variable may have. Beyond this
/// many, only those are followed that hold a flag which the shorter ones lack.
static constexpr size_t MostAlternatives = 16;
/// A flag in a list is also sorted and pruned with it.
static constexpr uint64_t StepsPerCopy = 10;

/// Shortest first, so that what is added to one serves those that extend it.
static void sortLists(std::vector<FlagList> &Lists) {
  llvm::sort(Lists, [](const FlagList &Left, const FlagList &Right) {
    return std::pair(Left.size(), Left) < std::pair(Right.size(), Right);
  });
  Lists.erase(llvm::unique(Lists), Lists.end());
}

static std::vector<FlagList> pruned(std::vector<FlagList> Lists) {
  sortLists(Lists);
  std::vector<FlagList> Kept;
  std::set<const Flag *> Covered;
  for (FlagList &Each : Lists) {
    size_t Known = Covered.size();
    Covered.insert(Each.begin(), Each.end());
    if (Kept.size() < MostAlternatives || Covered.size() > Known)
      Kept.push_back(std::move(Each));
  }
  return Kept;
}

static std::vector<FlagList> combine(const std::vector<FlagList> &Heads,
                                     const std::vector<FlagList> &Tails,
                                     Effort &Work) {
  std::vector<FlagList> Result;
  for (const FlagList &Tail : Tails)
    for (FlagList Joined : Heads) {
      Work.spend(StepsPerCopy * (1 + Joined.size() + Tail.size()));
      llvm::SmallPtrSet<const Flag *, 16> Known(Joined.begin(), Joined.end());
      for (const Flag *Each : Tail)
        if (!Known.contains(Each))
          Joined.push_back(Each);
      Result.push_back(std::move(Joined));
    }
  return pruned(std::move(Result));
}

static bool isReadElsewhere(const std::string &Name, const BuildFile &Home,
                            std::span<const BuildFile> Files) {
  return llvm::any_of(Files, [&](const BuildFile &File) {
    return &File != &Home && llvm::any_of(File.Body, [&](const Statement &In) {
      return In.reads(Name);
    });
  });
}

std::vector<Compilation> Survey::follow(const BuildFile &File) const {
  std::multimap<const Word *, const Flag *> Starts;
  for (const Flag &Each : Flags)
    if (Each.Words.File == &File)
      Starts.emplace(Each.Words.First, &Each);
  if (Starts.empty())
    return {};

  Effort Work(File.Path);
  // What reaches a command, or a variable that nothing here reads.
  std::vector<FlagList> Ends;
  std::map<std::string, std::vector<FlagList>> Values;
  std::set<std::string> Unread;
  // What the last statement's variable holds if that statement is reached, and
  // if it is not.
  std::vector<FlagList> Reached, Skipped;
  for (const Statement &In : File.Body) {
    std::vector<FlagList> Value = {{}};
    bool Extends = In.Kind == Statement::Append || In.reads(In.Variable);
    // The lines of one block are taken together or not at all.
    bool Continues = In.Conditional && Extends &&
                     In.Kind != Statement::Command && continuesBlock(File, In);
    if (Continues)
      Values[In.Variable] = Reached;
    auto Read = [&](const std::string &Name) {
      if (auto Known = Values.find(Name); Known != Values.end())
        Value = combine(Value, Known->second, Work);
      Unread.erase(Name);
    };
    if (In.Kind == Statement::Append)
      Read(In.Variable);
    for (const Word &Each : In.Words) {
      llvm::for_each(Each.References, Read);
      if (auto Start = Starts.find(&Each); Start != Starts.end())
        Value = combine(Value, {{Start->second}}, Work);
    }
    if (In.Kind == Statement::Command) {
      llvm::append_range(Ends, Value);
      continue;
    }
    std::vector<FlagList> &Held = Values[In.Variable];
    if (Continues)
      Held = Skipped;
    else if (!In.Conditional ||
             (Extends && Release && isTakenBy(*Release, File, In)))
      Held.clear();
    else if (Held.empty() && Extends)
      Held.emplace_back();
    for (const FlagList &Each : Held)
      Work.spend(StepsPerCopy * Each.size());
    Skipped = Held;
    Reached = Value;
    llvm::append_range(Held, Value);
    Held = pruned(std::move(Held));
    Unread.insert(In.Variable);
  }
  // GENCODE_SM30 and its kin are on offer, and count only if they are taken.
  for (const std::string &Name : Unread)
    if (!architectureInName(Name) || isReadElsewhere(Name, File, Files))
      llvm::append_range(Ends, Values[Name]);

  sortLists(Ends);
  std::vector<Compilation> Units;
  for (const FlagList &Passed : Ends)
    if (!Passed.empty())
      llvm::append_range(Units, withValues(Passed, std::nullopt, Work));
  return Units;
}

} // namespace smfit
