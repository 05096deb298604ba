#include "transforms/rewrites/EarlierHeaders.h"

#include <array>

namespace smfit {
namespace {

struct Revision {
  Edition Since;
  std::string_view Text, Before;
};

/// The newest comes first.
constexpr std::array Revisions = {Revision{
    Edition::Third,
    R"(    Item_ *const near_ = head(), *const far_ = tail_ - (int)kept_;
    return (whole_ || at_ < (int)kept_ ? near_ : far_)[at_];
)",
    R"(    Item_ *const near_ = head() + at_, *const far_ = tail_ + (at_ - (int)kept_);
    return *(whole_ || at_ < (int)kept_ ? near_ : far_);
)"}};

} // namespace

std::string headerInEdition(std::string Text, Edition Forms) {
  for (const Revision &Each : Revisions)
    if (size_t At = Text.find(Each.Text);
        Forms < Each.Since && At != std::string::npos)
      Text.replace(At, Each.Text.size(), Each.Before);
  return Text;
}

} // namespace smfit
