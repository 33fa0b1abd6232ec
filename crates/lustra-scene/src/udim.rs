//! UDIM texture sets, in which each unit square of texture coordinates has an image of its own.
//!
//! Staging cuts a mesh along the squares and gives each piece a material with plain textures, so tiles cost a back end
//! nothing and may be as large and as many as memory allows.

use std::collections::BTreeMap;

use glam::{Affine2, IVec2, Vec2, Vec3};

use crate::Tile;
use crate::{Geometry, Material, Split, Texture, Wrap};

/// Ten tiles to a row is the convention. The rows are bounded so that one triangle cannot ask for millions of tiles.
const LAST: IVec2 = IVec2::new(9, 99);
/// Coordinates that pass a tile's border by no more than this were meant to lie on it.
const OVERSHOOT: f32 = 1e-3;

/// The indices of each element, and the places of its corners among the tiles, where v counts upwards.
fn elements(geometry: &Geometry, uv_set: u8, transform: Affine2) -> impl Iterator<Item = (&[u32], [Vec2; 3])> {
    let place = move |index: u32| {
        let uv = geometry.uvs[usize::from(uv_set)].get(index as usize).map_or(Vec2::Y, |&uv| uv.into());
        Vec2::Y + transform.transform_point2(uv) * Vec2::new(1.0, -1.0)
    };
    let elements = geometry.indices.chunks_exact(geometry.topology.corners());
    elements.map(move |indices| (indices, [0, 1, 2].map(|corner| place(indices[corner.min(indices.len() - 1)]))))
}

/// The first and the last column and row.
fn span([a, b, c]: [Vec2; 3]) -> [IVec2; 2] {
    let tile_at = |place: Vec2| place.floor().as_ivec2().clamp(IVec2::ZERO, LAST);
    let first = tile_at(a.min(b).min(c) + OVERSHOOT);
    [first, tile_at(a.max(b).max(c) - OVERSHOOT).max(first)]
}

fn tiles_in([first, last]: [IVec2; 2]) -> impl Iterator<Item = Tile> {
    (first.y..=last.y)
        .flat_map(move |row| (first.x..=last.x).map(move |column| Tile { row: row as u8, column: column as u8 }))
}

/// The piece of `geometry` on each tile of `texture`. Triangles are cut at the borders; a line goes with its first tile.
pub(crate) fn pieces(geometry: &Geometry, texture: &Texture) -> Vec<(Tile, Geometry)> {
    let (mut grown, mut indices_on) = (geometry.clone(), BTreeMap::<Tile, Vec<u32>>::new());
    for (indices, places) in elements(geometry, texture.uv_set, texture.transform) {
        let [first, last] = span(places);
        match indices {
            &[a, b, c] if first != last => {
                for tile in tiles_in([first, last]) {
                    let outline = clipped(places, IVec2::new(tile.column.into(), tile.row.into()), [first, last]);
                    let corners: Vec<u32> = outline.iter().map(|&at| add_vertex(&mut grown, [a, b, c], at)).collect();
                    for pair in corners.windows(2).skip(1) {
                        indices_on.entry(tile).or_default().extend([corners[0], pair[0], pair[1]]);
                    }
                }
            }
            _ => tiles_in([first; 2]).for_each(|tile| indices_on.entry(tile).or_default().extend(indices)),
        }
    }
    let compact = |(tile, indices): (Tile, Vec<u32>)| {
        let split = Split::new(grown.positions.len(), indices.into_iter().map(|index| (index, ())));
        (tile, grown.gathered(split.indices, &split.sources))
    };
    indices_on.into_iter().map(compact).collect()
}

/// The outline, in barycentrics, of the part of a triangle on `tile` (Sutherland and Hodgman 1974). The outer borders of
/// the triangle's span cut nothing.
fn clipped(places: [Vec2; 3], tile: IVec2, [first, last]: [IVec2; 2]) -> Vec<Vec3> {
    let mut outline = Vec3::AXES.to_vec();
    for axis in 0..2 {
        let borders = [(tile[axis] > first[axis], tile[axis], 1.0), (tile[axis] < last[axis], tile[axis] + 1, -1.0)];
        for (_, border, side) in borders.into_iter().filter(|border| border.0) {
            let inside = |at: Vec3| side * (at.dot(places.map(|place| place[axis]).into()) - border as f32);
            let edges = outline.iter().zip(outline.iter().cycle().skip(1));
            let kept = edges.flat_map(|(&from, &to)| {
                let (start, end) = (inside(from), inside(to));
                let crossing = (start * end < 0.0).then(|| from.lerp(to, start / (start - end)));
                (start >= 0.0).then_some(from).into_iter().chain(crossing.filter(|at| at.is_finite()))
            });
            outline = kept.collect();
        }
    }
    outline
}

fn add_vertex(geometry: &mut Geometry, triangle: [u32; 3], barycentrics: Vec3) -> u32 {
    fn mix<const N: usize>(values: &mut Vec<[f32; N]>, triangle: [u32; 3], barycentrics: Vec3) {
        if !values.is_empty() {
            let corners = triangle.map(|index| values[index as usize]);
            values.push(std::array::from_fn(|at| barycentrics.dot(corners.map(|corner| corner[at]).into())));
        }
    }
    mix(&mut geometry.positions, triangle, barycentrics);
    mix(&mut geometry.normals, triangle, barycentrics);
    mix(&mut geometry.tangents, triangle, barycentrics);
    mix(&mut geometry.colors, triangle, barycentrics);
    geometry.uvs.iter_mut().for_each(|uvs| mix(uvs, triangle, barycentrics));
    if let Some(normal) = geometry.normals.last_mut() {
        *normal = Vec3::from(*normal).normalize_or(Vec3::Y).into();
    }
    if let Some(tangent) = geometry.tangents.last_mut() {
        *tangent = Vec3::from_slice(tangent).normalize_or(Vec3::X).extend(1f32.copysign(tangent[3])).into();
    }
    geometry.positions.len() as u32 - 1
}

impl Material {
    /// The texture by whose tiles its meshes are cut, if any has tiles.
    pub fn tiled_texture(&self) -> Option<&Texture> {
        self.textures.values().find(|texture| texture.tiles.is_some())
    }

    /// Leaves each UDIM set its image of `tile`. A slot that has none there is emptied.
    pub(crate) fn keep_tile(&mut self, tile: Tile) {
        self.textures.retain(|_, texture| {
            let Some(tiles) = texture.tiles.take() else { return true };
            texture.transform.translation += Vec2::new(-f32::from(tile.column), f32::from(tile.row));
            texture.sampler.wrap = [Wrap::Clamp; 2];
            tiles.get(&tile).map(|image| texture.image = image.clone()).is_some()
        });
    }
}

impl Tile {
    /// What `<UDIM>` stands for in the name of its image.
    pub fn number(self) -> u16 {
        1001 + 10 * u16::from(self.row) + u16::from(self.column)
    }

    /// Those that each triangle, line or point of `geometry` touches, one after another.
    pub fn under(geometry: &Geometry, uv_set: u8, transform: Affine2) -> impl Iterator<Item = Self> {
        elements(geometry, uv_set, transform).flat_map(|(_, places)| tiles_in(span(places)))
    }
}
