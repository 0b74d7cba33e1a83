#include "tasks/episode_group.hpp"

#include "engine/engine.hpp"
#include "models/maths/processor.hpp"

namespace sfpy {
namespace {

constexpr size_t kWaypointsAhead = 8;

struct Kernels {
  void (*mapActions)(const EpisodeView<Pack>&, Pack*);
  void (*observe)(const EpisodeView<Pack>&);
};

Kernels kernels() {
#ifdef SFPY_AVX2
  if (useAvx2()) return {mapActionsAvx2, observeStepAvx2};
#endif
  return {mapActions<Pack>, observeStep<Pack>};
}

EpisodeGroup::Place placeOf(const State& state) {
  return {{state.position.x, state.position.y}, {state.attitude.matrix().x.x, state.attitude.matrix().y.x}};
}

}  // namespace

EpisodeGroup::EpisodeGroup(const Model& model, const TaskSettings& settings, size_t lanes)
    : model_(model),
      settings_(settings),
      lanes_(lanes),
      memory_((ActionHistory<Pack>::kKept + 1) * settings.thrusters.size(), 0.0),
      history_{memory_.data(), settings.thrusters.size(), 0},
      boats_(lanes) {}

template <class T>
EpisodeView<T> EpisodeGroup::view(EpisodeLanes<T>* episode, StepLanes<T>* step,
                                  const ActionHistory<T>& history, float* actor, float* critic) const {
  return {&settings_,
          &*model_.vehicles[0].maneuvering->windage,
          model_.layout.rate / static_cast<double>(settings_.hold),
          episode,
          step,
          history,
          actor,
          critic,
          lanes_};
}

void EpisodeGroup::reseed(size_t lane, uint64_t seed, uint64_t world) {
  boats_[lane].stream = streamSeed(seed, world, "<episodes>");
  boats_[lane].count = 0;
}

Leg<double> EpisodeGroup::Boat::follow(const Planar& position) {
  const auto lay = [&] {
    while (path.remaining() < kWaypointsAhead) path.add(maker.next(path.waypoints().back()));
  };
  lay();
  const Leg<double> leg = path.follow(position);
  lay();
  return leg;
}

const Conditions& EpisodeGroup::begin(size_t lane, const Level& level, float* actor, float* critic) {
  Boat& boat = boats_[lane];
  const uint64_t seed = combineSeeds(boat.stream, boat.count++);
  drawConditions(model_, settings_, level, seed, boat.conditions);
  const auto& [_, heading, start, parameters] = boat.conditions;
  EpisodeLanes<double> episode{};
  episode.heading = direction(heading);
  episode.current = {parameters.current.x, parameters.current.y};
  episode.velocity = start.attitude.matrix() * start.velocity.linear;
  const Damping<double>& damping = parameters.vehicles[0].coefficients.damping;
  for (size_t i = 0; i < 2; ++i)
    for (size_t j = 0; j < 3; ++j) {
      episode.linear[i][j] = damping.linear.row[i][kPlanarAxes[j]];
      episode.quadratic[i][j] = damping.quadratic.row[i][kPlanarAxes[j]];
      episode.speed[i][j] = damping.speed.row[i][kPlanarAxes[j]];
    }
  places_[lane] = placeOf(start);
  if (settings_.followsPath) {
    const TaskSettings::Route& route = settings_.path;
    boat.maker = {streamSeed(seed, 0, "<path>"), heading, route.spacing, route.maxCurvature,
                  route.bendLength};
    boat.path.begin({}, boat.maker.next({}));
    episode.leg = boat.follow(places_[lane].position);
  }
  setLane(episodes_, lane, episode);
  for (Pack& actions : memory_) actions.set(lane, 0);
  steps_[lane] = 0;
  noise_[lane] = Random(streamSeed(seed, 0, "<noise>"));

  StepLanes<double> step{start, parameters.wind, 0, {}, {}, 0, 0};
  for (size_t i = 0; i < noiseDraws(settings_.followsPath); ++i) step.noise[i] = noise_[lane].normal();
  std::vector<double> none(memory_.size());
  observeStep(view(&episode, &step, {none.data(), history_.thrusters, 0}, actor, critic));
  return boat.conditions;
}

void EpisodeGroup::act(const double* actions, double* commands) {
  const size_t count = history_.thrusters;
  history_.turn();
  Pack *latest = history_.past(0), *mapped = &memory_[history_.kKept * count];
  for (size_t lane = 0; lane < lanes_; ++lane)
    for (size_t i = 0; i < count; ++i) latest[i].set(lane, *actions++);
  kernels().mapActions(view<Pack>(nullptr, nullptr, history_, nullptr, nullptr), mapped);
  for (size_t lane = 0; lane < lanes_; ++lane)
    for (size_t i = 0; i < count; ++i) *commands++ = mapped[i].get(lane);
}

void EpisodeGroup::followPaths(const Vec2<Pack>& positions) {
  const Pack outside = greater(episodes_.leg.shortOf(positions), episodes_.leg.beyond(positions));
  for (size_t lane = 0; lane < lanes_; ++lane)
    if (outside.get(lane) > 0) setLane(episodes_.leg, lane, boats_[lane].follow(places_[lane].position));
}

void EpisodeGroup::finish(const State* states, const Vector* winds, const Results& results) {
  StepLanes<Pack> step{};
  const size_t draws = noiseDraws(settings_.followsPath);
  for (size_t lane = 0; lane < lanes_; ++lane) {
    const bool diverged =
        hasRunAway(states[lane]);  // it counts as lost, and nothing that is not finite gets out
    const State& state = diverged ? boats_[lane].conditions.start : states[lane];
    setLane(step.state, lane, state);
    setLane(step.wind, lane, winds[lane]);
    step.diverged.set(lane, diverged);
    places_[lane] = placeOf(state);
    Random random = noise_[lane];
    for (size_t i = 0; i < draws; ++i) step.noise[i].set(lane, random.normal());
    noise_[lane] = random;
  }
  if (settings_.followsPath) followPaths({step.state.position.x, step.state.position.y});
  kernels().observe(view(&episodes_, &step, history_, results.actor, results.critic));
  for (size_t lane = 0; lane < lanes_; ++lane) {
    results.rewards[lane] = step.reward.get(lane);
    results.lost[lane] = step.lost.get(lane) > 0;
    results.timedOut[lane] = ++steps_[lane] >= settings_.length && !results.lost[lane];
    for (size_t i = 0; i < kScores; ++i) results.scores[i * results.stride + lane] = step.scores[i].get(lane);
  }
}

void EpisodeGroup::prefetch() const {
  prefetchBytes(this, sizeof(*this));
  prefetchBytes(memory_.data(), memory_.size() * sizeof(Pack));
}

}  // namespace sfpy
