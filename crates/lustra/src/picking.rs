//! Finding what lies under a pixel.

use glam::{DVec3, UVec2, Vec2, Vec3, Vec4};
use lustra_scene::{AlphaMode, Batch, Bounds, Channel, Instance, Slot, Texture, Topology, Wrap};

use crate::error::require;
use crate::plan::view_of;
use crate::{Error, MaterialId, Scene, Settings};

/// A blended surface with less alpha than this is all but invisible, and is passed through.
const FAINTEST: f32 = 0.02;

/// A half-line in the file's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
}

impl Ray {
    /// The ray from `origin` along `direction`, which may have any length but 0.
    pub fn new(origin: [f64; 3], direction: [f64; 3]) -> Result<Self, Error> {
        let ray = Self { origin: origin.into(), direction: DVec3::from(direction).normalize() };
        require(ray.origin.is_finite() && ray.direction.is_finite(), "a ray must be finite, and have a direction")?;
        Ok(ray)
    }

    /// Where it starts.
    pub fn origin(&self) -> [f64; 3] {
        self.origin.into()
    }

    /// Its direction, of length 1.
    pub fn direction(&self) -> [f64; 3] {
        self.direction.into()
    }
}

/// Where a [`Ray`] meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    position: DVec3,
    material: MaterialId,
}

impl Hit {
    /// In the file's own coordinates.
    pub fn position(&self) -> [f64; 3] {
        self.position.into()
    }

    /// The surface's material, in the chosen variant.
    pub fn material(&self) -> MaterialId {
        self.material
    }
}

/// Picking.
impl Scene {
    /// The ray that a picture with `settings` looks along at `pixel`, which counts from its top left corner; the
    /// middle of the first pixel is (0.5, 0.5). The ray starts at the eye, or in a parallel view level with it.
    pub fn ray(&self, settings: &Settings, pixel: [f32; 2]) -> Result<Ray, Error> {
        let view = view_of(self, settings, settings.size)?;
        let ndc = (2.0 * Vec2::from(pixel) / UVec2::from(settings.size).as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
        let start = view.unproject(ndc, 0.0).as_dvec3();
        let along = view.unproject(ndc, view.far).as_dvec3() - start;
        Ray::new((start + self.staged()?.stage.origin).into(), along.into())
    }

    /// The first triangle on `ray` that is drawn: holes in masks, and the backs of single-sided materials, are
    /// passed through. Custom shaders are not run. It tests every triangle of each mesh whose box is on the ray.
    pub fn pick(&self, ray: Ray) -> Result<Option<Hit>, Error> {
        let stage = &self.staged()?.stage;
        let (mut nearest, mut material) = (f64::INFINITY, None);
        let batches = stage.batches.iter().zip(&stage.sources);
        for (batch, source) in batches.filter(|(batch, _)| batch.geometry.topology == Topology::Triangles) {
            for instance in &batch.instances {
                let distance = first_hit(batch, instance, Ray { origin: ray.origin - stage.origin, ..ray });
                // On a tie the later one wins, as it does in the picture.
                if let Some(distance) = distance.filter(|distance| *distance <= nearest) {
                    (nearest, material) = (distance, Some(MaterialId(source.material)));
                }
            }
        }
        Ok(material.map(|material| Hit { position: ray.origin + nearest * ray.direction, material }))
    }
}

fn first_hit(batch: &Batch, instance: &Instance, ray: Ray) -> Option<f64> {
    if !crosses(ray, batch.bounds.transformed(&instance.world_from_mesh)) {
        return None;
    }
    let world_from_mesh = instance.world_from_mesh.as_daffine3();
    let handedness = world_from_mesh.matrix3.determinant().signum();
    let hit = |triangle: &[u32; 3]| {
        let corners = triangle.map(|index| index as usize);
        let [a, b, c] = corners
            .map(|index| world_from_mesh.transform_point3(Vec3::from(batch.geometry.positions[index]).as_dvec3()));
        // Möller and Trumbore 1997, "Fast, Minimum Storage Ray/Triangle Intersection".
        let (across, offset) = (ray.direction.cross(c - a), ray.origin - a);
        let (facing, upward) = ((b - a).dot(across), offset.cross(b - a));
        let [u, v, distance] =
            [offset.dot(across), ray.direction.dot(upward), (c - a).dot(upward)].map(|it| it / facing);
        let weights = DVec3::new(1.0 - u - v, u, v);
        let met = weights.cmpge(DVec3::splat(-1e-9)).all() && distance > 0.0;
        let faces = batch.material.double_sided || facing * handedness > 0.0;
        (met && faces && shows(batch, instance, corners, weights.as_vec3())).then_some(distance)
    };
    batch.geometry.indices.as_chunks().0.iter().filter_map(hit).min_by(f64::total_cmp)
}

fn crosses(ray: Ray, bounds: Bounds) -> bool {
    // The margin gives a flat box some depth, and covers the rounding of its corners.
    let margin = f64::from(1e-5 * bounds.min.abs().max(bounds.max.abs()).max_element());
    let [low, high] = [bounds.min.as_dvec3() - margin, bounds.max.as_dvec3() + margin]
        .map(|side| (side - ray.origin) / ray.direction);
    low.min(high).max_element().max(0.0) <= low.max(high).min_element()
}

fn shows(batch: &Batch, instance: &Instance, corners: [usize; 3], weights: Vec3) -> bool {
    let (material, geometry) = (&batch.material, &batch.geometry);
    let least = match material.alpha_mode {
        AlphaMode::Mask => material.factors.alpha_cutoff,
        AlphaMode::Blend => FAINTEST,
        _ => return true,
    };
    let mixed = |value: &dyn Fn(usize) -> f32| weights.dot(corners.map(value).into());
    let texel = |texture: &Texture| {
        let set = &geometry.uvs[usize::from(texture.uv_set)];
        nearest_texel(texture, [0, 1].map(|axis| mixed(&|index| set.get(index).map_or(0.0, |uv| uv[axis]))).into())
    };
    let mapped = material.textures.get(&Slot::Alpha).map_or(1.0, |texture| {
        texture.bias + texture.gain * texel(texture).dot(texture.channel.unwrap_or(Channel::R).weights())
    });
    let painted = material.textures.get(&Slot::BaseColor).map_or(1.0, |texture| texel(texture).w);
    let colored = mixed(&|index| geometry.colors.get(index).map_or(1.0, |color| color[3])) * instance.color.w;
    material.factors.alpha * mapped * painted * colored >= least
}

fn nearest_texel(texture: &Texture, uv: Vec2) -> Vec4 {
    let (image, uv) = (&texture.image, texture.transform.transform_point2(uv));
    let place = |axis: usize, side: u32| {
        let wrapped = match texture.sampler.wrap[axis] {
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            _ => uv[axis].rem_euclid(1.0),
        };
        ((wrapped * side as f32) as usize).min(side as usize - 1)
    };
    Vec4::from(image.texels[place(1, image.height) * image.width as usize + place(0, image.width)].map(f32::from))
        / 255.0
}
