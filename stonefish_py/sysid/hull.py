"""A hull's hydrostatics, inertia and added mass, from its mesh and its mass."""

import contextlib
import io
import logging
from dataclasses import dataclass

import numpy as np
import trimesh
from scipy.optimize import brentq

from stonefish_py import _core
from stonefish_py.errors import InputError
from stonefish_py.files import Floats
from stonefish_py.scenario.geometry import area_normals
from stonefish_py.sysid.hull_settings import HullSettings

_MOST_PANELS = 3000
_DOFS = ("Surge", "Sway", "Heave", "Roll", "Pitch", "Yaw")


@dataclass(frozen=True)
class Hull:
    """Places are in the mesh's own frame, which is forward-right-down."""

    triangles: Floats
    mass: float
    waterline: float
    """The surface's z."""
    draft: float
    displacement: float
    cg: Floats
    inertia: Floats
    added_mass: Floats
    stiffness: Floats
    """In heave, roll and pitch."""
    wet: Floats
    """The triangles under water, with the surface at z = 0."""


def submerged(triangles: Floats, level: float) -> Floats:
    """The part below z = `level`, moved so that the cut lies at z = 0."""
    corners = (triangles - [0, 0, level]).reshape(-1, 3)
    vertices, faces, _ = trimesh.intersections.slice_faces_plane(
        corners, np.arange(len(corners)).reshape(-1, 3), np.array([0, 0, 1.0]), np.zeros(3)
    )
    return np.asarray(vertices[faces]).reshape(-1, 3, 3)


def _volume(wet: Floats) -> float:
    return _core.integrate(wet)[0] if len(wet) else 0.0


def _with_area(triangles: Floats) -> Floats:
    areas = np.linalg.norm(area_normals(triangles), axis=1)
    return np.asarray(triangles[areas > 1e-7 * areas.mean()])


def _clustered(wet: Floats, cell: float) -> Floats:
    """Merges the corners in each cell of a grid, keeping those on the surface, and those of two faces of a
    thin fin, apart from each other.
    """
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(wet))
    mesh.merge_vertices()
    corners = np.asarray(mesh.vertices)
    keys = np.column_stack([np.floor(corners / cell), corners[:, 2] < 1e-9 * cell])
    cells = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    centres = np.column_stack([np.bincount(cells, axis) for axis in corners.T]) / np.bincount(cells)[:, None]
    faces = cells[mesh.faces]
    _, first, repeats = np.unique(np.sort(faces, axis=1), axis=0, return_index=True, return_counts=True)
    return _with_area(centres[faces[first[repeats % 2 == 1]]])


def _panels(wet: Floats) -> Floats:
    panels = wet = _with_area(wet)
    cell = float(np.sqrt(2 * np.linalg.norm(area_normals(wet), axis=1).sum() / _MOST_PANELS))
    while len(panels) > _MOST_PANELS:
        panels, cell = _clustered(wet, cell), 1.1 * cell
    while 4 * len(panels) <= _MOST_PANELS:
        vertices, faces = trimesh.remesh.subdivide(
            panels.reshape(-1, 3), np.arange(3 * len(panels)).reshape(-1, 3)
        )[:2]
        panels = vertices[faces]
    return panels


def added_mass(wet: Floats, centre: Floats, density: float) -> Floats:
    """The diagonal, by Capytaine: the zero-frequency limit for manoeuvring, and the high-frequency one for
    heave, roll and pitch.
    """
    handlers, level = logging.root.handlers[:], logging.root.level
    import capytaine

    logging.root.handlers, logging.root.level = handlers, level  # importing it takes over the log
    logging.getLogger("capytaine").setLevel(logging.ERROR)
    flip, panels = np.array([1, -1, -1]), _panels(wet)
    with contextlib.redirect_stdout(io.StringIO()):
        mesh = capytaine.Mesh(panels.reshape(-1, 3) * flip, np.arange(3 * len(panels)).reshape(-1, 3))
        body = capytaine.FloatingBody(mesh, dofs=capytaine.rigid_body_dofs(rotation_center=centre * flip))
        # Neither limit reads the table of the wave term, which takes long to make.
        solver, found = (
            capytaine.BEMSolver(
                green_function=capytaine.Delhommeau(
                    tabulation_nr=4, tabulation_nz=4, tabulation_cache_dir=None
                )
            ),
            {},
        )
        for omega, dofs in ((0.0, ("Surge", "Sway", "Yaw")), (np.inf, ("Heave", "Roll", "Pitch"))):
            for dof in dofs:
                problem = capytaine.RadiationProblem(body=body, radiating_dof=dof, omega=omega, rho=density)
                found[dof] = float(solver.solve(problem).added_mass[dof])
    return np.maximum([found[dof] for dof in _DOFS], 0)


