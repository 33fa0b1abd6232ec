//! A prim's stack of transform operations.

use glam::{DAffine3, DVec3};
use openusd::usd::Prim;

use super::values::{Clock, Keys, matrices};
use crate::assembly::tracks::resampled;
use crate::error::Result;

const RESET: &str = "!resetXformStack!";

pub(super) struct Xform {
    /// The kind of each, whether it is inverted, and its values.
    operations: Vec<(String, bool, Keys)>,
    /// Whether the parent's transform does not count.
    pub is_reset: bool,
}

impl Xform {
    pub fn read(prim: &Prim, clock: Clock) -> Result<Self> {
        let order = clock.words(prim, "xformOpOrder")?;
        let start = order.iter().rposition(|name| name == RESET).map_or(0, |at| at + 1);
        let operation = |name: &String| {
            let attribute = name.trim_start_matches("!invert!");
            Ok((
                attribute.split(':').nth(1).unwrap_or_default().to_owned(),
                attribute != name,
                clock.keys(prim, attribute)?,
            ))
        };
        Ok(Self { operations: order[start..].iter().map(operation).collect::<Result<_>>()?, is_reset: start > 0 })
    }

    pub fn at(&self, seconds: f64) -> DAffine3 {
        self.operations.iter().fold(DAffine3::IDENTITY, |outer, (kind, is_inverted, keys)| {
            let own = matrix(kind, keys, seconds).unwrap_or(DAffine3::IDENTITY);
            outer * if *is_inverted && own.matrix3.determinant().is_normal() { own.inverse() } else { own }
        })
    }

    /// None if it does not move.
    pub fn poses(&self, clock: Clock) -> Vec<(f64, DAffine3)> {
        let turns =
            self.operations.iter().any(|(kind, _, keys)| kind.starts_with("rotate") && keys.times().next().is_some());
        let times = self.operations.iter().flat_map(|(.., keys)| keys.times()).collect();
        resampled(times, turns.then_some(clock.codes_per_second.clamp(24.0, 60.0).recip()))
            .into_iter()
            .map(|time| (time, self.at(time)))
            .collect()
    }
}

fn matrix(kind: &str, keys: &Keys, seconds: f64) -> Option<DAffine3> {
    let (name, axes) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
    let axes: Vec<usize> = axes.chars().filter_map(|letter| "XYZ".find(letter)).collect();
    let numbers = keys.at(seconds);
    let vector = |rest: DVec3| match (&axes[..], &numbers[..]) {
        (&[axis], &[number]) => Some(DVec3::select(DVec3::AXES[axis].cmpeq(DVec3::ONE), DVec3::splat(number), rest)),
        (_, &[x, y, z]) => Some(DVec3::new(x, y, z)),
        _ => None,
    };
    match name {
        "translate" => vector(DVec3::ZERO).map(DAffine3::from_translation),
        "scale" => vector(DVec3::ONE).map(DAffine3::from_scale),
        // The first axis of the name is turned about first.
        "rotate" => vector(DVec3::ZERO).map(|degrees| {
            axes.iter().fold(DAffine3::IDENTITY, |inner, &axis| {
                DAffine3::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians()) * inner
            })
        }),
        "orient" => keys.rotations_at(seconds).first().copied().map(DAffine3::from_quat),
        _ => matrices(&numbers).next(),
    }
}
