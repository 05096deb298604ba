// What a rewrite returns: edits as data, or a refusal.

#pragma once

#include "transforms/model/Edit.h"
#include "transforms/model/Finding.h"
#include "transforms/model/Formula.h"
#include "transforms/model/Rewrite.h"

namespace smfit {

/// Thrown where a rewrite does not apply. The reason completes "refused: ".
struct Refusal {
  Location Where;
  std::string Reason;
};

struct Candidate {
  /// Starts with a verb: "moves 'a' to global memory".
  std::string Summary;
  /// What the proof lacks; empty if results are kept for every input.
  std::string Doubt;
  /// What the user should know besides.
  std::vector<Note> Notes;

  std::vector<Edit> Edits;
  FileContents NewFiles;
  std::vector<DefineChange> Defines;
  /// Constants that it changes, and with them every kernel that uses one.
  ConstantValues Constants;

  /// What it adds to the kernel's time, as a share of that time; see Cost.h.
  double Slowdown = 0;
  /// GPUs differ too much on it for Slowdown to decide; only --tune takes it.
  bool NeedsTiming = false;
};

} // namespace smfit
