//! Images derived at load, for the maps that the material model has no slot for.

use glam::{Vec2, Vec3};
use lustra_scene::{Channel, Image};
use rayon::prelude::*;

/// A number that can be part of a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Exact(u32);

impl From<f32> for Exact {
    fn from(number: f32) -> Self {
        Self(number.to_bits())
    }
}

impl Exact {
    fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    /// The same colours with alpha 1.
    Opaque,
    /// One channel as a grey image.
    Grey(Channel),
    /// The normals of a height field whose white lies `height` above its black, in UV units.
    Normals { channel: Channel, height: Exact, tiles: bool },
}

pub(super) fn level([r, g, b, a]: [u8; 4], channel: Channel) -> u8 {
    match channel {
        Channel::R => r,
        Channel::G => g,
        Channel::B => b,
        Channel::A => a,
        _ => ((2126 * u32::from(r) + 7152 * u32::from(g) + 722 * u32::from(b) + 5000) / 10_000) as u8,
    }
}

impl Recipe {
    pub fn bake(self, image: &Image) -> Image {
        let each = |convert: &dyn Fn([u8; 4]) -> [u8; 4]| image.texels.iter().map(|&texel| convert(texel)).collect();
        let grey = |level: u8| [level, level, level, 255];
        let (what, texels) = match self {
            Self::Opaque => ("without alpha", each(&|[r, g, b, _]| [r, g, b, 255])),
            Self::Grey(channel) => ("one channel", each(&|texel| grey(level(texel, channel)))),
            Self::Normals { channel, height, tiles } => ("as normals", normals(image, channel, height.get(), tiles)),
        };
        Image { name: format!("{} ({what})", image.name), width: image.width, height: image.height, texels }
    }
}

fn normals(image: &Image, channel: Channel, height: f32, tiles: bool) -> Vec<[u8; 4]> {
    let (width, rows) = (image.width as usize, image.height as usize);
    let levels: Vec<u8> = image.texels.iter().map(|&texel| level(texel, channel)).collect();
    let around = |at: usize, count: usize| match tiles {
        true => ((at + count - 1) % count, (at + 1) % count),
        false => (at.saturating_sub(1), (at + 1).min(count - 1)),
    };
    // A central difference spans two texels.
    let slope_per_level = height / 255.0 * 0.5 * Vec2::new(width as f32, rows as f32);
    let mut texels = vec![[0; 4]; levels.len()];
    texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        let (above, below) = around(y, rows);
        let at = |x: usize, y: usize| f32::from(levels[y * width + x]);
        for (x, texel) in row.iter_mut().enumerate() {
            let (left, right) = around(x, width);
            let slope = slope_per_level * Vec2::new(at(right, y) - at(left, y), at(x, above) - at(x, below));
            let [r, g, b] = ((-slope).extend(1.0).normalize_or(Vec3::Z) * 127.5 + 128.0).to_array().map(|c| c as u8);
            *texel = [r, g, b, 255];
        }
    });
    texels
}

/// What an image under `bump` looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relief {
    Grey,
    /// Its colours are unit vectors that face out of the surface.
    Normals,
    /// Any other colours, as when the diffuse image doubles as the bump map.
    Colors,
}

impl Relief {
    pub fn of(image: &Image) -> Self {
        // Enough for a verdict. The odd step keeps the samples from lining up in a few columns.
        let samples = || image.texels.iter().step_by((image.texels.len() / 65_536) | 1);
        // JPEG leaves a little colour in a grey image.
        let is_grey = |&&[r, g, b, _]: &&[u8; 4]| r.max(g).max(b) - r.min(g).min(b) <= 12;
        let is_normal = |&&[r, g, b, _]: &&[u8; 4]| {
            let vector = Vec3::from([r, g, b].map(f32::from)) / 127.5 - 1.0;
            vector.z > 0.1 && (0.6..1.3).contains(&vector.length())
        };
        // The unused parts of an atlas are often black or grey, so only coloured texels vote.
        let coloured = || samples().filter(|texel| !is_grey(texel));
        match coloured().count() {
            count if count <= samples().count() / 100 => Self::Grey,
            count if 10 * coloured().filter(is_normal).count() >= 8 * count => Self::Normals,
            _ => Self::Colors,
        }
    }
}
