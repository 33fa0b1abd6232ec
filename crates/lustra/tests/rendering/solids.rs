//! Solids in, on and through one another, on the CPU's tracer and on a GPU's.

use crate::paths::{pinpoint, solid_glass};
use crate::support::*;

/// The two faces of a wide plate, as one mesh.
fn plate(front: f32, back: f32) -> Mesh {
    let corners = [front, back].map(|z| [[-4.0, -4.0, z], [4.0, -4.0, z], [4.0, 5.0, z], [-4.0, 5.0, z]]);
    Mesh::triangles(corners.concat(), vec![0, 1, 2, 0, 2, 3, 4, 6, 5, 4, 7, 6]).unwrap()
}

/// What a ray shows of a white wall from `left` to `right` behind plates, each an index and the heights of its faces.
fn through(plates: &[(f32, f32, f32)], degrees: f32, [left, right]: [f32; 2], mut judge: impl FnMut(f32)) {
    let wall = Mat4::from_translation(Vec3::new(0.5 * (left + right), 0.0, -1.501))
        * Mat4::from_scale(Vec3::new(0.5 * (right - left), 1.0, 1.0));
    let mut scene = scene_of([(placed_square(wall), unlit(1.0))]);
    for &(ior, front, back) in plates {
        add(&mut scene, plate(front, back), solid_glass().set(Property::Ior, ior), Node::new());
    }
    let settings = pinpoint(dark(), turned(degrees)).path_trace(1024);
    on_each_tracer(|rig| judge(rig.draw(&scene, &settings).rgb(0.0, 0.0).x));
}

/// Between two indices, head on.
fn reflectance(one: f32, other: f32) -> f32 {
    ((one - other) / (one + other)).powi(2)
}

/// The drink overlaps its glass, or touches it.
const DRINKS: [[(f32, f32, f32); 2]; 2] =
    [[(2.0, 0.0, -1.1), (1.3, -1.0, -1.5)], [(2.0, 0.0, -1.0), (1.3, -1.0, -1.5)]];

#[test]
fn a_drink_meets_its_glass_with_no_air_between() {
    // Of a stack of faces, the odds of reflection add up.
    let odds: f32 =
        [(1.0, 2.0), (2.0, 1.3), (1.3, 1.0)].map(|(a, b)| reflectance(a, b)).map(|r| r / (1.0 - r)).iter().sum();
    for plates in DRINKS {
        through(&plates, 0.0, [-1.0, 1.0], |seen| {
            assert!((seen - 1.0 / (1.0 + odds)).abs() < 0.012, "{seen} for {plates:?}")
        });
    }
}

#[test]
fn each_medium_bends_light_by_its_own_index() {
    let reach = |layers: &[(f32, f32)]| {
        -layers.iter().map(|(ior, depth)| depth * (40f32.to_radians().sin() / ior).asin().tan()).sum::<f32>()
    };
    let bubble = [(1.5, 0.0, -1.5), (1.0, -0.4, -0.9)];
    let drinks = DRINKS.map(|plates| (plates, reach(&[(2.0, 1.0), (1.3, 0.5)])));
    for (plates, x) in drinks.into_iter().chain([(bubble, reach(&[(1.5, 1.0), (1.0, 0.5)]))]) {
        through(&plates, 40.0, [x - 0.015, x + 0.015], |seen| assert!(seen > 0.7, "{seen} for {plates:?}"));
    }
}
