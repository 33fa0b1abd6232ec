//! Bind groups, described by what they bind.

use rustc_hash::FxHashMap;

use super::Context;
use super::targets::still_wanted;
use crate::uniforms::ViewBlock;

/// One resource, and the way in which a shader sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Uniform(wgpu::Buffer),
    /// A [`ViewBlock`] at an offset given with each draw.
    View(wgpu::Buffer),
    Color(wgpu::TextureView),
    ColorArray(wgpu::TextureView),
    Uint(wgpu::TextureView),
    Depth(wgpu::TextureView),
    /// Depth as plain floats, which WebGL2 reads only through a [`Binding::Nearest`] sampler.
    RawDepth(wgpu::TextureView),
    /// Colour or depth with several samples, for a compute shader.
    Samples(wgpu::TextureView),
    /// What a compute shader writes.
    Storage(wgpu::TextureView),
    /// A storage buffer that a compute shader reads, and one that it writes too.
    Read(wgpu::Buffer),
    Written(wgpu::Buffer),
    /// One that any shader reads which shades.
    Lighting(wgpu::Buffer),
    Sampler(wgpu::Sampler),
    Comparison(wgpu::Sampler),
    Nearest(wgpu::Sampler),
}

impl Binding {
    fn describe(&self) -> (wgpu::BindingType, wgpu::BindingResource<'_>) {
        use wgpu::{
            BindingResource as Resource, SamplerBindingType as Sampling, TextureSampleType as Texel,
            TextureViewDimension as Shape,
        };
        let buffer = |has_dynamic_offset| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let storage = |read_only| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |view, sample_type, view_dimension| {
            (
                wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
                Resource::TextureView(view),
            )
        };
        let sampler = |sampler, kind| (wgpu::BindingType::Sampler(kind), Resource::Sampler(sampler));
        match self {
            Self::Uniform(whole) => (buffer(false), whole.as_entire_binding()),
            Self::View(views) => {
                let size = wgpu::BufferSize::new(size_of::<ViewBlock>() as u64);
                (buffer(true), Resource::Buffer(wgpu::BufferBinding { buffer: views, offset: 0, size }))
            }
            Self::Color(view) => texture(view, Texel::Float { filterable: true }, Shape::D2),
            Self::ColorArray(view) => texture(view, Texel::Float { filterable: true }, Shape::D2Array),
            Self::Uint(view) => texture(view, Texel::Uint, Shape::D2),
            Self::Depth(view) => texture(view, Texel::Depth, Shape::D2),
            Self::RawDepth(view) => texture(view, Texel::Float { filterable: false }, Shape::D2),
            Self::Samples(view) => {
                let is_depth = view.texture().format().has_depth_aspect();
                let (sample_type, view_dimension) =
                    (if is_depth { Texel::Depth } else { Texel::Float { filterable: false } }, Shape::D2);
                (
                    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: true },
                    Resource::TextureView(view),
                )
            }
            Self::Storage(view) => {
                let (access, format) = (wgpu::StorageTextureAccess::WriteOnly, view.texture().format());
                (
                    wgpu::BindingType::StorageTexture { access, format, view_dimension: Shape::D2 },
                    Resource::TextureView(view),
                )
            }
            Self::Read(whole) | Self::Lighting(whole) => (storage(true), whole.as_entire_binding()),
            Self::Written(whole) => (storage(false), whole.as_entire_binding()),
            Self::Sampler(it) => sampler(it, Sampling::Filtering),
            Self::Comparison(it) => sampler(it, Sampling::Comparison),
            Self::Nearest(it) => sampler(it, Sampling::NonFiltering),
        }
    }
}

/// A bind group with its layout.
#[derive(Clone, Debug)]
pub struct Group {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
}

#[derive(Default)]
pub struct Bindings {
    layouts: FxHashMap<Vec<wgpu::BindGroupLayoutEntry>, wgpu::BindGroupLayout>,
    /// The passes' groups, each with the frames since its last use.
    shared: FxHashMap<Vec<Binding>, (Group, u32)>,
}

impl Bindings {
    /// Drops the groups that have long gone unused, and with them their hold on old targets.
    pub fn sweep(&mut self) {
        self.shared.retain(|_, (_, idle)| still_wanted(idle));
    }
}

impl Context {
    /// A new group of numbered bindings, which its caller keeps.
    pub fn new_group(&mut self, bindings: &[(u32, Binding)]) -> Group {
        let device = &self.gpu.device;
        let entry = |(binding, it): &(u32, Binding)| {
            let visibility = match it {
                Binding::Samples(_) | Binding::Storage(_) | Binding::Read(_) | Binding::Written(_) => {
                    wgpu::ShaderStages::COMPUTE
                }
                Binding::Lighting(_) => wgpu::ShaderStages::FRAGMENT | wgpu::ShaderStages::COMPUTE,
                _ if self.computes => wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE,
                _ => wgpu::ShaderStages::VERTEX_FRAGMENT,
            };
            wgpu::BindGroupLayoutEntry { binding: *binding, visibility, ty: it.describe().0, count: None }
        };
        let layout = self.bindings.layouts.entry(bindings.iter().map(entry).collect()).or_insert_with_key(|entries| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        });
        let entries: Vec<_> = bindings
            .iter()
            .map(|(binding, it)| wgpu::BindGroupEntry { binding: *binding, resource: it.describe().1 })
            .collect();
        self.statistics.bind_groups_created += 1;
        Group {
            group: device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
            layout: layout.clone(),
        }
    }

    /// The group of `bindings`, numbered from 0. It is kept while frames ask for it.
    pub fn shared_group(&mut self, bindings: &[Binding]) -> Group {
        if let Some((group, idle)) = self.bindings.shared.get_mut(bindings) {
            *idle = 0;
            return group.clone();
        }
        let group = self.new_group(&(0..).zip(bindings.iter().cloned()).collect::<Vec<_>>());
        self.bindings.shared.insert(bindings.to_vec(), (group.clone(), 0));
        group
    }
}
