//! What lies under each pixel, as numbers. The CPU finds it, so it is the same whatever draws the colours.

use std::fmt;

use glam::{Mat3, UVec2, Vec3, Vec4};
use lustra_cpu::{FirstSurface, FirstSurfaces, Search};
use lustra_formats::encode;
use lustra_scene::{Batch, BatchSource, Topology, srgb_decode, srgb_encode};
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::warp::Warp;
use crate::{Aov, Environment, Error, ErrorKind, Named, Scene, Settings, Shading, coverage};

/// The nearest visible surface under the centre of each pixel, top row first, from
/// [`Renderer::channels`](crate::Renderer::channels). Where there is none, every number is 0.
///
/// Glass counts, and so does a blended surface unless its alpha is under 0.02, but see [`Settings::see_through_glass`].
#[derive(Clone)]
pub struct Channels {
    size: [u32; 2],
    surfaces: FirstSurfaces,
    /// For each instance of each batch, the ids of its object, of its material and its own.
    ids: Vec<Vec<[u32; 3]>>,
    /// For normals.
    view_from_world: Mat3,
    coverage: Option<Vec<f32>>,
    shadow: Option<Vec<f32>>,
}

const NOT_ASKED_FOR: &str = "coverage and the shadow are found only if channels_for is asked for them";

/// A kind of file for one of [`Channels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ChannelFormat {
    /// 32-bit floats: one channel for depth, and RGBA for the rest.
    Exr,
    /// A NumPy array of 32-bit floats, for depth alone.
    Npy,
    /// 16 bits for depth in thousandths, for ids, and for ½ + ½·normal; 8 bits for the rest.
    Png,
}

impl Named for ChannelFormat {
    const NAMES: &[(&str, Self)] = &[("exr", Self::Exr), ("npy", Self::Npy), ("png", Self::Png)];
}

impl fmt::Debug for Channels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Channels({}x{})", self.size[0], self.size[1])
    }
}

impl Channels {
    /// Gives what finds them, on any thread.
    pub(crate) fn search(
        cpu: &mut lustra_cpu::Renderer,
        scene: &Scene,
        settings: &Settings,
        aovs: &[Aov],
    ) -> Result<impl FnOnce() -> Result<Self, Error> + Send + use<>, Error> {
        let plain =
            settings.clone().shading(Shading::Physical).environment(Environment::none()).lights(Vec::new()).clay(false);
        let (plan, size) = (Plan::new(scene, &plain, settings.size)?, settings.size);
        let reads_materials = aovs.iter().any(|aov| aov.reads_materials());
        let (stage, objects) = (plan.frame.stage.clone(), scene.objects().ids);
        let view_from_world = Mat3::from_mat4(plan.frame.view.world_from_view).transpose();
        let coverage =
            aovs.contains(&Aov::Coverage).then(|| coverage::coverage(cpu, &plan, scene, settings)).transpose()?;
        let shadow = aovs.contains(&Aov::Shadow).then(|| coverage::shadow(cpu, scene, settings)).transpose()?;
        let find =
            first_surfaces(cpu, plan, scene, Search { reads_materials, passes_glass: settings.see_through_glass })?;
        Ok(move || {
            let ids = |BatchSource { material, instances }: &BatchSource| {
                instances.iter().map(|own| [objects[own.node as usize], *material as u32 + 1, own.id]).collect()
            };
            Ok(Self {
                size,
                view_from_world,
                coverage,
                shadow,
                surfaces: find(),
                ids: stage.sources.iter().map(ids).collect(),
            })
        })
    }

    fn each<T: Default>(&self, value: impl Fn(&FirstSurface, [u32; 3]) -> T) -> Vec<T> {
        self.surfaces
            .map(|it| it.map_or_else(T::default, |it| value(it, self.ids[it.batch as usize][it.instance as usize])))
    }

    /// Pixels across and down.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether no pixel has a surface.
    pub fn is_blank(&self) -> bool {
        self.surfaces.is_blank()
    }

    /// In the model's units along the view axis, or through a fisheye or a panorama along the ray.
    pub fn depth(&self) -> Vec<f32> {
        self.each(|it, _| it.depth)
    }

    /// Unit vectors in the file's own coordinates, after any normal map, and reversed on a back face.
    pub fn normal(&self) -> Vec<[f32; 3]> {
        self.each(|it, _| it.normal.into())
    }

    /// The same in the camera's space: +X is right, +Y up, and +Z towards the camera.
    pub fn camera_normal(&self) -> Vec<[f32; 3]> {
        self.each(|it, _| (self.view_from_world * it.normal).normalize_or_zero().into())
    }

    /// Whether there is a surface.
    pub fn mask(&self) -> Vec<bool> {
        self.each(|_, _| true)
    }

    /// The share of each pixel that shows the model, or what [`Settings::coverage_of`] names: an anti-aliased mask. `None`
    /// unless it was [asked for](crate::Renderer::channels_for).
    pub fn coverage(&self) -> Option<&[f32]> {
        self.coverage.as_deref()
    }

