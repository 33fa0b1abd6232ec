//! The flags that ask for many pictures of one model.

use std::path::PathBuf;

use clap::Args;
use lustra::batch::Batch;
use lustra::{Aov, ChannelFormat, Series, Settings, Transforms};

use crate::say::{Failure, failed};
use crate::values;

#[derive(Args)]
#[command(next_help_heading = "Many pictures of a model")]
pub struct SeriesFlags {
    /// N frames of one turn about the up axis
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Series::MAX_FRAMES as i64), conflicts_with_all = ["views", "transforms"])]
    turntable: Option<u32>,
    /// N views spread evenly over a sphere, and a transforms.json
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Series::MAX_FRAMES as i64), conflicts_with_all = ["transforms", "eye", "orbit", "camera"])]
    views: Option<u32>,
    /// The views of a NeRF-style transforms.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["eye", "target", "orbit", "camera", "fov", "ortho"])]
    transforms: Option<PathBuf>,
    /// Play the animation: at --fps, or spread over the frames of a turntable or the views
    #[arg(long, conflicts_with = "time")]
    animate: bool,
    /// Frames a second, of --animate and of an animated file
    #[arg(long, value_name = "RATE", default_value_t = Series::new().get_fps(), value_parser = values::frame_rate, allow_hyphen_values = true)]
    fps: f32,
    /// The default materials, and then each material variant
    #[arg(long, conflicts_with = "variant")]
    variants: bool,
    /// Put the pictures side by side in one file [alone: 6 sides]
    #[arg(long, conflicts_with = "channel")]
    contact_sheet: bool,
    /// What to write of each view, with commas between, and a transforms.json; repeatable [default: color]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = values::choice::<Aov>())]
    channel: Vec<Aov>,
    /// The depth channel's file: exr or npy in the model's units, or a 16-bit png in thousandths of them [default: exr]
    #[arg(long, value_name = "FORMAT", value_parser = values::choice::<ChannelFormat>(), requires = "channel")]
    depth_format: Option<ChannelFormat>,
}

impl SeriesFlags {
    /// With the size that a file of views suggests.
    pub fn series(&self) -> Result<(Series, Option<[u32; 2]>), Failure> {
        let transforms = self.transforms.as_ref().map(Transforms::load).transpose().map_err(failed)?;
        let size = transforms.as_ref().and_then(|transforms| transforms.size(Settings::new().get_size()[0]));
        let mut series = Series::new().animate(self.animate).fps(self.fps).variants(self.variants);
        series = self.turntable.into_iter().fold(series, Series::turntable);
        series = self.views.into_iter().fold(series, Series::views);
        Ok((transforms.into_iter().fold(series, Series::transforms), size))
    }

    /// Adds those that say what is written of the series.
    pub fn add_to(&self, batch: Batch) -> Batch {
        self.depth_format
            .into_iter()
            .fold(batch.contact_sheet(self.contact_sheet).channels(&self.channel), Batch::depth_format)
    }
}
