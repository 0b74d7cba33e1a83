#include "models/optics/optics.hpp"

#include <numeric>

#include "models/maths/random.hpp"
#include "models/optics/srgb.hpp"

namespace sfpy {
namespace {

/// Assumed: the daylight on a face turned down, as a share of that on one turned up.
constexpr float kUpwelling = 0.05f;
/// In lux. Under this, no camera sees it.
constexpr double kDarkness = 1e-6;

}  // namespace

/// A stretch of a row, in groups of four pixels. Each stage is a short loop over it, which the processor can
/// overlap; one long loop over the pixels would wait on each root and division in turn.
struct Optics::Span {
  static constexpr size_t kGroups = 32;
  size_t first, pixel, lastPixel, groups;  ///< `first` counts as `Rays` does, and `pixel` as a `Frame` does
  Points point[kGroups], normal[kGroups], albedo[kGroups], lit[kGroups];
};

Optics::Optics(const Element& sensor, bool wet, size_t threads)
    : lens_(sensor, wet),
      medium_(sensor.optional("optics"), wet),
      snow_(sensor.optional("optics")),
      imager_(sensor.optional("optics")),
      rays_(lens_),
      cell_(4 * (1 + (std::max(lens_.width, lens_.height) - 1) / 640)),
      veil_(lens_, cell_),
      halo_(lens_.width, lens_.height, cell_),
      range_(rays_.size(), kNothing),
      radiance_(rays_.size()),
      preview_(halo_.cells().size()),
      pool_(threads) {}

void Optics::readRanges(const Frame& frame, size_t y) {
  const size_t first = rays_.row(y);
  for (size_t x = 0; x < rays_.width; x += 4) {
    const float* given = frame.depth + y * rays_.width + x;
    Floats depth{};
    if (x + 4 <= rays_.width) depth = load(given);
    for (size_t k = 0; x + 4 > rays_.width && x + k < rays_.width; ++k) depth[k] = given[k];
    const Floats start = rays_.origin[2].empty() ? Floats{} : load(&rays_.origin[2][first + x]);
    const Floats range = frame.alongRays ? depth : (depth - start) / load(&rays_.direction[2][first + x]);
    store(&range_[first + x], (depth > 0) & (range > 0) & (range < kNothing) ? range : each(kNothing));
  }
}

// On each axis the neighbour nearer in range is used, so that an edge does not tilt the pixels beside it.
inline Points Optics::normalFromRanges(size_t i, const Points& sight, Floats range) const {
  const auto along = [&](size_t step) {
    const Floats before = load(&range_[i - step]), after = load(&range_[i + step]);
    const Ints forward = absolute(after - range) < absolute(before - range);
    return (forward ? after : before) * choose(forward, direction(i + step), direction(i - step)) -
           range * sight;
  };
  const Points n = cross(along(rays_.margin), along(rays_.margin * rays_.stride));
  const Floats length = squareRoot(dot(n, n));
  return choose(length > 1e-18f, ((dot(n, sight) > 0 ? each(-1) : each(1)) / length) * n, -sight);
}

void Optics::placeSpan(const Frame& frame, Span& span) const {
  for (size_t g = 0, i = span.first; g < span.groups; ++g, i += 4) {
    const Floats range = load(&range_[i]);
    const Points sight = direction(i);
    span.point[g] = range * sight;
    if (!rays_.origin[0].empty())
      span.point[g] += {load(&rays_.origin[0][i]), load(&rays_.origin[1][i]), load(&rays_.origin[2][i])};
    if (!frame.normals) span.normal[g] = normalFromRanges(i, sight, range);
  }
  const auto gather = [&](const auto* pixels, auto value, Points* out) {
    for (size_t g = 0; g < span.groups; ++g) {
      const auto at = [&](size_t k) { return pixels + 3 * std::min(span.pixel + 4 * g + k, span.lastPixel); };
      const auto *a = at(0), *b = at(1), *c = at(2), *d = at(3);
      const auto plane = [&](size_t k) { return Floats{value(a[k]), value(b[k]), value(c[k]), value(d[k])}; };
      out[g] = {plane(0), plane(1), plane(2)};
    }
  };
  if (frame.normals) gather(frame.normals, [](float n) { return n; }, span.normal);
  gather(frame.colour, [&srgb = Srgb::tables()](uint8_t level) { return srgb.linear(level); }, span.albedo);
}

void Optics::lightSpan(const View& view, Span& span) const {
  Floats share[Span::kGroups], path[Span::kGroups];
  const auto add = [&](const Vector& strength, const Vector& loss) {
    for (size_t g = 0; g < span.groups; ++g)
      span.lit[g] += share[g] * times(each(strength), fade(path[g] * each(loss)));
  };
  std::fill_n(span.lit, span.groups, Points{});
  for (const PlacedLamp& lamp : view.lamps) {
    for (size_t g = 0; g < span.groups; ++g) {
      const PlacedLamp::Light light = lamp.at(span.point[g]);
      share[g] = light.spread * most(-dot(span.normal[g], light.direction), Floats{});
      path[g] = light.distance;
    }
    add(lamp.lamp->flux, medium_.flux);
  }
  if (view.daylight <= 0) return;
  const Points down = each(view.down());
  for (size_t g = 0; g < span.groups; ++g) {
    share[g] = 0.5f * (1 + kUpwelling - (1 - kUpwelling) * dot(span.normal[g], down));
    path[g] = most(each(view.depth()) + dot(span.point[g], down), Floats{});
  }
  add({view.daylight, view.daylight, view.daylight}, medium_.diffuse);
}

void Optics::returnSpan(const Span& span, size_t left, Floats* halo) {
  const Points beam = each(medium_.beam), flux = each(medium_.flux);
  halo += left / cell_;
  for (size_t g = 0, i = span.first, within = left % cell_; g < span.groups; ++g, i += 4) {
    const Floats range = load(&range_[i]);
    const Points leaving = (range < kNothing ? each(1 / kPi) : Floats{}) * times(span.albedo[g], span.lit[g]);
    const Points sharp = times(leaving, fade(range * beam)),
                 blurred = times(leaving, fade(range * flux)) - sharp;
    Floats parts[4];
    transpose({blurred.x, blurred.y, blurred.z, blurred.y * range}, parts);
    *halo += (parts[0] + parts[1]) + (parts[2] + parts[3]);
    transpose({sharp.x, sharp.y, sharp.z, Floats{}}, &radiance_[i]);
    if ((within += 4) == cell_) {
      within = 0;
      ++halo;
    }
  }
}

void Optics::shadeRow(const Frame& frame, const View& view, size_t y, Floats* halo, Floats* preview) {
  const size_t width = rays_.width, first = rays_.row(y);
  Span span;
  for (size_t x = 0; x < width; x += 4 * Span::kGroups) {
    span.first = first + x;
    span.pixel = y * width + x;
    span.lastPixel = (y + 1) * width - 1;
    span.groups = std::min(Span::kGroups, (width - x + 3) / 4);
    if (std::all_of(&range_[span.first], &range_[span.first + 4 * span.groups],
                    [](float r) { return r == kNothing; })) {
      std::fill_n(&radiance_[span.first], 4 * span.groups, Floats{});
      continue;
    }
    placeSpan(frame, span);
    lightSpan(view, span);
    returnSpan(span, x, halo);
  }
  veil_.addTo(&radiance_[first], &range_[first], width, y);
  for (size_t x = 0; x < width; x += cell_, ++preview)
    *preview +=
        std::accumulate(&radiance_[first + x], &radiance_[first + std::min(x + cell_, width)], Floats{});
}

void Optics::light(const Frame& frame, View& view) {
  const Vector& kd = medium_.diffuse;
  if (view.daylight * std::exp(-std::min({kd.x, kd.y, kd.z}) * view.depth()) < kDarkness) view.daylight = 0;
  veil_.update(medium_, view, pool_);
  pool_.forEach(rays_.height, [&](size_t y) { readRanges(frame, y); });
  pool_.forEach(halo_.rows(), [&](size_t band) {
    Floats *halo = halo_.row(band), *preview = &preview_[band * halo_.columns()];
    std::fill_n(halo, halo_.columns(), Floats{});
    std::fill_n(preview, halo_.columns(), Floats{});
    const size_t top = band * cell_, rows = std::min(cell_, rays_.height - top);
    for (size_t y = top; y < top + rows; ++y) shadeRow(frame, view, y, halo, preview);
    for (size_t i = 0; i < halo_.columns(); ++i) {
      const auto pixels = static_cast<float>(rows * std::min(cell_, rays_.width - i * cell_));
      halo[i] /= pixels;
      preview[i] = preview[i] / pixels + halo[i];
    }
  });
  halo_.blur(medium_, lens_.resolution());
  snow_.draw(lens_, rays_, medium_, view, range_.data(), radiance_.data());
}

void Optics::radiance(const Frame& frame, View view, float* out) {
  light(frame, view);
  pool_.forEach(rays_.height, [&](size_t y) {
    halo_.addTo(&radiance_[rays_.row(y)], y);
    for (size_t x = 0, i = rays_.row(y); x < rays_.width; ++x, ++i)
      for (size_t k = 0; k < 3; ++k)
        out[3 * (y * rays_.width + x) + k] = rays_.falloff[i] < 0 ? 0 : radiance_[i][k];
  });
}

void Optics::exposeRow(size_t y, Floats gain, const View& view, uint8_t* out) const {
  imager_.expose(&radiance_[rays_.row(y)], &rays_.falloff[rays_.row(y)], rays_.width, gain,
                 combineSeeds(combineSeeds(view.seed, view.frame), y), out + 3 * y * rays_.width);
}

void Optics::image(const Frame& frame, View view, uint8_t* out) {
  light(frame, view);
  const Floats gain = imager_.gain(preview_);
  pool_.forEach(rays_.height, [&](size_t y) {
    halo_.addTo(&radiance_[rays_.row(y)], y);
    exposeRow(y, gain, view, out);
  });
}

void Optics::retake(const uint8_t* colour, const View& view, uint8_t* out) {
  const Floats gain = imager_.gain({});
  pool_.forEach(rays_.height, [&](size_t y) {
    for (size_t x = 0; x < rays_.width; ++x)
      radiance_[rays_.row(y) + x] = Srgb::tables().decode(colour + 3 * (y * rays_.width + x));
    exposeRow(y, gain, view, out);
  });
}

}  // namespace sfpy
