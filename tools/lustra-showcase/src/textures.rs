//! Procedural images.

use std::path::Path;

use glam::{IVec2, Vec2, Vec3};
use image::{ImageResult, Rgb, RgbImage};

const SIDE: u32 = 512;

/// Smooth value noise from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let lattice = |cell: IVec2| {
        let mixed = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77);
        ((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65535.0
    };
    let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
    let eased = within * within * (3.0 - 2.0 * within);
    let row = |y: i32| lattice(cell + IVec2::new(0, y)) * (1.0 - eased.x) + lattice(cell + IVec2::new(1, y)) * eased.x;
    row(0) * (1.0 - eased.y) + row(1) * eased.y
}

/// 1 inside a shape and 0 outside, from the signed distance to its edge in UV units.
fn inside(distance: f32) -> f32 {
    (0.5 - distance * SIDE as f32).clamp(0.0, 1.0)
}

const PLANKS: f32 = 5.0;

fn grain(uv: Vec2) -> f32 {
    let plank = (uv.y * PLANKS).floor();
    let drift = noise(Vec2::new(uv.x * 2.5 + 7.0 * plank, uv.y * 9.0));
    0.6 * noise(Vec2::new(uv.x * 3.0 + 13.0 * plank, uv.y * 70.0 + 14.0 * drift))
        + 0.4 * noise(uv * Vec2::new(14.0, 260.0))
}

fn plank_height(uv: Vec2) -> f32 {
    let to_gap = 0.5 - ((uv.y * PLANKS).fract() - 0.5).abs();
    (to_gap * 22.0).min(1.0).sqrt() * (0.94 + 0.06 * grain(uv))
}

fn planks(uv: Vec2) -> Vec3 {
    let shade = 0.88 + 0.2 * noise(Vec2::new(3.0, 5.0 * (uv.y * PLANKS).floor()));
    Vec3::new(0.58, 0.40, 0.24).lerp(Vec3::new(0.82, 0.64, 0.42), grain(uv)) * shade * (0.3 + 0.7 * plank_height(uv))
}

/// Planks with a ring and a drop painted on them.
fn stencil(uv: Vec2) -> Vec3 {
    let at = uv - 0.5;
    let ring = (at.length() - 0.27).abs() - 0.022;
    let cone = (at.x.abs() * 0.866 + at.y * 0.5 - 0.085).max(-at.y);
    let drop = ((at + Vec2::new(0.0, 0.05)).length() - 0.11).min(cone);
    let paint = inside(ring.min(drop)) * (0.72 + 0.28 * grain(uv)) * plank_height(uv);
    planks(uv).lerp(Vec3::new(0.08, 0.22, 0.36), paint)
}

fn steel(uv: Vec2) -> Vec3 {
    Vec3::new(0.58, 0.59, 0.6) * (0.85 + 0.2 * noise(uv * 9.0) + 0.1 * noise(uv * Vec2::new(160.0, 6.0)))
}

/// White where the panel is, black in its holes.
fn holes(uv: Vec2) -> Vec3 {
    let (pitch, at) = (Vec2::new(1.0, 0.866) / 10.0, uv - 0.5);
    let row = (at.y / pitch.y).round();
    let stagger = 0.5 * row.rem_euclid(2.0);
    let centre = Vec2::new((at.x / pitch.x - stagger).round() + stagger, row) * pitch;
    Vec3::splat(if centre.abs().max_element() < 0.43 { 1.0 - inside(at.distance(centre) - 0.034) } else { 1.0 })
}

fn checks(uv: Vec2) -> Vec3 {
    Vec3::splat(if (uv * Vec2::new(30.0, 18.0)).as_ivec2().element_sum() % 2 == 0 { 0.78 } else { 0.6 })
}

pub fn write(folder: &Path) -> ImageResult<()> {
    let save = |name: &str, color: fn(Vec2) -> Vec3| {
        let texel = |x: u32, y: u32| color(Vec2::new(x as f32 + 0.5, (SIDE - y) as f32 - 0.5) / SIDE as f32);
        RgbImage::from_fn(SIDE, SIDE, |x, y| Rgb(texel(x, y).to_array().map(|part| (part * 255.0 + 0.5) as u8)))
            .save(folder.join(name))
    };
    save("planks.png", planks)?;
    save("planks-height.png", |uv| Vec3::splat(plank_height(uv)))?;
    save("stencil.png", stencil)?;
    save("steel.png", steel)?;
    save("holes.png", holes)?;
    save("checks.png", checks)
}
