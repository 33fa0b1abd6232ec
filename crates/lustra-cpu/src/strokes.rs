//! Points and lines. They are one pixel wide wherever they are, so they are drawn into the picture, not cast at.

use glam::{UVec2, Vec2};
use lustra_scene::Topology;

use crate::bvh::Hit;
use crate::camera::Camera;
use crate::world::World;

/// For each sample of each pixel, a list of the strokes that cover it.
pub struct Strokes {
    size: UVec2,
    samples: usize,
    /// One more than a place in `marks`, or 0 for none. Empty if there are no strokes.
    heads: Vec<u32>,
    marks: Vec<Mark>,
}

struct Mark {
    hit: Hit,
    is_solid: bool,
    next: u32,
}

impl Strokes {
    /// `offsets` are the places of the samples in a pixel.
    pub fn new(world: &World, camera: &Camera, offsets: &[Vec2]) -> Self {
        let size = camera.view.size;
        let mut strokes = Self { size, samples: offsets.len(), heads: Vec::new(), marks: Vec::new() };
        for (id, placement) in (0..).zip(&world.bvh.placements) {
            let geometry = &world.stage.batches[placement.batch as usize].geometry;
            if geometry.topology == Topology::Triangles {
                continue;
            }
            if strokes.heads.is_empty() {
                strokes.heads = vec![0; size.as_usizevec2().element_product() * offsets.len()];
            }
            for primitive in 0..(geometry.indices.len() / geometry.topology.corners()) as u32 {
                let hit = Hit { placement: id, primitive, front: true, ..Hit::default() };
                strokes.draw(world, camera, offsets, hit, geometry.topology == Topology::Points);
            }
        }
        strokes
    }

    fn draw(&mut self, world: &World, camera: &Camera, offsets: &[Vec2], hit: Hit, is_point: bool) {
        let [from, to, _] = world.spot(&hit).corners();
        let (depths, near) = ([from, to].map(|end| camera.depth(end)), camera.view.near);
        if depths[0] < near && depths[1] < near {
            return;
        }
        // The shares of the way at which the visible part starts and ends.
        let shares = [0, 1]
            .map(|end| if depths[end] < near { (near - depths[0]) / (depths[1] - depths[0]) } else { end as f32 });
        let ends = shares.map(|share| camera.project(from.lerp(to, share)));
        let depth_at = |share: f32| depths[0] + (depths[1] - depths[0]) * share;
        let w = shares.map(|share| if camera.view.is_orthographic() { 1.0 } else { depth_at(share) });
        for (sample, offset) in offsets.iter().enumerate() {
            // Here this sample of a pixel lies at the pixel's whole coordinates.
            let [start, end] = ends.map(|end| end - *offset);
            if is_point {
                self.mark(world, start, sample, Hit { distance: depths[0], ..hit });
                continue;
            }
            let axis = (end - start).abs().max_position();
            let (low, high) = (start[axis].min(end[axis]), start[axis].max(end[axis]));
            for step in low.ceil() as u32..(high.ceil() as u32).min(self.size[axis]) {
                let on_screen = (step as f32 - start[axis]) / (end[axis] - start[axis]);
                let in_space = on_screen * w[0] / (on_screen * w[0] + (1.0 - on_screen) * w[1]);
                let share = shares[0] + (shares[1] - shares[0]) * in_space;
                let mut position = start.lerp(end, on_screen);
                position[axis] = step as f32;
                self.mark(
                    world,
                    position,
                    sample,
                    Hit { distance: depth_at(share), weights: Vec2::new(share, 0.0), ..hit },
                );
            }
        }
    }

    fn mark(&mut self, world: &World, position: Vec2, sample: usize, hit: Hit) {
        let nearest = position + 0.5;
        if !(nearest.cmpge(Vec2::ZERO) & nearest.cmplt(self.size.as_vec2())).all() || !world.is_present(&hit) {
            return;
        }
        let (place, is_solid) = (self.place(nearest.as_uvec2(), sample), !world.material(&hit).is_see_through());
        let next = self.heads[place];
        // A cloud of opaque points so takes no more memory than its picture.
        match next.checked_sub(1).map(|head| &mut self.marks[head as usize]) {
            Some(head) if head.is_solid && head.hit.distance < hit.distance => {}
            Some(head) if is_solid && head.hit.distance >= hit.distance => (head.hit, head.is_solid) = (hit, true),
            _ => {
                self.marks.push(Mark { hit, is_solid, next });
                self.heads[place] = self.marks.len() as u32;
            }
        }
    }

    fn place(&self, pixel: UVec2, sample: usize) -> usize {
        (pixel.y as usize * self.size.x as usize + pixel.x as usize) * self.samples + sample
    }

    #[inline]
    pub fn at(&self, pixel: UVec2, sample: usize) -> impl Iterator<Item = &Hit> {
        let mark = |link: u32| link.checked_sub(1).map(|place| &self.marks[place as usize]);
        let head = if self.heads.is_empty() { None } else { mark(self.heads[self.place(pixel, sample)]) };
        std::iter::successors(head, move |before| mark(before.next)).map(|mark| &mark.hit)
    }
}
