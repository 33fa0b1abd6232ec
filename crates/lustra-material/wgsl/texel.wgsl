// From a filtered texel to the value of its slot.

fn color_texel(texel: vec4f, gain: f32, bias: f32) -> vec4f { return vec4f(max(bias + gain * texel.rgb, vec3f(0.0)), texel.a); }
fn vector_texel(texel: vec4f, gain: f32, bias: f32) -> vec3f { return bias + gain * texel.rgb; }

// `channel` picks the number. A Blinn-Phong exponent becomes its roughness.
fn scalar_texel(texel: vec4f, gain: f32, bias: f32, channel: vec4f, is_exponent: bool) -> f32 {
    let value = bias + gain * dot(channel, texel);
    if is_exponent { return sqrt(sqrt(2.0 / (max(value, 0.0) + 2.0))); }
    return saturate(value);
}

// The share that a mask covers, from mips in which `threshold` stands for a half.
fn mask_coverage(mask: f32, threshold: f32) -> f32 {
    return 0.5 * (saturate(mask / threshold) + saturate((mask - threshold) / (1.0 - threshold)));
}

fn mapped_normal(texel: vec3f, scale: f32, basis: mat3x3f) -> vec3f {
    // 8 bits cannot hold one half, so a flat map would tilt every normal a little.
    let tilt = 2.0 * texel - 1.0;
    let level = select(tilt.xy, vec2f(0.0), abs(tilt.xy) < vec2f(0.005));
    return unit_or(basis * vec3f(level * scale, tilt.z), basis[2]);
}
