// Many worlds of one scenario, stepped together.
#pragma once

#include "embedded/parameters.hpp"
#include "models/maths/thread_pool.hpp"

namespace sfpy {

/// A few worlds that are stepped as a unit. `lane` counts within the group.
class WorldGroup {
 public:
  virtual ~WorldGroup() = default;
  virtual void reset(size_t lane, uint64_t seed, uint64_t world) = 0;
  virtual void setParameters(size_t lane, const Parameters& parameters) = 0;
  /// One value for each actuator.
  virtual void command(size_t lane, const double* values) = 0;
  virtual void step(size_t count) = 0;
  /// Starts to fetch what the next step will read.
  virtual void prefetch() const {}
  virtual double time(size_t lane) const = 0;
  virtual Vector wind(size_t lane) const = 0;
  virtual State state(size_t lane, size_t body) const = 0;
  virtual void setState(size_t lane, size_t body, const State& state) = 0;
  /// As `Session::resample`.
  virtual void resample(size_t lane) = 0;
  /// The time of the latest sample, then its columns.
  virtual void reading(size_t lane, size_t sensor, double* row) const = 0;
  /// The command, then the output.
  virtual void actuator(size_t lane, size_t index, double* row) const = 0;
};

/// All arrays are dense and row-major, with one row for each world, or for each of `worlds` where that is
/// given.
class Batch {
 public:
  using Worlds = std::vector<size_t>;

  /// Takes the vectorised path if the scenario allows it.
  Batch(std::shared_ptr<const Model> model, size_t size, uint64_t seed, size_t threads);

  const Layout& layout() const { return model_->layout; }
  size_t size() const { return parameters_.size(); }
  bool vectorised() const { return width_ > 1; }

  void reset(const Worlds& worlds, uint64_t seed);
  /// `commands` may be null, which keeps the last ones.
  void step(const double* commands, size_t count);
  /// Applies `length` commands in turn, each for `hold` steps, and writes the state of `body` after each.
  /// World w starts at commands + w * worldStride, so a stride of zero gives all the same sequence.
  void rollout(const double* commands, size_t worldStride, size_t length, size_t hold, size_t body,
               double* states);

  /// Shares out blocks of `kLanes` worlds among the threads. `work` gets each block's first world.
  template <class Work>
  void forEachBlock(Work work) {
    pool_.forEach((size() + kLanes - 1) / kLanes, [&](size_t block) { work(block * kLanes); });
  }
  /// Steps one such block, and gives each world's wind and first body.
  void stepBlock(size_t first, const double* commands, size_t count, State* states, Vector* winds);
  /// Starts one world as world 0 of `seed`, with these parameters and its first body at `start`.
  void restart(size_t world, uint64_t seed, const Parameters& parameters, const State& start);

  void times(double* out) const;
  /// A world that has diverged reads NaN.
  void states(size_t body, double* out);
  void setStates(const Worlds& worlds, size_t body, const double* rows);
  void resample(const Worlds& worlds);
  void readings(size_t sensor, double* out);
  void actuators(size_t index, double* out) const;

  const std::vector<NamedParameter>& parameters() const { return names_; }
  void getParameter(size_t index, double* out);
  /// Changes nothing if any world's values are refused.
  void setParameter(const Worlds& worlds, size_t index, const double* values);

 private:
  WorldGroup& groupOf(size_t world) const { return *groups_[world / width_]; }
  /// Calls `visit(world, lane)` for the worlds of one group.
  template <class Visit>
  void forWorldsIn(size_t group, Visit visit) const {
    for (size_t lane = 0; lane < width_ && group * width_ + lane < size(); ++lane)
      visit(group * width_ + lane, lane);
  }

  std::shared_ptr<const Model> model_;
  std::vector<NamedParameter> names_;
  std::vector<Parameters> parameters_;
  size_t width_;
  std::vector<std::unique_ptr<WorldGroup>> groups_;
  ThreadPool pool_;
};

}  // namespace sfpy
