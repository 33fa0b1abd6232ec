//! What the tracer's shaders read, declared once.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Mat4, UVec2, UVec4, Vec3, Vec4};

use crate::uniforms::{Layout, Wgsl, blocks};

blocks! {
    /// The work of one dispatch.
    struct SliceBlock {
        band_size: UVec2,
        /// The first, and the one after the last.
        samples: UVec2,
        sky_size: UVec2,
        /// The picture's row at which the band starts.
        band_top: u32,
        /// It takes this strip of workgroups, and every so many after it.
        first_strip: u32,
        strip_stride: u32,
        seed: u32,
        /// Where the albedo table starts in the table.
        albedo_row: u32,
        unused: u32,
    }

    /// A leaf of the top tree.
    struct PartRecord {
        mesh_from_world: Mat4,
        /// Its tree's first node and first leaf.
        first: UVec2,
        /// NO_PLACEMENT for a piece of the soup.
        placement: u32,
        unused: u32,
    }

    /// An instance with its mesh and material. An attribute is its first word among the vertices, or UNUSED.
    struct PlacementRecord {
        world_from_mesh: Mat4,
        normal_from_mesh: Mat4,
        color: Vec4,
        data: Vec4,
        uvs: UVec4,
        indices: u32,
        positions: u32,
        normals: u32,
        tangents: u32,
        colors: u32,
        /// The first row of its material in the table.
        factors: u32,
        /// The first, and the one after the last.
        maps: UVec2,
        flags: u32,
        unused: u32,
        padding: UVec2,
    }

    /// One texture of a material.
    struct MapRecord {
        u_row: Vec3,
        gain: f32,
        v_row: Vec3,
        bias: f32,
        channel: Vec4,
        size: UVec2,
        wrap: UVec2,
        /// Of its image in the heap.
        first_row: u32,
        slot: u32,
        uv_set: u32,
        flags: u32,
    }

    /// A tensor of the denoiser, in quads of four channels.
    struct TensorBlock {
        corner: IVec2,
        size: IVec2,
        quads: u32,
        place_stride: u32,
        quad_stride: u32,
        /// 1 if it is upsampled.
        shift: u32,
    }

    /// One convolution.
    struct LayerBlock {
        inputs: [TensorBlock; 2],
        output: TensorBlock,
        first_weight: u32,
        block_length: u32,
        pools: u32,
        unused: u32,
    }
}

macro_rules! flags {
    ($($name:ident = $bit:literal),+) => {
        $(pub const $name: u32 = 1 << $bit;)+
        pub const FLAGS: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

// The first are of a placement, and from IS_WIDE on of a map. One that REPEATS_TEXEL reads what the map before it does.
flags!(
    IS_MASKED = 0,
    IS_BLENDED = 1,
    TRANSMITS = 2,
    IS_DOUBLE_SIDED = 3,
    SHOWS_BACK_FACES = 4,
    IS_UNLIT = 5,
    MAY_BE_BULB = 6,
    IS_MIRRORED = 7,
    IS_SHADOWLESS = 8,
    IS_WIDE = 9,
    IS_SRGB = 10,
    IS_NEAREST = 11,
    IS_EXPONENT = 12,
    REPEATS_TEXEL = 13
);

/// The union of those that are set.
pub fn flags_of<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum()
}
