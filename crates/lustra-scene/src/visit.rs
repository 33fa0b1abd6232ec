//! A node as the walk through a scene reaches it.

use glam::{Affine3A, DAffine3, DVec3};

/// Nodes that share children can describe exponentially many placements; the walk stops at this many.
pub(crate) const MAX_VISITS: usize = 1 << 26;

/// One arrival at a node that holds something.
pub(crate) struct Visit {
    pub node: usize,
    pub world_from_node: DAffine3,
    pub visible: bool,
}

/// `transform` in f32, with `shift` taken off while the digits are still there.
pub(crate) fn narrowed(transform: DAffine3, shift: DVec3) -> Affine3A {
    Affine3A::from_mat3_translation(transform.matrix3.as_mat3(), (transform.translation - shift).as_vec3())
}

pub(crate) fn pick<'a, T>(list: &'a [T], index: usize, what: &'static str) -> Result<&'a T, StageError> {
    list.get(index).ok_or(StageError::OutOfRange { what, index, count: list.len() })
}

/// Why a scene cannot be staged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StageError {
    /// A selection or a node points past the end of a list.
    #[error("there is no {what} {index}: the scene has {count}")]
    OutOfRange {
        /// What the list holds.
        what: &'static str,
        /// The place that was asked for.
        index: usize,
        /// The length of the list.
        count: usize,
    },
    /// The node with this index is below itself.
    #[error("node {0} is its own ancestor")]
    Cycle(usize),
    /// Shared children multiply beyond any use.
    #[error("nodes that share children describe more than {MAX_VISITS} placements")]
    TooManyPlacements,
    /// The transforms down to the node with this index overflow, or hold a NaN.
    #[error("node {0} is placed beyond the range of 32-bit numbers")]
    NotFinite(usize),
    /// The time is infinite or NaN.
    #[error("the time is not a finite number")]
    BadTime,
}
