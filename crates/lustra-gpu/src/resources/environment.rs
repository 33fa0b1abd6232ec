//! Environments and the albedo table on the device.

use std::convert::Infallible;
use std::sync::Arc;

use glam::Vec3;
use half::f16;
use half::slice::HalfFloatSliceExt;
use lustra_material::table;
use lustra_render::cache::ArcCache;
use lustra_render::environment::{Direction, Environment};
use lustra_scene::HdrImage;

use crate::context::{Context, TextureSpec};

/// Radiance in a 16-bit float texture, divided by `scale` so that a sun fits.
#[derive(Clone)]
pub struct RadianceTexture {
    pub view: wgpu::TextureView,
    pub scale: f32,
}

fn half_float_texture(
    context: &mut Context,
    label: &str,
    size: [u32; 2],
    texels: impl Iterator<Item = Vec3>,
) -> wgpu::TextureView {
    let floats: Vec<f32> = texels.flat_map(|texel| texel.extend(1.0).to_array()).collect();
    let mut halves = vec![f16::ZERO; floats.len()];
    halves.convert_from_f32_slice(&floats);
    let (texture, view) = context.texture(label, TextureSpec::data(size, wgpu::TextureFormat::Rgba16Float));
    context.write_texture(&texture, 0, 0, bytemuck::cast_slice(&halves));
    view
}

/// An image too large for the device is averaged down.
fn radiance_texture(context: &mut Context, image: &HdrImage) -> RadianceTexture {
    let peak = image.texels.as_flattened().iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    // A power of two loses no digits.
    let scale = (peak.log2().ceil() - 15.0).max(-100.0).exp2();
    let step = image.width.max(image.height).div_ceil(context.limits.max_texture_dimension_2d);
    let size = [image.width.div_ceil(step), image.height.div_ceil(step)];
    let texel = |x: u32, y: u32| {
        Vec3::from(
            image.texels[y.min(image.height - 1) as usize * image.width as usize + x.min(image.width - 1) as usize],
        ) / scale
    };
    let mean = |x: u32, y: u32| {
        (0..step * step).map(|i| texel(x * step + i % step, y * step + i / step)).sum::<Vec3>() / (step * step) as f32
    };
    let texels = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| mean(x, y)));
    RadianceTexture { view: half_float_texture(context, "environment", size, texels), scale }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum EnvironmentImage {
    Atlas,
    Source,
}

#[derive(Default)]
pub struct Environments {
    textures: ArcCache<Environment, EnvironmentImage, RadianceTexture>,
    directions: ArcCache<Environment, usize, Arc<[Direction]>>,
    table: Option<wgpu::TextureView>,
}

impl Environments {
    pub fn texture(
        &mut self,
        context: &mut Context,
        environment: &Arc<Environment>,
        part: EnvironmentImage,
    ) -> RadianceTexture {
        let image = if part == EnvironmentImage::Atlas { &environment.filtered().atlas } else { &environment.source };
        let Ok(texture) =
            self.textures.get_or_make::<Infallible>(environment, part, || Ok(radiance_texture(context, image)));
        texture
    }

    pub fn directions(&mut self, environment: &Arc<Environment>, count: usize) -> Arc<[Direction]> {
        let Ok(directions) =
            self.directions.get_or_make::<Infallible>(environment, count, || Ok(environment.directions(count).into()));
        directions
    }

    pub fn albedo_table(&mut self, context: &mut Context) -> wgpu::TextureView {
        let upload = || {
            half_float_texture(
                context,
                "albedo table",
                [table::SIZE as u32; 2],
                table::albedo_table().iter().map(|&entry| entry.into()),
            )
        };
        self.table.get_or_insert_with(upload).clone()
    }

    pub fn sweep(&mut self) {
        self.textures.sweep(|_| true);
        self.directions.sweep(|_| true);
    }
}
