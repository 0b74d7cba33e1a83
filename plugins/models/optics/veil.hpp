// The light that the water itself sends to the camera, summed along a coarse grid of rays to a set of ranges.
#pragma once

#include "models/maths/thread_pool.hpp"
#include "models/optics/lens.hpp"
#include "models/optics/medium.hpp"
#include "models/optics/view.hpp"

namespace sfpy {

class Veil {
 public:
  /// Range number i is kMiddle i / (kRanges - i), so the last is endless.
  static constexpr int kRanges = 48;
  static constexpr float kMiddle = 1.5f;

  /// With a ray at every `cell` pixels.
  Veil(const Lens& lens, size_t cell);

  /// The lamps' part is summed again only if they have moved against the camera.
  void update(const Medium& medium, const View& view, ThreadPool& pool);

  /// Adds the veil to four pixels of a row, from an `x` that is a multiple of four.
  void add(size_t x, size_t y, Floats range, Floats (&pixels)[4]) const {
    const Floats at = least(kRanges * range / (range + kMiddle), each(kRanges - 1e-4));
    const Ints bin = truncated(at);
    const Floats further = at - toFloats(bin);
    const Floats *above = table_ + (y / cell_ * columns_ + x / cell_) * kEntries,
                 *below = above + columns_ * kEntries;
    const float down = static_cast<float>(y % cell_) * perCell_,
                left = static_cast<float>(x % cell_) * perCell_;
    for (int i = 0; i < 4; ++i) {
      const auto along = [&](const Floats* ray) { return mix(ray[bin[i]], ray[bin[i] + 1], further[i]); };
      pixels[i] += mix(mix(along(above), along(below), down),
                       mix(along(above + kEntries), along(below + kEntries), down),
                       left + static_cast<float>(i) * perCell_);
    }
  }

 private:
  static constexpr size_t kEntries = kRanges + 1;

  void sumLamps(const Medium& medium, const View& view, size_t ray);
  void addDaylight(const Medium& medium, const View& view, size_t ray);

  uint32_t cell_, columns_;
  float perCell_;
  std::vector<Lens::Ray> rays_;
  std::vector<Floats> lamps_, withDaylight_;
  std::vector<PlacedLamp> summed_;
  const Floats* table_ = nullptr;
};

}  // namespace sfpy
