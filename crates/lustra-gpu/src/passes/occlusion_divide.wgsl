// Turns the sums of all batches into shares, beside the surface from the guide (`first_input`) and any
// bounced light (`color_input`).

@group(2) @binding(0) var arriving_sums: texture_2d<f32>;
@group(2) @binding(1) var possible_sums: texture_2d<f32>;
@group(2) @binding(2) var open_sums: texture_2d<f32>;

fn texel_at(pixel: vec2f) -> vec4u {
    let at = vec2u(pixel);
    let guide = textureLoad(first_input, at, 0);
    // Where no direction counts, nothing is blocked.
    let shares = (textureLoad(arriving_sums, at, 0) + 1e-5) / (textureLoad(possible_sums, at, 0) + 1e-5);
    let open = textureLoad(open_sums, at, 0) + 1e-5;
    let bounced = textureLoad(color_input, min(at, textureDimensions(color_input) - 1u), 0);
    return pack_visibility(Visibility(shares.rgb, shares.a, open.x / open.y, bounced), unpack_direction_12(guide.z), guide.w);
}
