"""The command table of a run: a `time` column and one for each actuator. A value holds until the next."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stonefish_py.errors import InputError, unknown
from stonefish_py.files import Floats
from stonefish_py.simulation.simulation import Simulation
from stonefish_py.tables.table import Column, Table, read_table
from stonefish_py.tables.units import SECONDS, factor


@dataclass(frozen=True)
class Commands:
    times: Floats
    columns: dict[str, Floats]
    """NaN leaves a command as it was."""
    notices: list[str]

    def row(self, index: int) -> dict[str, float]:
        return {name: values[index] for name, values in self.columns.items() if not np.isnan(values[index])}


NO_COMMANDS = Commands(np.empty(0), {}, [])


def _times(table: Table, column: Column, header: str) -> Floats:
    if not (size := factor(column.unit or "s", "s")):
        raise InputError(f"{header}: {unknown('unit of time', column.unit, SECONDS)}")
    times = table.numbers(column) * size
    if column.dated and times[0] > 1e8:
        times = times - times[0]  # dates count from the first row
    for wrong, cause in (
        (~np.isfinite(times), "has no time"),
        (np.diff(times, prepend=times[0]) < 0, "is earlier than the one before it"),
    ):
        if wrong.any():
            raise InputError(f"{table.file}:{table.lines[wrong.argmax()]}: this row {cause}.")
    return times


def _actuator_name(column: Column, simulation: Simulation, header: str) -> tuple[str, tuple[int, int]]:
    """The title, or failing that the title without a unit, and the input that it stands for."""
    for name in (column.title, column.name):
        try:
            return name, simulation._input(name)
        except InputError as error:
            cause = error
    raise InputError(f"{header}: {cause}")


def read_commands(path: Path, simulation: Simulation) -> Commands:
    table = read_table(path)
    header = f"{path}:{table.header_line or 1}"
    clock = next((column for column in table.columns if column.name.lower() == "time"), None)
    if clock is None:
        raise InputError(
            f'{header}: a command table needs a header with a "time" column, then Robot/Actuator for '
            "each actuator."
        )
    if not table.lines:
        raise InputError(f"{header}: the table has no rows.")
    columns, taken = {}, set()
    for column in table.columns:
        if column is clock or (
            not column.title and column is table.columns[0]
        ):  # an unnamed first column is an index
            continue
        if (
            column.fault
            and np.isnan(column.values).all()
            and "/" not in column.title
            and simulation._actuators.find(column.name) is None
        ):
            table.notices.append(f'{header}: the column "{column.title}" holds only text, and is ignored.')
            continue
        name, target = _actuator_name(column, simulation, header)
        if target in taken:
            raise InputError(f'{header}: there are two columns for "{name}".')
        taken.add(target)
        columns[name] = table.numbers(column)
        if (endless := np.isinf(columns[name])).any():
            raise InputError(f"{path}:{table.lines[endless.argmax()]}: the command of {name} is not finite.")
    return Commands(_times(table, clock, header), columns, table.notices)
