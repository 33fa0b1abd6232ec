//! One new image from the maps that a model keeps apart and glTF together, or reads in a way that glTF cannot.

use std::sync::Arc;

use glam::{Affine2, Mat2, UVec2, Vec2, Vec4};
use lustra_scene::{Channel, Filter, Image, LINEAR_OF_LEVEL, Slot, SlotKind, Texture, Wrap, srgb_decode, srgb_encode};
use rayon::prelude::*;

use crate::derived::bilinear;

/// The side that an image may grow to in order to hold several repeats of a map. Every GPU takes it.
const MAX_SIDE: u32 = 4096;
/// How many tiles of one map are tried for a period that it shares with another.
const MAX_PERIOD: u32 = 16;

/// A box of texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct Area {
    min: Vec2,
    max: Vec2,
}

impl Area {
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    pub fn including(self, uv: Vec2) -> Self {
        Self { min: self.min.min(uv), max: self.max.max(uv) }
    }
}

/// A texture in its slot.
pub(super) struct BakeInput {
    pub slot: Slot,
    pub texture: Texture,
}

impl PartialEq for BakeInput {
    fn eq(&self, other: &Self) -> bool {
        let reading = |Self { slot, texture: it }: &Self| {
            (*slot, Arc::as_ptr(&it.image), it.channel, it.gain, it.bias, it.is_exponent)
        };
        self.lies_like(other) && reading(self) == reading(other)
    }
}

/// The repeats of a texture in one unit of each of the mesh's coordinates.
fn rates(texture: &Texture) -> Vec2 {
    Vec2::new(texture.transform.matrix2.x_axis.length(), texture.transform.matrix2.y_axis.length())
}

impl BakeInput {
    pub fn lies_like(&self, other: &Self) -> bool {
        (self.texture.transform, self.texture.sampler) == (other.texture.transform, other.texture.sampler)
    }

    fn size(&self) -> UVec2 {
        UVec2::new(self.texture.image.width, self.texture.image.height)
    }

    /// The bilinear value at `at`, in the image's own coordinates. Colours are mixed as light, as a GPU does.
    fn sample(&self, at: Vec2) -> Vec4 {
        let (is_color, linear) = (self.slot.info().kind == SlotKind::Color, &*LINEAR_OF_LEVEL);
        let mixed = bilinear(self.size(), self.texture.sampler, at, |index| {
            let [r, g, b, _] = self.texture.image.texels[index].map(|level| linear[usize::from(level)]);
            if is_color { Vec4::new(r, g, b, self.texel(index).w) } else { self.texel(index) }
        });
        if is_color { mixed.truncate().map(srgb_encode).extend(mixed.w) } else { mixed }
    }

    fn texel(&self, index: usize) -> Vec4 {
        Vec4::from(self.texture.image.texels[index].map(f32::from)) / 255.0
    }

    /// Puts what this layer makes of `texel` where glTF looks for it. It may leave the range of 0 to 1.
    fn paint(&self, texel: Vec4, out: &mut Vec4) {
        let Texture { gain, bias, channel, .. } = self.texture;
        match self.slot.info().kind {
            SlotKind::Color if (gain, bias) == (1.0, 0.0) => *out = texel,
            SlotKind::Color => {
                *out = texel.truncate().map(|part| srgb_encode(bias + gain * srgb_decode(part))).extend(texel.w);
            }
            SlotKind::Vector => *out = (bias + gain * texel.truncate()).extend(1.0),
            SlotKind::Scalar(own) => {
                let value = self.texture.scalar(texel.dot(channel.unwrap_or(own).weights()));
                match own {
                    _ if self.slot == Slot::Alpha => out.w *= value.clamp(0.0, 1.0),
                    Channel::G => out.y = value,
                    Channel::B => out.z = value,
                    Channel::A => out.w = value,
                    _ => out.x = value,
                }
            }
        }
    }
}

/// The size and place of a new image.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BakeTarget {
    pub size: UVec2,
    /// Whether it has fewer texels than its layers need.
    pub is_coarse: bool,
    image_from_mesh: Affine2,
    wrap: [Wrap; 2],
}

