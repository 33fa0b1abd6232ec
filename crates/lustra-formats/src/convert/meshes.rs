//! The objects of an OBJ model as glTF nodes, meshes and accessors.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec3A};
use lustra_scene::{Batch, Bounds, Code, Geometry, Material, Scene, Selection, Slot, Topology, any_perpendicular};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::bake::Area;
use super::glb::Glb;
use super::textures::TextureWriter;
use super::{materials, unwritable};
use crate::error::Result;

// OpenGL's numbers.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Writes every object with its materials, and gives the places of their nodes.
pub(super) fn write(scene: &Scene, glb: &mut Glb, textures: &mut TextureWriter) -> Result<Vec<usize>> {
    // Staging adds the tangents that the renderer would use, so that no other program has to guess them.
    let stage = scene.stage(&Selection::default()).map_err(|error| unwritable(error.to_string()))?;
    let batches = || stage.batches.iter().zip(&stage.sources);
    // By the staged material, of which one in the file gives several if it has tiles or lies on the back of another.
    let mut areas = FxHashMap::default();
    for batch in &stage.batches {
        let uvs = batch.geometry.uvs[0].iter().copied().map(Vec2::from);
        let implied = batch.geometry.uvs[0].is_empty().then_some(Vec2::ZERO);
        let area = areas.entry(Arc::as_ptr(&batch.material)).or_insert(Area::EMPTY);
        *area = uvs.chain(implied).fold(*area, Area::including);
    }

    let (mut primitives, mut written) = (vec![Vec::new(); scene.nodes.len()], FxHashMap::default());
    for (batch, source) in batches() {
        // glTF refuses a normal map or anisotropy on lines and points.
        let is_bare = batch.geometry.topology != Topology::Triangles && batch.material.tangent_space().is_some();
        let material = *written.entry((Arc::as_ptr(&batch.material), is_bare)).or_insert_with(|| {
            let material = if is_bare { bare(&batch.material, textures) } else { (*batch.material).clone() };
            materials::write(material, areas[&Arc::as_ptr(&batch.material)], glb, textures)
        });
        primitives[source.node_of(0)].push(primitive(batch, material, glb));
    }

    let mut nodes = Vec::new();
    for (node, primitives) in scene.nodes.iter().zip(primitives).filter(|pair| !pair.1.is_empty()) {
        let mesh = glb.push("meshes", json!({"name": node.name, "primitives": primitives}));
        let mut node = json!({"name": node.name, "mesh": mesh});
        if scene.origin != DVec3::ZERO {
            node["translation"] = scene.origin.to_array().into();
        }
        nodes.push(glb.push("nodes", node));
    }
    Ok(nodes)
}

fn bare(material: &Material, textures: &TextureWriter) -> Material {
    textures.report(Code::ConversionLoss, material, "its lines and points lose the normal map and the anisotropy");
    let mut material = material.clone();
    material.textures.retain(|slot, _| !matches!(slot, Slot::Normal | Slot::ClearcoatNormal | Slot::Anisotropy));
    material.factors.anisotropy = 0.0;
    material
}

fn primitive(Batch { geometry, material, .. }: &Batch, material_index: usize, glb: &mut Glb) -> Value {
    let Geometry { positions, normals, tangents, uvs, colors, .. } = &**geometry;
    let position = floats(glb, positions);
    // Those of every vertex and to the last bit, or validators object.
    let Bounds { min, max } = Bounds::around(positions.iter().copied().map(Vec3::from));
    glb.json["accessors"][position]["min"] = min.as_dvec3().to_array().into();
    glb.json["accessors"][position]["max"] = max.as_dvec3().to_array().into();
    let mut attributes = json!({"POSITION": position});
    if !normals.is_empty() {
        attributes["NORMAL"] = floats(glb, normals).into();
    }
    if !tangents.is_empty() {
        attributes["TANGENT"] = floats(glb, tangents).into();
    } else if geometry.topology == Topology::Triangles && material.tangent_space().is_some() {
        attributes["TANGENT"] = floats(glb, &normals.iter().map(level_tangent).collect::<Vec<_>>()).into();
    }
    if !uvs[0].is_empty() {
        attributes["TEXCOORD_0"] = floats(glb, &uvs[0]).into();
    } else if !material.textures.is_empty() || material.tangent_space().is_some() {
        attributes["TEXCOORD_0"] = floats(glb, &vec![[0.0; 2]; positions.len()]).into();
    }
    if !colors.is_empty() {
        let rgb = |color: &[f32; 4]| Vec3::from_slice(color).saturate().to_array();
        attributes["COLOR_0"] = floats(glb, &colors.iter().map(rgb).collect::<Vec<_>>()).into();
    }
    let mode = match geometry.topology {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    json!({"attributes": attributes, "indices": indices(glb, geometry), "material": material_index, "mode": mode})
}

/// What the renderer takes where there are no texture coordinates to follow.
fn level_tangent(&normal: &[f32; 3]) -> [f32; 4] {
    any_perpendicular(Vec3A::from(normal).normalize_or(Vec3A::Z)).extend(1.0).into()
}

fn floats<const N: usize>(glb: &mut Glb, elements: &[[f32; N]]) -> usize {
    let bytes: Vec<u8> = elements.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    accessor(
        glb,
        &bytes,
        ARRAY_BUFFER,
        json!({"componentType": FLOAT, "type": format!("VEC{N}"), "count": elements.len()}),
    )
}

fn indices(glb: &mut Glb, Geometry { indices, positions, .. }: &Geometry) -> usize {
    // The greatest number of a type restarts a strip, and so is no index.
    let (kind, width) = if positions.len() <= usize::from(u16::MAX) { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
    let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(width)).collect();
    accessor(
        glb,
        &bytes,
        ELEMENT_ARRAY_BUFFER,
        json!({"componentType": kind, "type": "SCALAR", "count": indices.len()}),
    )
}

fn accessor(glb: &mut Glb, bytes: &[u8], target: u32, mut accessor: Value) -> usize {
    let view = glb.view(bytes);
    glb.json["bufferViews"][view]["target"] = target.into();
    accessor["bufferView"] = view.into();
    glb.push("accessors", accessor)
}
