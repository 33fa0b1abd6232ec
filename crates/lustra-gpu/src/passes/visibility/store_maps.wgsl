// Moves depths from their buffer into the atlas, and leaves the buffer empty.
@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn compute_main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(atlas);
    if any(id.xy >= size) { return; }
    let stored = depths[id.y * size.x + id.x];
    if stored != 0u { depths[id.y * size.x + id.x] = 0u; }
    textureStore(atlas, id.xy, vec4f(select(min(bitcast<f32>(~stored), 1.0), 1.0, stored == 0u)));
}
