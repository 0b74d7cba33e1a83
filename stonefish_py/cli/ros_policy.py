"""Steer a boat over ROS 2 with a trained policy: odometry, an IMU and a goal in, thrust out."""

import argparse
import math
from pathlib import Path

import numpy as np

from stonefish_py.cli.common import Result, number_list, positive, say_notices
from stonefish_py.cli.ros_options import add_axes_argument, add_ros_arguments, ros_arguments
from stonefish_py.errors import InputError
from stonefish_py.logs.pwm import read_thrust_table
from stonefish_py.ros.policy_node import PolicyNode, Settings
from stonefish_py.ros.runtime import ros_node
from stonefish_py.ros.topics import SUBSCRIBER, default_topic
from stonefish_py.scenario.xml_text import read_scenario_xml
from stonefish_py.training.pilot import Pilot
from stonefish_py.training.policy import Policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "policy",
        metavar="POLICY",
        help="an ONNX file from train, its folder, or station-keeping or path-following",
    )
    topics = parser.add_argument_group(
        "topics", "ROBOT is the name of the boat that the policy was trained on."
    )
    for name, text in (
        ("odometry", "nav_msgs/Odometry (default: /ROBOT/odometry)"),
        ("imu", "sensor_msgs/Imu (default: /ROBOT/imu)"),
        ("goal", "geometry_msgs/PoseStamped or nav_msgs/Path, by the task (default: goal_pose or path)"),
        ("thrust", "newtons, as std_msgs/Float64MultiArray (default: /ROBOT/thrusters)"),
        ("pwm", "also publish microseconds here, as std_msgs/UInt16MultiArray"),
    ):
        topics.add_argument(f"--{name}", metavar="TOPIC", help=text)
    parser.add_argument(
        "--thrust-table",
        metavar="CSV",
        type=Path,
        help="pulse widths against thrust, for --pwm (default: the M200's)",
    )
    parser.add_argument(
        "--hold",
        metavar="NORTH,EAST,DEG",
        type=number_list,
        help="a goal to keep station at until another comes",
    )
    parser.add_argument(
        "--watchdog",
        metavar="S",
        type=positive,
        default=0.5,
        help="real seconds without input after which thrust is zero (default: 0.5)",
    )
    add_axes_argument(parser)
    add_ros_arguments(parser)


def _settings(arguments: argparse.Namespace, policy: Policy) -> Settings:
    with policy.vessel() as path:
        robot = read_scenario_xml(path).optional("robot")
    if arguments.thrust_table and not arguments.pwm:
        raise InputError("--thrust-table is for the pulse widths. Name their topic with --pwm.")
    table = read_thrust_table(arguments.thrust_table)
    limits = np.array(policy.thrust_limits)[:, :2]
    if arguments.pwm and (limits.min() < table.thrusts.min() or limits.max() > table.thrusts.max()):
        say_notices(
            [f"the policy asks for {limits.min():g} to {limits.max():g} N, beyond the thrust table's ends."]
        )
    return Settings(
        arguments.odometry or default_topic(robot.name, "odometry"),
        arguments.imu or default_topic(robot.name, "imu"),
        arguments.goal or ("path" if policy.task == "path-following" else "goal_pose"),
        arguments.thrust
        or robot.optional(SUBSCRIBER).attrs.get("thrusters")
        or default_topic(robot.name, "thrusters"),
        arguments.pwm,
        table,
        arguments.watchdog,
        arguments.enu,
    )


def execute(arguments: argparse.Namespace) -> Result:
    pilot = Pilot(policy := Policy(arguments.policy))
    settings = _settings(arguments, policy)
    if arguments.hold is not None:
        if len(arguments.hold) != 3 or policy.task != "station-keeping":
            raise InputError("--hold takes NORTH,EAST,DEG, and is for a station-keeping policy.")
        pilot.hold(*arguments.hold[:2], math.radians(arguments.hold[2]))  # type: ignore[call-arg]
    with ros_node("policy", ros_arguments(arguments)) as node:
        steering = PolicyNode(node, pilot, settings)
        inputs = ", ".join(map(node.resolve, (settings.odometry, settings.imu, settings.goal)))
        node.say(
            f"ready for {policy.task} at {policy.settings.rate:g} Hz. In: {inputs}. Out: "
            f"{node.resolve(settings.thrust)} ({', '.join(policy.thrusters)})."
        )
        steering.run()
    return Result(
        {"task": policy.task, "decisions": steering.decisions},
        f"Made {steering.decisions} decisions, and left the thrust at zero.",
    )
