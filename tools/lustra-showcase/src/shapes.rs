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
    fn grid(columns: usize, rows: usize, point: impl Fn(Vec2) -> Vec3) -> Self {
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
