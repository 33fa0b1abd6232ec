//! Work on whole images that needs no rasteriser. It runs as compute shaders where the device gains by that, and
//! elsewhere as fragment shaders, from the same WGSL.

use std::sync::Arc;

use super::{Attachments, Recorder, ViewSlot};
use crate::context::TextureSpec;
use crate::context::bindings::{Binding, Group};
use crate::context::targets::Target;
use crate::draws::Draw;
use crate::fixed_state::Blend;
use crate::pass::{Inputs, MeshShader, ScreenShader};
use crate::shader::compute::{ComputeShader, WORKGROUP_SIDE};
use crate::shader::screen::ScreenVariant;
use crate::shader::variant::MeshVariant;

impl Recorder<'_> {
    /// Works out a texel for each surface in the first of `inputs`, which is of `size`, and zero where that has none.
    /// Each `turn` has targets of its own.
    pub fn surface_pass<const OUTPUTS: usize>(
        &mut self,
        view: &ViewSlot,
        inputs: impl Inputs<Shader = ScreenShader>,
        size: [u32; 2],
        turn: usize,
    ) -> [Arc<Target>; OUTPUTS] {
        let screen = self.bind(inputs);
        let outputs: [_; OUTPUTS] = self
            .targets(screen.declaration, turn, |context, format| context.computable(TextureSpec::drawn(size, format)));
        let views = outputs.each_ref().map(|output| &output.view);
        if !self.context.computes {
            self.screen_pass(Attachments::cleared(&views, None), view, &screen, Blend::None);
            return outputs;
        }
        let stored = self.context.shared_group(&views.map(|view| Binding::Storage(view.clone())));
        let variant = ScreenVariant::new(screen.declaration, self.frame.shading, self.lighting);
        self.dispatch(
            ComputeShader::Surfaces(variant),
            &[&self.frame_group(), &screen.group, &stored],
            &[view.offset],
            covering(size),
        );
        outputs
    }

    /// Runs a pass that has its own entry point.
    pub fn kernel(&mut self, view: &ViewSlot, inputs: impl Inputs<Shader = ScreenShader>, workgroups: [u32; 3]) {
        let kernel = self.bind(inputs);
        let shader = ComputeShader::Kernel(ScreenVariant::new(kernel.declaration, self.frame.shading, self.lighting));
        self.dispatch(shader, &[&self.frame_group(), &kernel.group], &[view.offset], workgroups);
    }

    /// Runs a pass with the material and the vertex streams of `draw` for each pixel of `size`.
    pub fn material_kernel(
        &mut self,
        view: &ViewSlot,
        inputs: impl Inputs<Shader = MeshShader>,
        draw: &Draw,
        size: [u32; 2],
    ) {
        let (kernel, Draw { mesh, material, .. }) = (self.bind(inputs), draw);
        let variant =
            MeshVariant::new(kernel.declaration, &material.key, mesh.topology, mesh.streams, self.lighting, false);
        let streams = variant.streams.indices().filter_map(|index| mesh.buffers[index].clone());
        let streams = self.context.shared_group(&streams.map(Binding::Read).collect::<Vec<_>>());
        let groups = [&self.frame_group(), &kernel.group, &material.group, &streams];
        self.dispatch(ComputeShader::Mesh(variant), &groups, &[view.offset], covering(size));
    }

    /// `offsets` are for the first group.
    pub fn dispatch(&mut self, shader: ComputeShader, groups: &[&Group], offsets: &[u32], [x, y, z]: [u32; 3]) {
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(self.pipelines.compute(self.context, shader, groups));
        for (number, group) in (0..).zip(groups) {
            pass.set_bind_group(number, &group.group, if number == 0 { offsets } else { &[] });
        }
        pass.dispatch_workgroups(x, y, z);
        self.context.statistics.compute_dispatches += 1;
    }
}

/// The workgroups with an invocation for each pixel of `size`.
pub fn covering([width, height]: [u32; 2]) -> [u32; 3] {
    [width.div_ceil(WORKGROUP_SIDE), height.div_ceil(WORKGROUP_SIDE), 1]
}
