//! One view's channels, as arrays or as files.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use lustra::{
    Aov, Bitmap, ChannelFormat, Channels, ImageEncoding, ImageFormat, Named, Pending, Renderer, Scene, Settings,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Input, Output, image};
use crate::errors::Raise;
use crate::{camera, work};

/// The colours before the display transform, which is no [`Aov`] of its own.
const LINEAR: &str = "linear";

enum Colors {
    Radiance(lustra::Image),
    Bytes(Bitmap),
}

#[pyclass(frozen)]
pub struct Image(Arc<Colors>);

#[pymethods]
impl Image {
    #[staticmethod]
    fn of_bytes(pixels: Input<u8>) -> PyResult<Self> {
        let (width, height, pixels) = image(&pixels)?;
        Ok(Self(Colors::Bytes(Bitmap::new(width, height, pixels).raise()?).into()))
    }

    fn save(&self, py: Python, path: PathBuf, bit_depth: u8, quality: Option<u8>) -> PyResult<()> {
        let encoding = quality.into_iter().fold(ImageEncoding::new().bit_depth(bit_depth), ImageEncoding::quality);
        let colors = self.0.clone();
        work::run(py, move || match &*colors {
            Colors::Radiance(image) => image.save_with(path, encoding).raise(),
            Colors::Bytes(bitmap) => bitmap.save_with(path, encoding).raise(),
        })
    }

    fn png(&self, py: Python) -> PyResult<Vec<u8>> {
        let colors = self.0.clone();
        work::run(py, move || match &*colors {
            Colors::Radiance(image) => image.encode(ImageFormat::Png).raise(),
            Colors::Bytes(bitmap) => bitmap.encode(ImageFormat::Png).raise(),
        })
    }
}

/// The environment's rotation and intensity, and the sun's direction and intensity.
type Light = (f32, f32, Option<[f32; 3]>, Option<f32>);

#[pyclass(frozen, get_all)]
pub struct Drawn {
    arrays: Py<PyDict>,
    files: Py<PyDict>,
    image: Option<Py<Image>>,
    camera: camera::Fields,
    time: Option<f32>,
    variant: Option<String>,
    light: Light,
    labels: Option<String>,
    warnings: Vec<String>,
}

/// The channels that are asked for, each with the extension of its file if it is to be one.
pub struct Request(Vec<(String, Aov, Option<String>)>);

pub type Finish = Box<dyn FnOnce() -> Result<View, lustra::Error> + Send>;

/// A [`Drawn`] that needs no GIL.
pub struct View {
    arrays: Vec<(String, Output)>,
    files: Vec<(String, Vec<u8>)>,
    image: Option<lustra::Image>,
    pub camera: camera::Fields,
    moment: (Option<f32>, Option<String>),
    light: Light,
    labels: Option<String>,
    pub warnings: Vec<String>,
}

impl Request {
    pub fn new(names: Vec<String>, mut formats: HashMap<String, String>) -> PyResult<Self> {
        let known = || Aov::NAMES.iter().map(|(name, _)| name.replace('-', "_")).collect::<Vec<_>>().join(", ");
        let channel = |name: String| {
            let aov = if name == LINEAR { Ok(Aov::Color) } else { Aov::from_name(&name.replace('_', "-")) };
            let unknown =
                |_| PyValueError::new_err(format!("there is no channel {name:?}; there are {}, {LINEAR}", known()));
            let (aov, format) = (aov.map_err(unknown)?, formats.remove(&name));
            Ok((name, aov, format))
        };
        names.into_iter().map(channel).collect::<PyResult<_>>().map(Self)
    }

    /// Starts it, and gives what finishes it on any thread.
    pub fn submit(
        self,
        renderer: &mut Renderer,
        scene: Arc<Scene>,
        settings: Settings,
    ) -> Result<Finish, lustra::Error> {
        let (colors, aovs): (Vec<_>, Vec<_>) =
            self.0.iter().map(|(_, aov, _)| *aov).partition(|aov| *aov == Aov::Color);
        let image = (!colors.is_empty()).then(|| renderer.submit(&scene, &settings)).transpose()?;
        let mut said = image.as_ref().map(|_| renderer.diagnostics()).unwrap_or_default();
        let channels = (!aovs.is_empty()).then(|| renderer.submit_channels(&scene, &settings, &aovs)).transpose()?;
        Ok(Box::new(move || {
            let (channels, image) = (channels.map(Pending::wait).transpose()?, image.map(Pending::wait).transpose()?);
            said.extend(image.iter().flat_map(lustra::Image::diagnostics));
            let said = said.iter().filter(|it| it.severity() > lustra::Severity::Note);
            self.view(&scene, &settings, image, channels, said.map(|it| format!("{it} [{}]", it.code())).collect())
        }))
    }

