"""Apply the deep-sea optics to a colour and a depth topic, and publish the result."""

import argparse

from stonefish_py.cli.common import Result, nonnegative
from stonefish_py.cli.optics_options import add_optics_arguments, optics_settings
from stonefish_py.cli.ros_options import add_ros_arguments, ros_arguments
from stonefish_py.optics import Optics
from stonefish_py.ros.optics_node import OpticsNode, Settings
from stonefish_py.ros.runtime import ros_node
from stonefish_py.scenario.camera_info import read_calibration


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("colour", metavar="COLOUR", help="the topic of the colour images")
    parser.add_argument("depth", metavar="DEPTH", help="the topic of their depth maps")
    parser.add_argument("--output", metavar="TOPIC", help="default: COLOUR_underwater")
    parser.add_argument(
        "--info",
        metavar="TOPIC",
        help="the calibration (default: the camera_info beside COLOUR, unless an option gives one)",
    )
    parser.add_argument(
        "--slop",
        metavar="S",
        type=nonnegative,
        default=0.02,
        help="how far apart a pair's stamps may be (default: 0.02)",
    )
    add_optics_arguments(parser)
    add_ros_arguments(parser)


def execute(arguments: argparse.Namespace) -> Result:
    optics = optics_settings(arguments)
    known = read_calibration(optics["camera_info"]) if "camera_info" in optics else None
    Optics(*((known.width, known.height) if known else (4, 3)), **optics)  # so that a bad setting fails now
    folder, slash, _ = arguments.colour.rpartition("/")
    info = arguments.info or (
        None if optics.keys() & {"fov", "camera_info", "lens"} else f"{folder}{slash}camera_info"
    )
    output = arguments.output or f"{arguments.colour}_underwater"
    settings = Settings(
        arguments.colour,
        arguments.depth,
        output,
        info,
        arguments.slop,
        arguments.depth_scale,
        arguments.tinted,
        optics,
    )
    with ros_node("optics", ros_arguments(arguments)) as node:
        converter = OpticsNode(node, settings)
        node.say(f"ready. Out: {node.resolve(output)}.")
        converter.run()
    return Result({"frames": converter.frames}, f"Published {converter.frames} images.")
