//! Each layer against the formula of its glTF extension, under one light.

use std::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

fn seen_from(v: Vec3, l: Vec3) -> Settings {
    sunlit(l).camera(camera_from(v))
}

#[test]
fn clearcoat_lies_over_the_body_and_dims_emission() {
    on_each_backend(|rig| {
        let (v, l) = (turned(60.0), turned(-50.0));
        let material = matte(0.5)
            .set(Property::Emissive, 1.0)
            .set(Property::Clearcoat, 0.8)
            .set(Property::ClearcoatRoughness, 0.3);
        let coat = 0.8 * schlick(0.04, v.z);
        assert_grey(
            rig.radiance(material, &seen_from(v, l)),
            (1.0 - coat) * (0.5 / PI * l.z + 1.0) + coat * ggx(v, l, 0.3) * l.z,
            0.004,
        );
    });
}

#[test]
fn the_coat_ignores_the_normal_map_of_the_body() {
    on_each_backend(|rig| {
        let coated = || matte(0.0).set(Property::Clearcoat, 1.0).set(Property::ClearcoatRoughness, 0.3);
        let (tilted, peak) = (strip(&[[204, 128, 230, 255]]), 0.04 * ggx(Vec3::Z, Vec3::Z, 0.3));
        assert_grey(rig.radiance(coated().with_texture(Slot::Normal, tilted.clone()), &sunlit(Vec3::Z)), peak, 0.01);
        assert!(rig.radiance(coated().with_texture(Slot::ClearcoatNormal, tilted), &sunlit(Vec3::Z)).x < 0.01 * peak);
    });
}

fn sheen(v: Vec3, l: Vec3, roughness: f32) -> f32 {
    let (a, h) = (roughness * roughness, (v + l).normalize());
    let (rough, smooth) =
        ([21.5473, 3.82987, 0.19823, -1.97760, -4.32054], [25.3245, 3.32435, 0.16801, -1.27393, -4.85967]);
    let p: [f32; 5] = std::array::from_fn(|i| rough[i] + (smooth[i] - rough[i]) * (1.0 - a).powi(2));
    let fit = |x: f32| p[0] / (1.0 + p[1] * x.powf(p[2])) + p[3] * x + p[4];
    let lambda = |x: f32| if x < 0.5 { fit(x).exp() } else { (2.0 * fit(0.5) - fit(1.0 - x)).exp() };
    (2.0 + 1.0 / a) * (1.0 - h.z * h.z).powf(0.5 / a)
        / (2.0 * PI)
        / (4.0 * v.z * l.z * (1.0 + lambda(v.z) + lambda(l.z)))
}

#[test]
fn sheen_adds_its_lobe_and_takes_its_albedo_from_the_body() {
    let (v, l) = (turned(65.0), turned(40.0));
    let direction = |step: usize| {
        let (z, around) = (((step / 100) as f32 + 0.5) / 100.0, ((step % 100) as f32 + 0.5) / 50.0 * PI);
        Vec3::new(around.cos() * (1.0 - z * z).sqrt(), around.sin() * (1.0 - z * z).sqrt(), z)
    };
    let albedo = (0..10_000).map(direction).map(|l| sheen(v, l, 0.6) * l.z).sum::<f32>() * 2.0 * PI / 10_000.0;
    on_each_backend(|rig| {
        let color = Vec3::new(0.8, 0.4, 0.0);
        let material = matte(0.5).set(Property::SheenColor, color.to_array()).set(Property::SheenRoughness, 0.6);
        assert_near(
            rig.radiance(material, &seen_from(v, l)),
            (color * sheen(v, l, 0.6) + 0.5 / PI * (1.0 - 0.8 * albedo)) * l.z,
            0.012,
        );
    });
}

#[test]
fn iridescence_matches_a_worked_film() {
    on_each_backend(|rig| {
        let film = |weight: f32| plastic(0.0, 0.2).set(Property::Iridescence, weight);
        let (worked, peak) = (Vec3::new(0.0074, 0.0384, 0.0161), ggx(Vec3::Z, Vec3::Z, 0.2));
        assert_near(rig.radiance(film(1.0), &sunlit(Vec3::Z)), worked * peak, 0.012);
        assert_near(rig.radiance(film(0.5), &sunlit(Vec3::Z)), (worked + 0.04) * 0.5 * peak, 0.012);
        assert_grey(
            rig.radiance(film(1.0).set(Property::IridescenceThicknessMax, 0.0), &sunlit(Vec3::Z)),
            0.04 * peak,
            0.012,
        );
    });
}

