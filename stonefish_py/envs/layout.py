"""The names of the numbers that plugins/tasks/ writes, in its order."""

from collections.abc import Sequence

HISTORY_AGES = (1, 3, 5, 7, 9)
REWARD_TERMS = ("position", "heading", "progress", "lost", "action_rate", "action_acceleration")
SCORES = (*(f"reward/{term}" for term in REWARD_TERMS), "position_error", "heading_error", "speed")
PRIVILEGED = ("drag_x", "drag_y", "wind_force_x", "wind_force_y", "wind_sin", "wind_cos")
_GOALS = {
    "station-keeping": ("distance", "error_x", "error_y"),
    "path-following": (*(f"waypoint{i}_{axis}" for i in range(3) for axis in "xy"), "cross_track"),
}


def observation_names(task: str, thrusters: Sequence[str]) -> tuple[str, ...]:
    history = (f"{thruster}[t-{age}]" for age in HISTORY_AGES for thruster in thrusters)
    return ("u", "v", "r", "accel_x", "accel_y", *history, *_GOALS[task], "heading_sin", "heading_cos")
