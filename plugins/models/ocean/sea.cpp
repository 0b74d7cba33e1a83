#include "models/ocean/sea.hpp"

#include <algorithm>

#include "models/maths/bisect.hpp"
#include "models/maths/random.hpp"
#include "models/ocean/water.hpp"

namespace sfpy {
namespace {

constexpr double kLowest = 0.6, kHighest = 4.5;  // times the peak frequency

/// JONSWAP (Hasselmann et al., 1973) times the depth factor of Thompson and Vincent (1983).
struct Tma {
  double alpha, peak, gamma, depth;

  double operator()(double w) const {
    const double offPeak = (w - peak) / ((w <= peak ? 0.07 : 0.09) * peak);
    const double wh = std::min(w * std::sqrt(depth / kGravity), 2.0);
    const double shallow = wh <= 1 ? wh * wh / 2 : 1 - (2 - wh) * (2 - wh) / 2;
    return alpha * kGravity * kGravity * std::pow(w, -5) * std::exp(-1.25 * std::pow(peak / w, 4)) *
           std::pow(gamma, std::exp(-offPeak * offPeak / 2)) * shallow;
  }

  double variance(double from, double to) const {
    constexpr int kSlices = 8;
    double sum = 0;
    for (int i = 0; i < kSlices; ++i) sum += (*this)(from + (to - from) * (i + 0.5) / kSlices);
    return sum * (to - from) / kSlices;
  }
};

double waveNumber(double frequency, double depth) {
  const double deep = frequency * frequency / kGravity;
  return bisect([&](double k) { return k * std::tanh(k * depth); }, deep, deep,
                deep + std::sqrt(deep / depth));
}

/// The angle below which lies the share `quantile` of the energy. `lobe` of it goes as cos^2, the rest
/// evenly.
double spreadAngle(double quantile, double lobe) {
  const auto below = [&](double angle) {
    const double ahead = std::clamp(angle, -kPi / 2, kPi / 2);
    return 0.5 + lobe * (ahead + std::sin(2 * ahead) / 2) / kPi + (1 - lobe) * angle / (2 * kPi);
  };
  return bisect(below, quantile, -kPi, kPi);
}

}  // namespace

Sea::Sea(const Element& environment) {
  const Element* element = environment.optional("ocean").find("spectrum");
  if (!element) return;
  const double wind = element->number("wind_speed"), fetch = element->number("fetch");
  const double depth = element->number("depth", 1e4), gamma = element->number("gamma", 3.3);
  const double lobe = element->number("spreading", 0.75), direction = element->number("direction", 0);
  orbital = element->flag("orbital_velocity", false);
  element->require(element->text("type", "tma") == "tma", "knows only the type \"tma\"");
  element->require(wind >= 0 && wind <= 100, "needs a wind_speed from 0 to 100 m/s");
  element->require(fetch >= 1 && fetch <= 2e7, "needs a fetch from 1 to 2e7 metres");
  element->require(depth >= 0.01, "needs a depth of 0.01 m or more");
  element->require(gamma >= 1 && gamma <= 20, "needs a gamma from 1 to 20");
  element->require(lobe >= 0 && lobe <= 1, "needs a spreading from 0 to 1");
  scale = element->number("scale", 1);
  element->require(scale >= 0 && scale <= 100, "needs a scale from 0 to 100");
  if (wind == 0) return;

  const Tma spectrum{0.076 * std::pow(wind * wind / (kGravity * fetch), 0.22),
                     22 * std::cbrt(kGravity * kGravity / (wind * fetch)), gamma, depth};
  const auto frequencyAt = [&](double band) {
    return spectrum.peak * kLowest * std::pow(kHighest / kLowest, band / kWaves);
  };
  // Steps of the golden ratio spread the directions evenly over any few neighbouring bands.
  double quantile = 0.5;
  packs.resize(kWavePacks);
  for (size_t i = 0; i < kWaves; ++i) {
    const auto band = static_cast<double>(i);
    quantile = std::fmod(quantile + 0.6180339887498949, 1.0);
    const double frequency = frequencyAt(band + 0.5), k = waveNumber(frequency, depth);
    const double heading = direction + spreadAngle(quantile, lobe);
    setLane(packs[i / kLanes], i % kLanes,
            {std::sqrt(2 * spectrum.variance(frequencyAt(band), frequencyAt(band + 1))), frequency,
             k * std::cos(heading), k * std::sin(heading), kGravity / frequency});
  }
}

double Sea::significantHeight() const {
  double variance = 0;
  for (const Wave<Pack>& pack : packs) variance += sum(pack.amplitude * pack.amplitude) / 2;
  return 4 * scale * std::sqrt(variance);
}

void Waves::draw(uint64_t seed, uint64_t world) {
  Random random(streamSeed(seed, world, "<spectrum>"));
  for (size_t i = 0; i < kWaves; ++i) phases[i / kLanes].set(i % kLanes, random.uniform());
}

double Waves::head(const Sea& sea, double time, const Vector& point) const {
  // Each wave fades as exp(-k d) with the depth d below the moving surface (Wheeler's stretching).
  const auto below = [&](double depth) {
    double sum = 0;
    for (size_t i = 0; i < kLanes * sea.packs.size(); ++i) {
      const Wave<double> wave = sea.wave(i);
      sum += wave.amplitude * sineCosine(wave.turns(phases[i / kLanes].get(i % kLanes), time, point)).cosine *
             std::exp(-std::hypot(wave.north, wave.east) * depth);
    }
    return scale * sum;
  };
  return below(std::max(point.z + below(0), 0.0));
}

}  // namespace sfpy
