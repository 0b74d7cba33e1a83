#include "models/mesh/mesh.hpp"

#include "bindings/common.hpp"

namespace sfpy {

Triangles toTriangles(const Array& corners) {
  require(corners.size() % 9 == 0, "triangles must have the shape (n, 3, 3)");
  const auto* first = reinterpret_cast<const Triangle*>(corners.data());
  return {first, first + corners.size() / 9};
}

void bindMesh(py::module_& module) {
  py::class_<Mesh>(module, "Mesh")
      .def("triangles",
           [](const Mesh& mesh) {
             const Triangles triangles = mesh.triangles();
             return Array({triangles.size(), size_t{3}, size_t{3}},
                          reinterpret_cast<const double*>(triangles.data()));
           })
      .def_property_readonly("has_normals", [](const Mesh& mesh) { return !mesh.normals.empty(); })
      .def("scale", &Mesh::scale)
      .def("drop_flat_faces", &Mesh::dropFlatFaces)
      .def("turn_inside_out", &Mesh::turnInsideOut)
      .def("match_winding_to_normals", &Mesh::matchWindingToNormals)
      .def("to_obj", [](const Mesh& mesh) { return py::bytes(writeObj(mesh)); });
  module.def("read_obj", readObj, ReleaseGil());
  module.def("read_stl", readStl, ReleaseGil());
  module.def("integrate", [](const Array& corners) {
    const MassIntegrals m = integrate(toTriangles(corners));
    return py::make_tuple(m.volume, Array(3, &m.centroid.x), Array({3, 3}, &m.inertia.x.x));
  });
}

}  // namespace sfpy
