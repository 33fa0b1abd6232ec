//! The difference that a viewer sees when flipping between two pictures.
//!
//! Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating Images". Its filters are sums and products
//! of Gaussians, so each is run along the rows and then down the columns.

use std::f32::consts::{PI, SQRT_2};

use glam::{Mat3, Vec2, Vec3};
use lustra_scene::srgb_decode;
use rayon::prelude::*;

/// The paper's viewer: 0.7 m from a screen that is 0.7 m and 3840 pixels wide.
const PIXELS_PER_DEGREE: f32 = 3840.0 * PI / 180.0;
/// The amplitude and width of the Gaussians in the contrast sensitivity of lightness, red-green and blue-yellow.
const SENSITIVITIES: [&[(f32, f32)]; 3] = [&[(1.0, 0.0047)], &[(1.0, 0.0053)], &[(34.1, 0.04), (13.5, 0.025)]];
const WIDEST_SENSITIVITY: f32 = 0.04;
/// The width in degrees, from peak to trough, of the eye's edge detector.
const FEATURE_WIDTH: f32 = 0.082;
const COLOR_EXPONENT: f32 = 0.7;
/// Colour distances up to this share of the greatest take up this much of the range of errors.
const KNEE: (f32, f32) = (0.4, 0.95);

/// The error of each pixel, from 0 to 1, between two pictures of sRGB values that are `width` pixels across.
pub fn errors(width: usize, pictures: [Vec<Vec3>; 2]) -> Vec<f32> {
    let [a, b] = pictures.map(|picture| Impression::of(width, picture));
    let greatest = color_distance(hunt_lab(Vec3::Y), hunt_lab(Vec3::Z));
    let error = |at: usize| {
        let share = color_distance(a.colors[at], b.colors[at]) / greatest;
        let color = match share < KNEE.0 {
            true => share / KNEE.0 * KNEE.1,
            false => KNEE.1 + (share - KNEE.0) / (1.0 - KNEE.0) * (1.0 - KNEE.1),
        };
        let feature = ((a.features[at] - b.features[at]).abs().max_element() / SQRT_2).sqrt();
        color.powf(1.0 - feature)
    };
    (0..a.colors.len()).into_par_iter().map(error).collect()
}

/// What the eye makes of one picture.
struct Impression {
    /// Blurred as the eye blurs, in L*a*b* with the Hunt effect.
    colors: Vec<Vec3>,
    /// The strength of edges and of points.
    features: Vec<Vec2>,
}

impl Impression {
    fn of(width: usize, mut picture: Vec<Vec3>) -> Self {
        // YyCxCz is an affine map of these, which filters that sum to 1 and to 0 do not notice.
        picture.par_iter_mut().for_each(|color| {
            let Vec3 { x, y, z } = xyz_from_rgb() * color.map(srgb_decode);
            *color = Vec3::new(y, x - y, y - z);
        });
        let plane = |channel: usize| picture.iter().map(|color| color[channel]).collect::<Vec<f32>>();
        let [light, red, yellow] = [0, 1, 2].map(|channel| as_resolved(width, &plane(channel), SENSITIVITIES[channel]));
        let rgb_from_xyz = xyz_from_rgb().inverse();
        let color = |at: usize| {
            hunt_lab((rgb_from_xyz * Vec3::new(light[at] + red[at], light[at], light[at] - yellow[at])).saturate())
        };
        Self { colors: (0..picture.len()).into_par_iter().map(color).collect(), features: features(width, &plane(0)) }
    }
}

/// From linear sRGB to XYZ as shares of those of white.
fn xyz_from_rgb() -> Mat3 {
    let rows =
        [[0.412_391, 0.357_584, 0.180_481], [0.212_639, 0.715_169, 0.072_192], [0.019_331, 0.119_195, 0.950_532]];
    let [x, y, z] = rows.map(Vec3::from).map(|row| row / row.element_sum());
    Mat3::from_cols(x, y, z).transpose()
}

