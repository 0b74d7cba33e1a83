// Marine snow: flakes that sink through the world, so that they pass a moving camera as real ones do.
#pragma once

#include "models/optics/lens.hpp"
#include "models/optics/medium.hpp"
#include "models/optics/view.hpp"

namespace sfpy {

class Snow {
 public:
  explicit Snow(const Element& optics);

  /// Adds the flakes that are nearer than `range`. Both planes are laid out as `rays`.
  void draw(const Lens& lens, const Rays& rays, const Medium& medium, const View& view, const float* range,
            Floats* radiance) const;

 private:
  double density_, diameter_;
};

}  // namespace sfpy
