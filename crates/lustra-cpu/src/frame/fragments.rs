//! The hits of a pixel's samples, merged wherever samples share a smooth surface so that it is shaded once.

use std::ops::Range;

use glam::{BVec4A, UVec2, Vec3A, Vec4};

use super::shading::Shader;
use crate::bvh::Hit;
use crate::raster::{Band, EMPTY, FRONT, SAMPLES, Solids};
use crate::visibility::VisibilityBuffer;
use crate::world::Hits;

/// The round of what has no glass behind it. Rounds count down from here.
pub const OPEN_ROUND: u8 = u8::MAX;

/// Triangles are shaded as one only if they lie within so many pixels in depth, and their normals within 4°. That
/// keeps the highlight of a narrow bevel.
const MAX_JOINED_DEPTH: f32 = 3.0;
const MIN_JOINED_COSINE: f32 = 0.9975;

/// The samples of one pixel that are shaded as one.
#[derive(Clone, Copy)]
pub struct Fragment {
    /// At the middle of its own samples.
    pub hit: Hit,
    pub pixel: UVec2,
    /// Its place among the surfaces at each of its samples, the nearest first.
    pub order: u32,
    /// A bit for each sample.
    pub samples: u8,
    /// Those of them that are on a neighbouring triangle, and not its own.
    pub borrowed: u8,
    /// For glass and what lies over it, the layers of glass in front.
    pub round: u8,
}

/// Those of a band, column by column, with each pixel's side by side.
#[derive(Default)]
pub struct BandFragments {
    pub rows: Range<u32>,
    /// Of the pixels that have nothing see-through.
    pub solid: Vec<Fragment>,
    /// Of the others, in an order that is exact at every sample.
    pub layered: Vec<Fragment>,
}

/// 1 for each of `samples`, and 0 for the others.
#[inline]
pub fn lanes(samples: u8) -> Vec4 {
    Vec4::from(mask_of(samples))
}

#[inline]
fn mask_of(samples: u8) -> BVec4A {
    BVec4A::from_array([1, 2, 4, 8].map(|bit| samples & bit != 0))
}

/// One over the number of `samples`.
#[inline]
fn share_of(samples: u8) -> f32 {
    const SHARES: [f32; 1 << SAMPLES] = {
        let (mut shares, mut samples) = ([0.0; _], 1usize);
        while samples < shares.len() {
            shares[samples] = 1.0 / samples.count_ones() as f32;
            samples += 1;
        }
        shares
    };
    SHARES[usize::from(samples) % SHARES.len()]
}

/// What one thread reuses from band to band.
#[derive(Default)]
pub struct Merger {
    band: Band,
    hits: Hits,
    pixel: Vec<Fragment>,
}

impl Merger {
    /// Rasterises the band of that `index`.
    pub fn band(&mut self, shader: &Shader, index: usize) -> BandFragments {
        let Self { band, hits, pixel: own } = self;
        shader.visible.fill(band, index, &shader.visible.cover());
        let mut all = BandFragments { rows: band.rows.clone(), ..BandFragments::default() };
        let columns: Vec<u32> = band.columns().filter(|_| !shader.frame.hides_model).collect();
        all.solid.reserve(columns.len() * band.rows.len() * 3 / 2);
        for x in columns {
            for pixel in band.rows.clone().map(|y| UVec2::new(x, y)) {
                if band.has_layers(pixel) {
                    add_layers(shader, band, pixel, hits, own);
                    join_neighbours(shader, own, 0);
                    all.layered.append(own);
                } else if shader.all_samples() == 1 {
                    let alone = |hit| Fragment { hit, pixel, order: 0, samples: 1, borrowed: 0, round: OPEN_ROUND };
                    all.solid.extend(band.solid_at(pixel, 0).map(alone));
                } else {
                    let first = all.solid.len();
                    add_solids(&band.solids(pixel), pixel, &mut all.solid);
                    join_neighbours(shader, &mut all.solid, first);
                }
            }
        }
        all
    }
}

