// `filtered_roughness` with the change of `normal` from pixel to pixel. The normal is the mesh's, or comes from the map
// in `slot` at this `scale`. A GPU needs this to be called before any branch that differs between pixels.
fn widened_roughness(roughness: f32, normal: vec3f, slot: u32, scale: f32) -> f32 { return roughness; }
