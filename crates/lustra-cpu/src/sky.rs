//! The environment, as the material model reads it.

use glam::{Mat3A, UVec2, Vec2, Vec3A};
use lustra_material::model;
use lustra_render::Frame;
use lustra_render::environment::Filtered;

/// The environment in world space, with its intensity and the exposure applied.
pub struct Sky<'a> {
    frame: &'a Frame,
    filtered: &'a Filtered,
    pub environment_from_world: Mat3A,
    pub scale: f32,
    pub mean: Vec3A,
}

impl model::Environment for Sky<'_> {
    #[inline]
    fn environment_direction(&self, direction: Vec3A) -> Vec3A {
        self.environment_from_world * direction
    }

    #[inline]
    fn lobe_samples(&self) -> f32 {
        self.frame.effort.lobe_samples as f32
    }

    #[inline]
    fn environment_map(&self, map: u32, place: Vec2) -> Vec3A {
        let (atlas, area) = (&self.filtered.atlas, self.filtered.maps[map as usize]);
        let position = place * (area.size - 1) as f32;
        let corner = position.as_uvec2().min(UVec2::splat(area.size - 2));
        let (share, at, width) =
            (position - corner.as_vec2(), (area.origin + corner).as_usizevec2(), atlas.width as usize);
        let row = |y: usize| {
            let pair = &atlas.texels[y * width + at.x..][..2];
            Vec3A::from(pair[0]).lerp(pair[1].into(), share.x)
        };
        self.scale * row(at.y).lerp(row(at.y + 1), share.y)
    }
}

impl<'a> Sky<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let (environment, scale) = (&*frame.environment, frame.environment_intensity * frame.exposure);
        let mean = Vec3A::from(environment.mean) * scale;
        Self {
            frame,
            filtered: environment.filtered(),
            environment_from_world: frame.environment_from_world.into(),
            scale,
            mean,
        }
    }
}
