// Keeps as much of an array in shared memory as there is room for, and its end
// in global memory. Written by smfit; free to copy and change.
//
// `a[i][j]` gives an element's value, and `a.write[i][j]` takes one.

#ifndef SMFIT_TAIL_H
#define SMFIT_TAIL_H

#include <stddef.h>

namespace smfit {

// What the launcher allocates for an array; it cannot allocate nothing.
inline size_t tailBytes(size_t bytes_, size_t room_) {
  return bytes_ <= room_ ? 1 : bytes_ - room_;
}

#ifdef __CUDACC__

template <class Item_> struct ItemOf {
  typedef Item_ Type_;
};
template <class Row_, size_t Count_>
struct ItemOf<Row_[Count_]> : ItemOf<Row_> {};

// The elements of an array by their numbers.
template <class Array_, size_t Room_> struct Parts {
  typedef typename ItemOf<Array_>::Type_ Item_;
  enum {
    whole_ = sizeof(Array_) <= Room_,
    kept_ = (whole_ ? sizeof(Array_) : Room_) / sizeof(Item_),
    tailBytes_ = sizeof(Array_) - kept_ * sizeof(Item_)
  };

  static __device__ Item_ *head() {
    __shared__ Item_ head_[kept_];
    return head_;
  }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 200
  // Branches would change which products the compiler fuses with sums.
  __device__ Item_ &item(int at_) const {
    Item_ *const near_ = head() + at_, *const far_ = tail_ + (at_ - (int)kept_);
    return *(whole_ || at_ < (int)kept_ ? near_ : far_);
  }
  __device__ Item_ load(int at_) const { return item(at_); }
  __device__ Item_ store(int at_, Item_ value_) const {
    item(at_) = value_;
    return value_;
  }
#else
  // Here no pointer can reach both shared and global memory.
  __device__ Item_ load(int at_) const {
    if (whole_ || at_ < (int)kept_)
      return head()[at_];
    return tail_[at_ - (int)kept_];
  }
  __device__ Item_ store(int at_, Item_ value_) const {
    if (whole_ || at_ < (int)kept_)
      head()[at_] = value_;
    else
      tail_[at_ - (int)kept_] = value_;
    return value_;
  }
#endif

  Item_ *tail_;
};

template <class Parts_> struct Reader {
  typedef typename Parts_::Item_ Result_;
  static __device__ Result_ at(Parts_ parts_, int at_) {
    return parts_.load(at_);
  }
};

#define SMFIT_UPDATE(Sign_)                                                    \
  template <class Other_>                                                      \
  __device__ Item_ operator Sign_(Other_ other_) const {                       \
    Item_ value_ = parts_.load(at_);                                           \
    return parts_.store(at_, value_ Sign_ other_);                             \
  }
#define SMFIT_STEP(Sign_)                                                      \
  __device__ Item_ operator Sign_() const {                                    \
    Item_ value_ = parts_.load(at_);                                           \
    return parts_.store(at_, Sign_ value_);                                    \
  }                                                                            \
  __device__ Item_ operator Sign_(int) const {                                 \
    const Item_ old_ = parts_.load(at_);                                       \
    Item_ value_ = old_;                                                       \
    parts_.store(at_, Sign_ value_);                                           \
    return old_;                                                               \
  }

template <class Parts_> struct Writer {
  typedef typename Parts_::Item_ Item_;
  typedef const Writer Result_;
  static __device__ Writer at(Parts_ parts_, int at_) {
    const Writer made_ = {parts_, at_};
    return made_;
  }

  __device__ Item_ operator=(Item_ value_) const {
    return parts_.store(at_, value_);
  }
  // clang-format off
  SMFIT_UPDATE(+=) SMFIT_UPDATE(-=) SMFIT_UPDATE(*=) SMFIT_UPDATE(/=)
  SMFIT_UPDATE(%=) SMFIT_UPDATE(&=) SMFIT_UPDATE(|=) SMFIT_UPDATE(^=)
  SMFIT_UPDATE(<<=) SMFIT_UPDATE(>>=) SMFIT_STEP(++) SMFIT_STEP(--)

  Parts_ parts_;
  int at_;
  // clang-format on
};

#undef SMFIT_UPDATE
#undef SMFIT_STEP

// Takes a subscript for each dimension, and then gives what User_ does.
template <class Item_, class Parts_, template <class> class User_>
struct Rows : User_<Parts_> {};

template <class Row_, size_t Count_, class Parts_, template <class> class User_>
struct Rows<Row_[Count_], Parts_, User_> {
  typedef Rows Result_;
  typedef Rows<Row_, Parts_, User_> Next_;
  enum { stride_ = sizeof(Row_) / sizeof(typename Parts_::Item_) };

  static __device__ Rows at(Parts_ parts_, int first_) {
    const Rows made_ = {parts_, first_};
    return made_;
  }
  __device__ typename Next_::Result_ operator[](int index_) const {
    return Next_::at(parts_, first_ + index_ * (int)stride_);
  }

  Parts_ parts_;
  int first_;
};

// An array of which the first Room_ bytes are shared.
template <class Array_, size_t Room_>
struct Divided : Rows<Array_, Parts<Array_, Room_>, Reader> {
  typedef Parts<Array_, Room_> Parts_;

  template <class Spill_> __device__ Divided(const Spill_ &far_, int which_) {
    this->parts_.tail_ = write.parts_.tail_ =
        (typename Parts_::Item_ *)far_.place(which_, Parts_::tailBytes_);
    this->first_ = write.first_ = 0;
  }

  Rows<Array_, Parts_, Writer> write;
};

#endif // __CUDACC__

} // namespace smfit

#endif // SMFIT_TAIL_H
