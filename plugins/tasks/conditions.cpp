#include "tasks/conditions.hpp"

namespace sfpy {
namespace {

double within(Random& random, double limit) { return limit * (2 * random.uniform() - 1); }

/// Scales a diagonal entry. Its row and column go with it, which keeps the matrix positive semidefinite.
template <class Rows>
void scaleAxis(Rows& rows, size_t size, size_t axis, double factor) {
  const double root = std::sqrt(factor);
  for (size_t i = 0; i < size; ++i) {
    rows[axis][i] *= root;
    rows[i][axis] *= root;
  }
}

void drawVessel(const TaskSettings::Spread& spread, Random& random, Parameters& parameters) {
  const auto factor = [&](double limit) { return 1 + within(random, limit); };
  auto& [rigid, coefficients] = parameters.vehicles[0];
  for (size_t i = 0; i < 3; ++i) {
    const double linear = factor(spread.linear[i]);
    scaleAxis(coefficients.damping.linear.row, 6, kPlanarAxes[i], linear);
    scaleAxis(coefficients.damping.speed.row, 6, kPlanarAxes[i], linear);
    scaleAxis(coefficients.damping.quadratic.row, 6, kPlanarAxes[i], factor(spread.quadratic[i]));
    scaleAxis(coefficients.addedMass.row, 6, kPlanarAxes[i], factor(spread.addedMass));
  }
  scaleAxis(rigid.inertia, 3, 2, factor(spread.yawInertia));
  const double loss = factor(spread.advanceLoss), reverse = factor(spread.reverseEfficiency);
  const double lag = factor(spread.lag), starboard = factor(spread.asymmetry);
  for (LinearThruster<double>& thruster : parameters.thrusters) {
    thruster.advanceLoss *= loss;
    thruster.inflowLoss *= loss;
    thruster.reverseEfficiency *= reverse;
    thruster.lag *= lag;
    if (thruster.position.y > 0) thruster.gain *= starboard;
  }
}

Vector horizontal(double size, double angle) { return {size * std::cos(angle), size * std::sin(angle), 0}; }

Vector drawWind(const TaskSettings& settings, double level, double heading, Random& random) {
  const double speed = settings.windSpeed * random.uniform();
  const double side = random.uniform() < 0.5 ? 0 : kPi, off = within(random, kPi / 2);
  // Table III: on a path the wind grows, and on station it spreads from ahead and astern to all round.
  return settings.followsPath ? horizontal(level * speed, heading + side + off)
                              : horizontal(speed, heading + side + level * off);
}

State drawStart(const State& rest, const TaskSettings::Start& limits, double heading, Random& random) {
  const double a = within(random, limits.offset), b = within(random, limits.offset);
  const Planar offset = Planar{(a + b) / 2, (a - b) / 2}.seenAlong(direction(-heading));  // fills a diamond
  const Vector attitude = toEuler(rest.attitude.matrix());
  return {{offset.x, offset.y, rest.position.z},
          fromEuler({attitude.x, attitude.y, heading + within(random, limits.heading)}),
          {{within(random, limits.surge), within(random, limits.sway), 0},
           {0, 0, within(random, limits.yawRate)}}};
}

}  // namespace

void drawConditions(const Model& model, const TaskSettings& settings, const Level& level, uint64_t seed,
                    Conditions& out) {
  Random random(streamSeed(seed, 0, "<conditions>"));
  out.seed = seed;
  out.heading = within(random, kPi);
  out.start = drawStart(model.vehicles[0].start, settings.start, out.heading, random);
  Parameters& parameters = out.parameters = model.defaults;
  drawVessel(settings.spread, random, parameters);
  parameters.wind = drawWind(settings, level.wind, out.heading, random);
  const double current = settings.currentSpeed * random.uniform();
  parameters.current = horizontal(current, within(random, kPi));
  parameters.waveScale *= level.waves;
  if (model.sea.calm()) return;

  // The boat starts on the wave, not under or above it.
  Waves waves;
  waves.draw(seed, 0);
  waves.scale = parameters.waveScale;
  SurfaceForecast<double> forecast;
  meetWeather(forecast, model.vehicles[0].maneuvering->hulls, out.start, model.sea, waves, {}, 0,
              model.layout.dt());
  out.start.position.z -= forecast.at(0).height;
  out.start.velocity.linear.z -= forecast.at(0).rise;
}

}  // namespace sfpy