impl BakeTarget {
    /// One that holds all that `layers` show on the coordinates in `area`.
    pub fn around(layers: &[BakeInput], area: Area) -> Self {
        let (first, largest) = (&layers[0].texture, layers.iter().map(BakeInput::size).fold(UVec2::ONE, UVec2::max));
        if layers.iter().all(|layer| layer.lies_like(&layers[0])) {
            return Self {
                size: largest,
                is_coarse: false,
                image_from_mesh: first.transform,
                wrap: first.sampler.wrap,
            };
        }
        let texels_per_unit = |layer: &BakeInput| layer.size().as_vec2() * rates(&layer.texture);
        let density = layers.iter().map(texels_per_unit).fold(Vec2::splat(1e-6), Vec2::max);
        // Along each axis, one period of the layers together, or else all that the meshes use with a texel to spare.
        let [(x, width, s), (y, height, t)] = [0, 1].map(|axis| {
            let (texel, used) = (density[axis].recip(), area.max[axis] - area.min[axis]);
            match common_period(layers, axis).filter(|&period| period <= used + 2.0 * texel) {
                Some(period) => (0.0, period, Wrap::Repeat),
                None => (area.min[axis] - texel, used + 2.0 * texel, Wrap::Clamp),
            }
        });
        let (start, extent) = (Vec2::new(x, y), Vec2::new(width, height).min(Vec2::MAX));
        let wanted = (extent * density).round().as_uvec2().max(UVec2::ONE);
        let size = roomy(wanted).min(largest.max(UVec2::splat(MAX_SIDE)));
        let image_from_mesh = Affine2::from_mat2_translation(Mat2::from_diagonal(extent.recip()), -start / extent);
        Self { size, is_coarse: wanted.saturating_sub(size).max_element() > 2, image_from_mesh, wrap: [s, t] }
    }

    /// The image, and whether some value in it had to be clipped.
    pub fn bake(&self, layers: &[BakeInput]) -> (Image, bool) {
        let own_from_canvas = |BakeInput { texture, .. }: &BakeInput| match texture.transform == self.image_from_mesh {
            true => Affine2::IDENTITY,
            false => texture.transform * self.image_from_mesh.inverse(),
        };
        let placed: Vec<_> = layers.iter().map(|layer| (layer, own_from_canvas(layer))).collect();
        let width = self.size.x as usize;
        let mut texels = vec![[0; 4]; width * self.size.y as usize];
        let paint_row = |(y, row): (usize, &mut [[u8; 4]])| {
            let mut is_clipped = false;
            for (x, texel) in row.iter_mut().enumerate() {
                let (mut value, at) = (Vec4::ONE, (Vec2::new(x as f32, y as f32) + 0.5) / self.size.as_vec2());
                for (layer, transform) in &placed {
                    let is_aligned = layer.size() == self.size && *transform == Affine2::IDENTITY;
                    let seen = if is_aligned {
                        layer.texel(y * width + x)
                    } else {
                        layer.sample(transform.transform_point2(at))
                    };
                    layer.paint(seen, &mut value);
                }
                is_clipped |= !value.saturate().abs_diff_eq(value, 1.0 / 255.0);
                *texel = (value * 255.0 + 0.5).to_array().map(|level| level as u8);
            }
            is_clipped
        };
        let is_clipped = texels.par_chunks_mut(width).enumerate().map(paint_row).reduce(|| false, |a, b| a || b);
        let names: Vec<&str> = layers.iter().map(|layer| layer.texture.image.name.as_str()).collect();
        let name = format!("{} (for glTF)", names.join(" + "));
        (Image::new(name, self.size.x, self.size.y, texels), is_clipped)
    }

    pub fn texture(&self, image: Arc<Image>, magnification: Filter) -> Texture {
        let mut texture = Texture { transform: self.image_from_mesh, ..Texture::new(image) };
        (texture.sampler.wrap, texture.sampler.mag) = (self.wrap, magnification);
        texture
    }
}

/// Resampling blurs by about a texel, so a small image is given several for each that it needs.
fn roomy(size: UVec2) -> UVec2 {
    size.max(4 * size.min(UVec2::splat(MAX_SIDE / 16)))
}

/// The least distance along `axis` after which every layer repeats.
fn common_period(layers: &[BakeInput], axis: usize) -> Option<f32> {
    let rates = || layers.iter().map(|layer| rates(&layer.texture)[axis]);
    let slowest = rates().reduce(f32::min).filter(|rate| rate.is_normal())?;
    let all_tile = layers.iter().all(|BakeInput { texture, .. }| {
        texture.sampler.wrap[axis] == Wrap::Repeat && texture.transform.matrix2.col(axis)[1 - axis] == 0.0
    });
    let is_whole = |tiles: f32| (tiles - tiles.round()).abs() < 1e-4;
    (1..=MAX_PERIOD)
        .map(|tiles| tiles as f32 / slowest)
        .find(|period| all_tile && rates().all(|rate| is_whole(rate * period)))
}
