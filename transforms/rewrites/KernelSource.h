// A kernel as it is written, with everything that is compiled from that text.
// An edit of the text must be right for all of it.

#pragma once

#include "transforms/analysis/Arrays.h"
#include "transforms/frontend/Analysis.h"

#include <deque>

namespace smfit {

class KernelSource;
class MacroWords;
struct WrittenArray;

/// One instantiation, in one translation unit, for one target.
struct Instance {
  const KernelSource *Source = nullptr;
  const Kernel *Model = nullptr;
  const Capability *Limits = nullptr;
  size_t Unit = 0;
  const ParsedUnit *Parsed = nullptr;
  const clang::FunctionDecl *Function = nullptr;
  /// The static shared variables that it reaches in its unit.
  ArrayList Arrays;

  /// One for each shape of block that it is launched with; one of any shape if
  /// these are not all known. Made at the first call.
  const std::vector<Trace> &traces() const;
  /// Of the kernel if \p Where is null.
  Location locate(const clang::Stmt *Where) const;
  /// Its model without \p Gone, and with \p Parameters in front of its own.
  Kernel without(std::span<const WrittenArray *const> Gone,
                 std::span<const Storage> Parameters) const;

  mutable std::vector<Trace> Traces;
};

/// A shared variable as it is written.
struct WrittenArray {
  std::string Name;
  Location Where;
  /// What it is in each instance that reaches it.
  std::vector<std::pair<const Instance *, const clang::VarDecl *>> Uses;

  /// Its largest size.
  uint64_t bytes() const;
  /// Null if \p In does not reach it.
  const clang::VarDecl *in(const Instance &In) const;
};

class KernelSource {
public:
  /// \p Where is a Kernel::Where of \p Project. What \p Sibling, a kernel of
  /// the same project, has parsed is not parsed again.
  KernelSource(const Analysis &Project, Location Where,
               const KernelSource *Sibling = nullptr);
  ~KernelSource();
  KernelSource(const KernelSource &) = delete;
  KernelSource &operator=(const KernelSource &) = delete;

  const Analysis &project() const { return Project; }
  const Location &where() const { return Where; }
  /// The identifier alone.
  std::string name() const;
  const std::deque<Instance> &instances() const { return Instances; }
  /// The one that is furthest over its limit.
  const Instance &worst() const;
  /// The definition that the text holds, in the unit of worst(): for a
  /// template, its pattern.
  const clang::FunctionDecl &written() const;
  /// In the order of their declarations.
  const std::vector<WrittenArray> &arrays() const { return Arrays; }

  /// Those of the units that hold it; read at the first call.
  const MacroWords &macros() const;
  /// The host compiler's view of a unit; parsed at the first call.
  const ParsedUnit &hostView(size_t Unit) const;

  /// Whether every instance fits as Instance::without gives it.
  bool fitsWithout(std::span<const WrittenArray *const> Gone,
                   std::span<const Storage> Parameters = {}) const;

private:
  void addInstances(const Kernel &Entry, const Capability &Limits);

  const Analysis &Project;
  Location Where;
  std::map<const Unit *, std::shared_ptr<ParsedUnit>> Parsed;
  mutable std::map<size_t, std::shared_ptr<ParsedUnit>> HostViews;
  mutable std::unique_ptr<MacroWords> Macros;
  std::deque<Instance> Instances;
  std::vector<WrittenArray> Arrays;
};

std::vector<const WrittenArray *> largestFirst(const KernelSource &Source);

} // namespace smfit
