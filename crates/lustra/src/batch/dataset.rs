//! `transforms.json`, in which NeRF and Gaussian-splatting tools keep the cameras of a set of pictures.
//!
//! A pose maps the camera's space, which looks along −Z with +Y up, to the model's own, and is written in rows.
//! Pixel coordinates start at the top left corner of the picture, so the centre of the first pixel is (0.5, 0.5).

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::lighting::Lighting;
use crate::{Coefficients, Colmap, Distortion, Error, Named, Scene, Settings, Viewpoint};
use lustra_formats::mark::Mark;
use lustra_formats::{Limits, read_file};
use serde_json::{Value, json};

use super::format::Encoding;
use super::job::{Job, ModelPlan, PlannedShot};
use super::recipe::changed;
use crate::Aov;
use crate::json::{SCHEMA, shortest};
use crate::provenance::{self, relative};

/// The member that holds the file's [`Mark`].
const MARK: &str = "lustra";

fn lens(viewpoint: &Viewpoint, [width, height]: [u32; 2]) -> Value {
    let lens = viewpoint.intrinsics(width, height);
    let ([fl_x, fl_y], [cx, cy], is_parallel) = (lens.focal_length(), lens.principal_point(), lens.is_orthographic());
    let (across, down) = (viewpoint.clip_from_view.x_axis.x, viewpoint.clip_from_view.y_axis.y);
    let (model, terms) = match viewpoint.distortion {
        None => (if is_parallel { "ORTHOPHOTO" } else { "PINHOLE" }, None),
        Some(Distortion::RadialTangential(terms)) => ("OPENCV", Some(terms)),
        Some(Distortion::Fisheye(terms)) => ("OPENCV_FISHEYE", Some(terms)),
        Some(Distortion::Equirectangular) => ("EQUIRECTANGULAR", None),
    };
    let mut members = json!({
        "camera_model": model, "w": width, "h": height,
        "fl_x": shortest(fl_x), "fl_y": shortest(fl_y), "cx": shortest(cx), "cy": shortest(cy),
    });
    if matches!(model, "PINHOLE" | "OPENCV") {
        members["camera_angle_x"] = shortest(2.0 * across.recip().atan()).into();
        members["camera_angle_y"] = shortest(2.0 * down.recip().atan()).into();
    }
    for Coefficients { k, p } in terms.into_iter() {
        ["k1", "k2", "k3", "k4", "p1", "p2"]
            .into_iter()
            .zip(k.into_iter().chain(p))
            .for_each(|(key, it)| members[key] = it.into());
    }
    // instant-ngp's words for the same.
    match model {
        "OPENCV_FISHEYE" => members["is_fisheye"] = true.into(),
        "EQUIRECTANGULAR" => members["latlong"] = true.into(),
        _ => {}
    }
    members
}

