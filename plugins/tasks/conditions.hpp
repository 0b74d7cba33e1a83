// What is drawn at the start of an episode: section III-E of "Sim-to-Real RL for ASVs using SysID".
#pragma once

#include "embedded/model.hpp"
#include "tasks/settings.hpp"

namespace sfpy {

struct Conditions {
  uint64_t seed;   ///< of the waves and gusts
  double heading;  ///< of the station, or of the path's first leg. Both lie at the origin
  State start;
  Parameters parameters;
};

/// Reuses the memory of `out`.
void drawConditions(const Model& model, const TaskSettings& settings, const Level& level, uint64_t seed,
                    Conditions& out);

}  // namespace sfpy
