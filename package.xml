<?xml version="1.0"?>
<package format="3">
  <name>stonefish_py</name>
  <version>0.1.0</version>
  <description>Plugins, Python bindings and a fast embedded engine for the Stonefish marine simulator.</description>
  <maintainer email="maintainers@example.invalid">The stonefish-py maintainers</maintainer>
  <license>GPL-3.0-or-later</license>

  <buildtool_depend>cmake</buildtool_depend>
  <build_depend>eigen</build_depend>
  <build_depend>nlohmann-json-dev</build_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
