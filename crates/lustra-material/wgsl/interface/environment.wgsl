// The prefiltered environment, with its intensity and the exposure applied.

// Turns a world direction into the environment's own frame.
fn environment_direction(direction: vec3f) -> vec3f { return vec3f(); }
// One of its octahedral maps, at a place from 0 to 1.
fn environment_map(map: u32, place: vec2f) -> vec3f { return vec3f(); }
// The directions in which a glossy lobe looks at it.
fn lobe_samples() -> f32 { return 0.0; }
// How many patches it is cut into for wide lobes, which may be none.
fn environment_patches() -> u32 { return 0u; }
// Of one of them, which is the same for all points: its direction in the environment's frame; its flux, and its solid angle.
fn patch_direction(index: u32) -> vec3f { return vec3f(); }
fn patch_light(index: u32) -> vec4f { return vec4f(); }
