//! Puts the picture into the caller's own target.

use glam::{Mat4, Vec2, Vec3, Vec4};
use lustra_render::DisplayTransform;
use lustra_scene::srgb_decode;

use super::canvas::Picture;
use super::see_through::peel;
use crate::GpuError;
use crate::draws::Draw;
use crate::fixed_state::{Blend, DepthTest};
use crate::pass::{Color, Packed, ScreenShader, Uniform, declare_pass};
use crate::recorder::{Attachments, Recorder};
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
    pub display: DisplayTransform,
    /// Whether to write radiance, with no curve or encoding.
    pub linear: bool,
    /// Whether to draw the edges of triangles over the picture.
    pub wireframe: bool,
}

declare_pass! {
    Present<'a>: ScreenShader = ScreenShader::COLORED, ["present.wgsl"],
    reads { present: Uniform<PresentBlock>, picture: Color }
    writes {}
}

declare_pass! {
    PresentSolid<'a>: ScreenShader = ScreenShader { entry: "fragment_solid", ..ScreenShader::COLORED }, ["present.wgsl", "present_depth.wgsl"],
    reads { present: Uniform<PresentBlock>, picture: Color, solid_layer: Packed, clear_layer: Packed }
    writes {}
}

declare_pass! {
    PresentRest<'a>: ScreenShader = ScreenShader { entry: "fragment_rest", ..ScreenShader::COLORED }, ["present.wgsl", "present_depth.wgsl"],
    reads { present: Uniform<PresentBlock>, picture: Color, solid_layer: Packed, clear_layer: Packed }
    writes {}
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
            .display
            .backdrop
            .map_or(Vec4::ZERO, |color| (if in_linear_light { color.map(srgb_decode) } else { color }).extend(1.0)),
        tone_map: to.display.tone_map as u32,
        linear_output: to.linear.into(),
        target_encodes: to.format.has_srgb_suffix().into(),
        dither: if eight_bits { 0.8 / 255.0 } else { 0.0 },
        unused: Vec2::ZERO,
        data: to.display.data.into(),
        far_depth: f32::from(!reversed),
    };
    let (present, camera) = (&recorder.uniform("present", &block)?, &picture.camera);
    let opaque: Vec<&Draw> = recorder.draws().iter().filter(|draw| !draw.is_see_through()).collect();
    let turn = recorder.frame().effort.exact_layers;
    let solid = to.depth.map(|_| peel(recorder, camera, turn, None, &opaque));
    let [solid_layer, clear_layer] = [&solid, &picture.nearest_layer].map(|layer| layer.as_ref().map(|it| &it.view));
    let picture = Some(&picture.color.view);

    let compare = if reversed { wgpu::CompareFunction::GreaterEqual } else { wgpu::CompareFunction::LessEqual };
    let steps = match to.depth {
        Some(_) => vec![
            (recorder.bind(PresentSolid { present, picture, solid_layer, clear_layer }), true),
            (recorder.bind(PresentRest { present, picture, solid_layer, clear_layer }), false),
        ],
        None => vec![(recorder.bind(Present { present, picture }), false)],
    };
    let mut pass = recorder.begin(
        "present",
        Attachments { colors: &[to.color], depth: to.depth.map(|depth| depth.view), ..Attachments::default() },
    );
    pass.formats.colors = vec![to.format];
    for (step, write) in steps {
        recorder.draw_screen(&mut pass, camera, &step, Blend::Present, DepthTest { compare, write });
    }
    Ok(())
}
