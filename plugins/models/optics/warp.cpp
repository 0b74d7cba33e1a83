#include "models/optics/warp.hpp"

namespace sfpy {
namespace {

/// Calls `visit` with each pixel that has an image, and where in the pinhole's it lies.
template <class Visit>
void forEachPixel(const Pinhole& source, const Rays& rays, Visit visit) {
  const auto place = [&](double slope, size_t size) {
    const auto last = static_cast<double>(size - 1);
    return std::clamp(source.focal * slope + last / 2, 0.0, last - 1e-6);
  };
  for (size_t y = 0; y < rays.height; ++y)
    for (size_t x = 0, i = rays.row(y); x < rays.width; ++x, ++i)
      if (const double ahead = rays.direction[2][i]; rays.falloff[i] >= 0 && ahead > 0)
        visit(y * rays.width + x, place(rays.direction[0][i] / ahead, source.width),
              place(rays.direction[1][i] / ahead, source.height));
}

}  // namespace

std::optional<Pinhole> Pinhole::covering(const Lens& wet, const Lens& dry) {
  constexpr int kSteps = 64;
  constexpr double kLargest = 4096;
  double across = 0, down = 0;
  for (const Lens* lens : {&wet, &dry})
    for (int i = 0; i <= kSteps; ++i)
      for (int k = 0; k <= kSteps; ++k) {
        const Lens::Ray ray = lens->ray({static_cast<double>(lens->width - 1) * i / kSteps,
                                         static_cast<double>(lens->height - 1) * k / kSteps});
        if (!ray.valid) continue;
        if (ray.direction.z < 0.1) return {};
        across = std::max(across, std::abs(ray.direction.x) / ray.direction.z);
        down = std::max(down, std::abs(ray.direction.y) / ray.direction.z);
      }
  const double focal = std::max(wet.resolution(), dry.resolution());
  if (!(2 * focal * std::max(across, down) < kLargest - 8)) return {};
  // Stonefish's images need rows of whole words.
  const auto side = [&](double slope) { return 4 * static_cast<size_t>(focal * slope / 2 + 2); };
  return Pinhole{side(across), side(down), focal};
}

void Pinhole::warp(const Rays& rays, const uint8_t* colour, uint8_t* out) const {
  const Srgb& srgb = Srgb::tables();
  std::fill_n(out, 3 * rays.width * rays.height, 0);
  forEachPixel(*this, rays, [&](size_t pixel, double x, double y) {
    const uint8_t *above = colour + 3 * (static_cast<size_t>(y) * width + static_cast<size_t>(x)),
                  *below = above + 3 * width;
    const auto right = static_cast<float>(x - std::floor(x)), lower = static_cast<float>(y - std::floor(y));
    srgb.encode(mix(mix(srgb.decode(above), srgb.decode(above + 3), right),
                    mix(srgb.decode(below), srgb.decode(below + 3), right), lower),
                out + 3 * pixel);
  });
}

// The nearest pixel, since a mean across an edge would be a point in mid-water.
void Pinhole::warp(const Rays& rays, const float* depth, float* out) const {
  std::fill_n(out, rays.width * rays.height, 0.f);
  forEachPixel(*this, rays, [&](size_t pixel, double x, double y) {
    out[pixel] = depth[static_cast<size_t>(y + 0.5) * width + static_cast<size_t>(x + 0.5)];
  });
}

}  // namespace sfpy
