// Images, which lie one after another in the rows of one array texture, since WebGPU has no arrays of textures.

fn heap_word(first_row: u32, index: u32) -> u32 {
    let row = first_row + index / HEAP_SIDE;
    return textureLoad(heap, vec2u(index % HEAP_SIDE, row % HEAP_SIDE), row / HEAP_SIDE, 0).x;
}

// `at` is a whole number.
fn wrapped(at: vec2f, size: vec2f, wrap: vec2u) -> vec2u {
    let period = size * select(vec2f(1.0), vec2f(2.0), wrap == vec2u(WRAP_MIRROR));
    let within = at - period * floor((at + 0.5) / period);
    let folded = select(min(within, 2.0 * size - 1.0 - within), at, wrap == vec2u(WRAP_CLAMP));
    return vec2u(clamp(folded, vec2f(0.0), size - 1.0));
}

fn map_texel(map: MapRecord, at: vec2u) -> vec4f {
    let index = at.y * map.size.x + at.x;
    var texel: vec4f;
    if (map.flags & IS_WIDE) != 0u {
        texel = vec4f(unpack2x16unorm(heap_word(map.first_row, 2u * index)), unpack2x16unorm(heap_word(map.first_row, 2u * index + 1u)));
    } else {
        texel = unpack4x8unorm(heap_word(map.first_row, index));
    }
    if (map.flags & IS_SRGB) != 0u { return vec4f(srgb_decode(texel.rgb), texel.a); }
    return texel;
}

// Written so that equal texels give exactly their value, or an opaque one could fail a cutoff of 1.
fn between(first: vec4f, second: vec4f, share: f32) -> vec4f { return first + (second - first) * share; }

fn filtered_texel(map: MapRecord, uv: vec2f) -> vec4f {
    let size = vec2f(map.size);
    let position = vec2f(dot(map.u_row, vec3f(uv, 1.0)), dot(map.v_row, vec3f(uv, 1.0))) * size - 0.5;
    let corner = floor(position);
    let share = select(position - corner, step(vec2f(0.5), position - corner), (map.flags & IS_NEAREST) != 0u);
    let low = wrapped(corner, size, map.wrap);
    let high = wrapped(corner + 1.0, size, map.wrap);
    let top = between(map_texel(map, low), map_texel(map, vec2u(high.x, low.y)), share.x);
    return between(top, between(map_texel(map, vec2u(low.x, high.y)), map_texel(map, high), share.x), share.y);
}

// The environment starts the heap, with three words a texel.
fn sky_source(at: vec2u) -> vec4f {
    let index = 3u * (at.y * slice.sky_size.x + at.x);
    return bitcast<vec4f>(vec4u(heap_word(0u, index), heap_word(0u, index + 1u), heap_word(0u, index + 2u), 0u));
}

fn sky_texel(place: vec2f) -> vec3f {
    let size = vec2f(slice.sky_size);
    let position = place * size - 0.5;
    let corner = floor(position);
    let share = position - corner;
    let low = wrapped(corner, size, vec2u(WRAP_REPEAT, WRAP_CLAMP));
    let high = wrapped(corner + 1.0, size, vec2u(WRAP_REPEAT, WRAP_CLAMP));
    let top = mix(sky_source(low), sky_source(vec2u(high.x, low.y)), share.x);
    return mix(top, mix(sky_source(vec2u(low.x, high.y)), sky_source(high), share.x), share.y).rgb;
}
