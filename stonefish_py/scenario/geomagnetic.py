"""The Earth's magnetic field by the World Magnetic Model 2025, and its place in a scenario."""

import datetime
import functools
from typing import Any

import numpy as np

from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.scenario.node import Node, spell

DEFAULT_DATE = 2026.0
"""Fixed, so that a run does not depend on the day it is made."""
_METRES_PER_DEGREE = 111_195.0


@functools.cache
def _model() -> Any:
    from pygeomag import GeoMag

    return GeoMag(coefficients_file="wmm/WMM_2025.COF")


def decimal_year(date: object) -> float:
    """From a decimal year or a date such as 2026-03-01, within the model's five years."""
    try:
        day = datetime.date.fromisoformat(str(date).strip()[:10])
        year = day.year + (day.timetuple().tm_yday - 1) / datetime.date(day.year, 12, 31).timetuple().tm_yday
    except ValueError:
        try:
            year = float(str(date))
        except ValueError:
            raise InputError(
                f'the date "{date}" is neither a decimal year nor of the form 2026-03-01.'
            ) from None
    if not 2025 <= year <= 2030:
        raise InputError(f"the date {date} lies outside 2025 to 2030, the years of WMM2025.")
    return year


def geomagnetic_field(
    latitude: float, longitude: float, depth: float = 0, date: float | str = DEFAULT_DATE
) -> Floats:
    """North, east and down, in tesla, at a place in degrees and a depth in metres."""
    if not (abs(latitude) <= 90 and np.isfinite([longitude, depth]).all()):
        raise InputError(
            "the latitude must lie between -90 and 90 degrees, and the longitude and depth be finite."
        )
    field = _model().calculate(glat=latitude, glon=longitude, alt=-depth / 1000, time=decimal_year(date))
    return np.array([1e-9 * field.x, 1e-9 * field.y, 1e-9 * field.z])


def bake_field(environment: Node) -> None:
    """Writes the field at the scenario's origin, and its gradient, where the C++ models read them."""
    element, ned = environment.ensure("geomagnetic"), environment.optional("ned")
    element.drop("wmm")
    if "field" in element.attrs:
        if len(field := element.numbers("field")) != 3 or np.abs(field).max() > 1e-2:
            raise element.error("field must be three numbers in tesla; the Earth's is about 5e-5.")
        return
    try:
        date = decimal_year(element.attrs.get("date", DEFAULT_DATE))
    except InputError as error:
        raise element.error(str(error)) from None
    home, step = np.array([ned.number("latitude"), ned.number("longitude"), 0.0]), 2000.0

    def at(place: Floats) -> Floats:
        return geomagnetic_field(float(np.clip(place[0], -90, 90)), place[1], place[2], date)

    per_metre = 1 / np.array(
        [_METRES_PER_DEGREE, _METRES_PER_DEGREE * max(np.cos(np.radians(home[0])), 0.01), 1]
    )
    gradient = np.transpose([at(home + move) - at(home - move) for move in np.diag(step * per_metre)]) / (
        2 * step
    )
    element.add("wmm", field=spell(at(home)), gradient=spell(gradient.ravel()))
