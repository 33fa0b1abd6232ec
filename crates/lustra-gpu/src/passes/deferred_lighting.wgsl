// Shades the G-buffer, which is in `g_geometry` and `g_response`.
fn texel_at(pixel: vec2f) -> vec4f {
    let packed = GBuffer(textureLoad(g_geometry, vec2u(pixel), 0), textureLoad(g_response, vec2u(pixel), 0));
    let depth = bitcast<f32>(packed.geometry.w);
    let point = point_at(unproject(uv_of_pixel(pixel), depth), depth, unpack_direction_12(packed.geometry.y), pixel);
    return vec4f(shade(point, unpack_surface(packed), (packed.geometry.y >> 24u) != 0u).rgb, 1.0);
}
