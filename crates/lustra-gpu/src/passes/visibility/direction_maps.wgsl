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
        let a = on_map(clip[0]);
        let b = on_map(clip[1]);
        let c = on_map(clip[2]);
        let normal = cross(b - a, c - a);
        let low = min(a, min(b, c));
        let high = max(a, max(b, c));
        let slopes = -normal.xy / select(normal.z, 1.0, normal.z == 0.0);
        let rows = texels_within(low.y, high.y);
        for (var y = rows.x + id.z; y < rows.y; y += groups.z) {
            let down = f32(y) + 0.5;
            let span = max(crossing(a, b, down), max(crossing(b, c, down), crossing(c, a, down)));
            let columns = texels_within(-span.x, span.y);
            for (var x = columns.x; x < columns.y; x++) {
                let depth = clamp(a.z + dot(slopes, vec2f(f32(x) + 0.5, down) - a.xy), low.z, high.z);
                atomicMax(&depths[(origin.y + y) * u32(size.x) + origin.x + x], ~bitcast<u32>(max(depth, 1e-30)));
            }
        }
    }
}

fn on_map(clip: vec4f) -> vec3f { return vec3f((0.5 + vec2f(0.5, -0.5) * clip.xy) * batch.map_size, clip.z); }

// The first texel whose centre lies between two places, and the one after the last.
fn texels_within(low: f32, high: f32) -> vec2u { return vec2u(clamp(ceil(vec2f(low, high) - 0.5), vec2f(0.0), vec2f(batch.map_size))); }

// Minus and plus the x at which an edge crosses the height `y`, or far less if it does not. Either way along it gives the same.
fn crossing(one: vec3f, other: vec3f, y: f32) -> vec2f {
    let top = select(other.xy, one.xy, one.y < other.y);
    let bottom = select(one.xy, other.xy, one.y < other.y);
    let x = top.x + (bottom.x - top.x) * (y - top.y) / max(bottom.y - top.y, 1e-30);
    return select(vec2f(-1e30), vec2f(-x, x), top.y <= y && y < bottom.y);
}
