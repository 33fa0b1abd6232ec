// Lays the finished picture (`color_input`) over the caller's target. `first_input` holds the depth of opaque
// surfaces and `second_input` that of the nearest see-through ones. The pixels with an opaque surface are drawn
// apart from the rest (SOLID_PIXELS), since only they write depth.

@group(2) @binding(0) var<uniform> present: PresentBlock;

fn presented_color(pixel: vec2u) -> vec4f {
    let stored = textureLoad(color_input, pixel, 0);
    let alpha = saturate(1.0 - stored.a);
    if alpha == 0.0 { return present.backdrop; }
    var color = stored.rgb / max(alpha, 1e-4);
    if STYLIZED || (present.data != 0u && present.linear_output == 0u) {
        color = srgb_decode(color);
    } else if present.linear_output == 0u {
        color = tone_map(color, present.tone_map);
    }
    if present.linear_output == 0u {
        color = saturate(srgb_encode(color) + present.dither * (spread_noise(pixel) - 0.5));
        if present.target_encodes != 0u { color = srgb_decode(color); }
    }
    return vec4f(color, 1.0) * alpha + present.backdrop * (1.0 - alpha);
}

// An edge pixel whose centre the model misses takes the depth of its nearest neighbour.
fn nearest_depth(pixel: vec2u) -> u32 {
    var nearest = 0xffffffffu;
    for (var tap = 0; tap < 9; tap++) {
        let at = vec2u(max(vec2i(pixel) + vec2i(tap % 3, tap / 3) - 1, vec2i(0)));
        let solid = textureLoad(first_input, min(at, textureDimensions(first_input) - 1u), 0).x;
        let clear = textureLoad(second_input, min(at, textureDimensions(second_input) - 1u), 0).x;
        // Taking 1 away sends "none" to the far end.
        nearest = min(nearest, min(solid - 1u, clear - 1u));
    }
    return nearest + 1u;
}

struct Presented {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f { return presented_color(vec2u(pixel.xy)); }

@fragment
fn fragment_with_depth(@builtin(position) pixel: vec4f) -> Presented {
    var depth = textureLoad(first_input, vec2u(pixel.xy), 0).x;
    if (depth != 0u) != SOLID_PIXELS { discard; }
    if !SOLID_PIXELS { depth = nearest_depth(vec2u(pixel.xy)); }
    let clip = present.clip_from_view * vec4f(0.0, 0.0, -bitcast<f32>(depth), 1.0);
    let z = clip.z / clip.w;
    if depth != 0u && (z < 0.0 || z > 1.0) { discard; }
    return Presented(presented_color(vec2u(pixel.xy)), select(z, present.far_depth, depth == 0u));
}
