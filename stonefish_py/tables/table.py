"""Columns of numbers from a text table: any separator, decimal commas, title rows, blank cells, gzip."""

import gzip
import io
import itertools
import re
import warnings
import zlib
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stonefish_py.errors import InputError
from stonefish_py.files import Floats, guess_encoding, require_file
from stonefish_py.tables.cells import instant, is_blank, number
from stonefish_py.tables.dialect import Dialect, is_comment, sniff, split

_SNIFFED_LINES = 300
_CHUNK_LINES = 20_000
_UNIT = re.compile(r"(.*?)\s*[\[(]([^\[\]]*?)[\])]")


@dataclass
class Column:
    title: str
    """As in the header."""
    values: Floats
    """NaN where a cell is blank or is not a number."""
    fault: tuple[int, str] | None = None
    """The line and the text of the first cell that is neither a number nor blank."""
    dated: bool = False
    """Whether its cells are dates or clock times, given here in seconds."""

    @property
    def name(self) -> str:
        return match[1] if (match := _UNIT.fullmatch(self.title)) and match[1] else self.title

    @property
    def unit(self) -> str:
        """What the header gives in brackets, if anything."""
        return match[2].strip() if (match := _UNIT.fullmatch(self.title)) and match[1] else ""


@dataclass
class Table:
    file: str
    columns: list[Column]
    lines: "array[int]"
    """The line of each row."""
    header_line: int = 0
    notices: list[str] = field(default_factory=list)
    topic: str = ""
    """If it is from a bag."""

    def select(self, rows: NDArray[np.bool_]) -> None:
        self.lines = array("I", np.asarray(self.lines)[rows].tobytes())
        for column in self.columns:
            column.values = column.values[rows]

    def numbers(self, column: Column) -> Floats:
        """The values of a column that is needed, which must hold nothing but numbers and blanks."""
        if column.fault:
            line, text = column.fault
            hint = (
                " Write dates year first, as in 2024-02-01 12:30:00."
                if re.match(r"\d\d?[./-]\d\d?[./-]\d\d", text)
                else ""
            )
            raise InputError(
                f'{self.file}:{line}: "{text[:60]}" in the column {column.title} is not a number.{hint}'
            )
        return column.values


class _Rows:
    """Gathers rows a chunk at a time, so that memory holds little more than the numbers."""

    def __init__(self, dialect: Dialect, file: str, kept: list[int]) -> None:
        self.dialect, self.kept = dialect, kept
        self.table = Table(
            file, [Column(name, np.empty(0)) for name in dialect.names], array("I"), dialect.header_line
        )
        self.buffers = [array("d") for _ in kept]

    def add(self, lines: list[str], first: int) -> None:
        block = self._read_plain(lines)
        if block is not None:
            self.table.lines.extend(range(first, first + len(lines)))
        else:
            rows = [row for at, line in enumerate(lines, first) if (row := self._read_row(line, at))]
            block = np.array(rows).reshape(-1, len(self.dialect.names))
        for buffer, values in zip(self.buffers, block.T[self.kept], strict=True):
            buffer.frombytes(values.tobytes())

    def _read_plain(self, lines: list[str]) -> Floats | None:
        """The quick way, for a chunk of nothing but plain numbers."""
        separator = self.dialect.separator
        if self.dialect.mark == ",":
            if separator == "," or any("." in line for line in lines):
                return None
            lines = [line.replace(",", ".") for line in lines]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                block = np.loadtxt(
                    lines, delimiter=None if separator == " " else separator, comments=None, ndmin=2
                )
        except ValueError:
            return None
        return block if block.shape == (len(lines), len(self.dialect.names)) else None

    def _read_row(self, line: str, at: int) -> list[float] | None:
        cells, columns = split(line, self.dialect.separator), self.table.columns
        if is_comment(line) or not any(cells) or cells == self.dialect.names:
            return None
        if any(cells[len(columns) :]):
            hint = (
                " Is a comma both the separator and the decimal mark?"
                if self.dialect.separator == ","
                else ""
            )
            raise InputError(
                f"{self.table.file}:{at}: this row has {len(cells)} cells, but the table has "
                f"{len(columns)} columns.{hint}"
            )
        if not line.endswith("\n") and any(column.title for column in columns[len(cells) :]):
            self.table.notices.append(f"{self.table.file}:{at}: the last row is cut short, and is left out.")
            return None
        self.table.lines.append(at)
        return [
            self._read_cell(cell, column, at)
            for column, cell in zip(columns, [*cells, *[""] * len(columns)], strict=False)
        ]

    def _read_cell(self, cell: str, column: Column, at: int) -> float:
        if (value := number(cell, self.dialect.mark)) is not None:
            return value
        if (value := instant(cell)) is not None:
            column.dated = True
            return value
        if not is_blank(cell):
            column.fault = column.fault or (at, cell)
        return np.nan

    def finish(self) -> Table:
        self.table.columns = [self.table.columns[i] for i in self.kept]
        for column, buffer in zip(self.table.columns, self.buffers, strict=True):
            column.values = np.frombuffer(buffer)
        self.table.columns = [
            c for c in self.table.columns if c.title or c.fault or not np.isnan(c.values).all()
        ]
        return self.table


def open_text(path: Path) -> io.TextIOWrapper:
    """In whatever encoding, gzipped or not."""
    require_file(path)
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"PK\3\4":
        raise InputError(f"{path}:1: this is a workbook or a zip archive. Save the table as CSV.")
    stream = gzip.GzipFile(path) if start[:2] == b"\x1f\x8b" else path.open("rb")
    encoding = guess_encoding(stream.read(1 << 16))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding=encoding, errors="replace")


def read_table(path: Path, keep: Callable[[list[str]], list[int]] | None = None) -> Table:
    """`keep` picks columns by their titles; the others then take no memory."""
    try:
        with open_text(path) as text:
            head = list(itertools.islice(text, _SNIFFED_LINES))
            dialect = sniff(head, str(path))
            kept = keep(dialect.names) if keep else list(range(len(dialect.names)))
            rows, at = _Rows(dialect, str(path), kept), dialect.first_row + 1
            lines = itertools.chain(head[dialect.first_row :], text)
            while chunk := list(itertools.islice(lines, _CHUNK_LINES)):
                rows.add(chunk, at)
                at += len(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    return rows.finish()
