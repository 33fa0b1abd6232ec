//! What a frame cost.

/// The counts of one frame. A frame in which nothing changed creates and uploads nothing. They count a GPU's
/// work, and are otherwise 0 for a picture that the CPU drew or that was path traced.
#[derive(Clone, Debug)]
pub struct Statistics(pub(crate) lustra_render::Statistics);

macro_rules! counts {
    ($($(#[$doc:meta])+ $name:ident;)+) => {
        $($(#[$doc])+ pub fn $name(&self) -> u64 {
            self.0.$name
        })+
    };
}

impl Statistics {
    counts! {
        /// The paths that each pixel got before the path tracer stopped, on any back end.
        path_samples;
        /// Draw calls of meshes, in all passes.
        draw_calls;
        /// Compute shaders run. A device that gains nothing by them runs none.
        compute_dispatches;
        /// Instances that may be in view. Those of one mesh are culled in runs, 256 at most.
        instances_drawn;
        /// Instances that were left out because the camera cannot see them.
        instances_culled;
        /// Render pipelines made.
        pipelines_created;
        /// Bind groups made.
        bind_groups_created;
        /// Textures made, render targets included.
        textures_created;
        /// Materials whose data was written.
        materials_uploaded;
        /// Meshes whose data was written.
        meshes_uploaded;
        /// Render pipelines that the renderer holds.
        resident_pipelines;
        /// Material textures that the renderer holds.
        resident_textures;
        /// Materials that the renderer holds.
        resident_materials;
        /// Meshes that the renderer holds.
        resident_meshes;
    }

    /// In a deferred frame, the name of each material that was drawn forward, and the reason in words.
    pub fn forward_materials(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.forward_materials.iter().map(|(name, reason)| (name.as_str(), *reason))
    }
}
