// Lets Stonefish open a scenario that names glTF meshes, by handing it copies as OBJ.
#pragma once

#include <core/ScenarioParser.h>

#include <filesystem>

#include "models/mesh/mesh.hpp"

namespace sfpy {

class MeshCopies {
 public:
  MeshCopies() = default;
  MeshCopies(const MeshCopies&) = delete;
  //! Removes the copies, which Stonefish needs only while it parses.
  ~MeshCopies();

  //! Points each element that names a glTF file, or has `up`, at a copy. Returns what the readers left out.
  std::vector<std::string> convert(tinyxml2::XMLElement& scenario);

 private:
  void visit(tinyxml2::XMLElement& element, tinyxml2::XMLElement& scenario);
  void paint(tinyxml2::XMLElement& mesh, const Mesh& content, tinyxml2::XMLElement& scenario);
  std::string write(const std::string& ending, const std::string& content);

  std::filesystem::path folder_;
  size_t count_ = 0;
  std::vector<std::string> notices_;
};

}  // namespace sfpy
