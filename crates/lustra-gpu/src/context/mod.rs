//! The device, and the small caches that every pass draws on.

pub mod bindings;
mod staging;
pub mod targets;

use lustra_render::mips::ANISOTROPY;
use rustc_hash::FxHashMap;

use self::bindings::Bindings;
use self::staging::Staging;
use self::targets::Targets;
use crate::{Gpu, GpuError, Statistics};

pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const PACKED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

pub struct Context {
    pub gpu: Gpu,
    pub limits: wgpu::Limits,
    /// Whether what needs no rasteriser runs as compute shaders.
    pub computes: bool,
    /// Whether they are faster than its rasteriser too.
    pub is_for_data_centres: bool,
    staging: Option<Staging>,
    pub statistics: Statistics,
    pub bindings: Bindings,
    pub targets: Targets,
    samplers: FxHashMap<(lustra_scene::Sampler, u16), wgpu::Sampler>,
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureSpec {
    pub size: [u32; 2],
    pub format: wgpu::TextureFormat,
    pub usage: wgpu::TextureUsages,
    pub samples: u32,
    pub mips: u32,
    /// The layers of an array texture.
    pub layers: Option<u32>,
}

impl TextureSpec {
    /// A texture that is filled by copies and then sampled.
    pub fn data(size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self { size, format, usage, samples: 1, mips: 1, layers: None }
    }

    /// A texture that one pass draws and later ones read.
    pub fn drawn(size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        Self {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
            ..Self::data(size, format)
        }
    }

    /// A texture that is only drawn into. On GL, one with several samples may be nothing else.
    pub fn attachment(size: [u32; 2], format: wgpu::TextureFormat, samples: u32) -> Self {
        Self { usage: wgpu::TextureUsages::RENDER_ATTACHMENT, samples, ..Self::data(size, format) }
    }

    pub fn view_dimension(&self) -> wgpu::TextureViewDimension {
        if self.layers.is_some() { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 }
    }
}

impl Context {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            limits: gpu.device.limits(),
            computes: prefers_compute(&gpu),
            is_for_data_centres: is_for_data_centres(&gpu.info().name),
            staging: None,
            gpu,
            statistics: Statistics::default(),
            bindings: Bindings::default(),
            targets: Targets::default(),
            samplers: FxHashMap::default(),
        }
    }

    /// `spec`, with the use that a compute shader would make of it.
    pub fn computable(&self, mut spec: TextureSpec) -> TextureSpec {
        spec.usage.set(wgpu::TextureUsages::STORAGE_BINDING, self.computes);
        spec
    }

    pub fn texture(&mut self, label: &str, spec: TextureSpec) -> (wgpu::Texture, wgpu::TextureView) {
        self.statistics.textures_created += 1;
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d {
                width: spec.size[0],
                height: spec.size[1],
                depth_or_array_layers: spec.layers.unwrap_or(1),
            },
            mip_level_count: spec.mips,
            sample_count: spec.samples,
            dimension: wgpu::TextureDimension::D2,
            format: spec.format,
            usage: spec.usage,
            view_formats: &[],
            texture_binding_view_dimension: Some(spec.view_dimension()),
        });
        let view = texture
            .create_view(&wgpu::TextureViewDescriptor { dimension: Some(spec.view_dimension()), ..Default::default() });
        (texture, view)
    }

    /// Fills one level of one layer.
    pub fn write_texture(&self, texture: &wgpu::Texture, mip_level: u32, layer: u32, bytes: &[u8]) {
        let size = wgpu::Extent3d {
            depth_or_array_layers: 1,
            ..texture.size().mip_level_size(mip_level, texture.dimension())
        };
        let place = wgpu::TexelCopyTextureInfo {
            mip_level,
            origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
            ..texture.as_image_copy()
        };
        let bytes_per_row = Some((bytes.len() / size.height as usize) as u32);
        self.gpu.queue.write_texture(
            place,
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            size,
        );
    }

    pub fn buffer(&self, label: &str, usage: wgpu::BufferUsages, contents: &[u8]) -> Result<wgpu::Buffer, GpuError> {
        self.check_buffer_size(contents.len() as u64)?;
        // Compute shaders read meshes too.
        let usage = if self.computes { usage | wgpu::BufferUsages::STORAGE } else { usage };
        // Filling a buffer as it is made panics if the device is lost or out of memory; a write reports it.
        let buffer = self.empty_buffer(label, usage, contents.len() as u64);
        self.gpu.queue.write_buffer(&buffer, 0, contents);
        Ok(buffer)
    }

    pub fn empty_buffer(&self, label: &str, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn check_buffer_size(&self, size: u64) -> Result<(), GpuError> {
        let limit = self.limits.max_buffer_size;
        if size > limit { Err(GpuError::TooLarge { what: "a buffer's size in bytes", size, limit }) } else { Ok(()) }
    }

    pub fn sampler(&mut self, sampler: lustra_scene::Sampler) -> wgpu::Sampler {
        self.sampler_with(sampler, if sampler.is_smooth() { ANISOTROPY } else { 1 })
    }

    /// For array textures. Mesa 22.3 reads them wrongly through an anisotropic filter, so no device gets one.
    pub fn layer_sampler(&mut self) -> wgpu::Sampler {
        self.sampler_with(lustra_scene::Sampler::default(), 1)
    }

    fn sampler_with(&mut self, sampler: lustra_scene::Sampler, anisotropy_clamp: u16) -> wgpu::Sampler {
        use lustra_scene::{Filter, Wrap};
        let create = || {
            let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
                _ => wgpu::AddressMode::Repeat,
            });
            let filter =
                |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
            let smooth = sampler.is_smooth();
            let trilinear = smooth || sampler.mip == Some(Filter::Linear);
            self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: filter(sampler.mag),
                min_filter: filter(if smooth { Filter::Linear } else { sampler.min }),
                mipmap_filter: if trilinear { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
                // Just above 0, so that the minification filter is still told from the magnification filter.
                lod_max_clamp: if sampler.mip.is_some() { 32.0 } else { 0.25 },
                anisotropy_clamp,
                ..Default::default()
            })
        };
        self.samplers.entry((sampler, anisotropy_clamp)).or_insert_with(create).clone()
    }
}

/// Data-centre cards run fragment shaders on a few of their cores, and compute shaders on all. An integrated GPU may
/// draw in tiles, and would lose by having its samples stored; GL cannot read them at all.
fn prefers_compute(gpu: &Gpu) -> bool {
    let (info, wanted, limits) = (gpu.info(), wgpu::Limits::downlevel_defaults(), gpu.device.limits());
    let is_kind = info.backend == wgpu::Backend::Vulkan && info.device_type != wgpu::DeviceType::IntegratedGpu;
    is_kind && wanted.check_limits(&limits)
}

/// No property of a device tells this but its name.
fn is_for_data_centres(name: &str) -> bool {
    const MODELS: [&str; 13] =
        ["A30", "A100", "A800", "H20", "H100", "H200", "H800", "GH200", "B100", "B200", "B300", "GB200", "GB300"];
    name.starts_with("NVIDIA") && name.split([' ', '-']).any(|word| MODELS.contains(&word))
}

#[test]
fn a_workstation_card_is_not_taken_for_its_namesake() {
    let names = ["NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-40GB", "NVIDIA RTX A1000", "NVIDIA RTX A3000 Laptop GPU"];
    assert_eq!(names.map(is_for_data_centres), [true, true, false, false]);
}
