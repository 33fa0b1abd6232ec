//! The model against worked values and its own symmetries, and eight lanes against one.

use glam::{Mat3A, Vec2, Vec3A};
use lustra_scene::{Layers, Property};

use crate::ToneMap;
use crate::model::{self, Interaction, Surface, Texels};
use crate::wide::{self, LANES, Level, Simd, Wide, pack, vectorized};

struct Flat;

impl model::Derivatives for Flat {
    fn widened_roughness(&self, roughness: f32, _: Vec3A, _: u32, _: f32) -> f32 {
        roughness
    }
}

/// A surface that faces +Z.
fn surface_with(values: impl IntoIterator<Item = (Property, f32)>) -> (Layers, Surface) {
    let mut given = lustra_scene::Factors::default();
    values.into_iter().for_each(|(property, value)| given.set(property, Vec3A::splat(value).into()));
    let (layers, factors) = (Layers::of(&given), model::Factors::new(&given, Vec3A::splat(0.3), 20.0));
    let at = Interaction { basis: Mat3A::IDENTITY, color: glam::Vec4::ONE, depth_scale: 1.0, ..Interaction::default() };
    let authored = model::authored_surface(&factors, &Texels::EMPTY, &at, false);
    (layers, model::layered_surface(layers, &factors, &Flat, &authored, &Texels::EMPTY, &at, false))
}

fn numbers() -> impl FnMut() -> f32 {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / 16_777_216.0
    }
}

fn tilted(degrees: f32) -> Vec3A {
    Vec3A::new(degrees.to_radians().sin(), 0.0, degrees.to_radians().cos())
}

/// With single scattering alone, and without the light's cosine.
fn brdf((layers, surface): &(Layers, Surface), v: Vec3A, l: Vec3A) -> f32 {
    let whole = model::physical_response(*layers, surface, v);
    let single = model::Response { dielectric_gain: Vec3A::ONE, metal_gain: Vec3A::ONE, ..whole };
    model::physical_direct(*layers, surface, &single, v, l).x / l.z.abs()
}

#[test]
fn the_brdf_matches_values_worked_from_the_gltf_specification() {
    let grey = |more| surface_with([(Property::BaseColor, 0.5), (Property::Roughness, 0.5), more]);
    for (more, v, l, due) in [
        ((Property::Metallic, 0.0), 0.0, 0.0, 0.20372),
        ((Property::Metallic, 1.0), 0.0, 0.0, std::f32::consts::FRAC_2_PI),
        ((Property::Metallic, 0.0), 60.0, -60.0, 0.47517),
        ((Property::SpecularWeight, 0.5), 60.0, -60.0, 0.31716),
        ((Property::Metallic, 0.0), 0.0, 60.0, 0.15711),
    ] {
        let seen = brdf(&grey(more), tilted(v), tilted(l));
        assert!((seen / due - 1.0).abs() < 1e-4, "{more:?} from {v} to {l} gives {seen}");
    }
}

#[test]
fn the_base_and_the_stretched_lobe_and_the_sheen_are_reciprocal() {
    use Property::*;
    let mut next = numbers();
    for _ in 0..500 {
        let [v, l] = [(); 2].map(|()| model::cosine_direction(Vec3A::Z, Vec2::new(next(), 0.9 * next())));
        let base = [(BaseColor, next()), (Metallic, next()), (Roughness, 0.2 + 0.8 * next()), (Ior, 1.0 + next())];
        let stretched = base.into_iter().chain([(Anisotropy, next()), (AnisotropyRotation, 6.0 * next())]);
        // The sheen dims what is under it by the view alone, so nothing is.
        let cloth = [(BaseColor, 0.0), (SpecularWeight, 0.0), (SheenColor, 1.0), (SheenRoughness, 0.3 + 0.7 * next())];
        for surface in [surface_with(base), surface_with(stretched), surface_with(cloth)] {
            let (there, back) = (brdf(&surface, v, l), brdf(&surface, l, v));
            assert!((there - back).abs() <= 1e-3 * there + 1e-7, "{there} and {back} for {surface:?}");
        }
    }
    let coated = surface_with([(Clearcoat, 1.0), (ClearcoatRoughness, 0.5)]);
    assert!(brdf(&coated, tilted(80.0), Vec3A::Z) < 0.9 * brdf(&coated, Vec3A::Z, tilted(80.0)));
}

#[test]
fn a_path_reflects_an_area_as_it_does_a_punctual_light() {
    use Property::*;
    let metal = [(BaseColor, 0.8), (Metallic, 1.0), (Roughness, 0.9)];
    for more in [[(Clearcoat, 1.0), (ClearcoatRoughness, 0.4)], [(SheenColor, 0.7), (SheenRoughness, 0.5)]] {
        let (layers, surface) = surface_with(metal.into_iter().chain(more));
        for (v, l) in [(0.0, 70.0), (75.0, -20.0), (60.0, -60.0)].map(|(v, l)| (tilted(v), tilted(l))) {
            let bsdf = model::bsdf_of(layers, &surface, v, 0.0);
            let punctual = model::physical_direct(layers, &surface, &bsdf.response, v, l);
            assert_eq!(model::bsdf_value(layers, &surface, &bsdf, l).value, punctual);
        }
    }
}

/// An environment that differs from place to place and from map to map.
struct Ramp;

