//! Work on whole images that needs no rasteriser. It runs as compute shaders where the device gains by that, and
//! elsewhere as fragment shaders, from the same WGSL.

use std::sync::Arc;

use crate::Gpu;
use crate::context::{Context, TextureSpec};
use crate::pipelines::Blend;
use crate::recorder::{Attachments, Inputs, Recorder, Screen, ViewSlot};
use crate::resources::bindings::{Binding, Group};
use crate::resources::targets::Target;
use crate::shader::compute::{ComputeShader, WORKGROUP_SIDE};
use crate::shader::screen::{ScreenShader, ScreenVariant};

/// Data-centre cards run fragment shaders on a few of their cores, and compute shaders on all. An integrated GPU may
/// draw in tiles, and would lose by having its samples stored; GL cannot read them at all.
pub fn is_preferred(gpu: &Gpu) -> bool {
    let (info, wanted, limits) = (gpu.info(), wgpu::Limits::downlevel_defaults(), gpu.device.limits());
    let is_kind = info.backend == wgpu::Backend::Vulkan && info.device_type != wgpu::DeviceType::IntegratedGpu;
    is_kind && wanted.check_limits(&limits)
}

impl Context {
    /// `spec`, with the use that a compute shader would make of it.
    pub fn computable(&self, mut spec: TextureSpec) -> TextureSpec {
        spec.usage.set(wgpu::TextureUsages::STORAGE_BINDING, self.computes);
        spec
    }
}

impl Recorder<'_> {
    /// Works out a texel for each surface in `inputs.first`, and zero where that has none. The results are the targets
    /// called `name`, from the number `first` on.
    pub fn surface_pass<const OUTPUTS: usize>(
        &mut self,
        (name, first): (&'static str, usize),
        view: &ViewSlot,
        shader: ScreenShader,
        inputs: Inputs,
        own: &[Binding],
    ) -> [Arc<Target>; OUTPUTS] {
        let size = inputs.first.map_or([1; 2], |surfaces| [surfaces.texture().width(), surfaces.texture().height()]);
        let outputs: [_; OUTPUTS] = std::array::from_fn(|index| {
            let spec = self.context.computable(TextureSpec::drawn(size, shader.outputs()[index]));
            self.context.nth_target(name, first + index, spec)
        });
        let views = outputs.each_ref().map(|output| &output.view);
        if !self.context.computes {
            let screen = Screen { own, ..Screen::new(shader, Blend::None, inputs) };
            self.screen_pass(Attachments::cleared(&views, None), view, screen);
            return outputs;
        }
        let [frame, earlier] = self.shared_groups(inputs);
        let stored = self.context.shared_group(&views.map(|view| Binding::Storage(view.clone())));
        let groups = [&frame, &earlier, &self.context.shared_group(own), &stored];
        let variant = ScreenVariant::new(shader, self.frame.shading, self.lighting);
        self.dispatch(ComputeShader::Surfaces(variant), &groups, &[view.offset], size);
        outputs
    }

    /// `offsets` are for the first group.
    pub fn dispatch(&mut self, shader: ComputeShader, groups: &[&Group], offsets: &[u32], size: [u32; 2]) {
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(self.pipelines.compute(self.context, shader, groups));
        for (number, group) in (0..).zip(groups) {
            pass.set_bind_group(number, &group.group, if number == 0 { offsets } else { &[] });
        }
        let [across, down] = size.map(|side| side.div_ceil(WORKGROUP_SIDE));
        pass.dispatch_workgroups(across, down, 1);
    }
}
