//! Leading paths from surface to surface. What happens at each is in `lustra-material`'s `wgsl/transport`.

use std::cell::RefCell;

use glam::{UVec2, Vec3A, Vec4};
use lustra_material::model::{self, CAMERA_DRAW, CameraRay, ENDED, Path, PathVertex, Rays, TURNED, WENT_ON};
use lustra_render::Frame;
use lustra_render::trace::{Planes, Table};
use lustra_scene::{AlphaMode, Layers};

use super::scene::Host;
use crate::bvh::{Hit, Ray, Traverser};
use crate::raster::Band;
use crate::world::{Coverage, Hits, World};

/// The scene with all its sources of light.
pub struct Tracer<'a> {
    pub world: &'a World<'a>,
    pub frame: &'a Frame,
    pub table: &'a Table,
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

/// The paths of one pixel that are to be added to its sums.
pub struct PixelPaths<'a> {
    pub pixel: UVec2,
    pub samples: std::ops::Range<u32>,
    pub seed: u32,
    pub planes: Planes,
    /// The points and lines of its row, which only the camera sees.
    pub strokes: &'a Band,
}

impl Tracer<'_> {
    pub fn host<'a, 'b>(&'a self, traverser: &'a mut Traverser<'b>) -> Host<'a, 'b> {
        let Self { world, frame, table } = *self;
        let (sky, has_lamps) = (&frame.environment.source, !frame.lights.is_empty());
        Host { world, rows: &table.rows, sky, has_lamps, traverser: RefCell::new(traverser) }
    }

    pub(super) fn add_paths(&self, Scratch { traverser, hits }: &mut Scratch, paths: PixelPaths, sums: &mut [Vec4]) {
        let (host, PixelPaths { pixel, samples, seed, planes, strokes }) = (&self.host(traverser), paths);
        for sample in samples {
            let sequence = model::sequence_of(pixel, seed, sample);
            let camera = model::camera_ray(host, pixel, model::drawn(host, &sequence, CAMERA_DRAW));
            host.gather_seen(&camera, hits);
            strokes.add_hits(pixel, (sample % lustra_render::MULTISAMPLES) as usize, hits);
            let mut coverage = 0.0;
            if hits.iter().next().is_some() {
                let path = host.ended(host.follow(hits, model::path_start(camera.origin, camera.direction, &sequence)));
                coverage = path.coverage;
                sums[0] += model::path_color(&path);
                if planes.guides {
                    sums[1] += path.guides.albedo.extend(0.0);
                    sums[2] += path.guides.normal.extend(0.0);
                }
            }
            // A denoiser needs the shadow whole, and not cut by the model's outline.
            if planes.floor && (coverage < 1.0 || planes.guides) {
                let shadow = model::floor_shadow(host, &camera, &sequence);
                sums[planes.count() - 1] += shadow.with_z(shadow.z * (1.0 - coverage)).extend(0.0);
            }
        }
    }

    /// The radiance that comes back along `ray`, which leaves a matte surface. Path `index` has the same numbers anywhere.
    pub fn bounced(&self, Scratch { traverser, hits }: &mut Scratch, ray: Ray, index: u32) -> Vec3A {
        let start = model::path_start(ray.origin, ray.direction, &model::sequence_of(UVec2::ZERO, 0, index));
        let (host, path) = (&self.host(traverser), Path { bounces: 1, first_matte: 0, heading: Vec3A::ZERO, ..start });
        host.gather(&path, hits);
        Vec3A::from_vec4(model::path_color(&host.ended(host.follow(hits, path))))
    }
}

/// What light may pass straight through hides only a part.
#[inline]
pub fn cover(world: &World, hit: &Hit) -> Coverage {
    let material = world.material(hit);
    if !world.is_present(hit) {
        Coverage::Nothing
    } else if material.material.alpha_mode == AlphaMode::Blend
        || (material.layers.transmission && !material.layers.volume)
    {
        Coverage::Part
    } else {
        Coverage::All
    }
}

impl Host<'_, '_> {
    /// Only the camera sees through back faces; light does not. The hits are still to be sorted.
    #[inline]
    fn gather_seen(&self, &CameraRay { origin, direction, near, far, .. }: &CameraRay, hits: &mut Hits) {
        let seen = |hit: &Hit| if self.world.is_drawn(hit) { cover(self.world, hit) } else { Coverage::Nothing };
        self.world.gather(&mut self.traverser.borrow_mut(), &Ray { origin, direction, near, far }, hits, seen);
    }

    #[inline]
    fn gather(&self, path: &Path, hits: &mut Hits) {
        let ray = Ray::new(path.origin, path.direction);
        let met = |hit: &Hit| {
            if self.world.material(hit).material.shadowless { Coverage::Nothing } else { cover(self.world, hit) }
        };
        self.world.gather(&mut self.traverser.borrow_mut(), &ray, hits, met);
        hits.sort();
    }

    /// Takes `path` until it ends or leaves the scene. `hits` are those of its present ray.
    fn follow(&self, hits: &mut Hits, mut path: Path) -> Path {
        loop {
            path.state = WENT_ON;
            for hit in hits.iter() {
                let (layers, vertex) = self.vertex(hit, path.direction, path.footprint);
                path = model::path_meet(layers, self, &path, &vertex);
                if path.state != WENT_ON {
                    break;
                }
            }
            if path.state == WENT_ON && model::meets_floor(self, &path) {
                let vertex = model::floor_vertex(self, &path);
                path = model::path_meet(Layers::default(), self, &path, &vertex);
            }
            if path.state != TURNED {
                return path;
            }
            self.gather(&path, hits);
        }
    }

    #[inline]
    fn ended(&self, path: Path) -> Path {
        if path.state == ENDED { path } else { model::path_escape(self, &path) }
    }
}

impl Rays for Host<'_, '_> {
    #[inline]
    fn followed(&self, path: &Path) -> Path {
        let hits = &mut Hits::default();
        self.gather(path, hits);
        self.follow(hits, *path)
    }

    fn first_surface(&self, layer: u32, camera: &CameraRay, pixels: f32) -> PathVertex {
        let hits = &mut Hits::default();
        self.gather_seen(camera, hits);
        hits.sort();
        let footprint = |hit: &Hit| pixels * model::pixel_side(self, hit.distance);
        let mut vertices = hits.iter().map(|hit| self.vertex(hit, camera.direction, footprint(hit)).1);
        vertices.find(|vertex| model::ends_search(self, layer, vertex)).unwrap_or_default()
    }
}
