// Fitting is not launching: a block also has to find its registers. smfit
// cannot count those, so where the build's cap allows too many it tells ptxas
// the block:
//
//   __global__ void k(...)     __global__ void __launch_bounds__(X * Y) k(...)

#include "transforms/frontend/Syntax.h"
#include "transforms/rewrites/Mentions.h"
#include "transforms/rewrites/Rewrites.h"

namespace smfit {

static bool mayRunOutOfRegisters(const Instance &In) {
  const Kernel &Entry = *In.Model;
  unsigned Most = In.Limits->MaxThreadsPerBlock;
  unsigned Cap = std::min(Entry.MaxRegisters.value_or(UINT_MAX),
                          In.Limits->RegistersPerThread);
  return !Entry.LaunchBound &&
         llvm::any_of(Entry.Launches, [&](const Launch &Site) {
           int64_t Threads = threadsPerBlock(Site).value_or(Most);
           return Threads > 0 && Threads <= Most &&
                  registerBudget(*In.Limits, Threads) < Cap;
         });
}

/// Whether the kernel's head can name \p Each: it is declared above, in the
/// same file or in a header, or by the build.
static bool isVisible(const Constant &Each, const KernelSource &Source) {
  if (!Each.IsGlobal)
    return false;
  if (Each.Where.File == Source.where().File)
    return Each.Where.Line < Source.where().Line;
  return Each.Where.File.empty() ||
         Source.worst().Model->Constants.contains(Each);
}

/// Whether another configuration may size a launch otherwise: there is an #if
/// between it and the end of the function before.
static bool followsConditionals(Editor &Files, const Location &Where) {
  const SourceFile &File = Files.file(Where.File);
  size_t Offset = 0;
  for (unsigned Line = 1; Line < Where.Line; ++Line)
    Offset = File.Text.find('\n', Offset) + 1;
  size_t Start = File.Text.rfind("\n}", Offset);
  return File.hasConditionals(Start == std::string::npos ? 0 : Start, Offset);
}

/// The threads of the largest block, by name if every launch has the same.
static std::optional<std::string> threadsCode(Editor &Files,
                                              const KernelSource &Source) {
  std::set<std::string> Spellings;
  int64_t Most = 0;
  for (const Instance &In : Source.instances()) {
    if (!largestBlock(*In.Model))
      return std::nullopt;
    for (const Launch &Site : In.Model->Launches) {
      auto IsConfigured = [&](const Location &Where) {
        return followsConditionals(Files, Where);
      };
      if (IsConfigured(Site.Where) || llvm::any_of(Site.Calls, IsConfigured))
        return std::nullopt;
      Most = std::max(Most, *threadsPerBlock(Site));
      Formula Threads = Site.Block[0];
      for (const Formula &Side : llvm::drop_begin(Site.Block))
        if (Side != Formula::number(1))
          Threads = {.Kind = Formula::Op::Multiply,
                     .Operands = {Threads, Side}};
      std::set<Constant> Visible = constantsOf(Threads);
      std::erase_if(Visible, [&](const Constant &Each) {
        return !isVisible(Each, Source);
      });
      Spellings.insert(spell(Threads, Visible));
    }
  }
  return Spellings.size() == 1 ? *Spellings.begin() : std::to_string(Most);
}

std::optional<Candidate> boundRegisters(const KernelSource &Source,
                                        const OtherBuilds &Others) {
  if (llvm::none_of(Source.instances(), mayRunOutOfRegisters))
    return std::nullopt;
  Editor Edits(Source.project().sources());
  std::vector<Mention> Mentions = mentionsOf(Edits, Source);
  const Mention &Own = definitionIn(Mentions, Source);
  const SourceFile &File = *Own.File;
  size_t Name = Own.Name;
  while (File.Tokens[Name - 1].Text == "::")
    Name -= 2;

  std::optional<std::string> Threads = threadsCode(Edits, Source);
  if (!Threads || Others.LaunchMore ||
      !unbuiltLaunches(Mentions, Source).empty())
    Threads = Others.Threads;
  if (Threads) {
    Edits.insert(File, File.Tokens[Name].Offset,
                 "__launch_bounds__(" + *Threads + ") ");
    return Edits.finish("__launch_bounds__(" + *Threads + ")");
  }
  // Some launch is not known, so every block that a GPU takes must still run.
  std::string Largest = "SMFIT_LARGEST_BLOCK";
  Edits.include(File, File.Tokens[Name].Offset, "smfit_bounds.h");
  Edits.insert(File, File.Tokens[Name].Offset,
               "__launch_bounds__(" + Largest + ") ");
  return Edits.finish("__launch_bounds__(" + Largest + ")");
}

} // namespace smfit
