#include "bindings/common.hpp"
#include "tasks/task_batch.hpp"

namespace sfpy {
namespace {

using Singles = py::array_t<float, py::array::c_style>;

/// From `stonefish_py.envs.settings.TaskSettings`.
TaskSettings toSettings(py::handle from, bool followsPath, size_t hold, size_t length, const Array& limits) {
  const auto group = [&](const char* name) {
    return
        [part = py::object(from.attr(name))](const char* field) { return part.attr(field).cast<double>(); };
  };
  const auto number = [&](const char* name) { return from.attr(name).cast<double>(); };
  const auto w = group("reward"), path = group("path"), start = group("start"), noise = group("noise"),
             spread = group("spread");
  std::vector<ThrustRange> thrusters;
  for (const double* row = limits.data(); row + 3 <= limits.data() + limits.size(); row += 3)
    thrusters.push_back({row[0], row[1], row[2]});
  return {followsPath,
          hold,
          length,
          number("action_scale"),
          std::move(thrusters),
          {w("position"), w("heading"), w("progress"), w("lost"), w("action_rate"), w("action_acceleration"),
           w("position_width"), w("heading_width"), w("progress_width"), w("heading_deadband")},
          number("target_speed"),
          number("lost_distance"),
          {path("spacing"), path("max_curvature"), path("bend_length")},
          {start("surge"), start("sway"), start("yaw_rate"), start("offset"), start("heading")},
          {noise("position"), noise("velocity"), noise("acceleration"), noise("heading"), noise("yaw_rate")},
          {{spread("surge_linear"), spread("sway_linear"), spread("yaw_linear")},
           {spread("surge_quadratic"), spread("sway_quadratic"), spread("yaw_quadratic")},
           spread("yaw_inertia"),
           spread("added_mass"),
           spread("advance_loss"),
           spread("reverse_efficiency"),
           spread("lag"),
           spread("asymmetry")},
          number("wind_speed"),
          number("current_speed")};
}

struct SharedTasks : TaskBatch, Turns {
  using TaskBatch::TaskBatch;

  /// New arrays of a step's results, filled by `fill`.
  template <class Fill>
  py::tuple results(Fill fill) {
    Singles actor({size(), observations()}), critic({size(), observations() + kPrivileged});
    Array rewards(static_cast<py::ssize_t>(size())), scores({size_t{kScores}, size()});
    py::array_t<bool> lost(static_cast<py::ssize_t>(size())), timedOut(static_cast<py::ssize_t>(size()));
    const Results out{actor.mutable_data(),
                      critic.mutable_data(),
                      rewards.mutable_data(),
                      scores.mutable_data(),
                      lost.mutable_data(),
                      timedOut.mutable_data(),
                      size()};
    run([&] { fill(out); });
    return py::make_tuple(actor, critic, rewards, lost, timedOut, scores);
  }
};

py::dict describe(const Conditions& drawn) {
  const auto vector = [](const Vector& v) { return toArray({v.x, v.y, v.z}); };
  const auto matrix = [](const Matrix6& m) {
    Array out({6, 6});
    for (size_t i = 0; i < 36; ++i) out.mutable_data()[i] = m.row[i / 6][i % 6];
    return out;
  };
  const Parameters& p = drawn.parameters;
  require(!p.vehicles.empty(), "no episode has begun");
  const auto& [rigid, coefficients] = p.vehicles[0];
  Array start(kStateColumns);
  Row(start.mutable_data()) << drawn.start;
  using namespace py::literals;
  py::list thrusters;
  for (const LinearThruster<double>& t : p.thrusters)
    thrusters.append(py::dict("lag"_a = t.lag, "inflow_loss"_a = t.inflowLoss,
                              "advance_loss"_a = t.advanceLoss, "reverse_efficiency"_a = t.reverseEfficiency,
                              "gain"_a = t.gain));
  return py::dict("seed"_a = drawn.seed, "heading"_a = drawn.heading, "start"_a = start,
                  "wind"_a = vector(p.wind), "current"_a = vector(p.current), "wave_scale"_a = p.waveScale,
                  "yaw_inertia"_a = rigid.inertia.z.z, "added_mass"_a = matrix(coefficients.addedMass),
                  "linear_damping"_a = matrix(coefficients.damping.linear),
                  "speed_damping"_a = matrix(coefficients.damping.speed),
                  "quadratic_damping"_a = matrix(coefficients.damping.quadratic), "thrusters"_a = thrusters);
}

}  // namespace

void bindTasks(py::module_& module) {
  using T = SharedTasks;
  py::class_<T>(module, "Tasks")
      .def(py::init([](std::shared_ptr<Model> model, py::handle settings, bool followsPath, size_t hold,
                       size_t length, const Array& limits, size_t size, size_t threads) {
        return std::make_unique<T>(std::move(model), toSettings(settings, followsPath, hold, length, limits),
                                   size, threads);
      }))
      .def("reseed",
           [](T& t, size_t world, uint64_t seed, uint64_t stream) {
             t.run([&] { t.groupOf(world).reseed(world % kLanes, seed, stream); });
           })
      .def("begin",
           [](T& t, const Indices& worlds, double wind, double waves, Singles actor, Singles critic) {
             require(static_cast<size_t>(actor.size()) == t.size() * t.observations() &&
                         static_cast<size_t>(critic.size()) == t.size() * (t.observations() + kPrivileged),
                     "an array has the wrong size");
             t.run([&, a = actor.mutable_data(), c = critic.mutable_data()] {
               for (py::ssize_t i = 0; i < worlds.size(); ++i) t.begin(worlds.data()[i], {wind, waves}, a, c);
             });
           })
      .def("step",
           [](T& t, const Array& actions) {
             require(t.hasPhysics(), "these tasks have no physics of their own");
             const double* data = dataOf(actions, t.size() * t.actions());
             return t.results([&](const T::Results& out) { t.step(data, out); });
           })
      .def("act",
           [](T& t, const Array& actions) {
             Array commands({t.size(), t.actions()});
             t.run([&, in = dataOf(actions, t.size() * t.actions()), out = commands.mutable_data()] {
               t.act(in, out);
             });
             return commands;
           })
      .def("finish",
           [](T& t, const Array& states, const Array& winds) {
             const double *state = dataOf(states, t.size() * kStateColumns),
                          *wind = dataOf(winds, t.size() * 3);
             std::vector<State> bodies;
             std::vector<Vector> airs;
             for (size_t world = 0; world < t.size(); ++world, state += kStateColumns, wind += 3) {
               bodies.push_back(stateFromRow(state));
               airs.push_back({wind[0], wind[1], wind[2]});
             }
             return t.results([&](const T::Results& out) { t.finish(bodies.data(), airs.data(), out); });
           })
      .def("conditions",
           [](T& t, size_t world) { return describe(t.groupOf(world).conditions(world % kLanes)); })
      .def("poses",
           [](T& t) {
             Array out({t.size(), size_t{3}});
             Row row(out.mutable_data());
             for (size_t world = 0; world < t.size(); ++world) {
               const EpisodeGroup::Place& boat = t.groupOf(world).place(world % kLanes);
               row << boat.position.x << boat.position.y << std::atan2(boat.heading.y, boat.heading.x);
             }
             return out;
           })
      .def("waypoints", [](T& t, size_t world) {
        const std::vector<Planar>& points = t.groupOf(world).waypoints(world % kLanes);
        return Array({points.size(), size_t{2}}, reinterpret_cast<const double*>(points.data()));
      });
}

}  // namespace sfpy
