// The same with depth. `solid_layer` holds that of opaque surfaces, and `clear_layer` that of the nearest see-through ones.
// The pixels with an opaque surface are drawn apart from the rest, since only they write depth.

// An edge pixel whose centre the model misses takes the depth of its nearest neighbour.
fn nearest_depth(pixel: vec2u) -> u32 {
    var nearest = 0xffffffffu;
    for (var tap = 0; tap < 9; tap++) {
        let at = vec2u(max(vec2i(pixel) + vec2i(tap % 3, tap / 3) - 1, vec2i(0)));
        let solid = textureLoad(solid_layer, min(at, textureDimensions(solid_layer) - 1u), 0).x;
        let clear = textureLoad(clear_layer, min(at, textureDimensions(clear_layer) - 1u), 0).x;
        // Taking 1 away sends "none" to the far end.
        nearest = min(nearest, min(solid - 1u, clear - 1u));
    }
    return nearest + 1u;
}

struct Presented {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn presented(pixel: vec4f, is_solid: bool) -> Presented {
    var depth = textureLoad(solid_layer, vec2u(pixel.xy), 0).x;
    if (depth != 0u) != is_solid { discard; }
    if !is_solid { depth = nearest_depth(vec2u(pixel.xy)); }
    let clip = present.clip_from_view * vec4f(0.0, 0.0, -bitcast<f32>(depth), 1.0);
    let z = clip.z / clip.w;
    if depth != 0u && (z < 0.0 || z > 1.0) { discard; }
    return Presented(presented_color(vec2u(pixel.xy)), select(z, present.far_depth, depth == 0u));
}

@fragment
fn fragment_solid(@builtin(position) pixel: vec4f) -> Presented { return presented(pixel, true); }

@fragment
fn fragment_rest(@builtin(position) pixel: vec4f) -> Presented { return presented(pixel, false); }
