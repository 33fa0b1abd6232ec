//! The flags that ask for many pictures of one model.

use std::path::PathBuf;

use clap::Args;
use lustra::batch::Batch;
use lustra::{Aov, ChannelFormat, Series, Settings, Transforms, ViewRanges};

use crate::say::Refusal;
use crate::values;

#[derive(Args)]
#[command(next_help_heading = "Many pictures of a model")]
pub struct SeriesFlags {
    /// N frames of one turn about the up axis
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Series::MAX_FRAMES as i64), conflicts_with_all = ["views", "transforms"])]
    turntable: Option<u32>,
    /// N views spread evenly over a sphere, and a transforms.json
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Series::MAX_FRAMES as i64), conflicts_with_all = ["transforms", "eye", "orbit", "camera", "extrinsics"])]
    views: Option<u32>,
    /// N views that --seed decides, and a transforms.json
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Series::MAX_FRAMES as i64), conflicts_with_all = ["turntable", "views", "transforms", "eye", "orbit", "camera", "extrinsics"])]
    random_views: Option<u32>,
    /// Their azimuths in degrees [default: 0,360]
    #[arg(long, value_name = "MIN,MAX", value_parser = values::range, allow_hyphen_values = true, requires = "random_views")]
    azimuth: Option<[f32; 2]>,
    /// Their elevations in degrees [default: -90,90]
    #[arg(long, value_name = "MIN,MAX", value_parser = values::range, allow_hyphen_values = true, requires = "random_views")]
    elevation: Option<[f32; 2]>,
    /// Their distances from the target [default: each fits the model]
    #[arg(long, value_name = "MIN,MAX", value_parser = values::range, allow_hyphen_values = true, requires = "random_views")]
    distance: Option<[f32; 2]>,
    /// Their vertical fields of view in degrees [default: --fov]
    #[arg(long, value_name = "MIN,MAX", value_parser = values::range, allow_hyphen_values = true, requires = "random_views", conflicts_with_all = ["fov", "intrinsics"])]
    fov_range: Option<[f32; 2]>,
    /// Turn and dim the environment, and add a sun, as --seed decides for each frame
    #[arg(long)]
    random_light: bool,
    /// Give each model random views and light of its own, by its content
    #[arg(long)]
    seed_by_model: bool,
    /// The views of a NeRF-style transforms.json or of a COLMAP model
    #[arg(long, value_name = "FILE|DIR", conflicts_with_all = ["eye", "target", "orbit", "camera", "fov", "ortho", "intrinsics", "extrinsics"])]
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
}

#[derive(Args)]
#[command(next_help_heading = "Many pictures of a model")]
pub struct FileFlags {
    /// Put the pictures side by side in one file [alone: 6 sides]
    #[arg(long, conflicts_with = "channel")]
    contact_sheet: bool,
    /// What to write of each view, with commas between, and a transforms.json; repeatable [default: color]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = values::choice::<Aov>())]
    channel: Vec<Aov>,
    /// The depth channel's file: exr or npy in the model's units, or a 16-bit png in thousandths of them [default: exr]
    #[arg(long, value_name = "FORMAT", value_parser = values::choice::<ChannelFormat>(), requires = "channel")]
    depth_format: Option<ChannelFormat>,
    /// Put the colour and the channels of each view into one EXR file
    #[arg(long, conflicts_with_all = ["contact_sheet", "depth_format"])]
    layers: bool,
    /// Write the cameras as a COLMAP model too, with points on the surface
    #[arg(long, conflicts_with = "contact_sheet")]
    colmap: bool,
}

impl SeriesFlags {
    /// With the settings that a file of views suggests.
    pub fn series(&self) -> Result<(Series, Settings), Refusal> {
        let transforms = self.transforms.as_ref().map(Transforms::load).transpose().map_err(Refusal::Input)?;
        let suggested = transforms.as_ref().map(Transforms::settings).unwrap_or_default();
        let mut ranges = self.azimuth.into_iter().fold(ViewRanges::new(), ViewRanges::azimuth);
        ranges = self.elevation.into_iter().fold(ranges, ViewRanges::elevation);
        ranges = self.distance.into_iter().fold(ranges, ViewRanges::distance);
        ranges = self.fov_range.into_iter().fold(ranges, ViewRanges::fov);
        let mut series = Series::new().animate(self.animate).fps(self.fps).variants(self.variants);
        series = series.random_light(self.random_light).seed_by_model(self.seed_by_model);
        series = self.turntable.into_iter().fold(series, Series::turntable);
        series = self.views.into_iter().fold(series, Series::views);
        series = self.random_views.into_iter().fold(series, |series, count| series.random_views(count, ranges));
        series = transforms.into_iter().fold(series, Series::transforms);
        series.check().map(|()| (series, suggested)).map_err(Refusal::usage)
    }
}

impl FileFlags {
    pub fn add_to(&self, batch: Batch) -> Batch {
        let batch =
            batch.contact_sheet(self.contact_sheet).channels(&self.channel).colmap(self.colmap).layers(self.layers);
        self.depth_format.into_iter().fold(batch, Batch::depth_format)
    }
}
