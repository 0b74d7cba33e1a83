#include "stonefish/mesh_copies.hpp"

#include <fstream>
#include <utils/SystemUtil.hpp>

#include "models/mesh/gltf.hpp"
#include "models/mesh/mapped_file.hpp"
#include "stonefish/convert.hpp"

namespace sfpy {
namespace {

using tinyxml2::XMLElement;

XMLElement& ensure(XMLElement& parent, const char* tag) {
  XMLElement* found = parent.FirstChildElement(tag);
  return *(found ? found : parent.InsertEndChild(parent.GetDocument()->NewElement(tag))->ToElement());
}

Mesh readMesh(const std::string& path) {
  if (isGltf(path)) return readGltf(path);
  const MappedFile file(path);
  if (!file.fault().empty()) throw InputError(path + ": " + file.fault());
  return (path.back() == 'l' || path.back() == 'L' ? readStl : readObj)(file.bytes(), path);
}

}  // namespace

MeshCopies::~MeshCopies() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

std::string MeshCopies::write(const std::string& ending, const std::string& content) {
  if (folder_.empty()) {
    std::string pattern =
        std::filesystem::absolute(std::filesystem::temp_directory_path() / "stonefish-py-XXXXXX");
    if (!mkdtemp(pattern.data())) throw InputError(pattern + ": cannot be made");
    folder_ = pattern;
  }
  const std::string path = folder_ / (std::to_string(count_++) + ending);
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush))
    throw InputError(path + ": cannot be written");
  return path;
}

// A body that names no look gets one from the mesh that is drawn for it.
void MeshCopies::paint(XMLElement& mesh, const Mesh& content, XMLElement& scenario) {
  XMLElement *holder = mesh.Parent()->ToElement(), *body = holder;
  const std::string tag = holder->Name();
  if (tag == "physical" || (tag == "visual" && !holder->FirstChildElement("material")))
    body = holder->Parent()->ToElement();
  if (!body->FirstChildElement("material") || (tag == "physical" && body->FirstChildElement("visual")))
    return;
  XMLElement& reference = ensure(*body, "look");
  if (!toElement(reference).text("name", "").empty()) return;

  const Mesh::Material material = content.mainMaterial();
  const std::string name = "gltf:" + std::to_string(count_);
  const auto number = [&](size_t i) {
    return std::to_string(std::lround(material.colour[i] * 1e6)) + "e-6 ";
  };
  XMLElement& look =
      *ensure(scenario, "looks").InsertEndChild(scenario.GetDocument()->NewElement("look"))->ToElement();
  reference.SetAttribute("name", name.c_str());
  look.SetAttribute("name", name.c_str());
  look.SetAttribute("rgb", (number(0) + number(1) + number(2)).c_str());
  look.SetAttribute("roughness", 1);
  if (material.image >= 0)
    look.SetAttribute("texture", write(".image", content.images[material.image]).c_str());
}

void MeshCopies::visit(XMLElement& xml, XMLElement& scenario) {
  for (XMLElement* child = xml.FirstChildElement(); child; child = child->NextSiblingElement())
    visit(*child, scenario);
  const char* name = xml.Attribute("filename");
  if (!name || !*name || !(isGltf(name) || xml.Attribute("up"))) return;
  const Element element = toElement(xml);
  const std::string path = name[0] == '/' ? name : sf::GetDataPath() + name;
  try {
    Mesh mesh = readMesh(path);
    mesh.weld();
    mesh.addMissingNormals();
    mesh.rotate(uprightFrom(element.text("up", isGltf(path) ? "y" : "-z")));
    mesh.scale(element.number("scale", 1));
    mesh.dropFlatFaces();
    if (mesh.faces.empty()) throw InputError(path + ": the mesh has no faces with any area");
    for (const std::string& note : mesh.notes) notices_.push_back(path + ": " + note);
    xml.SetAttribute("filename", write(".obj", writeObj(mesh)).c_str());
    xml.DeleteAttribute("scale");
    if (element.tag == "mesh" && isGltf(path)) paint(xml, mesh, scenario);
  } catch (const InputError& error) {
    element.fail(error.what());
  }
}

std::vector<std::string> MeshCopies::convert(XMLElement& scenario) {
  visit(scenario, scenario);
  return notices_;
}

}  // namespace sfpy
