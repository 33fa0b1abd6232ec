// Small helpers that all shaders share.

const PI = 3.14159265;
const GOLDEN_ANGLE = 2.39996323;

fn max3(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }
fn min3(v: vec3f) -> f32 { return min(v.x, min(v.y, v.z)); }
fn square(x: f32) -> f32 { return x * x; }
fn luminance(color: vec3f) -> f32 { return dot(color, vec3f(0.2126, 0.7152, 0.0722)); }

// Normalises a vector of any magnitude, and gives `fallback` for one with no direction.
fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length2 = dot(v, v);
    if length2 >= 1e-30 && length2 < 1e30 { return v / sqrt(length2); }
    let largest = max3(abs(v));
    // The sum is not under that bound if a part is NaN or infinite.
    if largest >= 1e-30 && dot(abs(v), vec3f(0.25)) < 3e38 { return normalize(v / largest); }
    return fallback;
}

fn any_perpendicular(n: vec3f) -> vec3f {
    return normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(n.y) > 0.999), n));
}

// Any tangent, its bitangent, and the unit vector `n`.
fn basis_about(n: vec3f) -> mat3x3f {
    let tangent = any_perpendicular(n);
    return mat3x3f(tangent, cross(n, tangent), n);
}

// The point of the unit circle after this many whole turns.
fn on_circle(turns: f32) -> vec2f { return vec2f(cos(2.0 * PI * turns), sin(2.0 * PI * turns)); }

// A direction about `n` whose pdf is its cosine over π.
fn cosine_direction(n: vec3f, point: vec2f) -> vec3f {
    return basis_about(n) * vec3f(on_circle(point.x) * sqrt(point.y), sqrt(1.0 - point.y));
}

// `n`, bent until it faces `v`.
fn facing_normal(n: vec3f, v: vec3f) -> vec3f {
    if dot(n, v) < 0.01 { return unit_or(n + v * (0.01 - dot(n, v)), v); }
    return n;
}

fn srgb_level(light: f32) -> f32 { return select(1.055 * pow(max(light, 1e-6), 1.0 / 2.4) - 0.055, 12.92 * light, light <= 0.0031308); }
fn srgb_encode(light: vec3f) -> vec3f { return vec3f(srgb_level(light.r), srgb_level(light.g), srgb_level(light.b)); }

fn srgb_decode(encoded: vec3f) -> vec3f {
    let curve = pow((max(encoded, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}

// Octahedral map of the sphere onto [-1, 1]², +Y in the middle: Cigolle et al. 2014, "A Survey of
// Efficient Representations for Independent Unit Vectors".
fn octahedral_encode(direction: vec3f) -> vec2f {
    let p = direction.xz / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    let folded = (1.0 - abs(p.yx)) * select(vec2f(-1.0), vec2f(1.0), p >= vec2f(0.0));
    return select(folded, p, direction.y >= 0.0);
}

fn octahedral_decode(p: vec2f) -> vec3f {
    let y = 1.0 - abs(p.x) - abs(p.y);
    let xz = p + max(-y, 0.0) * select(vec2f(1.0), vec2f(-1.0), p >= vec2f(0.0));
    return normalize(vec3f(xz.x, y, xz.y));
}

// A 4 x 4 ordered dither in (0, 1): every 4 x 4 block of pixels holds each of its 16 levels once.
fn ordered_dither(pixel: vec2u) -> f32 {
    let both = pixel.x ^ pixel.y;
    let level = ((both & 1u) << 3u) | ((pixel.y & 1u) << 2u) | (both & 2u) | ((pixel.y & 2u) >> 1u);
    return (f32(level) + 0.5) / 16.0;
}

// Evenly spread noise in [0, 1) with no short period: the R2 sequence in 32-bit fixed point.
fn spread_noise(pixel: vec2u) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 8u) / 16777216.0;
}
