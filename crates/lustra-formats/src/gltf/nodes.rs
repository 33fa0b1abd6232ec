//! Nodes, their instances, skins and scenes.

use glam::{Affine3A, DAffine3, DMat4, DVec3, Mat4, Vec3, Vec4};
use lustra_scene::{Code, Instance, Node, Scene, Skin, SubScene, Transform, unit_rotation};

use super::accessor::Accessor;
use super::document::Document;
use super::json::At;
use crate::error::Result;
use crate::hierarchy::PLACEMENT_BYTES;
use crate::{Limit, repair};

/// Fills the scene's nodes, skins and sub-scenes. Its meshes and lights are read already.
pub(super) fn read(document: &Document, scene: &mut Scene) -> Result<()> {
    let indices =
        |owner: &At, key: &str| owner.list(key)?.map(|node| document.index(&node, "nodes")).collect::<Result<Vec<_>>>();
    scene.nodes.reserve_exact(document.count("nodes"));
    for at in document.root.list("nodes")? {
        let light = at.extension("KHR_lights_punctual").and_then(|extension| extension.get("light"));
        let visible = at.extension("KHR_node_visibility").and_then(|extension| document.flag(&extension, "visible"));
        let instancing = at.extension("EXT_mesh_gpu_instancing");
        scene.nodes.push(Node {
            name: at.name(),
            transform: transform(document, &at),
            children: indices(&at, "children")?,
            mesh: document.optional_index(&at, "mesh", "meshes")?,
            light: light.map(|light| light.index_below(scene.lights.len(), "lights")).transpose()?,
            camera: document.optional_index(&at, "camera", "cameras")?,
            skin: document.optional_index(&at, "skin", "skins")?,
            weights: document.weights(&at),
            visible: visible.unwrap_or(true),
            instances: instancing.map(|extension| instances(document, &extension)).transpose()?.flatten(),
        });
    }
    for at in document.root.list("skins")? {
        let joints = indices(&at, "joints")?;
        scene.skins.push(Skin { joint_from_mesh: inverse_binds(document, &at, joints.len())?, joints });
    }
    for at in document.root.list("scenes")? {
        scene.scenes.push(SubScene { name: at.name(), roots: indices(&at, "nodes")? });
    }
    if scene.scenes.is_empty() {
        // A library of parts has no scene, and perhaps no nodes. Showing them is more use than a blank picture.
        if scene.nodes.is_empty() {
            scene.nodes.extend((0..scene.meshes.len()).map(|mesh| Node { mesh: Some(mesh), ..Node::default() }));
        }
        scene.scenes.push(SubScene { name: String::new(), roots: scene.parentless_nodes() });
    }
    scene.default_scene =
        document.root.get("scene").map_or(Ok(0), |at| at.index_below(scene.scenes.len(), "scenes"))?;
    Ok(())
}

fn transform(document: &Document, node: &At) -> Transform {
    let matrix = document.numbers(node, "matrix").map(|columns| DMat4::from_cols_array(&columns));
    // Some writers put an identity matrix beside the three parts.
    match matrix.filter(|matrix| *matrix != DMat4::IDENTITY) {
        Some(matrix) => Transform::Matrix(DAffine3::from_mat4(matrix)),
        None => Transform::Trs {
            translation: document.numbers(node, "translation").map_or(DVec3::ZERO, DVec3::from),
            rotation: document.numbers::<4>(node, "rotation").map(|xyzw| unit_rotation(&xyzw)).unwrap_or_default(),
            scale: document.numbers(node, "scale").map_or(DVec3::ONE, DVec3::from),
        },
    }
}

fn finite_floats(document: &Document, accessor: &Accessor, backed: usize) -> Result<Vec<f32>> {
    let mut numbers = accessor.floats(document, backed)?;
    if repair::zero_non_finite(&mut numbers) {
        document.session.report(
            Code::BadValue,
            accessor.at.place(),
            "an accessor holds numbers that are not finite; 0 is used",
        );
    }
    Ok(numbers)
}

fn inverse_binds(document: &Document, skin: &At, joints: usize) -> Result<Vec<DAffine3>> {
    let Some(reference) = skin.get("inverseBindMatrices") else { return Ok(Vec::new()) };
    let accessor = Accessor::open(document, &reference, &[16])?;
    if accessor.count < joints {
        let message =
            format!("{joints} joints have {} inverse bind matrices; the rest get the identity", accessor.count);
        document.session.report(Code::BadSkin, reference.place(), message);
    }
    let numbers = finite_floats(document, &accessor, joints)?;
    Ok(numbers
        .chunks_exact(16)
        .take(joints)
        .map(|columns| DAffine3::from_mat4(Mat4::from_cols_slice(columns).as_dmat4()))
        .collect())
}

/// EXT_mesh_gpu_instancing, with the `_COLOR_0` that gltfpack and three.js add to it.
fn instances(document: &Document, extension: &At) -> Result<Option<Vec<Instance>>> {
    let attributes = extension.require("attributes")?;
    let open =
        |name: &str, widths: &[usize]| attributes.get(name).map(|at| Accessor::open(document, &at, widths)).transpose();
    let accessors =
        [open("TRANSLATION", &[3])?, open("ROTATION", &[4])?, open("SCALE", &[3])?, open("_COLOR_0", &[3, 4])?];
    let Some(count) = accessors.iter().flatten().map(|accessor| accessor.count).max() else { return Ok(None) };
    if accessors.iter().flatten().any(|accessor| accessor.count != count) {
        return Err(attributes.error(Code::Malformed, "the attributes of the instances differ in count"));
    }
    document.spend(extension, Limit::Instances, count)?;
    document.spend(extension, Limit::PosedBytes, count.saturating_mul(PLACEMENT_BYTES as usize))?;
    let mut columns: [(Vec<f32>, usize); 4] = Default::default();
    for (column, accessor) in columns.iter_mut().zip(&accessors) {
        if let Some(accessor) = accessor {
            *column = (finite_floats(document, accessor, 0)?, accessor.width);
        }
    }
    let instance = |index: usize| {
        let [translation, rotation, scale, color] =
            columns.each_ref().map(|(numbers, width)| (*width > 0).then(|| &numbers[index * width..][..*width]));
        let rotation = rotation.map(|xyzw| unit_rotation(&Vec4::from_slice(xyzw).as_dvec4().to_array()).as_quat());
        let (translation, scale) =
            (translation.map_or(Vec3::ZERO, Vec3::from_slice), scale.map_or(Vec3::ONE, Vec3::from_slice));
        Instance {
            world_from_mesh: Affine3A::from_scale_rotation_translation(
                scale,
                rotation.unwrap_or_default(),
                translation,
            ),
            color: color
                .map_or(Vec4::ONE, |c| Vec3::from_slice(c).extend(c.get(3).copied().unwrap_or(1.0)).max(Vec4::ZERO)),
            ..Instance::default()
        }
    };
    Ok(Some((0..count).map(instance).collect()))
}
