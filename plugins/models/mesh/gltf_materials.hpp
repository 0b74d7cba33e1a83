// A glTF file's base colours and their textures. Internal to the importer.
#pragma once

#include "models/mesh/gltf_document.hpp"
#include "models/mesh/mesh.hpp"

namespace sfpy::gltf {

/// How a primitive is coloured.
struct Paint {
  uint32_t material = 0;  ///< in the mesh
  size_t uvSet = 0;
  /// Takes (u, v, 1) from the file to our UVs, whose v runs up the image.
  Matrix uvTransform{{1, 0, 0}, {0, -1, 1}, {0, 0, 0}};
};

/// Adds materials and images to a mesh as its primitives ask for them.
class Materials {
 public:
  Materials(Document& document, Mesh& mesh) : document_(document), mesh_(mesh) {}

  /// A null reference gives plain white.
  const Paint& paint(const Json& reference);

 private:
  int image(const Json& texture);

  Document& document_;
  Mesh& mesh_;
  std::map<const Json*, Paint> paints_;
  std::map<const char*, int> images_;  ///< by their first byte
  std::map<const Json*, int> sources_;
  size_t imageBytes_ = 0;
};

}  // namespace sfpy::gltf
