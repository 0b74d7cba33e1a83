#include "models/ocean/water.hpp"

namespace sfpy {

Water::Water(const Element& environment) {
  const Element* ocean = environment.find("ocean");
  if (!ocean) return;
  present = true;
  density = ocean->optional("water").number("density", 1000);
  temperature = ocean->optional("water").number("temperature", temperature);
  for (const Element& field : ocean->children) {
    if (field.tag != "current") continue;
    const Vector v = field.child("velocity").vector("xyz");
    if (field.text("type") == "uniform")
      current += v;
    else if (norm(v) > 0)
      jets.push_back({field.child("center").vector("xyz"), v, field.child("outlet").number("radius")});
  }
}

Vector Water::velocity(const Vector& point) const {
  Vector total = current;
  for (const Jet& jet : jets) {
    const Vector axis = jet.velocity / norm(jet.velocity), offset = point - jet.centre;
    const double along = dot(offset, axis), across = norm(cross(offset, axis));
    const double fromSource = along + 5 * jet.radius;  // the cone's apex lies five radii behind the outlet
    if (along <= 0 || across >= fromSource / 5) continue;
    const double slope = across / along;
    total += (10 * jet.radius / fromSource * std::exp(-50 * slope * slope)) * jet.velocity;
  }
  return total;
}

}  // namespace sfpy
