//! Pictures of one input of the material.

use crate::support::*;

/// Light, exposure and a shading model that would all show if they leaked in.
fn showing(quantity: Quantity) -> Settings {
    sunlit(Vec3::Z).exposure(2.0).shading(Shading::Stylized).background(Background::Environment).quantity(quantity)
}

#[test]
fn each_quantity_shows_the_value_that_the_material_has() {
    let base = Vec3::new(0.8, 0.4, 0.2);
    let material = plastic(base.to_array(), 0.3)
        .set(Property::Metallic, 0.25)
        .set(Property::Ior, 2.0)
        .set(Property::SpecularWeight, 0.5)
        .set(Property::OcclusionStrength, 0.5)
        .with_texture(Slot::Occlusion, strip(&[[51; 4]]));
    let scene = scene_of([(placed_square(Mat4::from_rotation_y(30f32.to_radians())), material)]);
    on_each_backend(|rig| {
        for (quantity, due) in [
            (Quantity::BaseColor, base),
            (Quantity::Normal, 0.5 + 0.5 * turned(30.0)),
            (Quantity::Roughness, Vec3::splat(0.3)),
            (Quantity::Metallic, Vec3::splat(0.25)),
            (Quantity::F0, 0.75 * 0.5 / 9.0 + 0.25 * base),
            (Quantity::Alpha, Vec3::ONE),
            (Quantity::Occlusion, Vec3::splat(0.6)),
            (Quantity::Uv, Vec3::new(0.5, 0.5, 0.0)),
        ] {
            let image = rig.image(&scene, &showing(quantity));
            assert_near(Picture::of(&image).rgb(0.0, 0.0), due, 0.004);
            let is_color = matches!(quantity, Quantity::BaseColor | Quantity::F0);
            let bytes = Vec4::from(image.to_srgb8()[33 * 33 / 2].map(f32::from)).truncate();
            assert!(bytes.abs_diff_eq(255.0 * if is_color { encoded(due) } else { due }, 1.5), "{quantity:?}: {bytes}");
        }
    });
}

#[test]
fn a_quantity_is_of_the_nearest_surface_and_only_alpha_shows_what_a_mask_cuts() {
    let behind = || (square_at([0.0, 0.0, -0.5], 1.0), plastic(1.0, 0.9));
    let front =
        |mode| plastic(1.0, 0.2).set(Property::Alpha, 0.6).with_alpha_mode(mode).with_texture(Slot::Alpha, left_half());
    on_each_backend(|rig| {
        for mode in [AlphaMode::Mask, AlphaMode::Blend] {
            let scene = scene_of([(square(), front(mode)), behind()]);
            for (quantity, left, right) in [(Quantity::Roughness, 0.2, 0.9), (Quantity::Alpha, 0.6, 0.0)] {
                let picture = rig.draw(&scene, &showing(quantity));
                assert_grey(picture.rgb(-0.5, 0.0), left, 0.004);
                assert_grey(picture.rgb(0.5, 0.0), right, 0.004);
            }
        }
    });
}
