//! What a frame cost a GPU, and where it fell short.

use lustra_scene::{Code, Diagnostic};

/// Counts for one frame.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// Draw calls of meshes, in all passes.
    pub draw_calls: u64,
    /// Paths from each pixel.
    pub path_samples: u64,
    /// Compute shaders run.
    pub compute_dispatches: u64,
    /// Instances that the camera's frustum kept.
    pub instances_drawn: u64,
    /// Instances outside it.
    pub instances_culled: u64,
    /// Render pipelines made.
    pub pipelines_created: u64,
    /// Bind groups made.
    pub bind_groups_created: u64,
    /// Textures made, targets included.
    pub textures_created: u64,
    /// Materials whose data was written.
    pub materials_uploaded: u64,
    /// Meshes whose data was written.
    pub meshes_uploaded: u64,
    /// Pipelines held after the frame.
    pub resident_pipelines: u64,
    /// Material textures held after the frame.
    pub resident_textures: u64,
    /// Materials held after the frame.
    pub resident_materials: u64,
    /// Meshes held after the frame.
    pub resident_meshes: u64,
    /// In a deferred frame, each material that was drawn forward, and why.
    pub forward_materials: Vec<(String, &'static str)>,
    /// What could not be drawn as authored.
    pub shortfalls: Vec<Shortfall>,
}

/// Something that a limit kept from being drawn as authored.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    /// The picture was drawn in tiles, and has effects that read the picture itself.
    Tiles,
    /// The CPU traced the paths, for this reason.
    TracedOnCpu(String),
    /// No indirect light was traced, for this reason.
    NoIndirectLight(String),
    /// The dimmest lights were left out.
    Lights {
        /// How many.
        left_out: usize,
        /// How many are drawn.
        most: usize,
    },
    /// This many lights cast no shadow.
    Shadows(usize),
    /// An image was halved until it fitted.
    TextureSize {
        /// The image.
        name: String,
        /// The device's greatest side.
        limit: u32,
    },
}

impl Shortfall {
    /// The same in words.
    pub fn diagnostic(&self) -> Diagnostic {
        match self {
            Self::Tiles => Diagnostic::new(
                Code::TileSeams,
                "the picture was drawn in tiles, so what shows through glass, or bounces, may have seams",
            ),
            Self::TracedOnCpu(cause) => {
                Diagnostic::new(Code::TracedOnCpu, format!("the CPU traced the paths, since {cause}"))
            }
            Self::NoIndirectLight(cause) => Diagnostic::new(
                Code::NoIndirectLight,
                format!(
                    "mirrors and solid glass show little of the model, and emissive surfaces light nothing, since {cause}"
                ),
            ),
            Self::Lights { left_out, most } => Diagnostic::new(
                Code::TooManyLights,
                format!("{most} lights are drawn at most, so the {left_out} dimmest are left out"),
            ),
            Self::Shadows(count) => Diagnostic::new(
                Code::TooManyShadows,
                format!("the shadow maps are full, so the {count} dimmest lights cast no shadow"),
            ),
            Self::TextureSize { name, limit } => Diagnostic::new(
                Code::TextureDownscaled,
                format!("the image \"{name}\" was scaled down to this device's {limit} pixels a side"),
            ),
        }
    }
}
