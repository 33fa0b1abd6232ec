// The environment itself, which is in `sky_image`.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = -direction_to_eye(unproject(pixel.xy / frame.size, frame.near));
    let uv = equirect_place(environment_direction(ray));
    let size = vec2f(textureDimensions(sky_image));
    // The sampler clamps, so the seam is blended by hand.
    let beyond_seam = max(0.5 - min(uv.x, 1.0 - uv.x) * size.x, 0.0);
    let here = textureSampleLevel(sky_image, smooth_sampler, uv, 0.0).rgb;
    let there = textureSampleLevel(sky_image, smooth_sampler, vec2f(1.0 - uv.x, uv.y), 0.0).rgb;
    let radiance = sky_color(frame.sky_scale * mix(here, there, beyond_seam), STYLIZED);
    return vec4f(min(radiance, vec3f(MAX_RADIANCE)), 1.0);
}
