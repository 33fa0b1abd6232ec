"""trimesh's meshes, point clouds and scenes. trimesh itself is not imported."""

from typing import Any

import numpy as np

from . import _arrays, _lustra
from ._errors import warn
from ._material import Material
from ._scene import Scene

# The names that a PBRMaterial has for our keywords.
PBR = {
    "emissive": "emissiveFactor",
    "alpha_cutoff": "alphaCutoff",
    "base_color_texture": "baseColorTexture",
    "emissive_texture": "emissiveTexture",
    "normal_texture": "normalTexture",
    "occlusion_texture": "occlusionTexture",
    "metallic_texture": "metallicRoughnessTexture",
    "roughness_texture": "metallicRoughnessTexture",
}


def from_trimesh(source: Any) -> Scene:
    """A scene of a `trimesh.Trimesh`, `PointCloud` or `Scene`, with its colours, materials and textures."""
    scene, materials = Scene(), dict[int, Material]()
    if not hasattr(source, "graph"):
        if not hasattr(source, "vertices"):
            raise TypeError(f"from_trimesh takes a mesh, a point cloud or a scene, not {type(source).__name__}")
        scene._place(_add(scene, source, materials), None, None, "")
        return scene
    drawn = {name: geometry for name, geometry in source.geometry.items() if not hasattr(geometry, "entities")}
    warn(f"the path {name!r} is not drawn [unsupported-geometry]" for name in source.geometry if name not in drawn)
    meshes = {name: _add(scene, geometry, materials) for name, geometry in drawn.items()}
    for node in source.graph.nodes_geometry:
        transform, name = source.graph[node]
        if name in meshes:
            scene._place(meshes[name], transform, None, str(node))
    return scene


def _add(scene: Scene, geometry: Any, materials: dict[int, Material]) -> _lustra.Mesh:
    vertices, faces, visual = geometry.vertices, getattr(geometry, "faces", None), geometry.visual
    material = uvs = colors = None
    if visual.kind == "texture":
        if id(visual.material) not in materials:
            materials[id(visual.material)] = _material(visual.material)
        material = materials[id(visual.material)]
        uvs = None if visual.uv is None else np.asarray(visual.uv)[:, :2] * [1, -1] + [0, 1]
    elif visual.kind == "face":
        vertices, colors = vertices[faces].reshape(-1, 3), np.repeat(visual.face_colors, 3, axis=0)
        faces = np.arange(len(vertices)).reshape(-1, 3)
    elif visual.kind == "vertex" and len(visual.vertex_colors):
        colors = visual.vertex_colors
    if colors is not None and np.min(colors[:, 3]) < 255:
        material = Material(alpha_mode="blend", roughness=0.6)
    # Normals that it holds are the file's, or the caller's; it would make up any others.
    is_held = faces is not None and visual.kind != "face" and "vertex_normals" in geometry._cache
    normals = geometry.vertex_normals if is_held else None
    return scene._add_geometry(vertices, faces, material, normals, uvs, colors, smooth=faces is not None)


def _material(source: Any) -> Material:
    name = str(getattr(source, "name", None) or "")
    if not hasattr(source, "baseColorFactor"):
        # As in an MTL file. Its default grey only holds the place of an image.
        image, color = source.image, np.asarray(source.diffuse) / 255
        tint = 1 if image is not None and (source.diffuse[:3] == 102).all() else _arrays.linear(color[:3])
        roughness = (2 / (max(source.glossiness, 0) + 2)) ** 0.25
        return Material(name, base_color=tint, alpha=color[3], roughness=roughness, base_color_texture=image)
    color = np.ones(4) if source.baseColorFactor is None else np.asarray(source.baseColorFactor) / 255
    properties = {ours: getattr(source, theirs) for ours, theirs in PBR.items()}
    return Material(
        name,
        base_color=color[:3],
        alpha=color[3],
        metallic=1 if source.metallicFactor is None else source.metallicFactor,
        roughness=1 if source.roughnessFactor is None else source.roughnessFactor,
        **properties,
        alpha_mode=source.alphaMode or "opaque",
        double_sided=bool(source.doubleSided),
    )
