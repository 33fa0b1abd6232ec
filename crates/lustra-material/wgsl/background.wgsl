// A plain background, as glass shows it. It is no source of light: it stands behind the model like a sheet of paper, and
// the environment is all around that.

// How much of what lies along `direction` is the background, for a camera that looks along `heading`.
fn background_share(heading: vec3f, direction: vec3f) -> f32 {
    return smoothstep(0.26, 0.82, dot(heading, direction));
}

// The share of a pixel that glass leaves to a `background` of this radiance, of which it lets `passed` through. No
// radiance comes out of a tone curve as white as the background is, but blending is right only for nearly all of it.
fn background_reveal(background: vec3f, passed: f32) -> f32 {
    return min(square(saturate(max3(background)) * passed * passed), 0.9);
}
