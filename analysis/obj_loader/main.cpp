// Prints the seconds that the installed Stonefish takes to read an OBJ: obj_loader FILE
#include <core/ConsoleSimulationApp.h>
#include <utils/GeometryFileUtil.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  sf::ConsoleSimulationApp app("obj_loader", "", nullptr);
  const auto start = std::chrono::steady_clock::now();
  const bool read = sf::LoadGeometryFromFile(argv[1], 1) != nullptr;
  std::printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return read ? 0 : 1;
}