/// CIE L*a*b*, with colours made less vivid the darker they are.
fn hunt_lab(rgb: Vec3) -> Vec3 {
    const TOE: f32 = 6.0 / 29.0;
    let curve = |share: f32| if share > TOE.powi(3) { share.cbrt() } else { share / (3.0 * TOE * TOE) + 4.0 / 29.0 };
    let Vec3 { x, y, z } = (xyz_from_rgb() * rgb).map(curve);
    let lightness = 116.0 * y - 16.0;
    lightness * Vec3::new(1.0, 5.0 * (x - y), 2.0 * (y - z))
}

/// The HyAB distance, compressed.
fn color_distance(a: Vec3, b: Vec3) -> f32 {
    let apart = a - b;
    (apart.x.abs() + apart.y.hypot(apart.z)).powf(COLOR_EXPONENT)
}

/// `plane` without the detail that is too fine for this sensitivity.
fn as_resolved(width: usize, plane: &[f32], sensitivity: &[(f32, f32)]) -> Vec<f32> {
    let radius = 3.0 * (WIDEST_SENSITIVITY / (2.0 * PI * PI)).sqrt() * PIXELS_PER_DEGREE;
    let (mut sum, mut total) = (vec![0.0; plane.len()], 0.0);
    for &(amplitude, spread) in sensitivity {
        let taps = kernel(radius, |pixels| (-(PI * pixels / PIXELS_PER_DEGREE).powi(2) / spread).exp());
        let weight = amplitude * (PI / spread).sqrt();
        total += weight * taps.iter().sum::<f32>().powi(2);
        sum.iter_mut().zip(filtered(width, plane, &taps, &taps)).for_each(|(sum, value)| *sum += weight * value);
    }
    sum.into_iter().map(|value| value / total).collect()
}

fn features(width: usize, luminance: &[f32]) -> Vec<Vec2> {
    let deviation = 0.5 * FEATURE_WIDTH * PIXELS_PER_DEGREE;
    let derivative = |factor: fn(f32) -> f32| {
        let taps =
            kernel(3.0 * deviation, |pixels| factor(pixels / deviation) * (-0.5 * (pixels / deviation).powi(2)).exp());
        // The positive taps sum to 1, and the negative ones to −1.
        let sum_like = |tap: f32| taps.iter().filter(|other| (**other > 0.0) == (tap > 0.0)).sum::<f32>().abs();
        taps.iter().map(|&tap| tap / sum_like(tap)).collect::<Vec<f32>>()
    };
    let smooth = derivative(|_| 1.0);
    let [edges, points] = [derivative(|x| -x), derivative(|x| x * x - 1.0)].map(|taps| {
        let (across, down) = (filtered(width, luminance, &taps, &smooth), filtered(width, luminance, &smooth, &taps));
        across.into_iter().zip(down).map(|(x, y)| x.hypot(y))
    });
    edges.zip(points).map(Vec2::from).collect()
}

fn kernel(radius: f32, weight: impl Fn(f32) -> f32) -> Vec<f32> {
    let radius = radius.ceil() as i32;
    (-radius..=radius).map(|pixels| weight(pixels as f32)).collect()
}

/// `plane` under two kernels of one length. Beyond its edges it repeats them.
fn filtered(width: usize, plane: &[f32], across: &[f32], down: &[f32]) -> Vec<f32> {
    let (radius, height) = (across.len() / 2, plane.len() / width);
    let add = |sums: &mut [f32], values: &[f32], tap: f32| {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += tap * value);
    };
    let mut result = vec![0.0; plane.len()];
    result.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        let mut padded = vec![0.0; width + 2 * radius];
        for (offset, &tap) in down.iter().enumerate() {
            let source = (y + offset).saturating_sub(radius).min(height - 1);
            add(&mut padded[radius..], &plane[source * width..][..width], tap);
        }
        let (first, last) = (padded[radius], padded[radius + width - 1]);
        padded[..radius].fill(first);
        padded[radius + width..].fill(last);
        across.iter().enumerate().for_each(|(offset, &tap)| add(row, &padded[offset..], tap));
    });
    result
}
