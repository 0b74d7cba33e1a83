// One link against one seabed, pad by pad. See docs/soil.md.
#pragma once

#include "models/hydrodynamics/loads.hpp"
#include "models/seabed/pads.hpp"
#include "models/seabed/soil.hpp"

namespace sfpy {

/// How easily the soil can shake a body, which limits the stiffness and damping that one step can take.
struct Mobility {
  double mode = 0;         ///< the sum of `Pads::quickestMode` over the links that move as one
  double inverseMass = 0;  ///< in the direction where it is greatest
};

class SoilContact {
 public:
  /// Both must outlive it.
  SoilContact(const Pads& pads, const Seabed& seabed) : pads_(&pads), seabed_(&seabed) {}

  /// Adds to the soil's terms of `loads`, and to the traction of `tracks`, which match those of the pads.
  void step(const State& state, Track::State* tracks, const Mobility& mobility, double dt, Ruts& ruts,
            Loads& loads);
  /// Adds the sinkage under the pads that are now in the ground, which they would only write on leaving.
  void imprint(Ruts& ruts) const;

 private:
  /// Vectors are in the seabed's frame.
  struct PadState {
    // The undisturbed surface, as a plane that was found when the pad was at `seen`.
    Vector seen{kInfinity, 0, 0}, surface, down;
    double trust = 0;  ///< how far it may move before looking again, squared
    // While it is under that surface:
    bool buried = false;
    Vector place, anchor;  ///< now, and where it last read the ruts
    double depth = 0, area = 0;
    double footprint = 0;  ///< the greatest `area` since it read them
    double set = 0;        ///< the permanent sinkage under it
    double modulus = 0;    ///< kc / b + kphi
    double pressure = 0, strength = 0;
    Vector slip, stress, displacement;
    double mobilised = 0;  ///< the greatest length that `displacement` has had
  };
  struct Patch {
    Vector centre, down;  ///< in the link's frame, and in the seabed's
    double resistance;    ///< of compaction, for the way that it last travelled
  };
  struct Belt {
    Vector axis, direction;  ///< in the link's frame, and in the seabed's
    double rear, front;      ///< where it meets the ground, along the track
  };
  /// The link as the seabed sees it.
  struct Motion {
    Pose pose;
    Twist velocity;  ///< of its origin

    Vector at(const Vector& place) const { return velocity.at(place - pose.position); }
  };

  void look(PadState& pad, double reach) const;
  void leave(size_t index, Ruts& ruts) const;
  /// Updates which pads are buried, and returns whether the patches must be surveyed.
  bool settle(const Motion& link, Ruts& ruts);
  void survey(const Motion& link, const Ruts& ruts);
  Patch surveyPatch(const std::vector<size_t>& members, const Motion& link, const Ruts& ruts);
  /// Adds a step's slip to the pad's displacement, of which the share `kept` remains.
  void displace(PadState& pad, double kept, double dt) const;

  const Pads* pads_;
  const Seabed* seabed_;
  std::vector<PadState> states_;
  // A pad that is clear of the ground sleeps until the link has travelled far enough for it to have come
  // near.
  std::vector<double> wake_;
  double travelled_ = 0;  ///< no point of the link has gone further
  Pose last_;
  std::vector<size_t> buried_, bearing_;
  std::vector<Patch> patches_;
  std::vector<Belt> belts_;
  double sinceSurvey_ = 0;
};

}  // namespace sfpy
