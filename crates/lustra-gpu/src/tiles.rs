//! Pictures that are too large for one texture.

use glam::{IVec2, UVec2};
use lustra_material::{Quantity, Shading};
use lustra_render::{Frame, Radiance};

/// Above this many pixels the targets would take gigabytes, whatever size the device allows.
const MAX_WHOLE_PIXELS: u64 = 8192 * 8192;
const MAX_TILE_SIDE: u32 = 4096;
/// Tiles start at multiples of this, where the occlusion's pattern of 4 × 4 texels of 2 or 3 pixels starts again.
const PATTERN: u32 = 24;

/// A picture that is put together from tiles of one size, which overlap so that no filter meets an edge.
pub(crate) struct Tiles {
    /// The part of each tile that is kept.
    core: UVec2,
    /// What each tile draws beyond that on either side.
    margin: UVec2,
    pub picture: Radiance,
}

impl Tiles {
    fn are_needed(frame: &Frame, limit: u32) -> bool {
        frame.view.size.max_element() > limit || frame.view.size.as_u64vec2().element_product() > MAX_WHOLE_PIXELS
    }

    /// Whether `frame` needs tiles, and some pass reads the picture from farther off than any margin.
    pub fn may_show_seams(frame: &Frame, limit: u32) -> bool {
        let has_glass = || frame.stage.batches.iter().any(|batch| batch.material.factors.transmission > 0.0);
        Self::are_needed(frame, limit)
            && (frame.shading, frame.quantity) == (Shading::Physical, Quantity::Light)
            && (has_glass() || frame.indirect || (frame.shadows && frame.effort.gathers_bounce))
    }

    /// `None` if `frame` can be drawn whole on a device whose textures have at most `limit` pixels a side.
    pub fn of(frame: &Frame, limit: u32) -> Option<Self> {
        if !Self::are_needed(frame, limit) {
            return None;
        }
        let (size, may_show_seams) = (frame.view.size, Self::may_show_seams(frame, limit));
        let side = limit.min(MAX_TILE_SIDE) / PATTERN * PATTERN;
        let margin = if may_show_seams { side / 6 / PATTERN * PATTERN } else { PATTERN };
        let count = size.map(|pixels| if pixels <= side { 1 } else { pixels.div_ceil(side - 2 * margin) });
        let even = UVec2::new(size.x.div_ceil(count.x), size.y.div_ceil(count.y));
        let is_whole = count.cmpeq(UVec2::ONE);
        Some(Self {
            core: UVec2::select(is_whole, size, even.map(|pixels| pixels.next_multiple_of(PATTERN))),
            margin: UVec2::select(is_whole, UVec2::ZERO, UVec2::splat(margin)),
            picture: Radiance {
                width: size.x,
                height: size.y,
                pixels: vec![[0.0; 4]; size.x as usize * size.y as usize],
            },
        })
    }

    /// The frame of each tile, after the first pixel of its core.
    pub fn frames<'a>(&self, whole: &'a Frame) -> impl Iterator<Item = (UVec2, Frame)> + use<'a> {
        let (core, margin, size) = (self.core, self.margin, whole.view.size);
        let starts = |length: u32, step: u32| (0..length).step_by(step as usize);
        let corners = starts(size.y, core.y).flat_map(move |y| starts(size.x, core.x).map(move |x| UVec2::new(x, y)));
        corners.map(move |corner| {
            let start: IVec2 = corner.as_ivec2() - margin.as_ivec2();
            (corner, Frame { view: whole.view.tile(start, core + 2 * margin), ..whole.clone() })
        })
    }

    pub fn paste(&mut self, corner: UVec2, tile: &Radiance) {
        let Radiance { width, height, pixels } = &mut self.picture;
        let kept = self.core.min(UVec2::new(*width, *height) - corner);
        let (to, from, across) = (corner.as_usizevec2(), self.margin.as_usizevec2(), kept.x as usize);
        let rows = pixels.chunks_mut(*width as usize).skip(to.y).take(kept.y as usize);
        for (row, drawn) in rows.zip(tile.pixels.chunks(tile.width as usize).skip(from.y)) {
            row[to.x..][..across].copy_from_slice(&drawn[from.x..][..across]);
        }
    }
}
