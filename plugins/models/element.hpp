// The engine-neutral view of a scenario's XML, through which every model reads its settings.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "models/maths/vector.hpp"

namespace sfpy {

/// A fault in the user's input. The message starts with the place, where that is known.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads a whole word as a finite number, whatever the locale.
bool parseNumber(std::string_view word, double& value);

/// Removes and returns the first whitespace-separated word; empty when none is left.
std::string_view takeWord(std::string_view& text);

struct Element {
  std::string tag;
  std::map<std::string, std::string> attributes;
  std::vector<Element> children;
  std::string where;  ///< "file:line"

  /// The first child with this tag, or null.
  const Element* find(const std::string& childTag) const;
  /// The first child with this tag, which must exist.
  const Element& child(const std::string& childTag) const;
  /// The first child with this tag, or an empty element from which only defaults can be read.
  const Element& optional(const std::string& childTag) const;

  bool has(const std::string& name) const { return attributes.count(name) != 0; }
  const std::string& text(const std::string& name) const;
  std::string text(const std::string& name, const std::string& fallback) const;
  bool flag(const std::string& name, bool fallback) const;
  std::vector<double> numbers(const std::string& name) const;
  std::vector<double> numbers(const std::string& name, size_t count) const;
  double number(const std::string& name) const;
  double number(const std::string& name, double fallback) const;
  /// Three numbers, or one that stands for all three.
  Vector vector(const std::string& name) const;
  Vector vector(const std::string& name, double fallback) const;
  /// From the attributes `xyz` and `rpy`.
  Pose pose() const;

  [[noreturn]] void fail(const std::string& cause) const;
  void require(bool condition, const std::string& cause) const {
    if (!condition) fail(cause);
  }
};

}  // namespace sfpy
