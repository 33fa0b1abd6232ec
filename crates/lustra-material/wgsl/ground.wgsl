// The shadow on the invisible floor.

// How much of it shows: all under the model, and less with the distance from its footprint, since the true shadow has
// no end. `in_picture` runs from 0 to 1 over the whole picture, at whose edge it must not end in a straight line.
fn ground_fade(from_centre: vec3f, half_size: vec3f, radius: f32, in_picture: vec2f) -> f32 {
    let beyond = max(abs(from_centre) - half_size, vec3f(0.0));
    let from_edge = smoothstep(vec2f(0.0), vec2f(0.12), min(in_picture, 1.0 - in_picture));
    return square(1.0 - smoothstep(0.0, 1.0, length(beyond / radius))) * from_edge.x * from_edge.y;
}

// The alpha of black that stands for keeping `arriving` of the `unblocked` light. The picture will be laid over its
// background in display space, so the darkening is worked out there.
fn shadow_alpha(arriving: f32, unblocked: f32) -> f32 {
    let shadow = saturate(1.0 - srgb_level(0.03 + 0.97 * saturate((arriving + 1e-12) / (unblocked + 1e-12))));
    // The faintest part reaches far, and would only grey the whole picture.
    return shadow * smoothstep(0.0, 0.16, shadow);
}
