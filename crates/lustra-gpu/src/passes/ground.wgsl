// The invisible floor. It is found by casting the pixel's ray, and fades out towards `ground_radius`.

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
    if descent < 0.0 && depth > 0.0 { fade = 1.0 - smoothstep(0.35, 1.0, length((offset - centre) / frame.ground_radius)); }
    // The shadow must not end in a straight line at the edge of the picture.
    let from_edge = min(uv, 1.0 - uv);
    fade *= smoothstep(0.0, 0.07, from_edge.x) * smoothstep(0.0, 0.07, from_edge.y);
    return Floor(point_at(offset, depth, frame.ground_up, pixel), fade);
}
