//! The flags that ask for many pictures of one model, and the list of those pictures.

use std::collections::HashSet;
use std::f32::consts::PI;
use std::path::PathBuf;

use clap::Args;
use lustra::Scene;
use lustra::internal::{self, Angle};

use super::channels::{LAYERS, Layer};
use super::naming::{DEPTH_FORMATS, Format};
use crate::values;

/// An hour at 25 frames a second, and a bound on what a damaged animation can ask for.
pub const MAX_FRAMES: usize = 100_000;
/// The sides on a contact sheet for which nothing else is asked.
const SHEET_SIDES: u32 = 6;
const MAX_LABEL_CHARACTERS: usize = 48;

#[derive(Args)]
#[command(next_help_heading = "Many pictures of a model")]
pub struct Series {
    /// N frames of one turn about the up axis
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES as i64), conflicts_with_all = ["views", "transforms"])]
    turntable: Option<u32>,
    /// N views spread evenly over a sphere, and a transforms.json
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES as i64), conflicts_with_all = ["transforms", "eye", "orbit", "camera"])]
    views: Option<u32>,
    /// The views of a NeRF-style transforms.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["eye", "target", "orbit", "camera", "fov", "ortho"])]
    pub transforms: Option<PathBuf>,
    /// Play the animation: at --fps, or spread over the frames of a turntable or the views
    #[arg(long, conflicts_with = "time")]
    pub animate: bool,
    /// Frames a second, of --animate and of an animated file
    #[arg(long, value_name = "RATE", default_value = "25", value_parser = values::frame_rate, allow_hyphen_values = true)]
    pub fps: f32,
    /// The default materials, and then each material variant
    #[arg(long, conflicts_with = "variant")]
    pub variants: bool,
    /// Put the pictures side by side in one file [alone: 6 sides]
    #[arg(long, conflicts_with = "channel")]
    pub contact_sheet: bool,
    /// What to write of each view, with commas between, and a transforms.json; repeatable [default: color]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = values::choice(LAYERS))]
    pub channel: Vec<Layer>,
    /// The depth channel's file: exr or npy in the model's units, or a 16-bit png in thousandths of them [default: exr]
    #[arg(long, value_name = "FORMAT", value_parser = values::choice(DEPTH_FORMATS), requires = "channel")]
    pub depth_format: Option<Format>,
}

/// What of a model decides how many pictures it gets.
#[derive(Default)]
pub struct Repertoire<'a> {
    pub variants: &'a [String],
    /// The length of the animation that would play.
    pub seconds: Option<f32>,
}

impl<'a> Repertoire<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        Self { variants: internal::variants(scene), seconds: internal::animation_length(scene) }
    }
}

pub struct Frame {
    pub angle: Angle,
    pub time: Option<f32>,
}

impl Series {
    fn turntable(&self) -> Option<u32> {
        let is_alone = !(self.views.is_some() || self.transforms.is_some() || self.animate || self.variants);
        self.turntable.or((self.contact_sheet && is_alone).then_some(SHEET_SIDES))
    }

    pub fn has_frames(&self) -> bool {
        self.turntable().or(self.views).is_some() || self.transforms.is_some() || self.animate
    }

    /// Whether a transforms.json is written.
    pub fn is_dataset(&self) -> bool {
        !self.contact_sheet && (self.views.is_some() || self.transforms.is_some() || !self.channel.is_empty())
    }

    /// Whether the names of a model's outputs are known before it is read.
    pub fn is_foreseeable(&self) -> bool {
        !self.variants && (!self.animate || self.turntable.or(self.views).is_some() || self.transforms.is_some())
    }

    /// Each once, the colour first.
    pub fn layers(&self) -> Vec<Layer> {
        let is_wanted =
            |layer: &Layer| self.channel.contains(layer) || (self.channel.is_empty() && *layer == Layer::Color);
        LAYERS.iter().map(|&(_, layer)| layer).filter(is_wanted).collect()
    }

    /// `given` is the number of views in the file after `--transforms`.
    pub fn frames(&self, repertoire: &Repertoire, given: Option<usize>) -> Result<Vec<Frame>, String> {
        let seconds = repertoire.seconds.filter(|_| self.animate);
        let fixed = self.turntable().or(self.views).map(|count| count as usize).or(given);
        // The end of an animation is left out, since in a loop it is the start again.
        let count = fixed.or(seconds.map(|seconds| (seconds * self.fps).round() as usize)).unwrap_or(1).max(1);
        if count > MAX_FRAMES {
            return Err(format!("the animation comes to {count} frames, and {MAX_FRAMES} is the most; lower --fps"));
        }
        let frame = |index: usize| {
            let share = index as f32 / count as f32;
            let angle = match (self.views, self.turntable()) {
                (Some(_), _) => Angle::Orbit(on_sphere(index, count)),
                (None, turntable) => Angle::Turn(turntable.map_or(0.0, |_| 360.0 * share)),
            };
            let time = seconds.map(|seconds| if fixed.is_some() { seconds * share } else { index as f32 / self.fps });
            Frame { angle, time }
        };
        Ok((0..count).map(frame).collect())
    }

    /// The number of each variant that is drawn, and what `{variant}` is for it.
    pub fn variants(&self, repertoire: &Repertoire) -> Vec<(Option<usize>, String)> {
        let mut all = vec![(None, "default".to_owned())];
        let mut taken = HashSet::from(["default".to_owned()]);
        for (index, name) in repertoire.variants.iter().enumerate().filter(|_| self.variants) {
            // The name comes from the file, so it must not steer the path or pass for another part of it.
            let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let mut label: String = words.join("-").chars().take(MAX_LABEL_CHARACTERS).collect();
            while label.is_empty() || !taken.insert(label.to_lowercase()) {
                label += &if label.is_empty() { index.to_string() } else { format!("-{index}") };
            }
            all.push((Some(index), label));
        }
        all
    }
}

/// The azimuth and elevation of a point of the Fibonacci lattice, which gives each an equal area. It starts at the top.
fn on_sphere(index: usize, count: usize) -> [f32; 2] {
    let golden_turn = 0.5 * (3.0 - 5f64.sqrt());
    let height = 1.0 - (2 * index + 1) as f32 / count as f32;
    [360.0 * (index as f64 * golden_turn).fract() as f32, height.asin() * 180.0 / PI]
}
