"""Run train, sysid or drift over a grid of seeds and settings, here or on a Ray cluster."""

import argparse
import contextlib
import csv
import io
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from stonefish_py import sweep
from stonefish_py.cli import drift, sysid, train
from stonefish_py.cli.common import Result, add_output_arguments, assignment, format_table, progress_bar, say
from stonefish_py.errors import InputError, SimulationError, unknown
from stonefish_py.files import claim_folder, read_bytes, write_atomically, write_json
from stonefish_py.simulation.arguments import usable_cores, whole

_COMMANDS = {"train": train, "sysid": sysid, "drift": drift}
_MANIFEST, _TABLE = "sweep.json", "results.csv"
_SHOWN = ("position_rmse", "heading_mae_deg", "lost_fraction", "drift_rate", "final_error")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --out DIR --grid NAME=A,B,... [options] -- COMMAND ..."
    add_output_arguments(parser)
    parser.add_argument(
        "--grid",
        metavar="NAME=A,B,...",
        type=assignment,
        action="append",
        required=True,
        help=(
            "an option of the command or one of its settings, with its values; 0..4 is a range, and "
            "; parts values that hold commas"
        ),
    )
    parser.add_argument("--jobs", metavar="N", type=int, help="cells at a time (default: one for each core)")
    parser.add_argument("--ray", metavar="ADDRESS", help="a Ray cluster's HOST:PORT, or auto")
    parser.add_argument(
        "words", metavar="COMMAND", nargs="+", help="train, sysid or drift with its arguments, but no --out"
    )


def _values(name: str, text: str) -> list[str]:
    values: list[str] = []
    for item in filter(None, map(str.strip, text.split(";" if ";" in text else ","))):
        ends = re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", item)
        values += map(str, range(int(ends[1]), int(ends[2]) + 1)[: sweep.MAX_CELLS + 1]) if ends else [item]
    if not values:
        raise InputError(f"--grid {name} has no values.")
    return list(dict.fromkeys(values))


def _cells(words: list[str], pairs: list[tuple[str, str]]) -> list[sweep.Cell]:
    """Every cell's arguments are checked before any runs."""
    if words[0] not in _COMMANDS:
        raise InputError(f"a sweep cannot run the {unknown('command', words[0], _COMMANDS)}")
    if any(
        word.partition("=")[0] in ("--out", "--force")
        for word in [*words, *(f"--{name}" for name, _ in pairs)]
    ):
        raise InputError("give --out and --force to sweep itself, before the command.")
    if len(grid := {name.strip().lstrip("-"): _values(name, text) for name, text in pairs}) < len(pairs):
        raise InputError("--grid names something twice. List all its values at once.")
    parser = _Parser(prog=words[0], allow_abbrev=False, add_help=False)
    _COMMANDS[words[0]].add_arguments(parser)

    def knows(flag: str) -> bool:
        try:
            return not parser.parse_known_args([*words[1:], "--out=.", f"{flag}=1"])[1]
        except InputError as error:
            return flag in str(error)

    parser.parse_args([*words[1:], "--out=."])
    cells = sweep.cells_of(words, grid, set(filter(knows, ("--" + name.replace("_", "-") for name in grid))))
    for cell in cells:
        parsed = parser.parse_args([*cell.arguments[1:], "--out=."])
        if words[0] == "train":
            train.recipe_of(parsed)
    return cells


def _open(out: Path, words: list[str], force: bool) -> None:
    manifest = {"format_version": sweep.FORMAT_VERSION, "command": words}
    if force or not (out / _MANIFEST).exists():
        claim_folder(out, force)
    else:
        try:
            earlier = json.loads(read_bytes(out / _MANIFEST, 1 << 26))
        except ValueError:
            earlier = None
        if earlier != manifest:
            raise InputError(
                f"{out}: it holds a sweep of another command or format. Choose another folder, or "
                "use --force."
            )
    write_json(out / _MANIFEST, manifest)


def _numbers(value: Any, name: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _numbers(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, int | float) and not isinstance(value, bool) and name != "format_version":
        yield name, value


def _write_table(rows: list[dict[str, Any]], path: Path) -> None:
    def inert(cell: Any) -> Any:
        """A spreadsheet must not take text for a formula."""
        risky = (
            isinstance(cell, str)
            and re.match(r"[=+\-@\t\r]", cell)
            and not re.fullmatch(r"[+-][\d.eE+-]+", cell)
        )
        return f"'{cell}" if risky else cell

    names, text = list(dict.fromkeys(name for row in rows for name in row)), io.StringIO()
    csv.writer(text).writerows(
        [map(inert, names), *([inert(row.get(name, "")) for name in names] for row in rows)]
    )
    write_atomically(path, text.getvalue().encode(errors="replace"))


def execute(arguments: argparse.Namespace) -> Result:
    while "--json" in arguments.words:  # it is the sweep's, wherever it was put
        arguments.words.remove("--json")
        arguments.json = True
    out, cells = arguments.out, _cells(arguments.words, arguments.grid)
    jobs = usable_cores() if arguments.jobs is None else whole(arguments.jobs, "--jobs", 1, 4096)
    _open(out, arguments.words, arguments.force)
    for cell in cells if arguments.force else ():
        shutil.rmtree(out / cell.name, ignore_errors=True)
    outcomes = {cell.name: outcome for cell in cells if (outcome := cell.finished(out))}
    pending, reused = [cell for cell in cells if cell.name not in outcomes], len(outcomes)
    runner = (
        sweep.run_on_ray(pending, out, arguments.ray)
        if arguments.ray and pending
        else sweep.run_locally(pending, out, jobs)
    )
    with progress_bar("Sweep", len(cells), "cells", reused) as progress, contextlib.closing(runner):
        for cell, outcome in runner:
            cell.finish(out, outcome)
            outcomes[cell.name] = outcome
            if "error" in outcome:
                say(f"{cell.name} failed: {outcome['error']}")
            progress(len(outcomes))

    rows = []
    for cell in cells:
        outcome = outcomes[cell.name]
        numbers = {
            name: value for name, value in _numbers(outcome.get("result", {})) if name not in cell.values
        }
        rows.append({**cell.values, "folder": cell.name, "error": outcome.get("error", ""), **numbers})
    _write_table(rows, out / _TABLE)
    if failed := [outcome for outcome in outcomes.values() if "error" in outcome]:
        raise (InputError if all(outcome["status"] == 2 for outcome in failed) else SimulationError)(
            f"{len(failed)} of {len(cells)} cells failed, the first with: {failed[0]['error']} The "
            "rest are in "
            f"{out / _TABLE}, and the same command tries the failed ones again."
        )
    names = list(dict.fromkeys(name for row in rows for name in row))
    shown = [
        *cells[0].values,
        *([n for n in names if n in _SHOWN] or [n for n in names if any(word in n for word in _SHOWN)][:4]),
    ]
    table = format_table(shown, [[row.get(name, "") for name in shown] for row in rows])
    listed = [
        {"values": cell.values, "folder": str(out / cell.name), **outcomes[cell.name]} for cell in cells
    ]
    text = f"{table}\n\n{len(pending)} cell(s) ran, and {reused} had finished before.\nWrote {out / _TABLE}"
    return Result({"table": str(out / _TABLE), "ran": len(pending), "reused": reused, "cells": listed}, text)