#[test]
fn anisotropy_stretches_the_lobe_along_the_turned_tangent() {
    let (v, l) = (Vec3::Z, Vec3::new(0.4, 0.15, 0.9).normalize());
    on_each_backend(|rig| {
        for rotation in [0.0, 0.5, FRAC_PI_2] {
            let local = |direction: Vec3| direction.rotate_z(-rotation);
            let widths = Vec3::new(0.09 + 0.91 * 0.6 * 0.6, 0.09, 1.0);
            let distribution =
                1.0 / (PI * widths.x * widths.y * (local(v + l).normalize() / widths).length_squared().powi(2));
            let visibility = 0.5 / (l.z * (local(v) * widths).length() + v.z * (local(l) * widths).length());
            let material = plastic(0.0, 0.3).set(Property::Anisotropy, 0.6).set(Property::AnisotropyRotation, rotation);
            let seen = rig.radiance(material, &seen_from(v, l).sun_intensity(100.0));
            assert_grey(seen, 100.0 * 0.04 * distribution * visibility * l.z, 0.012);
        }
    });
}

#[test]
fn diffuse_transmission_moves_light_to_the_far_side() {
    on_each_backend(|rig| {
        let leaf = || {
            matte(0.5).set(Property::DiffuseTransmission, 0.4).set(Property::DiffuseTransmissionColor, [1.0, 0.5, 0.0])
        };
        assert_grey(rig.radiance(leaf(), &sunlit(turned(60.0))), 0.6 * 0.5 / PI * 0.5, 0.005);
        assert_near(rig.radiance(leaf(), &sunlit(turned(120.0))), 0.4 * Vec3::new(1.0, 0.5, 0.0) / PI * 0.5, 0.005);
    });
}

fn glass(roughness: f32) -> Material {
    plastic(1.0, roughness).set(Property::Transmission, 1.0)
}

#[test]
fn a_thin_wall_passes_light_from_behind_in_a_mirrored_lobe() {
    on_each_backend(|rig| {
        let (tint, l) = (Vec3::new(1.0, 0.5, 0.25), turned(20.0));
        let seen = rig.radiance(glass(0.5).set(Property::BaseColor, tint.to_array()), &sunlit(turned(160.0)));
        assert_near(seen, tint * 0.96 * ggx(Vec3::Z, l, 0.5) * l.z, 0.01);
        let metal = glass(0.5).set(Property::Metallic, 1.0);
        assert_grey(rig.radiance(metal, &sunlit(turned(160.0))), 0.0, 0.0);
    });
}

#[test]
fn a_volume_absorbs_over_its_thickness_in_world_units() {
    on_each_backend(|rig| {
        let solid = glass(0.0)
            .set(Property::Thickness, 0.5)
            .set(Property::AttenuationDistance, 0.75)
            .set(Property::AttenuationColor, [0.9, 0.5, 0.2]);
        let mut scene = scene_of([(square_at([0.0, 0.0, -2.0], 2.0), unlit(1.0))]);
        add(&mut scene, square(), solid, Node::new().transform(Mat4::from_scale(Vec3::splat(3.0)).to_cols_array_2d()));
        assert_near(rig.draw(&scene, &dark()).rgb(0.0, 0.0), 0.96 * Vec3::new(0.9, 0.5, 0.2).powf(2.0), 0.01);
    });
}

#[test]
fn refraction_follows_snell_and_dispersion_spreads_the_index() {
    // The wall's brightness is 0.5 + x/4, so what shows through tells where the ray went.
    let ramp = square_at([0.0, 0.0, -3.0], 2.0)
        .colors([0.0, 1.0, 1.0, 0.0].map(|grey| [grey, grey, grey, 1.0]).into())
        .unwrap();
    let incidence = 50f32.to_radians();
    on_each_backend(|rig| {
        for (dispersion, indices) in [(0.0, Vec3::splat(1.5)), (20.0, Vec3::new(1.25, 1.5, 1.75))] {
            let solid = glass(0.0)
                .set(Property::SpecularWeight, 0.0)
                .set(Property::Thickness, 2.0)
                .set(Property::Dispersion, dispersion);
            let scene =
                scene_of([(ramp.clone(), unlit(1.0)), (placed_square(Mat4::from_rotation_y(incidence)), solid)]);
            let shift = indices.map(|ior| -2.0 * (incidence - (incidence.sin() / ior).asin()).sin());
            assert_near(rig.draw(&scene, &dark()).rgb(0.0, 0.0), 0.5 + shift / 4.0, 0.01);
        }
    });
}

#[test]
fn roughness_blurs_what_is_behind_unless_the_index_is_one() {
    on_each_backend(|rig| {
        let mut beside_edge = |material: Material| {
            let scene = scene_of([
                (square_at([0.0, 0.0, -1.0], 1.0), unlit(1.0).with_texture(Slot::BaseColor, left_half())),
                (square(), material),
            ]);
            rig.draw(&scene, &dark().size(128, 128)).rgb(0.025, 0.0).x
        };
        assert!(beside_edge(glass(0.0)) < 0.01 && beside_edge(glass(0.8).set(Property::Ior, 1.0)) < 0.01);
        assert!(beside_edge(glass(0.8)) > 0.15);
    });
}

