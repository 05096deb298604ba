// The support headers as earlier editions wrote them. Saved results and ported
// projects hold those texts.

#pragma once

#include "transforms/model/Edition.h"

#include <string>

namespace smfit {

/// What \p Forms wrote for \p Text, which is today's text of a header.
std::string headerInEdition(std::string Text, Edition Forms);

} // namespace smfit
