//! What every path tracer starts from and ends with. The formulas between are `lustra-material`'s `wgsl/transport`.

mod development;
mod emitters;
mod film;
mod indirect;
mod light_tree;
mod outline;
mod sky_sampler;
mod solids;
mod table;

pub use development::Development;
pub use film::{Film, Planes};
use glam::{Vec2, Vec3, Vec3A};
pub use indirect::{IndirectGrid, IndirectTable, indirect_layers};
pub use sky_sampler::{SKY_CELLS, append_sky_sampler};
pub use table::Table;

use crate::View;

/// The most paths from one pixel, which is the length of the sequence.
pub const MAX_PATH_SAMPLES: u32 = 1 << 16;
/// The clamp of a picture that is to be denoised, in which a speck would become a blotch.
pub const USUAL_CLAMP: f32 = 32.0;

/// What a path tracer takes beside a frame.
#[derive(Clone, Copy, Debug)]
pub struct Tracing {
    /// Decides the numbers of every path.
    pub seed: u32,
    /// The most exposed radiance that a path adds by a further bounce after a matte one.
    pub clamp: Option<f32>,
    /// `None` is a pinhole.
    pub lens: Option<ThinLens>,
    /// Of the floor, if the frame has one.
    pub floor_albedo: Vec3,
    /// Whether the picture is to be denoised.
    pub denoise: bool,
}

/// A lens that blurs what lies off its plane of focus.
#[derive(Clone, Copy, Debug)]
pub struct ThinLens {
    /// In world units.
    pub radius: f32,
    /// The depth of that plane.
    pub focus: f32,
}

impl ThinLens {
    /// The way from its middle to the place that `point` of the unit disc stands for.
    fn shift(self, view: &View, point: Vec2) -> Vec3A {
        let [across, up] = [0, 1].map(|axis| Vec3A::from_vec4(view.world_from_view.col(axis)).normalize());
        self.radius * (across * point.x + up * point.y)
    }
}
