#include "models/optics/snow.hpp"

#include "models/maths/random.hpp"

namespace sfpy {
namespace {

// All assumed. Flakes fade out towards the reach, beyond which they are part of the water's scattering.
constexpr double kReach = 3, kNearest = 0.08, kAlbedo = 0.6, kSinking = 0.001, kAperture = 0.002, kFocus = 2;

/// The luminous intensity of a matte sphere towards the camera.
Floats intensity(const Vector& place, double radius, const Medium& medium, const View& view) {
  const Vector sight = place / norm(place);
  const auto lit = [](double cosine) {
    const double angle = std::acos(std::clamp(cosine, -1.0, 1.0));
    return 2 / (3 * kPi) * (std::sin(angle) + (kPi - angle) * cosine);
  };
  Floats sum =
      each(view.daylight * lit(dot(sight, view.down()))) * fade(toColour(view.depth() * medium.diffuse));
  for (const PlacedLamp& lamp : view.lamps) {
    const PlacedLamp::Light light = lamp.at(each(place));
    sum += toColour(lit(dot(light.direction, each(sight))[0]) * lamp.lamp->flux) * light.spread *
           fade(toColour(medium.flux) * light.distance);
  }
  return each(kAlbedo * radius * radius) * sum * fade(toColour(norm(place) * medium.beam));
}

/// Spreads `total` over a Gaussian spot, where nothing nearer hides it.
void splat(const Rays& rays, const Pixel& centre, double sigma, Floats total, double distance,
           const float* range, Floats* radiance) {
  const auto span = [&](double middle, size_t size) {
    const auto within = [&](double x) {
      return static_cast<size_t>(std::clamp(x, 0.0, static_cast<double>(size)));
    };
    return std::pair(within(middle - 3 * sigma + 1), within(middle + 3 * sigma + 1));
  };
  const auto [left, right] = span(centre.x, rays.width);
  const auto [top, bottom] = span(centre.y, rays.height);
  const Floats peak = total / each(2 * kPi * sigma * sigma);
  for (size_t y = top; y < bottom; ++y)
    for (size_t x = left, i = rays.row(y) + left; x < right; ++x, ++i) {
      const double dx = (static_cast<double>(x) - centre.x) / sigma,
                   dy = (static_cast<double>(y) - centre.y) / sigma;
      if (range[i] > distance) radiance[i] += peak * fade(each((dx * dx + dy * dy) / 2));
    }
}

}  // namespace

Snow::Snow(const Element& optics)
    : density_(optics.number("snow", 20)), diameter_(optics.number("snow_diameter", 0.001)) {
  optics.require(density_ >= 0 && density_ <= 1e4, "needs a snow of 0 to 10000 flakes in a cubic metre");
  optics.require(diameter_ > 0 && diameter_ <= 0.02, "needs a snow_diameter above 0 and up to 0.02 m");
}

void Snow::draw(const Lens& lens, const Rays& rays, const Medium& medium, const View& view,
                const float* range, Floats* radiance) const {
  if (density_ == 0 || !medium.wet) return;
  const double resolution = lens.resolution();
  const Vector eye = view.camera.position - Vector{0, 0, kSinking * view.time};
  const auto drawFlake = [&](const Vector& place, double radius) {
    const double distance = norm(place);
    if (distance > kReach || distance < kNearest || view.depth() + dot(place, view.down()) < 0) return;
    const std::optional<Pixel> centre = lens.pixel(place / distance);
    if (!centre) return;
    const double defocus = kAperture / 2 * std::abs(1 / distance - 1 / kFocus);
    const double sigma = std::hypot(0.6, resolution * std::hypot(radius / distance, defocus) / 2);
    const double gain = std::min(1.0, 3 * (1 - distance / kReach)) * std::pow(resolution / distance, 2);
    splat(rays, *centre, sigma, each(gain) * intensity(place, radius, medium, view), distance, range,
          radiance);
  };
  // Each cubic metre has its own stream.
  constexpr int kSide = 2 * static_cast<int>(kReach) + 1;
  for (int i = 0; i < kSide * kSide * kSide; ++i) {
    const int steps[] = {i % kSide, i / kSide % kSide, i / (kSide * kSide)};
    Vector corner;
    uint64_t seed = view.seed;
    for (size_t k = 0; k < 3; ++k) {
      corner[k] = std::floor(eye[k]) + steps[k] - kReach;
      seed = combineSeeds(seed, static_cast<uint64_t>(std::llround(corner[k])));
    }
    Random random(seed);
    for (int left = static_cast<int>(density_ + random.uniform()); left > 0; --left) {
      const Vector inside{random.uniform(), random.uniform(), random.uniform()};
      drawFlake(view.camera.rotation.undo(corner + inside - eye),
                diameter_ / 2 * std::exp(0.5 * random.normal()));
    }
  }
}

}  // namespace sfpy
