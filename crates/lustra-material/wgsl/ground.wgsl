// The shadow on the invisible floor.

// What a face of glass lets straight through to the floor, as a share of what it transmits. The rest is bent away.
const GLASS_OVER_FLOOR: f32 = 0.72;

// 1 but near the picture's edge, towards which it falls along lines that are nowhere straight.
fn vignette(in_picture: vec2f) -> f32 {
    let from_middle = (2.0 * in_picture - 1.0) * (2.0 * in_picture - 1.0);
    return 1.0 - smoothstep(0.5, 0.88, dot(from_middle, from_middle * from_middle));
}

// The light that arrives and that would, in x and y. By its `softness` they give way to those of a uniform sky of
// that `mean`, of which this share is `open`.
fn softened(light: vec2f, open: f32, mean: f32, softness: f32) -> vec2f {
    return mix(light, mean * vec2f(open, 1.0), softness);
}

// How much of it shows: all under the model, and less with the distance from its footprint, since the true shadow has
// no end. `in_picture` runs from 0 to 1 over the whole picture, at whose edge it must not end in a straight line.
fn ground_fade(from_centre: vec3f, half_size: vec3f, radius: f32, in_picture: vec2f) -> f32 {
    let beyond = max(abs(from_centre) - half_size, vec3f(0.0));
    return square(1.0 - smoothstep(0.0, 1.0, length(beyond / radius))) * vignette(in_picture);
}

// The alpha of black that stands for keeping `arriving` of the `unblocked` light. The picture will be laid over its
// background in display space, so the darkening is worked out there.
fn shadow_alpha(arriving: f32, unblocked: f32) -> f32 {
    let shadow = saturate(1.0 - srgb_level(0.03 + 0.97 * saturate((arriving + 1e-12) / (unblocked + 1e-12))));
    // The faintest part reaches far, and would only grey the whole picture.
    return shadow * smoothstep(0.0, 0.16, shadow);
}
