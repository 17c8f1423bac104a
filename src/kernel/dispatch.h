// Runs a kernel with the widest vectors that the processor has.
//
// A kernel is a type with `template <int W> QUASIFIT_INLINE static run(...)`,
// written on Pack<W>. All that it calls on packs must be QUASIFIT_INLINE too,
// and it must not use Eigen, whose inline functions the linker would merge
// across instruction sets.
#ifndef QUASIFIT_KERNEL_DISPATCH_H
#define QUASIFIT_KERNEL_DISPATCH_H

// GCC on Windows does not align the stack for wide vectors.
#if defined(__x86_64__) && !defined(_WIN32)
#define QUASIFIT_WIDE_VECTORS
#define QUASIFIT_AVX2 __attribute__((target("avx2,fma")))
#define QUASIFIT_AVX512 __attribute__((target("avx512f,avx512dq,fma")))
#endif

namespace quasifit {

// In doubles: 2, 4 or 8.
int vector_width();
void limit_vector_width(int most);

#ifdef QUASIFIT_WIDE_VECTORS
template <class Kernel, class... Args>
QUASIFIT_AVX2 __attribute__((flatten)) auto run_avx2(const Args&... args) {
  return Kernel::template run<4>(args...);
}

template <class Kernel, class... Args>
QUASIFIT_AVX512 __attribute__((flatten)) auto run_avx512(const Args&... args) {
  return Kernel::template run<8>(args...);
}
#endif

template <class Kernel, class... Args>
auto dispatch(const Args&... args) {
#ifdef QUASIFIT_WIDE_VECTORS
  const int width = vector_width();
  if (width == 8) return run_avx512<Kernel>(args...);
  if (width == 4) return run_avx2<Kernel>(args...);
#endif
  return Kernel::template run<2>(args...);
}

}  // namespace quasifit

#endif