    /// The share of its light that the floor loses, behind the model too, whether or not the settings show a floor. `None`
    /// unless it was [asked for](crate::Renderer::channels_for).
    pub fn shadow(&self) -> Option<Vec<f32>> {
        self.shadow.as_ref().map(|alphas| alphas.iter().map(|alpha| 1.0 - srgb_decode(1.0 - alpha)).collect())
    }

    /// The channels that an EXR file's layer has of `aov`, with their names.
    pub(crate) fn planes(&self, aov: Aov) -> Result<Vec<(String, Vec<f32>)>, Error> {
        let name = |part: char| format!("{}.{part}", aov.name().replace('-', "_"));
        let one = |numbers: Vec<f32>| vec![(name(if aov == Aov::Depth { 'Z' } else { 'Y' }), numbers)];
        let ids = |ids: Vec<u32>| one(ids.into_iter().map(|id| id as f32).collect());
        let three = |parts: &str, all: Vec<[f32; 3]>| {
            parts.chars().enumerate().map(|(at, part)| (name(part), all.iter().map(|it| it[at]).collect())).collect()
        };
        Ok(match aov {
            Aov::Depth => one(self.depth()),
            Aov::Normal => three("XYZ", self.normal()),
            Aov::CameraNormal => three("XYZ", self.camera_normal()),
            Aov::BaseColor => three("RGB", self.base_color()),
            Aov::Roughness => one(self.roughness()),
            Aov::Metallic => one(self.metallic()),
            Aov::ObjectId => ids(self.object_id()),
            Aov::MaterialId => ids(self.material_id()),
            Aov::InstanceId => ids(self.instance_id()),
            Aov::Mask => one(self.each(|_, _| 1.0)),
            Aov::Coverage => one(self.coverage.clone().ok_or_else(|| Error::invalid(NOT_ASKED_FOR))?),
            Aov::Shadow => one(self.shadow().ok_or_else(|| Error::invalid(NOT_ASKED_FOR))?),
            Aov::Color | Aov::Boxes => return Err(Error::invalid(format!("the {} channel is no layer", aov.name()))),
        })
    }

    /// The [id](crate::Placement::id) of one of [`Scene::placements`].
    pub fn instance_id(&self) -> Vec<u32> {
        self.each(|_, [.., instance]| instance)
    }

    /// Linear.
    pub fn base_color(&self) -> Vec<[f32; 3]> {
        self.each(|it, _| it.base_color.into())
    }

    /// Perceptual roughness, as authored.
    pub fn roughness(&self) -> Vec<f32> {
        self.each(|it, _| it.roughness)
    }

    /// Metalness: as authored, or what stands for an authored specular colour.
    pub fn metallic(&self) -> Vec<f32> {
        self.each(|it, _| it.metallic)
    }

    /// One more than the place in [`Scene::object_names`].
    pub fn object_id(&self) -> Vec<u32> {
        self.each(|_, [object, ..]| object)
    }

    /// One more than the place in [`Scene::materials`].
    pub fn material_id(&self) -> Vec<u32> {
        self.each(|_, [_, material, _]| material)
    }

