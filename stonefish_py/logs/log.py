"""The one reader of users' logs: any format in, named quantities in SI units out. See docs/logs.md."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from stonefish_py.errors import InputError, unknown
from stonefish_py.files import Floats
from stonefish_py.logs.a50 import read_a50
from stonefish_py.logs.ardupilot import is_ardupilot, read_ardupilot
from stonefish_py.logs.bags import is_bag, read_bag
from stonefish_py.logs.clock import Sampling, put_in_order, rescale_to_rate, sampling, unstated_unit
from stonefish_py.logs.quantities import GROUPS, QUANTITIES, recognise
from stonefish_py.tables.table import Column, Table, open_text, read_table
from stonefish_py.tables.units import UNITS, factor


@dataclass(frozen=True)
class LogOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column of each quantity, optionally followed by a colon and its unit."""
    units: Mapping[str, str] = field(default_factory=dict)
    """By quantity or group."""
    topic: str | None = None
    rate: float | None = None
    """Samples a second. Time stamps then only show gaps and repeats."""


def parse_map(text: str) -> dict[str, str]:
    """From "name=value,name=value". A value may hold commas."""
    pairs = [item.partition("=") for item in re.split(r",(?=\s*\w+\s*=)", text.strip().rstrip(",")) if item]
    if wrong := next((name for name, equals, value in pairs if not equals or not value.strip()), None):
        raise InputError(f'"{wrong}" is not of the form NAME=VALUE.')
    return {name.strip(): value.strip() for name, _, value in pairs}


@dataclass
class Channel:
    column: Column
    quantity: str | None = None
    unit: str = ""
    si: bool = False
    """Whether the values are known to be in the quantity's SI unit. Otherwise they are as the file has them.
    """

    @property
    def name(self) -> str:
        return self.column.name


@dataclass
class Log:
    path: Path
    table: Table
    channels: list[Channel]
    """Every column that was read, but for the time."""
    time: Floats | None
    sampling: Sampling | None

    @property
    def notices(self) -> list[str]:
        return self.table.notices

    def find(self, quantity: str) -> Channel | None:
        return next((channel for channel in self.channels if channel.quantity == quantity), None)

    def has(self, group: str) -> bool:
        return all(map(self.find, GROUPS[group]))

    def values(self, quantity: str, any_unit: bool = False) -> Floats:
        """In SI units, or an error that says what option is needed."""
        if not (channel := self.find(quantity)):
            names = ", ".join(other.name for other in self.channels[:30] if other.name)
            raise InputError(
                f"{self.path}: no column holds {quantity}. Name one with --columns {quantity}=COLUMN. "
                f"There are: {names}."
            )
        if not channel.si and not any_unit:
            raise InputError(f"{self.path}: {unit_advice(channel)}")
        return self.table.numbers(channel.column)

    def group(self, group: str, any_unit: bool = False) -> Floats:
        return np.stack([self.values(quantity, any_unit) for quantity in GROUPS[group]], axis=1)

    def times(self) -> Floats:
        if self.time is None:
            raise InputError(
                f"{self.path}: no column holds the time. Give --rate HZ, or --columns time=COLUMN:UNIT."
            )
        return self.time


def unit_advice(channel: Channel) -> str:
    quantity = QUANTITIES[channel.quantity or "time"]
    stated = f'is "{channel.unit}", which is no unit of {quantity.group}' if channel.unit else "is not stated"
    return f"the unit of {channel.name} {stated}. Give it as in --units {quantity.group}={quantity.si}."


def _identify(columns: list[Column], options: LogOptions, where: str) -> dict[int, tuple[str, str | None]]:
    """By column index, its quantity and its unit if anything states one."""
    found: dict[int, tuple[str, str | None]] = {}
    for quantity, text in options.columns.items():
        if quantity not in QUANTITIES:
            raise InputError(f"--columns has the {unknown('quantity', quantity, QUANTITIES)}")
        name, _, unit = text.rpartition(":")
        readings = ((text, None), (name, unit))
        matches = [
            (i, u)
            for n, u in readings
            for i, c in enumerate(columns)
            if n and n.casefold() in (c.title.casefold(), c.name.casefold())
        ]
        if not matches:
            raise InputError(
                f"{where}: {unknown('column', name or text, [column.name for column in columns])}"
            )
        index, given = matches[0]
        implied = recognise(columns[index].name)
        found[index] = (
            quantity,
            given or columns[index].unit or (implied[1] if implied and implied[0] == quantity else None),
        )
    known = [
        (i, *match)
        for i, column in enumerate(columns)
        if i not in found and (match := recognise(column.name))
    ]
    for index, quantity, implied_unit in sorted(known, key=lambda item: columns[item[0]].name != item[1]):
        if all(quantity != taken for taken, _ in found.values()):
            found[index] = quantity, columns[index].unit or implied_unit
    return found


