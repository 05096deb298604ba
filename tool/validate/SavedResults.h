// Ties the results that a kit brought back to the trees as they are now.

#pragma once

#include "tool/validate/Validation.h"
#include "transforms/support/InputError.h"

#include <span>

namespace smfit {

/// The results are of this project, but of another port of it.
class OtherPort : public InputError {
public:
  using InputError::InputError;
};

/// Judges what kits brought back. The commands are those of the kits. Refuses
/// results that come from other sources.
Validation judgeResults(const ValidationRequest &Request,
                        std::span<const fs::path> Results);

} // namespace smfit
