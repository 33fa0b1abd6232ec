// The invisible floor. It is found by casting the pixel's ray.

struct Floor {
    point: Point,
    // 0 where the ray misses it.
    fade: f32,
}

// 1 under the model, falling with the distance from its footprint. Its true shadow has no end.
fn ground_fade(from_centre: vec3f) -> f32 {
    let beyond = max(abs(from_centre) - frame.ground_half_size, vec3f(0.0));
    return square(1.0 - smoothstep(0.0, 1.0, length(beyond / frame.ground_radius)));
}

fn floor_at(uv: vec2f, pixel: vec2f) -> Floor {
    let start = unproject(uv, 0.0);
    let per_depth = (unproject(uv, frame.near) - start) / frame.near;
    let centre = frame.ground_centre - frame.eye;
    let descent = dot(per_depth, frame.ground_up);
    let depth = dot(centre - start, frame.ground_up) / min(descent, -1e-20);
    let offset = start + per_depth * depth;
    var fade = 0.0;
    if descent < 0.0 && depth > 0.0 { fade = ground_fade(offset - centre); }
    // The shadow must not end in a straight line at the edge of the picture.
    let in_whole = ((2.0 * uv - 1.0) * vec2f(1.0, -1.0) - frame.whole.xy) / (frame.whole.zw - frame.whole.xy);
    let from_edge = min(in_whole, 1.0 - in_whole);
    fade *= smoothstep(0.0, 0.12, from_edge.x) * smoothstep(0.0, 0.12, from_edge.y);
    return Floor(point_at(offset, depth, frame.ground_up, pixel), fade);
}
