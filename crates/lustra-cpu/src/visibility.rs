//! What the camera sees at each sample of a pixel.

use std::cell::Cell;

use glam::{UVec2, Vec2, Vec3A};
use lustra_material::model::spread_noise;
use lustra_render::RayGenerator;
use lustra_render::{MULTISAMPLES, View};
use lustra_scene::{AlphaMode, Stage};

use crate::bvh::{Hit, Ray};
use crate::interaction::{ShadingPoint, SurfaceInteraction};
use crate::material::Prepared;
use crate::raster::{Band, BandTarget, Judge, RowBins};
use crate::world::{Coverage, World};

/// The standard pattern of Vulkan, Metal and Direct3D.
const PATTERN: [Vec2; MULTISAMPLES as usize] =
    [Vec2::new(0.375, 0.125), Vec2::new(0.875, 0.375), Vec2::new(0.125, 0.625), Vec2::new(0.625, 0.875)];

/// The rows that one task takes. It goes down them before it goes across, which keeps textures in the cache.
pub const BAND: usize = 8;

/// Whether there are so many triangles, as in a forest of instances, that a ray for each sample is the faster way.
pub fn is_for_rays(stage: &Stage) -> bool {
    stage.triangle_count() > 1 << 24
}

fn offsets(multisampled: bool, jitter: Vec2) -> Vec<Vec2> {
    let pattern = if multisampled { &PATTERN[..] } else { &[Vec2::splat(0.5)] };
    pattern.iter().map(|offset| *offset - jitter).collect()
}

pub struct VisibilityBuffer<'a> {
    pub world: &'a World<'a>,
    pub camera: RayGenerator,
    /// The places of the samples in a pixel.
    pub offsets: Vec<Vec2>,
    bins: RowBins,
    /// Whether triangles are cast at, and not drawn.
    casts: bool,
}

/// A hit as the camera sees it.
pub struct VisibilitySample<'a> {
    pub material: &'a Prepared<'a>,
    pub interaction: SurfaceInteraction<'a>,
    pub point: ShadingPoint,
}

impl<'a> VisibilityBuffer<'a> {
    /// `jitter` shifts the picture, in pixels.
    pub fn new(world: &'a World<'a>, view: &View, multisampled: bool, jitter: Vec2) -> Self {
        let (casts, offsets) = (is_for_rays(world.stage), offsets(multisampled, jitter));
        Self {
            world,
            camera: RayGenerator::new(view),
            offsets,
            bins: RowBins::new(world, view, BAND as u32, !casts),
            casts,
        }
    }

    /// Sees points and lines alone, in bands of one row.
    pub fn of_strokes(world: &'a World<'a>, view: &View) -> Self {
        let offsets = PATTERN.into();
        Self {
            world,
            camera: RayGenerator::new(view),
            offsets,
            bins: RowBins::new(world, view, 1, false),
            casts: false,
        }
    }

    #[inline]
    pub fn ray(&self, pixel: UVec2, sample: usize) -> Ray {
        self.camera.ray(pixel.as_vec2() + self.offsets[sample])
    }

    #[inline]
    pub fn seen(&self, ray: &Ray, hit: &Hit) -> VisibilitySample<'a> {
        let interaction = self.world.interaction(hit);
        let point = interaction.point(ray.direction, self.camera.spacing(hit.distance));
        VisibilitySample { material: self.world.material(hit), interaction, point }
    }

    /// Fills `band` with the band of that `index`. Back faces that are not drawn are passed over, and `cover` judges the rest.
    pub fn fill(&self, band: &mut Band, index: usize, cover: Judge) {
        let mut canvas = BandTarget { band, view: &self.camera.view, offsets: &self.offsets, cover };
        canvas.draw(self.world, &self.bins, index);
        if !self.casts {
            return;
        }
        let (mut traverser, rows) = (self.world.traverser(), canvas.band.rows.clone());
        for pixel in (0..self.camera.view.size.x).flat_map(|x| rows.clone().map(move |y| UVec2::new(x, y))) {
            for sample in 0..self.offsets.len() {
                let mut add = |hit| if self.world.is_drawn(&hit) { canvas.add(pixel, sample, hit) } else { f32::MAX };
                traverser.cast(&self.ray(pixel, sample), &mut add);
            }
        }
    }

    /// Tells how much a hit hides in an ordinary picture, at a sample of a pixel.
    pub fn cover(&self) -> impl Fn(&Hit, UVec2, usize) -> Coverage {
        // The samples of one triangle in one pixel come one after another, and share what is known of its mask.
        let last = Cell::new(None);
        move |hit, pixel, sample| {
            let material = self.world.material(hit);
            if material.material.alpha_mode == AlphaMode::Mask {
                let key = (pixel, hit.placement, hit.primitive);
                let known = last.get().filter(|(known, _)| *known == key);
                let dither = known.map_or_else(|| self.dither(hit, pixel, sample), |(_, dither)| dither);
                last.set(Some((key, dither)));
                let is_kept = dither.map_or_else(
                    || self.world.is_present(hit),
                    |Dither { coverage, start }| {
                        let threshold = start + sample as f32 / self.offsets.len() as f32;
                        coverage > 0.005 + 0.99 * (threshold - f32::from(threshold as u8))
                    },
                );
                if !is_kept {
                    return Coverage::Nothing;
                }
            }
            if material.is_see_through() { Coverage::Part } else { Coverage::All }
        }
    }

    /// `None` where the mask is near enough to be read as it is.
    fn dither(&self, hit: &Hit, pixel: UVec2, sample: usize) -> Option<Dither> {
        let VisibilitySample { material, interaction, point } = self.seen(&self.ray(pixel, sample), hit);
        // Each plane has its own dither, or a stack of leaves would all take the same samples.
        let start = spread_noise(pixel) + point.face_normal.dot(Vec3A::new(3.1, 5.3, 7.7)) + 16.0;
        Some(Dither { coverage: material.distant_coverage(&interaction, &point)?, start })
    }
}

/// A distant mask is dithered by its coverage, so that a thin pattern neither vanishes nor turns to moiré.
#[derive(Clone, Copy)]
struct Dither {
    coverage: f32,
    /// The fraction of this is the first sample's threshold.
    start: f32,
}
