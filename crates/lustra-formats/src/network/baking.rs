//! A new image of a signal that no slot can read from its images as they are.

use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2, Vec3, Vec4};
use lustra_scene::{
    Channel, Image, LINEAR_OF_LEVEL, Slot, SlotKind, Texture, Tile, Wide, Wrap, srgb_decode, srgb_encode,
};
use rayon::prelude::*;

use super::library::Library;
use super::signal::Term;
use super::{ColorSpace, Read};
use crate::Limit;
use crate::derived::{bilinear, normal_at};
use crate::error::Result;
use crate::session::Session;

/// The side that an image may grow to in order to hold the repeats of another.
const MAX_SIDE: u32 = 4096;

/// A lookup with its image.
pub(super) struct Lookup<'a> {
    pub read: &'a Arc<Read>,
    pub image: &'a Arc<Image>,
    pub is_srgb: bool,
    /// Whether the luminance stands in for the alpha.
    pub has_no_alpha: bool,
}

impl<'a> Lookup<'a> {
    pub fn new(read: &'a Arc<Read>, image: &'a Arc<Image>) -> Self {
        let is_encoded = read.space == ColorSpace::Srgb || (read.space == ColorSpace::Auto && image.looks_srgb);
        let has_no_alpha = read.is_coverage && image.texels.iter().all(|texel| texel[3] == image.texels[0][3]);
        Self { read, image, is_srgb: is_encoded && !matches!(image.wide, Wide::Linear(_)), has_no_alpha }
    }

    fn size(&self) -> UVec2 {
        UVec2::new(self.image.width, self.image.height)
    }

    #[inline]
    fn texel(&self, at: usize) -> Vec4 {
        let stored = self.image.value(at);
        let color = match self.is_srgb {
            true if self.image.is_wide() => stored.truncate().map(srgb_decode),
            true => Vec3::from([0, 1, 2].map(|channel| LINEAR_OF_LEVEL[usize::from(self.image.texels[at][channel])])),
            false => stored.truncate(),
        };
        color.extend(if self.has_no_alpha { stored.dot(Channel::Luminance.weights()) } else { stored.w })
    }

    /// `at` is in the image's own coordinates.
    fn sample(&self, at: Vec2) -> Vec4 {
        let is_outside = (0..2).any(|axis| self.read.has_border[axis] && !(0.0..=1.0).contains(&at[axis]));
        if is_outside { Vec4::ZERO } else { bilinear(self.size(), self.read.sampler, at, |index| self.texel(index)) }
    }
}

/// The values of a term over the image of the lookup that repeats least.
struct Canvas<'a> {
    term: &'a Term,
    /// Each with the map to its coordinates, unless its texels are the canvas's.
    lookups: Vec<(Lookup<'a>, Option<Affine2>)>,
    size: UVec2,
    from_mesh: Affine2,
    name: String,
}

fn widest(reads: &[Arc<Read>]) -> &Read {
    let density = |read: &&Arc<Read>| read.transform.matrix2.determinant().abs();
    reads.iter().min_by(|a, b| density(a).total_cmp(&density(b))).unwrap_or(&reads[0])
}

