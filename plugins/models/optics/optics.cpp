#include "models/optics/optics.hpp"

#include "models/maths/random.hpp"
#include "models/optics/srgb.hpp"

namespace sfpy {
namespace {

/// Assumed: the daylight on a face turned down, as a share of that on one turned up.
constexpr float kUpwelling = 0.05f;
/// In lux. Under this, no camera sees it.
constexpr double kDarkness = 1e-6;

}  // namespace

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
Points Optics::normalFromRanges(size_t i, const Points& sight, Floats range) const {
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

void Optics::shadeRow(const Frame& frame, const View& view, size_t y, Floats* halo, Floats* preview) {
  const Srgb& srgb = Srgb::tables();
  const Points down = each(view.down()), flux = each(medium_.flux), beam = each(medium_.beam),
               diffuse = each(medium_.diffuse);
  const size_t width = rays_.width;
  for (size_t x = 0, i = rays_.row(y), column = 0; x < width; x += 4, i += 4) {
    column += x == (column + 1) * cell_;
    const size_t count = std::min<size_t>(width - x, 4);
    const Floats range = load(&range_[i]);
    const Ints solid = range < kNothing;
    Floats pixels[4] = {};
    if (any(solid)) {
      const auto pixel = [&](size_t k) { return 3 * (y * width + x + std::min(k, count - 1)); };
      const size_t at[] = {pixel(0), pixel(1), pixel(2), pixel(3)};
      const Points sight = direction(i);
      Points point = range * sight, normal;
      for (size_t k = 0; k < 3 && !rays_.origin[k].empty(); ++k) point[k] += load(&rays_.origin[k][i]);
      if (const float* n = frame.normals)
        for (size_t k = 0; k < 3; ++k)
          normal[k] = Floats{n[at[0] + k], n[at[1] + k], n[at[2] + k], n[at[3] + k]};
      else
        normal = normalFromRanges(i, sight, range);

      Points lit;
      for (const PlacedLamp& lamp : view.lamps) {
        const PlacedLamp::Light light = lamp.at(point);
        const Floats share = light.spread * most(-dot(normal, light.direction), Floats{});
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; ++k)
          lit[k] += each(lamp.lamp->flux[k]) * share * fade(flux[k] * light.distance);
      }
      if (view.daylight > 0) {
        const Floats depth = most(each(view.depth()) + dot(point, down), Floats{});
        const Floats share =
            each(view.daylight / 2) * (1 + kUpwelling - (1 - kUpwelling) * dot(normal, down));
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; ++k) lit[k] += share * fade(diffuse[k] * depth);
      }

      Floats sharp[4] = {}, blurred[4], parts[4];
#pragma GCC unroll 3
      for (size_t k = 0; k < 3; ++k) {
        const uint8_t* c = frame.colour + k;
        const Floats albedo{srgb.linear(c[at[0]]), srgb.linear(c[at[1]]), srgb.linear(c[at[2]]),
                            srgb.linear(c[at[3]])};
        const Floats leaving = solid ? each(1 / kPi) * albedo * lit[k] : Floats{};
        sharp[k] = leaving * fade(beam[k] * range);
        blurred[k] = leaving * fade(flux[k] * range) - sharp[k];
      }
      blurred[3] = blurred[1] * range;
      transpose(blurred, parts);
      halo[column] += (parts[0] + parts[1]) + (parts[2] + parts[3]);
      transpose(sharp, pixels);
    }
    veil_.add(x, y, range, pixels);
    std::copy(pixels, pixels + 4, &radiance_[i]);
    for (size_t k = 0; k < count; ++k) preview[column] += pixels[k];
  }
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
