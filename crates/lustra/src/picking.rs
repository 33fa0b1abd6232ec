//! Finding what lies under a pixel.

use glam::{DVec3, UVec2, Vec2};
use lustra_cpu::Picker;

use crate::error::require;
use crate::plan::view_of;
use crate::scene::Staged;
use crate::{Error, MaterialId, Scene, Settings};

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

    /// The first triangle on `ray` that is drawn: holes in masks, and the backs of single-sided materials, are passed
    /// through, as in [`Channels`](crate::Channels). Custom shaders are not run. The first ray after an edit takes longer.
    pub fn pick(&self, ray: Ray) -> Result<Option<Hit>, Error> {
        let Staged { stage, picker, .. } = self.staged()?;
        // The ray starts again just outside the model, where 32 bits hold its origin.
        let to_centre = stage.bounds.center().as_dvec3() + stage.origin - ray.origin;
        let skipped = (to_centre.dot(ray.direction) - f64::from(stage.bounds.size().length())).max(0.0);
        let (start, picker) = (ray.origin + skipped * ray.direction, picker.get_or_init(|| Picker::new(stage).into()));
        let found = picker.pick(stage, (start - stage.origin).as_vec3(), ray.direction.as_vec3());
        Ok(found.map(|(distance, batch)| Hit {
            position: start + f64::from(distance) * ray.direction,
            material: MaterialId(stage.sources[batch].material),
        }))
    }
}
