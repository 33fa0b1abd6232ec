//! Work on whole images that needs no rasteriser. It runs as compute shaders where the device gains by that, and
//! elsewhere as fragment shaders, from the same WGSL.

use std::sync::Arc;

use super::{Attachments, Recorder, ViewSlot};
use crate::context::TextureSpec;
use crate::context::bindings::{Binding, Group};
use crate::context::targets::Target;
use crate::fixed_state::Blend;
use crate::pass::{Inputs, ScreenShader};
use crate::shader::compute::{ComputeShader, WORKGROUP_SIDE};
use crate::shader::screen::ScreenVariant;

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
            size,
        );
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
        self.context.statistics.compute_dispatches += 1;
    }
}
