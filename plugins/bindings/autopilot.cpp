#include "tasks/autopilot.hpp"

#include "bindings/common.hpp"

namespace sfpy {
namespace {

/// From north, east, yaw, u, v, r and the acceleration ahead and to starboard.
BoatMotion<double> toMotion(const Array& array) {
  const double* v = dataOf(array, 8);
  return {{v[0], v[1]}, direction(v[2]), v[3], v[4], v[5], {v[6], v[7]}};
}

}  // namespace

void bindAutopilot(py::module_& module) {
  py::class_<Path>(module, "Path")
      .def(py::init([](const std::vector<std::array<double, 2>>& points) {
        require(points.size() >= 2, "a path needs two waypoints");
        Path path;
        path.begin({points[0][0], points[0][1]}, {points[1][0], points[1][1]});
        for (size_t i = 2; i < points.size(); ++i) path.add({points[i][0], points[i][1]});
        return path;
      }))
      .def("remaining", &Path::remaining);
  py::class_<Autopilot>(module, "Autopilot")
      .def(py::init([](const std::vector<std::array<double, 3>>& limits, double actionScale) {
        std::vector<ThrustRange> thrusters;
        for (const auto& [low, high, deadband] : limits) thrusters.push_back({low, high, deadband});
        return std::make_unique<Autopilot>(std::move(thrusters), actionScale);
      }))
      .def("forget", &Autopilot::forget)
      .def("observe_station",
           [](const Autopilot& pilot, const Array& motion, double north, double east, double heading) {
             const BoatMotion<double> boat = toMotion(motion);
             return toArray(pilot.observe(boat, stationErrors(boat, {north, east}, direction(heading))));
           })
      .def("observe_path",
           [](const Autopilot& pilot, const Array& motion, Path& path) {
             const BoatMotion<double> boat = toMotion(motion);
             const GoalErrors<double> goal = pathErrors(boat, path.follow(boat.position));
             return py::make_tuple(toArray(pilot.observe(boat, goal)), goal.off);
           })
      .def("act", [](Autopilot& pilot, const Array& actions) {
        return toArray(pilot.act(dataOf(actions, pilot.thrusters())));
      });
}

}  // namespace sfpy
