#include "models/mesh/gltf_document.hpp"

#include <array>

namespace sfpy::gltf {
namespace {

constexpr size_t kMaxJsonValues = 4'000'000, kMaxJsonDepth = 64;
/// An accessor with no buffer view costs the file nothing, so its count needs a limit of its own.
constexpr size_t kMaxUnbackedElements = 1 << 20;
constexpr size_t kMaxOwnedBytes = size_t{1} << 30;

bool startsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

uint32_t word(std::string_view content, size_t at) {
  if (content.size() < at + 4) fail("the file is cut short");
  uint32_t value;
  std::memcpy(&value, content.data() + at, 4);
  return value;
}

std::string_view slice(std::string_view whole, size_t offset, size_t length, const std::string& what) {
  if (offset > whole.size() || length > whole.size() - offset)
    fail(what + " is out of range: it needs " + std::to_string(length) + " bytes from offset " +
         std::to_string(offset) + ", but there are " + std::to_string(whole.size()) +
         ", so a file may be cut short");
  return whole.substr(offset, length);
}

/// A parsed value takes many times the bytes of its text, so they are counted first.
void checkJsonSize(std::string_view text) {
  size_t values = 0, depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    for (bool inside = c == '"'; inside;) {
      if ((i = text.find('"', i + 1)) == std::string_view::npos) return;
      inside = (i - text.find_last_not_of('\\', i - 1)) % 2 == 0;
    }
    const bool opens = c == '[' || c == '{';
    values += opens || c == ',';
    depth = depth + opens - (depth > 0 && (c == ']' || c == '}'));
    if (values > kMaxJsonValues || depth > kMaxJsonDepth)
      fail("its JSON exceeds the limit of " + std::to_string(kMaxJsonValues) + " values or of " +
           std::to_string(kMaxJsonDepth) + " levels");
  }
}

void decodeBase64(std::string_view text, std::string& out, const Item& item) {
  static const std::array<int8_t, 256> kDigits = [] {
    std::array<int8_t, 256> digits;
    digits.fill(-1);
    const std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < 64; ++i) digits[static_cast<size_t>(alphabet[i])] = static_cast<int8_t>(i);
    return digits;
  }();
  char* next = out.data();
  uint32_t bits = 0, held = 0;
  for (const unsigned char c : text) {
    if (kDigits[c] < 0) {
      if (c == '=' || c <= ' ') continue;
      fail("the data of " + item.label + " is not base64");
    }
    bits = bits << 6 | static_cast<uint32_t>(kDigits[c]);
    if ((held += 6) >= 8) *next++ = static_cast<char>(bits >> (held -= 8));
  }
  out.resize(static_cast<size_t>(next - out.data()));
}

std::string unescaped(std::string_view uri) {
  std::string out;
  const auto hex = [&](size_t i) {
    return i < uri.size() && std::isxdigit(static_cast<unsigned char>(uri[i]));
  };
  for (size_t i = 0; i < uri.size(); ++i) {
    if (uri[i] == '%' && hex(i + 1) && hex(i + 2)) {
      out += static_cast<char>(std::stoi(std::string(uri.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      out += uri[i] == '\\' ? '/' : uri[i];
    }
  }
  return out;
}

size_t componentBytes(size_t type, const Item& item) {
  size_t bytes = 0;
  Accessor{nullptr, 0, 0, type}.withType([&](auto zero) { bytes = sizeof(zero); });
  if (bytes == 0) fail(item.label + " has the unknown componentType " + std::to_string(type));
  return bytes;
}

}  // namespace

std::string shown(std::string_view text) {
  std::string out(text.substr(0, 160));
  for (char& c : out)
    if (static_cast<unsigned char>(c) < ' ') c = '?';
  return out;
}

const Json& Item::operator[](const char* key) const {
  static const Json kNull;
  const auto found = json->find(key);
  return found == json->end() ? kNull : *found;
}

const Json& Item::list(const char* key) const {
  static const Json kEmpty = Json::array();
  const Json& value = (*this)[key];
  if (!value.is_null() && !value.is_array()) fail(std::string(key) + " of " + label + " must be a list");
  return value.is_null() ? kEmpty : value;
}

size_t Item::size(const char* key) const {
  const Json& value = (*this)[key];
  if (value.is_null()) fail(label + " has no " + key);
  const double number = value.is_number() ? value.get<double>() : -1;
  if (!(number >= 0 && number <= 0x1p40 && number == std::floor(number)))
    fail(std::string(key) + " of " + label + " is out of range, or no whole number");
  return static_cast<size_t>(number);
}

std::vector<double> Item::numbers(const char* key, std::vector<double> fallback) const {
  const Json& values = list(key);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.size() != fallback.size() || !values[i].is_number())
      fail(std::string(key) + " of " + label + " must be " + std::to_string(fallback.size()) + " numbers");
    fallback[i] = values[i].get<double>();
  }
  return fallback;
}