def _stated_unit(quantity: str, options: LogOptions) -> str | None:
    return options.units.get(quantity) or options.units.get(QUANTITIES[quantity].group)


def _channel(table: Table, column: Column, quantity: str, unit: str | None, options: LogOptions) -> Channel:
    si = QUANTITIES[quantity].si
    chosen = _stated_unit(quantity, options)
    told = chosen or (unit if unit and options.columns.get(quantity, "").endswith(f":{unit}") else None)
    unit = chosen or unit or (unstated_unit(table, column) if quantity == "time" else None)
    size = 1.0 if not si else factor(unit, si) if unit else None
    if size is None and (told or quantity == "time"):
        raise InputError(f"{table.file}: {column.name} has the {unknown('unit', unit or '', UNITS[si])}")
    if (
        QUANTITIES[quantity].group == "attitude"
        and not told
        and not column.unit
        and size == 1
        and (np.abs(column.values) > 7).any()
    ):
        size = unit = None  # beyond a full turn: degrees, or radians that were never wrapped
    if size is None:
        return Channel(column, quantity, unit or "")
    column.values *= size
    return Channel(column, quantity, si, si=True)


def _read_table(path: Path, options: LogOptions, groups: tuple[str, ...], only: bool) -> Table:
    def identified(titles: list[str]) -> dict[int, tuple[str, str | None]]:
        return _identify([Column(title, np.empty(0)) for title in titles], options, str(path))

    def suits(titles: list[str]) -> bool:
        try:
            return any(QUANTITIES[quantity].group == groups[0] for quantity, _ in identified(titles).values())
        except InputError:
            return False

    def keep(titles: list[str]) -> list[int]:
        found = {
            i: (q, unit)
            for i, (q, unit) in identified(titles).items()
            if QUANTITIES[q].group in ("time", *groups)
        }
        told = any(q != "time" and (unit or _stated_unit(q, options)) for q, unit in found.values())
        return sorted(found) if only and told else list(range(len(titles)))

    if is_ardupilot(path):
        return read_ardupilot(path)
    if is_bag(path):
        return read_bag(path, options.topic, suits, keep)
    try:
        with open_text(path) as text:
            json_lines = re.search(r'^[\s\[]*\{\s*"', text.read(4096), re.MULTILINE) is not None
    except (OSError, EOFError, zlib.error):
        json_lines = False  # the table reader meets the same fault, and reports it
    return read_a50(path) if json_lines else read_table(path, keep)


def _report_gaps(table: Table, time: Floats, found: Sampling) -> None:
    if len(found.gaps):
        lengths = time[found.gaps + 1] - time[found.gaps]
        line = table.lines[found.gaps[lengths.argmax()] + 1]
        table.notices.append(
            f"{table.file}:{line}: the time has {len(lengths)} gap(s), {lengths.sum():.6g} s in all. The "
            f"longest, {lengths.max():.6g} s, ends here."
        )
    if found.uneven:
        table.notices.append(
            f"{table.file}: the time stamps are uneven, around a mean interval of {found.interval:.6g} s."
        )


def read_log(path: Path, options: LogOptions, groups: tuple[str, ...], only: bool = False) -> Log:
    """`groups` says what is wanted; other columns keep their own units. In a bag, the first picks the topic.

    With `only`, a log that has those quantities in known units is read for them alone, which saves memory.
    """
    for name in options.units:
        if name not in QUANTITIES and name not in GROUPS:
            raise InputError(f"--units has the {unknown('quantity', name, {**GROUPS, **QUANTITIES})}")
    table = _read_table(path, options, groups, only)
    found = _identify(table.columns, options, str(path))
    clock, channels = None, []
    for index, column in enumerate(table.columns):
        quantity, unit = found.get(index, (None, None))
        if quantity is None or QUANTITIES[quantity].group not in ("time", *groups):
            channels.append(Channel(column, None, column.unit))
        elif quantity != "time":
            channels.append(_channel(table, column, quantity, unit, options))
        elif options.rate is None:
            clock = _channel(table, column, quantity, unit, options).column
        elif rescale_to_rate(
            table,
            column,
            options.rate,
            factor(_stated_unit("time", options) or unit or "s" * column.dated, "s"),
        ):
            clock = column
        elif column.name.lower() == "t":  # a temperature, perhaps
            channels.append(Channel(column, None, column.unit))
    if clock is not None:
        put_in_order(table, clock)
    elif options.rate is not None:
        clock = Column("time", np.arange(len(table.lines)) / options.rate)
    else:
        return Log(path, table, channels, None, None)
    _report_gaps(table, clock.values, spacing := sampling(clock.values))
    return Log(path, table, channels, clock.values, spacing)
