//! The tracks of a scene's nodes as glTF animations.

use lustra_scene::{Interpolation, NodePart, Scene, Target, Track};
use serde_json::{Value, json};

use super::glb::Glb;
use super::nodes::Tree;

pub(super) fn write(scene: &Scene, tree: &Tree, glb: &mut Glb) {
    for animation in &scene.animations {
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for track in &animation.tracks {
            let Target::Node(node, part) = track.target else { continue };
            let (path, width, copies) = match part {
                NodePart::Translation => ("translation", 3, &tree.copies),
                NodePart::Rotation => ("rotation", 4, &tree.copies),
                NodePart::Scale => ("scale", 3, &tree.copies),
                NodePart::Weights | NodePart::Weight(_) => ("weights", 1, &tree.copies),
                NodePart::Visible => ("scale", 3, &tree.switches),
            };
            let can_move = |copy: &&usize| path != "weights" || glb.json["nodes"][**copy].get("mesh").is_some();
            let channel = |copy: &usize| json!({"sampler": samplers.len(), "target": {"node": copy, "path": path}});
            let own: Vec<Value> = copies.get(&node).into_iter().flatten().filter(can_move).map(channel).collect();
            if !own.is_empty() {
                channels.extend(own);
                samplers.push(sampler(track, if part == NodePart::Visible { 3 } else { 1 }, width, glb));
            }
        }
        if !channels.is_empty() {
            glb.push("animations", json!({"name": animation.name, "samplers": samplers, "channels": channels}));
        }
    }
}

/// Each number of the track is written `repeats` times, into elements of `width`.
fn sampler(track: &Track, repeats: usize, width: usize, glb: &mut Glb) -> Value {
    let values: Vec<f32> = track.values.iter().flat_map(|&value| std::iter::repeat_n(value, repeats)).collect();
    let input = glb.floats(&track.times, 1);
    let interpolation = if track.interpolation == Interpolation::Step { "STEP" } else { "LINEAR" };
    json!({"input": glb.bounded(input, track.times.as_chunks::<1>().0), "output": glb.floats(&values, width), "interpolation": interpolation})
}