std::string Item::text(const char* key) const {
  const Json& value = (*this)[key];
  return value.is_string() ? value.get<std::string>() : "";
}

Document::Document(std::string_view content, std::string path) : path_(std::move(path)) {
  if (content.empty()) fail("the file is empty");
  binary_ = startsWith(content, "glTF");
  std::string_view text = binary_ ? unpack(content) : content;
  text = text.substr(0, text.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);
  checkJsonSize(text);
  try {
    json_ = Json::parse(text.begin(), text.end());
  } catch (const Json::exception& error) {
    const std::string_view said = error.what();
    fail("not glTF, or cut short: " + shown(said.substr(said.find("] ") + 2)));
  }
  if (!json_.is_object() || !(root_.member("asset") || root_.member("meshes")))
    fail("not glTF: it has no asset");
  const std::string version = root_.member("asset").text("version");
  legacy_ = root_["meshes"].is_object() || startsWith(version, "1");
  if (!legacy_ && !version.empty() && !startsWith(version, "2"))
    fail("glTF " + shown(version) + " cannot be read; export it as 2.0");
}

std::string_view Document::unpack(std::string_view content) {
  constexpr uint32_t kJsonChunk = 0x4E4F534A, kBinaryChunk = 0x004E4942;
  const uint32_t version = word(content, 4), length = word(content, 8);
  if (version != 1 && version != 2) fail("GLB version " + std::to_string(version) + " cannot be read");
  // Some files of version 1 have lost the carriage returns of their shaders, and still hold a whole mesh.
  if (version == 2 && length > content.size())
    fail("the file is cut short: its header declares " + std::to_string(length) + " bytes, but it has " +
         std::to_string(content.size()));
  content = content.substr(0, length);
  if (word(content, 16) != (version == 1 ? 0 : kJsonChunk)) fail("its first chunk is not JSON");
  const std::string_view text = slice(content, 20, word(content, 12), "the JSON chunk");
  if (version == 1) body_ = content.substr(20 + text.size());
  for (size_t at = 20 + text.size(); version == 2 && body_.empty() && at + 8 <= content.size();) {
    const std::string_view chunk = slice(content, at + 8, word(content, at), "the binary chunk");
    if (word(content, at + 4) == kBinaryChunk) body_ = chunk;
    at += 8 + chunk.size();
  }
  return text;
}

Item Document::get(const char* collection, const Json& reference) const {
  const Json& items = root_[collection];
  const Json* found = nullptr;
  if (items.is_array() && reference.is_number()) {
    const double index = reference.get<double>();
    if (index >= 0 && index < static_cast<double>(items.size())) found = &items[static_cast<size_t>(index)];
  } else if (reference.is_string()) {
    const auto named = items.find(reference.get_ref<const std::string&>());
    if (named != items.end()) found = &*named;
  }
  const std::string label = std::string(collection) + "[" +
                            shown(reference.dump(-1, ' ', false, Json::error_handler_t::replace)) + "]";
  if (!found)
    fail(label + " is out of range: the file has " + std::to_string(items.size()) + " " + collection);
  if (!found->is_object()) fail(label + " is not an object");
  return {found, label};
}

std::vector<Item> Document::all(const char* collection) const {
  std::vector<Item> out;
  const Json& items = root_[collection];
  for (auto item = items.begin(); items.is_structured() && item != items.end(); ++item)
    out.push_back(get(collection, items.is_array() ? Json(out.size()) : Json(item.key())));
  return out;
}

std::string& Document::allocate(size_t bytes) {
  if ((ownedBytes_ += bytes) > kMaxOwnedBytes) fail("its decoded data exceeds the limit of 1 GiB");
  return owned_.emplace_back(bytes, '\0');
}

