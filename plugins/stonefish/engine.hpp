// Stonefish with the plugins, stepped by hand.
#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace sfpy {

/// `file` must be a clean export: Stonefish aborts the process on many faults. Only one can exist in a
/// process. `bodies` names the robots and free bodies to report on.
std::unique_ptr<Engine> makeStonefishEngine(const std::string& file, const std::string& dataDirectory,
                                            double rate, std::vector<std::string> bodies, bool window);

}  // namespace sfpy
