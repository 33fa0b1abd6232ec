//! What is bound where there is nothing to bind, and the samplers.

use crate::context::{Context, DEPTH_FORMAT, TextureSpec};

#[derive(Clone)]
pub struct Placeholders {
    /// A packed image with no surface.
    pub nothing: wgpu::TextureView,
    /// A layer that lies before every surface.
    pub before_all: wgpu::TextureView,
    pub no_color: wgpu::TextureView,
    pub no_depth: wgpu::TextureView,
    pub smooth: wgpu::Sampler,
    pub nearest: wgpu::Sampler,
    pub comparison: wgpu::Sampler,
}

impl Placeholders {
    pub fn new(context: &mut Context) -> Self {
        let mut texel = |format, bytes: &[u8]| {
            let (texture, view) = context.texture("placeholder", TextureSpec::data([1, 1], format));
            context.write_texture(&texture, 0, 0, bytes);
            view
        };
        let [nothing, before_all] =
            [0u32, 1].map(|first| texel(wgpu::TextureFormat::Rgba32Uint, bytemuck::bytes_of(&[first, 0, 0, 0])));
        let no_color = texel(wgpu::TextureFormat::Rgba8Unorm, &[0; 4]);
        let no_depth = context.texture("placeholder", TextureSpec::drawn([1, 1], DEPTH_FORMAT)).1;
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let device = &context.gpu.device;
        Self {
            nothing,
            before_all,
            no_color,
            no_depth,
            smooth: device.create_sampler(&wgpu::SamplerDescriptor {
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..linear.clone()
            }),
            nearest: device.create_sampler(&wgpu::SamplerDescriptor::default()),
            comparison: device
                .create_sampler(&wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::LessEqual), ..linear }),
        }
    }
}