#[inline]
fn add_solids(solids: &Solids, pixel: UVec2, fragments: &mut Vec<Fragment>) {
    let mut left = solids.distances.cmplt(Vec4::splat(EMPTY)).bitmask() as u8;
    while left != 0 {
        let first = left.trailing_zeros() as usize % SAMPLES;
        let (placement, primitive) = (solids.placements[first], solids.primitives[first]);
        let is_same = |at: usize| (solids.placements[at] == placement) & (solids.primitives[at] == primitive);
        let samples = left & (0..SAMPLES).fold(0, |bits, at| bits | u8::from(is_same(at)) << at);
        let (mask, share) = (mask_of(samples), share_of(samples));
        let mean = |values: Vec4| Vec4::select(mask, values, Vec4::ZERO).element_sum() * share;
        let hit = Hit {
            distance: mean(solids.distances),
            placement: placement & !FRONT,
            primitive,
            barycentrics: solids.barycentrics.map(mean).into(),
            front: placement & FRONT != 0,
        };
        fragments.push(Fragment { hit, pixel, order: 0, samples, borrowed: 0, round: OPEN_ROUND });
        left &= !samples;
    }
}

fn add_layers(shader: &Shader, band: &Band, pixel: UVec2, hits: &mut Hits, fragments: &mut Vec<Fragment>) {
    let (visible, last_round) = (shader.visible, shader.frame.effort.refracting_layers);
    let is_glass = |hit: &Hit| visible.world.material(hit).layers.transmission;
    for sample in 0..visible.offsets.len() {
        hits.clear();
        band.add_hits(pixel, sample, hits);
        let fragment =
            |hit: &Hit, order, round| Fragment { hit: *hit, pixel, order, samples: 1 << sample, borrowed: 0, round };
        let (all_glass, mut glass_in_front) = (hits.layers.iter().filter(|hit| is_glass(hit)).count(), 0);
        for (order, hit) in (0..).zip(&hits.layers) {
            let round = if glass_in_front == all_glass { OPEN_ROUND } else { glass_in_front.min(last_round) as u8 };
            fragments.push(fragment(hit, order, round));
            glass_in_front += usize::from(is_glass(hit));
        }
        fragments.extend(hits.solid.iter().map(|hit| fragment(hit, u32::MAX, OPEN_ROUND)));
    }
    let key = |it: &Fragment| (it.order, it.hit.placement, it.hit.primitive, it.round);
    fragments.sort_by_key(key);
    fragments.dedup_by(|next, kept| {
        let is_same = key(next) == key(kept);
        if is_same {
            kept.samples |= next.samples;
            kept.hit.barycentrics += next.hit.barycentrics;
            kept.hit.distance += next.hit.distance;
        }
        is_same
    });
    for Fragment { hit, samples, .. } in fragments {
        (hit.barycentrics, hit.distance) = (hit.barycentrics * share_of(*samples), hit.distance * share_of(*samples));
    }
}

/// Those of one pixel start at `first`.
#[inline]
fn join_neighbours(shader: &Shader, fragments: &mut Vec<Fragment>, first: usize) {
    // A shadow ray must start from the very triangle that it is for.
    if fragments.len() < first + 2 || shader.casts_shadows() {
        return;
    }
    let layers = fragments[first..].chunk_by_mut(|a, b| a.order == b.order);
    layers.filter(|layer| layer.len() > 1).for_each(|layer| join(shader.visible, layer));
    let mut end = first;
    for at in first..fragments.len() {
        fragments[end] = fragments[at];
        end += usize::from(fragments[at].samples != 0);
    }
    fragments.truncate(end);
}

/// Gives the samples of a triangle to a neighbour that has more, where the surface runs on smoothly from one to
/// the other: Fatahalian et al. 2010, "Reducing Shading on GPUs Using Quad-Fragment Merging". `fragments` are of one order.
fn join(visible: &VisibilityBuffer, fragments: &mut [Fragment]) {
    fragments.sort_by_key(|fragment| std::cmp::Reverse(fragment.samples.count_ones()));
    let reach = MAX_JOINED_DEPTH * visible.camera.spacing(fragments[0].hit.distance)[1].length();
    let mut seen = [None; SAMPLES];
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
