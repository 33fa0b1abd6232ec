// Triangles in the picture's homogeneous coordinates, which need no clipping: Olano and Greer 1997, "Triangle Scan Conversion
// using 2D Homogeneous Coordinates". Places count pixels right and down from the middle of the picture.

// A pixel has so many words in the visibility buffer: the depth of each sample, and then the id of each. A depth is kept as
// the complement of its bits, so that the nearest is the greatest and 0 is none.
const PIXEL_WORDS = 8u;
const FIRST_ID_WORD = 4u;
// Set in the id of a front face. Among surfaces in one plane the greatest id is on top.
const FRONT = 0x80000000u;
const COPLANAR = 4e-6;

struct Triangle {
    // For each corner: its place times w, w, and its depth.
    a: vec4f,
    b: vec4f,
    c: vec4f,
}

// The standard pattern of Vulkan, Metal and Direct3D. A nudge gives a sample on an edge to the side that their rule does.
fn sample_place(pixel: vec2u, index: u32) -> vec2f {
    let offset = vec2f((vec2u(0x5173u, 0x7531u) >> vec2u(4u * index)) & vec2u(15u)) / 8.0;
    return vec2f(pixel) + select(offset, vec2f(0.5), frame.samples == 1u) - 0.5 * frame.size + vec2f(0.002, 0.0014);
}

fn first_word(pixel: vec2u) -> u32 { return PIXEL_WORDS * (pixel.y * u32(frame.size.x) + pixel.x); }

fn on_picture(clip: vec4f, depth: f32) -> vec4f { return vec4f(clip.xy * vec2f(0.5, -0.5) * frame.size, clip.w, depth); }

// Negative if it turns counter-clockwise.
fn turn_of(t: Triangle) -> f32 { return dot(t.a.xyz, cross(t.b.xyz - t.a.xyz, t.c.xyz - t.a.xyz)); }

// Two products for each corner. Their difference is its share at `place`, but for a common factor with the sign of the turn.
fn edge_products(t: Triangle, place: vec2f) -> mat2x3f {
    let x = vec3f(t.a.x, t.b.x, t.c.x) - place.x * vec3f(t.a.z, t.b.z, t.c.z);
    let y = vec3f(t.a.y, t.b.y, t.c.y) - place.y * vec3f(t.a.z, t.b.z, t.c.z);
    return mat2x3f(x.yzx * y.zxy, y.yzx * x.zxy);
}

// Its depth at `place`, or one below any near plane. `side` is the sign of its turn.
fn depth_at(t: Triangle, side: f32, place: vec2f) -> f32 {
    let products = edge_products(t, place);
    let shares = (products[0] - products[1]) * side;
    let sum = shares.x + shares.y + shares.z;
    // The slack keeps a fused multiplication from opening a crack between two triangles.
    if any(shares < -2.5e-7 * abs(products[0])) || !(sum > 0.0) { return -1e30; }
    return t.a.w + (shares.y * (t.b.w - t.a.w) + shares.z * (t.c.w - t.a.w)) / sum;
}
