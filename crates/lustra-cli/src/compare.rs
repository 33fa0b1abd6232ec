//! `lustra compare`.

mod flip;

use std::path::{Path, PathBuf};

use clap::Args;
use glam::{Vec3, Vec4};
use lustra::internal;
use lustra::{ImageFormat, Loader, Scene, Severity};
use lustra_formats::{decode_image, encode, read_file};
use lustra_scene::Image;
use serde_json::json;

use crate::device::Device;
use crate::inspect::json::{SCHEMA, line, shortest};
use crate::loading::{Loading, Showing, model_failed};
use crate::look::Look;
use crate::say::{failed, misused, note, print, say};
use crate::{Failure, outputs, progress, values};

const PICTURE_EXTENSIONS: [&str; 11] =
    ["png", "apng", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "gif", "ktx2"];
/// The display value behind what is transparent. Both dark and light things stand out from it.
const BACKDROP: f32 = 0.5;
/// The heat map's sRGB colours, from no error to the greatest in even steps.
const HEAT: [[f32; 3]; 5] =
    [[0.0, 0.0, 0.0], [70.0, 20.0, 130.0], [200.0, 50.0, 90.0], [255.0, 150.0, 30.0], [255.0, 255.0, 210.0]];

#[derive(Args)]
pub struct Arguments {
    /// A picture or a model
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Exit with 3 if the mean FLIP error, from 0 to 1, is above this
    #[arg(long, value_name = "ERROR", default_value = "0", value_parser = values::amount, allow_hyphen_values = true)]
    threshold: f32,
    /// Write the error of each pixel: a .png, .jpg or .webp in colours, or an .exr of the numbers
    #[arg(short = 'o', long, value_name = "FILE")]
    heat_map: Option<PathBuf>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    loading: Loading,
}

enum Side {
    Picture(Image),
    Model(Box<Scene>),
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { a, b, threshold, heat_map, look, .. } = arguments;
    look.conflict().map_or(Ok(()), |conflict| Err(misused(conflict)))?;
    let heat_map = heat_map.as_deref().map(|path| heat_map_format(path).map(|format| (path, format))).transpose()?;
    arguments.device.limit_threads()?;
    let loader = arguments.loading.loader()?;
    let sides = [(a, read(a, &loader, arguments)?), (b, read(b, &loader, arguments)?)];
    let mut inputs: Vec<PathBuf> =
        [a, b].iter().filter_map(|path| path.canonicalize().ok()).chain(look.file()).collect();
    inputs.extend(sides.iter().filter_map(|(_, side)| side.scene()).flat_map(|scene| scene.files().to_vec()));
    heat_map.map_or(Ok(()), |(path, _)| outputs::spare_inputs(path, |file| inputs.contains(file))).map_err(failed)?;

    let pictures = pictures(sides, &loader, arguments)?;
    let [size, other] = [0, 1].map(|side| [pictures[side].width, pictures[side].height]);
    if size != other {
        let (a, b) = (a.display(), b.display());
        return Err(failed(format!("{a} is {}x{} pixels, but {b} is {}x{}", size[0], size[1], other[0], other[1])));
    }
    let errors = flip::errors(size[0] as usize, [0, 1].map(|side| on_backdrop(&pictures[side])));
    let mean = (errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64) as f32;
    if let Some((path, format)) = heat_map {
        let bytes = heat(format, size, &errors).map_err(|cause| format!("{}: {cause}", path.display()));
        bytes.and_then(|bytes| outputs::write(path, &bytes)).map_err(failed)?;
    }
    print(&match arguments.json {
        true => line(&json!({
            "schema": SCHEMA, "a": a.to_string_lossy(), "b": b.to_string_lossy(), "width": size[0], "height": size[1],
            "mean": shortest(mean), "max": shortest(errors.iter().copied().fold(0.0, f32::max)),
            "threshold": shortest(*threshold), "differs": mean > *threshold,
        })),
        false => format!("{mean:.6}\n"),
    })?;
    if mean <= *threshold {
        return Ok(());
    }
    if *threshold > 0.0 {
        note(format!("{} and {} differ by more than {threshold}", a.display(), b.display()));
    }
    Err(Failure::Difference)
}

fn heat_map_format(path: &Path) -> Result<ImageFormat, Failure> {
    let wrong = || misused(format!("--heat-map {}: the name must end in .png, .jpg, .webp or .exr", path.display()));
    let format = ImageFormat::from_path(path).ok_or_else(wrong)?;
    outputs::require_folder(path).map(|()| format).map_err(failed)
}

