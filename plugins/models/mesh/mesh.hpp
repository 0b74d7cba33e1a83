// An indexed mesh as files hold it, with its readers and its writer.
#pragma once

#include <cstdint>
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

  /// A base colour in linear light, times an image if it has one.
  struct Material {
    Vector colour{1, 1, 1};
    int image = -1;
  };
  std::vector<Material> materials;
  std::vector<uint32_t> faceMaterials;  ///< empty unless there are several materials
  std::vector<std::string> images;      ///< as PNG or JPEG
  std::vector<std::string> notes;       ///< what the reader left out

  void note(const std::string& text) {
    if (notes.size() < 20 && std::find(notes.begin(), notes.end(), text) == notes.end())
      notes.push_back(text);
  }

  Triangle triangle(const Face& f) const {
    return {positions[f[0].position], positions[f[1].position], positions[f[2].position]};
  }
  Triangles triangles() const;
  /// The material that covers the most area. A body in Stonefish has only one look.
  Material mainMaterial() const;
  void scale(double factor);
  void rotate(const Matrix& rotation);
  /// Makes one of the positions that coincide to about single precision. Normals and UVs stay apart.
  void weld();
  /// Removes faces that have no area in single precision, which give a shell a NaN inertia in Stonefish.
  void dropFlatFaces();
  void turnInsideOut();
  /// Reverses each face whose three normals all oppose its winding, as Stonefish does on loading.
  void matchWindingToNormals();
  /// Gives its own geometric normal to each face that has none.
  void addMissingNormals();
};

/// The rotation that takes a file's upward axis ("y", "z" or "-z") to Stonefish's, which is -z. It keeps x.
Matrix uprightFrom(const std::string& up);

/// Both throw `InputError`, naming `file` and the line.
Mesh readObj(std::string_view content, const std::string& file);
Mesh readStl(std::string_view content, const std::string& file);

/// An OBJ of triangles alone, with no reference to a material library.
std::string writeObj(const Mesh& mesh);

}  // namespace sfpy
