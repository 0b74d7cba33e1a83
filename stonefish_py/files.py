"""Reading users' files whatever saved them, and writing results without losing earlier ones."""

import codecs
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stonefish_py.errors import InputError

Floats = NDArray[np.float64]


def require_file(path: Path) -> None:
    """Refuses folders, pipes and devices as well, since reading those may never end."""
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        require_file(path)
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path}: its {size:,} bytes exceed the limit of {limit:,}.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def guess_encoding(head: bytes) -> str:
    """The encoding of a text that starts with `head`: Unicode if it can be, and otherwise Windows' Western
    one.
    """
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 4 and head[0] == head[2] == 0 != head[1]:
        return "utf-16-be"
    if len(head) >= 4 and head[1] == head[3] == 0 != head[0]:
        return "utf-16-le"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces the file in one move, so that a kill never leaves half of it."""
    draft = path.with_name(path.name + ".part")
    draft.write_bytes(content)
    draft.replace(path)


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, (json.dumps(content, indent=2, allow_nan=False) + "\n").encode())


def claim_folder(folder: Path, force: bool) -> None:
    """Makes sure that `folder` exists and, unless `force` is set, that it holds nothing to overwrite."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: the output must be a folder, but this is a file.")
    if folder.is_dir() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder}: the folder is not empty. Choose another, or overwrite it with --force.")
    folder.mkdir(parents=True, exist_ok=True)


class FileNames:
    """Turns users' names into file names that stay inside one folder and differ on any file system."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {name.casefold() for name in reserved}

    def claim(self, name: str, suffix: str = "") -> str:
        unsafe = r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$'
        stem = re.sub(unsafe, "_", name).encode(errors="replace")[:120].decode(errors="ignore") or "_"
        candidate, count = stem + suffix, 1
        while candidate.casefold() in self._taken:
            count += 1
            candidate = f"{stem}_{count}{suffix}"
        self._taken.add(candidate.casefold())
        return candidate
