// An indexed mesh as files hold it, with its readers and its writer.
#pragma once

#include <string>
#include <string_view>

#include "models/mesh/triangles.hpp"

namespace sfpy {

constexpr size_t kMaxTriangles = 10'000'000;

struct Mesh {
  /// Indices into the three tables; -1 where the file gives none.
  struct Corner {
    int position = -1, uv = -1, normal = -1;
  };
  using Face = std::array<Corner, 3>;

  std::vector<Vector> positions, uvs, normals;
  std::vector<Face> faces;

  Triangle triangle(const Face& f) const {
    return {positions[f[0].position], positions[f[1].position], positions[f[2].position]};
  }
  Triangles triangles() const;
  void scale(double factor);
  /// Removes faces that have no area in single precision, which give a shell a NaN inertia in Stonefish.
  void dropFlatFaces();
  void turnInsideOut();
  /// Reverses each face whose three normals all oppose its winding, as Stonefish does on loading.
  void matchWindingToNormals();
  /// Gives its own geometric normal to each face that has none.
  void addMissingNormals();
};

/// Both throw `InputError`, naming `file` and the line.
Mesh readObj(std::string_view content, const std::string& file);
Mesh readStl(std::string_view content, const std::string& file);

/// An OBJ of triangles alone, with no reference to a material library.
std::string writeObj(const Mesh& mesh);

}  // namespace sfpy
