//! A scene's meshes as glTF's.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec2, Vec3A, Vec4};
use lustra_scene::{
    Batch, Code, Geometry, Influences, MAX_UV_SETS, Material, MorphTarget, Node, Primitive, Scene, Selection, Slot,
    Topology, any_perpendicular,
};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::bake::Area;
use super::glb::{Glb, numbers};
use super::textures::TextureWriter;
use super::{materials, unwritable};
use crate::error::Result;

/// A primitive of the file.
struct Piece<'a> {
    mesh: usize,
    geometry: Arc<Geometry>,
    /// One in the scene gives several if it has tiles or lies on the back of another.
    material: Arc<Material>,
    source_material: usize,
    /// Where its morph targets and joint weights are.
    deformed: Option<&'a Primitive>,
}

fn is_deformed(primitive: &Primitive) -> bool {
    !primitive.targets.is_empty() || !primitive.influences.is_empty()
}

/// Writes the `wanted` meshes with their materials. The result has the place in the file of each of the scene's meshes,
/// and the place in the scene of each of the file's materials.
pub(super) fn write(
    scene: &Scene,
    wanted: &BTreeSet<usize>,
    glb: &mut Glb,
    textures: &mut TextureWriter,
) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
    let pieces = pieces(scene, wanted, textures)?;
    let mut areas = FxHashMap::default();
    for Piece { geometry, material, .. } in &pieces {
        let areas = areas.entry(Arc::as_ptr(material)).or_insert([Area::EMPTY; MAX_UV_SETS]);
        widen(areas, geometry);
    }
    let (mut primitives, mut sources) = (vec![Vec::new(); scene.meshes.len()], Vec::new());
    let (mut materials, mut written) = (FxHashMap::default(), FxHashMap::default());
    for piece in &pieces {
        // glTF refuses a normal map or anisotropy on lines and points.
        let is_bare = piece.geometry.topology != Topology::Triangles && piece.material.tangent_space().is_some();
        let material = *materials.entry((Arc::as_ptr(&piece.material), is_bare)).or_insert_with(|| {
            let material = if is_bare { bare(&piece.material, textures) } else { (*piece.material).clone() };
            sources.push(piece.source_material);
            let json = materials::write(material, &areas[&Arc::as_ptr(&piece.material)], glb, textures);
            glb.push("materials", json)
        });
        let primitive =
            written.entry((Arc::as_ptr(&piece.geometry), material)).or_insert_with(|| primitive(piece, material, glb));
        primitives[piece.mesh].push(primitive.clone());
    }
    let mut write_mesh = |(mesh, primitives): (&lustra_scene::Mesh, Vec<Value>)| {
        let targets = primitives.first()?["targets"].as_array().map_or(0, Vec::len);
        let mut json = json!({"name": mesh.name, "primitives": primitives});
        if targets > 0 && mesh.weights.len() == targets {
            json["weights"] = numbers(&mesh.weights);
        }
        Some(glb.push("meshes", json))
    };
    Ok((scene.meshes.iter().zip(primitives).map(&mut write_mesh).collect(), sources))
}

/// Has each of `areas` include that set of the texture coordinates of `geometry`.
pub(super) fn widen(areas: &mut [Area; MAX_UV_SETS], geometry: &Geometry) {
    for (area, uvs) in areas.iter_mut().zip(&geometry.uvs) {
        *area = uvs
            .iter()
            .copied()
            .map(Vec2::from)
            .chain(uvs.is_empty().then_some(Vec2::ZERO))
            .fold(*area, Area::including);
    }
}

fn pieces<'a>(scene: &'a Scene, wanted: &BTreeSet<usize>, textures: &TextureWriter) -> Result<Vec<Piece<'a>>> {
    // Staging adds the tangents that the renderer would use, so that no other program has to guess them.
    let mut rigid = Scene { meshes: scene.meshes.clone(), materials: scene.materials.clone(), ..Scene::default() };
    rigid.meshes.iter_mut().for_each(|mesh| mesh.primitives.retain(|primitive| !is_deformed(primitive)));
    rigid.nodes =
        (0..scene.meshes.len()).map(|mesh| Node { mesh: wanted.get(&mesh).copied(), ..Node::default() }).collect();
    let stage = rigid.stage(&Selection::default()).map_err(|error| unwritable(error.to_string()))?;
    let mut pieces = Vec::new();
    for (Batch { geometry, material, .. }, source) in stage.batches.iter().zip(&stage.sources) {
        pieces.extend(source.instances.iter().map(|instance| Piece {
            mesh: instance.node as usize,
            geometry: geometry.clone(),
            material: material.clone(),
            source_material: source.material,
            deformed: None,
        }));
    }
    for &mesh in wanted {
        for primitive in
            scene.meshes[mesh].primitives.iter().filter(|it| is_deformed(it) && !it.geometry.indices.is_empty())
        {
            let (geometry, material) = (primitive.geometry.clone(), scene.materials[primitive.material].clone());
            if material.tiled_texture().is_some_and(|texture| texture.images().count() > 1) {
                textures.report(
                    Code::ConversionLoss,
                    &material,
                    "a mesh that bends keeps only the first of its UDIM tiles",
                );
            }
            pieces.push(Piece {
                mesh,
                geometry,
                material,
                source_material: primitive.material,
                deformed: Some(primitive),
            });
        }
    }
    Ok(pieces)
}

