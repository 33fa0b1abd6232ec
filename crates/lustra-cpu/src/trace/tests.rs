//! Sampling against its own density, by Pearson's chi-square test, and against the conservation of energy.

use std::collections::HashSet;
use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3A, Vec4, Vec4Swizzles};
use lustra_material::model::{self, Surface, dielectric_f0};
use lustra_render::trace::{SKY_CELLS, Table, append_sky_sampler};
use lustra_scene::HdrImage;
use lustra_scene::Layers;

use super::Scratch;
use super::scene::Host;
use crate::bvh::Bvh;
use crate::world::World;

/// Cells of equal area, by height and by turn about +Z.
const CELLS: [usize; 2] = [16, 24];
const SAMPLES: usize = 100_000;

/// Independent numbers, which the test assumes.
fn numbers() -> impl Iterator<Item = Vec4> {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut next = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / 16_777_216.0
    };
    std::iter::repeat_with(move || Vec4::new(next(), next(), next(), next())).take(SAMPLES)
}

fn with_host<T>(table: &Table, work: impl FnOnce(&Host) -> T) -> T {
    let (stage, sky) = (Default::default(), &HdrImage { width: 1, height: 1, texels: vec![[1.0; 3]] });
    let bvh = Bvh::new(&stage, true);
    let world = &World::unfiltered(&stage, &bvh);
    work(&Host {
        world,
        rows: &table.rows,
        sky,
        has_lamps: false,
        traverser: (&mut Scratch::new(world).traverser).into(),
    })
}

/// The numbers of one draw in each of a pixel's first paths.
fn sobol(pixel: UVec2, draw: u32, paths: u32) -> Vec<Vec4> {
    with_host(&Table::of_sequence(), |host| {
        (0..paths).map(|path| model::drawn(host, &model::sequence_of(pixel, 0, path), draw)).collect()
    })
}

/// The integral of `function` over each cell, by the midpoint rule in the polar angle.
fn integrals(function: impl Fn(Vec3A) -> f32) -> Vec<f64> {
    const STEPS: usize = 24;
    let cell = |index: usize| {
        let [from, to] = [0, 1].map(|end| (2.0 * (index / CELLS[1] + end) as f32 / CELLS[0] as f32 - 1.0).acos());
        let term = |step: usize| {
            let within = (Vec2::new((step / STEPS) as f32, (step % STEPS) as f32) + 0.5) / STEPS as f32;
            let (tilt, turn) =
                (from + (to - from) * within.x, TAU * ((index % CELLS[1]) as f32 + within.y) / CELLS[1] as f32 - PI);
            f64::from(function((Vec2::from_angle(turn) * tilt.sin(), tilt.cos()).into()) * tilt.sin())
        };
        (0..STEPS * STEPS).map(term).sum::<f64>() * f64::from((from - to) * TAU) / (CELLS[1] * STEPS * STEPS) as f64
    };
    (0..CELLS[0] * CELLS[1]).map(cell).collect()
}

/// How many standard deviations the chi-square statistic lies above its mean.
fn chi_square(sample: impl Fn(Vec4) -> Option<Vec3A>, pdf: impl Fn(Vec3A) -> f32) -> f64 {
    let mut counts = vec![0.0; CELLS[0] * CELLS[1]];
    for l in numbers().filter_map(sample) {
        let [height, turn] = [(0.5 + 0.5 * l.z, 0), (0.5 + l.y.atan2(l.x) / TAU, 1)]
            .map(|(share, axis)| ((share * CELLS[axis] as f32) as usize).min(CELLS[axis] - 1));
        counts[height * CELLS[1] + turn] += 1.0;
    }
    let pairs = counts.into_iter().zip(integrals(pdf)).map(|(seen, due)| (seen, due * SAMPLES as f64));
    // Cells that expect next to nothing are pooled.
    let (mut cells, rare): (Vec<_>, Vec<_>) = pairs.partition(|(_, due)| *due >= 5.0);
    cells.push(rare.iter().fold((5.0, 5.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1)));
    let statistic: f64 = cells.iter().map(|(seen, due)| (seen - due).powi(2) / due).sum();
    (statistic - cells.len() as f64) / (2.0 * cells.len() as f64).sqrt()
}