fn in_few_digits(value: &impl serde::Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// Those that are not the default, and that the frames do not give. An environment's file is named from `folder`.
fn recorded(settings: &Settings, folder: &Path) -> Value {
    let (default, environment) = (Settings::new(), &settings.environment);
    let is_named = environment.path().is_none() && environment.content_hash().is_none();
    let environment = if is_named { environment } else { &default.environment }.clone();
    let rest = Settings { size: default.size, camera: default.camera.clone(), environment, ..settings.clone() };
    let (mut members, precise) = (changed(&rest), in_few_digits(&rest));
    members.as_object_mut().into_iter().flatten().for_each(|(key, member)| *member = precise[key].clone());
    if !is_named {
        let way = settings.environment.path().map(|file| provenance::way(file, folder));
        members["environment"] =
            way.map_or("(from memory)".to_owned(), |way| format!("./{way}").replace("./../", "../")).into();
    }
    members
}

/// The cameras of the shots of `plan` as a COLMAP model, with no points yet.
pub fn colmap(plan: &ModelPlan, size: [u32; 2]) -> Result<Colmap, Error> {
    let (mut model, folder) = (Colmap::new(), lustra_formats::folder_of(&plan.transforms));
    for shot in &plan.shots {
        model.add_view(&relative(&shot.files[0].1, folder), &plan.viewpoints[shot.frame], size)?;
    }
    Ok(model)
}

/// What a frame says of `shot`, but for its files.
pub fn view_of(shot: &PlannedShot, plan: &ModelPlan, scene: &Scene, settings: &Settings) -> Value {
    let (viewpoint, (variant, time)) = (&plan.viewpoints[shot.frame], (scene.selection.variant, scene.selection.time));
    let (mut view, light) = (lens(viewpoint, settings.size), Lighting::of(&viewpoint.apply(settings)));
    if light != Lighting::of(settings) {
        view["light"] = in_few_digits(&light);
    }
    view["transform_matrix"] = json!(viewpoint.file_from_view.transpose().to_cols_array_2d());
    if viewpoint.near > 0.0 {
        view["znear"] = shortest(viewpoint.near).into();
    }
    plan.moments[shot.frame].time.or(time).into_iter().for_each(|time| view["time"] = shortest(time).into());
    shot.variant.or(variant).into_iter().for_each(|at| view["variant"] = scene.variants()[at].clone().into());
    view
}

/// The file at `path` that describes the shots of `plan`.
pub fn describe(path: &Path, plan: &ModelPlan, scene: &Scene, job: &Job, mark: Mark) -> Vec<u8> {
    let folder = path.parent().unwrap_or(path);
    let has_instances = job.batch.channels.contains(&Aov::InstanceId);
    let instances = |scene: &Scene| scene.placements().iter().flatten().map(|it| scene.describe(it)).collect::<Value>();
    let entry = |shot: &PlannedShot| {
        let mut entry = view_of(shot, plan, scene, &job.batch.settings);
        entry["file_path"] = relative(&shot.files[0].1, folder).into();
        for (aov, file) in shot.files.iter().filter(|(aov, _)| *aov != Aov::Color) {
            entry[format!("{}_file_path", aov.name().replace('-', "_"))] = relative(file, folder).into();
        }
        // Where the pose is the model's own, the instances at the top hold for every frame.
        if let Some(time) = plan.moments[shot.frame].time.filter(|_| has_instances) {
            entry["instances"] = instances(&scene.showing(None, Some(time)));
        }
        entry
    };
    // nerfstudio takes what is at the top in place of the frames' own, and the model from nowhere else.
    let mut lenses = plan.viewpoints.iter().map(|viewpoint| lens(viewpoint, job.size()));
    let mut file = lenses.next().unwrap_or_default();
    if lenses.any(|other| other != file) {
        file = json!({"camera_model": file["camera_model"], "w": file["w"], "h": file["h"]});
    }
    (file["schema"], file[MARK]) = (SCHEMA.into(), mark.to_string().into());
    file["settings"] = recorded(&job.batch.settings, folder);
    scene.normalized.iter().for_each(|normalized| file["normalization"] = in_few_digits(normalized));
    if has_instances {
        file["instances"] = instances(scene);
    }
    file["frames"] = plan.shots.iter().map(entry).collect();
    plan.viewpoints[0].bounds().into_iter().for_each(|corners| file["aabb"] = json!(corners));
    scene
        .selection
        .animation
        .filter(|&index| index > 0)
        .into_iter()
        .for_each(|number| file["animation"] = number.into());
    for (aov, _) in &plan.shots[0].files {
        if let Some((key, names)) = aov.names(scene) {
            file[key] = (1..).zip(names).map(|(id, name): (u32, _)| json!({"id": id, "name": name})).collect();
        } else if *aov == Aov::Depth {
            file["depth_unit_scale_factor"] =
                json!(if job.naming.format_of(*aov) == Encoding::PNG { 1e-3 } else { 1.0 });
        }
    }
    format!("{file:#}\n").into_bytes()
}

/// A `transforms.json` that an earlier run wrote.
pub struct Earlier {
    pub bytes: Vec<u8>,
    /// Lustra 0.1 wrote none.
    pub mark: Option<Mark>,
    frames: Vec<Value>,
    /// The place in `frames` of each file that it names, by the way to that from `folder`.
    files: HashMap<String, usize>,
    folder: PathBuf,
}

impl Earlier {
    /// `None` if there is no such file, or it is another program's.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = read_file(path, &Limits::default()).ok()?;
        let mut file: Value = serde_json::from_slice(&bytes).ok().filter(|file: &Value| file["schema"] == SCHEMA)?;
        let frames = std::mem::take(file["frames"].as_array_mut()?);
        let mut files = HashMap::new();
        for (index, frame) in frames.iter().enumerate() {
            let paths = frame.as_object()?.iter().filter(|(key, _)| key.ends_with("file_path"));
            files.extend(paths.filter_map(|(_, path)| Some((path.as_str()?.to_owned(), index))));
        }
        let mark = file[MARK].as_str().and_then(|text| Mark::within(text.as_bytes()));
        Some(Self { bytes, mark, frames, files, folder: path.parent()?.to_owned() })
    }

    /// The frame that names `file`.
    pub fn frame_of(&self, file: &Path) -> Option<&Value> {
        self.files.get(&relative(file, &self.folder)).map(|&index| &self.frames[index])
    }

    /// How many files it names.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }
}

/// Whether the frame `old` is of the view `new`. Lustra 0.1 recorded a time and a variant only if they were the shot's own.
pub fn is_same_view(old: &Value, new: &Value, [has_own_time, has_own_variant]: [bool; 2]) -> bool {
    fn is_near(old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_near(a, b))
            }
            _ => {
                old == new
                    || old.as_f64().zip(new.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 + 1e-5 * a.abs())
            }
        }
    }
    let is_same_model = old["camera_model"] == new["camera_model"]
        || (old["camera_model"] == "ORTHOGRAPHIC" && new["camera_model"] == "ORTHOPHOTO");
    let moments = [("time", has_own_time), ("variant", has_own_variant)];
    let recorded = moments.into_iter().filter(|(key, is_own)| *is_own || !old[key].is_null()).map(|(key, _)| key);
    let mut keys = ["transform_matrix", "w", "h", "fl_x", "fl_y", "cx", "cy"].into_iter().chain(recorded);
    is_same_model && keys.all(|key| is_near(&old[key], &new[key]))
}