std::string_view Document::resource(const Item& item, std::string& fault) {
  if (!item["uri"].is_string()) fail(item.label + " has no uri");
  const std::string_view uri = item["uri"].get_ref<const std::string&>();
  if (startsWith(uri, "data:")) {
    const size_t start = uri.substr(0, 200).find(";base64,");
    if (start == std::string_view::npos) fail("the data of " + item.label + " is not base64");
    std::string& bytes = allocate(uri.size() / 4 * 3 + 3);
    decodeBase64(uri.substr(start + 8), bytes, item);
    return bytes;
  }
  const std::string name = unescaped(uri);
  const size_t colon = name.find(':');
  const bool drive = colon == 1, scheme = colon < name.find('/') && !drive;
  if (scheme || startsWith(name, "//"))
    fail(item.label + " has the remote URI \"" + shown(uri) +
         "\", which is never fetched. Put that file beside this one and name it by a relative path");
  fault = "\"" + shown(name) + "\": ";
  if (drive || startsWith(name, "/") || name.find('\0') != std::string::npos) {
    fault += "only relative paths are followed";
    return {};
  }
  const std::string path = path_.substr(0, path_.find_last_of('/') + 1) + name;
  const MappedFile& file = files_.try_emplace(path, path).first->second;
  fault = file.fault().empty() ? "" : fault + file.fault();
  return file.bytes();
}

std::string_view Document::buffer(const Json& reference) {
  const Item item = get("buffers", reference);
  if (const auto known = buffers_.find(item.json); known != buffers_.end()) return known->second;
  const bool inside = binary_ && (legacy_ ? reference == "binary_glTF" || reference == "KHR_binary_glTF"
                                          : !item.member("uri"));
  std::string fault;
  const std::string_view bytes = inside ? body_ : resource(item, fault);
  if (!fault.empty()) fail(item.label + " cannot be read: " + fault);
  return buffers_[item.json] = legacy_ ? bytes : slice(bytes, 0, item.size("byteLength"), item.label);
}

std::string_view Document::view(const Json& reference) {
  const Item item = get("bufferViews", reference);
  const std::string_view whole = buffer(item["buffer"]);
  const size_t offset = item.size("byteOffset", 0), rest = whole.size() - std::min(offset, whole.size());
  return slice(whole, offset, item.size("byteLength", rest), item.label);
}

Accessor Document::elements(const Item& item, size_t type, size_t components, size_t count) {
  const size_t width = components * componentBytes(type, item);
  size_t stride = (legacy_ ? item : get("bufferViews", item["bufferView"])).size("byteStride", 0);
  stride = stride == 0 ? width : stride;
  if (stride < width || stride > 255) fail("the byteStride of " + item.label + " is out of range");
  const size_t length = count == 0 ? 0 : (count - 1) * stride + width;
  const std::string what = item.label + ", with a count of " + std::to_string(count) + ",";
  return {slice(view(item["bufferView"]), item.size("byteOffset", 0), length, what).data(), count, stride,
          type};
}

void Document::applySparse(const Item& sparse, size_t components, Accessor& accessor) {
  const size_t width = components * componentBytes(accessor.type, sparse);
  std::string& dense = allocate(accessor.count * width);
  for (size_t i = 0; accessor.data && i < accessor.count; ++i)
    std::memcpy(&dense[i * width], accessor.data + i * accessor.stride, width);
  accessor.data = dense.data();
  accessor.stride = width;
  if (!sparse) return;
  const Item where = sparse.member("indices");
  const Accessor indices = elements(where, where.size("componentType"), 1, sparse.size("count"));
  const Accessor values = elements(sparse.member("values"), accessor.type, components, indices.count);
  indices.withType([&](auto zero) {
    for (size_t i = 0; i < indices.count; ++i) {
      const auto index = static_cast<double>(indices.at<decltype(zero)>(i));
      if (!(index >= 0 && index < static_cast<double>(accessor.count)))
        fail("an index of " + sparse.label + " is out of range");
      std::memcpy(&dense[static_cast<size_t>(index) * width], values.data + i * values.stride, width);
    }
  });
}

Accessor Document::accessor(const Json& reference, size_t components) {
  const Item item = get("accessors", reference);
  const std::string shape = components == 1 ? "SCALAR" : "VEC" + std::to_string(components);
  if (item.text("type") != shape) fail(item.label + " must have the type " + shape);
  if (const auto known = accessors_.find(item.json); known != accessors_.end()) return known->second;

  const size_t type = item.size("componentType"), count = item.size("count");
  const bool backed = !item["bufferView"].is_null();
  if (!backed && count > kMaxUnbackedElements)
    fail(item.label + " declares a count of " + std::to_string(count) + ", but has no data");
  Accessor accessor = backed ? elements(item, type, components, count) : Accessor{nullptr, count, 0, type};
  if (!backed || item.member("sparse")) applySparse(item.member("sparse"), components, accessor);
  if (item["normalized"] == true && type != 5126)
    accessor.withType([&](auto zero) { accessor.unit = 1.0 / std::numeric_limits<decltype(zero)>::max(); });
  return accessors_[item.json] = accessor;
}

}  // namespace sfpy::gltf
