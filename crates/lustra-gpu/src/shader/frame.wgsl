// The bindings that every pass shares, and the camera.

@group(0) @binding(0) var<uniform> frame: FrameBlock;
@group(0) @binding(1) var<uniform> view: ViewBlock;
@group(0) @binding(2) var<uniform> shadow_maps: ShadowBlock;
@group(0) @binding(3) var smooth_sampler: sampler;
@group(0) @binding(4) var environment_atlas: texture_2d<f32>;
@group(0) @binding(5) var albedo_table: texture_2d<f32>;
@group(0) @binding(6) var light_table: texture_2d<u32>;
@group(0) @binding(7) var shadow_atlas: texture_depth_2d;
@group(0) @binding(8) var shadow_sampler: sampler_comparison;

// Just under the largest 16-bit float: an infinity would spread through every filter after it.
const MAX_RADIANCE = 65000.0;

// A visible point of a surface.
struct Point {
    // From the eye, in world space. It keeps more digits than the position does.
    offset: vec3f,
    // Along the view axis.
    depth: f32,
    // Of the triangle, on the viewer's side.
    face_normal: vec3f,
    to_eye: vec3f,
    pixel: vec2f,
}

fn point_at(offset: vec3f, depth: f32, face_normal: vec3f, pixel: vec2f) -> Point {
    return Point(offset, depth, face_normal, direction_to_eye(offset), pixel);
}

fn direction_to_eye(offset: vec3f) -> vec3f {
    if frame.orthographic != 0u { return frame.backward; }
    return unit_or(-offset, frame.backward);
}

// The offset from the eye of what shows at `uv` (0 to 1, y down) and lies at `depth`.
fn unproject(uv: vec2f, depth: f32) -> vec3f {
    let on_axis = frame.clip_from_view * vec4f(0.0, 0.0, -depth, 1.0);
    let ndc = (uv * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let across = (ndc * on_axis.w - on_axis.xy) / vec2f(frame.clip_from_view[0].x, frame.clip_from_view[1].y);
    return (frame.world_from_view * vec4f(across, -depth, 0.0)).xyz;
}

fn uv_of_pixel(pixel: vec2f) -> vec2f { return (pixel - view.jitter) / frame.size; }

// The height of a pixel at `depth`, in world units.
fn pixel_footprint(depth: f32) -> f32 { return frame.footprint.x + frame.footprint.y * depth; }

// By hand, since desktop GL 3.3 has no pack2x16snorm. An even number of steps keeps the axes exact.
fn pack_direction_16(direction: vec3f) -> u32 {
    let code = vec2u(octahedral_encode(direction) * 32767.0 + 32767.5);
    return code.x | (code.y << 16u);
}

fn unpack_direction_16(bits: u32) -> vec3f {
    return octahedral_decode((vec2f(vec2u(bits & 65535u, bits >> 16u)) - 32767.0) / 32767.0);
}

// In the low 24 bits.
fn pack_direction_12(direction: vec3f) -> u32 {
    let code = vec2u(octahedral_encode(direction) * 2047.0 + 2047.5);
    return code.x | (code.y << 12u);
}

fn unpack_direction_12(bits: u32) -> vec3f {
    return octahedral_decode(vec2f(vec2u(bits, bits >> 12u) & vec2u(4095u)) / 2047.0 - 1.0);
}
