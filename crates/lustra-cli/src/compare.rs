//! `lustra compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use lustra::{Bitmap, ImageFormat, Loader, Renderer, Scene, Settings, Severity, Viewpoint, check_output};

use crate::device::Device;
use crate::loading::{Loading, Showing, model_failed};
use crate::progress::{STEPS, bar};
use crate::say::{Failure, failed, misused, note, print, say};
use crate::settings::{SettingsFlags, idle_flags};
use crate::values;

const PICTURE_EXTENSIONS: [&str; 13] =
    ["png", "apng", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "gif", "ktx2", "dds", "avif"];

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
    look: SettingsFlags,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    loading: Loading,
}

enum Side {
    Picture(Bitmap),
    Model(Box<Scene>),
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { a, b, threshold, heat_map, look, .. } = arguments;
    look.settings(Settings::new()).map(drop)?;
    heat_map.as_deref().map_or(Ok(()), check_heat_map)?;
    arguments.device.limit_threads()?;
    let loader = arguments.showing.choice().loader(arguments.loading.loader()?);
    let mut sides = [(a, read(a, &loader, arguments)?), (b, read(b, &loader, arguments)?)];
    let frame = |scene: &Scene| (scene.up(), scene.metres_per_unit().unwrap_or(1.0));
    if let [(_, Side::Model(first)), (_, Side::Model(second))] = &mut sides
        && frame(first) != frame(second)
    {
        first.standardize();
        second.standardize();
    }
    let settings = look.settings(
        sides
            .iter()
            .find_map(|(_, side)| side.size())
            .map_or_else(Settings::new, |[width, height]| Settings::new().size(width, height)),
    )?;
    let environment = settings.get_environment();
    let named = [a.as_path(), b].into_iter().chain(environment.path());
    let mut inputs: Vec<PathBuf> = named.filter_map(|path| path.canonicalize().ok()).collect();
    inputs.extend(sides.iter().filter_map(|(_, side)| side.scene()).flat_map(|scene| scene.files().to_vec()));
    heat_map.iter().try_for_each(|path| check_output(path, &inputs)).map_err(failed)?;

    let models = sides[0].1.scene().zip(sides[1].1.scene());
    let materials = models
        .map(|(first, second)| first.material_differences(second))
        .transpose()
        .map_err(failed)?
        .unwrap_or_default();
    let pictures = pictures(sides, settings, arguments)?;
    let [size, other] = [0, 1].map(|side| pictures[side].size());
    let difference = pictures[0].compare(&pictures[1]).map_err(|_| {
        failed(format!(
            "{} is {}x{} pixels, but {} is {}x{}",
            a.display(),
            size[0],
            size[1],
            b.display(),
            other[0],
            other[1]
        ))
    })?;
    heat_map.iter().try_for_each(|path| difference.save_heat_map(path)).map_err(failed)?;
    let mean = difference.mean();
    if arguments.json {
        print(&difference.with_materials(materials).to_json(a, b, *threshold))?;
    } else {
        print(&format!("{mean:.6}\n"))?;
        materials.iter().for_each(note);
    }
    if mean <= *threshold {
        return Ok(());
    }
    if *threshold > 0.0 {
        note(format!("{} and {} differ by more than {threshold}", a.display(), b.display()));
    }
    Err(Failure::Difference)
}

fn check_heat_map(path: &Path) -> Result<(), Failure> {
    let wrong = || misused(format!("--heat-map {}: the name must end in .png, .jpg, .webp or .exr", path.display()));
    ImageFormat::from_path(path).ok_or_else(wrong)?;
    check_output(path, &[]).map_err(failed)
}

impl Side {
    fn scene(&self) -> Option<&Scene> {
        if let Self::Model(scene) = self { Some(scene) } else { None }
    }

    fn size(&self) -> Option<[u32; 2]> {
        if let Self::Picture(bitmap) = self { Some(bitmap.size()) } else { None }
    }
}

fn read(path: &Path, loader: &Loader, arguments: &Arguments) -> Result<Side, Failure> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["exr", "hdr"].contains(&extension.as_str()) {
        return Err(failed(format!("{}: compare takes pictures as they are displayed, not radiance", path.display())));
    }
    if PICTURE_EXTENSIONS.contains(&extension.as_str()) {
        return loader.load_bitmap(path).map(Side::Picture).map_err(failed);
    }
    let (mut scene, choice) =
        (loader.load(path).map_err(|error| model_failed(path, &error))?, arguments.showing.choice());
    arguments.loading.announce(path, scene.diagnostics())?;
    let idle = choice.apply(&mut scene).and_then(|()| scene.bounds()).and_then(|_| choice.idle_edits(&scene, false));
    arguments.loading.announce(path, &idle.map_err(|error| model_failed(path, &error))?)?;
    Ok(Side::Model(Box::new(scene)))
}

/// Draws the sides that are models. Two share a camera that fits both; one is drawn as `render` would draw it.
fn pictures(
    sides: [(&PathBuf, Side); 2],
    mut settings: Settings,
    arguments: &Arguments,
) -> Result<Vec<Bitmap>, Failure> {
    let (Arguments { device, loading, .. }, mut renderer) = (arguments, None);
    let scenes: Vec<&Scene> = sides.iter().filter_map(|(_, side)| side.scene()).collect();
    if !scenes.is_empty() {
        idle_flags(&settings).chain(device.idle_flag()).for_each(|flag| say(Severity::Warning, flag));
        if scenes.len() == 2 {
            settings = Viewpoint::fitting(&scenes, &settings).map_err(failed)?.apply(&settings);
        }
        let builder = device.builder().expecting(&settings, scenes.len(), 1);
        builder.reason().filter(|_| loading.verbose).into_iter().for_each(note);
        renderer = Some(builder.build().map_err(failed)?);
    }
    let draw = |renderer: &mut Renderer, path: &Path, scene: &Scene| {
        let bar = (settings.get_path_trace() > 0).then(|| bar(STEPS, "{percent:>3}%"));
        let progress = |share: f32| bar.iter().for_each(|bar| bar.set_position((share * STEPS as f32) as u64));
        let image = renderer.render_with_progress(scene, &settings, progress);
        drop(bar);
        let image = image.map_err(|error| model_failed(path, &error))?;
        loading.announce(path, &[renderer.diagnostics(), image.diagnostics()].concat()).map(|()| Bitmap::from(&image))
    };
    let picture = |(path, side): (&PathBuf, Side)| match (side, &mut renderer) {
        (Side::Picture(bitmap), _) => Ok(bitmap),
        (Side::Model(scene), Some(renderer)) => draw(renderer, path, &scene),
        (Side::Model(_), None) => unreachable!("a renderer is opened for any model"),
    };
    sides.into_iter().map(picture).collect()
}
