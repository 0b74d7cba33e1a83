// The only file that is compiled for AVX2. Its lane type appears nowhere else and everything is inlined into
// one function, so the linker cannot pick up an AVX2 copy of code that other files share.
#include "embedded/vessel_kernel.hpp"

namespace sfpy {

__attribute__((flatten)) void stepVesselsAvx2(const VesselView<Pack>& view, size_t count) {
  stepVessels(reinterpret_cast<const VesselView<Lanes<Vector256>>&>(view), count);
}

}  // namespace sfpy
