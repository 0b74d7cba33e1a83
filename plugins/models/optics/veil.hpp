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

  /// Adds it to a row of pixels, which is padded to a multiple of four.
  void addTo(Floats* pixels, const float* ranges, size_t width, size_t y) const;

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
