//! The hits of a pixel's samples, merged wherever samples share a triangle so that it is shaded once.

use glam::{BVec4A, UVec2, Vec4};

use super::shade::Shader;
use crate::bvh::{Caster, Hit};
use crate::world::Hits;

/// The round of what has no glass behind it. Rounds count down from here.
pub const OPEN_ROUND: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub struct Fragment {
    /// At the middle of its samples.
    pub hit: Hit,
    /// Its place among the surfaces at each of its samples, the nearest first.
    order: u32,
    /// A bit for each sample.
    pub samples: u8,
    /// For glass and what lies over it, the layers of glass in front.
    pub round: u8,
    /// Premultiplied, once it is shaded.
    pub color: Vec4,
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
    pub fn fragments(&mut self, shader: &Shader, caster: &mut Caster, pixel: UVec2) -> (&mut [Fragment], bool) {
        let (sight, last_round) = (shader.sight, shader.frame.effort.refracting_layers);
        let is_glass = |hit: &Hit| sight.world.material(hit).layers.transmission;
        self.fragments.clear();
        let mut is_covered = true;
        for sample in 0..sight.offsets.len() {
            sight.look(caster, pixel, sample, &mut self.hits);
            is_covered &= self.hits.solid.is_some();
            let fragment =
                |hit: &Hit, order, round| Fragment { hit: *hit, order, samples: 1 << sample, round, color: Vec4::ZERO };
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
                kept.samples |= next.samples;
                let share = 1.0 / kept.samples.count_ones() as f32;
                kept.hit.weights += (next.hit.weights - kept.hit.weights) * share;
                kept.hit.distance += (next.hit.distance - kept.hit.distance) * share;
            }
            is_same
        });
        (&mut self.fragments, is_covered)
    }
}
