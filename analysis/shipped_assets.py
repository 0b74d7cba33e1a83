"""Regenerates the shipped BlueBoat's hull and the AUV's seabed, and prints the boat's derived coefficients.

Needs Capytaine (`pip install capytaine`). The BlueBoat's dimensions are listed, with their sources, in
docs/shipped-scenarios.md. The lines between them are our own.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import brentq

from stonefish_py.files import Floats
from stonefish_py.scenario.geometry import area_normals, loft

SCENARIOS = Path(__file__).resolve().parents[1] / "scenarios"
LENGTH, BEAM, HEIGHT, HULL_WIDTH, KEEL_SPACING = 1.195, 0.910, 0.376, 0.177, 0.583
MASS, DENSITY, INERTIA = 21.0, 1000.0, (2.4, 3.9, 6.31)
CG_BELOW_DECK, BODY_DEPTH, DAMPING_RATIO = 0.15, 0.235, 0.45

# Ten stations from stern to bow: share of the length, of the width, of the body's depth, and of the skeg's.
STATIONS = np.array(
    [
        [0.00, 0.04, 0.13, 0.25, 0.40, 0.55, 0.70, 0.83, 0.94, 1.00],
        [0.55, 0.72, 0.90, 1.00, 1.00, 1.00, 0.92, 0.72, 0.38, 0.06],
        [0.55, 0.70, 0.88, 0.98, 1.00, 1.00, 0.98, 0.88, 0.62, 0.25],
        [0.00, 0.00, 1.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00],
    ]
).T
# Half a section from deck to keel: share of the half-width, and of the depth.
SIDE = np.array([[0.8, 1.0, 1.0, 0.96, 0.82, 0.50, 0.08], [0.0, 0.08, 0.40, 0.65, 0.84, 0.96, 1.0]]).T


def twin_hull() -> Floats:
    """640 triangles, with z measured down from the deck. Each hull leans in towards its keel."""
    outline = np.concatenate([[[0, 0]], SIDE, [[0, 1]], SIDE[::-1] * [-1, 1]])
    outer, keel = (BEAM - HULL_WIDTH) / 2, KEEL_SPACING / 2
    rings = []
    for along, width, depth, skeg in STATIONS:
        z = outline[:, 1] * depth * BODY_DEPTH
        z[len(SIDE) + 1] += skeg * (HEIGHT - z.max())
        y = outline[:, 0] * width * HULL_WIDTH / 2 + np.interp(z, [0.02, HEIGHT], [outer, keel])
        rings.append(np.stack([np.full_like(z, along * LENGTH), y, z], axis=1))
    starboard = loft(np.array(rings))
    return np.concatenate([starboard, starboard[:, ::-1] * [1, -1, 1]])


def submerged(triangles: Floats, level: float) -> Floats:
    """The wet surface, cut into smaller panels, with the water's surface at z = 0."""
    import trimesh

    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles - [0, 0, level]))
    vertices, faces, _ = trimesh.intersections.slice_faces_plane(
        mesh.vertices, mesh.faces, np.array([0, 0, 1.0]), np.zeros(3)
    )
    return np.asarray(vertices[faces])


def displacement(wet: Floats) -> tuple[float, Floats]:
    from stonefish_py import _core

    return _core.integrate(wet)[:2]


def added_mass(wet: Floats, origin: Floats) -> Floats:
    """The zero-frequency limit for manoeuvring, and the high-frequency one for heave, roll and pitch."""
    import capytaine
    import trimesh

    flip = np.array([1, -1, -1])
    vertices, faces = trimesh.remesh.subdivide(
        wet.reshape(-1, 3) * flip, np.arange(3 * len(wet)).reshape(-1, 3)
    )[:2]
    body = capytaine.FloatingBody(
        capytaine.Mesh(vertices, faces), dofs=capytaine.rigid_body_dofs(rotation_center=origin * flip)
    )
    solver, values = capytaine.BEMSolver(), []
    for dof in ("Surge", "Sway", "Heave", "Roll", "Pitch", "Yaw"):
        omega = np.inf if dof in ("Heave", "Roll", "Pitch") else 0.0
        values.append(
            float(
                solver.solve(
                    capytaine.RadiationProblem(body=body, radiating_dof=dof, omega=omega, rho=DENSITY)
                ).added_mass[dof]
            )
        )
    return np.array(values)


def write_obj(triangles: Floats, path: Path) -> None:
    points, faces = np.unique(triangles.reshape(-1, 3).round(6) + 0.0, axis=0, return_inverse=True)
    normals = area_normals(triangles)
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in points]
    lines += [
        f"vn {x:.3f} {y:.3f} {z:.3f}" for x, y, z in normals / np.linalg.norm(normals, axis=1, keepdims=True)
    ]
    lines += [
        "f " + " ".join(f"{corner + 1}//{i + 1}" for corner in face)
        for i, face in enumerate(faces.reshape(-1, 3))
    ]
    path.write_text("# Made by analysis/shipped_assets.py\n" + "\n".join(lines) + "\n")


def main() -> None:
    hull = twin_hull()
    level = brentq(lambda z: displacement(submerged(hull, z))[0] - MASS / DENSITY, 0.02, 0.22, xtol=1e-9)
    wet = submerged(hull, level)
    origin = np.array(
        [displacement(wet)[1][0], 0, CG_BELOW_DECK]
    )  # over the centre of buoyancy, so it floats level
    write_obj(hull - origin, SCENARIOS / "meshes" / "blueboat_hull.obj")

    added = added_mass(wet, origin - [0, 0, level])
    area, centres = area_normals(wet)[:, 2], wet.mean(axis=1) - origin
    stiffness = DENSITY * 9.81 * np.array([area.sum(), area @ centres[:, 1] ** 2, area @ centres[:, 0] ** 2])
    damping = 2 * DAMPING_RATIO * np.sqrt(stiffness * (added[2:5] + [MASS, *INERTIA[:2]]))  # noqa: RUF005
    print(
        f"{len(hull)} faces, {displacement(hull)[0]:.4f} m3, waterplane centroid "
        f"{area @ abs(centres[:, 1]) / area.sum():.3f} m out"
    )
    print(
        f"origin {origin[0]:.3f} m from the stern, at z = {CG_BELOW_DECK - level:.6f}; draft "
        f"{BODY_DEPTH - level:.3f} m"
    )
    print(f"added mass {added.round(2)}; heave, roll and pitch damping {damping.round(1)}")

    x, y = np.meshgrid(*[np.linspace(-1, 1, 129)] * 2)
    hills = 0.5 + 0.25 * np.sin(9 * x + 2 * y) * np.cos(7 * y) + 0.2 * np.sin(4 * x - 3 * y + 1)
    Image.fromarray((255 * hills).round().astype(np.uint8)).save(
        SCENARIOS / "meshes" / "seabed.png", optimize=True
    )


if __name__ == "__main__":
    main()
