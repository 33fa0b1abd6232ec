// Turns the sums of all batches into shares, beside the surface from the guide (`guide_image`) and any
// bounced light (`bounced_light`).

fn texel_at(pixel: vec2f) -> vec4u {
    let at = vec2u(pixel);
    let guide = textureLoad(guide_image, at, 0);
    // Where no direction counts, nothing is blocked.
    let shares = (textureLoad(arriving_sums, at, 0) + 1e-5) / (textureLoad(possible_sums, at, 0) + 1e-5);
    let open = textureLoad(open_sums, at, 0) + 1e-5;
    let bounced = textureLoad(bounced_light, min(at, textureDimensions(bounced_light) - 1u), 0);
    return pack_visibility(Visibility(shares.rgb, shares.a, open.x / open.y, bounced), unpack_direction_12(guide.z), guide.w);
}
