// A Stonefish application with no Python: consumer plugins|stock FILE DATA_FOLDER/
// It gives every push actuator 20 N for ten seconds and prints the first robot's speed.
#include <core/ConsoleSimulationApp.h>
#include <core/Robot.h>
#include <core/SimulationManager.h>

#include <cstdio>

#include "stonefish/parser.hpp"

struct Manager : sf::SimulationManager {
  std::string mode, file;
  bool parsed = false;

  Manager(std::string mode, std::string file) : sf::SimulationManager(500), mode(mode), file(file) {}

  void BuildScenario() override {
    parsed = mode == "stock" ? sf::ScenarioParser(this).Parse(file)
                             : sfpy::WithPlugins<sf::ScenarioParser>(this).Parse(file);
  }
};

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  auto* manager = new Manager(argv[1], argv[2]);
  sf::ConsoleSimulationApp app("consumer", argv[3], manager);
  manager->RestartScenario();
  if (!manager->parsed) return 1;
  manager->StartSimulation();
  sf::Robot& robot = *manager->getRobot(0u);
  for (size_t i = 0; sf::Actuator* actuator = robot.getActuator(i); ++i)
    if (actuator->getType() == sf::ActuatorType::PUSH) static_cast<sf::Push*>(actuator)->setForce(20);
  while (manager->getSimulationTime() < 10) manager->StepSimulation(0.01);
  std::printf("speed %f\n", robot.getBaseLink()->getLinearVelocity().length());
}
