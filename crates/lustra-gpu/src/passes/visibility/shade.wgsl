// Shades each triangle of one draw once in each pixel, and adds it to the pixel by its share of the samples.
@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn compute_main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2f(id.xy) >= frame.size) { return; }
    var ids = ids_at(id.xy);
    ids = select(vec4u(0u), ids, vec4(is_of_this_draw(ids.x), is_of_this_draw(ids.y), is_of_this_draw(ids.z), is_of_this_draw(ids.w)));
    var sum = vec4f(0.0);
    while any(ids != vec4u(0u)) {
        let next = max(max(ids.x, ids.y), max(ids.z, ids.w));
        let is_own = ids == vec4u(next);
        let hit = hit_of(next, vec2f(id.xy) + 0.5);
        sum += vec4f(shade(hit.point, hit.surface, UNLIT).rgb, 1.0) * dot(vec4f(is_own), vec4f(1.0));
        ids = select(ids, vec4u(0u), is_own);
    }
    if sum.a > 0.0 { sums[first_word(id.xy) / PIXEL_WORDS] += sum / f32(frame.samples); }
}
