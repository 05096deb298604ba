// What a validation is asked to do.

#pragma once

#include "tool/system/Files.h"
#include "transforms/model/Edit.h"
#include "transforms/target/Toolkit.h"

#include <optional>

namespace smfit {

/// A tree, with edits laid over its copy.
struct Variant {
  fs::path Root;
  FileContents Changes;
};

enum class Role { Original, Reference, Ported };

/// "original", "reference" or "ported".
std::string roleName(Role Which);

struct ValidationRequest {
  Variant Original;
  Variant Ported;
  /// The plainest proved port, for machines where the original does not work.
  std::optional<Variant> Reference;
  /// Whose limits the ports run under.
  std::optional<Arch> Target;
  /// What the CPU back end stands in for; null for the newest that suits.
  const Toolkit *Release = nullptr;
  std::optional<std::string> Build;
  std::vector<std::string> Runs;
  std::vector<std::string> Compare;
  std::vector<std::string> Ignore;
  std::optional<double> Tolerance;
  /// On the CPU, a fault that the original lacks counts as a difference.
  bool Sanitize = false;
  /// Seconds for each build and each run.
  std::optional<unsigned> TimeLimit;
  /// Megabytes that each build and each run may leave in the results.
  std::optional<unsigned> OutputLimit;

  /// Null for a reference that is not there.
  const Variant *variant(Role Which) const;
};

/// Throws InputError for a missing tree, or a pattern that cannot work.
void checkRequest(const ValidationRequest &Request);

} // namespace smfit
