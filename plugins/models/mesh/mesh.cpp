#include "models/mesh/mesh.hpp"

#include <sstream>

namespace sfpy {

Triangles Mesh::triangles() const {
  Triangles out;
  out.reserve(faces.size());
  for (const Face& face : faces) out.push_back(triangle(face));
  return out;
}

void Mesh::scale(double factor) {
  for (Vector& p : positions) p = factor * p;
}

void Mesh::dropFlatFaces() {
  const auto single = [](const Vector& p) {
    return Vector{static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
  };
  const auto flat = [&](const Face& face) {
    const Triangle t = triangle(face);
    return norm(Triangle{single(t.a), single(t.b), single(t.c)}.areaNormal()) == 0;
  };
  faces.erase(std::remove_if(faces.begin(), faces.end(), flat), faces.end());
}

void Mesh::turnInsideOut() {
  for (Face& face : faces) std::swap(face[1], face[2]);
  for (Vector& n : normals) n = -n;
}

void Mesh::matchWindingToNormals() {
  for (Face& face : faces) {
    const Vector wound = triangle(face).areaNormal();
    const auto opposes = [&](const Corner& c) { return c.normal >= 0 && dot(normals[c.normal], wound) < 0; };
    if (std::all_of(face.begin(), face.end(), opposes)) std::swap(face[1], face[2]);
  }
}

void Mesh::addMissingNormals() {
  for (Face& face : faces) {
    if (std::all_of(face.begin(), face.end(), [](const Corner& c) { return c.normal >= 0; })) continue;
    const Vector n = triangle(face).areaNormal();
    for (Corner& c : face) c.normal = static_cast<int>(normals.size());
    normals.push_back(norm(n) > 0 ? n / norm(n) : Vector{0, 0, 1});
  }
}

std::string writeObj(const Mesh& mesh) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(9);  // all of the single precision in which Stonefish holds meshes
  for (const Vector& p : mesh.positions) out << "v " << p.x << ' ' << p.y << ' ' << p.z << '\n';
  for (const Vector& p : mesh.uvs) out << "vt " << p.x << ' ' << p.y << '\n';
  for (const Vector& p : mesh.normals) out << "vn " << p.x << ' ' << p.y << ' ' << p.z << '\n';
  for (const Mesh::Face& face : mesh.faces) {
    out << 'f';
    for (const Mesh::Corner& c : face) {
      // Stonefish reads a table for every corner once the file has that table at all.
      out << ' ' << c.position + 1;
      if (!mesh.uvs.empty() || !mesh.normals.empty()) out << '/';
      if (!mesh.uvs.empty()) out << std::max(c.uv, 0) + 1;
      if (!mesh.normals.empty()) out << '/' << c.normal + 1;
    }
    out << '\n';
  }
  return out.str();
}

}  // namespace sfpy
