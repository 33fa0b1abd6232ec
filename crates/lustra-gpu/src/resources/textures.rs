//! Material textures on the device.

use std::convert::Infallible;
use std::sync::Arc;

use lustra_render::cache::{ArcCache, address};
use lustra_render::half_mips;
use lustra_render::mips::{self, Level, MipStyle};
use lustra_scene::{Filter, Image, Sampler, Wrap};

use crate::Shortfall;
use crate::context::{Context, TextureSpec};

pub struct GpuTexture {
    pub view: wgpu::TextureView,
    pub shortfalls: Vec<Shortfall>,
}

/// An image, and all that decides how it is stretched to fill a layer of an array texture.
pub struct ArrayLayer<'a> {
    pub image: &'a Arc<Image>,
    pub sampler: Sampler,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Single(MipStyle),
    Array { srgb: bool, layers: Vec<(usize, Sampler)> },
}

/// An array's key holds the addresses of all its images, so it holds a weak reference to each too.
type Entry = (Arc<GpuTexture>, Vec<std::sync::Weak<Image>>);

#[derive(Default)]
pub struct Textures {
    cache: ArcCache<Image, Key, Entry>,
}

impl Textures {
    pub fn single(&mut self, context: &mut Context, image: &Arc<Image>, style: MipStyle) -> Arc<GpuTexture> {
        let make = || {
            let view = if image.is_wide() { of_halves(context, image, style) } else { of_bytes(context, image, style) };
            Ok((Arc::new(GpuTexture { view, shortfalls: shortfall(context, image).into_iter().collect() }), Vec::new()))
        };
        let Ok((texture, _)) = self.cache.get_or_make::<Infallible>(image, Key::Single(style), make);
        texture
    }

    /// One texture for all of `layers`, of which there is at least one, each stretched to the largest.
    pub fn array(&mut self, context: &mut Context, layers: &[ArrayLayer], srgb: bool) -> Arc<GpuTexture> {
        let make = || {
            let size = layers
                .iter()
                .fold([1, 1], |[width, height], layer| [width.max(layer.image.width), height.max(layer.image.height)]);
            let mut made = None;
            for (index, layer) in (0..).zip(layers) {
                let tiles = layer.sampler.wrap.map(|wrap| wrap == Wrap::Repeat);
                let image = mips::enlarged(layer.image, size, srgb, layer.sampler.mag == Filter::Nearest, tiles);
                let levels = fitting_levels(context, &image, MipStyle { srgb, ..MipStyle::default() });
                let spec = TextureSpec { layers: Some(layers.len() as u32), ..spec_of(&levels, srgb) };
                let (texture, _) = made.get_or_insert_with(|| context.texture("material layers", spec));
                write_levels(context, texture, index, &levels);
            }
            let (_, view) = made.expect("an array has a layer");
            let shortfalls = layers.iter().filter_map(|layer| shortfall(context, layer.image)).collect();
            Ok((
                Arc::new(GpuTexture { view, shortfalls }),
                layers.iter().map(|layer| Arc::downgrade(layer.image)).collect(),
            ))
        };
        let key =
            Key::Array { srgb, layers: layers.iter().map(|layer| (address(layer.image), layer.sampler)).collect() };
        let Ok((texture, _)) = self.cache.get_or_make::<Infallible>(layers[0].image, key, make);
        texture
    }

    /// Drops the textures whose images are gone and, with `unbound`, those that no material binds.
    pub fn sweep(&mut self, unbound: bool) {
        self.cache.sweep(|(texture, _)| !unbound || Arc::strong_count(texture) > 1);
    }

    pub fn len(&self) -> usize {
        self.cache.len()
    }
}

fn of_bytes(context: &mut Context, image: &Image, style: MipStyle) -> wgpu::TextureView {
    let levels = fitting_levels(context, image, style);
    let (texture, view) = context.texture("material", spec_of(&levels, style.srgb));
    write_levels(context, &texture, 0, &levels);
    view
}

fn of_halves(context: &mut Context, image: &Image, style: MipStyle) -> wgpu::TextureView {
    let mut levels = half_mips::chain(image, style);
    levels.retain(|level| level.size[0].max(level.size[1]) <= context.limits.max_texture_dimension_2d);
    let spec = TextureSpec::data(levels[0].size, wgpu::TextureFormat::Rgba16Float);
    let (texture, view) = context.texture("material", TextureSpec { mips: levels.len() as u32, ..spec });
    (0..)
        .zip(&levels)
        .for_each(|(mip, level)| context.write_texture(&texture, mip, 0, bytemuck::cast_slice(&level.texels)));
    view
}

fn shortfall(context: &Context, image: &Image) -> Option<Shortfall> {
    let limit = context.limits.max_texture_dimension_2d;
    (image.width.max(image.height) > limit).then(|| Shortfall::TextureSize { name: image.name.clone(), limit })
}

fn fitting_levels<'a>(context: &Context, image: &'a Image, style: MipStyle) -> Vec<Level<'a>> {
    let mut levels = mips::chain(image, style);
    levels.retain(|level| level.width.max(level.height) <= context.limits.max_texture_dimension_2d);
    levels
}

fn spec_of(levels: &[Level], srgb: bool) -> TextureSpec {
    let format = if srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    TextureSpec { mips: levels.len() as u32, ..TextureSpec::data([levels[0].width, levels[0].height], format) }
}

fn write_levels(context: &Context, texture: &wgpu::Texture, layer: u32, levels: &[Level]) {
    for (mip, level) in (0..).zip(levels) {
        context.write_texture(texture, mip, layer, level.texels.as_flattened());
    }
}
