// One layer of the denoiser. An invocation works out 16 channels of 2 x 2 results.

@group(0) @binding(0) var<uniform> layer: LayerBlock;
// Four at a time: a block's biases, and then its weights by input, row, column and input channel.
@group(0) @binding(1) var<storage> weights: array<mat4x4f>;
@group(0) @binding(2) var<storage> first_input: array<vec4f>;
@group(0) @binding(3) var<storage> second_input: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> output: array<vec4f>;

// Where the first four channels of `place` lie, or -1 outside the tensor.
fn index_in(tensor: TensorBlock, place: vec2i) -> i32 {
    let offset = (place >> vec2u(tensor.shift)) - tensor.corner;
    let is_inside = all(offset >= vec2i(0)) && all(offset < tensor.size);
    return select(-1, (offset.y * tensor.size.x + offset.x) * i32(tensor.place_stride), is_inside);
}

fn channels_at(input: u32, index: i32, offset: u32) -> vec4f {
    if index < 0 { return vec4f(0.0); }
    if input == 0u { return first_input[u32(index) + offset]; }
    return second_input[u32(index) + offset];
}

fn store(place: vec2i, block: u32, sums: mat4x4f) {
    let index = index_in(layer.output, place);
    if index < 0 { return; }
    let stride = layer.output.quad_stride;
    let first = u32(index) + 4u * block * stride;
    output[first] = max(sums[0], vec4f(0.0));
    if layer.output.quads == 1u { return; }
    output[first + stride] = max(sums[1], vec4f(0.0));
    output[first + 2u * stride] = max(sums[2], vec4f(0.0));
    output[first + 3u * stride] = max(sums[3], vec4f(0.0));
}

fn greatest(a: mat4x4f, b: mat4x4f) -> mat4x4f { return mat4x4f(max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])); }

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = layer.output.corner + vec2i(id.xy) * select(2, 1, layer.pools != 0u);
    if index_in(layer.output, place) < 0 { return; }
    let corner = place * select(1, 2, layer.pools != 0u);
    var next = layer.first_weight + id.z * layer.block_length;
    var a = weights[next];
    var b = a;
    var c = a;
    var d = a;
    next += 1u;
    for (var input = 0u; input < 2u; input += 1u) {
        let tensor = layer.inputs[input];
        for (var tap = 0; tap < 9 && tensor.quads > 0u; tap += 1) {
            let at = corner + vec2i(tap % 3, tap / 3) - 1;
            let indices = vec4i(index_in(tensor, at), index_in(tensor, at + vec2i(1, 0)), index_in(tensor, at + vec2i(0, 1)), index_in(tensor, at + 1));
            for (var quad = 0u; quad < tensor.quads; quad += 1u) {
                let offset = quad * tensor.quad_stride;
                let values = mat4x4f(channels_at(input, indices.x, offset), channels_at(input, indices.y, offset), channels_at(input, indices.z, offset), channels_at(input, indices.w, offset));
                let x = weights[next];
                let y = weights[next + 1u];
                let z = weights[next + 2u];
                let w = weights[next + 3u];
                a = a + x * values[0].x + y * values[0].y + z * values[0].z + w * values[0].w;
                b = b + x * values[1].x + y * values[1].y + z * values[1].z + w * values[1].w;
                c = c + x * values[2].x + y * values[2].y + z * values[2].z + w * values[2].w;
                d = d + x * values[3].x + y * values[3].y + z * values[3].z + w * values[3].w;
                next += 4u;
            }
        }
    }
    if layer.pools != 0u {
        store(place, id.z, greatest(greatest(a, b), greatest(c, d)));
        return;
    }
    store(place, id.z, a);
    store(place + vec2i(1, 0), id.z, b);
    store(place + vec2i(0, 1), id.z, c);
    store(place + 1, id.z, d);
}
