//! Lays the fragments of each pixel over one another, and over the floor's shadow.
//!
//! All that has no glass behind it is drawn first. Then each round draws one layer of glass, the farthest first,
//! which looks into the picture so far.

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::fragments::{BandFragments, Fragment, Merger, OPEN_ROUND, lanes};
use super::glass::Backdrop;
use super::shading::{Queue, Shader};
use crate::visibility::BAND;

/// What less than this share of a sample shows of is not shaded.
const HIDDEN: f32 = 1e-5;

/// The pixels of one band that have something see-through.
#[derive(Default)]
struct Stacks {
    fragments: Vec<Fragment>,
    /// Premultiplied, for each fragment that has been shaded.
    colors: Vec<Vec4>,
    /// The alpha of the floor's shadow at each pixel of the band, if there is a floor.
    floor: Vec<f32>,
}

/// One of those pixels, from its nearest fragment to the next that is not yet shaded.
struct Stack {
    pixel: UVec2,
    left: std::ops::Range<usize>,
    /// The share of each sample that is still open.
    open: Vec4,
    color: Vec4,
}

fn place(shader: &Shader, pixel: UVec2) -> usize {
    pixel.y as usize % BAND * shader.frame.view.size.x as usize + pixel.x as usize
}

/// The bands that are missing from `bands` are rasterised.
pub fn draw(shader: &Shader, mut bands: Vec<Option<BandFragments>>) -> Vec<[f32; 4]> {
    let size = shader.frame.view.size;
    let (mut pixels, band_pixels) = (vec![[0.0; 4]; size.as_usizevec2().element_product()], BAND * size.x as usize);
    bands.resize_with((size.y as usize).div_ceil(BAND), || None);
    let start = || (Merger::default(), Queue::new(shader));
    let open_round = |(merger, queue): &mut (Merger, Queue), (index, (rows, band)): (usize, (_, Option<_>))| {
        draw_open(shader, queue, band.unwrap_or_else(|| merger.band(shader, index)), rows)
    };
    let mut waiting: Vec<Stacks> =
        pixels.par_chunks_mut(band_pixels).zip(bands).enumerate().with_max_len(2).map_init(start, open_round).collect();

    let rounds = waiting.iter().flat_map(|band| &band.fragments).map(|fragment| fragment.round);
    let Some(deepest) = rounds.filter(|round| *round != OPEN_ROUND).max() else { return pixels };
    let mut backdrop = Backdrop::new(size);
    for round in (0..=deepest).rev() {
        backdrop.take(&pixels);
        let bands = pixels.par_chunks_mut(band_pixels).zip(&mut waiting).with_max_len(2);
        bands.for_each_init(
            || Queue::new(shader),
            |queue, (rows, stacks)| stacks.draw(shader, queue, round, Some(&backdrop), rows),
        );
    }
    pixels
}

/// Gives what waits for the picture behind its glass.
fn draw_open(shader: &Shader, queue: &mut Queue, band: BandFragments, rows: &mut [[f32; 4]]) -> Stacks {
    let (BandFragments { solid, layered, .. }, samples) = (&band, shader.visible.offsets.len() as f32);
    queue.extend(0..solid.len());
    queue.shade(shader, solid, None, &mut |at, color| {
        let pixel = &mut rows[place(shader, solid[at].pixel)];
        *pixel = (Vec4::from(*pixel) + color * (solid[at].samples.count_ones() as f32 / samples)).into();
    });
    let (colors, top) = (vec![Vec4::ZERO; layered.len()], band.rows.start);
    let mut stacks = Stacks { fragments: band.layered, colors, floor: Vec::new() };
    stacks.draw(shader, queue, OPEN_ROUND, None, rows);
    if shader.frame.ground.is_some() {
        stacks.floor = queue.floor(shader, top, rows);
        rows.iter_mut().zip(&stacks.floor).for_each(|([.., alpha], floor)| *alpha += (1.0 - *alpha) * floor);
    }
    if stacks.fragments.iter().all(|fragment| fragment.round == OPEN_ROUND) { Stacks::default() } else { stacks }
}

impl Stacks {
    /// Shades the fragments of `round`, and lays them over those of earlier rounds. It goes from the nearest on, in waves, so
    /// what a blended surface hides after all is not shaded.
    fn draw(
        &mut self,
        shader: &Shader,
        queue: &mut Queue,
        round: u8,
        backdrop: Option<&Backdrop>,
        rows: &mut [[f32; 4]],
    ) {
        let (Self { fragments, colors, floor }, samples) = (self, shader.visible.offsets.len() as f32);
        let (mut stacks, mut end) = (Vec::new(), 0);
        for own in fragments.chunk_by(|a, b| a.pixel == b.pixel) {
            end += own.len();
            if own.iter().any(|fragment| fragment.round == round) {
                let (left, open) = (end - own.len()..end, lanes(shader.all_samples()));
                stacks.push(Stack { pixel: own[0].pixel, left, open, color: Vec4::ZERO });
            }
        }
        let mut is_shaded: Vec<bool> = fragments.iter().map(|fragment| fragment.round > round).collect();
        while !stacks.is_empty() {
            stacks.retain_mut(|stack| {
                let waits = stack.advance(fragments, colors, &is_shaded, round, queue);
                if !waits {
                    let at = place(shader, stack.pixel);
                    let open = stack.open.element_sum() / samples * (1.0 - floor.get(at).unwrap_or(&0.0));
                    rows[at] = (stack.color / samples).with_w(1.0 - open).into();
                }
                waits
            });
            queue.shade(shader, fragments, backdrop, &mut |at, color| (colors[at], is_shaded[at]) = (color, true));
        }
    }
}

impl Stack {
    /// Goes on as far as fragments are shaded. If it must wait, it puts the next layer into `queue` and says so.
    #[inline]
    fn advance(
        &mut self,
        fragments: &[Fragment],
        colors: &[Vec4],
        is_shaded: &[bool],
        round: u8,
        queue: &mut Queue,
    ) -> bool {
        for at in self.left.clone() {
            let shows = |at: &usize| {
                fragments[*at].round >= round && (self.open * lanes(fragments[*at].samples)).max_element() > HIDDEN
            };
            if !shows(&at) {
                continue;
            }
            if !is_shaded[at] {
                self.left.start = at;
                let layer = self.left.clone().take_while(|&other| fragments[other].order == fragments[at].order);
                queue.extend(layer.filter(|at| !is_shaded[*at] && shows(at)));
                return true;
            }
            let reached = self.open * lanes(fragments[at].samples);
            self.color += colors[at] * reached.element_sum();
            self.open -= reached * colors[at].w;
        }
        false
    }
}
