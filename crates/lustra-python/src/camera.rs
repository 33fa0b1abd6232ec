//! Cameras, as the fields of `lustra.Camera`.

use std::path::PathBuf;

use lustra::{Camera, Coefficients, Colmap, Distortion, Intrinsics, Settings, Transforms, Viewpoint};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::Raise;
use crate::scene::Scene;
use crate::work;

/// OpenCV's fx, fy, cx and cy; the rows of `world_to_camera`; the size; the model; the radial and the tangential
/// terms; the near plane.
pub type Fields = ([f64; 4], [[f64; 4]; 4], [u32; 2], String, [f64; 4], [f64; 2], f32);

fn transposed(matrix: [[f64; 4]; 4]) -> [[f64; 4]; 4] {
    std::array::from_fn(|row| matrix.map(|column| column[row]))
}

pub fn apply((lens, pose, size, model, radial, tangential, near): &Fields, settings: Settings) -> PyResult<Settings> {
    let terms = Coefficients::new(*radial, *tangential);
    let distortion = match model.as_str() {
        "pinhole" => (terms != Coefficients::default()).then_some(Distortion::RadialTangential(terms)),
        "fisheye" => Some(Distortion::Fisheye(terms)),
        "equirectangular" => Some(Distortion::Equirectangular),
        "orthographic" => None,
        _ => {
            return Err(PyValueError::new_err("a camera's model is pinhole, fisheye, equirectangular or orthographic"));
        }
    };
    let intrinsics = Intrinsics::from_opencv(lens.map(|it| it as f32)).orthographic(model == "orthographic");
    let camera = Camera::new().world_to_camera(transposed(*pose)).intrinsics(intrinsics, *size).near(*near);
    let settings = settings.size(size[0], size[1]).camera(distortion.into_iter().fold(camera, Camera::distortion));
    settings.check().map(|()| settings).raise()
}

pub fn fields(viewpoint: &Viewpoint, size: [u32; 2]) -> Fields {
    let intrinsics = viewpoint.intrinsics(size[0], size[1]);
    let (model, terms) = match viewpoint.distortion() {
        Some(Distortion::RadialTangential(terms)) => ("pinhole", terms),
        Some(Distortion::Fisheye(terms)) => ("fisheye", terms),
        Some(_) => ("equirectangular", Coefficients::default()),
        None => (if intrinsics.is_orthographic() { "orthographic" } else { "pinhole" }, Coefficients::default()),
    };
    let (lens, pose) = (intrinsics.to_opencv().map(f64::from), transposed(viewpoint.world_to_camera()));
    (lens, pose, size, model.to_owned(), terms.radial(), terms.tangential(), viewpoint.near())
}

#[pyfunction]
pub fn check_camera(camera: Fields) -> PyResult<()> {
    apply(&camera, Settings::new()).map(drop)
}

#[pyfunction]
pub fn load_cameras(py: Python, path: PathBuf) -> PyResult<Vec<Fields>> {
    work::run(py, || {
        let views = Transforms::load(path).and_then(|it| it.views(Settings::new().get_size()[0])).raise()?;
        Ok(views.iter().map(|(viewpoint, size)| fields(viewpoint, *size)).collect())
    })
}

#[pyfunction]
pub fn save_colmap(
    py: Python,
    folder: PathBuf,
    views: Vec<(String, Fields)>,
    scene: Option<PyRef<Scene>>,
) -> PyResult<()> {
    let scene = scene.map(|scene| scene.0.clone());
    work::run(py, move || {
        let (mut model, empty) = (Colmap::new(), lustra::Scene::new());
        for (name, camera) in &views {
            let viewpoint = Viewpoint::of(&empty, &apply(camera, Settings::new())?);
            viewpoint.and_then(|viewpoint| model.add_view(name, &viewpoint, camera.2)).raise()?;
        }
        model.set_points(scene.as_deref().unwrap_or(&empty)).and_then(|()| model.save(folder)).raise()
    })
}