    /// The bytes of a file of one channel, as `lustra render --channel` writes it.
    pub fn encode(&self, aov: Aov, format: ChannelFormat) -> Result<Vec<u8>, Error> {
        let value = |it: &FirstSurface, [object, material, instance]: [u32; 3]| match aov {
            Aov::CameraNormal => (self.view_from_world * it.normal).normalize_or_zero(),
            Aov::InstanceId => Vec3::splat(instance as f32),
            Aov::Mask => Vec3::ONE,
            Aov::Normal => it.normal,
            Aov::Roughness => Vec3::splat(it.roughness),
            Aov::Metallic => Vec3::splat(it.metallic),
            Aov::ObjectId => Vec3::splat(object as f32),
            Aov::MaterialId => Vec3::splat(material as f32),
            _ => it.base_color,
        };
        let pixels = |stored: fn(Vec3) -> Vec3| self.each(|it, ids| stored(value(it, ids)).extend(1.0)).into_iter();
        let bytes = |pixel: Vec4| (pixel * 255.0).round().to_array().map(|level| level as u8);
        let words = |pixel: Vec4| (pixel * 65535.0).round().to_array().map(|level| level as u16);
        let png16 = |numbers: Result<Vec<u16>, String>| encode::png16(self.size, &numbers?);
        let id = |pixel: Vec4| {
            u16::try_from(pixel.x as u32)
                .map_err(|_| "16 bits number 65535 ids at most; an EXR file holds more instances".to_owned())
        };
        let file = match (aov, format) {
            (Aov::Color, _) => Err("the colours are in an Image".to_owned()),
            (Aov::Boxes, _) => Err("the boxes are JSON, from boxes_to_json".to_owned()),
            (Aov::Depth, ChannelFormat::Exr) => encode::grey_exr(self.size, &self.depth()),
            (Aov::Depth, ChannelFormat::Npy) => Ok(encode::npy(self.size, &self.depth())),
            (Aov::Depth, ChannelFormat::Png) => png16(self.depth().into_iter().map(thousandths).collect()),
            (_, ChannelFormat::Npy) => Err("an .npy file takes the depth channel alone".to_owned()),
            (Aov::Coverage, ChannelFormat::Exr) => encode::grey_exr(self.size, &self.planes(aov)?[0].1),
            (Aov::Coverage, _) => encode::grey_png(
                self.size,
                &self.planes(aov)?[0].1.iter().map(|it| (it * 255.0).round() as u8).collect::<Vec<_>>(),
            ),
            // Black, with the alpha that each kind of file is blended by.
            (Aov::Shadow, ChannelFormat::Exr) => encode::exr(
                self.size,
                &self.planes(aov)?[0].1.iter().map(|&it| [0.0, 0.0, 0.0, it]).collect::<Vec<_>>(),
            ),
            (Aov::Shadow, _) => {
                let alphas = self.shadow.as_ref().ok_or_else(|| Error::invalid(NOT_ASKED_FOR))?;
                encode::png(self.size, &alphas.iter().map(|&it| bytes(Vec4::W * it)).collect::<Vec<_>>())
            }
            (_, ChannelFormat::Exr) => encode::exr(self.size, &pixels(|it| it).map(Vec4::into).collect::<Vec<_>>()),
            (Aov::ObjectId | Aov::MaterialId | Aov::InstanceId, _) => png16(pixels(|it| it).map(id).collect()),
            (Aov::Mask, _) => encode::grey_png(self.size, &self.each(|_, _| u8::MAX)),
            (Aov::Normal | Aov::CameraNormal, _) => png16(Ok(pixels(|it| 0.5 * it + 0.5).flat_map(words).collect())),
            (Aov::BaseColor, _) => {
                encode::png(self.size, &pixels(|it| it.map(srgb_encode)).map(bytes).collect::<Vec<_>>())
            }
            _ => encode::png(self.size, &pixels(|it| it).map(bytes).collect::<Vec<_>>()),
        };
        file.map_err(|cause| Error::new(ErrorKind::Output, cause))
    }
}

/// Millimetres, if the model is in metres. Only where there is no surface is it 0.
fn thousandths(depth: f32) -> Result<u16, String> {
    let level = if depth > 0.0 { (1e3 * f64::from(depth)).round().max(1.0) } else { 0.0 };
    let too_deep =
        || format!("a depth of {depth} does not fit a 16-bit PNG, which ends at 65.535; use --depth-format exr or npy");
    (level <= u16::MAX.into()).then_some(level as u16).ok_or_else(too_deep)
}

/// Gives what finds those of `plan`, on any thread.
pub(crate) fn first_surfaces(
    cpu: &mut lustra_cpu::Renderer,
    plan: Plan,
    scene: &Scene,
    search: Search,
) -> Result<Box<dyn FnOnce() -> FirstSurfaces + Send>, Error> {
    let Some(warp) = &plan.warp else {
        return Ok(Box::new(cpu.first_surfaces(plan.frame, search).map_err(Error::cpu)?));
    };
    let found = through_lens(cpu, &plan, warp, scene, search)?;
    Ok(Box::new(|| FirstSurfaces::Described(found)))
}

fn through_lens(
    cpu: &mut lustra_cpu::Renderer,
    plan: &Plan,
    warp: &Warp,
    scene: &Scene,
    search: Search,
) -> Result<Vec<Option<FirstSurface>>, Error> {
    let (batches, width) = (&plan.frame.stage.batches, plan.frame.view.size.x);
    let mut found =
        cpu.first_surfaces_along(&plan.frame, &|place| warp.direction(place), search).map_err(Error::cpu)?;
    // Rays miss points and lines, so those come from the nearest pixel of a pinhole picture.
    let is_stroke = |batch: &Batch| batch.geometry.topology != Topology::Triangles;
    let faces = if batches.iter().any(is_stroke) { warp.faces(1.0) } else { return Ok(found) };
    let pictures = plan
        .frames_of(&faces, scene)?
        .into_iter()
        .map(|frame| cpu.first_surfaces(frame, search).map(|find| find().map(|it| it.copied())));
    let pictures = pictures.collect::<Result<Vec<_>, _>>().map_err(Error::cpu)?;
    for (index, nearest) in (0..).zip(&mut found) {
        let direction = warp.direction(UVec2::new(index % width, index / width).as_vec2() + 0.5);
        let Some((face, at, depth_in_face)) = direction.and_then(|it| warp.locate(&faces, it)) else { continue };
        let seen = pictures[face][at.y as usize * faces[face].size.x as usize + at.x as usize];
        let stroke = seen.filter(|it| is_stroke(&batches[it.batch as usize]));
        *nearest = stroke.map(|it| FirstSurface { depth: it.depth / depth_in_face, ..it }).or(*nearest);
    }
    Ok(found)
}
