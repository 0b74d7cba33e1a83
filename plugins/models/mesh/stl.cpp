// STL, as text or binary.
#include <cstdint>
#include <cstring>

#include "models/mesh/text_lines.hpp"

namespace sfpy {
namespace {

constexpr size_t kHeaderBytes = 84, kFacetBytes = 50;

/// Makes a face of the last three positions.
void closeFacet(Mesh& mesh, const Vector& normal) {
  const int first = static_cast<int>(mesh.positions.size()) - 3;
  int index = -1;
  if (norm(normal) > 0 && std::isfinite(norm(normal))) {
    index = static_cast<int>(mesh.normals.size());
    mesh.normals.push_back(normal);
  }
  mesh.faces.push_back({{{first, -1, index}, {first + 1, -1, index}, {first + 2, -1, index}}});
}

void readBinary(Mesh& mesh, std::string_view content, const std::string& file) {
  uint32_t count = 0;
  if (content.size() >= kHeaderBytes) std::memcpy(&count, content.data() + kHeaderBytes - 4, 4);
  if (content.size() < kHeaderBytes + kFacetBytes * size_t{count})
    throw InputError(file + ": the file is cut short, or is no STL: its header declares " +
                     std::to_string(count) + " triangles, but it has " + std::to_string(content.size()) +
                     " bytes");
  if (count > kMaxTriangles)
    throw InputError(file + ": more than the limit of " + std::to_string(kMaxTriangles) + " triangles");
  for (size_t i = 0; i < count; ++i) {
    float v[12];
    std::memcpy(v, content.data() + kHeaderBytes + kFacetBytes * i, sizeof(v));
    for (size_t k = 3; k < 12; k += 3) {
      mesh.positions.push_back({v[k], v[k + 1], v[k + 2]});
      if (!std::isfinite(norm(mesh.positions.back())))
        throw InputError(file + ": triangle " + std::to_string(i + 1) +
                         " has a coordinate that is not a number");
    }
    closeFacet(mesh, {v[0], v[1], v[2]});
  }
}

void readText(Mesh& mesh, std::string_view content, const std::string& file) {
  TextLines lines(content, file);
  Vector normal;
  while (lines.next()) {
    std::string keyword(lines.word());
    for (char& c : keyword) c = static_cast<char>(c | 0x20);
    if (keyword == "facet") {
      lines.word();
      normal = lines.direction();
    } else if (keyword == "vertex") {
      mesh.positions.push_back(lines.numbers(3, 3));
    } else if (keyword == "endfacet") {
      if (mesh.positions.size() != 3 * mesh.faces.size() + 3)
        lines.fail("a facet needs exactly three vertices");
      closeFacet(mesh, normal);
      lines.checkSize(mesh.faces.size());
    }
  }
  if (mesh.positions.size() != 3 * mesh.faces.size()) lines.fail("the file ends inside a facet");
}

}  // namespace

Mesh readStl(std::string_view content, const std::string& file) {
  // Many binary files also begin with "solid". The top byte of any sane triangle count is zero, and text has
  // none.
  Mesh mesh;
  if (content.substr(0, kHeaderBytes + kFacetBytes).find('\0') != std::string_view::npos)
    readBinary(mesh, content, file);
  else
    readText(mesh, content, file);
  mesh.addMissingNormals();
  return mesh;
}

}  // namespace sfpy
