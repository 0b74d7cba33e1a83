// The inner loop of a batch of `maneuvering` vessels: the same models as `World` calls, on lanes of worlds.
#pragma once

#include "engine/engine.hpp"
#include "models/actuators/linear_thruster.hpp"
#include "models/hydrodynamics/maneuvering.hpp"

namespace sfpy {

template <class T>
struct VesselLanes {
  BodyState<T> state;
  T steps;
  Vec3<T> current, wind;
  Inertia<T> inertia;
  Damping<T> damping;
};

template <class T>
struct ThrusterLanes {
  LinearThruster<T> spec;
  LinearThrusterState<T> state;
};

/// The motion at a sensor's latest sample. The reading is worked out from it only when it is asked for.
template <class T>
struct HeldSample {
  T count, step;
  BodyState<T> now, before;
};

template <class T>
struct VesselView {
  const ManeuveringBody* body;
  const SurfaceForecast<T>* surface;  ///< none in a calm
  VesselLanes<T>* vessel;
  ThrusterLanes<T>* thrusters;
  size_t thrusterCount;
  HeldSample<T>* samples;
  const SamplePeriod* periods;
  size_t sensorCount;
  double dt;
  bool diagonal;  ///< whether every lane's mass and damping matrices are
};

template <class T>
void holdIfDue(HeldSample<T>& held, const SamplePeriod& period, const VesselLanes<T>& vessel,
               const BodyState<T>& before) {
  const T threshold = period.threshold(held.count);
  if (!anyLess(threshold, vessel.steps)) return;
  const auto take = [&](T& to, const T& from) { to = ifLess(threshold, vessel.steps, from, to); };
  const auto takeAll = [&](BodyState<T>& to, const BodyState<T>& from) {
    for (size_t i = 0; i < sizeof(to) / sizeof(T); ++i)
      take(reinterpret_cast<T*>(&to)[i], reinterpret_cast<const T*>(&from)[i]);
  };
  take(held.count, held.count + 1.0);
  take(held.step, vessel.steps);
  takeAll(held.now, vessel.state);
  takeAll(held.before, before);
}

template <bool kDiagonal, class T>
void stepVesselsAs(const VesselView<T>& view, size_t count) {
  VesselLanes<T>& vessel = *view.vessel;
  for (; count > 0; --count) {
    const BodyState<T> before = vessel.state;
    const Flow<T> flow(before, vessel.current);
    Vec6<T> wrench;
    for (size_t i = 0; i < view.thrusterCount; ++i)
      wrench += stepThruster(view.thrusters[i].spec, view.thrusters[i].state, flow.relative, view.dt);
    wrench += weight(vessel.inertia, flow);
    wrench += maneuveringWrench<kDiagonal>(*view.body, vessel.damping, before, flow,
                                           {view.surface, vessel.steps * view.dt, vessel.wind});
    drift<kDiagonal>(vessel.state, vessel.inertia, flow,
                     kick<kDiagonal>(vessel.inertia, flow, wrench, view.dt), view.dt);
    vessel.steps += 1.0;
    for (size_t i = 0; i < view.sensorCount; ++i) holdIfDue(view.samples[i], view.periods[i], vessel, before);
  }
}

template <class T>
void stepVessels(const VesselView<T>& view, size_t count) {
  view.diagonal ? stepVesselsAs<true>(view, count) : stepVesselsAs<false>(view, count);
}

// `stepVessels` and `sumWaves` compiled for AVX2. Call them only where the processor has that.
void stepVesselsAvx2(const VesselView<Pack>& view, size_t count);
SurfaceForecast<double> sumWavesAvx2(const Sea& sea, const Waves& waves, const Passage& way);

}  // namespace sfpy
