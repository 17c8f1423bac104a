// W doubles that are computed on at once.
//
// Nothing here compares vectors with `<`: GCC fixes the type of a comparison
// before inlining it into an AVX-512 function, and then falls back to scalar
// code. Masks come from sign bits instead.
#ifndef QUASIFIT_KERNEL_PACK_H
#define QUASIFIT_KERNEL_PACK_H

#include <cstdint>
#include <cstring>

#include "kernel/dispatch.h"

#define QUASIFIT_INLINE __attribute__((always_inline)) inline
#define QUASIFIT_UNROLL _Pragma("GCC unroll 32")

namespace quasifit {

constexpr int kWidestPack = 8;

template <int W>
struct Lanes {
  typedef double Real __attribute__((vector_size(8 * W)));
  typedef std::uint64_t Bits __attribute__((vector_size(8 * W)));
};

// Subtracting zero copies a value to every lane. GCC does that one lane at a
// time unless the function itself is compiled for the width.
inline void broadcast(double value, Lanes<2>::Real& to) {
  to = value - Lanes<2>::Real{};
}
#ifdef QUASIFIT_WIDE_VECTORS
QUASIFIT_AVX2 inline void broadcast(double value, Lanes<4>::Real& to) {
  to = value - Lanes<4>::Real{};
}
QUASIFIT_AVX512 inline void broadcast(double value, Lanes<8>::Real& to) {
  to = value - Lanes<8>::Real{};
}
#endif

// All ones in the lanes where a condition holds.
template <int W>
struct Mask {
  typename Lanes<W>::Bits bits;
};

template <int W>
struct Pack {
  using Real = typename Lanes<W>::Real;
  using Bits = typename Lanes<W>::Bits;
  struct __attribute__((packed, may_alias)) Unaligned {
    Real lanes;
  };

  Real lanes;

  Pack() = default;
  QUASIFIT_INLINE Pack(double value) { broadcast(value, lanes); }
  QUASIFIT_INLINE explicit Pack(const Real& values) : lanes(values) {}

  QUASIFIT_INLINE static Pack load(const double* from) {
    return Pack(Real(reinterpret_cast<const Unaligned*>(from)->lanes));
  }
  QUASIFIT_INLINE void store(double* to) const {
    reinterpret_cast<Unaligned*>(to)->lanes = lanes;
  }

  QUASIFIT_INLINE friend Pack operator+(const Pack& a, const Pack& b) {
    return Pack(a.lanes + b.lanes);
  }
  QUASIFIT_INLINE friend Pack operator-(const Pack& a, const Pack& b) {
    return Pack(a.lanes - b.lanes);
  }
  QUASIFIT_INLINE friend Pack operator*(const Pack& a, const Pack& b) {
    return Pack(a.lanes * b.lanes);
  }
  QUASIFIT_INLINE friend Pack operator/(const Pack& a, const Pack& b) {
    return Pack(a.lanes / b.lanes);
  }
  QUASIFIT_INLINE friend Pack operator-(const Pack& a) {
    return Pack(-a.lanes);
  }
  QUASIFIT_INLINE Pack& operator+=(const Pack& other) {
    lanes += other.lanes;
    return *this;
  }

  // a * b + c as one expression, which is what Clang needs to fuse it.
  QUASIFIT_INLINE friend Pack mul_add(const Pack& a, const Pack& b,
                                      const Pack& c) {
    return Pack(a.lanes * b.lanes + c.lanes);
  }

  QUASIFIT_INLINE friend Pack abs(const Pack& a) {
    return Pack(Real(Bits(a.lanes) & (~std::uint64_t{0} >> 1)));
  }
  // Whether the sign bit is set, as it is for -0.
  QUASIFIT_INLINE friend Mask<W> is_negative(const Pack& a) {
    return {Bits{} - (Bits(a.lanes) >> 63)};
  }
  QUASIFIT_INLINE friend Mask<W> is_zero(const Pack& a) {
    return {Bits{} - ((Bits(abs(a).lanes) - 1) >> 63)};
  }
  // Unspecified for NaN, and for two equal infinities.
  QUASIFIT_INLINE friend Mask<W> less(const Pack& a, const Pack& b) {
    return is_negative(a - b);
  }
  QUASIFIT_INLINE friend Pack select(const Mask<W>& mask, const Pack& yes,
                                     const Pack& no) {
    return Pack(
        Real((mask.bits & Bits(yes.lanes)) | (~mask.bits & Bits(no.lanes))));
  }
  QUASIFIT_INLINE friend Pack min(const Pack& a, const Pack& b) {
    return select(less(a, b), a, b);
  }
  QUASIFIT_INLINE friend Pack max(const Pack& a, const Pack& b) {
    return select(less(a, b), b, a);
  }
};

template <int W>
QUASIFIT_INLINE double sum(const Pack<W>& a) {
  if constexpr (W == 2) {
    return a.lanes[0] + a.lanes[1];
  } else {
    Pack<W / 2> halves[2];
    std::memcpy(halves, &a, sizeof(a));
    return sum(halves[0] + halves[1]);
  }
}

}  // namespace quasifit

#endif
