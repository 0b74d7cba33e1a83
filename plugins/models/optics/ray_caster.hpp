// What a camera sees of posed meshes, with no display: each pixel's reflectance, range and normal.
#pragma once

#include "models/maths/thread_pool.hpp"
#include "models/mesh/hierarchy.hpp"
#include "models/mesh/mesh.hpp"
#include "models/optics/lens.hpp"
#include "models/optics/texture.hpp"

namespace sfpy {

class RayCaster {
 public:
  /// For each face in turn. Any may be null.
  struct Shading {
    const double* normals;  ///< three vectors
    const double* uvs;      ///< three pairs
    const uint32_t* materials;
  };
  /// Row by row with no gaps, as `Optics::Frame` takes them. A pixel that sees nothing has a range of zero.
  struct Output {
    float* range;
    uint8_t* colour;  ///< if null, so is `normals`
    float* normals;
  };
  struct Shot {
    Pose camera;
    std::vector<std::optional<Pose>> bodies;  ///< none for one that is hidden
    double nearest, furthest, resolution;
  };

  /// Each returns the index of what it adds.
  size_t addTexture(Texture texture);
  size_t addShape(const Triangles& triangles, const Shading& shading);
  /// A material's `image` is a texture's index. A body that is not two-sided is clear from inside.
  size_t addBody(size_t shape, std::vector<Mesh::Material> materials, bool twoSided);

  void cast(const Rays& rays, const Shot& shot, const Output& output, ThreadPool& pool) const;

 private:
  using Single = Vec3<float>;
  struct Node {
    float sides[2][3];
    uint32_t index;
    uint16_t count, axis;
  };
  struct Face {
    Single a, ab, ac;
  };
  struct Finish {
    Single normals[3];
    float uvs[3][2], uvsPerMetre;
    uint32_t material;
  };
  struct Shape {
    std::vector<Node> nodes;
    std::vector<Face> faces;
    std::vector<Finish> finishes;
    Bounds bounds;
    uint32_t materials = 0;
  };
  struct Body {
    size_t shape;
    std::vector<Mesh::Material> materials;
    bool twoSided;
  };
  struct Placed;
  struct Hits;

  void trace(const Placed& placed, int index, const Points& from, const Points& along, Floats nearest,
             Hits& hits) const;
  void shade(const Placed& placed, const Hits& hits, int lane, const Single& sight, float resolution,
             uint8_t* colour, float* normal) const;
  void castTile(const Rays& rays, const Shot& shot, const std::vector<Placed>& all, size_t left, size_t top,
                const Output& output) const;

  std::vector<Texture> textures_;
  std::vector<Shape> shapes_;
  std::vector<Body> bodies_;
};

}  // namespace sfpy
