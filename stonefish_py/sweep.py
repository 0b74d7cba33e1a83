"""Runs a command over a grid of settings, each cell in a process and a folder of its own."""

import hashlib
import itertools
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stonefish_py.errors import InputError, require_extra
from stonefish_py.files import FileNames, write_atomically, write_json

FORMAT_VERSION = 1
RESULT = "cell.json"
MAX_CELLS = 100_000
_CHILD = (
    "import os, sys, threading; from stonefish_py.cli import main; "
    "threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start(); "
    "sys.exit(main(sys.argv[1:]))"
)
"""Runs a command, and ends as soon as its parent has gone."""
Outcome = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    values: dict[str, str]
    arguments: tuple[str, ...]

    @property
    def name(self) -> str:
        """The same in any grid that holds this cell."""
        pairs = sorted(self.values.items())
        label = FileNames().claim(",".join(f"{name}={value}" for name, value in pairs))
        return f"{label}-{hashlib.sha256(json.dumps(pairs).encode()).hexdigest()[:6]}"

    def finished(self, out: Path) -> Outcome | None:
        try:
            stored = json.loads((out / self.name / RESULT).read_bytes())
            return {"result": stored["result"]}
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def finish(self, out: Path, outcome: Outcome) -> None:
        if "result" in outcome:
            write_json(
                out / self.name / RESULT, {"format_version": FORMAT_VERSION, "values": self.values, **outcome}
            )


def cells_of(command: Sequence[str], grid: Mapping[str, Sequence[str]], options: set[str]) -> list[Cell]:
    """A name among the command's `options` is given as that option, and any other through --set."""
    cells = []
    for row in itertools.islice(itertools.product(*grid.values()), MAX_CELLS + 1):
        values, words = dict(zip(grid, row, strict=True)), list(command)
        for name, value in values.items():
            flag = "--" + name.replace("_", "-")
            words.append(f"{flag}={value}" if flag in options else f"--set={name}={value}")
        cells.append(Cell(values, tuple(words)))
    if len(cells) > MAX_CELLS:
        raise InputError(f"the grid has more than {MAX_CELLS:,} cells.")
    return cells


def _call(arguments: Sequence[str], where: str | None, stop: int | None) -> Outcome:
    """The child ends when the other end of its standard input closes."""
    ends = os.pipe() if stop is None else ()
    single = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    try:
        done = subprocess.run(
            [sys.executable, "-c", _CHILD, *arguments, "--json"],
            stdin=ends[0] if ends else stop,
            capture_output=True,
            cwd=where,
            env=single | dict(os.environ),
            start_new_session=True,
        )
    finally:
        for end in ends:
            os.close(end)
    if not done.returncode:
        return {"result": json.loads(done.stdout)}
    said = done.stderr.decode(errors="replace").strip().splitlines()
    return {
        "error": said[-1].rpartition("error: ")[2] if said else f"exit status {done.returncode}",
        "status": done.returncode,
    }


def run_cell(
    arguments: Sequence[str], folder: Path, where: str | None = None, stop: int | None = None
) -> Outcome:
    """Training goes on from its checkpoint, and is followed by `evaluate`."""
    training = arguments[0] == "train"
    outcome = _call([*arguments, f"--out={folder}", "--resume" if training else "--force"], where, stop)
    if not training or "error" in outcome:
        return outcome
    scored = _call(["evaluate", str(folder), f"--out={folder / 'evaluation'}", "--force"], where, stop)
    return scored if "error" in scored else {"result": scored["result"] | outcome["result"]}


def run_locally(cells: Sequence[Cell], out: Path, jobs: int) -> Generator[tuple[Cell, Outcome], None, None]:
    stop, running = os.pipe()
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {
            pool.submit(run_cell, cell.arguments, out.resolve() / cell.name, None, stop): cell
            for cell in cells
        }
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        os.close(running)
        pool.shutdown(cancel_futures=True)
        os.close(stop)


def _run_on_node(arguments: Sequence[str], where: str, home: str) -> tuple[Outcome, dict[str, bytes]]:
    """Works in a folder of the node's own, and hands back what was written."""
    import ray

    folder = Path(tempfile.mkdtemp(prefix="stonefish-py-"))
    try:
        outcome = run_cell(arguments, folder, where if Path(where).is_dir() else None)
        files = {
            str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()
        }
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    moved = json.dumps(outcome).replace(json.dumps(str(folder))[1:-1], json.dumps(home)[1:-1])
    return json.loads(moved) | {"node": ray.get_runtime_context().get_node_id()}, files


def _require_listener(address: str) -> None:
    """Ray itself would retry for many minutes."""
    import socket

    host, _, port = address.rpartition("://")[2].rpartition(":")
    if address == "auto":
        return
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, ValueError, OverflowError):
        raise InputError(f"no Ray cluster answers at {address}. Give its HOST:PORT, or auto.") from None


def run_on_ray(cells: Sequence[Cell], out: Path, address: str) -> Generator[tuple[Cell, Outcome], None, None]:
    require_extra("ray", "--ray", "ray")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    _require_listener(address)
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(
            f"the Ray cluster at {address} cannot be used: {str(error).splitlines()[0]}"
        ) from None
    try:
        remote = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(_run_on_node)
        waiting = {
            remote.remote(cell.arguments, str(Path.cwd()), str(out.resolve() / cell.name)): cell
            for cell in cells
        }
        while waiting:
            cell = waiting.pop(ready := ray.wait(list(waiting))[0][0])
            try:
                outcome, files = ray.get(ready)
            except ray.exceptions.RayError as error:
                outcome, files = {"error": str(error).strip().splitlines()[-1], "status": 1}, {}
            for name, content in files.items():
                (path := out / cell.name / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, content)
            yield cell, outcome
    finally:
        ray.shutdown()
