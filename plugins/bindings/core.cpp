// The module `stonefish_py._core`: meshes, the embedded engine and batches.
#include "bindings/common.hpp"
#include "embedded/vessel_group.hpp"
#include "embedded/world.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace sfpy;
  translateErrors();
  bindMesh(module);
  bindModel(module);
  bindBatch(module);
  bindTasks(module);
  bindSensors(module);
  bindOptics(module);
  bindAutopilot(module);
  bindSession(module).def(py::init([](std::shared_ptr<Model> model, uint64_t seed, uint64_t world) {
    return Session(std::make_unique<World>(std::move(model)), seed, world);
  }));
  module.def("instruction_set", instructionSet);
  module.attr("GRAVITY") = kGravity;
  module.attr("STATE_COLUMNS") = py::tuple(py::cast(columnsOf("truth")));
}
