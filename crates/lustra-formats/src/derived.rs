//! Images derived at load, for the maps that the material model has no slot for.

use glam::{UVec2, Vec2, Vec3, Vec4};
use lustra_scene::{Channel, Filter, Image, Sampler, Wide, Wrap, srgb_encode};

/// How far white lies above black in a bump map of strength 1, in UV units.
pub(crate) const BUMP_HEIGHT: f32 = 0.02;

/// A number that can be part of a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Exact(u32);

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
pub(crate) enum Recipe {
    /// The same colours with alpha 1.
    Opaque,
    /// One channel as a grey image.
    Grey(Channel),
    /// The normals of a height field whose white lies `height` above its black, in UV units.
    Normals { channel: Channel, height: Exact, tiles: bool },
}

pub(crate) fn level([r, g, b, a]: [u8; 4], channel: Channel) -> u8 {
    match channel {
        Channel::R => r,
        Channel::G => g,
        Channel::B => b,
        Channel::A => a,
        _ => ((2126 * u32::from(r) + 7152 * u32::from(g) + 722 * u32::from(b) + 5000) / 10_000) as u8,
    }
}

/// How many texels have each level.
pub(crate) fn histogram(image: &Image, channel: Channel) -> [usize; 256] {
    let mut histogram = [0; 256];
    image.texels.iter().for_each(|&texel| histogram[usize::from(level(texel, channel))] += 1);
    histogram
}

impl Recipe {
    pub fn bake(self, image: &Image) -> Image {
        let made = |what: &str, is_wide: bool, value_at: &(dyn Fn(usize) -> Vec4 + Sync)| {
            Image::from_fn(format!("{} ({what})", image.name), [image.width, image.height], is_wide, value_at)
        };
        let each = |what: &str, convert: &dyn Fn([u8; 4]) -> [u8; 4]| {
            let texels = image.texels.iter().map(|&texel| convert(texel)).collect();
            Image::new(format!("{} ({what})", image.name), image.width, image.height, texels)
        };
        let grey = |level: u8| [level, level, level, 255];
        match self {
            Self::Opaque if matches!(image.wide, Wide::Linear(_)) => {
                made("without alpha", false, &|at| image.value(at).truncate().map(srgb_encode).extend(1.0))
            }
            Self::Opaque => each("without alpha", &|[r, g, b, _]| [r, g, b, 255]),
            Self::Grey(channel) => each("one channel", &|texel| grey(level(texel, channel))),
            Self::Normals { channel, height, tiles } => {
                let height_at = |at: usize| match image.is_wide() {
                    true => image.value(at).dot(channel.weights()),
                    false => f32::from(level(image.texels[at], channel)) / 255.0,
                };
                let heights: Vec<f32> = (0..image.texels.len()).map(|at| height.get() * height_at(at)).collect();
                made("as normals", image.is_wide(), &|at| normal_at(&heights, [image.width, image.height], tiles, at))
            }
        }
    }
}

/// The encoded normal at place `at` of a field of `heights` in UV units.
pub(crate) fn normal_at(heights: &[f32], size: [u32; 2], tiles: bool, at: usize) -> Vec4 {
    let [width, rows] = size.map(|side| side as usize);
    let around = |at: usize, count: usize| match tiles {
        true => ((at + count - 1) % count, (at + 1) % count),
        false => (at.saturating_sub(1), (at + 1).min(count - 1)),
    };
    let (x, y, height) = (at % width, at / width, |x: usize, y: usize| heights[y * width + x]);
    let ((left, right), (above, below)) = (around(x, width), around(y, rows));
    // A central difference spans two texels.
    let rise = Vec2::new(height(right, y) - height(left, y), height(x, above) - height(x, below));
    let slope = 0.5 * Vec2::new(width as f32, rows as f32) * rise;
    ((-slope).extend(1.0).normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)
}

/// The value at `at` of an image of `size`, whose `texel` at each place is given.
pub(crate) fn bilinear(size: UVec2, sampler: Sampler, at: Vec2, texel: impl Fn(usize) -> Vec4) -> Vec4 {
    let position = at * size.as_vec2() - 0.5;
    let position = if sampler.mag == Filter::Nearest { position.round() } else { position };
    let (corner, share) = (position.floor(), position - position.floor());
    let wrapped = |at: f32, axis: usize| {
        let (at, count) = (i64::from(at as i32), i64::from(size[axis]));
        (match sampler.wrap[axis] {
            Wrap::Clamp => at.clamp(0, count - 1),
            Wrap::Mirror => at.rem_euclid(2 * count).min((-1 - at).rem_euclid(2 * count)),
            _ => at.rem_euclid(count),
        }) as usize
    };
    let texel = |x: f32, y: f32| texel(wrapped(y, 1) * size.x as usize + wrapped(x, 0));
    let row = |y: f32| texel(corner.x, y).lerp(texel(corner.x + 1.0, y), share.x);
    row(corner.y).lerp(row(corner.y + 1.0), share.y)
}

/// What an image under `bump` looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relief {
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
