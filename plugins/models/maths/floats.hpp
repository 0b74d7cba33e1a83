// Four floats that behave as one: four pixels, four rays, or one pixel's colours.
#pragma once

#include <cstdint>
#include <cstring>

#include "models/maths/vector.hpp"

namespace sfpy {

using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));
using Points = Vec3<Floats>;

inline Floats each(double value) { return static_cast<float>(value) - Floats{}; }
inline Points each(const Vector& v) { return {each(v.x), each(v.y), each(v.z)}; }
/// Red, green, blue and a spare.
inline Floats toColour(const Vector& v) {
  return Floats{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), 0};
}

inline Floats load(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof(values));
  return values;
}
inline void store(float* to, Floats values) { std::memcpy(to, &values, sizeof(values)); }

/// These two give `b` where `a` is NaN.
#ifdef __SSE2__
inline Floats least(Floats a, Floats b) { return __builtin_ia32_minps(a, b); }
inline Floats most(Floats a, Floats b) { return __builtin_ia32_maxps(a, b); }
#else
inline Floats least(Floats a, Floats b) { return a < b ? a : b; }
inline Floats most(Floats a, Floats b) { return a > b ? a : b; }
#endif
inline Floats absolute(Floats a) { return most(a, -a); }
inline Floats mix(Floats a, Floats b, float share) { return a + share * (b - a); }
inline Ints truncated(Floats a) { return __builtin_convertvector(a, Ints); }
inline Floats toFloats(Ints a) { return __builtin_convertvector(a, Floats); }
inline Points choose(Ints first, const Points& a, const Points& b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

#ifdef __SSE2__
inline Floats squareRoot(Floats a) { return __builtin_ia32_sqrtps(a); }
inline bool any(Ints mask) { return __builtin_ia32_movmskps(reinterpret_cast<Floats>(mask)) != 0; }
#else
inline Floats squareRoot(Floats a) {
  return Floats{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
}
inline bool any(Ints mask) { return (mask[0] | mask[1] | mask[2] | mask[3]) != 0; }
#endif

/// exp(-x) to 4e-6, for x of zero or more. It stops at 1e-12, so that products of it do not become denormal.
inline Floats fade(Floats x) {
  const Floats power = least(x * 1.44269504f, each(40));
  const Ints whole = truncated(power + 0.5f);
  const Floats y = (toFloats(whole) - power) * 0.69314718f, s = y * y;
  const Floats series = (1 + y) + s * ((0.5f + y * (1.f / 6)) + s * (1.f / 24 + y * (1.f / 120)));
  return series * reinterpret_cast<Floats>((127 - whole) << 23);
}
inline Points fade(const Points& x) { return {fade(x.x), fade(x.y), fade(x.z)}; }
inline Points times(const Points& a, const Points& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

/// From four values of each colour to the colours of each of four pixels.
inline void transpose(const Floats (&in)[4], Floats* out) {
  for (int i = 0; i < 4; ++i) out[i] = Floats{in[0][i], in[1][i], in[2][i], in[3][i]};
}

}  // namespace sfpy
