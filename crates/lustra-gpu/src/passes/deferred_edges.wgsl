// Spreads the lit G-buffer (`lit_picture`) over each pixel's samples. A fragment that is not the surface
// which the G-buffer (`g_geometry`) holds lies on an edge, and is shaded here.
@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let hit = evaluate(in, front_facing);
    if MASKED && hit.coverage <= 0.0 { discard; }
    let held = textureLoad(g_geometry, vec2u(in.clip.xy), 0);
    let same_place = abs(bitcast<f32>(held.w) - hit.point.depth) < 0.5 * pixel_footprint(hit.point.depth);
    let same_facing = dot(unpack_direction_16(held.x), hit.surface.normal) > 0.99995;
    if held.w != 0u && (held.z >> 16u) == material.id && same_place && same_facing {
        return vec4f(textureLoad(lit_picture, vec2u(in.clip.xy), 0).rgb, hit.coverage);
    }
    return vec4f(shade(hit.point, hit.surface, UNLIT).rgb, hit.coverage);
}
