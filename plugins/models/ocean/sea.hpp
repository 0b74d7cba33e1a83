// Linear waves from the TMA spectrum: the <spectrum> element. See docs/sea-state.md.
#pragma once

#include <array>

#include "models/element.hpp"
#include "models/maths/elementary.hpp"

namespace sfpy {

constexpr size_t kWaves = 64, kWavePacks = kWaves / kLanes;

template <class T>
struct Wave {
  T amplitude, frequency;  ///< m and rad/s
  T north, east;           ///< the wave number, rad/m
  T orbit;                 ///< horizontal water speed per unit of elevation and of wave number

  T turns(const T& phase, double time, const Vector& place) const {
    return phase + (0.5 / kPi) * (north * place.x + east * place.y - frequency * time);
  }
};

/// What is the same in every world.
struct Sea {
  std::vector<Wave<Pack>> packs;  ///< `kLanes` waves each; none in a calm
  bool orbital = false;
  double scale = 1;  ///< of every height, unless a world has its own

  Sea() = default;
  explicit Sea(const Element& environment);

  bool calm() const { return packs.empty(); }
  Wave<double> wave(size_t index) const { return getLane(packs[index / kLanes], index % kLanes); }
  double significantHeight() const;
};

/// One world's realisation of a sea.
struct Waves {
  std::array<Pack, kWavePacks> phases{};  ///< in turns
  double scale = 1;

  void draw(uint64_t seed, uint64_t world);
  /// What the waves add to the pressure at a point, in metres of water. At the surface, their height.
  double head(const Sea& sea, double time, const Vector& point) const;
};

/// Whether a type of sensor answers to its depth, and so to `Waves::head`.
inline bool readsDepth(const std::string& sensorType) {
  return sensorType == "gps" || sensorType == "pressure";
}

}  // namespace sfpy
