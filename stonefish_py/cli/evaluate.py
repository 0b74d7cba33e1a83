"""Score a policy on fixed episodes, beside a classical controller."""

import argparse
import contextlib
from typing import Any

from stonefish_py.cli.common import (
    Result,
    add_loading_arguments,
    add_output_arguments,
    add_settings_arguments,
    apply_settings,
    format_table,
    load_options,
    progress_bar,
    refuse_or_say,
)
from stonefish_py.envs.boat import BoatVectorEnv
from stonefish_py.files import claim_folder, write_json
from stonefish_py.settings import changed, flat
from stonefish_py.simulation.arguments import checked_seed, usable_cores, whole
from stonefish_py.simulation.engines import ENGINES, choose_engine
from stonefish_py.training import classical
from stonefish_py.training.evaluate import CONDITIONS, Trial, in_conditions, run_trial, score
from stonefish_py.training.policy import Policy

FORMAT_VERSION = 1
_FILES = {"report": "evaluation.json", "plot": "tracks.png", "animation": "episode.gif"}
_ROWS = {
    "position_rmse": ("Position RMSE (m)", 1, 3),
    "heading_mae_deg": ("Heading MAE (degrees)", 1, 1),
    "mean_speed": ("Mean speed (m/s)", 1, 2),
    "lost_fraction": ("Lost (%)", 100, 1),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "policy",
        metavar="POLICY",
        help="an ONNX file or folder from `train`, or station-keeping or path-following for a shipped one",
    )
    parser.add_argument(
        "--conditions",
        choices=CONDITIONS,
        default="training",
        help="river adds a current of up to 0.3 m/s and 20%% parameter error (default: training)",
    )
    parser.add_argument("--episodes", metavar="N", type=int, default=256, help="default: 256")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="of the episodes (default: 0)")
    parser.add_argument("--engine", choices=ENGINES, default="embedded", help="default: embedded")
    add_output_arguments(parser, required=False)
    parser.add_argument("--vessel", metavar="SCN", help="another boat than the one that it was trained on")
    parser.add_argument("--robot", metavar="NAME", help="the boat, if SCN holds several")
    add_settings_arguments(parser, "waves.scale=0")
    add_loading_arguments(parser)


def _table(task: str, scores: dict[str, dict[str, Any]]) -> str:
    def cell(found: dict[str, Any], key: str) -> str:
        _, unit, digits = _ROWS[key]
        ends = " to ".join(f"{unit * end:.{digits}f}" for end in found["intervals"][key] or ())
        return f"{unit * found[key]:.{digits}f}" + (f" ({ends})" if ends else "")

    follows = task == "path-following"
    return format_table(
        ["With 95% intervals", *scores],
        [
            [
                label.replace("Position", "Cross-track") if follows else label,
                *(cell(found, key) for found in scores.values()),
            ]
            for key, (label, _, _) in _ROWS.items()
            if follows or key != "mean_speed"
        ],
    )


def _write_pictures(
    trials: dict[str, Trial], environments: BoatVectorEnv, title: str, arguments: argparse.Namespace
) -> None:
    from stonefish_py.envs.drawing import Chart
    from stonefish_py.training.pictures import animate, plot_tracks

    reach = environments.settings.lost_distance
    plot_tracks(trials, reach, title, arguments.out / _FILES["plot"])
    animate(trials, Chart(environments._vessel.vehicle, reach), arguments.out / _FILES["animation"])


def execute(arguments: argparse.Namespace) -> Result:
    episodes, seed = whole(arguments.episodes, "--episodes", 1, 1_000_000), checked_seed(arguments.seed)
    policy, arguments.engine = Policy(arguments.policy), choose_engine(arguments.engine)
    settings = apply_settings(in_conditions(policy.settings, arguments.conditions), arguments)
    size = min(episodes, 1024 if arguments.engine == "embedded" else 2 * usable_cores())
    runs: dict[str, Any] = {
        "Policy": (settings, lambda _: policy),
        "Classical": (changed(settings, {"rate": classical.RATE}), classical.Classical),
    }
    trials: dict[str, Trial] = {}
    for name, (own, controller_for) in runs.items():
        with contextlib.nullcontext(arguments.vessel) if arguments.vessel else policy.vessel() as vessel:
            environments = BoatVectorEnv(
                policy.task,
                size,
                vessel=vessel,
                robot=arguments.robot,
                engine=arguments.engine,
                curriculum=False,
                autoreset_mode="Disabled",
                thrust_limits=policy.thrust_limits,
                **load_options(arguments),
                **vars(own),
            )
        with contextlib.closing(environments):
            if not trials:
                refuse_or_say(environments.notices, arguments.strict)
                if arguments.out:
                    claim_folder(arguments.out, arguments.force)
            with progress_bar(name, episodes, "episodes") as progress:
                trials[name] = run_trial(environments, controller_for, episodes, seed, progress)

    scores = {name: score(trial) for name, trial in trials.items()}
    title = (
        f"{policy.task}: {episodes} episodes in {arguments.conditions} conditions, on the "
        f"{arguments.engine} engine"
    )
    data = {
        "policy": str(policy.path),
        "task": policy.task,
        "conditions": arguments.conditions,
        "engine": arguments.engine,
        "episodes": episodes,
        "seed": seed,
        **scores["Policy"],
        "classical": scores["Classical"],
    }
    text = f"{title}\n{_table(policy.task, scores)}\n"
    if not arguments.out:
        return Result(data, text + "Add --out DIR for a track plot and an animation.")
    write_json(
        arguments.out / _FILES["report"],
        {"format_version": FORMAT_VERSION, **data, "settings": flat(settings)},
    )
    _write_pictures(trials, environments, title, arguments)
    files = {key: str(arguments.out / name) for key, name in _FILES.items()}
    return Result(data | files, text + f"Plot:      {files['plot']}\nAnimation: {files['animation']}")
