// From the scenario's north-east plane to WGS 84.
#pragma once

#include "models/maths/vector.hpp"

namespace sfpy {

/// In degrees.
struct LatLon {
  double latitude = 0, longitude = 0;
};

/// The place under a point of the plane that touches the ellipsoid at `home`.
inline LatLon toGeodetic(const LatLon& home, double north, double east) {
  constexpr double kRadius = 6378137, kFlattening = 1 / 298.257223563, kE2 = kFlattening * (2 - kFlattening);
  const auto primeVertical = [](double lat) {
    return kRadius / std::sqrt(1 - kE2 * std::sin(lat) * std::sin(lat));
  };
  double lat = home.latitude * kPi / 180;
  // Earth-centred coordinates, turned so that home lies on the meridian y = 0.
  const double x = primeVertical(lat) * std::cos(lat) - north * std::sin(lat);
  const double z = primeVertical(lat) * (1 - kE2) * std::sin(lat) + north * std::cos(lat);
  for (int i = 0; i < 4; ++i)
    lat = std::atan2(z + kE2 * primeVertical(lat) * std::sin(lat), std::hypot(x, east));
  return {lat * 180 / kPi, std::remainder(home.longitude + std::atan2(east, x) * 180 / kPi, 360.0)};
}

}  // namespace sfpy
