// What the vectorised kernels ask of the processor.
#pragma once

#include <cstdlib>
#include <string_view>

namespace sfpy {

/// Setting STONEFISH_PY_SIMD=baseline forces false; the results are the same.
inline bool useAvx2() {
#if defined(__x86_64__)
  static const bool use = [] {
    const char* forced = std::getenv("STONEFISH_PY_SIMD");
    return __builtin_cpu_supports("avx2") && !(forced && std::string_view(forced) == "baseline");
  }();
  return use;
#else
  return false;
#endif
}

/// Thousands of worlds outgrow the caches.
inline void prefetchBytes(const void* start, size_t count) {
  for (size_t at = 0; at < count; at += 64) __builtin_prefetch(static_cast<const char*>(start) + at);
}

}  // namespace sfpy
