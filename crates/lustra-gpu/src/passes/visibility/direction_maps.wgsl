// Draws one draw into the depth map of each direction. The workgroups go across its triangles, down the directions, and
// back through slices that share out the rows, so that a large triangle has several invocations.
@compute @workgroup_size(64)
fn compute_main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let direction = batch.directions[id.y];
    let size = round(1.0 / batch.map_share) * batch.map_size;
    let origin = vec2u(direction.origin * size + 0.5);
    let count = draw.instances * (arrayLength(&indices) / 3u);
    for (var number = id.x; number < count; number += 64u * groups.x) {
        let clip = direction.clip_from_world * corners_of(number);
        let t = Triangle(on_map(clip[0]), on_map(clip[1]), on_map(clip[2]));
        let side = sign(turn_of(t));
        let ends = vec4f(min(t.a.xy, min(t.b.xy, t.c.xy)), max(t.a.xy, max(t.b.xy, t.c.xy)));
        let box = vec4u(clamp(floor(ends + 0.5), vec4f(0.0), vec4f(batch.map_size)));
        for (var y = box.y + id.z; y < box.w; y += groups.z) {
            for (var x = box.x; x < box.z; x++) {
                let depth = depth_at(t, side, vec2f(vec2u(x, y)) + 0.5);
                if depth >= 0.0 { atomicMax(&depths[(origin.y + y) * u32(size.x) + origin.x + x], ~bitcast<u32>(abs(depth))); }
            }
        }
    }
}

fn on_map(clip: vec4f) -> vec4f { return vec4f((0.5 + vec2f(0.5, -0.5) * clip.xy) * batch.map_size, 1.0, clip.z); }
