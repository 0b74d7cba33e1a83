// Colour and depth in, an underwater image out. docs/optics.md has the equations.
#pragma once

#include "models/optics/halo.hpp"
#include "models/optics/imager.hpp"
#include "models/optics/snow.hpp"
#include "models/optics/veil.hpp"

namespace sfpy {

class Optics {
 public:
  /// The scene, row by row with no gaps.
  struct Frame {
    const uint8_t* colour;  ///< reflectance, as sRGB
    const float* depth;     ///< along the axis. Anything but a finite number above zero is open water
    bool alongRays;         ///< whether `depth` is instead the range from the port
    const float* normals;   ///< in the camera's frame, or null to take them from the depth
  };

  /// From a camera's <sensor>. With `wet` false, the camera is in air.
  Optics(const Element& sensor, bool wet, size_t threads);

  const Lens& lens() const { return lens_; }
  const Rays& rays() const { return rays_; }
  ThreadPool& pool() { return pool_; }

  /// Three floats for each pixel, in cd/m^2: the light that arrives at the port.
  void radiance(const Frame& frame, View view, float* out);
  /// Three bytes for each pixel.
  void image(const Frame& frame, View view, uint8_t* out);
  /// For colours that have been through water already: only the chip's effects.
  void retake(const uint8_t* colour, const View& view, uint8_t* out);

 private:
  struct Span;

  void light(const Frame& frame, View& view);
  void readRanges(const Frame& frame, size_t y);
  Points direction(size_t i) const {
    return {load(&rays_.direction[0][i]), load(&rays_.direction[1][i]), load(&rays_.direction[2][i])};
  }
  Points normalFromRanges(size_t i, const Points& sight, Floats range) const;
  void placeSpan(const Frame& frame, Span& span) const;
  void lightSpan(const View& view, Span& span) const;
  void returnSpan(const Span& span, size_t left, Floats* halo);
  void shadeRow(const Frame& frame, const View& view, size_t y, Floats* halo, Floats* preview);
  void exposeRow(size_t y, Floats gain, const View& view, uint8_t* out) const;

  Lens lens_;
  Medium medium_;
  Snow snow_;
  Imager imager_;
  Rays rays_;
  size_t cell_;  ///< pixels to a side of the coarse grids; a multiple of four
  Veil veil_;
  Halo halo_;
  std::vector<float> range_;
  std::vector<Floats> radiance_, preview_;
  ThreadPool pool_;
};

}  // namespace sfpy
