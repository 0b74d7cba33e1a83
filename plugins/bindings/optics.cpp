#include "models/optics/optics.hpp"

#include "bindings/common.hpp"
#include "models/maths/random.hpp"
#include "models/optics/ray_caster.hpp"
#include "models/optics/warp.hpp"

namespace sfpy {
namespace {

template <class T>
using Pixels = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// One camera in one medium, with the lamps that may light its scene.
struct Camera {
  Optics optics;
  std::vector<Lamp> lamps;
  Turns turns;

  Camera(py::handle sensor, const py::iterable& lights, bool wet, size_t threads)
      : optics(toElement(sensor), wet, threads) {
    for (const py::handle light : lights) lamps.emplace_back(toElement(light));
  }

  size_t pixels() const { return optics.lens().width * optics.lens().height; }
  template <class T>
  Pixels<T> blank() const {
    return Pixels<T>({optics.lens().height, optics.lens().width, size_t{3}});
  }

  template <class T>
  Pixels<T> warp(const Pixels<T>& image, double focal) const {
    constexpr bool kColour = std::is_same_v<T, uint8_t>;
    require(image.ndim() >= 2 && std::min(image.shape(0), image.shape(1)) >= 2, "an image is too small");
    const Pinhole source{static_cast<size_t>(image.shape(1)), static_cast<size_t>(image.shape(0)), focal};
    Pixels<T> out = kColour ? blank<T>() : Pixels<T>({optics.lens().height, optics.lens().width});
    source.warp(optics.rays(), dataOf(image, source.width * source.height * (kColour ? 3 : 1)),
                out.mutable_data());
    return out;
  }

  /// From a `stonefish_py.simulation.cameras.View`.
  View toView(py::handle given) const {
    View view;
    view.camera = toPose(given.attr("camera").cast<Array>());
    view.daylight = given.attr("daylight").cast<double>();
    view.time = given.attr("time").cast<double>();
    view.seed = given.attr("seed").cast<uint64_t>();
    view.frame = given.attr("frame").cast<uint64_t>();
    size_t index = 0;
    for (const py::handle pose : given.attr("lamps"))
      view.lamps.emplace_back(lamps.at(index++), toPose(pose.cast<Array>()));
    return view;
  }

  template <class T, void (Optics::*kMethod)(const Optics::Frame&, View, T*)>
  Pixels<T> develop(const Pixels<uint8_t>& colour, const Pixels<float>& depth, bool alongRays,
                    const std::optional<Pixels<float>>& normals, py::handle given) {
    const Optics::Frame frame{dataOf(colour, 3 * pixels()), dataOf(depth, pixels()), alongRays,
                              normals ? dataOf(*normals, 3 * pixels()) : nullptr};
    const View view = toView(given);
    Pixels<T> out = blank<T>();
    T* data = out.mutable_data();
    turns.run([&] { (optics.*kMethod)(frame, view, data); });
    return out;
  }
};

py::tuple cast(const RayCaster& caster, Camera& camera, const Array& pose, const py::iterable& bodies,
               double nearest, double furthest, bool shaded) {
  const Lens& lens = camera.optics.lens();
  RayCaster::Shot shot{toPose(pose), {}, nearest, furthest, lens.resolution()};
  for (const py::handle body : bodies)
    shot.bodies.push_back(body.is_none() ? std::nullopt : std::optional(toPose(body.cast<Array>())));
  Pixels<float> range({lens.height, lens.width}), normals = shaded ? camera.blank<float>() : Pixels<float>(0);
  Pixels<uint8_t> colour = shaded ? camera.blank<uint8_t>() : Pixels<uint8_t>(0);
  const RayCaster::Output output{range.mutable_data(), shaded ? colour.mutable_data() : nullptr,
                                 normals.mutable_data()};
  camera.turns.run([&] { caster.cast(camera.optics.rays(), shot, output, camera.optics.pool()); });
  return py::make_tuple(range, colour, normals);
}

void bindRayCaster(py::module_& module) {
  py::class_<RayCaster>(module, "RayCaster")
      .def(py::init<>())
      .def("add_texture",
           [](RayCaster& caster, const Pixels<uint8_t>& image) {
             require(image.ndim() == 3 && image.shape(2) == 3 && image.size() > 0, "a texture must be RGB");
             return caster.addTexture(
                 {image.data(), static_cast<int>(image.shape(1)), static_cast<int>(image.shape(0))});
           })
      .def("add_shape",
           [](RayCaster& caster, const Array& corners, const std::optional<Array>& normals,
              const std::optional<Array>& uvs, const std::optional<Pixels<uint32_t>>& materials) {
             const Triangles triangles = toTriangles(corners);
             const size_t n = triangles.size();
             return caster.addShape(
                 triangles, {normals ? dataOf(*normals, 9 * n) : nullptr, uvs ? dataOf(*uvs, 6 * n) : nullptr,
                             materials ? dataOf(*materials, n) : nullptr});
           })
      .def("add_body",
           [](RayCaster& caster, size_t shape, const std::vector<std::pair<Array, int>>& given,
              bool twoSided) {
             std::vector<Mesh::Material> materials;
             for (const auto& [colour, texture] : given) materials.push_back({toVector(colour), texture});
             return caster.addBody(shape, std::move(materials), twoSided);
           })
      .def("cast", cast);
}

}  // namespace

void bindOptics(py::module_& module) {
  py::class_<Camera>(module, "Camera")
      .def(py::init<py::handle, const py::iterable&, bool, size_t>())
      .def("image", &Camera::develop<uint8_t, &Optics::image>)
      .def("radiance", &Camera::develop<float, &Optics::radiance>)
      .def("warp_colour", &Camera::warp<uint8_t>)
      .def("warp_depth", &Camera::warp<float>)
      .def("retake",
           [](Camera& camera, const Pixels<uint8_t>& colour, py::handle given) {
             const uint8_t* in = dataOf(colour, 3 * camera.pixels());
             const View view = camera.toView(given);
             Pixels<uint8_t> out = camera.blank<uint8_t>();
             uint8_t* data = out.mutable_data();
             camera.turns.run([&] { camera.optics.retake(in, view, data); });
             return out;
           })
      .def("depth", [](const Camera& camera, const Pixels<float>& ranges) {
        const Rays& rays = camera.optics.rays();
        const float* range = dataOf(ranges, camera.pixels());
        Pixels<float> out({rays.height, rays.width});
        float* depth = out.mutable_data();
        for (size_t y = 0; y < rays.height; ++y)
          for (size_t i = rays.row(y); i < rays.row(y) + rays.width; ++i, ++range)
            *depth++ = *range > 0
                           ? *range * rays.direction[2][i] + (rays.origin[2].empty() ? 0 : rays.origin[2][i])
                           : 0;
        return out;
      });
  bindRayCaster(module);
  module.def("check_camera", [](py::handle node) {
    const Element sensor = toElement(node);
    const Lens lens(sensor, true);
    if (const Element* optics = sensor.find("optics"))
      std::make_tuple(Medium(*optics, true), Snow(*optics), Imager(*optics));
    return py::make_tuple(lens.fx, lens.fy, lens.cx, lens.cy, lens.distortion);
  });
  module.def("covering_pinhole", [](py::handle node) -> py::object {
    const Element sensor = toElement(node);
    const std::optional<Pinhole> found = Pinhole::covering(Lens(sensor, true), Lens(sensor, false));
    return found ? py::object(py::make_tuple(found->width, found->height, found->focal)) : py::none();
  });
  module.def("check_lamp", [](py::handle light) { Lamp{toElement(light)}; });
  module.def("stream_seed", streamSeed);
}

}  // namespace sfpy
