//! The denoiser: the small HDR network of Intel's Open Image Denoise, whose weights are under the licence in this folder.
//!
//! A back end runs the [`layers`] on each [`Tile`]. All that comes before and after the network is here.

mod network;
mod tile;
mod transfer;

use glam::{IVec2, UVec2, Vec3A};
pub use network::{BLOCK_CHANNELS, INPUT_CHANNELS, Layer, LayerInput, OUTPUT_CHANNELS, layers};
use rayon::prelude::*;
pub use tile::{Rect, Tile};

/// The most pixels along the side of a tile, which then needs about 300 MB.
const TILE_SIDE: u32 = 640;

/// What the network is told of one pixel.
pub struct Features {
    /// Noisy radiance.
    pub color: Vec3A,
    /// From 0 to 1.
    pub albedo: Vec3A,
    /// In any one frame, and no longer than 1.
    pub normal: Vec3A,
}

/// The denoising of one picture. Pixels are counted along its rows.
#[derive(Clone, Copy)]
pub struct Denoising {
    size: UVec2,
    /// Brings its radiance to the level that the network was trained on.
    exposure: f32,
}

impl Denoising {
    /// For the picture with this `color` at each pixel.
    pub fn new(size: UVec2, color: impl Fn(usize) -> Vec3A + Sync) -> Self {
        Self { size, exposure: transfer::auto_exposure(size, color) }
    }

    /// Tiles that cover each pixel that `is_wanted`.
    pub fn tiles(&self, is_wanted: impl Fn(usize) -> bool + Sync) -> Vec<Tile> {
        self.tiles_of_side(TILE_SIDE, is_wanted)
    }

    /// The same with tiles of at most `side` pixels each way.
    pub fn tiles_of_side(&self, side: u32, is_wanted: impl Fn(usize) -> bool + Sync) -> Vec<Tile> {
        let wanted_in = |within: Rect| {
            let in_row = |y: i32| {
                let mut columns = (within.min.x..within.max.x).filter(|&x| is_wanted(self.pixel(IVec2::new(x, y))));
                let first = columns.next()?;
                Some(Rect { min: IVec2::new(first, y), max: IVec2::new(columns.next_back().unwrap_or(first), y) + 1 })
            };
            (within.min.y..within.max.y).into_par_iter().filter_map(in_row).reduce_with(Rect::union)
        };
        let parts = wanted_in(Rect::of_size(self.size)).map_or(Vec::new(), |all| all.split(side));
        parts.into_iter().filter_map(wanted_in).map(|part| Tile::new(self.size, part)).collect()
    }

    fn pixel(&self, place: IVec2) -> usize {
        place.y as usize * self.size.x as usize + place.x as usize
    }

    /// The pixels within two of `pixel`.
    pub(crate) fn neighbourhood(&self, pixel: usize) -> impl Iterator<Item = usize> {
        let place = Rect::of_size(self.size).place_of(pixel);
        Rect { min: place - 2, max: place + 3 }.pixels_in(self.size)
    }

    /// The first tensor of `tile`, with [`INPUT_CHANNELS`] at each of its places.
    pub fn input(&self, tile: &Tile, features: impl Fn(usize) -> Features + Sync) -> Vec<f32> {
        let (rect, picture) = (tile.rects[0], Rect::of_size(self.size));
        let mut input = vec![0.0; rect.area() * INPUT_CHANNELS];
        input.par_chunks_mut(rect.size().x as usize * INPUT_CHANNELS).enumerate().for_each(|(y, row)| {
            for (x, channels) in (0..).zip(row.chunks_mut(INPUT_CHANNELS)) {
                let place = rect.min + IVec2::new(x, y as i32);
                if picture.index_of(place).is_some() {
                    let Features { color, albedo, normal } = features(self.pixel(place));
                    let light = (color * self.exposure).max(Vec3A::ZERO).map(transfer::encode);
                    let guides = [albedo, 0.5 * normal + 0.5].map(|guide| guide.max(Vec3A::ZERO).min(Vec3A::ONE));
                    channels[..9].copy_from_slice([light, guides[0], guides[1]].map(|it| it.to_array()).as_flattened());
                }
            }
        });
        input
    }

    /// Each pixel of `tile`, with `finish` of its radiance. `output` is the last tensor, with [`OUTPUT_CHANNELS`].
    pub fn results(
        &self,
        tile: &Tile,
        output: &[f32],
        finish: impl Fn(usize, Vec3A) -> Vec3A + Sync,
    ) -> Vec<(usize, Vec3A)> {
        let rect = tile.wanted();
        let result = |(index, channels): (usize, &[f32])| {
            let pixel = self.pixel(rect.place_of(index));
            (pixel, finish(pixel, Vec3A::from_slice(channels).map(transfer::decode) / self.exposure))
        };
        output.par_chunks(OUTPUT_CHANNELS).enumerate().with_min_len(1024).map(result).collect()
    }
}
