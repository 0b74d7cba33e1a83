"""Train a boat to keep station or follow paths, and export the policy."""

import argparse
import shlex
from pathlib import Path

from stonefish_py.cli.common import (
    Result,
    add_loading_arguments,
    add_output_arguments,
    add_settings_arguments,
    apply_settings,
    load_options,
    progress_bar,
    refuse_or_say,
    say,
)
from stonefish_py.envs import TASK_IDS
from stonefish_py.errors import require_extra
from stonefish_py.simulation.arguments import checked_seed, thread_count
from stonefish_py.training.recipes import RECIPES, Recipe, find_recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", choices=TASK_IDS, help=" or ".join(TASK_IDS))
    add_output_arguments(parser)
    parser.add_argument(
        "--recipe",
        choices=RECIPES,
        default="quick",
        help="quick takes minutes, and paper up to half an hour (default: quick)",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    parser.add_argument(
        "--resume", action="store_true", help="accept a finished run in DIR; an unfinished one always goes on"
    )
    parser.add_argument(
        "--device", choices=("auto", "cpu", "cuda"), default="auto", help="default: CUDA if it is there"
    )
    parser.add_argument(
        "--threads", metavar="N", type=int, default=1, help="of the physics and of PyTorch (default: 1)"
    )
    parser.add_argument(
        "--vessel", metavar="SCN", default="blueboat", help="the boat's scenario (default: blueboat)"
    )
    parser.add_argument("--robot", metavar="NAME", help="the boat, if SCN holds several")
    add_settings_arguments(parser, "reward.heading=2 or ppo.iterations=500")
    add_loading_arguments(parser)


def _command(arguments: argparse.Namespace) -> str:
    """What made the policy, with files named but not placed."""
    words = [
        "stonefish-py",
        "train",
        arguments.task,
        "--recipe",
        arguments.recipe,
        "--seed",
        str(arguments.seed),
    ]
    words += ["--vessel", Path(arguments.vessel).name] if arguments.vessel != "blueboat" else []
    words += ["--config", arguments.config.name] if arguments.config else []
    return shlex.join(
        words + [word for name, value in arguments.set for word in ("--set", f"{name}={value}")]
    )


def recipe_of(arguments: argparse.Namespace) -> Recipe:
    return apply_settings(find_recipe(arguments.task, arguments.recipe), arguments)


def execute(arguments: argparse.Namespace) -> Result:
    from stonefish_py.envs.boat import BoatVectorEnv

    recipe = recipe_of(arguments)
    seed, threads = checked_seed(arguments.seed), thread_count(arguments.threads)
    environments = BoatVectorEnv(
        arguments.task,
        recipe.ppo.environments,
        vessel=arguments.vessel,
        robot=arguments.robot,
        threads=threads,
        autoreset_mode="SameStep",
        **load_options(arguments),
        **recipe.task_settings(),
    )
    refuse_or_say(environments.notices, arguments.strict)
    require_extra("train", "training", "torch", "skrl", "onnx", "tensorboard")
    import torch

    from stonefish_py.training.train import LOGS, Training, choose_device

    torch.set_num_threads(threads)
    training = Training(
        environments, recipe, seed, choose_device(arguments.device), arguments.out, _command(arguments)
    )
    training.open(arguments.force, arguments.resume)
    if resumed := training.manifest["iteration"]:
        say(f"Resuming after iteration {resumed} of {recipe.ppo.iterations}.")
    with progress_bar(arguments.task, recipe.ppo.iterations, "iterations", resumed) as progress:
        policy = training.run(
            lambda iteration, means: progress(
                iteration, f"reward {means['reward/total']:.2f}, error {means['position_error']:.2f} m"
            )
        )
    summary = {key: training.manifest[key] for key in ("device", "iteration", "seconds")}
    text = (
        f"Trained for {summary['seconds']:.0f} s on the {summary['device'].upper()}.\nPolicy: {policy}\n"
        f"Curves: tensorboard --logdir {shlex.quote(str(arguments.out / LOGS))}\n"
        f"Next:   stonefish-py evaluate {shlex.quote(str(policy))}"
    )
    return Result({"policy": str(policy), "task": arguments.task, "resumed_from": resumed, **summary}, text)
