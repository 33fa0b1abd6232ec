//! Vertex and index data.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;
use rayon::prelude::*;

use crate::Bounds;

/// How many sets of texture coordinates one geometry can be drawn with.
pub const MAX_UV_SETS: usize = 4;

/// What the indices describe. Strips, fans and loops are expanded on loading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Three indices each, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

impl Topology {
    /// The indices that one triangle, line or point takes.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Indexed vertices. Each attribute is empty or as long as `positions`; all values are finite and all
/// indices in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    /// What the indices describe.
    pub topology: Topology,
    /// Whole triangles, lines or points.
    pub indices: Vec<u32>,
    /// In mesh units.
    pub positions: Vec<[f32; 3]>,
    /// Unit length. Triangles without them are shaded flat; points and lines without them are unlit.
    pub normals: Vec<[f32; 3]>,
    /// Unit length, with the sign of the bitangent in w: B = (N × T)·w points to the top of the image.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, with the origin at the top left of the image. A missing set reads (0, 0).
    pub uvs: [Vec<[f32; 2]>; MAX_UV_SETS],
    /// Linear colour and straight alpha, which multiply the material's.
    pub colors: Vec<[f32; 4]>,
    /// Of a point or a line, in mesh units. It is drawn no narrower than a pixel.
    pub stroke_width: f32,
}

impl Geometry {
    /// The box around the vertices that the indices use.
    pub fn bounds(&self) -> Bounds {
        self.fold_used(Bounds::EMPTY, |bounds, point| bounds.union(Bounds { min: point, max: point }), Bounds::union)
    }

    /// Folds the positions that the indices use, in parts that are then joined. A large geometry takes every core.
    pub fn fold_used<T: Copy + Send + Sync>(
        &self,
        start: T,
        add: impl Fn(T, Vec3) -> T + Sync,
        join: impl Fn(T, T) -> T + Sync + Send,
    ) -> T {
        const PART: usize = 1 << 16;
        let is_used: Vec<_> = self.positions.iter().map(|_| AtomicBool::new(false)).collect();
        let mark =
            |indices: &[u32]| indices.iter().for_each(|&index| is_used[index as usize].store(true, Ordering::Relaxed));
        let fold = |(positions, is_used): (&[[f32; 3]], &[AtomicBool])| {
            let used = positions.iter().zip(is_used).filter(|(_, is_used)| is_used.load(Ordering::Relaxed));
            used.fold(start, |sum, (position, _)| add(sum, Vec3::from(*position)))
        };
        if self.positions.len() < 2 * PART {
            mark(&self.indices);
            return fold((&self.positions, &is_used));
        }
        self.indices.par_chunks(PART).for_each(mark);
        self.positions.par_chunks(PART).zip(is_used.par_chunks(PART)).map(fold).reduce(|| start, join)
    }

    /// The number of triangles; 0 for points and lines.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }
}
