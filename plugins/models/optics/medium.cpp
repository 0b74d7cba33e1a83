#include "models/optics/medium.hpp"

#include "models/maths/bisect.hpp"

namespace sfpy {
namespace {

struct WaterType {
  const char* name;
  Vector absorption, scattering, diffuse;
};

// a and b: Williamson and Hollins (2022) from IB to 5C, and Solonenko and Mobley (2015) for the rest.
// Kd: Jerlov (1976).
constexpr WaterType kJerlov[] = {
    {"I", {0.334, 0.062, 0.018}, {0.000899, 0.0017, 0.00381}, {0.36, 0.063, 0.019}},
    {"IA", {0.334, 0.0622, 0.0221}, {0.00234, 0.00354, 0.00631}, {0.37, 0.067, 0.026}},
    {"IB", {0.335, 0.0655, 0.0407}, {0.114, 0.122, 0.135}, {0.375, 0.072, 0.036}},
    {"II", {0.338, 0.0724, 0.0623}, {0.164, 0.177, 0.195}, {0.4, 0.089, 0.068}},
    {"III", {0.351, 0.0878, 0.112}, {0.271, 0.287, 0.309}, {0.445, 0.12, 0.135}},
    {"1C", {0.359, 0.0988, 0.148}, {0.405, 0.427, 0.455}, {0.45, 0.12, 0.25}},
    {"3C", {0.379, 0.128, 0.2}, {0.612, 0.644, 0.686}, {0.46, 0.19, 0.39}},
    {"5C", {0.402, 0.159, 0.313}, {1.13, 1.19, 1.27}, {0.54, 0.3, 0.56}},
    {"7C", {0.403, 0.195, 0.542}, {1.77, 2.35, 3.3}, {0.63, 0.46, 0.89}},
    {"9C", {0.456, 0.348, 0.943}, {2.35, 3.12, 4.39}, {0.76, 0.63, 1.6}},
};

/// Fournier and Forand's phase function, with the particles' index tied to the slope of their sizes.
class FournierForand {
 public:
  explicit FournierForand(double slope)
      : nu_((3 - slope) / 2), scale_(4 / (3 * std::pow(0.01 + 0.1542 * (slope - 3), 2))) {}

  double operator()(double angle) const {
    double s = std::pow(std::sin(angle / 2), 2);
    if (std::abs(scale_ * s - 1) < 1e-4) s *= 1.0003;  // a removable singularity
    const double d = scale_ * s, power = std::pow(d, nu_), back = std::pow(scale_, nu_);
    return (nu_ * (1 - d) - (1 - power) + (d * (1 - power) - nu_ * (1 - d)) / s) /
               (4 * kPi * (1 - d) * (1 - d) * power) +
           (1 - back) / (16 * kPi * (scale_ - 1) * back) * (3 * std::pow(std::cos(angle), 2) - 1);
  }
  double backscatterRatio() const {
    const double d = scale_ / 2, power = std::pow(d, nu_);
    return 1 - (1 - d * power - 0.5 * (1 - power)) / ((1 - d) * power);
  }

 private:
  double nu_, scale_;
};

Vector coefficient(const Element& optics, const char* name, const Vector& fallback) {
  const Vector v = optics.has(name) ? optics.vector(name) : fallback;
  optics.require(std::min({v.x, v.y, v.z}) >= 0 && norm(v) <= 1000,
                 std::string(name) + " must lie from 0 to 1000 per metre");
  return v;
}

/// The mean of `phase` over Snell's window, for a unit of downward irradiance.
double fromWindow(const AngleTable& phase, double angle) {
  constexpr int kSteps = 24;
  double total = 0;
  for (int i = 0; i < kSteps; ++i)
    for (int k = 0; k < kSteps; ++k) {
      const double down = 1 - (1 - kSnellWindow) * (i + 0.5) / kSteps, around = kPi * (k + 0.5) / kSteps;
      total +=
          phase(down * std::cos(angle) + std::sqrt(1 - down * down) * std::sin(angle) * std::cos(around));
    }
  return total / (kSteps * kSteps) * 2 / (1 + kSnellWindow);
}

}  // namespace

Medium::Medium(const Element& optics, bool isWet) : wet(isWet) {
  const std::string name = optics.text("jerlov", "II");
  const WaterType* type = std::find_if(std::begin(kJerlov), std::end(kJerlov),
                                       [&](const WaterType& t) { return t.name == name; });
  optics.require(type != std::end(kJerlov), "needs a jerlov of I, IA, IB, II, III, 1C, 3C, 5C, 7C or 9C");
  const double ratio = optics.number("backscatter_ratio", 0.018), cone = optics.number("forward_angle", 15);
  optics.require(ratio >= 0.001 && ratio <= 0.3, "needs a backscatter_ratio from 0.001 to 0.3");
  optics.require(cone >= 0 && cone <= 45, "needs a forward_angle from 0 to 45 degrees");
  const Vector absorption = wet * coefficient(optics, "absorption", type->absorption);
  scattering = wet * coefficient(optics, "scattering", type->scattering);
  const bool custom = optics.has("absorption") || optics.has("scattering");
  diffuse = wet * coefficient(optics, "diffuse_attenuation",
                              custom ? 1.2 * (absorption + ratio * scattering) : type->diffuse);

  const FournierForand whole(
      bisect([](double slope) { return FournierForand(slope).backscatterRatio(); }, ratio, 3.001, 4.9));
  const double edge = std::max(cone, 1.0) * kPi / 180;
  const auto wide = [&](double angle) { return whole(std::max(angle, edge)); };
  const double peak = cone > 0 ? 1 - overSphere(wide) : 0;
  peakSpread = cone > 0 ? overSphere([&](double a) { return a * a * (whole(a) - wide(a)); }) / peak : 0;
  beam = absorption + scattering;
  flux = beam - peak * scattering;
  phase = AngleTable(wide, 1024);
  glow = AngleTable([&](double angle) { return fromWindow(phase, angle); }, 64);
}

}  // namespace sfpy
