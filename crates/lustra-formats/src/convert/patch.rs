//! Edits of a scene, made to the glTF file that it was read from. All that they do not touch stays as it was written.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lustra_scene::{MAX_UV_SETS, Mesh, Scene};
use serde_json::{Value, json};

use super::bake::Area;
use super::glb::{Glb, items, remove, whole};
use super::textures::TextureWriter;
use super::{materials, meshes, prune};
use crate::error::Result;
use crate::gltf::material_table::SPECULAR_GLOSSINESS;
use crate::session::Session;

/// The lists of the scene `before` have the order of the file's.
pub(super) fn apply(glb: &mut Glb, before: &Scene, after: &Scene, session: &Session) -> Result<()> {
    let copied = reassign(glb, before, after);
    hide(glb, after);
    let mut areas = vec![[Area::EMPTY; MAX_UV_SETS]; after.materials.len()];
    for primitive in after.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        let own = primitive.variants.iter().map(|pair| pair.1).chain([primitive.material]);
        own.for_each(|material| meshes::widen(&mut areas[material], &primitive.geometry));
    }

    let (old, mut textures) = (glb.take_list("materials"), TextureWriter::new(session));
    for (index, material) in after.materials.iter().enumerate() {
        let source = copied.get(&index).copied().unwrap_or(index);
        let mut write =
            |it: &Arc<lustra_scene::Material>| materials::write((**it).clone(), &areas[index], glb, &mut textures);
        let json = match old.get(source).cloned() {
            Some(own) if Arc::ptr_eq(material, &before.materials[source]) => own,
            Some(mut own) if own["extensions"][SPECULAR_GLOSSINESS].is_null() => {
                merge(&mut own, &write(&before.materials[source]), &write(material));
                own
            }
            _ => write(material),
        };
        glb.push("materials", json);
    }
    textures.finish(glb)?;
    prune::prune(glb, session);
    Ok(())
}

/// Makes to `own` the changes that lead from `old` to `new`.
fn merge(own: &mut Value, old: &Value, new: &Value) {
    let keys: BTreeSet<&String> =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    if !own.is_object() {
        *own = json!({});
    }
    for key in keys.into_iter().filter(|&key| old[key] != new[key]) {
        let is_section =
            new[key].is_object() || (new[key].is_null() && (key == "extensions" || key.starts_with("pbr")));
        match &new[key] {
            _ if is_section && !key.ends_with("Texture") => merge(&mut own[key], &old[key], &new[key]),
            Value::Null => drop(remove(own, key)),
            value => own[key] = value.clone(),
        }
    }
}

/// Gives nodes their new meshes, and those their materials. The result has the original of each new material.
fn reassign(glb: &mut Glb, before: &Scene, after: &Scene) -> BTreeMap<usize, usize> {
    let materials_of = |mesh: &Mesh| -> Vec<usize> {
        mesh.primitives.iter().flat_map(|it| it.variants.iter().map(|pair| pair.1).chain([it.material])).collect()
    };
    let (mut sources, mut copied) = (BTreeMap::new(), BTreeMap::new());
    for (json, (old, new)) in glb.items("nodes").zip(before.nodes.iter().zip(&after.nodes)) {
        if let Some((old, new)) = old.mesh.zip(new.mesh) {
            json["mesh"] = new.into();
            sources.insert(new, old);
        }
    }
    let (old, default) = (glb.take_list("meshes"), glb.items("materials").count());
    for (index, mesh) in after.meshes.iter().enumerate() {
        let source = sources.get(&index).copied().unwrap_or(index);
        let Some(mut json) = old.get(source).cloned() else {
            // A copy that was copied again, and that nothing draws.
            glb.push("meshes", json!({}));
            continue;
        };
        let pairs = materials_of(&before.meshes[source]).into_iter().zip(materials_of(mesh));
        let changes: BTreeMap<usize, usize> = pairs.collect();
        copied.extend(changes.iter().filter(|(_, new)| **new >= before.materials.len()).map(|(old, new)| (*new, *old)));
        let change = |owner: &mut Value| {
            let new = changes.get(&whole(&owner["material"]).unwrap_or(default));
            new.into_iter().for_each(|&new| owner["material"] = new.into());
        };
        for primitive in items(&mut json, "primitives") {
            change(primitive);
            let variants = primitive.pointer_mut("/extensions/KHR_materials_variants");
            variants.into_iter().flat_map(|it| items(it, "mappings")).for_each(change);
        }
        glb.push("meshes", json);
    }
    copied
}

/// Takes the meshes from the nodes that have no instances, with all that only a mesh can have.
fn hide(glb: &mut Glb, scene: &Scene) {
    let is_hidden = |node: usize| scene.nodes.get(node).is_some_and(|it| it.drawn_instances().is_empty());
    for (_, node) in glb.items("nodes").enumerate().filter(|(node, _)| is_hidden(*node)) {
        ["mesh", "skin", "weights"].into_iter().for_each(|key| drop(remove(node, key)));
        node.get_mut("extensions").and_then(|all| remove(all, "EXT_mesh_gpu_instancing"));
    }
    prune::retain_channels(glb, |target| {
        let pointed = target.pointer(prune::POINTER).and_then(Value::as_str);
        let pointed = pointed.and_then(|it| it.strip_prefix("/nodes/")?.strip_suffix("/weights")?.parse().ok());
        !whole(&target["node"]).filter(|_| target["path"] == "weights").or(pointed).is_some_and(is_hidden)
    });
}
