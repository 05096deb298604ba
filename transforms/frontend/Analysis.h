// A whole project, read for each target, and read again after an edit.

#pragma once

#include "transforms/frontend/Sources.h"
#include "transforms/model/CompileCommand.h"
#include "transforms/model/Edition.h"
#include "transforms/model/Program.h"
#include "transforms/target/Toolkit.h"

#include <functional>
#include <memory>

namespace smfit {

class Guard;
class ParsedUnit;
class Preambles;
class UnitCache;
class UnitStore;

struct AnalysisSettings {
  std::set<Arch> Targets;
  const Toolkit *Release = nullptr;
  /// The user or a log named Release; it was not picked for the targets.
  bool IsReleaseStated = false;
  /// An installed toolkit's headers, for Thrust and its kin; may be empty.
  std::string LibraryHeaders;
  /// Told how many files are done, of how many; from one thread at a time.
  std::function<void(size_t, size_t)> Progress;
  /// Where parsed files are kept between runs; may be null.
  std::shared_ptr<UnitStore> Store;
  /// Around the work on each file and each rewrite; may be null.
  Guard *Watch = nullptr;
  Edition Forms = CurrentEdition;
};

/// What ptxas counted for a kernel.
struct Measurement {
  std::optional<uint64_t> Shared;
  std::optional<unsigned> Registers;
};

/// By target and mangled name.
using Measurements = std::map<std::pair<Arch, std::string>, Measurement>;

class Analysis {
public:
  /// Parses the files in parallel.
  Analysis(Sources Files, std::vector<CompileCommand> Commands,
           AnalysisSettings Settings);

  /// The project after a change. Only the units that it touches are parsed.
  Analysis withChanges(const FileContents &Changes,
                       std::span<const DefineChange> Defines = {}) const;
  /// The project under another build. A unit whose command differs only in its
  /// architecture flags is not parsed again.
  Analysis withCommands(std::vector<CompileCommand> Others) const;
  Analysis withTargets(std::set<Arch> Targets) const;
  Analysis withEdition(Edition Forms) const;

  /// Lets \p Figures override the counts, until a change touches the unit.
  void useMeasurements(const Measurements &Figures);

  const Sources &sources() const { return *Files; }
  const std::vector<CompileCommand> &commands() const { return Commands; }
  const AnalysisSettings &settings() const { return Settings; }
  /// One a target, oldest first.
  const std::vector<Program> &programs() const { return Programs; }
  const Program &program(Arch Target) const;
  const Unit &unit(size_t Index, Arch Target) const;

  /// The AST of a unit that has kernels; with no target, the host's view.
  std::unique_ptr<ParsedUnit> parse(size_t Index,
                                    std::optional<Arch> Target) const;

private:
  /// One unit for each target. Targets share a model that suits them all.
  using UnitViews = std::map<Arch, std::shared_ptr<const Unit>>;

  void completeViews(size_t Index, UnitCache &Cache);
  void complete();
  void noteLinks();

  std::shared_ptr<const Sources> Files;
  std::vector<CompileCommand> Commands;
  AnalysisSettings Settings;
  std::shared_ptr<Preambles> Precompiled;
  std::vector<UnitViews> Units;
  std::vector<Program> Programs;
};

} // namespace smfit
