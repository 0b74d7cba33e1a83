"""ros2 launch stonefish_py simulator.launch.py scenario:=world.scn options:='--enu --speed 2'"""

import shlex

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription


def simulator(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    arguments = ["ros", given["scenario"], *shlex.split(given["options"])]
    return [
        Node(
            package="stonefish_py",
            executable="stonefish-py",
            arguments=arguments,
            output="screen",
            on_exit=Shutdown(),
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "scenario", default_value="blueboat", description="a .scn file or a shipped scenario"
            ),
            DeclareLaunchArgument("options", default_value="", description="those of `stonefish-py ros`"),
            OpaqueFunction(function=simulator),
        ]
    )
