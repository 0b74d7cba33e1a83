// The light that water scatters through small angles on its way to the camera: a coarse image, blurred.
#pragma once

#include "models/optics/medium.hpp"

namespace sfpy {

class Halo {
 public:
  Halo(size_t width, size_t height, size_t cell);

  /// One row of cells, to be filled with the mean of each. The spare colour takes the green times its range.
  Floats* row(size_t y) { return &cells_[y * columns_]; }
  const std::vector<Floats>& cells() const { return cells_; }
  size_t columns() const { return columns_; }
  size_t rows() const { return rows_; }

  /// `resolution` is in pixels per radian.
  void blur(const Medium& medium, double resolution);
  /// Adds it to a row of pixels.
  void addTo(Floats* pixels, size_t y) const;

 private:
  size_t width_, cell_, columns_, rows_;
  std::vector<Floats> cells_, spare_;
};

}  // namespace sfpy
