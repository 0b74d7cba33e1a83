// Compiled for AVX2. Its lane type appears in no file that is not, and everything is inlined into these
// functions, so the linker cannot pick up an AVX2 copy of code that other files share.
#include "embedded/vessel_kernel.hpp"

namespace sfpy {

__attribute__((flatten)) void stepVesselsAvx2(const VesselView<Pack>& view, size_t count) {
  stepVessels(reinterpret_cast<const VesselView<Lanes<Vector256>>&>(view), count);
}

__attribute__((flatten)) SurfaceForecast<double> sumWavesAvx2(const Sea& sea, const Waves& waves,
                                                              const Passage& way) {
  return sumWaves<Lanes<Vector256>>(sea, waves, way);
}

}  // namespace sfpy
