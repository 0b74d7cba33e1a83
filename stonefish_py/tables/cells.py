"""The meaning of one cell of a text table."""

import math
import re
from datetime import datetime, timezone

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "-", "--"}
_TRUTHS = {"true": "1", "false": "0"}
_SPACES = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{NO-BREAK SPACE}": " ",
        "\N{NARROW NO-BREAK SPACE}": " ",
        "\N{THIN SPACE}": " ",
    }
)
_PLAIN = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf(?:inity)?)", re.IGNORECASE)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+(?:[{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}
_DATE = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)[T "
    r"]+(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?"
)
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)")


def tidy(cell: str) -> str:
    return cell.translate(_SPACES).strip()


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def number(cell: str, mark: str) -> float | None:
    """A tidy cell as a number whose decimal mark is `mark`. Thousands may be grouped."""
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^0-9{mark}+-]", "", cell)
    elif mark == "," and "." in cell:
        return None
    cell = _TRUTHS.get(cell.lower()) or cell.replace(mark, ".")
    return float(cell) if _PLAIN.fullmatch(cell) else None


def instant(cell: str) -> float | None:
    """Seconds, from a year-first date with its time (UTC unless it says otherwise), or from
    hours:minutes:seconds.
    """
    if clock := _CLOCK.fullmatch(cell):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if not (date := _DATE.fullmatch(cell)):
        return None
    try:
        year, month, day, hour, minute = map(int, date.groups()[:5])
        start = datetime(year, month, day, hour, minute, tzinfo=timezone.utc).timestamp()
    except ValueError:
        return None
    offset = (
        math.copysign(3600 * int(date[8]) + 60 * int(date[9] or 0), -1 if date[7] == "-" else 1)
        if date[7]
        else 0
    )
    return start - offset + float((date[6] or "0").replace(",", "."))


def is_value(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None or instant(cell) is not None
