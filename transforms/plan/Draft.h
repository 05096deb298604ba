// The project after some rewrites, parsed and checked again. Drafts form a tree
// that is grown on demand and kept, so that a second plan parses only what is
// new.

#pragma once

#include "transforms/model/Diagnosis.h"
#include "transforms/model/Plan.h"
#include "transforms/rewrites/Launch.h"
#include "transforms/rewrites/Polyfill.h"

namespace smfit {

/// Names a kernel as it is written, across edits that move it or change its
/// parameters.
struct KernelId {
  std::string File;
  std::string Name;
  /// Among the overloads in that file.
  size_t Ordinal = 0;

  auto operator<=>(const KernelId &) const = default;
};

/// A rewrite that this version has.
struct Remedy {
  Rewrite Kind;
  Candidates (*Propose)(const KernelSource &);
  std::set<Rule> Cures;
  /// The errors that it may give the kernel, for a later rewrite to cure.
  std::set<Rule> MayAdd = {};
  /// It gains only speed, so a reference port and a dead kernel do without.
  bool IsRefinement = false;
};

class Draft {
public:
  struct Move {
    Step Made;
    double Slowdown = 0;
    bool NeedsTiming = false;
    size_t PatchBytes = 0;
    std::unique_ptr<Draft> To;
  };
  struct Moves {
    std::vector<Move> Possible;
    std::vector<Refused> Refusals;
  };

  explicit Draft(Analysis Project);

  const Analysis &project() const { return Project; }
  const FileContents &changes() const { return Changes; }
  /// The rules by which each kernel that does not fit has an error.
  const std::map<KernelId, std::set<Rule>> &errors() const { return Errors; }
  std::set<Rule> errorsOf(const KernelId &Id) const;
  /// Its errors, and the rules by which a launch of it may fail.
  std::set<Rule> needsOf(const KernelId &Id, Wariness Level) const;
  /// The findings about its registers that rest on a build log.
  std::vector<const Finding *> measuredOverflows(const KernelId &Id) const;
  bool isDead(const KernelId &Id) const;
  std::set<KernelId> kernels() const;
  /// Its instantiations on the oldest target, in a fixed order.
  std::vector<const CheckedKernel *> instancesOf(const KernelId &Id) const;

  /// The candidates that parse, add no error, and bring \p Id nearer to
  /// fitting.
  Moves &movesFor(const KernelId &Id, const Remedy &With);
  /// At most one move, which adds `__launch_bounds__`. \p Original has the
  /// launches as they were written.
  Moves &boundsFor(const KernelId &Id, Draft &Original);
  /// At most one move, which changes the project as a whole. It may take a
  /// kernel's shared memory over the limit.
  Moves &projectMove(Rewrite Kind, ProjectRewrite Propose);
  /// Frees the syntax trees that were parsed to find moves.
  void forgetSyntax() { Open.reset(); }

private:
  struct LineShift {
    std::string File;
    /// Lines after this one, as they were, have moved by Lines.
    unsigned Line = 0;
    int Lines = 0;
  };

  KernelId idOf(const Kernel &Entry) const;
  const KernelSource &sourceOf(const KernelId &Id);
  /// Throws Refusal if \p Work has crashed or hung.
  void guard(std::string_view What, const Location &Where,
             const std::function<void()> &Work) const;
  /// A kernel that a rewrite adds has the name of its origin, and a suffix.
  OtherBuilds otherBuildsFor(KernelId Id);
  void addConstantErrors();
  Move makeMove(const KernelId &Id, const Remedy &With,
                const Candidate &Change) const;
  Move moveTo(std::unique_ptr<Draft> Next, Step Made,
              const Candidate &Change) const;
  void requireNoHarm(const Draft &Next, const Location &Where,
                     const std::set<Rule> &Curable) const;
  Location inOriginal(Location Where) const;

  Analysis Project;
  Diagnosis Found;
  std::map<KernelId, std::set<Rule>> Errors;
  FileContents Changes;
  /// For each step so far, in the order of the file.
  std::vector<std::vector<LineShift>> Shifts;

  std::map<std::pair<KernelId, const Remedy *>, Moves> Known;
  std::map<ProjectRewrite, Moves> KnownForProject;
  std::unique_ptr<KernelSource> Open;
};

} // namespace smfit
