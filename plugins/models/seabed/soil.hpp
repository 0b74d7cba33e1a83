// Soft ground: the <soil> element, and the ruts that it keeps. See docs/soil.md.
#pragma once

#include <memory>
#include <unordered_map>

#include "models/element.hpp"
#include "models/seabed/shapes.hpp"

namespace sfpy {

struct Soil {
  double kc, kphi, exponent;   ///< Bekker's: p = (kc / b + kphi) z^n
  double cohesion, friction;   ///< Mohr and Coulomb's, the latter as the tangent of its angle
  double shearModulus;         ///< Janosi and Hanamoto's K
  double elasticity, damping;  ///< Pa/m and Pa s/m
  double cell;                 ///< of the ruts' grid

  explicit Soil(const Element& soil);

  /// z^n
  double power(double sinkage) const {
    return exponent == 1 ? sinkage : exponent == 0.5 ? std::sqrt(sinkage) : std::pow(sinkage, exponent);
  }
};

/// A static body of soil. It gives way along the z axis of `frame`, and keeps its ruts in that frame's plane.
struct Seabed {
  Soil soil;
  Pose frame;
  std::shared_ptr<const Shape> shape;
};

/// The permanent sinkage of one seabed in one world. Only tiles that were touched take memory.
class Ruts {
 public:
  explicit Ruts(double cell) : cell_(cell) {}

  double at(double x, double y) const;
  /// Deepens the cells whose centres lie in a square to `sinkage`, or the one cell that holds a smaller
  /// square.
  void press(double x, double y, double side, double sinkage);
  /// Calls `visit(x, y, sinkage)` for each cell that has sunk.
  template <class Visit>
  void forEach(Visit visit) const {
    for (const auto& [key, tile] : tiles_)
      for (int64_t i = 0; i < kSide * kSide; ++i)
        if (const float sinkage = tile[static_cast<size_t>(i)]; sinkage > 0)
          visit(centreOf(static_cast<int32_t>(key >> 32) * kSide + i / kSide),
                centreOf(static_cast<int32_t>(key) * kSide + i % kSide), sinkage);
  }

 private:
  static constexpr int64_t kShift = 3, kSide = 1 << kShift;
  static uint64_t keyOf(int64_t i, int64_t j) {
    return static_cast<uint64_t>(i >> kShift) << 32 | static_cast<uint32_t>(j >> kShift);
  }
  static size_t placeOf(int64_t i, int64_t j) {
    return static_cast<size_t>((i & (kSide - 1)) * kSide + (j & (kSide - 1)));
  }
  int64_t indexOf(double x) const {
    return static_cast<int64_t>(std::floor(clamped(x / cell_, -1e15, 1e15)));
  }
  double centreOf(int64_t index) const { return (static_cast<double>(index) + 0.5) * cell_; }

  double cell_;
  std::unordered_map<uint64_t, std::array<float, kSide * kSide>> tiles_;
};

}  // namespace sfpy
