//! A film with no outline. The network would take a transparent background for a black one, and blur the two together.

use glam::{IVec2, UVec2, Vec3A, Vec4};
use rayon::prelude::*;

use super::Film;
use crate::denoise::{Features, Rect};

/// The pixels by which what is covered is carried on.
const REACH: i32 = 4;
/// The side of a cell in pixels.
const CELL: i32 = 8;

/// Colour and guides with straight alpha, which go on a little way beyond what is covered.
pub struct Straight<'a> {
    film: &'a Film,
    size: UVec2,
    cells: Rect,
    /// For each cell, whether anything is covered within reach of it.
    is_near: Vec<bool>,
}

impl<'a> Straight<'a> {
    pub fn of(film: &'a Film, size: UVec2) -> Self {
        let cells = Rect::of_size(size.map(|side| side.div_ceil(CELL as u32)));
        let is_near = |cell: usize| {
            let corner = CELL * cells.place_of(cell);
            let around = Rect { min: corner - REACH, max: corner + CELL + REACH };
            around.pixels_in(size).any(|pixel| film.mean(pixel, 0).w > 0.0)
        };
        Self { film, size, cells, is_near: (0..cells.area()).into_par_iter().map(is_near).collect() }
    }

    /// Those of the smallest square about `pixel` that has any coverage.
    pub fn features(&self, pixel: usize) -> Features {
        let place: IVec2 = Rect::of_size(self.size).place_of(pixel);
        let is_near = self.cells.index_of(place / CELL).is_some_and(|cell| self.is_near[cell]);
        let found = (0..=REACH).take_while(|_| is_near).find_map(|radius| {
            let square = Rect { min: place - radius, max: place + radius + 1 };
            let sum =
                |plane: usize| square.pixels_in(self.size).map(|pixel| self.film.mean(pixel, plane)).sum::<Vec4>();
            let color = Some(sum(0)).filter(|color| color.w > 0.0)?;
            Some([color, sum(1), sum(2)].map(|sum| Vec3A::from_vec4(sum) / color.w))
        });
        let [color, albedo, normal] = found.unwrap_or_default();
        Features { color, albedo, normal }
    }
}
