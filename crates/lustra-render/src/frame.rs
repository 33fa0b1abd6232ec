//! What a back end is asked to draw, and what it gives back.

use std::sync::Arc;

use glam::{Mat3, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use lustra_material::model::{equirect_place, sky_color, unit_or};
use lustra_material::{Quantity, Shading};
use lustra_scene::{PlacedLight, Stage};

use crate::environment::{Environment, sample_equirect};
use crate::{Ground, View};

/// The samples that a pixel takes at once: the one multisample count that every device has.
pub const MULTISAMPLES: u32 = 4;
/// Just under the largest 16-bit float, which is all that a GPU keeps.
pub const MAX_RADIANCE: f32 = 65000.0;
/// The most exposed light that is drawn. Far less turns all that it reaches white, and far more overflows to black.
pub const MAX_LIGHT: f32 = 1e12;
/// Surfaces whose depths differ by less than this share lie in one plane. A front face is then on top of a back face,
/// and the later in the file on top of the earlier, as a decal's author meant it to be.
pub const COPLANAR: f32 = 4e-6;
/// The widest that a point or a line is drawn.
pub const MAX_STROKE_PIXELS: f32 = 128.0;
/// The most samples a pixel.
pub const MAX_SAMPLES: u32 = 64;

/// How much effort goes into shadows, occlusion and transparency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// One cheap frame, for a moving camera.
    Interactive,
    /// A finished picture at a few times that cost.
    #[default]
    Standard,
    /// Up to twenty times as long again.
    High,
}

/// The order in which surfaces are drawn and lit. All give the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pipeline {
    /// `Visibility` on a data-centre card, where that is faster, and `Forward` elsewhere.
    #[default]
    Auto,
    /// Each surface is lit as it is drawn.
    Forward,
    /// Opaque surfaces go into a G-buffer, and each pixel is lit once.
    Deferred,
    /// Compute shaders rasterise a visibility buffer and light it. A frame that they cannot draw is drawn forward.
    Visibility,
}

/// What a [`Quality`] comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// The directions from which the environment casts shadows.
    pub occlusion_directions: usize,
    /// The side of each direction's depth map.
    pub occlusion_map_size: u32,
    /// The picture's pixels to one pixel of occlusion, along each axis.
    pub occlusion_stride: u32,
    /// The directions in which rays find that, on the CPU or with indirect light, shared out among 3 x 3 texels. They need more, since a ray's
    /// shadow is hard and a map's can be softened.
    pub occlusion_rays: usize,
    /// The picture's pixels to one of those texels, along each axis.
    pub ray_stride: u32,
    /// The greatest side of a light's shadow map.
    pub shadow_map_size: u32,
    /// The see-through surfaces in front of one another that are put in exact order.
    pub exact_layers: usize,
    /// Of those, the nearest that show the see-through surfaces behind them through glass.
    pub refracting_layers: usize,
    /// The directions in which a glossy lobe looks at the environment.
    pub lobe_samples: u32,
    /// The share of the spread of a pixel's normals that widens its lobes. All of it hides the most flicker, but GGX's long
    /// tail then puts a halo around highlights that a path tracer does not draw.
    pub highlight_widening: f32,
    /// The share of a pixel's width by which mips are chosen. With all of it, their tents blur more than a path tracer's box.
    pub texture_footprint: f32,
    /// Without indirect light, whether the light that blockers send is gathered from the picture, and not only estimated.
    pub gathers_bounce: bool,
    /// The fewest texels along the side of a square picture's coarse grid of indirect light.
    pub indirect_texels: u32,
    /// The most rounds of paths from a texel of that grid, and of the fine one.
    pub indirect_rounds: [u32; 2],
    /// The clamp of those paths. Each stands for many pixels, so a speck would become a blotch.
    pub indirect_clamp: f32,
}

impl Effort {
    /// The effort of `quality`, with or without `indirect` light.
    pub fn of(quality: Quality, indirect: bool) -> Self {
        let pick = |[interactive, standard, high]: [u32; 3]| match quality {
            Quality::Interactive => interactive,
            Quality::Standard => standard,
            Quality::High => high,
        };
        Self {
            occlusion_directions: pick([16, 64, 256]) as usize,
            occlusion_map_size: pick([192, 256, 512]),
            occlusion_stride: pick([3, 2, 2]),
            occlusion_rays: pick([72, 144, 864]) as usize,
            ray_stride: pick([3, 3, 2]),
            shadow_map_size: pick([1024, 2048, 4096]),
            exact_layers: pick([4, 8, 16]) as usize,
            refracting_layers: pick([1, 3, 6]) as usize,
            lobe_samples: pick(if indirect { [1, 8, 64] } else { [1, 1, 32] }),
            highlight_widening: if indirect { pick([0, 30, 20]) as f32 / 100.0 } else { 1.0 },
            texture_footprint: if indirect && quality == Quality::High { 0.6 } else { 1.0 },
            gathers_bounce: quality == Quality::High,
            indirect_texels: pick([0, 96, 192]),
            indirect_rounds: [pick([0, 32, 128]), pick([0, 5, 17])],
            indirect_clamp: pick([0, 9, 32]) as f32,
        }
    }
}

