//! The denoiser's convolutions. Everything under `convolve_rows` is inlined into it, once for each SIMD level.

#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::IVec2;
use lustra_render::denoise::{BLOCK_CHANNELS, Layer, Rect, Tile, layers};
use rayon::prelude::*;

/// What lies outside a tensor. None has more channels.
static ZEROS: [f32; 64] = [0.0; 64];

/// A layer with what it reads.
struct Convolution<'a> {
    layer: &'a Layer,
    tile: &'a Tile,
    tensors: &'a [Vec<f32>],
    /// Of its output.
    rect: Rect,
}

/// The channels of each input at the 4 × 4 places under a block of 2 × 2 results.
type Window<'a> = [[[&'a [f32]; 4]; 4]; 2];

/// From the first tensor of `tile` to its last.
pub fn run(level: Level, tile: &Tile, input: Vec<f32>) -> Vec<f32> {
    let mut tensors = vec![input];
    for (index, layer) in layers().iter().enumerate() {
        let convolution = Convolution { layer, tile, tensors: &tensors, rect: tile.rects[index + 1] };
        let mut output = vec![0.0; convolution.rect.area() * layer.channels];
        let rows = convolution.stride() as usize * convolution.rect.size().x as usize * layer.channels;
        output.par_chunks_mut(rows).enumerate().for_each(|(band, rows)| {
            dispatch!(level, simd => convolution.convolve_rows(simd, band as i32, rows));
        });
        tensors.push(output);
        let is_read_later =
            |tensor| layers()[index + 1..].iter().flat_map(|it| &it.inputs).any(|it| it.tensor == tensor);
        layer.inputs.iter().filter(|it| !is_read_later(it.tensor)).for_each(|it| tensors[it.tensor] = Vec::new());
    }
    tensors.pop().unwrap_or_default()
}

impl<'a> Convolution<'a> {
    /// The outputs along each side of a block.
    fn stride(&self) -> i32 {
        if self.layer.pools { 1 } else { 2 }
    }

    #[inline(always)]
    fn window(&self, corner: IVec2) -> Window<'a> {
        let mut window: Window = [[[&ZEROS; 4]; 4]; 2];
        for (input, rows) in self.layer.inputs.iter().zip(&mut window) {
            for (y, row) in (-1..).zip(rows) {
                for (x, channels) in (-1..).zip(row) {
                    let place = (corner + IVec2::new(x, y)) >> i32::from(input.is_upsampled);
                    if let Some(index) = self.tile.rects[input.tensor].index_of(place) {
                        *channels = &self.tensors[input.tensor][index * input.channels..];
                    }
                }
            }
        }
        window
    }

    #[inline(always)]
    fn convolve_rows<S: Simd>(&self, simd: S, band: i32, rows: &mut [f32]) {
        let (Self { layer, rect, .. }, stride) = (self, self.stride());
        let (width, channels) = (rect.size().x as usize, layer.channels);
        // One block's weights fit the nearest cache.
        for (block, weights) in layer.weights.chunks(layer.block_length()).enumerate() {
            let (first, count) = (block * BLOCK_CHANNELS, channels.min(BLOCK_CHANNELS));
            for x in (0..width).step_by(stride as usize) {
                let window = self.window((rect.min + IVec2::new(x as i32, band * stride)) * (2 / stride));
                let mut results = [[0.0; BLOCK_CHANNELS]; 4];
                match count {
                    ..=8 => self.block::<S, 1>(simd, &window, weights, &mut results),
                    _ => self.block::<S, 2>(simd, &window, weights, &mut results),
                }
                for (corner, result) in results.iter().enumerate().take((stride * stride) as usize) {
                    let (column, row) = (x + (corner & 1), corner >> 1);
                    let start = (row * width + column) * channels + first;
                    if let Some(place) = rows.get_mut(start..start + count).filter(|_| column < width) {
                        place.copy_from_slice(&result[..count]);
                    }
                }
            }
        }
    }

    /// Works out `VECTORS` times eight channels of four results, or of their greatest. Products are not fused with sums.
    #[inline(always)]
    fn block<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        window: &Window,
        weights: &[[f32; BLOCK_CHANNELS]],
        results: &mut [[f32; BLOCK_CHANNELS]; 4],
    ) {
        let mut sums = [[f32x8::splat(simd, 0.0); 4]; VECTORS];
        for (sums, bias) in sums.iter_mut().zip(weights[0].as_chunks::<8>().0) {
            *sums = [f32x8::load_array(simd, *bias); 4];
        }
        let mut rest = &weights[1..];
        for (input, rows) in self.layer.inputs.iter().zip(window) {
            for (y, x) in (0..9).map(|tap| (tap / 3, tap % 3)) {
                let (count, taps) = (input.channels, &rest[..input.channels]);
                let [a, b] = [&rows[y][x][..count], &rows[y][x + 1][..count]];
                let [c, d] = [&rows[y + 1][x][..count], &rows[y + 1][x + 1][..count]];
                rest = &rest[count..];
                for channel in 0..count {
                    for (sums, weight) in sums.iter_mut().zip(taps[channel].as_chunks::<8>().0) {
                        let weight = f32x8::load_array(simd, *weight);
                        sums[0] += weight * a[channel];
                        sums[1] += weight * b[channel];
                        sums[2] += weight * c[channel];
                        sums[3] += weight * d[channel];
                    }
                }
            }
        }
        for (vector, mut sums) in sums.into_iter().enumerate() {
            if self.layer.pools {
                sums[0] = sums[0].max(sums[1]).max(sums[2].max(sums[3]));
            }
            for (result, sum) in results.iter_mut().zip(sums) {
                result[8 * vector..][..8].copy_from_slice(&sum.max(0.0).to_array());
            }
        }
    }
}
