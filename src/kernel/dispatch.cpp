#include "kernel/dispatch.h"

#include <algorithm>

namespace quasifit {
namespace {

int widest_supported() {
#ifdef QUASIFIT_WIDE_VECTORS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    return 8;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 4;
#endif
  return 2;
}

const int widest = widest_supported();
int current = widest;

}  // namespace

int vector_width() { return current; }

void limit_vector_width(int most) {
  current = std::min(widest, most >= 8 ? 8 : most >= 4 ? 4 : 2);
}

}  // namespace quasifit
