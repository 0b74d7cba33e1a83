cmake_minimum_required(VERSION 3.18)
project(stonefish_py VERSION 0.1.0 LANGUAGES CXX)

option(STONEFISH_PY_WERROR "Treat compiler warnings as errors" OFF)
option(STONEFISH_PY_USE_STONEFISH "Build the Stonefish adapter if Stonefish is installed" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Without fused multiply-adds, scalar and vector code give the same bits on every processor.
add_compile_options(-Wall -Wextra -Wno-psabi -ffp-contract=off -fno-math-errno $<$<BOOL:${STONEFISH_PY_WERROR}>:-Werror>)

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  # From PyPI, Eigen lies in a `cmeel.prefix` folder on the interpreter's path, and the JSON library in its own.
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import sys; print(';'.join(p + f for p in sys.path for f in ('/cmeel.prefix', '/nlohmann_json')), end='')"
    OUTPUT_VARIABLE python_prefixes)
  list(APPEND CMAKE_PREFIX_PATH ${python_prefixes})
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(NLOHMANN_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
find_package(Threads REQUIRED)
if(STONEFISH_PY_USE_STONEFISH)
  find_package(Stonefish 1.6.0 QUIET)
endif()
if(Stonefish_FOUND)
  message(STATUS "Stonefish ${Stonefish_VERSION} found: building its adapter")
else()
  message(STATUS "Stonefish 1.6 not found: building the embedded engine alone")
endif()

add_subdirectory(plugins)
