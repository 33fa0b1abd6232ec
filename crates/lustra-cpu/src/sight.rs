//! What the camera sees at each sample of a pixel.

use glam::{UVec2, Vec2, Vec3A};
use lustra_scene::AlphaMode;
use lustra_shading::common::spread_noise;
use lustra_shading::{MULTISAMPLES, View};

use crate::bvh::{Caster, Hit, Ray};
use crate::camera::Camera;
use crate::material::Prepared;
use crate::spot::{Point, Spot};
use crate::strokes::Strokes;
use crate::world::{Cover, Hits, World};

/// The standard pattern of Vulkan, Metal and Direct3D.
const PATTERN: [Vec2; MULTISAMPLES as usize] =
    [Vec2::new(0.375, 0.125), Vec2::new(0.875, 0.375), Vec2::new(0.125, 0.625), Vec2::new(0.625, 0.875)];

pub struct Sight<'a> {
    pub world: &'a World<'a>,
    pub camera: Camera,
    /// The places of the samples in a pixel.
    pub offsets: Vec<Vec2>,
    strokes: Strokes,
}

/// A hit as the camera sees it.
pub struct Seen<'a> {
    pub material: &'a Prepared<'a>,
    pub spot: Spot<'a>,
    pub point: Point,
}

impl<'a> Sight<'a> {
    /// `jitter` shifts the picture, in pixels.
    pub fn new(world: &'a World<'a>, view: &View, multisampled: bool, jitter: Vec2) -> Self {
        let camera = Camera::new(view);
        let pattern = if multisampled { &PATTERN[..] } else { &[Vec2::splat(0.5)] };
        let offsets: Vec<Vec2> = pattern.iter().map(|offset| *offset - jitter).collect();
        Self { world, camera, strokes: Strokes::new(world, &camera, &offsets), offsets }
    }

    #[inline]
    pub fn ray(&self, pixel: UVec2, sample: usize) -> Ray {
        self.camera.ray(pixel.as_vec2() + self.offsets[sample])
    }

    #[inline]
    pub fn seen(&self, ray: &Ray, hit: &Hit) -> Seen<'a> {
        let spot = self.world.spot(hit);
        let point = spot.point(ray.direction, self.camera.spacing(hit.distance));
        Seen { material: self.world.material(hit), spot, point }
    }

    /// Fills `hits` for a ray of the camera, with the points and lines at `sample`. Back faces that are not drawn
    /// are passed over; `cover` judges the rest.
    #[inline]
    pub fn gather(
        &self,
        caster: &mut Caster,
        ray: &Ray,
        at: (UVec2, usize),
        hits: &mut Hits,
        cover: impl Fn(&Hit) -> Cover,
    ) {
        let is_drawn = |hit: &Hit| hit.front || self.world.material(hit).material.double_sided;
        self.world.gather(caster, ray, hits, |hit| if is_drawn(hit) { cover(hit) } else { Cover::Nothing });
        for hit in self.strokes.at(at.0, at.1) {
            hits.add(*hit, cover(hit));
        }
        hits.sort();
    }

    /// Fills `hits` with what an ordinary picture shows at one sample.
    #[inline]
    pub fn look(&self, caster: &mut Caster, pixel: UVec2, sample: usize, hits: &mut Hits) {
        let ray = self.ray(pixel, sample);
        self.gather(caster, &ray, (pixel, sample), hits, |hit| {
            let material = self.world.material(hit);
            if material.material.alpha_mode == AlphaMode::Mask && !self.mask_keeps(&ray, hit, pixel, sample) {
                Cover::Nothing
            } else if material.is_see_through() {
                Cover::Part
            } else {
                Cover::All
            }
        });
    }

    /// A distant mask is dithered by its coverage, so that a thin pattern neither vanishes nor turns to moiré.
    fn mask_keeps(&self, ray: &Ray, hit: &Hit, pixel: UVec2, sample: usize) -> bool {
        let Seen { material, spot, point } = self.seen(ray, hit);
        let Some(coverage) = material.distant_coverage(&spot, &point) else { return material.presence(&spot) > 0.0 };
        // Each plane has its own dither, or a stack of leaves would all take the same samples.
        let of_plane = point.face_normal.dot(Vec3A::new(3.1, 5.3, 7.7)) + 16.0;
        let threshold = spread_noise(pixel) + of_plane + sample as f32 / self.offsets.len() as f32;
        coverage > 0.005 + 0.99 * (threshold - threshold as u32 as f32)
    }
}
