//! Taking from a GLB file what nothing uses, and what it has twice. Nodes keep their places.

use lustra_scene::Code;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::glb::{Glb, items, remove, whole};
use crate::session::{Place, Session};
use crate::text::quoted;

/// Where a channel's target names a property by its place.
pub(super) const POINTER: &str = "/extensions/KHR_animation_pointer/pointer";
/// Each refers only to those after it.
const LISTS: [&str; 7] = ["meshes", "materials", "textures", "images", "samplers", "accessors", "bufferViews"];

/// The extensions in use of which it is not known what they refer to.
pub(super) fn foreign_extensions(glb: &mut Glb) -> Vec<String> {
    let is_known =
        |name: &str| crate::gltf::is_supported(name) || name.contains("_materials_") || name.starts_with("KHR_xmp");
    glb.items("extensionsUsed")
        .filter_map(|name| name.as_str().filter(|name| !is_known(name)))
        .map(str::to_owned)
        .collect()
}

pub(super) fn prune(glb: &mut Glb, session: &Session) {
    if let Some(name) = foreign_extensions(glb).first() {
        let message = format!("what was hidden or replaced stays in the file, since {} may refer to it", quoted(name));
        return session.report(Code::ConversionLoss, Place::Model, message);
    }
    LISTS.into_iter().for_each(|list| collect(glb, list));
    cut_views(glb);
    collect(glb, "bufferViews");
    compact(glb);
    LISTS.into_iter().rev().for_each(|list| collect(glb, list));
}

/// Calls `visit` with each member below `value` whose key `fits`, but for an author's extras.
fn members(value: &mut Value, fits: &dyn Fn(&str) -> bool, visit: &mut dyn FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| members(item, fits, visit)),
        Value::Object(all) => {
            for (key, member) in all.iter_mut().filter(|(key, _)| *key != "extras") {
                if fits(key) { visit(member) } else { members(member, fits, visit) }
            }
        }
        _ => {}
    }
}

/// Calls `visit` with each value that is a place in `list`.
pub(super) fn references(glb: &mut Glb, list: &str, visit: &mut dyn FnMut(&mut Value)) {
    let mut named = |owners: &str, key: &str| {
        glb.items(owners).for_each(|it| members(it, &|own| own.eq_ignore_ascii_case(key), visit))
    };
    match list {
        "meshes" => named("nodes", "mesh"),
        "materials" => named("meshes", "material"),
        "textures" => named("materials", "index"),
        "images" => named("textures", "source"),
        "samplers" => named("textures", "sampler"),
        "bufferViews" => ["accessors", "images", "meshes"].into_iter().for_each(|owners| named(owners, "bufferView")),
        _ => {
            other_accessors(glb, visit);
            // Draco numbers its own attributes under the same key.
            for primitive in glb.items("meshes").flat_map(|mesh| items(mesh, "primitives")) {
                let own = primitive.as_object_mut().into_iter().flatten();
                let own =
                    own.filter(|(key, _)| ["attributes", "indices", "targets"].contains(&key.to_lowercase().as_str()));
                own.for_each(|(_, it)| if it.is_number() { visit(it) } else { members(it, &|_| true, visit) });
            }
        }
    }
}

/// The same of the accessors that are no mesh's.
pub(super) fn other_accessors(glb: &mut Glb, visit: &mut dyn FnMut(&mut Value)) {
    let keys = ["input", "output", "inverseBindMatrices"];
    for owners in ["animations", "skins"] {
        glb.items(owners)
            .for_each(|it| members(it, &|key| keys.iter().any(|own| own.eq_ignore_ascii_case(key)), visit));
    }
    let instances =
        glb.items("nodes").filter_map(|node| node.pointer_mut("/extensions/EXT_mesh_gpu_instancing/attributes"));
    instances.for_each(|attributes| members(attributes, &|_| true, visit));
}

/// The place in `list` that a channel's `target` names, and the rest of its pointer.
fn pointed<'a>(target: &'a Value, list: &str) -> Option<(usize, &'a str)> {
    let (place, rest) = target.pointer(POINTER)?.as_str()?.strip_prefix(&format!("/{list}/"))?.split_once('/')?;
    Some((place.parse().ok()?, rest))
}