fn white(roughness: f32) -> Surface {
    Surface {
        base_color: Vec3A::ONE,
        normal: Vec3A::Z,
        clearcoat: model::Clearcoat { normal: Vec3A::Z, ..Default::default() },
        anisotropy_tangent: Vec3A::new(0.8, 0.6, 0.0),
        anisotropy_bitangent: Vec3A::new(-0.6, 0.8, 0.0),
        diffuse_transmission_color: Vec3A::ONE,
        f0: dielectric_f0(1.5, Vec3A::ONE),
        specular_weight: 1.0,
        ior: 1.5,
        roughness,
        ..Surface::default()
    }
}

/// White materials with every lobe, each with the ratio of indices and the least that it returns.
fn materials(roughness: f32) -> Vec<(&'static str, Surface, Option<f32>, f32)> {
    let plain = white(roughness);
    let film = Surface { iridescence: 1.0, iridescence_ior: 1.3, iridescence_thickness_nm: 300.0, ..plain };
    vec![
        ("plastic", plain, None, 0.985),
        ("diamond", Surface { f0: dielectric_f0(2.42, Vec3A::ONE), ..plain }, None, 0.985),
        ("metal", Surface { metallic: 1.0, ..plain }, None, 0.985),
        (
            "coated",
            Surface {
                metallic: 0.5,
                clearcoat: model::Clearcoat { weight: 1.0, roughness: 0.45, normal: Vec3A::Z },
                ..plain
            },
            None,
            0.985,
        ),
        ("cloth", Surface { sheen: model::Sheen { color: Vec3A::ONE, roughness: 0.5 }, ..plain }, None, 0.98),
        ("film", film, None, 0.985),
        ("brushed", Surface { metallic: 1.0, anisotropy: 0.6, ..plain }, None, 0.985),
        ("deeply brushed", Surface { metallic: 1.0, anisotropy: 1.0, ..plain }, None, 0.98),
        ("leaf", Surface { diffuse_transmission: 0.5, ..plain }, None, 0.985),
        ("pane", Surface { transmission: 0.8, ..plain }, None, 0.985),
        ("into glass", Surface { transmission: 1.0, ..plain }, Some(1.5), 0.99),
        ("out of glass", Surface { transmission: 1.0, ..plain }, Some(1.0 / 1.5), 0.99),
    ]
}

struct Bsdf<'a>(&'a Surface, model::Bsdf);

impl<'a> Bsdf<'a> {
    fn new(surface: &'a Surface, v: Vec3A, eta: Option<f32>) -> Self {
        Self(surface, model::bsdf_of(Layers::ALL, surface, v, eta.unwrap_or(0.0)))
    }

    fn sample(&self, point: Vec2, choice: f32) -> Option<model::BsdfSample> {
        Some(model::bsdf_sample(Layers::ALL, self.0, &self.1, point, choice)).filter(|it| it.weight != Vec3A::ZERO)
    }

    fn evaluate(&self, l: Vec3A) -> model::BsdfValue {
        model::bsdf_value(Layers::ALL, self.0, &self.1, l)
    }
}

fn views() -> [Vec3A; 2] {
    [0.3f32, 1.1].map(|tilt| Vec3A::new(tilt.sin(), 0.0, tilt.cos()))
}

#[test]
fn every_lobe_is_sampled_with_the_density_that_it_states() {
    for (name, surface, eta, _) in materials(0.6) {
        for v in views() {
            let bsdf = Bsdf::new(&surface, v, eta);
            let sample = |numbers: Vec4| Some(bsdf.sample(numbers.xy(), numbers.z)?.direction);
            let excess = chi_square(sample, |l| bsdf.evaluate(l).pdf);
            assert!(excess < 4.5, "{name} from {v}: {excess} deviations");
        }
    }
}

#[test]
fn the_chi_square_test_notices_a_slightly_wrong_density() {
    let surfaces = [0.6, 0.62].map(|roughness| Surface { metallic: 1.0, ..white(roughness) });
    let [sampled, stated] = surfaces.each_ref().map(|surface| Bsdf::new(surface, views()[0], None));
    assert!(
        chi_square(|numbers| Some(sampled.sample(numbers.xy(), numbers.z)?.direction), |l| stated.evaluate(l).pdf)
            > 4.5
    );
}

