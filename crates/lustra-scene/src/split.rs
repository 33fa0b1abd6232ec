//! Giving corners that share a vertex their own values, by splitting only the vertices that need it.

use crate::Geometry;

/// How many earlier copies of a vertex are compared before another is made. A spare copy is harmless, while
/// an unbounded search is quadratic at the hub of a fan.
const SEARCH_DEPTH: usize = 16;
const NONE: u32 = u32::MAX;

/// Vertices made of an old vertex and a value each.
pub struct Split<T> {
    /// The new vertex of each corner.
    pub indices: Vec<u32>,
    /// The old vertex of each new one.
    pub sources: Vec<u32>,
    /// The value of each new vertex.
    pub values: Vec<T>,
}

impl<T: PartialEq> Split<T> {
    /// Takes the old vertex, below `vertex_count`, and the value of each corner.
    pub fn new(vertex_count: usize, corners: impl Iterator<Item = (u32, T)>) -> Self {
        let mut split = Self { indices: Vec::with_capacity(corners.size_hint().0), sources: vec![], values: vec![] };
        let (mut newest, mut older) = (vec![NONE; vertex_count], Vec::new());
        for (source, value) in corners {
            let link = |copy: u32| (copy != NONE).then_some(copy);
            let copies = std::iter::successors(link(newest[source as usize]), |&copy| link(older[copy as usize]));
            let found = copies.take(SEARCH_DEPTH).find(|&copy| split.values[copy as usize] == value);
            split.indices.push(found.unwrap_or_else(|| {
                let copy = split.sources.len() as u32;
                older.push(std::mem::replace(&mut newest[source as usize], copy));
                split.sources.push(source);
                split.values.push(value);
                copy
            }));
        }
        split
    }
}

impl Geometry {
    /// A geometry whose vertices are copies of these `sources`.
    pub fn gathered(&self, indices: Vec<u32>, sources: &[u32]) -> Self {
        fn gather<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
            if values.is_empty() { Vec::new() } else { sources.iter().map(|&source| values[source as usize]).collect() }
        }
        Self {
            topology: self.topology,
            indices,
            positions: gather(&self.positions, sources),
            normals: gather(&self.normals, sources),
            tangents: gather(&self.tangents, sources),
            uvs: self.uvs.each_ref().map(|uvs| gather(uvs, sources)),
            colors: gather(&self.colors, sources),
            stroke_width: self.stroke_width,
        }
    }
}
