// A glTF file's JSON and bytes, with every reference and range checked. Internal to the importer.
#pragma once

#include <deque>
#include <nlohmann/json.hpp>

#include "models/element.hpp"
#include "models/mesh/mapped_file.hpp"

namespace sfpy::gltf {

using Json = nlohmann::json;

[[noreturn]] inline void fail(const std::string& cause) { throw InputError(cause); }

/// An object of the file, and what messages call it.
struct Item {
  const Json* json;
  std::string label;

  explicit operator bool() const { return !json->is_null(); }
  /// Null if there is no such member.
  const Json& operator[](const char* key) const;
  Item member(const char* key) const { return {&(*this)[key], label + "." + key}; }
  Item extension(const char* name) const { return member("extensions").member(name); }
  /// An array, which is empty if there is no such member.
  const Json& list(const char* key) const;
  /// A whole number from 0 to 2^40.
  size_t size(const char* key) const;
  size_t size(const char* key, size_t fallback) const {
    return (*this)[key].is_null() ? fallback : size(key);
  }
  /// As many numbers as `fallback` has.
  std::vector<double> numbers(const char* key, std::vector<double> fallback) const;
  std::string text(const char* key) const;
};

/// Evenly spaced elements, all of which lie inside their buffer.
struct Accessor {
  const char* data = nullptr;
  size_t count = 0, stride = 0, type = 0;
  double unit = 1;  ///< what a stored 1 stands for

  /// Calls `visit` with a zero of the components' type.
  template <class Visit>
  void withType(Visit visit) const {
    if (type == 5120) visit(int8_t{});
    if (type == 5121) visit(uint8_t{});
    if (type == 5122) visit(int16_t{});
    if (type == 5123) visit(uint16_t{});
    if (type == 5125) visit(uint32_t{});
    if (type == 5126) visit(float{});
  }
  template <class T>
  T at(size_t element, size_t component = 0) const {
    T value;
    std::memcpy(&value, data + element * stride + component * sizeof(T), sizeof(T));
    return value;
  }
};

class Document {
 public:
  Document(std::string_view content, std::string path);

  const Item& root() const { return root_; }
  bool legacy() const { return legacy_; }
  /// By an index or, in version 1.0, a name.
  Item get(const char* collection, const Json& reference) const;
  std::vector<Item> all(const char* collection) const;

  std::string_view view(const Json& reference);
  /// With any sparse values put in.
  Accessor accessor(const Json& reference, size_t components);
  /// The bytes that the item's `uri` names. For a file that cannot be read, `fault` says why.
  std::string_view resource(const Item& item, std::string& fault);

 private:
  std::string_view unpack(std::string_view content);
  std::string_view buffer(const Json& reference);
  Accessor elements(const Item& item, size_t type, size_t components, size_t count);
  void applySparse(const Item& sparse, size_t components, Accessor& accessor);
  std::string& allocate(size_t bytes);

  std::string path_;
  Json json_;
  Item root_{&json_, "the file"};
  bool legacy_ = false, binary_ = false;
  std::string_view body_;
  std::map<std::string, MappedFile> files_;
  std::deque<std::string> owned_;
  size_t ownedBytes_ = 0;
  std::map<const Json*, std::string_view> buffers_;
  std::map<const Json*, Accessor> accessors_;
};

/// Text from the file, cut short and safe to print.
std::string shown(std::string_view text);

}  // namespace sfpy::gltf
