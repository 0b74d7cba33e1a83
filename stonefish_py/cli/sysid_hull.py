"""Derive a boat's waterline, inertia and added mass from its hull, and write its scenario."""

import argparse
from pathlib import Path
from typing import Any

from stonefish_py.cli.common import (
    Result,
    add_output_arguments,
    add_settings_arguments,
    apply_settings,
    positive,
    say_notices,
)
from stonefish_py.errors import require_extra
from stonefish_py.files import claim_folder
from stonefish_py.scenario.export import write_files
from stonefish_py.sysid.hull_settings import HullSettings

_AXES = ("x", "y", "z", "minus-x", "minus-y", "minus-z")
_UNITS = {
    "mass": "kg",
    "displacement": "m3",
    "draft": "m",
    "waterline": "m down from the mesh's origin",
    "cg": "m forward, right and down from it",
    "inertia": "kg m2",
    "added_mass": "kg and kg m2",
}


def add_hull_arguments(parser: argparse.ArgumentParser, required: bool) -> None:
    group = parser.add_argument_group("the hull")
    group.add_argument(
        "--mass", metavar="KG", type=positive, required=required, help="of the whole boat, as it sails"
    )
    group.add_argument(
        "--scale", metavar="M", type=positive, default=1.0, help="metres in a unit of the mesh (default: 1)"
    )
    group.add_argument(
        "--forward", choices=_AXES, default="x", help="the mesh's axis towards the bow (default: x)"
    )
    group.add_argument(
        "--up", choices=_AXES, help="default: y for glTF, and otherwise minus-z, as in Stonefish"
    )
    add_settings_arguments(parser, "thruster_spacing=0.59 or inertia=2.4,3.9,6.3")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "mesh", metavar="MESH", type=Path, help="an OBJ, STL or glTF of the hull's outer skin"
    )
    add_output_arguments(parser, required=False)
    add_hull_arguments(parser, required=True)


def derive(
    mesh: Path, arguments: argparse.Namespace, notices: list[str]
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The hull's figures, and its scenario's files."""
    require_extra("sysid", "working out a hull", "capytaine", "trimesh")
    import numpy as np

    from stonefish_py.sysid.hull import float_hull
    from stonefish_py.sysid.hull_scenario import read_hull_mesh, scenario_files

    given = apply_settings(HullSettings(), arguments)
    hull = float_hull(
        read_hull_mesh(mesh, arguments.scale, arguments.forward, arguments.up),
        arguments.mass,
        given,
        str(mesh),
    )
    length, beam, height = np.ptp(hull.triangles, axis=(0, 1))
    if length < 0.999 * beam or height > max(length, beam) * 1.001:
        notices.append(
            f"{mesh}: the hull is {length:.3g} m long, {beam:.3g} m wide and {height:.3g} m high. Check "
            "--forward and --up."
        )
    if abs(hull.displacement * given.density / hull.mass - 1) > 0.02:
        notices.append(
            f"{mesh}: at the given waterline it displaces {hull.displacement * given.density:.4g} kg. "
            "Added mass is "
            f"for that, but the simulated boat floats where it displaces {hull.mass:g} kg."
        )
    if not given.thruster_spacing:
        notices.append(
            f"{mesh}: the motors are assumed 0.65 of the beam apart. Measure that, and give it with --set "
            "thruster_spacing=METRES."
        )
    return {name: np.array(getattr(hull, name)).tolist() for name in _UNITS}, scenario_files(hull, given)


def execute(arguments: argparse.Namespace) -> Result:
    import numpy as np

    notices: list[str] = []
    figures, files = derive(arguments.mesh, arguments, notices)
    say_notices(notices)
    text = "\n".join(
        f"{name:14}{' '.join(f'{value:.4g}' for value in np.atleast_1d(figures[name]).round(9) + 0.0)} {unit}"
        for name, unit in _UNITS.items()
    )
    if not arguments.out:
        return Result({**figures, "notices": notices}, f"{text}\n\nAdd --out DIR for the scenario.")
    claim_folder(arguments.out, arguments.force)
    path = write_files(files, arguments.out)
    return Result({"scenario": str(path), **figures, "notices": notices}, f"{text}\n\nWrote {path}")
