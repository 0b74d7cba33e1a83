#include "models/mesh/hierarchy.hpp"

namespace sfpy {
namespace {

struct Entry {
  Vector sum;  ///< of the corners
  uint32_t triangle;
};

void split(const Triangles& triangles, std::vector<Entry>& entries, size_t begin, size_t end,
           std::vector<Hierarchy::Node>& nodes) {
  constexpr size_t kLeafSize = 4;
  const size_t self = nodes.size();
  nodes.push_back({{}, static_cast<uint32_t>(begin), 0, 0});
  if (end - begin <= kLeafSize) {
    nodes[self].count = static_cast<uint16_t>(end - begin);
    for (size_t i = begin; i < end; ++i) {
      const Triangle& t = triangles[entries[i].triangle];
      for (const Vector& p : {t.a, t.b, t.c}) nodes[self].bounds.add(p);
    }
    return;
  }
  Bounds centres;
  for (size_t i = begin; i < end; ++i) centres.add(entries[i].sum);
  const Vector size = centres.size();
  const uint16_t axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  const size_t middle = (begin + end) / 2;
  Entry* first = entries.data();
  std::nth_element(first + begin, first + middle, first + end,
                   [axis](const Entry& s, const Entry& t) { return s.sum[axis] < t.sum[axis]; });
  split(triangles, entries, begin, middle, nodes);
  const auto second = static_cast<uint32_t>(nodes.size());
  split(triangles, entries, middle, end, nodes);
  nodes[self] = {nodes[self + 1].bounds, second, 0, axis};
  nodes[self].bounds.add(nodes[second].bounds.low);
  nodes[self].bounds.add(nodes[second].bounds.high);
}

}  // namespace

Hierarchy::Hierarchy(const Triangles& triangles) {
  std::vector<Entry> entries;
  entries.reserve(triangles.size());
  for (const Triangle& t : triangles)
    entries.push_back({t.a + t.b + t.c, static_cast<uint32_t>(entries.size())});
  split(triangles, entries, 0, entries.size(), nodes);
  for (const Entry& entry : entries) order.push_back(entry.triangle);
}

}  // namespace sfpy
