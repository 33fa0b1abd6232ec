"""Writes the globe of an OBJ file as binary FBX, USDC, PLY and STL beside it."""

import struct
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Usd, UsdGeom, Vt

Numbers: TypeAlias = NDArray[np.generic]


@dataclass
class Record:
    """A node of an FBX file."""

    name: str
    values: list[int | str | Numbers] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)

    def packed(self, offset: int) -> bytes:
        values = b"".join(map(packed_value, self.values))
        body = bytes([len(self.name)]) + self.name.encode() + values
        for child in self.children:
            body += child.packed(offset + 12 + len(body))
        body += bytes(13 if self.children or not self.values else 0)
        return struct.pack("<3I", offset + 12 + len(body), len(self.values), len(values)) + body


def packed_value(value: int | str | Numbers) -> bytes:
    if isinstance(value, int):
        return b"L" + struct.pack("<q", value)
    if isinstance(value, str):
        return b"S" + struct.pack("<I", len(value)) + value.encode()
    # Deflated, as Blender and Autodesk's programs write them.
    kind, dtype = (b"d", "<f8") if value.dtype.kind == "f" else (b"i", "<i4")
    deflated = zlib.compress(value.astype(dtype).tobytes(), 1)
    return kind + struct.pack("<3I", value.size, 1, len(deflated)) + deflated


def write_fbx(path: Path, vertices: NDArray[np.float32], faces: NDArray[np.int32]) -> None:
    def layer(name: str, mapping: str, reference: str, *arrays: Record) -> Record:
        kinds = [Record("MappingInformationType", [mapping]), Record("ReferenceInformationType", [reference])]
        return Record(name, [0], [*kinds, *arrays])

    uvs = Record("UV", [vertices[:, 6:]]), Record("UVIndex", [faces])
    parts = [
        Record("Vertices", [vertices[:, :3]]),
        Record("PolygonVertexIndex", [faces ^ np.array([0, 0, -1])]),
        layer("LayerElementNormal", "ByVertice", "Direct", Record("Normals", [vertices[:, 3:6]])),
        layer("LayerElementUV", "ByPolygonVertex", "IndexToDirect", *uvs),
    ]
    objects = [
        Record("Geometry", [1, "globe\0\1Geometry", "Mesh"], parts),
        Record("Model", [2, "globe\0\1Model", "Mesh"]),
    ]
    links = [Record("C", ["OO", 2, 0]), Record("C", ["OO", 1, 2])]
    file = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
    # A reader that looks for a missing section has to take in the whole file first.
    sections = [Record(name) for name in ["FBXHeaderExtension", "Documents", "Definitions"]]
    for record in [*sections, Record("Objects", [], objects), Record("Connections", [], links)]:
        file += record.packed(len(file))
    # The last record, and room for a footer.
    path.write_bytes(file + bytes(13 + 160))


def write_usdc(path: Path, vertices: NDArray[np.float32], faces: NDArray[np.int32]) -> None:
    stage = Usd.Stage.CreateNew(str(path))
    mesh = UsdGeom.Mesh.Define(stage, "/Globe")
    mesh.CreateSubdivisionSchemeAttr("none")
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(vertices[:, :3].copy()))
    mesh.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(vertices[:, 3:6].copy()))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(faces), 3, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(faces.ravel()))
    uvs = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord2fArray, "vertex")
    uvs.Set(Vt.Vec2fArray.FromNumpy(vertices[:, 6:].copy()))
    stage.Save()


def write_ply(path: Path, vertices: NDArray[np.float32], faces: NDArray[np.int32]) -> None:
    properties = "".join(f"property float {name}\n" for name in ["x", "y", "z", "nx", "ny", "nz", "s", "t"])
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n{properties}"
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    rows = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    rows["count"], rows["corners"] = 3, faces
    path.write_bytes(header.encode() + vertices.tobytes() + rows.tobytes())


def write_stl(path: Path, vertices: NDArray[np.float32], faces: NDArray[np.int32]) -> None:
    rows = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("word", "<u2")])
    rows["corners"] = vertices[faces, :3]
    path.write_bytes(bytes(80) + struct.pack("<I", len(faces)) + rows.tobytes())


def main(model: Path) -> None:
    lines = [line.split() for line in model.read_text().splitlines()]
    columns = [np.array([line[1:] for line in lines if line[0] == key], np.float32) for key in ["v", "vn", "vt"]]
    corners = [[int(word.partition("/")[0]) - 1 for word in line[1:]] for line in lines if line[0] == "f"]
    for extension, write in {"fbx": write_fbx, "usdc": write_usdc, "ply": write_ply, "stl": write_stl}.items():
        write(model.with_suffix(f".{extension}"), np.hstack(columns), np.array(corners, np.int32))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
