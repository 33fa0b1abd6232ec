use std::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn showing(texture: Texture) -> Scene {
    scene_of([(square(), unlit(1.0).with_texture(Slot::BaseColor, texture))])
}

fn masked(mask: Texture) -> Material {
    unlit(1.0).with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, mask)
}

#[test]
fn an_image_starts_at_the_top_left_and_is_decoded_from_srgb() {
    everywhere(|rig| {
        let texture = Texture::new(2, 2, vec![RED, GREEN, BLUE, [128, 128, 128, 255]]).unwrap().filter(Filter::Nearest);
        let picture = rig.draw(&showing(texture), &dark());
        for ((x, y), due) in
            [((-0.5, 0.5), Vec3::X), ((0.5, 0.5), Vec3::Y), ((-0.5, -0.5), Vec3::Z), ((0.5, -0.5), Vec3::splat(0.2159))]
        {
            assert_near(picture.rgb(x, y), due, 0.01);
        }
    });
}

#[test]
fn wraps_and_transforms_place_the_image() {
    on_each_backend(|rig| {
        // The middle of the square goes to u = 1.5 + 1/3.
        for (wrap, due) in [(Wrap::Repeat, Vec3::Z), (Wrap::Mirror, Vec3::X), (Wrap::Clamp, Vec3::Z)] {
            let texture =
                strip(&[RED, GREEN, BLUE]).wrap(wrap, wrap).transform([4.0 / 3.0, 0.0], 0.0, [1.0, 1.0]).unwrap();
            let picture = rig.draw(&showing(texture), &dark());
            assert_near(picture.rgb(0.0, 0.0), due, 0.0);
            assert_near(picture.rgb(-0.67, 0.0), if wrap == Wrap::Clamp { Vec3::Z } else { Vec3::Y }, 0.0);
        }
        // A quarter turn makes u follow v.
        let picture =
            rig.draw(&showing(strip(&[RED, GREEN, BLUE]).transform([0.0; 2], FRAC_PI_2, [1.0; 2]).unwrap()), &dark());
        assert_near(picture.rgb(0.0, 0.8), Vec3::X, 0.0);
        assert_near(picture.rgb(0.0, -0.8), Vec3::Z, 0.0);
    });
}

#[test]
fn each_set_of_coordinates_can_be_read_and_vertex_colours_multiply() {
    everywhere(|rig| {
        for set in 0..4 {
            let mesh = (0..4).fold(square(), |mesh, other| {
                mesh.uvs(other, vec![[if other == set { 0.25 } else { 0.75 }, 0.5]; 4]).unwrap()
            });
            let material = unlit(0.5).with_texture(Slot::BaseColor, left_half().uv_set(set).unwrap());
            let scene = scene_of([(mesh.colors(vec![[1.0, 0.5, 0.2, 1.0]; 4]).unwrap(), material)]);
            assert_near(rig.draw(&scene, &dark()).rgb(0.0, 0.0), Vec3::new(0.5, 0.25, 0.1), 0.006);
        }
    });
}

