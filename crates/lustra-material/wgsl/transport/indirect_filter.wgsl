// Smoothing the grids of `indirect.wgsl`, by passes with ever wider steps: Dammertz et al. 2010, "Edge-Avoiding À-Trous
// Wavelet Transform for fast Global Illumination Filtering".

// The texel `offset` steps from `texel`, with its weight in the w of `facing`.
fn neighbour_of(level: u32, texel: vec2u, own: IndirectTexel, offset: vec2f, step: f32) -> IndirectTexel {
    let grid = indirect_grid(level);
    let at = vec2f(f32(texel.x), f32(texel.y)) + step * offset;
    // Beyond the picture's edge the opposite one, which has the same paths, stands in.
    let inside = select(at, at - 2.0 * step * offset, abs(at - 0.5 * (grid.xy - 1.0)) > 0.5 * grid.xy);
    var other = indirect_texel(level, texel_start(grid, inside));
    let tent = (2.0 - abs(offset.x)) * (2.0 - abs(offset.y));
    other.facing.w = select(0.0, tent * texel_likeness(other.place, other.facing, own.place.xyz, own.facing.xyz, step), other.facing.w == own.facing.w);
    return other;
}

fn smoothed_coarse(texel: vec2u, step: f32) -> IndirectTexel {
    let own = indirect_texel(COARSE, texel_start(indirect_grid(COARSE), vec2f(f32(texel.x), f32(texel.y))));
    var mean = own;
    var total = 0.0;
    var refinement = own.glow.w;
    for (var down = -1.0; down <= 1.0; down += 1.0) {
        for (var across = -1.0; across <= 1.0; across += 1.0) {
            let other = neighbour_of(COARSE, texel, own, vec2f(across, down), step);
            // A good mirror is refined well around what the few paths have found in it.
            refinement = max(refinement, other.glow.w * select(0.2 * own.glint.w, 1.0, step == 1.0));
            if other.facing.w == 0.0 { continue; }
            total += other.facing.w;
            mean = mixed_texel(mean, other, other.facing.w / total);
        }
    }
    mean.glow.w = refinement;
    return mean;
}

// The outlines and textures of what a mirror shows are blurred only as far as its lobe does. The light on them is always.
fn smoothed_fine(texel: vec2u, step: f32) -> IndirectTexel {
    let own = indirect_texel(FINE, texel_start(indirect_grid(FINE), vec2f(f32(texel.x), f32(texel.y))));
    if own.place.w == 0.0 { return own; }
    var mean = own;
    var total = 0.0;
    var light = vec3f(0.0);
    var albedo = vec3f(1e-12);
    let own_normal = unit_or(own.beyond.xyz, vec3f(0.0));
    for (var down = -1.0; down <= 1.0; down += 1.0) {
        for (var across = -1.0; across <= 1.0; across += 1.0) {
            let other = neighbour_of(FINE, texel, own, vec2f(across, down), step);
            if other.facing.w == 0.0 { continue; }
            let blur = select(saturate(2.0 * max(own.matte.w, other.matte.w) / step - 0.7), 1.0, across == 0.0 && down == 0.0);
            total += other.facing.w * blur;
            mean = mixed_texel(mean, other, other.facing.w * blur / max(total, 1e-9));
            let facing = saturate(2.5 * dot(own_normal, unit_or(other.beyond.xyz, vec3f(0.0))) - 1.25);
            let nearness = saturate(3.0 * min(own.beyond.w, other.beyond.w) / max(max(own.beyond.w, other.beyond.w), 1e-30) - 0.8);
            let weight = other.facing.w * max(facing * nearness + 0.02, blur);
            light += weight * other.matte.rgb;
            albedo += weight * other.albedo.rgb;
        }
    }
    mean.matte = vec4f(light / albedo * mean.albedo.rgb, max(own.matte.w, mean.matte.w));
    return mean;
}
