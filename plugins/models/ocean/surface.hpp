// The plane that best fits the sea under a moving hull.
//
// Summing the waves costs more than the rest of a step. So they are summed, with their rates along the hull's
// way, for the middle of a short span, and each step in the span takes its plane from that expansion.
#pragma once

#include "models/ocean/sea.hpp"

namespace sfpy {

/// Heights are upwards.
template <class T>
struct SurfacePatch {
  T height = 0.0, rise = 0.0;  ///< m, and m/s under the moving hull
  T slopeNorth = 0.0, slopeEast = 0.0;
  T orbitNorth = 0.0, orbitEast = 0.0;
};

template <class T>
struct SurfaceForecast {
  T middle = 0.0, until = -1.0;  ///< times; a new one has already run out
  SurfacePatch<T> value, rate;

  SurfacePatch<T> at(const T& time) const {
    const T t = time - middle;
    return {value.height + t * (value.rise + (0.5 * t) * rate.rise),
            value.rise + t * rate.rise,
            value.slopeNorth + t * rate.slopeNorth,
            value.slopeEast + t * rate.slopeEast,
            value.orbitNorth + t * rate.orbitNorth,
            value.orbitEast + t * rate.orbitEast};
  }
};

/// A hull's way over the sea, in the world's axes.
struct Passage {
  double middle, until;
  Vector place, velocity;                  ///< of the middle of its plan, at the middle time
  double northNorth, northEast, eastEast;  ///< the covariance of the area that it covers
};

/// `L` is a type of lanes, which here hold different waves. Every such type gives the same bits.
template <class L>
SurfaceForecast<double> sumWaves(const Sea& sea, const Waves& waves, const Passage& way) {
  SurfacePatch<L> value, rate;
  for (size_t i = 0; i < kWavePacks && waves.scale != 0; ++i) {
    const auto& wave = reinterpret_cast<const Wave<L>&>(sea.packs[i]);
    const auto [sine, cosine] =
        sineCosine(wave.turns(reinterpret_cast<const L&>(waves.phases[i]), way.middle, way.place));
    // A Gaussian window: waves shorter than the hull average out.
    const L amplitude = wave.amplitude *
                        decay(wave.north * ((0.5 * way.northNorth) * wave.north + way.northEast * wave.east) +
                              (0.5 * way.eastEast) * wave.east * wave.east);
    const L encounter = wave.frequency - (way.velocity.x * wave.north + way.velocity.y * wave.east);
    const L height = amplitude * cosine, trough = -amplitude * sine;
    const L rise = -encounter * trough, troughRate = encounter * height;
    value.height += height;
    value.rise += rise;
    rate.rise += -encounter * troughRate;
    value.slopeNorth += wave.north * trough;
    value.slopeEast += wave.east * trough;
    rate.slopeNorth += wave.north * troughRate;
    rate.slopeEast += wave.east * troughRate;
    if (!sea.orbital) continue;
    const L north = wave.orbit * wave.north, east = wave.orbit * wave.east;
    value.orbitNorth += north * height;
    value.orbitEast += east * height;
    rate.orbitNorth += north * rise;
    rate.orbitEast += east * rise;
  }
  const auto total = [s = waves.scale](const SurfacePatch<L>& p) {
    return SurfacePatch<double>{s * sum(p.height),    s * sum(p.rise),       s * sum(p.slopeNorth),
                                s * sum(p.slopeEast), s * sum(p.orbitNorth), s * sum(p.orbitEast)};
  };
  return {way.middle, way.until, total(value), total(rate)};
}

}  // namespace sfpy
