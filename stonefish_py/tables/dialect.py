"""Works out how a text table was saved, from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from stonefish_py.errors import InputError
from stonefish_py.tables.cells import is_blank, is_value, number, tidy

_SEPARATORS = ("\t", ";", "|", ",", " ")


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of white space."""
    mark: str
    """The decimal mark."""
    names: list[str]
    header_line: int
    """Counted from one; zero if the columns have no names."""
    first_row: int
    """How many lines come before the data."""


def split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return [tidy(cell) for cell in line.split(None if separator == " " else separator)]
    try:
        cells = next(csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        cells = [line]
    return [tidy(cell) for cell in cells]


def is_comment(line: str) -> bool:
    """A spreadsheet's error value, such as #DIV/0!, is a cell and no comment."""
    return re.match(r"\s*(#(?!N/A|[A-Z/0]+[!?]|#{3,}[,;\t])|%|//)", line) is not None


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    values = sum(map(is_value, filled))
    return values > 0 and (2 * values >= len(filled) or is_value(filled[0]))


def _choose_separator(lines: list[str]) -> str:
    """The one under which most rows are all values. A comma loses ties, since it may be a decimal mark."""

    def score(separator: str) -> tuple[float, bool]:
        rows = [cells for line in lines if _is_data(cells := split(line, separator))]
        if not rows:
            return 0, False
        width = Counter(map(len, rows)).most_common(1)[0][0]
        headed = any(
            len(cells := split(line, separator)) == width and not _is_data(cells)
            for line in lines
            if line.strip()
        )
        share = sum(sum(is_blank(c) or is_value(c) for c in cells) / len(cells) for cells in rows)
        return round(share / len(lines), 1) + (width > 1) * (separator in "\t;|") + headed, width > 1

    return max(_SEPARATORS, key=score)


def _choose_mark(rows: list[tuple[int, list[str]]], separator: str, file: str) -> str:
    votes = {".": 0, ",": 0}
    doubtful = None
    for line, cells in rows:
        for cell in cells:
            point, comma = number(cell, "."), number(cell, ",")
            if point != comma and (point is None or comma is None):
                votes["." if comma is None else ","] += 1
            elif point != comma and "," in cell:
                doubtful = doubtful or (line, cell)
    if doubtful and not any(votes.values()):
        if separator == ";":
            return ","
        raise InputError(
            f'{file}:{doubtful[0]}: the comma in "{doubtful[1]}" could be a decimal mark or group '
            "thousands. Save the file with decimal points."
        )
    return "," if votes[","] > votes["."] else "."


def _is_units_row(cells: list[str], above: list[str]) -> bool:
    """Whether `cells` gives the units of the names `above` it."""
    unit = re.compile(
        r"[\[(].*[\])]|[mun\N{MICRO SIGN}]?(s|sec|m|g|T|N|Pa)|deg|rad|\N{DEGREE SIGN}\w?|%|-|\S*/(s|h)\S*|",
        re.IGNORECASE,
    )
    return all(above[1:]) and len(above) > 1 and all(unit.fullmatch(cell) for cell in cells)


def sniff(lines: list[str], file: str) -> Dialect:
    if "\0" in "".join(lines[:5]):
        raise InputError(f"{file}:1: this is a binary file, not a text table.")
    stated = re.fullmatch(r'"?sep=(.)"?', lines[0].strip("\n")) if lines else None
    separator = stated[1] if stated else _choose_separator([line for line in lines if line.strip()] or [""])
    cells = [split(line, separator) for line in lines]
    rows = [(i + 1, row) for i, row in enumerate(cells) if not is_comment(lines[i]) and _is_data(row)]
    if not rows:
        raise InputError(
            f"{file}:{len(lines) or 1}: {'no row of numbers was found' if lines else 'the file is empty'}."
        )

    # Titles and "key, value" lines come before the header, which is the last full line of text above the
    # data.
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    middle = rows[len(rows) // 2][0] - 1
    texts = {}
    for i in range(middle):
        row = split(re.sub(r"^\s*(#|%|//)\s*", "", lines[i]), separator)
        named = sum(bool(cell) and not is_value(cell) for cell in row)
        if not _is_data(row) and named >= max(width - 1, 1) // 2 + (width > 1) and named:
            texts[i] = row
    if not texts:
        first = next(line for line, row in rows if len(row) == width) - 1
        return Dialect(
            separator, _choose_mark(rows, separator, file), [f"column{i + 1}" for i in range(width)], 0, first
        )

    best = max(sum(map(bool, row[:width])) - is_comment(lines[i]) / 2 for i, row in texts.items())
    full = [
        i
        for i, row in texts.items()
        if sum(map(bool, row[:width])) - is_comment(lines[i]) / 2 >= min(best, width - 1)
    ]
    first = next(line for line, _ in rows if line - 1 > full[0]) - 1
    last = max(i for i in full if i < first)
    header, names = last, texts[last]
    if last - 1 in texts and _is_units_row(names, texts[last - 1]):
        header, names = last - 1, texts[last - 1]
    if header + 1 < first and _is_units_row(cells[header + 1], names):
        last, units = header + 1, [*cells[header + 1], *[""] * len(names)]
        names = [
            f"{name} [{unit.strip('[]()')}]" if unit.strip("-") else name
            for name, unit in zip(names, units, strict=False)
        ]
    return Dialect(
        separator,
        _choose_mark([row for row in rows if row[0] > last], separator, file),
        names,
        header + 1,
        last + 1,
    )
