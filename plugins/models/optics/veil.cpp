#include "models/optics/veil.hpp"

namespace sfpy {
namespace {

bool samePlaces(const std::vector<PlacedLamp>& a, const std::vector<PlacedLamp>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const PlacedLamp& s, const PlacedLamp& t) {
    const Points moved = s.position - t.position, turned = s.axis - t.axis;
    return s.lamp == t.lamp && (dot(moved, moved) + dot(turned, turned))[0] < 1e-11f;
  });
}

}  // namespace

Veil::Veil(const Lens& lens, size_t cell)
    : cell_(static_cast<uint32_t>(cell)),
      columns_(static_cast<uint32_t>((lens.width - 1) / cell + 2)),
      perCell_(1.f / static_cast<float>(cell)) {
  for (size_t y = 0; y < (lens.height - 1) / cell + 2; ++y)
    for (size_t x = 0; x < columns_; ++x)
      rays_.push_back(lens.ray({static_cast<double>(x * cell), static_cast<double>(y * cell)}));
  lamps_.resize(rays_.size() * kEntries);
}

// Two-point Gauss quadrature between each pair of ranges, and two such spans at a time.
void Veil::sumLamps(const Medium& medium, const View& view, size_t ray) {
  const Points origin = each(rays_[ray].origin), direction = each(rays_[ray].direction);
  Floats* sums = &lamps_[ray * kEntries];
  for (int i = 0; i < kRanges; i += 2) {
    const Floats at = static_cast<float>(i) + Floats{0.21132487f, 0.78867513f, 1.21132487f, 1.78867513f};
    const Floats rest = 1 / (kRanges - at), range = kMiddle * at * rest,
                 length = (0.5f * kMiddle * kRanges) * rest * rest;
    Floats colours[4] = {}, points[4];
    for (const PlacedLamp& lamp : view.lamps) {
      const PlacedLamp::Light light = lamp.at(origin + range * direction);
      const Floats share = length * light.spread * medium.phase(-dot(light.direction, direction));
      for (size_t k = 0; k < 3; ++k)
        colours[k] += each(lamp.lamp->flux[k] * medium.scattering[k]) * share *
                      fade(each(medium.flux[k]) * (light.distance + range));
    }
    transpose(colours, points);
    sums[i + 1] = sums[i] + points[0] + points[1];
    sums[i + 2] = sums[i + 1] + points[2] + points[3];
  }
}

// Daylight fades exponentially along a straight ray, so its sum has a closed form.
void Veil::addDaylight(const Medium& medium, const View& view, size_t ray) {
  const double sinking = dot(rays_[ray].direction, view.down());
  const auto surface =
      static_cast<float>(sinking < 0 ? std::min<double>(view.depth() / -sinking, kNothing) : kNothing);
  const Floats loss = toColour(medium.flux), above = toColour(view.depth() * medium.diffuse);
  Floats rate = loss + toColour(sinking * medium.diffuse);
  rate = absolute(rate) < 1e-3f ? each(1e-3) : rate;
  const Floats source = toColour((view.daylight * medium.glow(-sinking)) * medium.scattering) / rate,
               start = fade(above);
  const Floats* lamps = &lamps_[ray * kEntries];
  Floats* sums = &withDaylight_[ray * kEntries];
  for (int i = 0; i <= kRanges; ++i) {
    const float range = std::min(
        i < kRanges ? kMiddle * static_cast<float>(i) / static_cast<float>(kRanges - i) : kNothing, surface);
    sums[i] = lamps[i] + source * (start - fade(most(above + range * rate, Floats{})));
  }
  if (medium.wet) {
    const double inside = std::clamp((-sinking - kSnellWindow) * 10 + 0.5, 0.0, 1.0);
    sums[kRanges] +=
        each(inside * view.daylight / (kPi * (1 - kSnellWindow * kSnellWindow))) * fade(surface * loss);
  } else {
    sums[kRanges] += toColour(view.daylight / kPi * Vector{0.35, 0.5, 0.75});  // an assumed sky
  }
}

void Veil::addTo(Floats* pixels, const float* ranges, size_t width, size_t y) const {
  const Floats* above = table_ + y / cell_ * columns_ * kEntries;
  const float down = static_cast<float>(y % cell_) * perCell_;
  for (size_t start = 0; start < width; start += cell_, above += kEntries) {
    // Neighbours mostly lie between the same two ranges, so the corners of the cell are kept for those.
    Floats left[2] = {}, slope[2] = {};
    int held = -1;
    float across = 0;
    for (size_t x = start; x < std::min(start + cell_, width); x += 4) {
      const Floats range = load(ranges + x),
                   at = least(kRanges * range / (range + kMiddle), each(kRanges - 1e-4));
      const Ints bin = truncated(at);
      const Floats further = at - toFloats(bin);
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        for (int k = 0; k < 2 && bin[i] != held; ++k) {
          const Floats *top = above + bin[i] + k, *bottom = top + columns_ * kEntries;
          left[k] = mix(top[0], bottom[0], down);
          slope[k] = mix(top[kEntries], bottom[kEntries], down) - left[k];
        }
        held = bin[i];
        pixels[x + i] += mix(left[0] + across * slope[0], left[1] + across * slope[1], further[i]);
        across += perCell_;
      }
    }
  }
}

void Veil::update(const Medium& medium, const View& view, ThreadPool& pool) {
  if (medium.wet && !samePlaces(summed_, view.lamps)) {
    pool.forEach(rays_.size(), [&](size_t ray) { sumLamps(medium, view, ray); });
    summed_ = view.lamps;
  }
  table_ = lamps_.data();
  if (view.daylight <= 0) return;
  withDaylight_.resize(lamps_.size());
  pool.forEach(rays_.size(), [&](size_t ray) { addDaylight(medium, view, ray); });
  table_ = withDaylight_.data();
}

}  // namespace sfpy