def _second_moments(triangles: Floats, areas: Floats) -> Floats:
    """The integrals of x^2, y^2 and z^2 over faces with these areas."""
    return np.asarray(areas @ ((triangles**2).sum(axis=1) + triangles.sum(axis=1) ** 2) / 12)


def _check_size(triangles: Floats, mass: float, density: float, where: str) -> None:
    size, enclosed = np.ptp(triangles, axis=(0, 1)), _volume(submerged(triangles, triangles[..., 2].min()))
    said = (
        f"{where}: the mesh measures {size[0]:.4g} x {size[1]:.4g} x {size[2]:.4g} m and can "
        f"carry {enclosed * density:.4g} kg"
    )
    if enclosed * density <= mass:
        raise InputError(
            f"{said}, so {mass:g} kg would sink it. Check --mass and --scale, and that the mesh is the "
            "hull's outer skin alone."
        )
    if enclosed * density > 1000 * mass:
        raise InputError(f"{said}, over 1000 times its mass. For a mesh in millimetres, give --scale 0.001.")


def float_hull(triangles: Floats, mass: float, given: HullSettings, where: str) -> Hull:
    """Level, and with its mass spread like a thin skin unless `given` says otherwise."""
    density, (top, keel) = given.density, (triangles[..., 2].min(), triangles[..., 2].max())
    _check_size(triangles, mass, density, where)
    if given.draft and given.draft >= keel - top:
        raise InputError(
            f"{where}: a draft of {given.draft:g} m is more than the mesh's height of {keel - top:.4g} m."
        )
    wanted = given.displacement or mass / density
    if wanted >= _volume(submerged(triangles, top)):
        raise InputError(f"{where}: a displacement of {wanted:g} m3 is more than the mesh encloses.")
    level = (
        keel - given.draft
        if given.draft
        else brentq(lambda z: _volume(submerged(triangles, z)) - wanted, top, keel, xtol=1e-9)
    )
    wet = submerged(triangles, level)
    volume, buoyancy, _ = _core.integrate(wet)
    areas = np.linalg.norm(area_normals(triangles), axis=1)
    height = areas @ triangles[..., 2].mean(axis=1) / areas.sum()
    cg = np.array(given.cg or [buoyancy[0], buoyancy[1], height])
    squares = mass * _second_moments(triangles - cg, areas) / areas.sum()
    plane = area_normals(wet)[:, 2]  # the wet faces' plan is the waterplane
    centre = plane @ wet.mean(axis=1) / plane.sum()
    along, across, _ = _second_moments(wet - centre, plane)
    righting = np.array([across, along]) - volume * (level + buoyancy[2] - cg[2])
    if righting.min() <= 0:
        raise InputError(
            f"{where}: the hull would capsize with its centre of gravity at z = {cg[2]:.4g} m. "
            "Check --up and "
            "--forward, or give a lower one with --set cg=X,Y,Z."
        )
    return Hull(
        triangles,
        mass,
        level,
        keel - level,
        volume,
        cg,
        np.array(given.inertia) if given.inertia else squares.sum() - squares,
        np.array(given.added_mass) if given.added_mass else added_mass(wet, cg - [0, 0, level], density),
        density * _core.GRAVITY * np.array([plane.sum(), *righting]),
        wet,
    )
