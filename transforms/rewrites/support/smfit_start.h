// Spares the uses of a divided array that stay in its shared start the choice
// between its parts. Written by smfit; free to copy and change.
//
// `a.start[i][j]` and `a.start.write[i][j]` are such uses. If you change their
// subscripts, remove `.start`.

#ifndef SMFIT_START_H
#define SMFIT_START_H

#include <stddef.h>

#ifdef __CUDACC__

namespace smfit {

// These are in smfit_tail.h, which may lie in another folder.
template <class Array_, size_t Room_> struct Parts;
template <class Parts_> struct Reader;
template <class Parts_> struct Writer;
template <class Item_, class Parts_, template <class> class User_> struct Rows;

// Whether Shape_ is this array's type with its elements as bytes.
template <class Item_, class Shape_> struct HasShape {
  enum { value_ = 0 };
};
template <class Item_, size_t Bytes_> struct HasShape<Item_, char[Bytes_]> {
  enum { value_ = sizeof(Item_) == Bytes_ };
};
template <class Row_, size_t Count_, class Shape_, size_t Inner_>
struct HasShape<Row_[Count_], Shape_[Count_][Inner_]>
    : HasShape<Row_, Shape_[Inner_]> {};

// Like Parts, but the whole array may have moved.
template <class Array_, size_t Room_> struct MovableParts {
  typedef Parts<Array_, Room_> Parts_;
  typedef typename Parts_::Item_ Item_;

  __device__ bool inStart(int at_) const {
    return marked_ || at_ < (int)Parts_::kept_;
  }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 200
  __device__ Item_ &item(int at_) const {
    Item_ *const head_ = Parts_::head(), *const near_ = moved_ ? far_ : head_;
    return (inStart(at_) ? near_ : far_)[at_];
  }
  __device__ Item_ load(int at_) const { return item(at_); }
  __device__ Item_ store(int at_, Item_ value_) const {
    item(at_) = value_;
    return value_;
  }
#else
  __device__ Item_ load(int at_) const {
    if (!moved_ && inStart(at_))
      return Parts_::head()[at_];
    return far_[at_];
  }
  __device__ Item_ store(int at_, Item_ value_) const {
    if (!moved_ && inStart(at_))
      Parts_::head()[at_] = value_;
    else
      far_[at_] = value_;
    return value_;
  }
#endif

  Item_ *far_; // Where element 0 would be in global memory.
  bool moved_, marked_;
};

template <class Array_, size_t Room_>
struct Uses : Rows<Array_, MovableParts<Array_, Room_>, Reader> {
  __device__ void bind(MovableParts<Array_, Room_> given_) {
    this->parts_ = write.parts_ = given_;
    this->first_ = write.first_ = 0;
  }

  Rows<Array_, MovableParts<Array_, Room_>, Writer> write;
};

// The uses were marked for an array of Shape_, for constants with which holds_
// is true, and for blocks up to some size. For a larger block the launcher
// gives room for the whole array, which then moves there. holds_ is written
// with `~`, which tells 2 from a macro such as `1 + 1`.
template <class Array_, size_t Room_, class Shape_>
struct DividedWithStart : Uses<Array_, Room_> {
  typedef Parts<Array_, Room_> Fixed_;

  template <class Spill_>
  __device__ DividedWithStart(const Spill_ &spill_, int which_, bool holds_) {
    MovableParts<Array_, Room_> made_;
    made_.moved_ =
        spill_.start_[which_ + 1] - spill_.start_[which_] >= sizeof(Array_);
    made_.far_ =
        (typename Fixed_::Item_ *)spill_.place(which_, Fixed_::tailBytes_) -
        (made_.moved_ ? 0 : (int)Fixed_::kept_);
    made_.marked_ = false;
    this->bind(made_);
    made_.marked_ = holds_ && HasShape<Array_, Shape_>::value_;
    start.bind(made_);
  }

  Uses<Array_, Room_> start;
};

} // namespace smfit

#endif // __CUDACC__

#endif // SMFIT_START_H
