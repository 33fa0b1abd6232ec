//! Times `physical_direct` for one point and for eight: `cargo bench -p lustra-material`.

use std::hint::black_box;
use std::time::Instant;

use glam::{Vec2, Vec3A};
use lustra_material::model::{self, Surface};
use lustra_material::wide::{self, LANES, Level, fill, pack, vectorized};
use lustra_scene::Layers;

const POINTS: usize = 1024;

/// The best of many rounds.
fn nanoseconds_a_point(mut round: impl FnMut()) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        round();
        start.elapsed().as_secs_f64()
    };
    (0..2000).map(timed).fold(f64::MAX, f64::min) * 1e9 / POINTS as f64
}

fn main() {
    let surface = Surface {
        base_color: Vec3A::splat(0.5),
        f0: Vec3A::splat(0.04),
        specular_weight: 1.0,
        roughness: 0.4,
        normal: Vec3A::Z,
        clearcoat: model::Clearcoat { weight: 1.0, roughness: 0.1, normal: Vec3A::Z },
        ..Surface::default()
    };
    let toward =
        |index: usize| model::cosine_direction(Vec3A::Z, Vec2::new(0.618 * index as f32, index as f32 / POINTS as f32));
    let (lights, v): (Vec<Vec3A>, _) = ((0..POINTS).map(toward).collect(), toward(300));
    for (name, layers) in [("plain", Layers::default()), ("coated", Layers { clearcoat: true, ..Layers::default() })] {
        let response = model::physical_response(layers, &surface, v);
        let one = nanoseconds_a_point(|| {
            for &l in &lights {
                black_box(model::physical_direct(black_box(layers), black_box(&surface), black_box(&response), v, l));
            }
        });
        let eight = vectorized!(Level::new(), simd => {
            let (surface, response, v) = (fill(simd, surface), fill(simd, response), fill(simd, v));
            let lights: Vec<_> = lights.as_chunks::<LANES>().0.iter().map(|eight| pack(simd, *eight)).collect();
            nanoseconds_a_point(|| {
                for &l in &lights {
                    let (layers, surface, response) = black_box((layers, &surface, &response));
                    black_box(wide::physical_direct(simd, layers, surface, response, v, l));
                }
            })
        });
        println!("{name}: {one:.1} ns a point in one lane, {eight:.1} ns in eight");
    }
}
