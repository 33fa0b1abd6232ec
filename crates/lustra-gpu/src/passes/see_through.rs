//! Blended and transmissive surfaces, in exact order at each pixel.
//!
//! Depth peeling (Everitt 2001, "Interactive Order-Independent Transparency") finds the depths of the nearest
//! layers, without shading. The surfaces are then drawn once for each layer, the farthest first. The last layer
//! takes all that lie deeper too, sorted by object.

use std::sync::Arc;

use super::canvas::{Canvas, scratch_depth};
use crate::GpuError;
use crate::context::TextureSpec;
use crate::context::targets::Target;
use crate::draws::Draw;
use crate::fixed_state::Blend;
use crate::pass::{COLOR_FORMAT, Color, MeshShader, Packed, Purpose, ScreenShader, declare_pass};
use crate::recorder::{Attachments, Recorder, ViewSlot};

/// How many draws one may pass to get under those in its plane, which keeps the ordering linear.
const MOST_IN_PLANE: usize = 32;

declare_pass! {
    Peel<'a>: MeshShader = MeshShader::new(Purpose::Coverage(&[]), Blend::None), ["peel.wgsl"],
    reads { layer_before: Packed }
    writes { layer: wgpu::TextureFormat::Rg32Uint }
}

declare_pass! {
    SeeThrough<'a>: MeshShader = MeshShader::new(Purpose::Shading, Blend::Over), ["see_through.wgsl"],
    reads { own_layer: Packed, next_layer: Packed, occlusion_image: Packed, backdrop_image: Color }
    writes { color: COLOR_FORMAT }
}

declare_pass! {
    Shrink<'a>: ScreenShader = ScreenShader::PLAIN, ["backdrop.wgsl"],
    reads { larger_mip: Color }
    writes { smaller_mip: COLOR_FORMAT }
}

/// The depths of the nearest of `draws` behind `before`, or of the nearest of all. Each `turn` has its own target.
pub fn peel(
    recorder: &mut Recorder,
    view: &ViewSlot,
    turn: usize,
    before: Option<&Target>,
    draws: &[&Draw],
) -> Arc<Target> {
    let (size, before_all) = (recorder.size(), &recorder.placeholders().before_all);
    let peel = recorder.bind(Peel { layer_before: Some(before.map_or(before_all, |before| &before.view)) });
    let [layer] = recorder.outputs(&peel, size, turn);
    let depth = scratch_depth(recorder.context(), size);
    let mut pass = recorder
        .begin("peel", Attachments { probe: recorder.probe(), ..Attachments::cleared(&[&layer.view], Some(&depth)) });
    if recorder.probe().is_some() {
        pass.raw.begin_occlusion_query(0);
    }
    recorder.draw_meshes(&mut pass, view, &peel, draws.iter().copied());
    if recorder.probe().is_some() {
        pass.raw.end_occlusion_query();
    }
    layer
}

/// Returns the depths of the nearest layer, if there is anything to draw.
pub fn draw(
    recorder: &mut Recorder,
    canvas: &Canvas,
    view: &ViewSlot,
    occlusion_image: Option<&wgpu::TextureView>,
) -> Result<Option<Arc<Target>>, GpuError> {
    let (frame, placeholders) = (recorder.frame(), recorder.placeholders());
    let mut draws: Vec<&Draw> =
        recorder.draws().iter().filter(|draw| draw.is_see_through() && view.frustum.touches(draw.bounds)).collect();
    let height = |draw: &Draw| frame.view.view_from_world.transform_point3(draw.bounds.center()).z;
    draws.sort_by(|a, b| height(a).total_cmp(&height(b)).then(a.batch.cmp(&b.batch)));
    let primitives: u64 = draws
        .iter()
        .map(|draw| draw.instance_count() * u64::from(draw.mesh.indices.count) / draw.mesh.topology.corners() as u64)
        .sum();
    let count = (frame.effort.exact_layers as u64).min(primitives) as usize;

    let mut layers: Vec<Arc<Target>> = Vec::new();
    for index in 0..count {
        let layer = peel(recorder, view, index, layers.last().map(Arc::as_ref), &draws);
        if index > 0 && !recorder.may_have_drawn()? {
            break;
        }
        layers.push(layer);
    }

    // What shares an exact layer lies in one plane, where the later in the file is on top.
    let mut in_plane = draws.clone();
    for index in 1..in_plane.len() {
        let is_under = |pair: &[&Draw]| pair[1].batch < pair[0].batch && pair[1].bounds.touches(pair[0].bounds);
        let _ = (1..=index)
            .rev()
            .take(MOST_IN_PLANE)
            .try_for_each(|at| is_under(&in_plane[at - 1..]).then(|| in_plane.swap(at - 1, at)));
    }
    let refracts = draws.iter().any(|draw| draw.material.key.layers.transmission);
    let (mut pass, mut backdrop) = (None, None);
    for index in (0..layers.len()).rev() {
        if refracts && (backdrop.is_none() || index < frame.effort.refracting_layers) {
            pass = None;
            backdrop = Some(draw_backdrop(recorder, canvas, view));
        }
        let layer = recorder.bind(SeeThrough {
            // The first layer also takes the fragments in pixels whose centre nothing covers.
            own_layer: Some(if index == 0 { &placeholders.before_all } else { &layers[index].view }),
            occlusion_image,
            next_layer: layers.get(index + 1).map(|next| &next.view),
            backdrop_image: backdrop.as_ref().map(|backdrop| &backdrop.view),
        });
        let pass = pass.get_or_insert_with(|| canvas.begin(recorder, "see-through", false, false));
        let order = if index + 1 < frame.effort.exact_layers { &in_plane } else { &draws };
        recorder.draw_meshes(pass, view, &layer, order.iter().copied());
    }
    Ok(layers.into_iter().next())
}

/// The picture so far, with mips, for glass to look into.
fn draw_backdrop(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot) -> Arc<Target> {
    let size = recorder.size();
    let drawn = TextureSpec::drawn(size, COLOR_FORMAT);
    // The widest blur is about a sixteenth of the picture.
    let mips = size[1].ilog2().saturating_sub(2).max(1);
    let backdrop = recorder
        .context()
        .target("backdrop", TextureSpec { usage: drawn.usage | wgpu::TextureUsages::COPY_DST, mips, ..drawn });
    let color = &canvas.color(recorder).texture;
    recorder.encoder().copy_texture_to_texture(color.as_image_copy(), backdrop.texture.as_image_copy(), color.size());
    for pair in backdrop.levels.windows(2) {
        let shrink = recorder.bind(Shrink { larger_mip: Some(&pair[0]) });
        recorder.screen_pass(Attachments::cleared(&[&pair[1]], None), view, &shrink, Blend::None);
    }
    backdrop
}
