"""A mesh as the bytes of an OBJ, STL or glTF file."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stonefish_py import _core
from stonefish_py.errors import require_extra
from stonefish_py.scenario.geometry import area_normals


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), [0, 0, 1])


def _stl(mesh: _core.Mesh) -> bytes:
    triangles = mesh.triangles()
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["normal"], facets["corners"] = _unit(area_normals(triangles)), triangles
    return b"stonefish-py".ljust(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


class _Gltf:
    """One node, with a primitive for each material."""

    def __init__(self, mesh: _core.Mesh) -> None:
        import pygltflib

        self._kinds, self._blob = pygltflib, bytearray()
        self._file = pygltflib.GLTF2(
            asset=pygltflib.Asset(generator="stonefish-py"),
            scene=0,
            scenes=[pygltflib.Scene(nodes=[0])],
            nodes=[pygltflib.Node(mesh=0)],
        )
        # glTF has one index for all of a corner's attributes.
        corners = mesh.corners().reshape(-1, 3)
        keys = corners.astype(np.int64) + 1
        pairs = np.unique(keys[:, 0] << 32 | keys[:, 1], return_inverse=True)[1]
        _, first, indices = np.unique(pairs << 32 | keys[:, 2], return_index=True, return_inverse=True)
        (positions, uvs, normals), vertices = mesh.tables(), corners[first]
        attributes = pygltflib.Attributes(POSITION=self._accessor(positions[vertices[:, 0]]))
        if len(uvs):
            attributes.TEXCOORD_0 = self._accessor(uvs[vertices[:, 1], :2] * [1, -1] + [0, 1])
        if len(normals):
            attributes.NORMAL = self._accessor(_unit(normals[vertices[:, 2]]))

        materials, of_face, textures = mesh.materials(), mesh.face_materials(), dict[int, int]()
        primitives = []
        for index in np.unique(of_face):
            faces = self._accessor(indices.reshape(-1, 3)[of_face == index].reshape(-1, 1))
            primitives.append(
                pygltflib.Primitive(
                    attributes=attributes,
                    indices=faces,
                    material=len(self._file.materials) if materials else None,
                )
            )
            if materials:
                colour, image = materials[index]
                base = pygltflib.PbrMetallicRoughness(
                    baseColorFactor=[*colour.tolist(), 1.0], metallicFactor=0.0
                )
                if image >= 0 and len(uvs):
                    if image not in textures:
                        textures[image] = self._texture(mesh.image(image))
                    base.baseColorTexture = pygltflib.TextureInfo(index=textures[image])
                self._file.materials.append(pygltflib.Material(pbrMetallicRoughness=base))
        self._file.meshes.append(pygltflib.Mesh(primitives=primitives))
        self._file.buffers.append(pygltflib.Buffer(byteLength=len(self._blob)))

    def _view(self, content: bytes, target: int | None = None) -> int:
        self._file.bufferViews.append(
            self._kinds.BufferView(
                buffer=0, byteOffset=len(self._blob), byteLength=len(content), target=target
            )
        )
        self._blob += content + bytes(-len(content) % 4)
        return len(self._file.bufferViews) - 1

    def _accessor(self, rows: NDArray[Any]) -> int:
        kinds, indices = self._kinds, rows.shape[1] == 1
        rows = rows.astype("<u4" if indices else "<f4")
        self._file.accessors.append(
            kinds.Accessor(
                bufferView=self._view(
                    rows.tobytes(), kinds.ELEMENT_ARRAY_BUFFER if indices else kinds.ARRAY_BUFFER
                ),
                componentType=kinds.UNSIGNED_INT if indices else kinds.FLOAT,
                count=len(rows),
                type="SCALAR" if indices else f"VEC{rows.shape[1]}",
                min=rows.min(axis=0).tolist(),
                max=rows.max(axis=0).tolist(),
            )
        )
        return len(self._file.accessors) - 1

    def _texture(self, image: bytes) -> int:
        kind = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
        self._file.images.append(self._kinds.Image(bufferView=self._view(image), mimeType=kind))
        self._file.textures.append(self._kinds.Texture(source=len(self._file.images) - 1))
        return len(self._file.textures) - 1

    def binary(self) -> bytes:
        self._file.set_binary_blob(bytes(self._blob))
        return b"".join(self._file.save_to_bytes())

    def text(self) -> bytes:
        self._file.buffers[0].uri = (
            "data:application/octet-stream;base64," + base64.b64encode(self._blob).decode()
        )
        return str(self._file.gltf_to_json()).encode()


def encode(mesh: _core.Mesh, suffix: str) -> bytes:
    """Each is one file, with nothing beside it."""
    if suffix in (".obj", ".stl"):
        return mesh.to_obj() if suffix == ".obj" else _stl(mesh)
    require_extra("gltf", "Writing glTF", "pygltflib")
    return _Gltf(mesh).binary() if suffix == ".glb" else _Gltf(mesh).text()
