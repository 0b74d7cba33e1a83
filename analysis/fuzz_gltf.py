"""Fuzzes the glTF importer under the address and undefined-behaviour sanitizers. It needs clang's libFuzzer.

    python analysis/fuzz_gltf.py SECONDS FILE...

The files are the seeds. Their buffers are put inside them, and each also gets copies with odd values in its
JSON, which random bytes would seldom reach. Whatever fails is left in build/fuzz.
"""

import base64
import importlib.resources
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build" / "fuzz"
ODD = [
    -1,
    0,
    1,
    2,
    3,
    4,
    5,
    6,
    255,
    5120,
    5121,
    5122,
    5125,
    5126,
    2**20,
    2**31,
    2**40,
    2**64,
    0.5,
    1e308,
    1e-320,
]
MISTYPED = [None, True, "", "VEC3", "data:;base64,", [], {}, [0], [[0]], {"0": 0}]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


def seeds(path: Path) -> Iterator[bytes]:
    if path.suffix == ".glb":
        yield path.read_bytes()
        return
    content = json.loads(path.read_bytes())
    for unread in ("shaders", "programs", "techniques", "animations"):
        content.pop(unread, None)
    for holder, key in places(content):
        if key == "uri":
            image = "png" in holder[key][:30] or "jpeg" in holder[key][:30] or holder[key].endswith(".png")
            if image or not holder[key].startswith("data:"):
                data = b"\x89PNG" if image else (path.parent / holder[key]).read_bytes()
                holder[key] = "data:;base64," + base64.b64encode(data).decode()
    yield (text := json.dumps(content)).encode()
    for _ in range(300 if len(text) < 20_000 else 0):
        for holder, key in random.sample(list(places(copy := json.loads(text))), random.randint(1, 3)):
            holder[key] = random.choice(ODD + MISTYPED)
        yield json.dumps(copy).encode()


def main(seconds: str, *files: str) -> None:
    (corpus := WORK / "corpus").mkdir(parents=True, exist_ok=True)
    for i, seed in enumerate(seed for file in files for seed in seeds(Path(file))):
        if len(seed) < 20_000:
            (corpus / f"seed{i}").write_bytes(seed)
    models = ROOT / "plugins" / "models"
    sources = [
        *models.glob("mesh/gltf*.cpp"),
        models / "mesh" / "mesh.cpp",
        Path(__file__).with_suffix(".cpp"),
    ]
    includes = [f"-I{models.parent}", f"-isystem{importlib.resources.files('nlohmann_json') / 'include'}"]
    checks = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"]
    subprocess.run(
        ["clang++", "-std=c++17", "-O1", "-g", *checks, *includes, *sources, "-o", WORK / "fuzz"], check=True
    )
    subprocess.run([WORK / "fuzz", corpus, f"-max_total_time={seconds}", "-timeout=10"], cwd=WORK, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
