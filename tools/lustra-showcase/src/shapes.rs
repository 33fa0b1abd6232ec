//! Meshes of quads.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec2, Vec3};

#[derive(Clone, Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    /// With the origin at the bottom left.
    pub uvs: Vec<Vec2>,
    pub quads: Vec<[usize; 4]>,
}

impl Shape {
    pub fn grid(columns: usize, rows: usize, point: impl Fn(Vec2) -> Vec3) -> Self {
        let uv = |index: usize| {
            Vec2::new((index % (columns + 1)) as f32 / columns as f32, (index / (columns + 1)) as f32 / rows as f32)
        };
        let uvs: Vec<Vec2> = (0..(columns + 1) * (rows + 1)).map(uv).collect();
        let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
        let quads = corners.map(|first| [first, first + 1, first + columns + 2, first + columns + 1]).collect();
        Self { positions: uvs.iter().copied().map(point).collect(), uvs, quads }
    }

    /// Of radius 1.
    pub fn sphere() -> Self {
        Self::grid(64, 32, |uv| {
            let (around, lift) = (TAU * (uv.x - 0.5), PI * (uv.y - 0.5));
            Vec3::new(around.sin() * lift.cos(), lift.sin(), around.cos() * lift.cos())
        })
    }

    /// `outline` turned about +Y. It is of radii and heights, with the outside on its right, and its corners are rounded.
    pub fn turned(outline: &[[f32; 2]]) -> Self {
        let mut outline: Vec<Vec2> = outline.iter().copied().map(Vec2::from).collect();
        // Chaikin 1974, "An algorithm for high-speed curve generation".
        for _ in 0..3 {
            let cut = outline.windows(2).flat_map(|ends| [0.25, 0.75].map(|share| ends[0].lerp(ends[1], share)));
            outline = outline.first().copied().into_iter().chain(cut).chain(outline.last().copied()).collect();
        }
        let rows = outline.len() - 1;
        Self::grid(64, rows, |uv| {
            let (point, around) = (outline[(uv.y * rows as f32).round() as usize], Vec2::from_angle(TAU * uv.x));
            Vec3::new(around.y * point.x, point.y, around.x * point.x)
        })
    }

    /// A box around the origin, with round edges.
    pub fn rounded(size: Vec3, radius: f32) -> Self {
        let mut shape = Self::sphere();
        let side = |part: f32| (part * 1e3).clamp(-1.0, 1.0);
        shape.positions.iter_mut().for_each(|it| *it = *it * radius + it.map(side) * (0.5 * size - radius));
        shape
    }

    /// Smooth ones, with each face counting alike at its corners.
    pub fn normals(&self) -> Vec<Vec3> {
        let key = |at: usize| (self.positions[at] * 1e5).round().as_ivec3();
        let mut sums = std::collections::HashMap::<_, Vec3>::new();
        for quad in &self.quads {
            let [a, b, c, d] = quad.map(|at| self.positions[at]);
            quad.iter().for_each(|&at| *sums.entry(key(at)).or_default() += (c - a).cross(d - b).normalize_or_zero());
        }
        (0..self.positions.len()).map(|at| sums[&key(at)].normalize_or(Vec3::Y)).collect()
    }

    /// Facing +Z.
    pub fn rectangle(size: Vec2) -> Self {
        Self::grid(1, 1, |uv| ((uv - 0.5) * size).extend(0.0))
    }

    /// One of the six sides of a box around the origin: the four walls, the top and the bottom.
    pub fn box_side(size: Vec3, side: usize) -> Self {
        let turn = match side {
            0..4 => Affine3A::from_rotation_y(side as f32 * PI / 2.0),
            _ => Affine3A::from_rotation_x(if side == 4 { -PI / 2.0 } else { PI / 2.0 }),
        };
        Self::rectangle(Vec2::ONE).placed(Affine3A::from_scale(size) * turn * Affine3A::from_translation(0.5 * Vec3::Z))
    }

    pub fn cuboid(size: Vec3) -> impl Iterator<Item = Self> {
        (0..6).map(move |side| Self::box_side(size, side))
    }

    pub fn placed(mut self, transform: Affine3A) -> Self {
        self.positions.iter_mut().for_each(|position| *position = transform.transform_point3(*position));
        self
    }

    pub fn moved(self, by: Vec3) -> Self {
        self.placed(Affine3A::from_translation(by))
    }
}
