#include "tasks/episode.hpp"

namespace sfpy {
namespace {

constexpr size_t kWaypointsAhead = 8;

double bell(double error, double width) { return std::exp(-0.5 * error * error / (width * width)); }

}  // namespace

Episode::Episode(const Model& model, const TaskSettings& settings)
    : model_(model), settings_(settings), actions_(settings.thrusters, settings.actionScale) {}

void Episode::reseed(uint64_t seed, uint64_t world) {
  stream_ = streamSeed(seed, world, "<episodes>");
  count_ = 0;
}

void Episode::begin(const Level& level, float* observation, float* critic) {
  const uint64_t seed = combineSeeds(stream_, count_++);
  drawConditions(model_, settings_, level, seed, conditions_);
  const Damping<double>& damping = conditions_.parameters.vehicles[0].coefficients.damping;
  for (size_t i = 0; i < 2; ++i)
    for (size_t j = 0; j < 3; ++j) {
      linear_[i][j] = damping.linear.row[i][j < 2 ? j : 5];
      quadratic_[i][j] = damping.quadratic.row[i][j < 2 ? j : 5];
    }
  current_ = conditions_.parameters.current;
  noise_ = Random(streamSeed(seed, 0, "<noise>"));
  heading_ = direction(conditions_.heading);
  if (settings_.followsPath) {
    const TaskSettings::Route& route = settings_.path;
    maker_ = {streamSeed(seed, 0, "<path>"), conditions_.heading, route.spacing, route.maxCurvature,
              route.bendLength};
    path_.begin({}, maker_.next({}));
  }
  actions_.clear();
  steps_ = 0;
  velocity_ = conditions_.start.attitude.matrix() * conditions_.start.velocity.linear;
  observe(conditions_.start, conditions_.parameters.wind, observation, critic);
}

void Episode::layPath() {
  while (path_.remaining() < kWaypointsAhead) path_.add(maker_.next(path_.waypoints().back()));
}

GoalErrors Episode::observe(const State& state, const Vector& wind, float* observation, float* critic) {
  const Matrix r = state.attitude.matrix();
  const Twist& twist = state.velocity;
  const Vector velocity = r * twist.linear;
  const Vector acceleration =
      (model_.layout.rate / static_cast<double>(settings_.hold)) * r.undo(velocity - velocity_);
  velocity_ = velocity;
  boat_ = {{state.position.x, state.position.y},
           unit({r.x.x, r.y.x}),
           twist.linear.x,
           twist.linear.y,
           twist.angular.z,
           {acceleration.x, acceleration.y}};
  if (settings_.followsPath) layPath();
  const GoalErrors goal =
      settings_.followsPath ? pathErrors(boat_, path_) : stationErrors(boat_, {}, heading_);

  float* privileged = writeObservation(boat_, actions_, goal, critic);
  const Planar through = Planar{velocity.x - current_.x, velocity.y - current_.y}.seenAlong(boat_.heading);
  const double flow[] = {through.x, through.y, boat_.r};
  for (size_t i = 0; i < 2; ++i) {
    double drag = 0;
    for (size_t j = 0; j < 3; ++j) drag += (linear_[i][j] + quadratic_[i][j] * std::abs(flow[j])) * flow[j];
    *privileged++ = static_cast<float>(-drag);
  }
  const Vector load = model_.vehicles[0].maneuvering->windage->wrench(twist.linear - r.undo(wind)).linear;
  const Planar blowing = unit({wind.x, wind.y}).seenAlong(boat_.heading);
  for (const double value : {load.x, load.y, blowing.y, blowing.x}) *privileged++ = static_cast<float>(value);

  const TaskSettings::Noise& noise = settings_.noise;
  BoatMotion sensed = boat_;
  sensed.u += noise.velocity * noise_.normal();
  sensed.v += noise.velocity * noise_.normal();
  sensed.r += noise.yawRate * noise_.normal();
  sensed.acceleration.x += noise.acceleration * noise_.normal();
  sensed.acceleration.y += noise.acceleration * noise_.normal();
  GoalErrors told = goal;
  for (size_t i = 0; i < told.count; ++i) told.position[i] += noise.position * noise_.normal();
  const auto [sine, cosine] = sineCosine((0.5 / kPi) * noise.heading * noise_.normal());
  told.heading = goal.heading.seenAlong({cosine, sine});
  writeObservation(sensed, actions_, told, observation);
  return goal;
}

Episode::Outcome Episode::finish(const State& state, const Vector& wind, float* observation, float* critic) {
  const bool diverged = hasRunAway(state);  // it counts as lost, and nothing that is not finite gets out
  const GoalErrors goal = observe(diverged ? conditions_.start : state, wind, observation, critic);
  const TaskSettings::Reward& w = settings_.reward;
  Outcome out{};
  double* scores = out.scores;
  scores[kPositionError] = diverged ? settings_.lostDistance : goal.off;
  scores[kHeadingError] = std::atan2(goal.heading.y, goal.heading.x);
  scores[kSpeed] = dot(goal.tangent, {velocity_.x, velocity_.y});
  out.lost = diverged || std::abs(goal.off) > settings_.lostDistance;
  out.timedOut = ++steps_ >= settings_.length && !out.lost;

  double rate = 0, acceleration = 0;
  const double *now = actions_.past(0), *last = actions_.past(1), *earlier = actions_.past(2);
  for (size_t i = 0; i < actions_.size(); ++i) {
    const double first = now[i] - last[i], second = first - (last[i] - earlier[i]);
    rate += first * first;
    acceleration += second * second;
  }
  scores[kPositionTerm] = w.position * bell(scores[kPositionError], w.positionWidth);
  scores[kHeadingTerm] =
      w.heading * bell(std::max(std::abs(scores[kHeadingError]) - w.headingDeadband, 0.0), w.headingWidth);
  if (settings_.followsPath)
    scores[kProgressTerm] = w.progress * bell(scores[kSpeed] - settings_.targetSpeed, w.progressWidth);
  scores[kLostTerm] = out.lost ? w.lost : 0;
  scores[kActionRateTerm] = w.actionRate * std::sqrt(rate);
  scores[kActionAccelerationTerm] = w.actionAcceleration * std::sqrt(acceleration);
  for (size_t i = 0; i < kPositionError; ++i) out.reward += scores[i];
  return out;
}

}  // namespace sfpy
