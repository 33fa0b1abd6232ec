// Puts the surfaces of one draw among those for which occlusion is worked out.
@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn compute_main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(guide);
    if any(id.xy >= size) { return; }
    let place = (vec2f(id.xy) + 0.5) / vec2f(size) * frame.size;
    // The sample nearest to that place.
    let quarter = vec2u(fract(place) >= vec2f(0.5));
    let seen = ids_at(vec2u(place))[select(0u, quarter.x + 2u * quarter.y, frame.samples > 1u)];
    if !is_of_this_draw(seen) { return; }
    let hit = hit_of(seen, place);
    textureStore(guide, id.xy, guide_texel(hit));
}
