// Rays are traced four at a time, in single precision and in each body's own frame.
#include "models/optics/ray_caster.hpp"

namespace sfpy {
namespace {

constexpr size_t kTile = 16;

Vec3<float> toSingle(const Vector& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
Points inEach(const Vec3<float>& v) { return {v.x - Floats{}, v.y - Floats{}, v.z - Floats{}}; }

}  // namespace

struct RayCaster::Placed {
  const Body* body;
  const Shape* shape;
  Points position, rows[3];  ///< the camera, in the body's frame
  Single back[3];            ///< the rows of the reverse rotation
  Vector centre;             ///< of a sphere around it, in the camera's frame
  double radius;

  Points turned(const Points& v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
};

struct RayCaster::Hits {
  Floats range, u, v;
  Ints body, face;
};

size_t RayCaster::addTexture(Texture texture) {
  textures_.push_back(std::move(texture));
  return textures_.size() - 1;
}

size_t RayCaster::addShape(const Triangles& triangles, const Shading& shading) {
  if (triangles.empty()) throw std::invalid_argument("a shape needs triangles");
  const Hierarchy tree(triangles);
  Shape& shape = shapes_.emplace_back();
  shape.bounds = tree.nodes[0].bounds;
  for (const Hierarchy::Node& node : tree.nodes) {
    const double padding = 1e-6 * (norm(node.bounds.low) + norm(node.bounds.high));
    const Vector pad{padding, padding, padding};
    const Single low = toSingle(node.bounds.low - pad), high = toSingle(node.bounds.high + pad);
    shape.nodes.push_back(
        {{{low.x, low.y, low.z}, {high.x, high.y, high.z}}, node.index, node.count, node.axis});
  }
  for (const size_t i : tree.order) {
    const Triangle& t = triangles[i];
    shape.faces.push_back({toSingle(t.a), toSingle(t.b - t.a), toSingle(t.c - t.a)});
    Finish& finish = shape.finishes.emplace_back();
    const Vector area = t.areaNormal();
    for (size_t k = 0; k < 3; ++k) {
      const double* given = shading.normals ? shading.normals + 9 * i + 3 * k : &area.x;
      const Vector n{given[0], given[1], given[2]};
      finish.normals[k] =
          toSingle(norm(n) > 0 ? n / std::copysign(norm(n), dot(n, area)) : area / norm(area));
      for (size_t j = 0; j < 2 && shading.uvs; ++j)
        finish.uvs[k][j] = static_cast<float>(shading.uvs[6 * i + 2 * k + j]);
    }
    const auto& uv = finish.uvs;
    const double covered =
        (uv[1][0] - uv[0][0]) * (uv[2][1] - uv[0][1]) - (uv[2][0] - uv[0][0]) * (uv[1][1] - uv[0][1]);
    finish.uvsPerMetre = static_cast<float>(std::sqrt(std::abs(covered) / (2 * norm(area))));
    finish.material = shading.materials ? shading.materials[i] : 0;
    shape.materials = std::max(shape.materials, finish.material + 1);
  }
  return shapes_.size() - 1;
}

size_t RayCaster::addBody(size_t shape, std::vector<Mesh::Material> materials, bool twoSided) {
  const auto untextured = [&](const Mesh::Material& m) {
    return m.image >= static_cast<int>(textures_.size());
  };
  if (materials.size() < shapes_.at(shape).materials ||
      std::any_of(materials.begin(), materials.end(), untextured))
    throw std::invalid_argument("a body lacks a material or a texture");
  bodies_.push_back({shape, std::move(materials), twoSided});
  return bodies_.size() - 1;
}

void RayCaster::trace(const Placed& placed, int index, const Points& from, const Points& along,
                      Floats nearest, Hits& hits) const {
  constexpr float kOverlap = 2e-5f;
  const auto inverse = [](Floats x) { return 1 / (absolute(x) < 1e-20f ? each(1e-20) : x); };
  const Points per{inverse(along.x), inverse(along.y), inverse(along.z)};
  const bool falling[] = {along.x[0] < 0, along.y[0] < 0, along.z[0] < 0};
  const Ints twoSided = Ints{} - placed.body->twoSided;
  const Node* nodes = placed.shape->nodes.data();
  uint32_t stack[Hierarchy::kStack];
  stack[0] = 0;
  for (size_t pending = 1; pending > 0;) {
    const uint32_t at = stack[--pending];
    const Node& node = nodes[at];
    Floats enter = nearest, leave = hits.range;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; ++k) {
      const Floats a = (node.sides[0][k] - from[k]) * per[k], b = (node.sides[1][k] - from[k]) * per[k];
      enter = most(least(a, b), enter);
      leave = least(most(a, b), leave);
    }
    if (!any(enter <= leave * 1.000001f)) continue;
    if (node.count == 0) {
      stack[pending++] = falling[node.axis] ? at + 1 : node.index;
      stack[pending++] = falling[node.axis] ? node.index : at + 1;
    }
    for (uint32_t i = node.index; i < node.index + node.count; ++i) {
      const Face& face = placed.shape->faces[i];
      const Points ab = inEach(face.ab), ac = inEach(face.ac), p = cross(along, ac),
                   s = from - inEach(face.a);
      const Floats det = dot(ab, p), perDet = 1 / det, u = dot(s, p) * perDet;
      Ints hit = ((det > 0) | twoSided) & (u >= -kOverlap) & (u <= 1 + kOverlap);
      if (!any(hit)) continue;
      const Points q = cross(s, ab);
      const Floats v = dot(along, q) * perDet, range = dot(ac, q) * perDet;
      hit &= (v >= -kOverlap) & (u + v <= 1 + kOverlap) & (range > nearest) & (range < hits.range);
      hits = {hit ? range : hits.range, hit ? u : hits.u, hit ? v : hits.v, hit ? Ints{} + index : hits.body,
              hit ? Ints{} + static_cast<int>(i) : hits.face};
    }
  }
}

void RayCaster::shade(const Placed& placed, const Hits& hits, int lane, const Single& sight, float resolution,
                      uint8_t* colour, float* normal) const {
  const Face& face = placed.shape->faces[hits.face[lane]];
  const Finish& finish = placed.shape->finishes[hits.face[lane]];
  const float u = hits.u[lane], v = hits.v[lane], w = 1 - u - v;
  const auto inCamera = [&](const Single& n) {
    return Single{dot(placed.back[0], n), dot(placed.back[1], n), dot(placed.back[2], n)};
  };
  Single n = inCamera(w * finish.normals[0] + u * finish.normals[1] + v * finish.normals[2]);
  n = (dot(inCamera(cross(face.ab, face.ac)), sight) > 0 ? -1 : 1) / std::sqrt(dot(n, n) + 1e-20f) * n;
  std::memcpy(normal, &n, sizeof(n));

  const Mesh::Material& material = placed.body->materials[finish.material];
  Floats albedo = toColour(material.colour);
  if (material.image >= 0) {
    const auto uv = [&](size_t k) {
      return w * finish.uvs[0][k] + u * finish.uvs[1][k] + v * finish.uvs[2][k];
    };
    const float width = hits.range[lane] / (resolution * std::sqrt(std::abs(dot(n, sight)) + 1e-3f));
    albedo *= textures_[material.image].at(uv(0), uv(1), width * finish.uvsPerMetre);
  }
  Srgb::tables().encode(albedo, colour);
}

void RayCaster::castTile(const Rays& rays, const Shot& shot, const std::vector<Placed>& all, size_t left,
                         size_t top, const Output& output) const {
  const size_t right = std::min(left + kTile, rays.width), bottom = std::min(top + kTile, rays.height);
  const auto planes = [](const std::vector<float>(&plane)[3], size_t i) {
    return plane[0].empty() ? Points{} : Points{load(&plane[0][i]), load(&plane[1][i]), load(&plane[2][i])};
  };

  // Only the bodies that touch a cone around the tile's rays.
  const size_t middle = rays.row((top + bottom) / 2) + (left + right) / 2;
  const Vector axis{rays.direction[0][middle], rays.direction[1][middle], rays.direction[2][middle]};
  Floats apart{}, start{};
  for (size_t y = top; y < bottom; ++y)
    for (size_t i = rays.row(y) + left; i < rays.row(y) + right; i += 4) {
      const Points off = planes(rays.direction, i) - each(axis), origin = planes(rays.origin, i);
      apart = most(load(&rays.falloff[i]) < 0 ? Floats{} : dot(off, off), apart);
      start = most(dot(origin, origin), start);
    }
  const auto largest = [](Floats a) { return std::sqrt(double{std::max({a[0], a[1], a[2], a[3]})}); };
  const double spread = largest(apart) + 1e-5, offset = largest(start);
  std::vector<int> near;
  for (size_t i = 0; i < all.size(); ++i) {
    const double distance = norm(all[i].centre), radius = all[i].radius + offset;
    // Chords of the unit sphere: that of a body's angular radius is under 1.5 times its sine.
    if (distance <= radius || norm(all[i].centre / distance - axis) < spread + 1.5 * radius / distance)
      near.push_back(static_cast<int>(i));
  }

  for (size_t y = top; y < bottom; ++y)
    for (size_t x = left, i = rays.row(y) + left; x < right; x += 4, i += 4) {
      const Points sight = planes(rays.direction, i), origin = planes(rays.origin, i);
      Hits hits{load(&rays.falloff[i]) < 0 ? Floats{} : each(shot.furthest), {}, {}, Ints{} - 1, {}};
      for (const int index : near) {
        const Placed& placed = all[index];
        const Points from =
            rays.origin[0].empty() ? placed.position : placed.position + placed.turned(origin);
        trace(placed, index, from, placed.turned(sight), each(shot.nearest), hits);
      }
      for (int k = 0; k < 4 && x + k < right; ++k) {
        const size_t pixel = y * rays.width + x + k;
        output.range[pixel] = hits.body[k] < 0 ? 0 : hits.range[k];
        if (!output.colour) continue;
        if (hits.body[k] >= 0) {
          shade(all[hits.body[k]], hits, k, {sight.x[k], sight.y[k], sight.z[k]},
                static_cast<float>(shot.resolution), output.colour + 3 * pixel, output.normals + 3 * pixel);
        } else {
          std::fill_n(output.colour + 3 * pixel, 3, 0);
          std::fill_n(output.normals + 3 * pixel, 3, 0.f);
        }
      }
    }
}

void RayCaster::cast(const Rays& rays, const Shot& shot, const Output& output, ThreadPool& pool) const {
  if (shot.bodies.size() != bodies_.size()) throw std::invalid_argument("each body needs a pose");
  std::vector<Placed> all;
  for (size_t i = 0; i < bodies_.size(); ++i) {
    if (!shot.bodies[i]) continue;
    const Shape& shape = shapes_[bodies_[i].shape];
    const Pose camera = shot.bodies[i]->inverse() * shot.camera, body = camera.inverse();
    const Matrix &r = camera.rotation, &back = body.rotation;
    all.push_back({&bodies_[i],
                   &shape,
                   each(camera.position),
                   {each(r.x), each(r.y), each(r.z)},
                   {toSingle(back.x), toSingle(back.y), toSingle(back.z)},
                   body * shape.bounds.centre(),
                   norm(shape.bounds.size()) / 2});
  }
  // The nearest first, since what they hide is then soon passed over.
  std::stable_sort(all.begin(), all.end(), [](const Placed& a, const Placed& b) {
    return norm(a.centre) + a.radius < norm(b.centre) + b.radius;
  });
  const size_t columns = (rays.width - 1) / kTile + 1;
  pool.forEach(columns * ((rays.height - 1) / kTile + 1), [&](size_t tile) {
    castTile(rays, shot, all, tile % columns * kTile, tile / columns * kTile, output);
  });
}

}  // namespace sfpy