/// Keeps the channels whose target `stays`, and the animations that have any.
pub(super) fn retain_channels(glb: &mut Glb, mut stays: impl FnMut(&mut Value) -> bool) {
    for mut animation in glb.take_list("animations") {
        let channels = animation.get_mut("channels").and_then(Value::as_array_mut);
        if channels.is_none_or(|all| {
            all.retain_mut(|channel| channel.get_mut("target").is_none_or(&mut stays));
            !all.is_empty()
        }) {
            glb.push("animations", animation);
        }
    }
}

/// Leaves one of each item of `list` that is referred to.
fn collect(glb: &mut Glb, list: &str) {
    let (old, mut kept) = (glb.take_list(list), Vec::new());
    let (mut is_used, mut is_animated) = (vec![false; old.len()], vec![false; old.len()]);
    references(glb, list, &mut |it| whole(it).and_then(|at| is_used.get_mut(at)).into_iter().for_each(|it| *it = true));
    for channel in glb.items("animations").flat_map(|it| items(it, "channels")) {
        pointed(&channel["target"], list)
            .and_then(|(at, _)| is_animated.get_mut(at))
            .into_iter()
            .for_each(|it| *it = true);
    }
    let (mut places, mut known) = (vec![None; old.len()], FxHashMap::default());
    for (index, item) in old.into_iter().enumerate().filter(|(index, _)| is_used[*index]) {
        // Users know meshes and materials by their names.
        let mut content = item.clone();
        if !matches!(list, "meshes" | "materials") {
            remove(&mut content, "name");
        }
        places[index] =
            Some(*known.entry((content.to_string(), is_animated[index].then_some(index))).or_insert_with(|| {
                kept.push(item);
                kept.len() - 1
            }));
    }
    let moved = |old: usize| places.get(old).copied().flatten();
    references(glb, list, &mut |it| whole(it).and_then(moved).into_iter().for_each(|new| *it = new.into()));
    retain_channels(glb, |target| {
        let Some((old, rest)) = pointed(target, list) else { return true };
        let new = moved(old).map(|new| format!("/{list}/{new}/{rest}"));
        new.zip(target.pointer_mut(POINTER)).map(|(new, pointer)| *pointer = new.into()).is_some()
    });
    kept.into_iter().for_each(|item| _ = glb.push(list, item));
}

/// Gives each accessor a view of its own bytes, unless they are interleaved or compressed.
fn cut_views(glb: &mut Glb) {
    let views: Vec<Value> = glb.items("bufferViews").map(|it| it.clone()).collect();
    for mut accessor in glb.take_list("accessors") {
        let cut = || {
            let mut view = views.get(whole(&accessor["bufferView"])?).filter(|it| it["extensions"].is_null())?.clone();
            let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|kind| accessor["type"] == *kind)? + 1;
            let size = width * [1, 1, 2, 2, 4, 4, 4].get(whole(&accessor["componentType"])?.checked_sub(5120)?)?;
            let stride =
                Some(whole(&view["byteStride"]).unwrap_or(size)).filter(|it| *it <= size.next_multiple_of(4))?;
            let [outer, inner] = [&view, &accessor].map(|it| whole(&it["byteOffset"]).unwrap_or(0));
            let length =
                whole(&accessor["count"])?.checked_mul(stride)?.min(whole(&view["byteLength"])?.checked_sub(inner)?);
            (view["byteOffset"], view["byteLength"]) = (outer.checked_add(inner)?.into(), length.into());
            Some(view)
        };
        if let Some(view) = cut() {
            remove(&mut accessor, "byteOffset");
            accessor["bufferView"] = glb.push("bufferViews", view).into();
        }
        glb.push("accessors", accessor);
    }
}

/// Leaves the binary chunk only the bytes of its views, each once.
fn compact(glb: &mut Glb) {
    let (old, mut offsets) = (std::mem::take(&mut glb.binary), FxHashMap::default());
    for mut view in glb.take_list("bufferViews") {
        let mut settle = |owner: &mut Value| {
            let (offset, length) = (whole(&owner["byteOffset"]).unwrap_or(0), whole(&owner["byteLength"]).unwrap_or(0));
            if let Some(bytes) =
                old.get(offset..offset.saturating_add(length)).filter(|_| whole(&owner["buffer"]) == Some(0))
            {
                owner["byteOffset"] = json!(*offsets.entry(bytes).or_insert_with(|| glb.append(bytes)));
            }
        };
        settle(&mut view);
        view.get_mut("extensions")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|it| it.values_mut())
            .for_each(settle);
        glb.push("bufferViews", view);
    }
}
