// Reading a material's textures. The generated `read_textures` calls these for the slots that are filled.

struct Sampled {
    texels: Texels,
    // The texel of the slot whose mips hold coverage, and the level that it was read at.
    mask: f32,
    mask_level: f32,
}

fn slot_uv(slot: SlotBlock, uv: vec2f) -> vec2f {
    return vec2f(dot(slot.u_row, vec3f(uv, 1.0)), dot(slot.v_row, vec3f(uv, 1.0)));
}


// A layer of an array texture shares its sampler, which repeats and interpolates; the slot's own wrapping and
// filter are done here. The derivatives come from before the folding, which would break them at each seam.
fn sample_layer(layers: texture_2d_array<f32>, layer_sampler: sampler, slot: SlotBlock, uv: vec2f, uv_dx: vec2f, uv_dy: vec2f) -> vec4f {
    let magnified = slot.nearest_size.x > 0.0 && all(max(abs(uv_dx), abs(uv_dy)) * slot.nearest_size < vec2f(1.0));
    let at = select(uv, (floor(uv * slot.nearest_size) + 0.5) / max(slot.nearest_size, vec2f(1.0)), magnified);
    let folded = select(at, 1.0 - abs(1.0 - 2.0 * fract(0.5 * at)), slot.wrap == vec2u(WRAP_MIRROR));
    let margin = min(0.5 * max(1.0 / vec2f(textureDimensions(layers)), 2.0 * max(abs(uv_dx), abs(uv_dy))), vec2f(0.5));
    let wrapped = select(clamp(folded, margin, 1.0 - margin), at, slot.wrap == vec2u(WRAP_REPEAT));
    return textureSampleGrad(layers, layer_sampler, wrapped, slot.layer, uv_dx * slot.mip_scale, uv_dy * slot.mip_scale);
}