#[test]
fn mipmaps_average_light() {
    on_each_backend(|rig| {
        let checks =
            (0..256 * 256).map(|i| if (i % 256 + i / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect();
        rig.draw(&showing(Texture::new(256, 256, checks).unwrap()), &dark())
            .pixels
            .iter()
            .for_each(|pixel| assert_grey(pixel.truncate(), 0.5, 0.02));
    });
}

#[test]
fn anisotropic_filtering_keeps_stripes_that_run_into_the_distance() {
    on_each_backend(|rig| {
        let stripes = (0..256 * 256).map(|i| if i % 32 < 16 { [255; 4] } else { [0, 0, 0, 255] }).collect();
        let material = unlit(1.0).with_texture(Slot::BaseColor, Texture::new(256, 256, stripes).unwrap());
        // A pixel spans 4 texels across the stripes, and 46 along them.
        let picture = rig.draw(
            &scene_of([(placed_square(Mat4::from_rotation_x(-85f32.to_radians())), material)]),
            &dark().size(64, 64),
        );
        assert!(
            picture.rgb(0.06, 0.0).x > 0.8 && picture.rgb(0.19, 0.0).x < 0.2,
            "{} {}",
            picture.rgb(0.06, 0.0),
            picture.rgb(0.19, 0.0)
        );
    });
}

#[test]
fn a_normal_map_has_red_rightwards_and_green_upwards_even_when_mirrored() {
    everywhere(|rig| {
        for flip in [1.0, -1.0] {
            let mut scene = Scene::new();
            let material =
                matte(1.0).with_texture(Slot::Normal, strip(&[[204, 178, 217, 255]])).set(Property::NormalScale, 0.5);
            add(
                &mut scene,
                square(),
                material,
                Node::new().transform(Mat4::from_scale(Vec3::new(flip, 1.0, 1.0)).to_cols_array_2d()),
            );
            let (normal, l) = (Vec3::new(0.3 * flip, 0.198, 0.702).normalize(), Vec3::new(0.5, 0.6, 0.62).normalize());
            assert_grey(rig.draw(&scene, &sunlit(l)).rgb(0.0, 0.0), normal.dot(l) / PI, 0.006);
        }
    });
}

#[test]
fn roughness_is_green_metalness_is_blue_and_occlusion_dims_only_indirect_light() {
    everywhere(|rig| {
        let packed = strip(&[[51, 102, 153, 255]]);
        let mapped = [Slot::Occlusion, Slot::Roughness, Slot::Metallic]
            .into_iter()
            .fold(plastic(0.7, 1.0), |material, slot| material.with_texture(slot, packed.clone()));
        let (mapped, plain) = (
            mapped.set(Property::Metallic, 1.0).set(Property::OcclusionStrength, 0.5),
            plastic(0.7, 0.4).set(Property::Metallic, 0.6),
        );
        assert_near(
            rig.radiance(mapped.clone(), &sunlit(turned(10.0))),
            rig.radiance(plain.clone(), &sunlit(turned(10.0))),
            0.005,
        );
        assert_near(rig.radiance(mapped, &white_sky()), 0.6 * rig.radiance(plain, &white_sky()), 0.005);
    });
}

#[test]
fn the_alpha_map_multiplies_alpha_before_the_cutout_in_both_shading_models() {
    everywhere(|rig| {
        for shading in [Shading::Physical, Shading::Stylized] {
            // 0.8 × 0.8 passes the cutoff; 0.8 × 0.6 does not, though each factor would.
            let material = masked(strip(&[[204; 4], [153; 4]]))
                .with_unlit(false)
                .with_texture(Slot::BaseColor, strip(&[[255, 255, 255, 204]]));
            let picture = rig.draw(&scene_of([(square(), material)]), &dark().shading(shading));
            assert_eq!([picture.at(-0.5, 0.0).w, picture.at(0.5, 0.0).w], [1.0, 0.0]);
        }
    });
}

#[test]
fn alpha_equal_to_the_cutoff_survives_and_opaque_ignores_alpha() {
    everywhere(|rig| {
        for (mode, alpha, due) in [
            (AlphaMode::Mask, 0.5, 1.0),
            (AlphaMode::Mask, 0.49, 0.0),
            (AlphaMode::Opaque, 0.0, 1.0),
            (AlphaMode::Blend, 0.25, 0.25),
        ] {
            let scene = scene_of([(square(), unlit(1.0).with_alpha_mode(mode).set(Property::Alpha, alpha))]);
            assert_eq!(rig.draw(&scene, &dark().samples(4)).middle(), Vec4::splat(due), "{mode:?} at {alpha}");
        }
    });
}

#[test]
fn meshes_that_share_a_diffuse_texture_keep_their_own_masks() {
    everywhere(|rig| {
        let (diffuse, right_half) = (strip(&[GREEN]), strip(&[[0; 4], [255; 4]]));
        let part = |y: f32, mask: Texture| {
            (square_at([0.0, y, 0.0], 0.5), masked(mask).with_texture(Slot::BaseColor, diffuse.clone()))
        };
        let picture = rig.draw(&scene_of([part(0.5, left_half()), part(-0.5, right_half)]), &dark());
        assert_eq!(
            [(-0.25, 0.5), (0.25, 0.5), (-0.25, -0.5), (0.25, -0.5)].map(|(x, y)| picture.at(x, y).w),
            [1.0, 0.0, 0.0, 1.0]
        );
    });
}

#[test]
fn a_cut_out_keeps_its_coverage_at_a_distance() {
    // One column in four is solid: its mean alpha lies far under the cutoff.
    let bars =
        Texture::new(512, 512, (0..512 * 512).map(|i| if i % 4 == 0 { [255; 4] } else { [0; 4] }).collect()).unwrap();
    everywhere(|rig| {
        for samples in [1, 4] {
            for material in [
                masked(bars.clone()),
                masked(bars.clone()).set(Property::AlphaCutoff, 0.8),
                masked(strip(&[[255; 4]])).with_texture(Slot::Alpha, None).with_texture(Slot::BaseColor, bars.clone()),
            ] {
                let covered = rig.draw(&scene_of([(square(), material)]), &dark().samples(samples)).mean().w;
                assert!((covered - 0.25).abs() < 0.03, "{covered} with {samples} samples");
            }
        }
    });
}

#[test]
fn a_cut_out_has_smooth_edges() {
    let disc = (0..32 * 32)
        .map(|i| [((13.0 - ((i % 32) as f32 - 15.5).hypot((i / 32) as f32 - 15.5)) * 64.0) as u8; 4])
        .collect();
    let scene = scene_of([(square(), masked(Texture::new(32, 32, disc).unwrap()))]);
    everywhere(|rig| {
        let picture = rig.draw(&scene, &dark().size(64, 64).samples(4));
        assert!(picture.soft_pixels() > 60, "{}", picture.soft_pixels());
        assert!((picture.mean().w - PI * 11.0 * 11.0 / 1024.0).abs() < 0.01, "{}", picture.mean().w);
    });
}

#[test]
fn a_texture_beyond_the_device_is_scaled_down_with_a_warning() {
    once(|rig| {
        let picture = rig.draw(&showing(Texture::new(1 << 17, 1, vec![GREEN; 1 << 17]).unwrap()), &dark());
        assert_near(picture.rgb(0.0, 0.0), Vec3::Y, 0.005);
        assert_eq!(rig.renderer.diagnostics()[0].code(), "texture-downscaled");
    });
}

#[test]
fn a_cutoff_that_no_alpha_reaches_hides_even_a_steep_edge() {
    let masked = unlit(1.0).with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half());
    on_each_backend(|rig| {
        for (alpha, cutoff) in [(1.0, 1.1), (0.5, 0.55)] {
            let scene =
                scene_of([(square(), masked.clone().set(Property::Alpha, alpha).set(Property::AlphaCutoff, cutoff))]);
            assert_eq!(rig.draw(&scene, &dark().samples(4)).mean(), Vec4::ZERO);
        }
    });
}
