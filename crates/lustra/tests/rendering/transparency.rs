use crate::support::*;

fn veil(color: Vec3, alpha: f32) -> Material {
    unlit(color.to_array()).set(Property::Alpha, alpha).with_alpha_mode(AlphaMode::Blend).with_double_sided(true)
}

/// Layers from the nearest to the farthest, each over the next.
fn composite(layers: impl DoubleEndedIterator<Item = (Vec3, f32)>) -> Vec4 {
    layers.rev().fold(Vec4::ZERO, |behind, (color, alpha)| color.extend(1.0) * alpha + behind * (1.0 - alpha))
}

#[track_caller]
fn assert_pixel(seen: Vec4, due: Vec4, tolerance: f32) {
    assert!(seen.abs_diff_eq(due, tolerance), "saw {seen}, not {due}");
}

#[test]
fn intersecting_surfaces_are_in_order_on_both_sides_whichever_comes_first() {
    let (red, blue) = ((Vec3::X, 0.6), (Vec3::Z, 0.5));
    let tilted = |angle: f32, (color, alpha)| (placed_square(Mat4::from_rotation_y(angle)), veil(color, alpha));
    everywhere(|rig| {
        for (parts, samples) in
            [([tilted(0.5, red), tilted(-0.5, blue)], 1), ([tilted(-0.5, blue), tilted(0.5, red)], 4)]
        {
            let picture = rig.draw(&scene_of(parts), &dark().samples(samples));
            assert_pixel(picture.at(-0.5, 0.1), composite([red, blue].into_iter()), 0.003);
            assert_pixel(picture.at(0.5, 0.1), composite([blue, red].into_iter()), 0.003);
        }
    });
}

#[test]
fn nested_shells_match_the_exact_composite_with_no_seams() {
    let shells = [(Vec3::X, 0.3), (Vec3::Y, 0.4), (Vec3::Z, 0.5), (Vec3::ONE, 0.3)];
    let shell = |index: usize| (sphere([0.0; 3], 1.0 - 0.15 * index as f32), veil(shells[index].0, shells[index].1));
    let due = composite(shells.into_iter().chain(shells.into_iter().rev()));
    on_each_backend(|rig| {
        let picture = rig.draw(&scene_of([2, 0, 3, 1].map(shell)), &dark().samples(4));
        (0..25)
            .for_each(|i| assert_pixel(picture.at((i % 5 - 2) as f32 * 0.11, (i / 5 - 2) as f32 * 0.11), due, 0.004));
    });
}

/// One mesh of `count` squares in a shuffled order, and its exact composite.
fn stack(count: usize) -> (Scene, Vec4) {
    let layer = |depth: usize| (Vec3::AXES[depth % 3], 0.3);
    let order = (0..count).map(|index| index * 7 % count);
    let positions = order
        .clone()
        .flat_map(|depth| [[-3.0, -2.0], [3.0, -2.0], [0.0, 4.0]].map(|[x, y]| [x, y, -0.05 * depth as f32]));
    let colors = order.flat_map(|depth| [layer(depth).0.extend(layer(depth).1).to_array(); 3]);
    let mesh = Mesh::triangles(positions.collect(), (0..3 * count as u32).collect())
        .unwrap()
        .colors(colors.collect())
        .unwrap();
    (scene_of([(mesh, veil(Vec3::ONE, 1.0))]), composite((0..count).map(layer)))
}

#[test]
fn each_quality_is_exact_up_to_its_layers_and_degrades_gently_beyond() {
    on_each_backend(|rig| {
        for (quality, exact) in [(Quality::Interactive, 4), (Quality::Standard, 8), (Quality::High, 16)] {
            let (scene, due) = stack(exact);
            assert_pixel(rig.draw(&scene, &dark().quality(quality)).middle(), due, 0.004);
            // Only what shows through the exact layers can be out of order, and nothing is lost.
            let (scene, due) = stack(24);
            let seen = rig.draw(&scene, &dark().quality(quality)).middle();
            assert_pixel(seen, due, 0.7f32.powi(exact as i32 - 1) * 0.5 + 0.004);
            assert!((seen.element_sum() - due.element_sum()).abs() < 0.015, "{seen} against {due}");
        }
    });
}

#[test]
fn an_opaque_surface_hides_what_is_behind_it() {
    everywhere(|rig| {
        let parts = [
            (square_at([0.0, 0.0, -1.0], 1.0), veil(Vec3::X, 0.5)),
            (square(), unlit([0.0, 1.0, 0.0])),
            (square_at([0.0, 0.0, 1.0], 1.0), veil(Vec3::Z, 0.25)),
        ];
        assert_pixel(rig.draw(&scene_of(parts), &dark().samples(4)).middle(), Vec4::new(0.0, 0.75, 0.25, 1.0), 0.002);
    });
}

fn pane(tint: [f32; 3]) -> Material {
    plastic(tint, 0.0).set(Property::Transmission, 1.0)
}

#[test]
fn glass_shows_glass_and_blended_surfaces_behind_it() {
    everywhere(|rig| {
        let behind = [
            (-3.0, unlit(1.0)),
            (-2.0, veil(Vec3::ZERO, 0.5)),
            (-1.0, pane([1.0, 0.5, 1.0])),
            (0.0, pane([1.0, 1.0, 0.25])),
        ];
        let scene = scene_of(behind.map(|(z, material)| (square_at([0.0, 0.0, z], 1.0), material)));
        assert_near(
            rig.draw(&scene, &dark().samples(4)).rgb(0.0, 0.0),
            0.5 * 0.96 * 0.96 * Vec3::new(1.0, 0.5, 0.25),
            0.01,
        );
    });
}

#[test]
fn glass_shows_the_environment_and_lets_a_transparent_background_through() {
    on_each_backend(|rig| {
        let mut middle = |material: Material, background| {
            rig.draw(&scene_of([(square(), material)]), &white_sky().background(background)).middle()
        };
        let clear = middle(pane([1.0; 3]), Background::Transparent);
        assert!((0.2..0.6).contains(&clear.w), "{clear}");
        assert_grey(clear.truncate() / clear.w, 1.0, 0.01);
        // Frosted glass hides any background, so it is opaque and shows the environment alone.
        assert_pixel(middle(pane([1.0; 3]).set(Property::Roughness, 0.7), Background::Transparent), Vec4::ONE, 0.01);
        assert_pixel(middle(pane([1.0, 0.5, 0.0]), Background::Environment), Vec4::new(1.0, 0.52, 0.04, 1.0), 0.01);
    });
}