/// A slot, the property that it multiplies, and whether it is an sRGB colour.
const FACTOR_SLOTS: [(Slot, Property, bool); 17] = [
    (Slot::BaseColor, Property::BaseColor, true),
    (Slot::Alpha, Property::Alpha, false),
    (Slot::Roughness, Property::Roughness, false),
    (Slot::Metallic, Property::Metallic, false),
    (Slot::Emissive, Property::Emissive, true),
    (Slot::SpecularWeight, Property::SpecularWeight, false),
    (Slot::SpecularTint, Property::SpecularTint, true),
    (Slot::Transmission, Property::Transmission, false),
    (Slot::Thickness, Property::Thickness, false),
    (Slot::Clearcoat, Property::Clearcoat, false),
    (Slot::ClearcoatRoughness, Property::ClearcoatRoughness, false),
    (Slot::SheenColor, Property::SheenColor, true),
    (Slot::SheenRoughness, Property::SheenRoughness, false),
    (Slot::Iridescence, Property::Iridescence, false),
    (Slot::IridescenceThickness, Property::IridescenceThicknessMax, false),
    (Slot::DiffuseTransmission, Property::DiffuseTransmission, false),
    (Slot::DiffuseTransmissionColor, Property::DiffuseTransmissionColor, true),
];

/// A texture of its own size, wrap and set of coordinates, which shows `texel` only if all three are honoured.
fn disguised(index: usize, texel: [u8; 4]) -> Texture {
    // The middle of the square has u = 1.3 in set 0, and u = −0.3 in set 1.
    let (set, (width, height)) = (index % 2, (10 + 10 * (index % 4), 1 + 3 * (index % 5)));
    let (wrap, places) = [(Wrap::Repeat, [0.3, 0.7]), (Wrap::Mirror, [0.7, 0.3]), (Wrap::Clamp, [1.0, 0.0])][index % 3];
    let column = |x: usize| {
        if ((x as f32 + 0.5) / width as f32 - places[set]).abs() < 0.16 { texel } else { texel.map(|part| part ^ 0x80) }
    };
    let texels = (0..width * height).map(|i| column(i % width)).collect();
    Texture::new(width as u32, height as u32, texels).unwrap().wrap(wrap, wrap).uv_set(set).unwrap()
}

#[test]
fn a_material_with_every_texture_draws_like_its_factors() {
    let base =
        Material::new("everything").with_alpha_mode(AlphaMode::Blend).set(Property::IridescenceThicknessMin, 0.0);
    let base = base.set(Property::AttenuationDistance, 0.5).set(Property::AttenuationColor, [0.9, 0.4, 0.2]);
    let (mut mapped, mut plain) = (base.clone(), base);
    for (index, (slot, property, srgb)) in FACTOR_SLOTS.into_iter().enumerate() {
        let byte = if slot == Slot::Metallic { 60 } else { 90 + 6 * index as u8 };
        let (stored, factor) = (f32::from(byte) / 255.0, if slot == Slot::IridescenceThickness { 600.0 } else { 1.0 });
        let texel = if slot == Slot::BaseColor { [byte, byte, byte, 255] } else { [byte; 4] };
        mapped = mapped.set(property, factor).with_texture(slot, disguised(index, texel));
        plain = plain.set(property, factor * if srgb { ((stored + 0.055) / 1.055).powf(2.4) } else { stored });
    }
    let directions = [
        (Slot::Normal, [150, 110, 250, 255]),
        (Slot::ClearcoatNormal, [100, 140, 250, 255]),
        (Slot::Anisotropy, [220, 200, 180, 255]),
        (Slot::Occlusion, [150; 4]),
    ];
    for (index, (slot, texel)) in directions.into_iter().enumerate() {
        mapped = mapped.set(Property::Anisotropy, 1.0).with_texture(slot, disguised(2 * index, texel));
        plain = plain.set(Property::Anisotropy, 1.0).with_texture(slot, strip(&[texel]));
    }
    let around = |u: f32| [[u - 0.01, 1.0], [u + 0.01, 1.0], [u + 0.01, 0.0], [u - 0.01, 0.0]].to_vec();
    let mesh = square().uvs(0, around(1.3)).unwrap().uvs(1, around(-0.3)).unwrap();
    on_each_backend(|rig| {
        for toward_sun in [turned(-25.0), turned(70.0), turned(150.0)] {
            let settings = white_sky().sun(toward_sun.into()).sun_intensity(20.0).camera(camera_from(turned(30.0)));
            let [seen, due] = [&mapped, &plain]
                .map(|material| rig.draw(&scene_of([(mesh.clone(), material.clone())]), &settings).middle());
            assert!(seen.abs_diff_eq(due, 0.008 * due.max_element()), "saw {seen}, not {due}");
        }
    });
}
