//! The reference path tracer.

mod direct;
mod emitters;
mod path;
mod sequence;
mod sky_sampler;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU32, Ordering};

use emitters::Emitters;
use glam::{UVec2, Vec2, Vec3A, Vec4, Vec4Swizzles};
use lustra_material::model::luminance;
use lustra_render::{Frame, MAX_RADIANCE};
use path::Path;
use rayon::prelude::*;
pub use sequence::Sequence;
use sky_sampler::SkySampler;

use crate::bvh::{Hit, Ray, Traverser};
use crate::ground::Floor;
use crate::lights::Lights;
use crate::raster::Band;
use crate::sky::Sky;
use crate::visibility::VisibilityBuffer;
use crate::world::{Coverage, Hits, World};

/// The most paths from one pixel, which is the length of the sequence.
pub const MAX_PATH_SAMPLES: u32 = 1 << 16;

/// The scene with all its sources of light.
pub struct Tracer<'a> {
    world: &'a World<'a>,
    frame: &'a Frame,
    sky: &'a Sky<'a>,
    lights: &'a Lights,
    sky_sampler: Option<SkySampler>,
    emitters: Emitters,
}

/// What one thread reuses from ray to ray.
pub struct Scratch<'a> {
    pub traverser: Traverser<'a>,
    pub hits: Hits,
}

impl<'a> Scratch<'a> {
    pub fn new(world: &World<'a>) -> Self {
        Self { traverser: world.traverser(), hits: Hits::default() }
    }
}

/// Hears the share that is done, from any thread, and may stop the work.
pub type Progress<'a> = &'a (dyn Fn(f32) -> std::ops::ControlFlow<()> + Sync);

/// `None` if it was stopped.
pub fn draw(world: &World, frame: &Frame, samples: u32, progress: Progress) -> Option<Vec<[f32; 4]>> {
    let (sky, lights) = (Sky::new(frame), Lights::new(frame));
    let (tracer, visible) =
        (Tracer::new(world, frame, &sky, &lights), VisibilityBuffer::of_strokes(world, &frame.view));
    let (size, done) = (frame.view.size, AtomicU32::new(0));
    let mut pixels = vec![[0.0; 4]; size.as_usizevec2().element_product()];
    let rows = pixels.par_chunks_mut(size.x as usize).enumerate().with_max_len(1).try_for_each(|(y, row)| {
        let (mut scratch, mut strokes) = (Scratch::new(world), Band::default());
        visible.fill(&mut strokes, y, |hit, _, _| tracer.cover(hit));
        for (x, pixel) in (0..).zip(row) {
            *pixel = tracer.pixel(&mut scratch, &visible, &strokes, UVec2::new(x, y as u32), samples).into();
        }
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / size.y as f32).continue_value()
    });
    rows.map(|()| pixels)
}

impl<'a> Tracer<'a> {
    pub fn new(world: &'a World<'a>, frame: &'a Frame, sky: &'a Sky<'a>, lights: &'a Lights) -> Self {
        let mean = luminance(sky.environment.mean.into());
        let sky_sampler = (mean * sky.scale > 0.0).then(|| SkySampler::new(&sky.environment.source, mean)).flatten();
        Self {
            world,
            frame,
            sky,
            lights,
            sky_sampler,
            emitters: Emitters::new(world, mean * frame.environment_intensity),
        }
    }

    fn pixel(
        &self,
        scratch: &mut Scratch,
        visible: &VisibilityBuffer,
        strokes: &Band,
        pixel: UVec2,
        samples: u32,
    ) -> Vec4 {
        // Summed in f64, or the last of many samples would lose their digits.
        let (mut sum, mut floor_light, mut fade) = (glam::DVec4::ZERO, Vec2::ZERO, 0.0);
        let mut sequence = Sequence::new(pixel);
        for sample in 0..samples as usize {
            let mut numbers = sequence.next_path();
            let position = pixel.as_vec2() + numbers.draw().xy();
            let ray = visible.camera.ray(position);
            let cover = |hit: &Hit| if self.world.is_drawn(hit) { self.cover(hit) } else { Coverage::Nothing };
            self.world.gather(&mut scratch.traverser, &ray, &mut scratch.hits, cover);
            strokes.add_hits(pixel, sample % visible.offsets.len(), &mut scratch.hits);
            let mut color = Vec4::ZERO;
            if scratch.hits.iter().next().is_some() {
                color = Path::from_camera(self, numbers).follow(scratch, ray);
            }
            if let Some(floor) = Floor::at(self.frame, &visible.camera, position).filter(|_| color.w < 1.0) {
                floor_light += self.floor_light(&mut scratch.traverser, &floor, numbers.draw());
                fade += floor.fade * (1.0 - color.w);
            }
            if color.is_finite() {
                sum += color.as_dvec4();
            }
        }
        let mut color = (sum / f64::from(samples)).as_vec4().min(Vec4::splat(MAX_RADIANCE));
        if fade > 0.0 {
            color.w += fade / samples as f32 * lustra_material::model::shadow_alpha(floor_light.x, floor_light.y);
        }
        self.sky.put_behind(color, visible.camera.ray(pixel.as_vec2() + 0.5).direction)
    }

    /// The radiance that comes back along `ray`, which leaves a matte surface.
    pub fn bounced(&self, scratch: &mut Scratch, ray: Ray, numbers: Sequence) -> Vec3A {
        self.gather(scratch, &ray);
        let color = Path::from_surface(self, numbers).follow(scratch, ray);
        if color.is_finite() { Vec3A::from_vec4(color) } else { Vec3A::ZERO }
    }
}