fn bare(material: &Material, textures: &TextureWriter) -> Material {
    textures.report(Code::ConversionLoss, material, "its lines and points lose the normal map and the anisotropy");
    let mut material = material.clone();
    material.textures.retain(|slot, _| !matches!(slot, Slot::Normal | Slot::ClearcoatNormal | Slot::Anisotropy));
    material.factors.anisotropy = 0.0;
    material
}

fn primitive(Piece { geometry, material, deformed, .. }: &Piece, material_index: usize, glb: &mut Glb) -> Value {
    let Geometry { positions, normals, tangents, uvs, colors, .. } = &**geometry;
    let mut attributes = json!({"POSITION": glb.positions(positions)});
    if !normals.is_empty() {
        attributes["NORMAL"] = glb.attribute(normals).into();
    }
    let space = material.tangent_space().filter(|_| geometry.topology == Topology::Triangles);
    if !tangents.is_empty() {
        attributes["TANGENT"] = glb.attribute(tangents).into();
    } else if space.is_some_and(|space| uvs[space.uv_set].is_empty()) && !normals.is_empty() {
        attributes["TANGENT"] = glb.attribute(&normals.iter().map(level_tangent).collect::<Vec<_>>()).into();
    }
    let read_sets = material.textures.values().map(|texture| usize::from(texture.uv_set) + 1).max();
    for (set, uvs) in
        uvs.iter().enumerate().take(read_sets.unwrap_or(usize::from(space.is_some() || !uvs[0].is_empty())))
    {
        let accessor =
            if uvs.is_empty() { glb.attribute(&vec![[0.0; 2]; positions.len()]) } else { glb.attribute(uvs) };
        attributes[format!("TEXCOORD_{set}")] = accessor.into();
    }
    if !colors.is_empty() {
        let colors = colors.iter().map(|&color| Vec4::from(color).saturate());
        attributes["COLOR_0"] = match colors.clone().all(|color| color.w == 1.0) {
            true => glb.attribute(&colors.map(|color| color.truncate().to_array()).collect::<Vec<_>>()),
            false => glb.attribute(&colors.map(|color| color.to_array()).collect::<Vec<_>>()),
        }
        .into();
    }
    for (set, Influences { joints, weights }) in deformed.iter().flat_map(|it| it.influences.iter()).enumerate() {
        attributes[format!("JOINTS_{set}")] = glb.joints(joints).into();
        attributes[format!("WEIGHTS_{set}")] = glb.attribute(weights).into();
    }
    let mode = match geometry.topology {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    let mut json =
        json!({"attributes": attributes, "indices": glb.indices(geometry), "material": material_index, "mode": mode});
    if let Some(primitive) = deformed.filter(|primitive| !primitive.targets.is_empty()) {
        json["targets"] = primitive.targets.iter().map(|target| morph_target(target, geometry, glb)).collect();
    }
    json
}

fn morph_target(target: &MorphTarget, geometry: &Geometry, glb: &mut Glb) -> Value {
    let still = vec![[0.0; 3]; if target.positions.is_empty() { geometry.positions.len() } else { 0 }];
    let mut json =
        json!({"POSITION": glb.positions(if target.positions.is_empty() { &still } else { &target.positions })});
    if !target.normals.is_empty() && !geometry.normals.is_empty() {
        json["NORMAL"] = glb.attribute(&target.normals).into();
    }
    json
}

/// What the renderer takes where there are no texture coordinates to follow.
fn level_tangent(&normal: &[f32; 3]) -> [f32; 4] {
    any_perpendicular(Vec3A::from(normal).normalize_or(Vec3A::Z)).extend(1.0).into()
}
