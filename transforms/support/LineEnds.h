// To a compiler, a carriage return by itself ends a line too.

#pragma once

#include <string>

namespace smfit {

/// \p Text with a line feed for each of those. No offset changes.
inline std::string withLineFeeds(std::string Text) {
  for (size_t At = Text.find('\r'); At != std::string::npos;
       At = Text.find('\r', At + 1))
    if (Text[At + 1] != '\n')
      Text[At] = '\n';
  return Text;
}

} // namespace smfit
