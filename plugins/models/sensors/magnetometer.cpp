#include "models/sensors/drifting_sensor.hpp"
#include "models/sensors/triad_errors.hpp"

namespace sfpy {
namespace {

Matrix readMatrix(const Element& element, const char* name, const Matrix& fallback) {
  if (!element.has(name)) return fallback;
  const std::vector<double> v = element.numbers(name, 9);
  return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}};
}

}  // namespace

DriftingSensor startMagnetometer(const SensorSetup& setup, uint64_t stream) {
  const Element& geomagnetic = setup.environment.optional("geomagnetic");
  const Element& source = geomagnetic.has("field") ? geomagnetic : geomagnetic.optional("wmm");
  setup.sensor.require(source.has("field"), "needs the Earth's field, which `stonefish-py export` fills in");
  const Vector field = source.vector("field");
  const Matrix gradient = readMatrix(source, "gradient", {{}, {}, {}}),
               softIron = readMatrix(setup.sensor.optional("soft_iron"), "matrix", {});
  Vector hardIron;
  for (const Dipole& dipole : readDipoles(setup.sensor)) {
    setup.sensor.require(norm(dipole.position) > 0,
                         "has a <dipole> at its own centre; give a constant offset as bias");
    hardIron += dipole.fieldAt({});
  }
  const Element& stochastic = setup.sensor.optional("stochastic");
  return [=, errors = TriadErrors(stochastic, setup.period, stream)](const Motion& m, const Scene& scene,
                                                                     Row row) mutable {
    const Vector& at = m.pose.position;
    const Vector ambient = m.local(field + gradient * at + scene.magneticDisturbance(at)) + hardIron;
    row << errors.read(softIron * ambient);
  };
}

}  // namespace sfpy
