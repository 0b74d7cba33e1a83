// Wavefront OBJ.
#include <charconv>

#include "models/mesh/text_lines.hpp"

namespace sfpy {
namespace {

using Polygon = std::vector<Mesh::Corner>;

/// Ear clipping is cubic in the corners; larger polygons are fanned, which still gives the right volume.
constexpr size_t kMaxClippedCorners = 512;

/// Takes the next slash-separated index of a corner: one-based, or negative to count from the end.
int takeIndex(std::string_view& corner, size_t count, const char* what, const TextLines& lines) {
  const size_t slash = corner.find('/');
  const std::string_view digits = corner.substr(0, slash);
  corner.remove_prefix(slash == std::string_view::npos ? corner.size() : slash + 1);
  if (digits.empty()) return -1;
  long long index = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  if (error != std::errc() || end != digits.data() + digits.size())
    lines.fail(TextLines::quoted(digits) + " is not an index");
  index += index < 0 ? static_cast<long long>(count) : -1;
  if (index >= 0 && index < static_cast<long long>(count)) return static_cast<int>(index);
  if (count == 0 && std::string_view(what) != "vertex") return -1;  // a table that was stripped from the file
  lines.fail("a face uses " + std::string(what) + " " + std::string(digits) + ", but only " +
             std::to_string(count) + " are defined above it");
}

/// The corner at which a triangle can be cut off without leaving the polygon.
size_t findEar(const Mesh& mesh, const Polygon& polygon, const Vector& normal) {
  const size_t n = polygon.size();
  const auto at = [&](size_t i) { return mesh.positions[polygon[i % n].position]; };
  const auto left = [&](const Vector& a, const Vector& b, const Vector& p) {
    return dot(cross(b - a, p - a), normal);
  };
  // A quad is cut along its shorter diagonal, as in Stonefish.
  const size_t first = n == 4 && norm(at(0) - at(2)) >= norm(at(1) - at(3)) ? 0 : 1;
  for (size_t i = first; i < first + n; ++i) {
    const Vector a = at(i + n - 1), b = at(i), c = at(i + 1);
    bool ear = left(a, b, c) > 0;
    for (size_t k = i + 2; ear && k < i + n - 1; ++k) {
      const Vector p = at(k);
      const bool shared = norm(p - a) == 0 || norm(p - b) == 0 || norm(p - c) == 0;
      ear = shared || left(a, b, p) < 0 || left(b, c, p) < 0 || left(c, a, p) < 0;
    }
    if (ear) return i % n;
  }
  return 1;
}

void triangulate(Mesh& mesh, Polygon& polygon) {
  if (polygon.size() > 3 && polygon.size() <= kMaxClippedCorners) {
    Vector normal;
    for (size_t i = 2; i < polygon.size(); ++i)
      normal += mesh.triangle({polygon[0], polygon[i - 1], polygon[i]}).areaNormal();
    for (size_t n = polygon.size(); n > 3; --n) {
      const size_t i = findEar(mesh, polygon, normal);
      mesh.faces.push_back({polygon[(i + n - 1) % n], polygon[i], polygon[(i + 1) % n]});
      polygon.erase(polygon.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  for (size_t i = 2; i < polygon.size(); ++i) mesh.faces.push_back({polygon[0], polygon[i - 1], polygon[i]});
}

}  // namespace

Mesh readObj(std::string_view content, const std::string& file) {
  Mesh mesh;
  Polygon polygon;
  for (TextLines lines(content, file); lines.next();) {
    const std::string_view keyword = lines.word();
    if (keyword == "v") {
      mesh.positions.push_back(lines.numbers(3, 3));
    } else if (keyword == "vt") {
      mesh.uvs.push_back(lines.numbers(1, 2));
    } else if (keyword == "vn") {
      mesh.normals.push_back(lines.direction());
    } else if (keyword == "f") {
      polygon.clear();
      for (std::string_view word = lines.word(); !word.empty(); word = lines.word()) {
        Mesh::Corner& corner = polygon.emplace_back();
        corner.position = takeIndex(word, mesh.positions.size(), "vertex", lines);
        corner.uv = takeIndex(word, mesh.uvs.size(), "texture coordinate", lines);
        corner.normal = takeIndex(word, mesh.normals.size(), "normal", lines);
        if (corner.position < 0) lines.fail("a face's corner names no vertex");
        lines.checkSize(mesh.faces.size() + polygon.size() - std::min<size_t>(polygon.size(), 2));
      }
      if (polygon.size() < 3) lines.fail("a face needs three corners; is the file cut short?");
      triangulate(mesh, polygon);
    }
  }
  if (!mesh.normals.empty()) mesh.addMissingNormals();
  return mesh;
}

}  // namespace sfpy
