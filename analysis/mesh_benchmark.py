"""Loading one mesh as .gltf, .glb and .obj, as in figure 10 of the deep-sea paper. It needs Stonefish."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from timing import Case, measure

from stonefish_py.figures import figure
from stonefish_py.scenario.mesh_files import read_mesh

ROOT = Path(__file__).resolve().parents[1]
SIZES = (20_000, 200_000, 2_000_000)
STOCK = "Stonefish, .obj"


def build_stock_loader(folder: Path) -> Path:
    for command in (["-S", ROOT / "analysis" / "obj_loader", "-B", folder], ["--build", folder]):
        subprocess.run(["cmake", *map(str, command)], check=True, stdout=subprocess.DEVNULL)
    return folder / "obj_loader"


def write_torus(triangles: int, folder: Path) -> None:
    """With a normal for each vertex."""
    side = round((triangles / 2) ** 0.5)
    torus = trimesh.creation.torus(1, 0.3, side, side)
    for suffix in (".obj", ".glb"):
        torus.export(folder / f"torus{suffix}", include_normals=True)
    for name, content in trimesh.exchange.gltf.export_gltf(
        torus, include_normals=True, merge_buffers=True
    ).items():
        (folder / name.replace("model", "torus")).write_bytes(content)


def seconds_for(triangles: int, folder: Path, loader: Path) -> dict[str, float]:
    write_torus(triangles, folder)
    cases: dict[str, Case] = {
        f"ours, {suffix}": (functools.partial(read_mesh, folder / f"torus{suffix}"), 1)
        for suffix in (".gltf", ".glb", ".obj")
    }
    cases["trimesh, .glb"] = (lambda: trimesh.load_scene(folder / "torus.glb", process=False), 1)
    cases["trimesh, .glb, as one mesh"] = (lambda: trimesh.load_mesh(folder / "torus.glb", process=False), 1)
    rates = measure(cases, 7)
    stock = [
        float(subprocess.check_output([loader, os.fspath(folder / "torus.obj")]).split()[-1])
        for _ in range(3)
    ]
    return {
        **{name: float(1 / np.median(values)) for name, values in rates.items()},
        STOCK: float(np.median(stock)),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        loader = build_stock_loader(Path(name))
        results = [seconds_for(size, Path(name), loader) for size in SIZES]
    for size, seconds in zip(SIZES, results, strict=True):
        print(f"{size:,} triangles")
        for case, value in seconds.items():
            print(
                f"  {case:28}{1e3 * value:9.2f} ms {1e9 * value / size:7.1f} ns a triangle "
                f"{value / seconds['ours, .glb']:6.1f} times our .glb"
            )
    with figure(
        ROOT / "docs" / "images" / "mesh-loading.png", "Loading a mesh with normals", size=(6.5, 4)
    ) as canvas:
        axes = canvas.add_subplot(xlabel="triangles", ylabel="seconds", xscale="log", yscale="log")
        for case in results[0]:
            axes.plot(
                SIZES, [seconds[case] for seconds in results], "o-" if "ours" in case else "s--", label=case
            )
        axes.legend()


if __name__ == "__main__":
    main()