impl<'a> Canvas<'a> {
    /// `None` if an image lacks `tile`.
    fn new(term: &'a Term, reads: &'a [Arc<Read>], library: &'a Library, tile: Option<Tile>) -> Option<Self> {
        let image_of =
            |read: &'a Arc<Read>| library.tiles(read).and_then(|tiles| tiles.get(&tile).or(tiles.get(&None)));
        let lookups: Vec<Lookup> =
            reads.iter().map(|read| Some(Lookup::new(read, image_of(read)?))).collect::<Option<_>>()?;
        let frame = widest(reads);
        let from_frame = |read: &Read| {
            if read.transform == frame.transform {
                Affine2::IDENTITY
            } else {
                read.transform * frame.transform.inverse()
            }
        };
        let needed = |lookup: &Lookup| {
            let axes = from_frame(lookup.read).matrix2;
            let repeats = Vec2::new(axes.x_axis.length(), axes.y_axis.length());
            (lookup.size().as_vec2() * repeats).as_uvec2().min(lookup.size().max(UVec2::splat(MAX_SIDE)))
        };
        let inner = lookups.iter().map(needed).fold(UVec2::ONE, UVec2::max);
        // A border is one more texel on either side, which clamping continues.
        let margin = UVec2::from(frame.has_border.map(u32::from));
        let size = inner + 2 * margin;
        let from_inner = Affine2::from_scale_angle_translation(
            inner.as_vec2() / size.as_vec2(),
            0.0,
            margin.as_vec2() / size.as_vec2(),
        );
        let name =
            format!("{} (baked)", lookups.iter().map(|it| it.image.name.as_str()).collect::<Vec<_>>().join(" + "));
        let placed = |lookup: Lookup<'a>| {
            let transform = from_frame(lookup.read) * from_inner.inverse();
            let is_aligned = lookup.size() == size && transform == Affine2::IDENTITY;
            (lookup, (!is_aligned).then_some(transform))
        };
        Some(Self {
            term,
            lookups: lookups.into_iter().map(placed).collect(),
            size,
            from_mesh: from_inner * frame.transform,
            name,
        })
    }

    fn value(&self, at: usize) -> Vec4 {
        let width = self.size.x as usize;
        let value =
            self.term.evaluate(&|read| match self.lookups.iter().find(|(lookup, _)| Arc::ptr_eq(lookup.read, read)) {
                Some((lookup, Some(transform))) => {
                    let centre = (Vec2::new((at % width) as f32, (at / width) as f32) + 0.5) / self.size.as_vec2();
                    lookup.sample(transform.transform_point2(centre))
                }
                Some((lookup, None)) => lookup.texel(at),
                None => Vec4::ZERO,
            });
        Vec4::select(value.is_finite_mask(), value, Vec4::ZERO)
    }

    fn values(&self) -> impl IndexedParallelIterator<Item = Vec4> {
        (0..self.size.as_u64vec2().element_product() as usize)
            .into_par_iter()
            .with_min_len(4096)
            .map(|at| self.value(at))
    }

    fn image(&self, slot: Slot, peak: f32, height: Option<f32>, tiles: bool) -> Image {
        let is_wide = slot.keeps_wide_texels() && self.lookups.iter().any(|(lookup, _)| lookup.image.is_wide());
        let (name, size) = (self.name.clone(), self.size.to_array());
        if let Some(height) = height {
            let heights: Vec<f32> = self.values().map(|value| height * value.x).collect();
            return Image::from_fn(name, size, is_wide, |at| normal_at(&heights, size, tiles, at));
        }
        Image::from_fn(name, size, is_wide, |at| {
            let value = self.value(at) / peak;
            match slot.info().kind {
                SlotKind::Color => value.truncate().max(Vec3::ZERO).map(srgb_encode).extend(1.0),
                SlotKind::Scalar(_) => Vec3::splat(value.x).extend(1.0),
                SlotKind::Vector => value.with_w(1.0),
            }
        })
    }
}

/// The texture of `term` for `slot`, and the factor that it is to be multiplied by. With a `height`, the term is
/// heights to make normals of. Every lookup of it has an image.
pub(super) fn bake(
    term: &Term,
    slot: Slot,
    height: Option<f32>,
    library: &Library,
    session: &Session,
) -> Result<Option<(Texture, f32)>> {
    let reads = term.reads();
    let tiles: std::collections::BTreeSet<_> =
        reads.iter().filter_map(|read| library.tiles(read)).flat_map(|tiles| tiles.keys()).collect();
    let canvas = |&&tile: &&Option<Tile>| Some((tile, Canvas::new(term, &reads, library, tile)?));
    let canvases: Vec<_> = tiles.iter().filter_map(canvas).collect();
    for (_, canvas) in &canvases {
        let texels = canvas.size.as_u64vec2().element_product();
        session.budget.spend(Limit::DecodedBytes, texels * (12 + u64::from(term.cost()) / 4))?;
    }
    let may_exceed_one =
        matches!(slot, Slot::Emissive | Slot::SpecularTint | Slot::IridescenceThickness | Slot::Thickness);
    let peak_of = |(_, canvas): &(_, Canvas)| {
        canvas.values().map(|value| value.truncate().max_element()).reduce(|| 1.0, f32::max)
    };
    let peak = canvases.iter().filter(|_| may_exceed_one).map(peak_of).fold(1.0, f32::max);
    let frame = widest(&reads);
    let repeats = frame.sampler.wrap[0] == Wrap::Repeat;
    let images: Vec<_> = canvases
        .iter()
        .map(|(tile, it)| (*tile, Arc::new(it.image(slot, peak, height, repeats && tile.is_none()))))
        .collect();
    let texture = texture_of(frame, &images.into_iter().collect()).zip(canvases.first());
    Ok(texture.map(|(texture, (_, canvas))| {
        let channel = matches!(slot.info().kind, SlotKind::Scalar(_)).then_some(Channel::R);
        (Texture { transform: canvas.from_mesh, channel, ..texture }, peak)
    }))
}

/// `tiles` as `read` places them.
pub(super) fn texture_of(read: &Read, tiles: &super::library::Tiles) -> Option<Texture> {
    let numbered: Option<_> = tiles.iter().map(|(tile, image)| Some(((*tile)?, image.clone()))).collect();
    let texture = Texture::new(tiles.values().next()?.clone());
    Some(Texture { tiles: numbered.map(Arc::new), sampler: read.sampler, transform: read.transform, ..texture })
}
