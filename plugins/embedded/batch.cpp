#include "embedded/batch.hpp"

#include "embedded/vessel_group.hpp"
#include "embedded/world.hpp"
#include "engine/session.hpp"

namespace sfpy {
namespace {

/// One ordinary world, for scenarios that the vectorised path does not cover.
class SingleWorld : public WorldGroup {
 public:
  explicit SingleWorld(std::shared_ptr<const Model> model)
      : session_(std::make_unique<World>(std::move(model)), 0, 0) {}

  void reset(size_t, uint64_t seed, uint64_t world) override { session_.reset(seed, world); }
  void setParameters(size_t, const Parameters& parameters) override {
    static_cast<World&>(session_.engine()).setParameters(parameters);
  }
  void command(size_t, const double* values) override {
    for (size_t i = 0; i < session_.layout().actuators.size(); ++i) session_.command(i, 0, values[i]);
  }
  void step(size_t count) override { session_.step(count); }
  double time(size_t) const override { return session_.time(); }
  Vector wind(size_t) const override { return session_.engine().wind(); }
  State state(size_t, size_t body) const override {
    return session_.diverged() ? State{{kNaN, kNaN, kNaN}, {}, {}} : session_.engine().state(body);
  }
  void setState(size_t, size_t body, const State& state) override { session_.engine().setState(body, state); }
  void resample(size_t) override { session_.resample(); }
  void reading(size_t, size_t sensor, double* row) const override {
    std::copy(session_.reading(sensor).begin(), session_.reading(sensor).end(), row);
  }
  void actuator(size_t, size_t index, double* row) const override {
    Row(row) << session_.lastCommand(index) << session_.engine().output(index);
  }

 private:
  Session session_;
};

void writeState(const State& state, double* row) {
  if (hasRunAway(state))
    std::fill_n(row, kStateColumns, kNaN);
  else
    Row(row) << state;
}

}  // namespace

Batch::Batch(std::shared_ptr<const Model> model, size_t size, uint64_t seed, size_t threads)
    : model_(std::move(model)),
      names_(listParameters(*model_)),
      parameters_(size, model_->defaults),
      width_(VesselGroup::covers(*model_) ? kLanes : 1),
      pool_(std::min(threads, (size + width_ - 1) / width_)) {
  for (size_t world = 0; world < size; world += width_) {
    if (vectorised())
      groups_.push_back(std::make_unique<VesselGroup>(*model_));
    else
      groups_.push_back(std::make_unique<SingleWorld>(model_));
  }
  for (size_t world = 0; world < size; ++world) groupOf(world).reset(world % width_, seed, world);
}

void Batch::reset(const Worlds& worlds, uint64_t seed) {
  for (const size_t world : worlds) groupOf(world).reset(world % width_, seed, world);
}

void Batch::restart(size_t world, uint64_t seed, const Parameters& parameters, const State& start) {
  groupOf(world).setParameters(world % width_, parameters_[world] = parameters);
  groupOf(world).reset(world % width_, seed, 0);
  groupOf(world).setState(world % width_, 0, start);
}

void Batch::step(const double* commands, size_t count) {
  const size_t actuators = layout().actuators.size();
  pool_.forEach(groups_.size(), [&](size_t g) {
    if (commands)
      forWorldsIn(
          g, [&](size_t world, size_t lane) { groups_[g]->command(lane, commands + world * actuators); });
    groups_[g]->step(count);
  });
}

void Batch::stepBlock(size_t first, const double* commands, size_t count, State* states, Vector* winds) {
  const size_t actuators = layout().actuators.size();
  for (size_t g = first / width_; g < groups_.size() && g * width_ < first + kLanes; ++g) {
    WorldGroup& group = *groups_[g];
    forWorldsIn(
        g, [&](size_t world, size_t lane) { group.command(lane, commands + (world - first) * actuators); });
    group.step(count);
    if (g + 1 < groups_.size()) groups_[g + 1]->prefetch();
    forWorldsIn(g, [&](size_t world, size_t lane) {
      states[world - first] = group.state(lane, 0);
      winds[world - first] = group.wind(lane);
    });
  }
}

void Batch::rollout(const double* commands, size_t worldStride, size_t length, size_t hold, size_t body,
                    double* states) {
  const size_t actuators = layout().actuators.size();
  pool_.forEach(groups_.size(), [&](size_t g) {
    WorldGroup& group = *groups_[g];
    for (size_t k = 0; k < length; ++k) {
      forWorldsIn(g, [&](size_t world, size_t lane) {
        group.command(lane, commands + world * worldStride + k * actuators);
      });
      group.step(hold);
      forWorldsIn(g, [&](size_t world, size_t lane) {
        writeState(group.state(lane, body), states + (world * length + k) * kStateColumns);
      });
    }
  });
}

void Batch::times(double* out) const {
  for (size_t world = 0; world < size(); ++world) out[world] = groupOf(world).time(world % width_);
}

void Batch::states(size_t body, double* out) {
  pool_.forEach(groups_.size(), [&](size_t g) {
    forWorldsIn(g, [&](size_t world, size_t lane) {
      writeState(groups_[g]->state(lane, body), out + world * kStateColumns);
    });
  });
}

void Batch::setStates(const Worlds& worlds, size_t body, const double* rows) {
  for (size_t i = 0; i < worlds.size(); ++i)
    groupOf(worlds[i]).setState(worlds[i] % width_, body, stateFromRow(rows + i * kStateColumns));
}

void Batch::resample(const Worlds& worlds) {
  for (const size_t world : worlds) groupOf(world).resample(world % width_);
}

void Batch::readings(size_t sensor, double* out) {
  const size_t width = 1 + layout().sensors[sensor].columns.size();
  pool_.forEach(groups_.size(), [&](size_t g) {
    forWorldsIn(g,
                [&](size_t world, size_t lane) { groups_[g]->reading(lane, sensor, out + world * width); });
  });
}

void Batch::actuators(size_t index, double* out) const {
  for (size_t world = 0; world < size(); ++world)
    groupOf(world).actuator(world % width_, index, out + 2 * world);
}

void Batch::getParameter(size_t index, double* out) {
  for (Parameters& parameters : parameters_)
    for (size_t k = 0; k < names_[index].size; ++k) *out++ = names_[index].component(parameters, k);
}

void Batch::setParameter(const Worlds& worlds, size_t index, const double* values) {
  const NamedParameter& named = names_[index];
  const auto assign = [&](Parameters& parameters, size_t row) {
    for (size_t k = 0; k < named.size; ++k) named.component(parameters, k) = values[row * named.size + k];
  };
  Parameters trial;
  for (size_t i = 0; i < worlds.size(); ++i) {
    trial = parameters_[worlds[i]];
    assign(trial, i);
    try {
      validate(*model_, trial);
    } catch (const InputError& error) {
      throw InputError(named.name + " of world " + std::to_string(worlds[i]) + ": " + error.what());
    }
  }
  for (size_t i = 0; i < worlds.size(); ++i) {
    assign(parameters_[worlds[i]], i);
    groupOf(worlds[i]).setParameters(worlds[i] % width_, parameters_[worlds[i]]);
  }
}

}  // namespace sfpy
