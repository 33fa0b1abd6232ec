//! Opaque and masked surfaces, forward or deferred, over the floor's shadow.

use super::canvas::{Canvas, scratch_depth};
use super::nearest;
use crate::draws::Draw;
use crate::fixed_state::{Blend, DepthTest};
use crate::pass::{COLOR_FORMAT, Color, MeshShader, PACKED_FORMAT, Packed, Purpose, ScreenShader, declare_pass};
use crate::recorder::{Attachments, Pass, Recorder, ViewSlot};

declare_pass! {
    GroundShadow<'a>: ScreenShader = ScreenShader::LIT, ["ground.wgsl", "ground_shadow.wgsl"],
    reads { occlusion_image: Packed }
    writes { color: COLOR_FORMAT }
}

declare_pass! {
    Forward<'a>: MeshShader = MeshShader::new(Purpose::Shading, Blend::Opaque), ["forward.wgsl"],
    reads { occlusion_image: Packed, backdrop_image: Color }
    writes { color: COLOR_FORMAT }
}

declare_pass! {
    DeferredGeometry: MeshShader = MeshShader::new(Purpose::Surface, Blend::None), ["deferred_geometry.wgsl"],
    reads {}
    writes { g_geometry: PACKED_FORMAT, g_response: PACKED_FORMAT }
}

declare_pass! {
    DeferredLighting<'a>: ScreenShader = ScreenShader { per_surface: true, ..ScreenShader::LIT }, ["deferred_lighting.wgsl"],
    reads { g_geometry: Packed, g_response: Packed, occlusion_image: Packed, backdrop_image: Color }
    writes { lit_picture: COLOR_FORMAT }
}

declare_pass! {
    DeferredEdges<'a>: MeshShader = MeshShader::new(Purpose::Shading, Blend::Opaque), ["deferred_edges.wgsl"],
    reads { g_geometry: Packed, lit_picture: Color, occlusion_image: Packed, backdrop_image: Color }
    writes { color: COLOR_FORMAT }
}

type OcclusionImage<'a> = Option<&'a wgpu::TextureView>;

pub fn draw(
    recorder: &mut Recorder,
    canvas: &Canvas,
    view: &ViewSlot,
    occlusion_image: OcclusionImage,
    deferred: bool,
) {
    if let Some(visibility) = &canvas.visibility {
        let color = canvas.color(recorder);
        return visibility.shade(recorder, view, occlusion_image, color);
    }
    let draws: Vec<&Draw> = recorder.draws().iter().filter(|draw| !draw.is_see_through()).collect();
    if deferred && draws.iter().any(|draw| draw.forward_reason.is_none()) {
        return draw_deferred(recorder, canvas, view, occlusion_image, &draws);
    }
    let forward = recorder.bind(Forward { occlusion_image, backdrop_image: None });
    let mut pass = begin(recorder, canvas, view, occlusion_image, true);
    nearest::draw(recorder, &mut pass, view, &draws, |_| &forward);
}

/// Starts the picture. The floor lies under everything, so it needs no depth.
fn begin(
    recorder: &mut Recorder,
    canvas: &Canvas,
    view: &ViewSlot,
    occlusion_image: OcclusionImage,
    clear_depth: bool,
) -> Pass {
    let mut pass = canvas.begin(recorder, "opaque", true, clear_depth);
    if recorder.frame().ground.is_some() {
        let shadow = recorder.bind(GroundShadow { occlusion_image });
        recorder.draw_screen(&mut pass, view, &shadow, Blend::Over, DepthTest::IGNORE);
    }
    pass
}

/// Lights each pixel once. WebGL2 cannot read a multisampled G-buffer, so with several samples, or with some of `draws`
/// forward, the lit picture is made apart, and the geometry is drawn again to spread it over the samples.
fn draw_deferred(
    recorder: &mut Recorder,
    canvas: &Canvas,
    view: &ViewSlot,
    occlusion_image: OcclusionImage,
    draws: &[&Draw],
) {
    let held: Vec<&Draw> = draws.iter().copied().filter(|draw| draw.forward_reason.is_none()).collect();
    let (size, is_direct) = (recorder.size(), !canvas.is_multisampled() && held.len() == draws.len());
    let fill = recorder.bind(DeferredGeometry {});
    let [geometry, response] = recorder.outputs(&fill, size, 0);
    let depth = if is_direct { canvas.depth.clone() } else { scratch_depth(recorder.context(), size) };
    let mut pass = recorder.begin("G-buffer", Attachments::cleared(&[&geometry.view, &response.view], Some(&depth)));
    nearest::draw(recorder, &mut pass, view, &held, |_| &fill);
    drop(pass);

    let (g_geometry, backdrop_image) = (Some(&geometry.view), None);
    let lighting = DeferredLighting { g_geometry, g_response: Some(&response.view), occlusion_image, backdrop_image };
    if is_direct {
        let (mut pass, lighting) = (begin(recorder, canvas, view, occlusion_image, false), recorder.bind(lighting));
        return recorder.draw_screen(&mut pass, view, &lighting, Blend::Opaque, DepthTest::IGNORE);
    }
    let [lit] = recorder.surface_pass(view, lighting, size, 0);
    let edges =
        recorder.bind(DeferredEdges { g_geometry, lit_picture: Some(&lit.view), occlusion_image, backdrop_image });
    let forward = recorder.bind(Forward { occlusion_image, backdrop_image });
    let mut pass = begin(recorder, canvas, view, occlusion_image, true);
    nearest::draw(
        recorder,
        &mut pass,
        view,
        draws,
        |draw| if draw.forward_reason.is_none() { &edges } else { &forward },
    );
}
