// A texel of the grids of `indirect.wgsl`, as it is traced and filtered.

struct IndirectTexel {
    // Its surface's position, and its own side there. That is 0 where there is no surface.
    place: vec4f,
    // The triangle's normal, and 1 for light through glass.
    facing: vec4f,
    // Coarse: as in `IndirectLight`. Fine: the light that came by mirrors and glass alone, and the share that is blocked or, through glass, that of a plain background.
    glossy: vec4f,
    // Coarse: as in `IndirectLight`. Fine: the light of the matte surfaces beyond, and the texels over which the lobe blurs them.
    matte: vec4f,
    // Coarse: as in `IndirectLight`. The w of `glow` is the `refinement_at` it. Before the filter it is how much a mirror shows
    // there, and negative for a DENSE one.
    glow: vec4f,
    glint: vec4f,
    // Fine: the albedo of those matte surfaces, and how plainly they show; their normal and distance.
    albedo: vec4f,
    beyond: vec4f,
}

fn texel_place(texel: vec2u) -> vec2f { return vec2f(f32(texel.x), f32(texel.y)); }

fn indirect_texel(level: u32, first: u32) -> IndirectTexel {
    let one = indirect_row(level, first + GLOW_ROW);
    let other = indirect_row(level, first + GLINT_ROW);
    let place = indirect_row(level, first + PLACE_ROW);
    return IndirectTexel(place, indirect_row(level, first + FACING_ROW), indirect_row(level, first + GLOSSY_ROW), indirect_row(level, first + MATTE_ROW), one, other, one, other);
}

// What is stored in one of its rows.
fn stored_row(level: u32, texel: IndirectTexel, row: u32) -> vec4f {
    if row == PLACE_ROW { return texel.place; }
    if row == FACING_ROW { return texel.facing; }
    if row == GLOSSY_ROW { return texel.glossy; }
    if row == MATTE_ROW { return texel.matte; }
    if level == COARSE { return select(texel.glint, texel.glow, row == GLOW_ROW); }
    return select(texel.beyond, texel.albedo, row == ALBEDO_ROW);
}

// `own`, with `share` of the light of `other`.
fn mixed_texel(own: IndirectTexel, other: IndirectTexel, share: f32) -> IndirectTexel {
    return IndirectTexel(
        own.place, own.facing, mix(own.glossy, other.glossy, share), mix(own.matte, other.matte, share),
        mix(own.glow, other.glow, share), mix(own.glint, other.glint, share), mix(own.albedo, other.albedo, share), mix(own.beyond, other.beyond, share),
    );
}

fn is_same_surface(one: IndirectTexel, other: IndirectTexel) -> bool {
    return other.place.w > 0.0 && one.facing.w == other.facing.w && texel_likeness(one.place, one.facing, other.place.xyz, other.facing.xyz, 1.0) > 0.0;
}

// The mean of `before`, which has had so many rounds, and of the `next` if that is of its surface.
fn with_round(level: u32, before: IndirectTexel, next: IndirectTexel, turn: u32) -> IndirectTexel {
    if turn == 0u { return next; }
    if !is_same_surface(before, next) { return before; }
    var mean = mixed_texel(before, next, 1.0 / f32(turn + 1u));
    if level == FINE { mean.matte.w = max(before.matte.w, next.matte.w); }
    return mean;
}
