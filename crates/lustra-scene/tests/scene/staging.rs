use std::f64::consts::FRAC_PI_4;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use lustra_scene::{Geometry, Light, LightKind, Node, Selection, StageError, Transform};

use crate::{assert_near, scene_of, square};

fn moved(x: f64) -> Node {
    Node { transform: Transform::Matrix(DAffine3::from_translation(DVec3::X * x)), ..Node::default() }
}

#[test]
fn repeated_meshes_share_a_batch_and_hidden_nodes_hide_their_children() {
    let mut scene = scene_of(square());
    scene.lights.push(Light::new(LightKind::Point));
    scene.nodes[0].light = Some(0);
    scene.nodes.extend([2.0, 4.0, 8.0].map(|x| Node { children: vec![0], visible: x < 5.0, ..moved(x) }));
    let stage = scene.stage(&Selection::default()).unwrap();
    assert_eq!((stage.batches.len(), stage.triangle_count(), stage.lights.len()), (1, 4, 2));
    assert_eq!((stage.bounds.min.x, stage.bounds.max.x, stage.origin), (2.0, 5.0, DVec3::ZERO));
}

#[test]
fn allocations_last_from_stage_to_stage_until_an_edit() {
    let mut scene = scene_of(square());
    Arc::make_mut(&mut scene.materials[0]).factors.anisotropy = 1.0;
    let [first, second] = [0, 1].map(|_| scene.stage(&Selection::default()).unwrap().batches.remove(0));
    assert!(Arc::ptr_eq(&first.geometry, &second.geometry) && Arc::ptr_eq(&first.material, &second.material));
    Arc::make_mut(&mut scene.meshes[0].primitives[0].geometry).positions[2][1] = 7.0;
    let edited = scene.stage(&Selection::default()).unwrap();
    assert_eq!((edited.bounds.max.y, edited.batches[0].geometry.bounds().max.y), (7.0, 7.0));
}

#[test]
fn bounds_hug_a_turned_mesh() {
    let mut scene = scene_of(Geometry { indices: vec![0, 1, 3], ..square() });
    scene.nodes[0].transform = Transform::Matrix(DAffine3::from_rotation_z(FRAC_PI_4));
    // The box's own corner (1, 1) would reach √2.
    assert_near(scene.stage(&Selection::default()).unwrap().bounds.max, [0.5f32.sqrt(), 0.5f32.sqrt(), 0.0]);
}

#[test]
fn far_placements_are_recentred_with_their_lights() {
    let mut scene = scene_of(square());
    scene.lights.push(Light::new(LightKind::Point));
    scene.nodes = vec![Node { mesh: Some(0), ..moved(1e9) }, Node { light: Some(0), ..moved(1e9 + 0.75) }];
    let stage = scene.stage(&Selection::default()).unwrap();
    assert_eq!(stage.origin, DVec3::new(1e9 + 0.5, 0.5, 0.0));
    assert_eq!((stage.bounds.size(), stage.lights[0].position.x), (Vec3::new(1.0, 1.0, 0.0), 0.25));
}

#[test]
fn a_scene_built_wrongly_is_an_error() {
    let stage = |node: Node, selection: Selection| {
        let mut scene = scene_of(square());
        scene.nodes = vec![Node { children: vec![1], ..Node::default() }, node];
        scene.stage(&selection).unwrap_err()
    };
    let rest = Selection::default();
    assert_eq!(stage(Node { children: vec![1], ..Node::default() }, rest), StageError::Cycle(1));
    assert_eq!(stage(Node { mesh: Some(0), ..moved(f64::NAN) }, rest), StageError::NotFinite(1));
    assert_eq!(
        stage(Node { mesh: Some(3), ..Node::default() }, rest).to_string(),
        "there is no mesh 3: the scene has 1"
    );
    assert_eq!(stage(Node::default(), Selection { time: Some(f32::NAN), ..rest }), StageError::BadTime);
}
