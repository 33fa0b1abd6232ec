//! Meshes: their primitives' materials and variants, and sharing geometry among them.

use std::sync::Arc;

use lustra_scene::{MAX_UV_SETS, Mesh, Primitive, Scene};
use rustc_hash::FxHashMap;

use super::document::Document;
use super::json::{At, Json};
use super::{geometry, materials};
use crate::error::Result;
use crate::repair::check_uvs;

/// Fills the scene's meshes and variants, appending the default material if some primitive has none.
pub(super) fn read(document: &Document, uv_sets: [usize; MAX_UV_SETS], scene: &mut Scene) -> Result<()> {
    if let Some(extension) = document.root.extension("KHR_materials_variants") {
        scene.variants = extension.list("variants")?.map(|variant| variant.name()).collect();
    }
    let default_material = scene.materials.len();
    let mut shapes: FxHashMap<Vec<u8>, Option<Primitive>> = FxHashMap::default();
    for mesh in document.root.list("meshes")? {
        let mut primitives = Vec::new();
        for at in mesh.list("primitives")? {
            let key = shape_key(&at);
            if !shapes.contains_key(&key) {
                shapes.insert(key.clone(), geometry::read(document, &at, uv_sets)?);
            }
            let Some(mut primitive) = shapes[&key].clone() else { continue };
            primitive.material = document.optional_index(&at, "material", "materials")?.unwrap_or(default_material);
            if primitive.material == scene.materials.len() {
                scene.materials.push(Arc::new(materials::default_material("default".to_owned())));
            }
            if let Some(extension) = at.extension("KHR_materials_variants") {
                for mapping in extension.list("mappings")? {
                    let material = document.index(&mapping.require("material")?, "materials")?;
                    for variant in mapping.list("variants")? {
                        primitive.variants.push((variant.index_below(scene.variants.len(), "variants")?, material));
                    }
                }
            }
            let mut materials: Vec<_> =
                primitive.variants.iter().map(|pair| pair.1).chain([primitive.material]).collect();
            materials.sort_unstable();
            materials.dedup();
            for material in materials {
                check_uvs(&primitive.geometry, &scene.materials, material, document.session, at.place());
            }
            primitives.push(primitive);
        }
        scene.meshes.push(Mesh { name: mesh.name(), primitives, weights: document.weights(&mesh) });
    }
    Ok(())
}

/// Equal for primitives that differ only in their materials, so that those are read and uploaded once.
fn shape_key(primitive: &At) -> Vec<u8> {
    fn write(json: Option<&Json>, key: &mut Vec<u8>) {
        let Some(json) = json else { return key.push(b'-') };
        key.push(b'(');
        key.extend(json.number().into_iter().flat_map(f64::to_le_bytes));
        json.items().iter().for_each(|item| write(Some(item), key));
        for (name, value) in json.members() {
            key.extend(name.bytes());
            write(Some(value), key);
        }
        key.push(b')');
    }
    let (json, mut key) = (primitive.json, Vec::new());
    ["attributes", "indices", "mode", "targets"].iter().for_each(|member| write(json.get(member), &mut key));
    write(json.get("extensions").and_then(|all| all.get("KHR_draco_mesh_compression")), &mut key);
    key
}
