#include "models/seabed/soil.hpp"

namespace sfpy {

Soil::Soil(const Element& soil) {
  soil.require(!soil.has("preset"), "names a preset, which `stonefish-py export` must fill in first");
  const auto size = [&](const char* name, double value) {
    soil.require(value >= 0, std::string(name) + " must not be negative");
    return value;
  };
  kc = size("kc", soil.number("kc", 0));
  kphi = size("kphi", soil.number("kphi"));
  exponent = soil.number("n");
  cohesion = size("cohesion", soil.number("cohesion", 0));
  const double angle = size("friction_angle", soil.number("friction_angle", 0));
  friction = std::tan(angle);
  shearModulus = soil.number("shear_modulus", 0.02);
  elasticity = soil.number("elasticity", std::max(4e7, 20 * kphi));
  damping = size("damping", soil.number("damping", 3e4));
  cell = soil.number("cell_size", 0.02);
  soil.require(kc + kphi > 0, "needs a kc or a kphi above zero, or it would bear nothing");
  soil.require(exponent > 0 && exponent <= 3, "needs an n above 0 and up to 3");
  soil.require(angle <= 1.1, "needs a friction_angle in radians, up to 1.1");
  soil.require(
      shearModulus > 0 && shearModulus <= 0.5,
      "needs a shear_modulus above 0 and up to 0.5: it is Janosi and Hanamoto's K, a length in metres");
  soil.require(elasticity > kphi, "needs an elasticity above its kphi");
  soil.require(cell >= 0.002 && cell <= 1, "needs a cell_size from 0.002 to 1 m");
}

double Ruts::at(double x, double y) const {
  const int64_t i = indexOf(x), j = indexOf(y);
  const auto tile = tiles_.find(keyOf(i, j));
  return tile == tiles_.end() ? 0 : tile->second[placeOf(i, j)];
}

void Ruts::press(double x, double y, double side, double sinkage) {
  if (!(sinkage > 0)) return;
  const double reach = std::max(side - cell_, 0.0) / 2;
  for (int64_t i = indexOf(x - reach), lastI = indexOf(x + reach); i <= lastI; ++i)
    for (int64_t j = indexOf(y - reach), lastJ = indexOf(y + reach); j <= lastJ; ++j) {
      float& stored = tiles_[keyOf(i, j)][placeOf(i, j)];
      stored = std::max(stored, static_cast<float>(sinkage));
    }
}

}  // namespace sfpy