impl Side {
    fn scene(&self) -> Option<&Scene> {
        if let Self::Model(scene) = self { Some(scene) } else { None }
    }

    fn size(&self) -> Option<[u32; 2]> {
        if let Self::Picture(image) = self { Some([image.width, image.height]) } else { None }
    }
}

fn read(path: &Path, loader: &Loader, arguments: &Arguments) -> Result<Side, Failure> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["exr", "hdr"].contains(&extension.as_str()) {
        return Err(failed(format!("{}: compare takes pictures as they are displayed, not radiance", path.display())));
    }
    if PICTURE_EXTENSIONS.contains(&extension.as_str()) {
        let limits = arguments.loading.limits();
        let image = read_file(path, &limits).and_then(|bytes| decode_image(&path.to_string_lossy(), &bytes, &limits));
        return image.map(Side::Picture).map_err(failed);
    }
    let mut scene = loader.load(path).map_err(|error| model_failed(path, &error))?;
    arguments.loading.announce(path, scene.diagnostics())?;
    arguments.showing.apply(&mut scene).and_then(|()| scene.bounds()).map_err(|error| model_failed(path, &error))?;
    let idle = arguments.showing.idle_overrides(&scene, false).map_err(|error| model_failed(path, &error))?;
    arguments.loading.announce(path, &idle)?;
    Ok(Side::Model(Box::new(scene)))
}

/// Draws the sides that are models. Two share a camera that fits both; one is drawn as `render` would draw it.
fn pictures(sides: [(&PathBuf, Side); 2], loader: &Loader, arguments: &Arguments) -> Result<Vec<Image>, Failure> {
    let scenes: Vec<&Scene> = sides.iter().filter_map(|(_, side)| side.scene()).collect();
    let (mut studio, traces_paths) = (None, arguments.look.traces_paths());
    if !scenes.is_empty() {
        arguments
            .look
            .idle_flags()
            .chain(arguments.device.idle_flags(traces_paths))
            .for_each(|flag| say(Severity::Warning, flag));
        let [width, height] = arguments.look.size_or(sides.iter().find_map(|(_, side)| side.size()));
        let mut settings = arguments.look.settings(loader).map_err(failed)?.size(width, height);
        if scenes.len() == 2 {
            settings = internal::viewpoint_of_all(&settings, &scenes).map_err(failed)?.apply(&settings);
        }
        let choice = arguments.device.choose(arguments.look.work([width, height], scenes.len(), 1));
        choice.reason().filter(|_| arguments.loading.verbose).into_iter().for_each(note);
        studio = Some((arguments.device.builder(choice).build().map_err(failed)?, settings));
    }
    let picture = |(path, side): (&PathBuf, Side)| match (side, &mut studio) {
        (Side::Picture(image), _) => Ok(image),
        (Side::Model(scene), Some((renderer, settings))) => {
            let image = progress::render(renderer, &scene, settings, path, traces_paths)
                .map_err(|error| model_failed(path, &error))?;
            arguments.loading.announce(path, &crate::render::shortfalls(renderer, &image))?;
            Ok(Image { name: String::new(), width: image.width(), height: image.height(), texels: image.to_srgb8() })
        }
        (Side::Model(_), None) => unreachable!("a renderer is opened for any model"),
    };
    sides.into_iter().map(picture).collect()
}

fn on_backdrop(image: &Image) -> Vec<Vec3> {
    let opaque = |pixel: Vec4| Vec3::splat(BACKDROP).lerp(pixel.truncate(), pixel.w);
    image.texels.iter().map(|texel| opaque(Vec4::from(texel.map(f32::from)) / 255.0)).collect()
}

fn heat(format: ImageFormat, size: [u32; 2], errors: &[f32]) -> Result<Vec<u8>, String> {
    let color = |error: &f32| {
        let place = error.clamp(0.0, 0.9999) * (HEAT.len() - 1) as f32;
        let color = Vec3::from(HEAT[place as usize]).lerp(HEAT[place as usize + 1].into(), place.fract());
        color.round().extend(255.0).to_array().map(|level| level as u8)
    };
    let colors = || errors.iter().map(color).collect::<Vec<_>>();
    match format {
        ImageFormat::Exr => encode::exr(size, &errors.iter().map(|&it| [it, it, it, 1.0]).collect::<Vec<_>>()),
        ImageFormat::Jpeg => encode::jpeg(size, &colors()),
        ImageFormat::WebP => encode::webp(size, &colors()),
        _ => encode::png(size, &colors()),
    }
}
