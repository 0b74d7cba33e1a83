#include "models/ocean/wind.hpp"

#include <algorithm>

#include "models/maths/elementary.hpp"

namespace sfpy {

Wind::Wind(const Element& environment) {
  const Element& atmosphere = environment.optional("atmosphere");
  for (const Element& field : atmosphere.children)
    if (field.tag == "wind" && field.text("type", "") == "uniform")
      mean += field.child("velocity").vector("xyz");
  const Element* gusts = atmosphere.find("gusts");
  if (!gusts) return;
  speedStd = gusts->number("speed_std", 0);
  directionStd = gusts->number("direction_std", 0);
  correlationTime = gusts->number("correlation_time");
  gusts->require(speedStd >= 0 && directionStd >= 0, "needs deviations of zero or more");
  gusts->require(directionStd <= kPi, "needs direction_std in radians, and at most pi");
  gusts->require(correlationTime > 0, "needs a positive correlation_time");
}

Gusts::Gusts(const Wind& wind, uint64_t seed, uint64_t world)
    : random_(streamSeed(seed, world, "<gusts>")),
      speed_(wind.speedStd * random_.normal()),
      direction_(wind.directionStd * random_.normal()) {}

const Vector& Gusts::at(const Wind& wind, const Vector& mean, double time, double dt) {
  if (!wind.gusty()) return now_ = mean;
  if (dt != dt_) {
    hold_ = std::max(std::floor(wind.correlationTime / (50 * dt)), 1.0);
    step_ = MarkovStep(hold_ * (dt_ = dt), wind.correlationTime);
  }
  if (time > until_) {
    speed_ = step_.decay * speed_ + step_.kick * wind.speedStd * random_.normal();
    direction_ = step_.decay * direction_ + step_.kick * wind.directionStd * random_.normal();
    until_ = time + (hold_ - 0.5) * dt;
  }
  const double meanSpeed = std::sqrt(mean.x * mean.x + mean.y * mean.y);
  const Vector along = meanSpeed > 0 ? mean / meanSpeed : Vector{1, 0, 0};
  const double speed = std::max(meanSpeed + speed_, 0.0);
  const auto [sine, cosine] = sineCosine(direction_ * (0.5 / kPi));
  return now_ = {speed * (cosine * along.x - sine * along.y), speed * (sine * along.x + cosine * along.y),
                 mean.z};
}

}  // namespace sfpy
