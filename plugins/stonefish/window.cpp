#include "stonefish/window.hpp"

#include <core/SimulationManager.h>
#include <graphics/OpenGLPipeline.h>
#include <graphics/OpenGLTrackball.h>
#include <sensors/vision/ColorCamera.h>
#include <sensors/vision/DepthCamera.h>

namespace sfpy {
namespace {

sf::RenderSettings renderSettings() {
  sf::RenderSettings settings;
  settings.windowW = 1024;
  settings.windowH = 720;
  return settings;
}

}  // namespace

Window::Window(const std::string& dataDirectory, sf::SimulationManager* manager)
    : sf::GraphicalSimulationApp("stonefish-py", dataDirectory, renderSettings(), {}, manager) {}

void Window::follow(sf::MovingEntity& body) { getSimulationManager()->getTrackball()->GlueToMoving(&body); }

bool Window::draw() {
  if (getState() != sf::SimulationState::FINISHED) LoopInternal();
  getConsole()->Clear();
  return getState() != sf::SimulationState::FINISHED;
}

void Window::drawCameras() {
  sf::SimulationManager& manager = *getSimulationManager();
  manager.getTrackball()->setEnabled(false);
  manager.UpdateDrawingQueue();
  getGLPipeline()->Render(&manager);
  manager.getTrackball()->setEnabled(true);
}

// Stonefish draws one waiting view in each pass, and hands over its pixels at the start of the next.
std::string Window::capture(sf::Camera& camera) {
  unsigned width = 0, height = 0;
  camera.getResolution(width, height);
  auto* colour = dynamic_cast<sf::ColorCamera*>(&camera);
  std::string picture;
  const auto install = [&](std::function<void(sf::Camera*)> handler) {
    colour ? colour->InstallNewDataHandler(handler)
           : static_cast<sf::DepthCamera&>(camera).InstallNewDataHandler(handler);
  };
  install([&](sf::Camera* ready) {
    picture.assign(static_cast<const char*>(ready->getImageDataPointer()),
                   size_t{width} * height * (colour ? 3 : sizeof(float)));
  });
  camera.InternalUpdate(0);
  for (int pass = 0; picture.empty() && pass < 1000; ++pass) drawCameras();
  install(nullptr);
  if (picture.empty()) throw std::runtime_error("Stonefish drew no image for " + camera.getName());
  return picture;
}

}  // namespace sfpy
