// Compiled for AVX2, on the terms of embedded/vessel_kernel_avx2.cpp.
#include "tasks/episode_kernel.hpp"

namespace sfpy {

using Wide = Lanes<Vector256>;

__attribute__((flatten)) void mapActionsAvx2(const EpisodeView<Pack>& view, Pack* commands) {
  mapActions(reinterpret_cast<const EpisodeView<Wide>&>(view), reinterpret_cast<Wide*>(commands));
}

__attribute__((flatten)) void observeStepAvx2(const EpisodeView<Pack>& view) {
  observeStep(reinterpret_cast<const EpisodeView<Wide>&>(view));
}

}  // namespace sfpy