/// One picture's worth of scene and settings.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What to draw.
    pub stage: Arc<Stage>,
    /// The stage's lights, and any that the settings add.
    pub lights: Vec<PlacedLight>,
    /// The camera and the size of the picture.
    pub view: View,
    /// The shading model.
    pub shading: Shading,
    /// What to show. With any but `Light`, shading is physical, exposure is 1, and there is no light, shadow,
    /// floor or sky.
    pub quantity: Quantity,
    /// Light from all around. Under stylized shading it is uniform white, and its intensity is the ambient term.
    pub environment: Arc<Environment>,
    /// Multiplies the environment.
    pub environment_intensity: f32,
    /// Turns a world direction into the environment's own frame, where +Y is up.
    pub environment_from_world: Mat3,
    /// The environment that shows behind the model, with its intensity.
    pub sky: Option<(Arc<Environment>, f32)>,
    /// The exposed radiance that stands for a plain background where glass shows it.
    pub background: Option<Vec3>,
    /// Multiplies all radiance. It applies before storage, which has a limited range.
    pub exposure: f32,
    /// Whether lights cast shadows and the model occludes the environment.
    pub shadows: bool,
    /// Whether light from other surfaces is traced. Shading is then physical, and there are shadows and triangles.
    pub indirect: bool,
    /// An invisible floor, if there is one and it has a shadow to show.
    pub ground: Option<Ground>,
    /// Whether the camera sees only the floor's shadow. Only the CPU's real time knows of it.
    pub hides_model: bool,
    /// The pixels across every point and line, in place of their own width.
    pub point_size: Option<f32>,
    /// Samples a pixel.
    pub samples: u32,
    /// How a GPU goes about it.
    pub pipeline: Pipeline,
    /// How hard to try.
    pub effort: Effort,
}

impl Frame {
    /// Whether the model occludes the environment, and there is any to occlude.
    pub fn is_occluded(&self) -> bool {
        self.shadows
            && !self.stage.bounds.is_empty()
            && (self.environment.mean * self.environment_intensity).max_element() > 0.0
    }

    /// That for which rays find the occlusion, if any do. Indirect light needs to know what is open even in the dark.
    pub fn occluded_environment(&self) -> Option<Arc<Environment>> {
        if self.is_occluded() { Some(self.environment.clone()) } else { self.indirect.then(Environment::white) }
    }

    /// [`Effort::ray_stride`], but less in a picture so small that its detail would fall between the texels.
    pub fn ray_stride(&self) -> u32 {
        self.effort.ray_stride.min(if self.view.size.max_element() < 200 { 2 } else { u32::MAX })
    }

    /// The most of the background that glass may leave to show. On one that is not the environment, even the
    /// clearest glass keeps some alpha, so that it can be seen.
    pub fn glass_reveal(&self) -> f32 {
        if self.sky.is_some() { 1.0 } else { 0.7 }
    }

    /// As the material model takes it.
    pub fn background_radiance(&self) -> Vec4 {
        self.background.map_or(Vec4::ZERO, |radiance| radiance.extend(1.0))
    }

    /// Whether the floor sees glass otherwise than the model does.
    pub fn has_glass_over_floor(&self) -> bool {
        let is_glass = |batch: &lustra_scene::Batch| crate::drawn_layers(&batch.material, self.shading).transmission;
        self.ground.is_some() && self.stage.batches.iter().any(is_glass)
    }

    /// `color` over the sky that shows along `direction`, if one shows.
    #[inline]
    pub fn over_sky(&self, color: Vec4, direction: Vec3A) -> Vec4 {
        let Some((sky, intensity)) = self.sky.as_ref().filter(|_| color.w < 1.0) else { return color };
        let place = equirect_place(Mat3A::from(self.environment_from_world) * unit_or(direction, Vec3A::Z));
        let radiance = sample_equirect(&sky.source, place) * *intensity * self.exposure;
        let radiance = sky_color(radiance.into(), self.shading == Shading::Stylized);
        (color + (1.0 - color.w) * radiance.extend(0.0)).with_w(1.0)
    }

    /// The picture is drawn once for each of these shifts, in pixels. They fill the gaps of the multisample pattern.
    pub fn jitters(&self) -> Vec<Vec2> {
        let count = self.samples.div_ceil(MULTISAMPLES);
        let spread = (0..count).map(|index| Vec2::new(index as f32 / count as f32, (index as f32 * 0.618_034).fract()));
        let mean = spread.clone().sum::<Vec2>() / count as f32;
        spread.map(|point| 0.5 * (point - mean)).collect()
    }
}

/// A back end's pixels, top row first: premultiplied linear radiance, or display values under stylized shading.
#[derive(Clone, Debug)]
pub struct Radiance {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// RGBA.
    pub pixels: Vec<[f32; 4]>,
}
