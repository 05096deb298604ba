// Spares the uses of a divided array that stay in its shared start the choice
// between its parts. Written by smfit; free to copy and change.
//
// `a.start()[i][j]` and `a.start().write[i][j]` are such uses. Should one of
// them pass the start after all, the kernel stops at a trap when `a` ends.

#ifndef SMFIT_START_H
#define SMFIT_START_H

#include <stddef.h>

#ifdef __CUDACC__

namespace smfit {

// These are in smfit_tail.h, which may lie in another folder.
template <class Array_, size_t Room_> struct Parts;
template <class Array_, size_t Room_> struct Divided;
template <class Parts_> struct Reader;
template <class Parts_> struct Writer;
template <class Item_, class Parts_, template <class> class User_> struct Rows;

// Without Proved_, it chooses a part as any use does.
template <class Parts_, bool Proved_> struct StartOf : Parts_ {
  typedef typename Parts_::Item_ Item_;

  __device__ Item_ *own(int at_) const {
    *last_ = at_ > *last_ ? at_ : *last_;
    return Parts_::head() + at_;
  }
  __device__ Item_ load(int at_) const {
    if (Proved_)
      return *own(at_);
    return Parts_::load(at_);
  }
  __device__ Item_ store(int at_, Item_ value_) const {
    if (!Proved_)
      return Parts_::store(at_, value_);
    *own(at_) = value_;
    return value_;
  }

  int *last_;
};

// The uses were marked for an array of Bytes_, in a build where Holds_ is true.
template <class Array_, size_t Room_, size_t Bytes_, bool Holds_>
struct DividedWithStart : Divided<Array_, Room_> {
  typedef StartOf<Parts<Array_, Room_>, Holds_ && sizeof(Array_) == Bytes_>
      Start_;

  struct Uses_ : Rows<Array_, Start_, Reader> {
    Rows<Array_, Start_, Writer> write;
  };

  template <class Spill_>
  __device__ DividedWithStart(const Spill_ &far_, int which_)
      : Divided<Array_, Room_>(far_, which_), last_(0) {}
  __device__ ~DividedWithStart() {
    if (last_ >= (int)Start_::kept_)
      asm("trap;");
  }

  __device__ Uses_ start() const {
    Uses_ uses_;
    uses_.parts_.tail_ = this->parts_.tail_;
    uses_.parts_.last_ = &last_;
    uses_.write.parts_ = uses_.parts_;
    uses_.first_ = uses_.write.first_ = 0;
    return uses_;
  }

  mutable int last_; // The highest element that those uses have named.
};

} // namespace smfit

#endif // __CUDACC__

#endif // SMFIT_START_H
