//! Vertex and index data.

use glam::Vec3;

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
        Bounds::around(self.used_positions())
    }

    /// The position of each vertex that the indices use.
    pub fn used_positions(&self) -> impl Iterator<Item = Vec3> {
        let mut is_used = vec![false; self.positions.len()];
        self.indices.iter().for_each(|&index| is_used[index as usize] = true);
        self.positions.iter().zip(is_used).filter(|(_, is_used)| *is_used).map(|(position, _)| Vec3::from(*position))
    }

    /// The number of triangles; 0 for points and lines.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }
}
