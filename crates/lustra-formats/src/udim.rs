//! The file names of UDIM texture sets, and which of their tiles a model needs.

use std::collections::BTreeSet;

use glam::Affine2;
use lustra_scene::{Geometry, Tile};

use crate::Limit;
use crate::error::Result;
use crate::limits::Budget;

/// What a triangle's piece on one more tile may take: up to seven vertices, and their triangles in a tree.
const PIECE_BYTES: u64 = 800;

/// The name of the image of `tile`, if `name` is that of a set. The tokens are Mari's, Houdini's and Mudbox's.
pub(crate) fn name_of(name: &str, tile: Tile) -> Option<String> {
    let (lower, number) = (name.to_ascii_lowercase(), tile.number().to_string());
    let tokens =
        [("<udim>", &number), ("%(udim)d", &number), ("<uvtile>", &format!("u{}_v{}", tile.column + 1, tile.row + 1))];
    tokens.into_iter().find_map(|(token, text)| {
        let starts: Vec<usize> = lower.match_indices(token).map(|(at, _)| at).collect();
        let mut filled = name.to_owned();
        starts.iter().rev().for_each(|&at| filled.replace_range(at..at + token.len(), text));
        (!starts.is_empty()).then_some(filled)
    })
}

pub(crate) fn is_set(name: &str) -> bool {
    name_of(name, Tile { row: 0, column: 0 }).is_some()
}

/// The tiles that the coordinates `set` of `geometries` lie on. With a `budget`, cutting them there is paid for.
pub(crate) fn tiles_in_use(
    geometries: &[&Geometry],
    set: u8,
    transform: Affine2,
    budget: Option<&Budget>,
) -> Result<BTreeSet<Tile>> {
    let mut tiles = BTreeSet::new();
    for geometry in geometries {
        let elements = geometry.indices.len() / geometry.topology.corners();
        for (count, tile) in Tile::under(geometry, set, transform).enumerate() {
            budget.filter(|_| count >= elements).map(|it| it.spend(Limit::PosedBytes, PIECE_BYTES)).transpose()?;
            tiles.insert(tile);
        }
    }
    Ok(tiles)
}
