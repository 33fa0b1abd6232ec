//! The shadow on the invisible floor.

use glam::{UVec2, Vec2};
use lustra_material::lanes;
use lustra_material::wide::{
    self, LANES, Simd, diffuse_radiance, fill, luminance, pack, shadow_alpha, softened, vectorized,
};

use super::{Queue, Shader};
use crate::frame::occlusion::{STRAY, SkyVisibility};
use crate::ground::Floor;

impl Queue<'_> {
    /// Its alpha at each pixel of `rows`, of which the first is `top`; 0 where they are opaque.
    pub fn floor(&mut self, shader: &Shader, top: u32, rows: &[[f32; 4]]) -> Vec<f32> {
        let (width, mut alphas) = (shader.frame.view.size.x, vec![0.0; rows.len()]);
        let open = (0..).zip(rows).filter(|(_, pixel)| pixel[3] < 1.0).filter_map(|(at, _)| {
            let pixel = UVec2::new(at % width, top + at / width).as_vec2();
            Some((at as usize, pixel, Floor::at(shader.frame, &shader.visible.camera, pixel + 0.5)?))
        });
        let open: Vec<_> = open.collect();
        for eight in open.chunks(LANES) {
            let own = vectorized!(shader.visible.world.level, simd => self.alphas(simd, shader, eight));
            eight.iter().zip(own).for_each(|((at, ..), alpha)| alphas[*at] = alpha);
        }
        alphas
    }

    #[inline(always)]
    fn alphas<S: Simd>(&mut self, simd: S, shader: &Shader, eight: &[(usize, Vec2, Floor)]) -> [f32; LANES] {
        let (Shader { frame, visible, lights, .. }, own) = (*shader, lanes!(|lane| &eight[lane.min(eight.len() - 1)]));
        let (place, up) = (pack(simd, lanes!(|lane| own[lane].1 + 0.5)), fill(simd, own[0].2.point.face_normal));
        let (position, depth) =
            (pack(simd, lanes!(|lane| own[lane].2.point.position)), pack(simd, lanes!(|lane| own[lane].2.depth)));
        let sky = diffuse_radiance(simd, shader.sky, up);
        let seen = SkyVisibility::at(shader.occlusion, place, position, up, depth, STRAY);
        let lamps = own.map(|(_, pixel, _)| {
            let each = visible.offsets.iter().filter(|_| !lights.is_empty()).filter_map(|offset| {
                let floor = Floor::at(frame, &visible.camera, pixel + offset)?;
                Some(floor.lamp_light(frame, visible.world, lights, &mut self.traverser))
            });
            each.sum::<Vec2>() / visible.offsets.len() as f32
        });
        let (lamps, fade) = (pack(simd, lamps), pack(simd, lanes!(|lane| own[lane].2.fade)));
        let light = wide::Vec2::new(luminance(simd, sky * seen.diffuse), luminance(simd, sky)) + lamps;
        let (mean, softness) =
            (luminance(simd, fill(simd, shader.sky.mean)), frame.ground.map_or(0.0, |it| it.softness));
        let light = softened(simd, light, seen.open, mean, fill(simd, softness));
        *(fade * shadow_alpha(simd, light.x, light.y))
    }
}
