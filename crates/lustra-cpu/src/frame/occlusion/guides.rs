//! The surface that each texel of occlusion is for.

use glam::{UVec2, Vec3A};
use lustra_material::model::{GLOSSY_OCCLUSION, luminance};
use lustra_scene::Slot;

use crate::frame::fragments::{BandFragments, Fragment};
use crate::frame::shading::Shader;
use crate::ground::Floor;
use crate::interaction::ShadingPoint;

#[derive(Clone, Copy)]
pub struct Guide {
    pub position: Vec3A,
    pub face_normal: Vec3A,
    pub normal: Vec3A,
    pub to_eye: Vec3A,
    pub texel: UVec2,
    pub ray_offset: f32,
    /// Of the texel, at that depth.
    pub side: f32,
    pub roughness: f32,
    /// Only a frame with indirect light tells.
    pub is_metal: bool,
    pub is_floor: bool,
}

impl Guide {
    pub fn is_glossy_metal(&self) -> bool {
        self.is_metal && self.roughness < GLOSSY_OCCLUSION
    }
}

/// Those of the texels whose middle row is in `band`. Each is the nearest surface in the middle pixel, or else the floor,
/// or else a surface beside that pixel. One that mostly lets light through gives way to what it shows.
pub fn guides(shader: &Shader, band: &BandFragments) -> Vec<Guide> {
    let (Shader { frame, visible, .. }, world) = (*shader, shader.visible.world);
    let (stride, last) = (frame.ray_stride(), frame.view.size - 1);
    let middle = |texel: u32, axis: usize| (texel * stride + stride / 2).min(last[axis]);
    let (top, columns) = (band.rows.start / stride, (last.x / stride + 1) as usize);
    let texel_rows = top..band.rows.end.div_ceil(stride);
    // For each row of the band that is a middle one, where its texels start.
    let start = |y: u32| (middle(y / stride, 1) == y).then(|| (y / stride - top) as usize * columns);
    let starts: Vec<_> = band.rows.clone().map(start).collect();

    let is_beside = |it: &Fragment| it.pixel.x != middle(it.pixel.x / stride, 0);
    let rank = |it: &Fragment| (is_beside(it), it.order, std::cmp::Reverse(it.samples.count_ones()));
    let mut chosen: Vec<Option<&Fragment>> = vec![None; texel_rows.len() * columns];
    for fragment in band.solid.iter().chain(&band.layered) {
        let Some(start) = starts[(fragment.pixel.y - band.rows.start) as usize] else { continue };
        let (best, material) =
            (&mut chosen[start + (fragment.pixel.x / stride) as usize], world.material(&fragment.hit));
        let counts = || {
            let interaction = world.interaction(&fragment.hit);
            interaction.is_on_triangle()
                && !(material.is_see_through() && luminance(material.passed(&interaction)) > 0.2)
        };
        if best.is_none_or(|best| rank(fragment) < rank(best)) && counts() {
            *best = Some(fragment);
        }
    }

    let guide = |texel: UVec2, point: &ShadingPoint, depth: f32| {
        let ShadingPoint { position, face_normal, to_eye, ray_offset, .. } = *point;
        let side = stride as f32 * frame.view.footprint(depth);
        Guide {
            position,
            face_normal,
            normal: face_normal,
            to_eye,
            texel,
            ray_offset,
            side,
            roughness: 1.0,
            is_metal: false,
            is_floor: true,
        }
    };
    let of_texel = |texel: UVec2| {
        let fragment = chosen[(texel.y - top) as usize * columns + texel.x as usize];
        let centre = UVec2::new(middle(texel.x, 0), middle(texel.y, 1)).as_vec2() + 0.5;
        if let Some(floor) =
            Floor::at(frame, &visible.camera, centre).filter(|_| frame.is_occluded() && fragment.is_none_or(is_beside))
        {
            return Some(guide(texel, &floor.point, floor.depth));
        }
        let (fragment, hit) = (fragment?, &fragment?.hit);
        let seen = visible.seen(&visible.camera.ray(shader.position(fragment)), hit);
        let texel_of = |slot| seen.material.mean_texel(slot, &seen.interaction, &seen.point, stride as f32);
        let metallic = seen.material.factors.metallic;
        Some(Guide {
            normal: seen.interaction.normal(seen.interaction.barycentrics, seen.point.face_normal),
            roughness: seen.material.factors.roughness * texel_of(Slot::Roughness),
            is_metal: frame.indirect && metallic > 0.5 && metallic * texel_of(Slot::Metallic) > 0.5,
            is_floor: false,
            ..guide(texel, &seen.point, hit.distance)
        })
    };
    let own_rows: Vec<u32> = texel_rows.filter(|&y| band.rows.contains(&middle(y, 1))).collect();
    (0..columns as u32).flat_map(|x| own_rows.iter().map(move |&y| UVec2::new(x, y))).filter_map(of_texel).collect()
}
