//! The environment, as the material model reads it.

use glam::{Mat3A, Vec3A};
use lustra_material::wide::{Environment, F32, Simd, U32, Vec2, Vec3, Vec4, bilinear, fill, float, pack, within};
use lustra_material::{lanes, model};
use lustra_render::Frame;
use lustra_render::environment::{Filtered, Patch};

/// The environment in world space, with its intensity and the exposure applied.
pub struct Sky<'a> {
    frame: &'a Frame,
    filtered: &'a Filtered,
    /// For wide lobes, with their light scaled.
    patches: Vec<Patch>,
    pub environment_from_world: Mat3A,
    pub scale: f32,
    pub mean: Vec3A,
}

impl<S: Simd> Environment<S> for Sky<'_> {
    #[inline(always)]
    fn environment_direction(&self, simd: S, direction: Vec3<S>) -> Vec3<S> {
        fill(simd, self.environment_from_world) * direction
    }

    #[inline(always)]
    fn lobe_samples(&self, simd: S) -> F32<S> {
        fill(simd, self.frame.effort.lobe_samples as f32)
    }

    #[inline(always)]
    fn environment_patches(&self, simd: S) -> U32<S> {
        fill(simd, self.patches.len() as u32)
    }

    #[inline(always)]
    fn patch_direction(&self, simd: S, index: U32<S>) -> Vec3<S> {
        fill(simd, Vec3A::from(self.patches[index[0] as usize].toward))
    }

    #[inline(always)]
    fn patch_light(&self, simd: S, index: U32<S>) -> Vec4<S> {
        let Patch { flux, area, .. } = self.patches[index[0] as usize];
        fill(simd, flux.extend(area))
    }

    #[inline(always)]
    fn environment_map(&self, simd: S, map: U32<S>, place: Vec2<S>) -> Vec3<S> {
        within!(simd, {
            let (atlas, areas) = (&self.filtered.atlas, lanes!(|lane| &self.filtered.maps[map[lane] as usize]));
            let (corner, size) =
                (pack(simd, lanes!(|lane| areas[lane].origin)), pack(simd, lanes!(|lane| areas[lane].size)));
            let first = corner.y * atlas.width + corner.x;
            bilinear(&atlas.texels, atlas.width as usize, first, float(size - 1), place) * self.scale
        })
    }
}

impl<'a> Sky<'a> {
    /// Of the nearest texel in the map for a roughness of 0.3.
    #[inline]
    pub fn rough_luminance(&self, direction: Vec3A) -> f32 {
        let (atlas, area) = (&self.filtered.atlas, self.filtered.maps[3]);
        let place = 0.5 + 0.5 * model::octahedral_encode(self.environment_from_world * direction);
        let texel =
            area.origin + (place * (area.size - 1) as f32 + 0.5).as_uvec2().min(glam::UVec2::splat(area.size - 1));
        self.scale * model::luminance(atlas.texels[(texel.y * atlas.width + texel.x) as usize].into())
    }

    pub fn new(frame: &'a Frame, patches: &[Patch]) -> Self {
        let (environment, scale) = (&*frame.environment, frame.environment_intensity * frame.exposure);
        let mean = Vec3A::from(environment.mean) * scale;
        Self {
            frame,
            filtered: environment.filtered(),
            patches: patches.iter().map(|&it| Patch { flux: it.flux * mean.max_element(), ..it }).collect(),
            environment_from_world: frame.environment_from_world.into(),
            scale,
            mean,
        }
    }
}