    fn view(
        self,
        scene: &Scene,
        settings: &Settings,
        image: Option<lustra::Image>,
        channels: Option<Channels>,
        warnings: Vec<String>,
    ) -> Result<View, lustra::Error> {
        let (mut arrays, mut files, mut labels) = (Vec::new(), Vec::new(), None);
        let [width, height] = settings.get_size().map(|side| side as usize);
        for (name, aov, format) in self.0 {
            match (aov, &image, &channels, format) {
                (Aov::Color, Some(image), _, Some(extension)) => {
                    let format = ImageFormat::from_path(format!("picture.{extension}")).unwrap_or(ImageFormat::Png);
                    files.push((name, image.encode(format)?));
                }
                (Aov::Color, Some(image), ..) => {
                    let array = match name == LINEAR {
                        true => Output::new(image.to_linear().into_flattened(), &[height, width, 4]),
                        false => Output::new(image.to_srgb8().into_flattened(), &[height, width, 4]),
                    };
                    arrays.push((name, array));
                }
                (Aov::Boxes, _, Some(channels), Some(_)) => files.push((name, channels.boxes_to_json(scene)?.into())),
                (Aov::Boxes, _, Some(channels), None) => labels = Some(channels.boxes_to_json(scene)?),
                (_, _, Some(channels), Some(extension)) => {
                    files.push((name, channels.encode(aov, ChannelFormat::from_name(&extension)?)?))
                }
                (_, _, channels, _) => {
                    arrays.extend(channels.as_ref().and_then(|it| array(it, aov)).map(|it| (name, it)))
                }
            }
        }
        Ok(View {
            arrays,
            files,
            image,
            camera: camera::fields(&lustra::Viewpoint::of(scene, settings)?, settings.get_size()),
            moment: (scene.time(), scene.variant().map(str::to_owned)),
            light: (
                settings.get_environment_rotation(),
                settings.get_environment_intensity(),
                settings.get_sun(),
                settings.get_sun_intensity(),
            ),
            labels,
            warnings,
        })
    }
}

fn array(channels: &Channels, aov: Aov) -> Option<Output> {
    let [width, height] = channels.size().map(|side| side as usize);
    let (plane, vectors) =
        ([height, width], |all: Vec<[f32; 3]>| Output::new(all.into_flattened(), &[height, width, 3]));
    Some(match aov {
        Aov::Depth => Output::new(channels.depth(), &plane),
        Aov::Normal => vectors(channels.normal()),
        Aov::CameraNormal => vectors(channels.camera_normal()),
        Aov::BaseColor => vectors(channels.base_color()),
        Aov::Roughness => Output::new(channels.roughness(), &plane),
        Aov::Metallic => Output::new(channels.metallic(), &plane),
        Aov::Mask => Output::new(channels.mask(), &plane),
        Aov::ObjectId => Output::new(channels.object_id(), &plane),
        Aov::InstanceId => Output::new(channels.instance_id(), &plane),
        Aov::MaterialId => Output::new(channels.material_id(), &plane),
        Aov::Coverage => Output::new(channels.coverage()?.to_vec(), &plane),
        Aov::Shadow => Output::new(channels.shadow()?, &plane),
        _ => return None,
    })
}

impl View {
    pub fn finish(self, py: Python) -> PyResult<Drawn> {
        let Self { camera, moment: (time, variant), light, labels, warnings, .. } = self;
        let (arrays, files) = (PyDict::new(py), PyDict::new(py));
        self.arrays.into_iter().try_for_each(|(name, array)| arrays.set_item(name, array.finish(py)?))?;
        self.files.into_iter().try_for_each(|(name, bytes)| files.set_item(name, bytes))?;
        let image = self.image.map(|image| Py::new(py, Image(Colors::Radiance(image).into()))).transpose()?;
        Ok(Drawn {
            arrays: arrays.unbind(),
            files: files.unbind(),
            image,
            camera,
            time,
            variant,
            light,
            labels,
            warnings,
        })
    }
}
