// Keeps a crash or a hang in one piece of work from costing the others.

#pragma once

#include <functional>
#include <optional>
#include <string>

namespace smfit {

class Guard {
public:
  virtual ~Guard() = default;

  /// Does \p Work, or says why not: that work of this \p Name has crashed or
  /// hung. Several threads call it at once, but \p Work must not call it.
  virtual std::optional<std::string> run(const std::string &Name,
                                         const std::function<void()> &Work) = 0;
  /// Tells that the calling thread's work has moved on to another file, for
  /// which it gets the whole time limit again.
  virtual void nextFile() = 0;
};

/// \p With may be null.
inline std::optional<std::string> guarded(Guard *With, const std::string &Name,
                                          const std::function<void()> &Work) {
  if (With)
    return With->run(Name, Work);
  Work();
  return std::nullopt;
}

} // namespace smfit
