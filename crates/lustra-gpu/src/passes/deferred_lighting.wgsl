// Shades the G-buffer, which is in `first_input` and `second_input`.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let packed = GBuffer(textureLoad(first_input, vec2u(pixel.xy), 0), textureLoad(second_input, vec2u(pixel.xy), 0));
    if packed.geometry.w == 0u { discard; }
    let depth = bitcast<f32>(packed.geometry.w);
    let point = point_at(unproject(uv_of_pixel(pixel.xy), depth), depth, unpack_direction_12(packed.geometry.y), pixel.xy);
    return vec4f(shade(point, unpack_surface(packed), (packed.geometry.y >> 24u) != 0u).rgb, 1.0);
}
