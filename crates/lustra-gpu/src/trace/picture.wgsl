// Adds paths to the film of a path-traced picture.

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let at = vec2u(group.x, group.y * slice.strip_stride + slice.first_strip) * WORKGROUP_SIDE + local.xy;
    if any(at >= slice.band_size) { return; }
    let pixel = at + vec2u(0u, slice.band_top);
    let first = (at.y * slice.band_size.x + at.x) * PLANES;
    for (var sample = slice.samples.x; sample < slice.samples.y; sample += 1u) {
        let sequence = sequence_of(pixel, slice.seed, sample);
        let camera = camera_ray(pixel, drawn(sequence, CAMERA_DRAW));
        var path = follow(path_start(camera.origin, camera.direction, sequence), camera.near, camera.far);
        if path.state != ENDED { path = path_escape(path); }
        if path.coverage > 0.0 {
            film[first] += path_color(path);
            if HAS_GUIDES {
                film[first + 1u] += vec4f(path.guides.albedo, 0.0);
                film[first + 2u] += vec4f(path.guides.normal, 0.0);
            }
        }
        // A denoiser needs the shadow whole, and not cut by the model's outline.
        if HAS_FLOOR && (path.coverage < 1.0 || HAS_GUIDES) {
            film[first + PLANES - 1u] += vec4f(floor_shadow(camera, sequence) * vec3f(1.0, 1.0, 1.0 - path.coverage), 0.0);
        }
    }
}
