// A repeating image, with smaller copies for when it is far away.
#pragma once

#include <vector>

#include "models/optics/srgb.hpp"

namespace sfpy {

class Texture {
 public:
  /// Rows of sRGB, from the top.
  Texture(const uint8_t* pixels, int width, int height)
      : size_(std::sqrt(static_cast<float>(width) * static_cast<float>(height))) {
    levels_.push_back({width, height, {pixels, pixels + size_t{3} * width * height}});
    while (levels_.back().width > 1 || levels_.back().height > 1) levels_.push_back(levels_.back().halved());
  }

  /// In linear light. `footprint` is a pixel's width in UVs, whose v runs up the image.
  Floats at(float u, float v, float footprint) const {
    const float texels = std::max(1.f, footprint * size_);
    const auto index = std::min(static_cast<size_t>(std::ilogb(texels)), levels_.size() - 1);
    const Floats fine = levels_[index].at(u, v);
    const float coarser = texels / static_cast<float>(1 << index) - 1;
    return coarser > 0 && index + 1 < levels_.size() ? mix(fine, levels_[index + 1].at(u, v), coarser) : fine;
  }

 private:
  struct Level {
    int width, height;
    std::vector<uint8_t> pixels;

    Floats texel(int x, int y) const {
      return Srgb::tables().decode(&pixels[3 * (static_cast<size_t>(y) * width + x)]);
    }

    Floats at(float u, float v) const {
      const auto floor = [](Floats a) { return toFloats(truncated(a) + (a < toFloats(truncated(a)))); };
      const Floats place = least(most(Floats{u, -v, 0, 0}, each(-1e9)), each(1e9));
      const Floats exact = (place - floor(place)) * toFloats(Ints{width, height, 0, 0}) - 0.5f;
      const Ints low = truncated(floor(exact));
      const Floats share = exact - toFloats(low);
      const int left = low[0] < 0 ? width - 1 : low[0], right = low[0] + 1 < width ? low[0] + 1 : 0;
      const int top = low[1] < 0 ? height - 1 : low[1], bottom = low[1] + 1 < height ? low[1] + 1 : 0;
      return mix(mix(texel(left, top), texel(right, top), share[0]),
                 mix(texel(left, bottom), texel(right, bottom), share[0]), share[1]);
    }

    Level halved() const {
      Level half{(width + 1) / 2, (height + 1) / 2, {}};
      half.pixels.resize(size_t{3} * half.width * half.height);
      uint8_t* next = half.pixels.data();
      for (int y = 0; y < half.height; ++y)
        for (int x = 0; x < half.width; ++x, next += 3)
          Srgb::tables().encode(at((static_cast<float>(x) + 0.5f) / static_cast<float>(half.width),
                                   -(static_cast<float>(y) + 0.5f) / static_cast<float>(half.height)),
                                next);
      return half;
    }
  };

  std::vector<Level> levels_;
  float size_;
};

}  // namespace sfpy