#[test]
fn white_materials_return_the_light_that_they_receive_and_no_more() {
    let points = sobol(UVec2::ZERO, 0, 8192);
    for roughness in [0.0, 0.2, 0.5, 1.0] {
        for ((name, surface, eta, least), v) in materials(roughness).into_iter().flat_map(|it| views().map(|v| (it, v)))
        {
            let bsdf = Bsdf::new(&surface, v, eta);
            let scatters = points.iter().filter_map(|it| bsdf.sample(it.xy(), it.z));
            let albedo = (scatters.map(|scatter| scatter.weight).sum::<Vec3A>() / 8192.0).max_element();
            assert!((least..1.015).contains(&albedo), "{name} of roughness {roughness} returns {albedo} to {v}");
            if roughness >= 0.5 {
                let integral: f64 = integrals(|l| bsdf.evaluate(l).value.max_element()).iter().sum();
                assert!(
                    name == "film" || (integral as f32 - albedo).abs() < 0.015,
                    "{name}: {integral} against {albedo}"
                );
            }
        }
    }
}

#[test]
fn the_environment_is_sampled_with_the_density_that_it_states() {
    let brightness = |x: usize, y: usize| {
        if (x, y) == (40, 9) { 90.0 } else { 1.0 + (x as f32 * 0.2).sin() * (y as f32 * 0.3).cos() }
    };
    let source =
        HdrImage { width: 64, height: 32, texels: (0..64 * 32).map(|i| [brightness(i % 64, i / 64); 3]).collect() };
    let mut table = Table::of_sequence();
    table.rows[model::SKY_ROWS as usize..][..3].copy_from_slice(&Vec4::AXES[..3]);
    append_sky_sampler(&mut table.rows, &HdrImage { width: 1, height: 1, texels: vec![[2.0; 3]] }, 2.0, SKY_CELLS);
    assert_eq!(table.rows.len(), model::FIXED_ROWS as usize, "a uniform one is not sampled");
    append_sky_sampler(&mut table.rows, &source, 1.0, SKY_CELLS);
    with_host(&table, |host| {
        for normal in [Vec3A::ZERO, Vec3A::X, Vec3A::new(0.0, -0.8, 0.6)] {
            let pdf = |l: Vec3A| model::sky_along(host, l, normal, true).pdf;
            assert!((integrals(pdf).iter().sum::<f64>() - 1.0).abs() < 0.005);
            let excess = chi_square(|numbers| Some(model::sky_sample(host, numbers.xy(), normal).direction), pdf);
            assert!(excess < 4.5, "{excess} deviations");
            assert!(
                integrals(|l| pdf(l) * f32::from(l.dot(normal) < 0.0)).iter().sum::<f64>() < 0.25,
                "most lie in front"
            );
        }
    });
}

#[test]
fn the_paths_of_a_pixel_fill_every_stratum() {
    for (pixel, draw) in [(UVec2::ZERO, 0), (UVec2::new(7, 3), 0), (UVec2::new(7, 3), 41)] {
        let points = sobol(pixel, draw, 256);
        let strata = |cell: &dyn Fn(Vec4) -> u32| points.iter().map(|it| cell(*it)).collect::<HashSet<_>>().len();
        (0..4).for_each(|axis| assert_eq!(strata(&|point| (256.0 * point[axis]) as u32), 256));
        for columns in [2.0, 16.0, 64.0] {
            assert_eq!(strata(&|it| (it.x * columns) as u32 * 256 + (it.y * 256.0 / columns) as u32), 256);
        }
    }
}

#[test]
fn the_smallest_solid_fills_an_overlap_in_whatever_order_they_are_met() {
    let solid = |medium: f32, rank: f32| Vec4::new(medium, rank, 0.0, 0.0);
    let (glass, water, ice) = (solid(10.0, 3.0), solid(20.0, 2.0), solid(30.0, 1.0));
    for order in [[glass, water, ice], [ice, glass, water], [water, ice, glass]] {
        let all = order.into_iter().fold(model::Solids::default(), |solids, solid| model::entered(&solids, solid));
        assert_eq!(all.media, Vec4::new(30.0, 20.0, 10.0, 0.0));
        assert_eq!(model::departed(&all, water).media, Vec4::new(30.0, 10.0, 0.0, 0.0));
        // By another mesh of the same medium.
        assert_eq!(model::departed(&all, solid(10.0, 9.0)).media, Vec4::new(30.0, 20.0, 0.0, 0.0));
    }
}
