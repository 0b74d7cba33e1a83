#include "models/sensors/columns.hpp"

namespace sfpy {

Columns columnsOf(const std::string& type, size_t beams) {
  static const std::map<std::string, std::string> kNames = {
      {"truth", "x y z roll pitch yaw u v w p q r"},
      {"odometry", "x y z roll pitch yaw u v w p q r qx qy qz qw"},
      {"imu", "gyro_x gyro_y gyro_z accel_x accel_y accel_z roll pitch yaw"},
      {"gyro", "gyro_x gyro_y gyro_z"},
      {"accelerometer", "accel_x accel_y accel_z"},
      {"compass", "heading"},
      {"magnetometer", "mag_x mag_y mag_z"},
      {"drifting imu",
       "gyro_bias_x gyro_bias_y gyro_bias_z accel_bias_x accel_bias_y accel_bias_z temperature"},
      {"drifting dvl",
       "range1 range2 range3 range4 valid1 valid2 valid3 valid4 error_velocity bias_x bias_y bias_z"},
      {"gps", "latitude longitude north east valid"},
      {"pressure", "pressure"},
      {"dvl", "vx vy vz altitude beam1 beam2 beam3 beam4 valid water_vx water_vy water_vz"},
      {"ins",
       "north east depth altitude latitude longitude u v w roll pitch yaw p q r accel_x accel_y accel_z"},
      {"profiler", "angle range"},
      {"encoder", "angle rate"},
      {"torque", "torque"},
      {"forcetorque", "force_x force_y force_z torque_x torque_y torque_z"},
  };
  Columns columns;
  if (type == "multibeam") {
    for (size_t i = 1; i <= beams; ++i) columns.push_back("range" + std::to_string(i));
    return columns;
  }
  if (type == "forces") {
    for (const char* term : {"buoyancy", "drag", "friction", "lift", "magnus", "earth", "added_mass",
                             "bearing", "shear", "compaction"})
      for (const char* axis : {"_x", "_y", "_z", "_k", "_m", "_n"})
        columns.push_back(std::string(term) + axis);
    columns.insert(columns.end(), {"sinkage", "contact_area"});
    return columns;
  }
  std::string_view names = kNames.at(type);
  while (!names.empty()) columns.emplace_back(takeWord(names));
  return columns;
}

State stateFromRow(const double* r) {
  return {{r[0], r[1], r[2]}, fromEuler({r[3], r[4], r[5]}), {{r[6], r[7], r[8]}, {r[9], r[10], r[11]}}};
}

void writeOdometry(Row row, const State& state) {
  const double sign = state.attitude.w < 0 ? -1 : 1;
  row << state << sign * state.attitude.v << sign * state.attitude.w;
}

void writeGps(Row row, bool fix, double latitude, double longitude, double north, double east) {
  for (const double value : {latitude, longitude, north, east}) row << (fix ? value : kNaN);
  row << fix;
}

void writeDvl(Row row, const DvlGeometry& beams, bool bottomLock, const Vector& velocity, double altitude,
              bool waterLock, const Vector& water) {
  const Vector unknown{kNaN, kNaN, kNaN}, bottom = bottomLock ? velocity : unknown;
  row << bottom << (bottomLock ? altitude : kNaN);
  for (const Vector& beam : beams.direction) row << dot(bottom, beam);
  row << bottomLock << (waterLock ? water : unknown);
}

}  // namespace sfpy
