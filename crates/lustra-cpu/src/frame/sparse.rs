//! Small pictures that keep values only for the texels that have a surface.

use glam::{IVec2, UVec2};
use rayon::prelude::*;

/// Which texels those are.
pub struct SparseLayout {
    pub size: UVec2,
    /// For each texel, its place in its row, or `u32::MAX`.
    places: Vec<Vec<u32>>,
}

/// A value for each of them.
pub struct Sparse<T> {
    rows: Vec<Vec<T>>,
}

impl SparseLayout {
    /// The texels for which there is a `value`, and those values. `start` makes what a thread reuses.
    pub fn new<S, T: Send>(
        size: UVec2,
        start: impl Fn() -> S + Sync + Send,
        value: impl Fn(&mut S, UVec2) -> Option<T> + Sync + Send,
    ) -> (Self, Sparse<T>) {
        let row = |state: &mut S, y: u32| {
            let mut values = Vec::new();
            let place = |x: u32| {
                let Some(value) = value(state, UVec2::new(x, y)) else { return u32::MAX };
                values.push(value);
                values.len() as u32 - 1
            };
            ((0..size.x).map(place).collect::<Vec<u32>>(), values)
        };
        let (places, rows) = (0..size.y).into_par_iter().with_max_len(8).map_init(start, row).unzip();
        (Self { size, places }, Sparse { rows })
    }

    #[inline]
    pub fn get<'a, T>(&self, values: &'a Sparse<T>, texel: IVec2) -> Option<&'a T> {
        let place = *self.places.get(texel.y as usize)?.get(texel.x as usize)?;
        values.rows[texel.y as usize].get(place as usize)
    }

    /// Visits the values in the 5 x 5 texels about `texel`, each with its place among them.
    #[inline]
    pub fn for_each_near<T>(&self, values: &Sparse<T>, texel: UVec2, mut visit: impl FnMut(usize, &T)) {
        let [first, end] =
            [texel.saturating_sub(UVec2::splat(2)), (texel + 3).min(self.size)].map(|it| it.as_usizevec2());
        for y in first.y..end.y {
            let start = 5 * (y + 2 - texel.y as usize) + first.x + 2 - texel.x as usize;
            for (index, &place) in (start..).zip(&self.places[y][first.x..end.x]) {
                if let Some(value) = values.rows[y].get(place as usize) {
                    visit(index, value);
                }
            }
        }
    }

    pub fn map<'a, S, A: Sync, B: Send>(
        &self,
        values: &'a Sparse<A>,
        start: impl Fn() -> S + Sync + Send,
        value: impl Fn(&mut S, UVec2, &'a A) -> B + Sync + Send,
    ) -> Sparse<B> {
        let row = |state: &mut S, (y, row): (usize, &'a Vec<A>)| {
            let mut columns = (0..).zip(&self.places[y]).filter(|(_, place)| **place != u32::MAX).map(|(x, _)| x);
            row.iter().map(|given| value(state, UVec2::new(columns.next().unwrap_or(0), y as u32), given)).collect()
        };
        Sparse { rows: values.rows.par_iter().enumerate().with_max_len(4).map_init(start, row).collect() }
    }
}
