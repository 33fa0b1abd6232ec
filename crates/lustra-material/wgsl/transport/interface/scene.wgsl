// The scene, as a path meets it.

// Four numbers of the table that `table.wgsl` lays out.
fn table_row(row: u32) -> vec4f { return vec4f(); }
// One of its numbers.
fn table_value(index: u32) -> f32 { return 0.0; }
// The environment's source image, between its texels.
fn sky_texel(place: vec2f) -> vec3f { return vec3f(); }
// The light that is left at the end of `ray`.
fn shadow_transmittance(ray: ShadowRay) -> vec3f { return vec3f(); }
// A point of an emissive triangle, as it shows from `viewer`.
fn emitter_at(placement: u32, primitive: u32, barycentrics: vec2f, viewer: vec3f) -> Emitter { return Emitter(); }
// The nearest face on a ray that is not of `placement`; one of NO_PLACEMENT if there is none.
fn neighbouring_face(origin: vec3f, direction: vec3f, far: f32, placement: u32) -> Face { return Face(); }
