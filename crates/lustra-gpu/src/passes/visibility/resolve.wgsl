// Lays each pixel's sum over the floor's shadow, and leaves the sum empty for the next picture.
@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn compute_main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= frame.size) { return; }
    let at = id.y * u32(frame.size.x) + id.x;
    let sum = sums[at];
    let shadow = textureLoad(floor_shadow, min(id.xy, textureDimensions(floor_shadow) - 1u), 0).a;
    textureStore(color, id.xy, vec4f(sum.rgb, (1.0 - sum.a) * (1.0 - shadow)));
    if sum.a > 0.0 { sums[at] = vec4f(0.0); }
}