impl model::Environment for Ramp {
    fn environment_direction(&self, direction: Vec3A) -> Vec3A {
        direction
    }
    fn environment_map(&self, map: u32, place: Vec2) -> Vec3A {
        (place, map as f32).into()
    }
    fn lobe_samples(&self) -> f32 {
        5.0
    }
    fn environment_patches(&self) -> u32 {
        40
    }
    fn patch_direction(&self, index: u32) -> Vec3A {
        (model::on_circle(0.618 * index as f32), (index % 21) as f32 / 10.0 - 1.0).into()
    }
    fn patch_light(&self, index: u32) -> glam::Vec4 {
        glam::Vec4::new(index as f32, 1.0, 2.0, 0.3)
    }
}

impl<S: Simd> wide::Environment<S> for Ramp {
    fn environment_direction(&self, _: S, direction: wide::Vec3<S>) -> wide::Vec3<S> {
        direction
    }
    fn environment_map(&self, _: S, map: wide::U32<S>, place: wide::Vec2<S>) -> wide::Vec3<S> {
        wide::Vec3::new(place.x, place.y, wide::float(map))
    }
    fn lobe_samples(&self, simd: S) -> wide::F32<S> {
        wide::fill(simd, 5.0)
    }
    fn environment_patches(&self, simd: S) -> wide::U32<S> {
        wide::fill(simd, model::Environment::environment_patches(self))
    }
    fn patch_direction(&self, simd: S, index: wide::U32<S>) -> wide::Vec3<S> {
        wide::fill(simd, model::Environment::patch_direction(self, index[0]))
    }
    fn patch_light(&self, simd: S, index: wide::U32<S>) -> wide::Vec4<S> {
        wide::fill(simd, model::Environment::patch_light(self, index[0]))
    }
}

#[test]
fn eight_lanes_give_the_bits_of_one_whichever_branches_each_takes() {
    for level in [Level::new(), Level::baseline()] {
        vectorized!(level, simd => compare_lanes(simd));
    }
}

fn compare_lanes(simd: impl Simd) {
    let (mut next, all) = (numbers(), Layers::ALL);
    for _ in 0..100 {
        let surfaces = [(); LANES].map(|()| {
            let least = |it: Property| it.info().min.max(0.0);
            surface_with(Property::ALL.iter().map(|&it| (it, least(it) + (1.3 * next() - 0.3).max(0.0)))).1
        });
        let [v, l] = [1.0, -1.0].map(|side| {
            let toward = |_| Vec3A::new(next() - 0.5, next() - 0.5, (next() - 0.5).max(0.1 * side)).normalize();
            std::array::from_fn::<_, LANES, _>(toward)
        });
        let [point, eta] = [(); 2].map(|()| [(); LANES].map(|()| next()));
        let (surface, wide_v, wide_l) = (pack(simd, surfaces), pack(simd, v), pack(simd, l));
        let bsdf = wide::bsdf_of(simd, all, &surface, wide_v, pack(simd, eta.map(|eta| 2.0 * eta)));
        let direct = wide::physical_direct(simd, all, &surface, &bsdf.response, wide_v, wide_l);
        let square = wide::Vec2::new(pack(simd, point), pack(simd, eta));
        let sample = wide::bsdf_sample(simd, all, &surface, &bsdf, square, square.x);
        let sky = wide::lobe_radiance(
            simd,
            &Ramp,
            surface.normal,
            wide_v,
            surface.roughness,
            surface.metallic,
            square,
            wide_l.extend(square.y),
        );
        for (i, one) in surfaces.iter().enumerate() {
            let own = model::bsdf_of(all, one, v[i], 2.0 * eta[i]);
            assert_eq!(bsdf.lane(i), own);
            assert_eq!(direct.lane(i), model::physical_direct(all, one, &own.response, v[i], l[i]));
            assert_eq!(sample.lane(i), model::bsdf_sample(all, one, &own, Vec2::new(point[i], eta[i]), point[i]));
            assert_eq!(
                sky.lane(i),
                model::lobe_radiance(
                    &Ramp,
                    one.normal,
                    v[i],
                    one.roughness,
                    one.metallic,
                    Vec2::new(point[i], eta[i]),
                    l[i].extend(eta[i])
                )
            );
        }
    }
}

fn toned(radiance: Vec3A, curve: ToneMap) -> Vec3A {
    model::tone_map(radiance, curve as u32)
}

#[test]
fn curves_match_worked_values() {
    let bright = Vec3A::new(4.0, 1.0, 0.25);
    let worked = [
        (ToneMap::Neutral, [0.01, 0.14, 0.46, 0.8691], Vec3A::new(0.9833, 0.4683, 0.3396)),
        (ToneMap::Aces, [0.0221, 0.2131, 0.5576, 0.7634], Vec3A::new(1.0, 0.7961, 0.5041)),
    ];
    for (curve, greys, color) in worked {
        for (input, due) in [0.04, 0.18, 0.5, 1.0].into_iter().zip(greys) {
            assert!(toned(Vec3A::splat(input), curve).abs_diff_eq(Vec3A::splat(due), 2e-4), "{curve:?} of {input}");
        }
        assert!(toned(bright, curve).abs_diff_eq(color, 2e-4), "{curve:?}");
    }
}

#[test]
fn agx_puts_middle_grey_at_half_display_and_rises_steadily() {
    let grey = |value: f32| toned(Vec3A::splat(value), ToneMap::Agx).y;
    assert!((grey(0.18).powf(1.0 / 2.2) - 0.5).abs() < 0.01);
    assert!((-30..15).all(|step| grey(1.2f32.powi(step)) < grey(1.2f32.powi(step + 1))));
}
