"""A CTD cast: a table, or a Sea-Bird .cnv file, of temperature and salinity against depth or pressure."""

import re
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stonefish_py.errors import InputError, Notices
from stonefish_py.files import Floats
from stonefish_py.tables.table import Column, Table, open_text, read_table
from stonefish_py.tables.units import factor

DEEPEST = 11_500.0
_NAMES = {
    "depth": r"depth(m|metres|meters)?|dep(sm|fm|h)?|z",
    "pressure": r"(sea|ctd)?(pressure|pres|prs)(dbar|db)?|p|pr(dm|m|de)",
    "temperature": r"(sea|water|seawater|ctd|insitu)?(temperature|temp|tmp)(c|degc|k|f)?|t|tv?[012]90c?",
    "salinity": r"(sea|water|seawater|ctd|practical)?(salinity|sal)(psu|ppt|00)?|psal|sp?",
    "conductivity": r"conductivity|cond|cndc|c0m?sc?m",
}
_RANGES = {"temperature": (-3, 40, "degrees Celsius"), "salinity": (0, 42, "on the practical scale")}
_DECIBARS = {"": 1, "dbar": 1, "db": 1, "decibar": 1, "bar": 10, "kpa": 0.1, "mpa": 100, "pa": 1e-4}
_FILLS = (-9.99e-29, -99, -99.9, -99.99, -999, -999.9, -999.99, -9999, 9999, 99999)
_LARGEST_LOOP = 5.0
"""Metres that a ship's heave may lift the instrument during a cast."""


@dataclass(frozen=True)
class Cast:
    depth: Floats
    """Rising."""
    temperature: Floats
    """In situ, in degrees Celsius."""
    salinity: Floats
    """Practical."""


def _read_cnv(path: Path) -> Table:
    with open_text(path) as text:
        lines = text.read().splitlines()
    names = [m[1] for line in lines if (m := re.match(r"# name \d+ = ([^:]+):", line))]
    numbered = [
        (at, line.split()) for at, line in enumerate(lines, 1) if line.strip() and line[0] not in "*#"
    ]
    for at, cells in numbered:
        if len(cells) != len(names) or not all(
            re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", c, re.I) for c in cells
        ):
            raise InputError(f"{path}:{at}: this row is not the {len(names)} numbers that the header names.")
    rows = np.array([cells for _, cells in numbered], dtype=float).reshape(-1, len(names) or 1)
    return Table(str(path), list(map(Column, names, rows.T)), array("I", (at for at, _ in numbered)))


def _columns(table: Table) -> dict[str, Column]:
    found = {}
    for quantity, pattern in _NAMES.items():
        keys = ((re.sub(r"[\W_]", "", column.name.casefold()), column) for column in table.columns)
        if matches := sorted(
            ((key, column) for key, column in keys if re.fullmatch(pattern, key)), key=lambda m: -len(m[0])
        ):
            found[quantity] = matches[0][1]
    for choices in (("depth", "pressure"), ("temperature",), ("salinity", "conductivity")):
        if not found.keys() & set(choices):
            names = ", ".join(column.title for column in table.columns[:30])
            raise InputError(
                f"{table.file}:{table.header_line or 1}: no column is named {' or '.join(choices)}. There "
                f"are: {names}."
            )
        for spare in [name for name in choices if name in found][1:]:
            del found[spare]
    return found


def _celsius(column: Column, where: str, notices: Notices) -> Floats:
    unit, values = (
        re.sub(r"deg(rees)?|[\W_]", "", column.unit.casefold()) or column.name.casefold()[-2:],
        column.values,
    )
    if unit in ("f", "_f", "fahrenheit"):
        return (values - 32) / 1.8
    if np.median(values) > 250:
        if unit not in ("k", "_k", "kelvin"):
            notices.add(where, "the cast's temperatures can only be in kelvin, and are read so.")
        return values - 273.15
    return values


def _depth(found: dict[str, Column], latitude: float, where: str, notices: Notices) -> Floats:
    import gsw

    column = found.get("depth") or found["pressure"]
    size = factor(column.unit or "m", "m") if "depth" in found else _DECIBARS.get(column.unit.casefold())
    if size is None:
        raise InputError(
            f'{where}: "{column.unit}" is no unit of {column.name} that is known here. Use m or dbar.'
        )
    values = size * column.values
    if np.median(values) < 0 and values.max() <= _LARGEST_LOOP:
        notices.add(where, "the cast's depths are negative, and are read as heights.")
        values = -values
    return (
        values if "depth" in found else np.asarray(-gsw.z_from_p(np.clip(values, -1, 2 * DEEPEST), latitude))
    )


def _downwards(depth: Floats, where: str, notices: Notices) -> slice:
    """The rows to use."""
    steps, turn = np.diff(depth), int(depth.argmax())
    if (steps >= 0).all():
        return slice(None)
    down, up = depth[: turn + 1], depth[turn:]
    steady = (
        (np.maximum.accumulate(down) - down).max() <= _LARGEST_LOOP >= (up - np.minimum.accumulate(up)).max()
    )
    if steady and min(len(down), len(up)) > 2 and max(down[0], up[-1]) < depth[turn] / 2:
        notices.add(where, "the cast goes down and comes up again, and only its way down is used.")
        return slice(turn + 1)
    notices.add(where, "the cast is out of order, and is sorted by depth.")
    return slice(None)


def read_cast(path: Path, latitude: float, notices: Notices) -> Cast:
    import gsw

    table = _read_cnv(path) if path.suffix.lower() == ".cnv" else read_table(path)
    found, where = _columns(table), f"{path}:{table.header_line or 1}"
    rows = np.array([table.numbers(column) for column in found.values()])
    if not (whole := (np.isfinite(rows) & ~np.isin(rows, _FILLS)).all(axis=0)).any():
        raise InputError(f"{where}: the cast has no complete row.")
    if not whole.all():
        notices.add(
            f"{path}:{table.lines[int(whole.argmin())]}",
            f"{(~whole).sum()} row(s) of the cast lack a value, and are left out.",
        )
        table.select(whole)
    depth, temperature = (
        _depth(found, latitude, where, notices),
        _celsius(found["temperature"], where, notices),
    )
    if column := found.get("conductivity"):
        siemens = re.search(r"(?<!m)s/m", (column.unit or column.name).casefold())
        salinity = gsw.SP_from_C(
            column.values * (10 if siemens else 1),
            temperature,
            gsw.p_from_z(-np.clip(depth, 0, DEEPEST), latitude),
        )
    else:
        salinity = found["salinity"].values
    ranges = {**_RANGES, "depth": (-_LARGEST_LOOP, DEEPEST, "m")}
    for name, values in (("depth", depth), ("temperature", temperature), ("salinity", salinity)):
        low, high, unit = ranges[name]
        if (wrong := ~((values >= low) & (values <= high))).any():
            row = int(wrong.argmax())
            raise InputError(
                f"{path}:{table.lines[row]}: a {name} of {values[row]:g} lies outside {low:g} to "
                f"{high:g} {unit}."
            )
    used = _downwards(depth, where, notices)
    levels, members = np.unique(np.maximum(depth[used], 0).round(3), return_inverse=True)
    return Cast(
        levels,
        *(np.bincount(members, values[used]) / np.bincount(members) for values in (temperature, salinity)),
    )
