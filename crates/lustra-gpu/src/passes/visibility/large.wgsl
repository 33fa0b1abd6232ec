// A workgroup for each tile of the picture. It picks the queued triangles that touch the tile, and draws those.

const TILE = 16u;
const INVOCATIONS = 256u;

var<workgroup> picked: array<u32, INVOCATIONS>;
var<workgroup> picked_count: atomic<u32>;
var<workgroup> agreed: u32;

struct Nearest {
    depths: vec4f,
    ids: vec4u,
}

fn queued(place: u32) -> Triangle { return Triangle(large[4u * place + 1u], large[4u * place + 2u], large[4u * place + 3u]); }

fn shares_at(t: Triangle, pixel: vec2f) -> vec3f {
    let products = edge_products(t, pixel - 0.5 * frame.size);
    return products[0] - products[1];
}

fn touches(place: u32, low: vec2f, high: vec2f) -> bool {
    let box = large[4u * place];
    if any(box.xy >= high) || any(box.zw <= low) { return false; }
    let t = queued(place);
    let side = sign(turn_of(t));
    let upper = max(side * shares_at(t, low), side * shares_at(t, vec2f(high.x, low.y)));
    return all(max(upper, max(side * shares_at(t, high), side * shares_at(t, vec2f(low.x, high.y)))) >= vec3f(0.0));
}

fn with_triangle(before: Nearest, place: u32, pixel: vec2u) -> Nearest {
    let t = queued(place);
    let side = sign(turn_of(t));
    let depths = vec4f(
        depth_at(t, side, sample_place(pixel, 0u)), depth_at(t, side, sample_place(pixel, 1u)),
        depth_at(t, side, sample_place(pixel, 2u)), depth_at(t, side, sample_place(pixel, 3u)),
    );
    let id = vec4u(large_ids[1u + place]);
    let ids = select(max(before.ids, id), id, depths * (1.0 + COPLANAR) < before.depths);
    let counts = (depths > vec4f(frame.near)) & (depths <= before.depths * (1.0 + COPLANAR));
    return Nearest(select(before.depths, min(before.depths, depths), counts), select(before.ids, ids, counts));
}

@compute @workgroup_size(TILE, TILE)
fn compute_main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) own: u32) {
    let is_inside = all(vec2f(id.xy) < frame.size);
    let word = select(0u, first_word(id.xy), is_inside) / 4u;
    let stored = samples[word];
    var nearest = Nearest(select(bitcast<vec4f>(~stored), vec4f(1e38), stored == vec4u(0u)), vec4u(0u));
    let count = min(large_ids[0], arrayLength(&large) / 4u);
    let low = vec2f(tile.xy * TILE);
    for (var first = 0u; first < count; first += INVOCATIONS) {
        if first + own < count && touches(first + own, low, low + f32(TILE)) { picked[atomicAdd(&picked_count, 1u)] = first + own; }
        workgroupBarrier();
        if own == 0u { agreed = atomicExchange(&picked_count, 0u); }
        let picks = workgroupUniformLoad(&agreed);
        for (var pick = 0u; pick < picks; pick++) { nearest = with_triangle(nearest, picked[pick], id.xy); }
        workgroupBarrier();
    }
    if is_inside && any(nearest.ids != vec4u(0u)) {
        samples[word] = ~bitcast<vec4u>(nearest.depths);
        samples[word + 1u] = nearest.ids;
    }
}
