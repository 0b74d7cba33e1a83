#include "embedded/ground.hpp"

namespace sfpy {

Materials::Materials(const Element& materials) {
  std::vector<double> restitution;
  for (const Element& material : materials.children) {
    if (material.tag != "material") continue;
    names_.push_back(material.text("name"));
    restitution.push_back(material.number("restitution"));
  }
  for (const double a : restitution)
    for (const double b : restitution) pairs_.push_back({a * b});
  for (const Element& friction : materials.optional("friction_table").children) {
    if (friction.tag != "friction") continue;
    const size_t a = index(friction.text("material1")), b = index(friction.text("material2"));
    const Pair pair{between(a, b).restitution, friction.number("static"), friction.number("dynamic")};
    pairs_[a * names_.size() + b] = pairs_[b * names_.size() + a] = pair;
  }
}

size_t Materials::index(const std::string& name) const {
  return static_cast<size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin()) % names_.size();
}

}  // namespace sfpy
