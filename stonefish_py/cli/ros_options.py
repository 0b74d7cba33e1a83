"""The options of the commands that speak ROS 2."""

import argparse


def add_axes_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--enu",
        action="store_true",
        help="messages are in REP-103's east-north-up and forward-left-up (default: Stonefish's NED)",
    )


def add_ros_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help="the rest of the line goes to ROS 2, such as -r __ns:=/boat",
    )


def ros_arguments(arguments: argparse.Namespace) -> list[str]:
    return ["--ros-args", *arguments.ros_args]
