// Linear waves from the TMA spectrum: the <spectrum> element. See docs/sea-state.md.
#pragma once

#include "models/element.hpp"
#include "models/maths/elementary.hpp"

namespace sfpy {

/// The same in every world. Worlds differ in their phases.
struct Sea {
  struct Wave {
    double amplitude, frequency;  ///< m and rad/s
    double north, east;           ///< the wave number, rad/m
    double orbit;                 ///< horizontal water speed per unit of elevation and of wave number

    template <class T>
    T turns(const T& phase, const T& time, const Vec3<T>& place) const {
      return phase + (0.5 / kPi) * (north * place.x + east * place.y - frequency * time);
    }
  };
  std::vector<Wave> waves;  ///< none in a calm

  Sea() = default;
  explicit Sea(const Element& environment);

  double significantHeight() const;
  /// One for each wave, in turns.
  std::vector<double> phases(uint64_t seed, uint64_t world) const;
  /// What the waves add to the pressure at a point, in metres of water. At the surface, their height.
  double head(const std::vector<double>& phases, double time, const Vector& point) const;
};

/// Whether a type of sensor answers to its depth, and so to `Sea::head`.
inline bool readsDepth(const std::string& sensorType) {
  return sensorType == "gps" || sensorType == "pressure";
}

/// The horizontal covariance of the area that a hull covers, in the world's axes.
template <class T>
struct Footprint {
  T northNorth, northEast, eastEast;
};

/// The plane that best fits the sea under a footprint. Heights are upwards.
template <class T>
struct SurfacePatch {
  T height = 0.0, rise = 0.0;  ///< m, and m/s at a fixed place
  T slopeNorth = 0.0, slopeEast = 0.0;
  T orbitNorth = 0.0, orbitEast = 0.0;
};

template <class T>
SurfacePatch<T> surfacePatch(const Sea& sea, const T* phases, const T& time, const Vec3<T>& place,
                             const Footprint<T>& area) {
  SurfacePatch<T> patch;
  for (const Sea::Wave& wave : sea.waves) {
    const auto [sine, cosine] = sineCosine(wave.turns(*phases++, time, place));
    // A Gaussian window: waves shorter than the hull average out.
    const T amplitude = wave.amplitude * decay((0.5 * wave.north * wave.north) * area.northNorth +
                                               (wave.north * wave.east) * area.northEast +
                                               (0.5 * wave.east * wave.east) * area.eastEast);
    const T height = amplitude * cosine, quadrature = amplitude * sine;
    patch.height += height;
    patch.rise += wave.frequency * quadrature;
    patch.slopeNorth += -wave.north * quadrature;
    patch.slopeEast += -wave.east * quadrature;
    patch.orbitNorth += (wave.orbit * wave.north) * height;
    patch.orbitEast += (wave.orbit * wave.east) * height;
  }
  return patch;
}

}  // namespace sfpy
