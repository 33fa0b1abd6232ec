//! The hits of a pixel's samples, merged wherever samples share a smooth surface so that it is shaded once.

use glam::{BVec4A, UVec2, Vec2, Vec3A, Vec4};
use lustra_render::MULTISAMPLES;

use super::fragment::Fragment;
use super::shade::PixelShader;
use crate::bvh::Hit;
use crate::raster::Band;
use crate::visibility::VisibilityBuffer;
use crate::world::Hits;

/// The round of what has no glass behind it. Rounds count down from here.
pub const OPEN_ROUND: u8 = u8::MAX;

/// Triangles are shaded as one only if they lie within so many pixels in depth, and their normals within 4°. That
/// keeps the highlight of a narrow bevel.
const MAX_JOINED_DEPTH: f32 = 3.0;
const MIN_JOINED_COSINE: f32 = 0.9975;

impl Fragment {
    /// Its hit is then a sum, until it is averaged.
    #[inline]
    fn add(&mut self, hit: &Hit, samples: u8) {
        self.samples |= samples;
        self.hit.barycentrics += hit.barycentrics;
        self.hit.distance += hit.distance;
    }

    #[inline]
    fn averaged(self) -> Self {
        let share = 1.0 / lanes(self.samples).element_sum();
        Self {
            hit: Hit { barycentrics: self.hit.barycentrics * share, distance: self.hit.distance * share, ..self.hit },
            ..self
        }
    }
}

/// 1 for each of `samples`, and 0 for the others.
#[inline]
pub fn lanes(samples: u8) -> Vec4 {
    Vec4::from(BVec4A::from_array([1, 2, 4, 8].map(|bit| samples & bit != 0)))
}

#[derive(Default)]
pub struct Merger {
    hits: Hits,
    fragments: Vec<Fragment>,
}

impl Merger {
    /// The fragments of `pixel`, in an order that is exact at every sample, and whether opaque ones cover it.
    #[inline]
    pub fn fragments(&mut self, shader: &PixelShader, band: &Band, pixel: UVec2) -> (&mut [Fragment], bool) {
        let (visible, last_round) = (shader.visible, shader.frame.effort.refracting_layers);
        let is_glass = |hit: &Hit| visible.world.material(hit).layers.transmission;
        self.fragments.clear();
        if let Some((solids, covered)) = band.only_solids(pixel) {
            let mut left = covered;
            while let Some(first) = solids.get(left.trailing_zeros() as usize) {
                let mut sum = Fragment {
                    hit: Hit { distance: 0.0, barycentrics: Vec2::ZERO, ..*first },
                    order: 0,
                    samples: 0,
                    borrowed: 0,
                    round: OPEN_ROUND,
                    color: Vec4::ZERO,
                };
                for (sample, hit) in solids.iter().enumerate() {
                    if left >> sample & 1 != 0 && (hit.placement, hit.primitive) == (first.placement, first.primitive) {
                        sum.add(hit, 1 << sample);
                    }
                }
                left &= !sum.samples;
                self.fragments.push(sum.averaged());
            }
            self.join_neighbours(shader);
            return (&mut self.fragments, covered == shader.all_samples());
        }
        let mut is_covered = true;
        for sample in 0..visible.offsets.len() {
            self.hits.clear();
            band.add_hits(pixel, sample, &mut self.hits);
            is_covered &= self.hits.solid.is_some();
            let fragment = |hit: &Hit, order, round| Fragment {
                hit: *hit,
                order,
                samples: 1 << sample,
                borrowed: 0,
                round,
                color: Vec4::ZERO,
            };
            let (all_glass, mut glass_in_front) = (self.hits.layers.iter().filter(|hit| is_glass(hit)).count(), 0);
            for (order, hit) in (0..).zip(&self.hits.layers) {
                let round = if glass_in_front == all_glass { OPEN_ROUND } else { glass_in_front.min(last_round) as u8 };
                self.fragments.push(fragment(hit, order, round));
                glass_in_front += usize::from(is_glass(hit));
            }
            self.fragments.extend(self.hits.solid.iter().map(|hit| fragment(hit, u32::MAX, OPEN_ROUND)));
        }

        let key = |it: &Fragment| (it.order, it.hit.placement, it.hit.primitive, it.round);
        self.fragments.sort_by_key(key);
        self.fragments.dedup_by(|next, kept| {
            let is_same = key(next) == key(kept);
            if is_same {
                kept.add(&next.hit, next.samples);
            }
            is_same
        });
        self.fragments.iter_mut().for_each(|fragment| *fragment = fragment.averaged());
        self.join_neighbours(shader);
        (&mut self.fragments, is_covered)
    }

    #[inline]
    fn join_neighbours(&mut self, shader: &PixelShader) {
        // A shadow ray must start from the very triangle that it is for.
        if self.fragments.len() > 1 && !shader.casts_shadows() {
            let layers = self.fragments.chunk_by_mut(|a, b| a.order == b.order);
            layers.filter(|layer| layer.len() > 1).for_each(|layer| join(shader.visible, layer));
            self.fragments.retain(|fragment| fragment.samples != 0);
        }
    }
}

/// Gives the samples of a triangle to a neighbour that has more, where the surface runs on smoothly from one to
/// the other: Fatahalian et al. 2010, "Reducing Shading on GPUs Using Quad-Fragment Merging". `fragments` are of one order.
fn join(visible: &VisibilityBuffer, fragments: &mut [Fragment]) {
    fragments.sort_by_key(|fragment| std::cmp::Reverse(fragment.samples.count_ones()));
    let reach = MAX_JOINED_DEPTH * visible.camera.spacing(fragments[0].hit.distance)[1].length();
    let mut seen = [None; MULTISAMPLES as usize];
    for (seen, fragment) in seen.iter_mut().zip(&*fragments) {
        let interaction = visible.world.interaction(&fragment.hit);
        *seen = Some((interaction.vertices, interaction.normal(interaction.barycentrics, Vec3A::ZERO)))
            .filter(|_| interaction.is_on_triangle());
    }
    for later in 1..fragments.len() {
        let (Fragment { hit, samples, round, .. }, Some((vertices, normal))) = (fragments[later], seen[later]) else {
            continue;
        };
        let runs_on = |(other, seen): &(&mut Fragment, Option<([usize; 3], Vec3A)>)| {
            (other.hit.placement, other.hit.front, other.round) == (hit.placement, hit.front, round)
                && (other.hit.distance - hit.distance).abs() < reach
                && seen.is_some_and(|(corners, facing)| {
                    facing.dot(normal) > MIN_JOINED_COSINE && corners.iter().any(|corner| vertices.contains(corner))
                })
        };
        if let Some((other, _)) = fragments[..later].iter_mut().zip(seen).find(runs_on) {
            (other.samples, other.borrowed) = (other.samples | samples, other.borrowed | samples);
            (fragments[later].samples, seen[later]) = (0, None);
        }
    }
}
