use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;
use lustra_scene::{Animation, Interpolation, NodePart, Selection, Target, Track};

use crate::{assert_near, scene_of, square};

/// Where (1, 0, 0) is at `time`, under keys at 1 s and 3 s.
fn point_at(time: Option<f32>, part: NodePart, interpolation: Interpolation, values: &[f32]) -> Vec3 {
    let mut scene = scene_of(square());
    let track = Track { target: Target::Node(0, part), interpolation, times: [1.0, 3.0].into(), values: values.into() };
    scene.animations.push(Animation { name: String::new(), tracks: vec![track] });
    assert_eq!(scene.animations[0].duration(), 3.0);
    let stage = scene.stage(&Selection { time, ..Selection::default() }).unwrap();
    stage.batches[0].instances[0].world_from_mesh.transform_point3(Vec3::X)
}

#[test]
fn keys_hold_at_the_ends_and_without_a_time_nothing_plays() {
    let height = |time, how| point_at(time, NodePart::Translation, how, &[0.0, 2.0, 0.0, 0.0, 6.0, 0.0]).y;
    assert_eq!(
        [None, Some(0.0), Some(1.5), Some(9.0)].map(|time| height(time, Interpolation::Linear)),
        [0.0, 2.0, 3.0, 6.0]
    );
    assert_eq!([Some(2.9), Some(3.0)].map(|time| height(time, Interpolation::Step)), [2.0, 6.0]);
}

#[test]
fn a_spline_reproduces_the_cubic_that_its_keys_came_from() {
    // y = t³ has values 1 and 27, and slopes 3 and 27. The outer tangents must not matter.
    let keys = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(|y| [0.0, y, 0.0]);
    for time in [1.0f32, 1.5, 2.25, 3.0] {
        assert_near(
            point_at(Some(time), NodePart::Translation, Interpolation::Cubic, keys.as_flattened()),
            [1.0, time.powi(3), 0.0],
        );
    }
}

#[test]
fn rotations_take_the_shorter_arc_at_an_even_pace() {
    let (sine, cosine) = 22.5f32.to_radians().sin_cos();
    for quarter_turn in [FRAC_1_SQRT_2, -FRAC_1_SQRT_2] {
        let keys = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, quarter_turn, quarter_turn];
        assert_near(point_at(Some(1.5), NodePart::Rotation, Interpolation::Linear, &keys), [cosine, sine, 0.0]);
    }
}
