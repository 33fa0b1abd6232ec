// The invisible floor. It is found by casting the pixel's ray.

struct Floor {
    point: Point,
    // 0 where the ray misses it.
    fade: f32,
}


fn floor_at(uv: vec2f, pixel: vec2f) -> Floor {
    let start = unproject(uv, 0.0);
    let per_depth = (unproject(uv, frame.near) - start) / frame.near;
    let centre = frame.ground_centre - frame.eye;
    let descent = dot(per_depth, frame.ground_up);
    let depth = dot(centre - start, frame.ground_up) / min(descent, -1e-20);
    let offset = start + per_depth * depth;
    var fade = 0.0;
    let in_whole = ((2.0 * uv - 1.0) * vec2f(1.0, -1.0) - frame.whole.xy) / (frame.whole.zw - frame.whole.xy);
    if descent < 0.0 && depth > 0.0 { fade = frame.ground_strength * ground_fade(offset - centre, frame.ground_half_size, frame.ground_radius, in_whole); }
    return Floor(point_at(offset, depth, frame.ground_up, pixel), fade);
}
