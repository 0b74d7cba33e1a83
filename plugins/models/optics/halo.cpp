#include "models/optics/halo.hpp"

namespace sfpy {
namespace {

/// Blurs each row, and writes it as a column. Past the frame's edge, the scene is taken to go on unchanged.
void blurAndTurn(const std::vector<Floats>& in, size_t columns, const std::vector<float>& weights,
                 std::vector<Floats>& out) {
  const size_t rows = in.size() / columns;
  for (size_t y = 0; y < rows; ++y)
    for (size_t x = 0; x < columns; ++x) {
      const Floats* row = &in[y * columns];
      Floats sum = weights[0] * row[x];
      for (size_t k = 1; k < weights.size(); ++k)
        sum += weights[k] * (row[x - std::min(k, x)] + row[std::min(x + k, columns - 1)]);
      out[x * rows + y] = sum;
    }
}

}  // namespace

Halo::Halo(size_t width, size_t height, size_t cell)
    : width_(width),
      cell_(cell),
      columns_((width - 1) / cell + 1),
      rows_((height - 1) / cell + 1),
      cells_(columns_ * rows_),
      spare_(cells_.size()) {}

void Halo::blur(const Medium& medium, double resolution) {
  double light = 0, range = 0;
  for (const Floats& cell : cells_) {
    light += cell[1];
    range += cell[3];
  }
  const double events = (medium.beam.y - medium.flux.y) * range / light;
  if (!(events > 0)) return;
  // A deflection counts on each axis by half, and by a third for lying anywhere along the path.
  const double variance = medium.peakSpread / 6 * events / -std::expm1(-events);
  const double sigma = std::min(std::sqrt(variance) * resolution / static_cast<double>(cell_), 64.0);
  std::vector<float> weights;
  for (double k = 0; k <= 3 * sigma + 0.5; ++k)
    weights.push_back(static_cast<float>(std::exp(-0.5 * k * k / (sigma * sigma + 1e-12))));
  float total = -weights[0];
  for (const float weight : weights) total += 2 * weight;
  for (float& weight : weights) weight /= total;
  blurAndTurn(cells_, columns_, weights, spare_);
  blurAndTurn(spare_, rows_, weights, cells_);
}

void Halo::addTo(Floats* pixels, size_t y) const {
  const float perCell = 1.f / static_cast<float>(cell_),
              at = std::max((static_cast<float>(y) + 0.5f) * perCell - 0.5f, 0.f);
  const auto top = static_cast<size_t>(at);
  const Floats *above = &cells_[top * columns_], *below = &cells_[std::min(top + 1, rows_ - 1) * columns_];
  const auto centre = [&](size_t i) { return mix(above[i], below[i], at - static_cast<float>(top)); };
  Floats left = centre(0);
  for (size_t i = 0, x = 0; x < width_; ++i) {
    const Floats right = centre(std::min(i, columns_ - 1)), step = perCell * (right - left);
    Floats value = left + 0.5f * step;
    for (const size_t end = std::min(i * cell_ + cell_ / 2, width_); x < end; ++x, value += step)
      pixels[x] += value;
    left = right;
  }
}

}  // namespace sfpy
