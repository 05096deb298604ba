// What this project uses and some GPUs or CUDA releases lack. Each function is
// the native one where there is one; -DSMFIT_ARCH=130 selects sm_13's code on
// any GPU. Written by smfit; free to copy and change.

#ifndef SMFIT_POLYFILL_H
#define SMFIT_POLYFILL_H
// part smfit

#ifdef __CUDACC__

#if !defined(__CUDA_ARCH__)
#define SMFIT_LEVEL 130 // The host's compiler only has to read this code.
#elif defined(SMFIT_ARCH) && SMFIT_ARCH < __CUDA_ARCH__
#define SMFIT_LEVEL SMFIT_ARCH
#else
#define SMFIT_LEVEL __CUDA_ARCH__
#endif
// part SMFIT_MASKS

// Without masks, the lanes of a warp take each instruction together.
#if CUDART_VERSION >= 9000 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 300)
#define SMFIT_MASKS 1
#else
#define SMFIT_MASKS 0
#endif
// end
// part SMFIT_THREADS_PER_BLOCK

// The largest block that the shared memory below serves. A larger one traps.
#ifndef SMFIT_THREADS_PER_BLOCK
#define SMFIT_THREADS_PER_BLOCK 1024
#endif
// end

extern "C++" {
namespace smfit {
// part threadRank

inline __device__ unsigned threadRank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
// end
// part threadCount

inline __device__ unsigned threadCount() {
  const unsigned count_ = blockDim.x * blockDim.y * blockDim.z;
  if (count_ > SMFIT_THREADS_PER_BLOCK)
    asm("trap;");
  return count_;
}
// end
// part activeLanes

inline __device__ unsigned activeLanes() {
#if SMFIT_MASKS
  return __activemask();
#else
  return ~0u;
#endif
}
// end
// part joinLanes

inline __device__ void joinLanes(unsigned mask_) {
#if SMFIT_MASKS
  __syncwarp(mask_);
#else
  (void)mask_;
#endif
}
// end
// part warpSlots

// One word for each lane of this thread's warp.
inline __device__ volatile unsigned *warpSlots() {
  __shared__ unsigned slots_[(SMFIT_THREADS_PER_BLOCK + 31) / 32 * 32];
  return slots_ + (threadRank() & ~31u);
}
// end
// part clearSlot

// Many threads may do this at once. Checkers take plain stores for a race.
inline __device__ void clearSlot(volatile unsigned *slot_) {
#if SMFIT_MASKS
  atomicExch((unsigned *)slot_, 0u);
#else
  *slot_ = 0;
#endif
}
// end
// part anyLane

inline __device__ bool anyLane(unsigned mask_, bool holds_) {
#if SMFIT_MASKS
  return __any_sync(mask_, holds_);
// part votesInSlots
#elif SMFIT_LEVEL < 120
  return (void)mask_, holds_; // Never called.
// end
#else
  return (void)mask_, __any(holds_);
#endif
}
// end
// part lanesWhere

// Lanes that are not here give 0.
inline __device__ unsigned lanesWhere(unsigned mask_, int holds_) {
#if SMFIT_LEVEL >= 200 && SMFIT_MASKS
  return __ballot_sync(mask_, holds_);
#elif SMFIT_LEVEL >= 200
  return __ballot(holds_) & mask_;
// part votesInSlots
#elif SMFIT_LEVEL < 120
  volatile unsigned *const votesInSlots = warpSlots();
  const unsigned lanes_ = min(32u, threadCount() - (threadRank() & ~31u));
  unsigned bits_ = 0;
  for (unsigned lane_ = 0; lane_ < lanes_; ++lane_)
    if (mask_ >> lane_ & 1)
      clearSlot(votesInSlots + lane_);
  joinLanes(mask_);
  votesInSlots[threadRank() % 32] = holds_ != 0;
  joinLanes(mask_);
  for (unsigned lane_ = 0; lane_ < lanes_; ++lane_)
    if (mask_ >> lane_ & 1)
      bits_ |= votesInSlots[lane_] << lane_;
  joinLanes(mask_);
  return bits_;
// end
#else
  const unsigned own_ = holds_ ? 1u << threadRank() % 32 : 0;
  unsigned bits_ = 0;
  if (anyLane(mask_, own_ != 0))
    for (unsigned bit_ = 1; bit_ != 0; bit_ <<= 1)
      bits_ |= anyLane(mask_, own_ == bit_) ? bit_ : 0;
  return bits_ & mask_;
#endif
}
// end
// part someLane

inline __device__ int someLane(unsigned mask_, int holds_) {
  if (SMFIT_LEVEL >= 120 && (SMFIT_MASKS || mask_ == ~0u))
    return anyLane(mask_, holds_ != 0);
  return lanesWhere(mask_, holds_) != 0;
}
// end
// part threadsWhere

// A barrier. Threads that have returned do not count.
inline __device__ int threadsWhere(bool holds_) {
  __shared__ unsigned counts_[(SMFIT_THREADS_PER_BLOCK + 31) / 32];
  const unsigned warps_ = (threadCount() + 31) / 32;
  for (unsigned warp_ = 0; warp_ < warps_; ++warp_)
    clearSlot(counts_ + warp_);
  __syncthreads();
  const unsigned bits_ = lanesWhere(~0u, holds_);
  if (bits_ >> threadRank() % 32 == 1)
    counts_[threadRank() / 32] = __popc(bits_);
  __syncthreads();
  int sum_ = 0;
  for (unsigned warp_ = 0; warp_ < warps_; ++warp_)
    sum_ += counts_[warp_];
  __syncthreads();
  return sum_;
}
// end
// part shuffled

enum Shuffle { FromLane, FromBelow, FromAbove, FromXor };

template <Shuffle Kind_>
inline __device__ int shuffledWord(unsigned mask_, int word_, int by_,
                                   int width_) {
#if SMFIT_LEVEL >= 300 && SMFIT_MASKS
  return Kind_ == FromLane    ? __shfl_sync(mask_, word_, by_, width_)
         : Kind_ == FromBelow ? __shfl_up_sync(mask_, word_, by_, width_)
         : Kind_ == FromAbove ? __shfl_down_sync(mask_, word_, by_, width_)
                              : __shfl_xor_sync(mask_, word_, by_, width_);
#elif SMFIT_LEVEL >= 300
  (void)mask_;
  return Kind_ == FromLane    ? __shfl(word_, by_, width_)
         : Kind_ == FromBelow ? __shfl_up(word_, by_, width_)
         : Kind_ == FromAbove ? __shfl_down(word_, by_, width_)
                              : __shfl_xor(word_, by_, width_);
#else
  const int lane_ = threadRank() % 32, first_ = lane_ & -width_;
  int from_ = Kind_ == FromLane    ? first_ + (by_ & (width_ - 1))
              : Kind_ == FromBelow ? lane_ - (by_ & 31)
              : Kind_ == FromAbove ? lane_ + (by_ & 31)
                                   : lane_ ^ (by_ & 31);
  // A lane that has no partner keeps its own value. CUDA leaves open what an
  // absent lane gives; GPUs give 0, and reductions count on that.
  if (Kind_ == FromBelow ? from_ < first_ : from_ >= first_ + width_)
    from_ = lane_;
  const int lanes_ = threadCount() - (threadRank() - lane_);
  const bool mayBeHere_ = from_ < lanes_ && (mask_ >> from_ & 1);
  volatile unsigned *const slots_ = warpSlots();
  if (mayBeHere_)
    clearSlot(slots_ + from_);
  joinLanes(mask_);
  slots_[lane_] = word_;
  joinLanes(mask_);
  word_ = mayBeHere_ ? slots_[from_] : 0;
  joinLanes(mask_);
  return word_;
#endif
}

// Types that are smaller than an int come back as one.
template <class T_, bool IsSmall_ = (sizeof(T_) < 4)> struct Shuffled {
  typedef T_ Type_;
};
template <class T_> struct Shuffled<T_, true> {
  typedef int Type_;
};

template <Shuffle Kind_, class T_>
inline __device__ typename Shuffled<T_>::Type_
shuffled(unsigned mask_, T_ value_, int by_, int width_) {
  union {
    typename Shuffled<T_>::Type_ whole_;
    int words_[(sizeof(T_) + 3) / 4];
  } bits_;
  bits_.whole_ = value_;
  for (unsigned i_ = 0; i_ < (sizeof(T_) + 3) / 4; ++i_)
    bits_.words_[i_] =
        shuffledWord<Kind_>(mask_, bits_.words_[i_], by_, width_);
  return bits_.whole_;
}
// end
// part SMFIT_SHUFFLE_SYNC

// Templates, so that the project's own overloads still win.
#define SMFIT_SHUFFLE_SYNC(Name_, Kind_, By_)                                  \
  template <class T_>                                                          \
  inline __device__ typename smfit::Shuffled<T_>::Type_ Name_(                 \
      unsigned mask_, T_ value_, By_ by_, int width_ = 32) {                   \
    return smfit::shuffled<smfit::Kind_>(mask_, value_, by_, width_);          \
  }
// end
// part SMFIT_SHUFFLE_ACTIVE

#define SMFIT_SHUFFLE_ACTIVE(Name_, Kind_, By_)                                \
  template <class T_>                                                          \
  inline __device__ typename smfit::Shuffled<T_>::Type_ Name_(                 \
      T_ value_, By_ by_, int width_ = 32) {                                   \
    return smfit::shuffled<smfit::Kind_>(smfit::activeLanes(), value_, by_,    \
                                         width_);                              \
  }
// end
// part Operand

template <class T_> struct Operand {
  typedef T_ Type_;
};
// end
// part addAtomically

template <class T_> inline __device__ T_ addAtomically(T_ *at_, T_ x_) {
  return atomicAdd(at_, x_);
}

// part joinedAdd
#if SMFIT_LEVEL >= 120
// Gives each lane the lowest count_ bits that are set for any of them.
template <class Bits_>
inline __device__ Bits_ pooledBits(unsigned mask_, Bits_ own_,
                                   unsigned count_ = 8 * sizeof(Bits_)) {
  Bits_ all_ = 0;
  for (Bits_ bit_ = 1; count_ > 0; --count_, bit_ <<= 1)
#if SMFIT_MASKS
    all_ |= __any_sync(mask_, (own_ & bit_) != 0) ? bit_ : 0;
#else
    all_ |= ((void)mask_, __any((own_ & bit_) != 0)) ? bit_ : 0;
#endif
  return all_;
}

inline __device__ unsigned sumOfBits(unsigned left_, unsigned right_) {
  return __float_as_int(
      __fadd_rn(__int_as_float(left_), __int_as_float(right_)));
}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 130
inline __device__ unsigned long long sumOfBits(unsigned long long left_,
                                               unsigned long long right_) {
  return __double_as_longlong(
      __dadd_rn(__longlong_as_double(left_), __longlong_as_double(right_)));
}
#endif

// part standAside
// The parentheses keep out a macro of that name.
inline __device__ unsigned cyclesNow() { return (unsigned)(::clock)(); }

// A try can succeed only if it soon follows another, which brought the value.
// So after two that failed in a long queue, this thread leaves the queue for a
// while, and those who stay get their answers sooner.
inline __device__ void standAside(unsigned start_, unsigned failures_) {
  const unsigned slowCycles_ = 1024, mostCycles_ = 1 << 20, times_ = 12;
  const unsigned took_ = cyclesNow() - start_;
  if (failures_ % 2 == 0 && took_ > slowCycles_ && took_ < mostCycles_)
    while (cyclesNow() - start_ < times_ * took_) {
    }
}

// end
// If the lanes that are here all add to one address, the first of them adds
// their terms, one after the other, and stores the sum with one atomicCAS. Each
// term_ then becomes the value that it was added to.
template <class Bits_>
inline __device__ bool joinedAdd(Bits_ *at_, Bits_ &term_) {
  const unsigned mask_ = activeLanes(), lane_ = threadRank() % 32;
  if (pooledBits<unsigned>(mask_, pooledBits(mask_, (size_t)at_) != (size_t)at_,
                           1))
    return false;
  Bits_ terms_[32], seen_ = 0, old_ = 0;
  unsigned count_ = 0, place_ = 0;
  for (unsigned each_ = 0; each_ < 32; ++each_)
    if (pooledBits<unsigned>(mask_, each_ == lane_, 1)) {
      place_ += each_ < lane_;
      terms_[count_++] = pooledBits<Bits_>(mask_, each_ == lane_ ? term_ : 0);
    }
  // part standAside
  unsigned failures_ = 0;
  // end
  if (place_ == 0)
    do {
      Bits_ sum_ = old_ = seen_;
      for (unsigned each_ = 0; each_ < count_; ++each_)
        sum_ = sumOfBits(sum_, terms_[each_]);
      // part standAside
      const unsigned start_ = cyclesNow();
      // end
      seen_ = atomicCAS(at_, old_, sum_);
      // part standAside
      if (seen_ != old_)
        standAside(start_, ++failures_);
      // end
    } while (seen_ != old_);
  term_ = pooledBits(mask_, old_);
  for (unsigned each_ = 0; each_ < place_; ++each_)
    term_ = sumOfBits(term_, terms_[each_]);
  return true;
}
#else
template <class Bits_> inline __device__ bool joinedAdd(Bits_ *, Bits_ &) {
  return false; // There are no votes.
}
#endif

// More tries than the lanes of one warp cost each other.
enum { triesAlone = 40 };
// part triesAtFirst
// Where many warps meet, those tries are most of the queue.
enum { triesAtFirst = 4 };
// end

// end
// __fadd_rn keeps the sum from being fused with a product of the caller's.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 110
inline __device__ float addAtomically(float *at_, float x_) {
#if SMFIT_LEVEL >= 200
  return atomicAdd(at_, x_);
#else
  int seen_ = 0, old_;
  // part joinedAdd
  unsigned tries_ = 0, term_ = __float_as_int(x_);
  // part triesAtFirst
  tries_ = (unsigned)triesAlone - (unsigned)triesAtFirst;
  // end
  // end
  do {
    // part joinedAdd
    if (++tries_ % triesAlone == 0 && joinedAdd((unsigned *)at_, term_))
      return __int_as_float(term_);
    // end
    old_ = seen_;
    seen_ = atomicCAS((int *)at_, old_,
                      __float_as_int(__fadd_rn(__int_as_float(old_), x_)));
  } while (seen_ != old_);
  return __int_as_float(old_);
#endif
}
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 130
inline __device__ double addAtomically(double *at_, double x_) {
#if SMFIT_LEVEL >= 600
  return atomicAdd(at_, x_);
// part lockedHalf
#elif SMFIT_LEVEL < 200
  // Shared memory has no 64-bit atomics here. The upper half serves as a lock:
  // while it is held it is a signalling NaN, which no sum gives. The vote keeps
  // the holder from waiting behind the loop for the lanes that wait for it.
  const int lockedHalf = 0x7ff4f17e;
  int *const halves_ = (int *)at_;
  double old_ = 0;
  bool waits_ = true;
  do {
    const int upper_ =
        waits_ ? atomicExch(halves_ + 1, lockedHalf) : lockedHalf;
    if (upper_ != lockedHalf) {
      __threadfence();
      old_ = __hiloint2double(upper_, atomicAdd(halves_, 0));
      const double sum_ = __dadd_rn(old_, x_);
      atomicExch(halves_, __double2loint(sum_));
      __threadfence();
      atomicExch(halves_ + 1, __double2hiint(sum_));
      waits_ = false;
    }
  } while (anyLane(activeLanes(), waits_));
  return old_;
// end
#else
  unsigned long long seen_ = 0, old_;
  // part joinedAdd
  unsigned long long term_ = __double_as_longlong(x_);
  unsigned tries_ = 0;
  // part triesAtFirst
  tries_ = (unsigned)triesAlone - (unsigned)triesAtFirst;
  // end
  // end
  do {
    // part joinedAdd
    if (++tries_ % triesAlone == 0 &&
        joinedAdd((unsigned long long *)at_, term_))
      return __longlong_as_double(term_);
    // end
    old_ = seen_;
    const double sum_ = __dadd_rn(__longlong_as_double(old_), x_);
    seen_ = atomicCAS((unsigned long long *)at_, old_,
                      (unsigned long long)__double_as_longlong(sum_));
  } while (seen_ != old_);
  return __longlong_as_double(old_);
#endif
}
#endif
// end

} // namespace smfit
// part smfit_atomicAdd

template <class T_>
inline __device__ T_ smfit_atomicAdd(T_ *at_,
                                     typename smfit::Operand<T_>::Type_ x_) {
  return smfit::addAtomically(at_, x_);
}
// end
// part smfit_ldg

template <class T_> inline __device__ T_ smfit_ldg(const T_ *at_) {
#if SMFIT_LEVEL >= 320
  return __ldg(at_);
#else
  return *at_;
#endif
}
// end
// part smfit_shfl

SMFIT_SHUFFLE_ACTIVE(smfit_shfl, FromLane, int)
// end
// part smfit_shfl_up

SMFIT_SHUFFLE_ACTIVE(smfit_shfl_up, FromBelow, unsigned)
// end
// part smfit_shfl_down

SMFIT_SHUFFLE_ACTIVE(smfit_shfl_down, FromAbove, unsigned)
// end
// part smfit_shfl_xor

SMFIT_SHUFFLE_ACTIVE(smfit_shfl_xor, FromXor, int)
// end
// part smfit_shfl_sync

SMFIT_SHUFFLE_SYNC(smfit_shfl_sync, FromLane, int)
// end
// part smfit_shfl_up_sync

SMFIT_SHUFFLE_SYNC(smfit_shfl_up_sync, FromBelow, unsigned)
// end
// part smfit_shfl_down_sync

SMFIT_SHUFFLE_SYNC(smfit_shfl_down_sync, FromAbove, unsigned)
// end
// part smfit_shfl_xor_sync

SMFIT_SHUFFLE_SYNC(smfit_shfl_xor_sync, FromXor, int)
// end
// part smfit_ballot_sync

inline __device__ unsigned smfit_ballot_sync(unsigned mask_, int holds_) {
  return smfit::lanesWhere(mask_, holds_);
}
// end
// part smfit_any_sync

inline __device__ int smfit_any_sync(unsigned mask_, int holds_) {
  return smfit::someLane(mask_, holds_);
}
// end
// part smfit_all_sync

inline __device__ int smfit_all_sync(unsigned mask_, int holds_) {
  return !smfit::someLane(mask_, !holds_);
}
// end
// part smfit_ballot

inline __device__ unsigned smfit_ballot(int holds_) {
  return smfit::lanesWhere(smfit::activeLanes(), holds_);
}
// end
// part smfit_any

inline __device__ int smfit_any(int holds_) {
  return smfit::someLane(smfit::activeLanes(), holds_);
}
// end
// part smfit_all

inline __device__ int smfit_all(int holds_) {
  return !smfit::someLane(smfit::activeLanes(), !holds_);
}
// end
// part smfit_activemask

inline __device__ unsigned smfit_activemask() {
#if SMFIT_LEVEL >= 300 && SMFIT_MASKS
  return __activemask();
#else
  return smfit::lanesWhere(smfit::activeLanes(), 1);
#endif
}
// end
// part smfit_syncwarp

inline __device__ void smfit_syncwarp(unsigned mask_ = ~0u) {
#if !SMFIT_MASKS
  __threadfence_block(); // Keeps the compiler from moving accesses past it.
#endif
  smfit::joinLanes(mask_);
}
// end
// part smfit_syncthreads_count

inline __device__ int smfit_syncthreads_count(int holds_) {
#if SMFIT_LEVEL >= 200
  return __syncthreads_count(holds_);
#else
  return smfit::threadsWhere(holds_ != 0);
#endif
}
// end
// part smfit_syncthreads_and

inline __device__ int smfit_syncthreads_and(int holds_) {
#if SMFIT_LEVEL >= 200
  return __syncthreads_and(holds_);
#else
  return smfit::threadsWhere(holds_ == 0) == 0;
#endif
}
// end
// part smfit_syncthreads_or

inline __device__ int smfit_syncthreads_or(int holds_) {
#if SMFIT_LEVEL >= 200
  return __syncthreads_or(holds_);
#else
  return smfit::threadsWhere(holds_ != 0) != 0;
#endif
}
// end
} // extern "C++"

#endif // __CUDACC__
// end
// part SMFIT_PRINTF

// Before sm_20 kernels cannot print. The arguments are still evaluated.
#if defined(__CUDA_ARCH__) &&                                                  \
    (__CUDA_ARCH__ < 200 || (defined(SMFIT_ARCH) && SMFIT_ARCH < 200))
#define SMFIT_PRINTF (void)
#else
#define SMFIT_PRINTF printf
#endif
// end

#endif // SMFIT_POLYFILL_H
