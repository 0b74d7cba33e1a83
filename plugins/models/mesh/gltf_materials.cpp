#include "models/mesh/gltf_materials.hpp"

namespace sfpy::gltf {
namespace {

constexpr size_t kMaxImageBytes = size_t{1} << 29;

Vector colourOf(const Json& values) {
  Vector colour{1, 1, 1};
  for (size_t i = 0; i < 3 && values.is_array() && values.size() >= 3; ++i)
    if (values[i].is_number()) colour[i] = std::clamp(values[i].get<double>(), 0.0, 1.0);
  return colour;
}

/// KHR_texture_transform.
Matrix uvTransformOf(const Item& transform) {
  const std::vector<double> offset = transform.numbers("offset", {0, 0}),
                            scale = transform.numbers("scale", {1, 1});
  const double angle = transform["rotation"].is_number() ? transform["rotation"].get<double>() : 0;
  const double c = std::cos(angle), s = std::sin(angle);
  return {{c * scale[0], s * scale[1], offset[0]}, {-s * scale[0], c * scale[1], offset[1]}, {0, 0, 1}};
}

}  // namespace

int Materials::image(const Json& texture) {
  const Json& source = document_.get("textures", texture)["source"];
  if (source.is_null()) return -1;
  const Item item = document_.get("images", source);
  const auto [known, fresh] = sources_.try_emplace(item.json, -1);
  if (!fresh) return known->second;

  const Json& view = (document_.legacy() ? item.extension("KHR_binary_glTF") : item)["bufferView"];
  std::string fault;
  std::string_view bytes;
  try {
    bytes = view.is_null() ? document_.resource(item, fault) : document_.view(view);
  } catch (const InputError& error) {
    if (!document_.legacy() || view.is_null()) throw;
    fault = error.what();  // see `Document::unpack`
  }
  if (fault.empty() && bytes.substr(0, 4) != "\x89PNG" && bytes.substr(0, 2) != "\xFF\xD8")
    fault = "it is neither PNG nor JPEG";
  if (fault.empty() && !images_.count(bytes.data()) && (imageBytes_ += bytes.size()) > kMaxImageBytes)
    fault = "the textures exceed 512 MiB";
  if (!fault.empty()) {
    mesh_.note("the texture " + item.label + " is left out: " + fault);
    return -1;
  }
  const auto [stored, added] = images_.try_emplace(bytes.data(), static_cast<int>(mesh_.images.size()));
  if (added) mesh_.images.emplace_back(bytes);
  return known->second = stored->second;
}

const Paint& Materials::paint(const Json& reference) {
  const Item item = reference.is_null() ? Item{&reference, ""} : document_.get("materials", reference);
  const auto [known, fresh] = paints_.try_emplace(item ? item.json : nullptr);
  Paint& paint = known->second;
  if (!fresh) return paint;

  Mesh::Material material;
  if (document_.legacy()) {
    const Item common = item.extension("KHR_materials_common");
    const Json& diffuse = (common ? common : item).member("values")["diffuse"];
    material.colour = colourOf(diffuse);
    const Json& name = diffuse.is_array() && diffuse.size() == 1 ? diffuse[0] : diffuse;
    if (name.is_string()) material.image = image(name);
  } else {
    const Item base = item.member("pbrMetallicRoughness"), texture = base.member("baseColorTexture");
    material.colour = colourOf(base["baseColorFactor"]);
    if (texture) material.image = image(texture["index"]);
    const Item transform = texture.extension("KHR_texture_transform");
    paint.uvSet = transform.size("texCoord", texture.size("texCoord", 0));
    paint.uvTransform = paint.uvTransform * uvTransformOf(transform);
  }
  paint.material = static_cast<uint32_t>(mesh_.materials.size());
  mesh_.materials.push_back(material);
  return paint;
}

}  // namespace sfpy::gltf
