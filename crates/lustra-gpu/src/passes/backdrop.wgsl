// One mip of the backdrop from the larger one in `larger_mip`, by a tent four texels wide.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let larger = vec2f(textureDimensions(larger_mip));
    let uv = pixel.xy / max(floor(0.5 * larger), vec2f(1.0));
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let side = vec2f(f32(tap & 1u), f32(tap >> 1u)) * 1.5 - 0.75;
        sum += textureSampleLevel(larger_mip, smooth_sampler, uv + side / larger, 0.0);
    }
    return 0.25 * sum;
}
