// A bounding-volume hierarchy over triangles, for contact and for cameras.
#pragma once

#include <cstdint>

#include "models/mesh/triangles.hpp"

namespace sfpy {

struct Hierarchy {
  /// A leaf holds `count` triangles from `index`. Otherwise the children are the next node and node `index`,
  /// in rising order along `axis`.
  struct Node {
    Bounds bounds;
    uint32_t index = 0;
    uint16_t count = 0, axis = 0;
  };
  /// Median splits keep the depth under half of this.
  static constexpr size_t kStack = 64;

  std::vector<Node> nodes;
  std::vector<uint32_t> order;  ///< the triangles, as the leaves count them

  explicit Hierarchy(const Triangles& triangles);
};

}  // namespace sfpy
