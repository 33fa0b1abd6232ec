// The environment itself, which is in `color_input`.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = -direction_to_eye(unproject(pixel.xy / frame.size, frame.near));
    let direction = (frame.environment_from_world * vec4f(ray, 0.0)).xyz;
    let size = vec2f(textureDimensions(color_input));
    // Straight up, atan2 has no value.
    let around = atan2(direction.z, select(direction.x, 1e-9, direction.x == 0.0));
    let uv = vec2f(0.5 + around / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
    // The sampler clamps, so the seam is blended by hand.
    let beyond_seam = max(0.5 - min(uv.x, 1.0 - uv.x) * size.x, 0.0);
    let here = textureSampleLevel(color_input, smooth_sampler, uv, 0.0).rgb;
    let there = textureSampleLevel(color_input, smooth_sampler, vec2f(1.0 - uv.x, uv.y), 0.0).rgb;
    var radiance = frame.sky_scale * mix(here, there, beyond_seam);
    if STYLIZED { radiance = srgb_encode(saturate(radiance)); }
    return vec4f(min(radiance, vec3f(MAX_RADIANCE)), 1.0);
}
