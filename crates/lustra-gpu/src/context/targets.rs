//! The textures and uniform buffers that passes work in, kept from frame to frame by name.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Context, TextureSpec};

/// Counts one more frame since the last use. Passes come and go, as when shadow maps are kept, so a few are allowed.
pub fn still_wanted(idle_frames: &mut u32) -> bool {
    *idle_frames += 1;
    *idle_frames <= 4
}

#[derive(Debug)]
pub struct Target {
    pub spec: TextureSpec,
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    /// A view of each level, if there are several.
    pub levels: Vec<wgpu::TextureView>,
}

#[derive(Default)]
pub struct Targets {
    /// Each with the frames since its last use.
    textures: FxHashMap<(&'static str, usize), (Arc<Target>, u32)>,
    buffers: FxHashMap<&'static str, wgpu::Buffer>,
    storage: FxHashMap<&'static str, (wgpu::Buffer, u32)>,
}

impl Targets {
    pub fn sweep(&mut self) {
        self.textures.retain(|_, (_, idle)| still_wanted(idle));
        self.storage.retain(|_, (_, idle)| still_wanted(idle));
    }
}

impl Context {
    pub fn target(&mut self, name: &'static str, spec: TextureSpec) -> Arc<Target> {
        self.nth_target(name, 0, spec)
    }

    pub fn nth_target(&mut self, name: &'static str, index: usize, spec: TextureSpec) -> Arc<Target> {
        let kept =
            self.targets.textures.remove(&(name, index)).map(|(target, _)| target).filter(|target| target.spec == spec);
        let target = kept.unwrap_or_else(|| {
            let (texture, view) = self.texture(name, spec);
            let level = |base_mip_level| {
                texture.create_view(&wgpu::TextureViewDescriptor {
                    base_mip_level,
                    mip_level_count: Some(1),
                    ..Default::default()
                })
            };
            let levels = if spec.mips > 1 { (0..spec.mips).map(level).collect() } else { Vec::new() };
            Arc::new(Target { spec, texture, view, levels })
        });
        self.targets.textures.insert((name, index), (target.clone(), 0));
        target
    }

    /// The storage buffer called `name`. It is zero when it is new, as it is whenever its size changes.
    pub fn storage_buffer(&mut self, name: &'static str, size: u64) -> wgpu::Buffer {
        let kept = self.targets.storage.remove(name).map(|(buffer, _)| buffer).filter(|buffer| buffer.size() == size);
        let buffer = kept.unwrap_or_else(|| self.empty_buffer(name, wgpu::BufferUsages::STORAGE, size));
        self.targets.storage.insert(name, (buffer.clone(), 0));
        buffer
    }

    /// The uniform buffer called `name`, which always has the same size.
    pub fn uniform_buffer(&mut self, name: &'static str, size: usize) -> wgpu::Buffer {
        if !self.targets.buffers.contains_key(name) {
            let buffer = self.empty_buffer(name, wgpu::BufferUsages::UNIFORM, size as u64);
            self.targets.buffers.insert(name, buffer);
        }
        self.targets.buffers[name].clone()
    }
}
