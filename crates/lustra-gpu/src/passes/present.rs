//! Puts the picture into the caller's own target.

use glam::{Mat4, Vec2, Vec3, Vec4};
use lustra_render::DisplayTransform;
use lustra_scene::srgb_decode;

use super::see_through::peel;
use crate::GpuError;
use crate::draws::Draw;
use crate::pipelines::{Blend, DepthTest};
use crate::recorder::{Attachments, Inputs, Recorder, Screen};
use crate::renderer::Picture;
use crate::shader::screen::ScreenShader;
use crate::uniforms::PresentBlock;

/// The caller's depth buffer.
#[derive(Clone, Copy, Debug)]
pub struct DepthTarget<'a> {
    /// It is tested and written, and never cleared.
    pub view: &'a wgpu::TextureView,
    /// The projection whose depths it holds.
    pub clip_from_view: Mat4,
}

/// Where the picture goes, and in what form.
#[derive(Clone, Copy, Debug)]
pub struct Presentation<'a> {
    /// The picture is laid over what it holds.
    pub color: &'a wgpu::TextureView,
    /// The view's format, which may differ from its texture's.
    pub format: wgpu::TextureFormat,
    /// Without one, the picture goes over everything.
    pub depth: Option<DepthTarget<'a>>,
    /// The curve and the backdrop.
    pub finish: DisplayTransform,
    /// Whether to write radiance, with no curve or encoding.
    pub linear: bool,
    /// Whether to draw the edges of triangles over the picture.
    pub wireframe: bool,
}

pub(crate) fn draw(recorder: &mut Recorder, picture: &Picture, to: &Presentation) -> Result<(), GpuError> {
    let clip_from_view = to.depth.map_or(Mat4::IDENTITY, |depth| depth.clip_from_view);
    let depth_at = |distance: f32| clip_from_view.project_point3(Vec3::NEG_Z * distance).z;
    let reversed = depth_at(1.0) > depth_at(1e6);
    let in_linear_light = to.linear || to.format.has_srgb_suffix();
    let eight_bits = to.format.block_copy_size(None) == Some(4);
    let block = PresentBlock {
        clip_from_view,
        backdrop: to
            .finish
            .backdrop
            .map_or(Vec4::ZERO, |color| (if in_linear_light { color.map(srgb_decode) } else { color }).extend(1.0)),
        tone_map: to.finish.tone_map as u32,
        linear_output: to.linear.into(),
        target_encodes: to.format.has_srgb_suffix().into(),
        dither: if eight_bits { 0.8 / 255.0 } else { 0.0 },
        unused: Vec2::ZERO,
        data: to.finish.data.into(),
        far_depth: f32::from(!reversed),
    };
    let own = [recorder.uniform("present", &block)?];
    let opaque: Vec<&Draw> = recorder.list.draws.iter().filter(|draw| !draw.is_see_through()).collect();
    let solid = to.depth.map(|_| peel(recorder, &picture.camera, ("solid depth", 0), None, &opaque));
    let inputs = Inputs {
        first: solid.as_ref().map(|solid| &solid.view),
        second: picture.nearest_layer.as_ref().map(|layer| &layer.view),
        color: Some(&picture.color.view),
    };

    let compare = if reversed { wgpu::CompareFunction::GreaterEqual } else { wgpu::CompareFunction::LessEqual };
    let steps: &[(ScreenShader, bool)] = match to.depth {
        Some(_) => &[(ScreenShader::PresentSolid, true), (ScreenShader::PresentRest, false)],
        None => &[(ScreenShader::Present, false)],
    };
    let mut pass = recorder.begin(
        "present",
        Attachments { colors: &[to.color], depth: to.depth.map(|depth| depth.view), ..Attachments::default() },
    );
    pass.formats.colors = vec![to.format];
    for &(shader, write) in steps {
        recorder.draw_screen(
            &mut pass,
            &picture.camera,
            Screen { shader, blend: Blend::Present, depth: DepthTest { compare, write }, inputs, own: &own },
        );
    }
    Ok(())
}
