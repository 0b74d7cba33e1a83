#include "models/element.hpp"

#include <charconv>
#include <sstream>

namespace sfpy {

bool parseNumber(std::string_view word, double& value) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
#ifdef __cpp_lib_to_chars
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const bool whole = error == std::errc() && end == word.data() + word.size();
#else
  std::istringstream stream{std::string(word)};
  stream.imbue(std::locale::classic());
  const bool whole = (stream >> value) && stream.eof();
#endif
  return whole && std::isfinite(value);
}

std::string_view takeWord(std::string_view& text) {
  const auto blank = [&](size_t i) { return static_cast<unsigned char>(text[i]) <= ' '; };
  size_t start = 0;
  while (start < text.size() && blank(start)) ++start;
  size_t end = start;
  while (end < text.size() && !blank(end)) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

const Element* Element::find(const std::string& childTag) const {
  for (const Element& c : children)
    if (c.tag == childTag) return &c;
  return nullptr;
}

const Element& Element::child(const std::string& childTag) const {
  const Element* found = find(childTag);
  if (!found) fail("needs a <" + childTag + "> element");
  return *found;
}

const Element& Element::optional(const std::string& childTag) const {
  static const Element kEmpty;
  const Element* found = find(childTag);
  return found ? *found : kEmpty;
}

const std::string& Element::text(const std::string& name) const {
  if (!has(name)) fail("needs the attribute " + name);
  return attributes.at(name);
}

std::string Element::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? text(name) : fallback;
}

bool Element::flag(const std::string& name, bool fallback) const {
  if (!has(name)) return fallback;
  const std::string& value = text(name);
  if (value == "true" || value == "1") return true;
  if (value == "false" || value == "0") return false;
  fail(name + "=\"" + value + "\" is neither true nor false");
}

std::vector<double> Element::numbers(const std::string& name) const {
  std::vector<double> values;
  std::string_view rest = text(name);
  for (std::string_view word = takeWord(rest); !word.empty(); word = takeWord(rest))
    if (!parseNumber(word, values.emplace_back()))
      fail(name + ": \"" + std::string(word) + "\" is not a number");
  return values;
}

std::vector<double> Element::numbers(const std::string& name, size_t count) const {
  std::vector<double> values = numbers(name);
  if (values.size() != count)
    fail(name + " takes " + std::to_string(count) + " number(s), not " + std::to_string(values.size()));
  return values;
}

double Element::number(const std::string& name) const { return numbers(name, 1)[0]; }

double Element::number(const std::string& name, double fallback) const {
  return has(name) ? number(name) : fallback;
}

Vector Element::vector(const std::string& name) const {
  const std::vector<double> v = numbers(name);
  if (v.size() == 1) return {v[0], v[0], v[0]};
  require(v.size() == 3, name + " takes 3 numbers, not " + std::to_string(v.size()));
  return {v[0], v[1], v[2]};
}

Vector Element::vector(const std::string& name, double fallback) const {
  return has(name) ? vector(name) : Vector{fallback, fallback, fallback};
}

Pose Element::pose() const { return {vector("xyz"), fromEuler(vector("rpy")).matrix()}; }

void Element::fail(const std::string& cause) const { throw InputError(where + ": <" + tag + "> " + cause); }

}  // namespace sfpy
