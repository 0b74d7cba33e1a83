"""Gymnasium environments. Importing `stonefish_py` registers them."""

import gymnasium

TASK_IDS = {
    "station-keeping": "stonefish_py/BlueBoatStationKeeping-v0",
    "path-following": "stonefish_py/BlueBoatPathFollowing-v0",
}


def register() -> None:
    entries = [(name, "boat:Boat", {"task": task}) for task, name in TASK_IDS.items()]
    for name, stem, keywords in [*entries, ("stonefish_py/Scenario-v0", "scenario:Scenario", {})]:
        if name not in gymnasium.registry:
            gymnasium.register(
                name,
                f"{__name__}.{stem}Env",
                vector_entry_point=f"{__name__}.{stem}VectorEnv",
                kwargs=keywords,
            )
