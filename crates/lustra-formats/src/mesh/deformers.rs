//! Joint weights and morph targets, from a mesh's positions to the vertices of its parts.

use std::sync::Arc;

use lustra_scene::{Influences, MorphTarget};

use crate::Limit;
use crate::error::Result;
use crate::session::Session;

/// Those beyond it weigh too little to show.
const MAX_JOINTS: usize = 16;

/// For each position, its joints and their weights.
pub(crate) struct Weights(Vec<Vec<(u16, f32)>>);

impl Weights {
    /// Takes a position, a joint and a weight each. A position with none follows the joint `fallback`.
    pub fn new(positions: usize, weights: impl Iterator<Item = (usize, usize, f32)>, fallback: usize) -> Self {
        let mut all = vec![Vec::<(u16, f32)>::new(); positions];
        for (position, joint, weight) in weights.filter(|(.., weight)| weight.is_normal() && *weight > 0.0) {
            all.get_mut(position)
                .zip(u16::try_from(joint).ok())
                .into_iter()
                .for_each(|(own, joint)| own.push((joint, weight.min(1e30))));
        }
        for own in &mut all {
            own.sort_by_key(|&(joint, _)| joint);
            own.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
            own.sort_by(|a, b| b.1.total_cmp(&a.1));
            own.truncate(MAX_JOINTS);
            own.extend(own.is_empty().then_some((fallback as u16, 1.0)));
            let total: f32 = own.iter().map(|(_, weight)| weight).sum();
            own.iter_mut().for_each(|(_, weight)| *weight /= total);
        }
        Self(all)
    }

    pub fn of(&self, sources: &[u32]) -> Arc<[Influences]> {
        let lists = || sources.iter().map(|&source| &self.0[source as usize]);
        let set = |set: usize| {
            let four =
                |own: &Vec<(u16, f32)>| [0, 1, 2, 3].map(|at| own.get(4 * set + at).copied().unwrap_or_default());
            let (joints, weights) = lists().map(four).map(|four| (four.map(|it| it.0), four.map(|it| it.1))).unzip();
            Influences { joints, weights }
        };
        (0..lists().map(Vec::len).max().unwrap_or(0).div_ceil(4)).map(set).collect()
    }
}

/// What a morph target adds to the positions that it moves, and to their normals.
#[derive(Default)]
pub(crate) struct Shape(pub rustc_hash::FxHashMap<u32, [[f32; 3]; 2]>);

pub(crate) fn targets(shapes: &[Shape], sources: &[u32], session: &Session) -> Result<Arc<[MorphTarget]>> {
    session.budget.spend(Limit::DecodedBytes, (24 * shapes.len() as u64).saturating_mul(sources.len() as u64))?;
    let target = |Shape(offsets): &Shape| {
        let [positions, normals] = [0, 1].map(|kind| {
            let mut own: Vec<_> =
                sources.iter().map(|source| offsets.get(source).map_or([0.0; 3], |it| it[kind])).collect();
            crate::repair::zero_non_finite(own.as_flattened_mut());
            if own.iter().all(|offset| *offset == [0.0; 3]) { Vec::new() } else { own }
        });
        MorphTarget { positions, normals, ..MorphTarget::default() }
    };
    Ok(shapes.iter().map(target).collect())
}

/// The weights of a blend shape's targets at `weight`, where each is whole at its one of `stops`. The rest shape is at 0.
pub(crate) fn in_between(stops: &[f64], weight: f64) -> Vec<f64> {
    let mut knots: Vec<(f64, Option<usize>)> =
        stops.iter().copied().zip((0..).map(Some)).chain([(0.0, None)]).collect();
    knots.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; stops.len()];
    if let Some(last) = stops.len().checked_sub(1) {
        let first = knots.partition_point(|knot| knot.0 <= weight).saturating_sub(1).min(last);
        let ((low, below), (high, above)) = (knots[first], knots[first + 1]);
        let share = if high > low { (weight - low) / (high - low) } else { 0.0 };
        below.into_iter().for_each(|at| weights[at] = 1.0 - share);
        above.into_iter().for_each(|at| weights[at] = share);
    }
    weights
}
