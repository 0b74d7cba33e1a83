// The camera's chip: from radiance to 8-bit pixels, through vignetting, exposure and noise.
#pragma once

#include <vector>

#include "models/element.hpp"
#include "models/maths/floats.hpp"

namespace sfpy {

class Imager {
 public:
  explicit Imager(const Element& optics);

  /// What multiplies radiance so that one is white, given the frame as a small image. For an image that has
  /// been exposed already, give none.
  Floats gain(const std::vector<Floats>& preview) const;

  /// One row. `falloff` is that of `Rays`.
  void expose(const Floats* radiance, const float* falloff, size_t count, Floats gain, uint64_t seed,
              uint8_t* out) const;

 private:
  double white_, stops_, vignetting_, fullWell_, readNoise_;
  Vector balance_;
};

}  // namespace sfpy
