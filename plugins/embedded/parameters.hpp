// The names under which a batch's per-world parameters are read and set.
#pragma once

#include "embedded/model.hpp"

namespace sfpy {

struct NamedParameter {
  std::string name;
  size_t size;
  std::function<double&(Parameters&, size_t)> component;
};

std::vector<NamedParameter> listParameters(const Model& model);

/// Throws `InputError` if the values are not physical.
void validate(const Model& model, const Parameters& parameters);

}  // namespace sfpy
