#include "embedded/batch.hpp"

#include "bindings/common.hpp"

namespace sfpy {
namespace {

/// A batch that Python threads can share.
struct SharedBatch : Batch, Turns {
  using Batch::Batch;

  /// A new array with a leading axis of worlds, filled by `fill`.
  template <class Fill>
  Array filled(std::vector<size_t> shape, Fill fill) {
    shape.insert(shape.begin(), size());
    Array out(shape);
    run([&, data = out.mutable_data()] { fill(data); });
    return out;
  }

  Worlds checked(const Indices& indices) const {
    Worlds worlds(indices.data(), indices.data() + indices.size());
    for (const size_t world : worlds) require(world < size(), "no such world");
    return worlds;
  }
  size_t body(size_t index) const {
    require(index < layout().bodies.size(), "no such body");
    return index;
  }
};

}  // namespace

void bindBatch(py::module_& module) {
  using B = SharedBatch;
  py::class_<B>(module, "Batch")
      .def(py::init<std::shared_ptr<Model>, size_t, uint64_t, size_t>(), ReleaseGil())
      .def("layout", [](const B& b) { return describe(b.layout()); })
      .def("vectorised", [](const B& b) { return b.vectorised(); })
      .def("parameters",
           [](const B& b) {
             std::vector<std::pair<std::string, size_t>> out;
             for (const NamedParameter& p : b.parameters()) out.emplace_back(p.name, p.size);
             return out;
           })
      .def("reset", [](B& b, const Indices& worlds,
                       uint64_t seed) { b.run([&, w = b.checked(worlds)] { b.reset(w, seed); }); })
      .def("step",
           [](B& b, const std::optional<Array>& commands, size_t count) {
             const double* data =
                 commands ? dataOf(*commands, b.size() * b.layout().actuators.size()) : nullptr;
             b.run([&] { b.step(data, count); });
           })
      .def("rollout",
           [](B& b, const Array& commands, size_t hold, size_t body) {
             require(commands.ndim() == 2 || commands.ndim() == 3, "commands need two or three axes");
             const bool shared = commands.ndim() == 2;
             const auto length = static_cast<size_t>(commands.shape(shared ? 0 : 1));
             const size_t sequence = length * b.layout().actuators.size();
             const double* data = dataOf(commands, shared ? sequence : b.size() * sequence);
             return b.filled({length, kStateColumns}, [&](double* out) {
               b.rollout(data, shared ? 0 : sequence, length, hold, b.body(body), out);
             });
           })
      .def("resample",
           [](B& b, const Indices& worlds) { b.run([&, w = b.checked(worlds)] { b.resample(w); }); })
      .def("times", [](B& b) { return b.filled({}, [&](double* out) { b.times(out); }); })
      .def("state",
           [](B& b, size_t body) {
             return b.filled({kStateColumns}, [&](double* out) { b.states(b.body(body), out); });
           })
      .def(
          "set_state",
          [](B& b, const Indices& worlds, size_t body, const Array& rows) {
            const Batch::Worlds w = b.checked(worlds);
            b.run([&, data = dataOf(rows, w.size() * kStateColumns)] { b.setStates(w, b.body(body), data); });
          })
      .def("reading",
           [](B& b, size_t sensor) {
             return b.filled({1 + b.layout().sensors.at(sensor).columns.size()},
                             [&](double* out) { b.readings(sensor, out); });
           })
      .def("actuator",
           [](B& b, size_t index) {
             require(index < b.layout().actuators.size(), "no such actuator");
             return b.filled({2}, [&](double* out) { b.actuators(index, out); });
           })
      .def("get_parameter",
           [](B& b, size_t index) {
             return b.filled({b.parameters().at(index).size},
                             [&](double* out) { b.getParameter(index, out); });
           })
      .def("set_parameter", [](B& b, const Indices& worlds, size_t index, const Array& values) {
        const Batch::Worlds w = b.checked(worlds);
        b.run([&, data = dataOf(values, w.size() * b.parameters().at(index).size)] {
          b.setParameter(w, index, data);
        });
      });
}

}  // namespace sfpy
