//! Keys from a file as tracks.

use glam::DAffine3;
use lustra_scene::{Interpolation, NodePart, Target, Track, Transform, unit_rotation};

use crate::Limit;
use crate::error::Result;
use crate::session::Session;

/// The most times that [`resampled`] adds.
const MAX_SAMPLES: f64 = 10_000.0;

/// A track of `keys`, which are seconds and a value each. Those that are not finite or not in order are left out.
pub(crate) fn track<V: AsRef<[f64]>>(
    node: usize,
    part: NodePart,
    keys: impl IntoIterator<Item = (f64, V)>,
    session: &Session,
) -> Result<Option<Track>> {
    let (mut times, mut values) = (Vec::<f32>::new(), Vec::new());
    for (time, value) in keys {
        let (time, value) = (time.max(0.0) as f32, value.as_ref());
        if !time.is_finite()
            || value.iter().any(|&number| !(number as f32).is_finite())
            || times.last().is_some_and(|&last| time < last)
        {
            continue;
        }
        if times.pop_if(|last| *last == time).is_some() {
            values.truncate(values.len() - value.len());
        }
        session.budget.spend(Limit::DecodedBytes, 4 * (1 + value.len() as u64))?;
        times.push(time);
        match part {
            NodePart::Rotation => values.extend(unit_rotation(value).as_quat().to_array()),
            _ => values.extend(value.iter().map(|&number| number as f32)),
        }
    }
    let interpolation = if part == NodePart::Visible { Interpolation::Step } else { Interpolation::Linear };
    Ok((!values.is_empty()).then(|| Track {
        target: Target::Node(node, part),
        interpolation,
        times: times.into(),
        values: values.into(),
    }))
}

/// The tracks that take `node` through `poses`; none if they are all alike.
pub(crate) fn of_matrices(node: usize, poses: &[(f64, DAffine3)], session: &Session) -> Result<Vec<Track>> {
    if poses.iter().all(|(_, matrix)| *matrix == poses[0].1) {
        return Ok(Vec::new());
    }
    let parts: Vec<_> = poses.iter().map(|&(time, matrix)| (time, Transform::Matrix(matrix).parts())).collect();
    let tracks = [
        track(node, NodePart::Translation, parts.iter().map(|(time, parts)| (*time, parts.0.to_array())), session)?,
        track(node, NodePart::Rotation, parts.iter().map(|(time, parts)| (*time, parts.1.to_array())), session)?,
        track(node, NodePart::Scale, parts.iter().map(|(time, parts)| (*time, parts.2.to_array())), session)?,
    ];
    Ok(tracks.into_iter().flatten().collect())
}

/// `times` in order and each once, with more at every `step` between them if there is one. An angle needs those,
/// since a track turns the shorter way.
pub(crate) fn resampled(mut times: Vec<f64>, step: Option<f64>) -> Vec<f64> {
    times.retain(|time| time.is_finite());
    times.sort_by(f64::total_cmp);
    if let (Some(step), &[first, .., last]) = (step, &times[..]) {
        let count = ((last - first) / step).round().clamp(1.0, MAX_SAMPLES);
        if count > times.len() as f64 {
            times.extend((1..count as usize).map(|at| first + (last - first) * at as f64 / count));
            times.sort_by(f64::total_cmp);
        }
    }
    times.dedup();
    times
}

/// The value at `time` of `keys`, which are in order and not empty. `mix` goes part of the way from one value to the next.
pub(crate) fn at_time<T: Clone>(keys: &[(f64, T)], time: f64, mix: impl FnOnce(&T, &T, f64) -> T) -> T {
    match keys.partition_point(|key| key.0 <= time) {
        0 => keys[0].1.clone(),
        next if next == keys.len() || keys[next - 1].0 == time => keys[next - 1].1.clone(),
        next => mix(&keys[next - 1].1, &keys[next].1, (time - keys[next - 1].0) / (keys[next].0 - keys[next - 1].0)),
    }
}
