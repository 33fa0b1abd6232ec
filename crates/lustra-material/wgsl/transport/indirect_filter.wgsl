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
    if own.place.w == 0.0 && step > 1.0 { return own; }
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
    if step > 2.0 {
        // In the open, few paths meet anything, and the occlusion has the detail.
        let matte = mix(own.matte, mean.matte, saturate(2.0 - 2.5 * own.matte.w));
        mean = own;
        mean.matte = matte;
    }
    return mean;
}

// Whether no path of a mirror's texel, or of those a `step` from it, has met anything.
fn shows_only_sky(texel: vec2u, step: f32) -> bool {
    let grid = indirect_grid(FINE);
    for (var down = -step; down <= step; down += step) {
        for (var across = -step; across <= step; across += step) {
            if indirect_row(FINE, texel_start(grid, vec2f(f32(texel.x) + across, f32(texel.y) + down)) + GLOSSY_ROW).w != 0.0 { return false; }
        }
    }
    return true;
}

// The outlines and textures of what a mirror shows are blurred only as far as its lobe does. The light on them is always.
fn smoothed_fine(texel: vec2u, step: f32) -> IndirectTexel {
    let own = indirect_texel(FINE, texel_start(indirect_grid(FINE), vec2f(f32(texel.x), f32(texel.y))));
    if own.place.w == 0.0 || (own.facing.w == 0.0 && shows_only_sky(texel, step)) { return own; }
    var mean = own;
    var total = 0.0;
    var light = vec3f(0.0);
    var albedo = vec3f(1e-12);
    // Of the paths that met something, since the others know of no blur.
    var reach = vec2f(0.0, 1e-9);
    let own_normal = unit_or(own.beyond.xyz, vec3f(0.0));
    for (var down = -1.0; down <= 1.0; down += 1.0) {
        for (var across = -1.0; across <= 1.0; across += 1.0) {
            let other = neighbour_of(FINE, texel, own, vec2f(across, down), step);
            if other.facing.w == 0.0 { continue; }
            let blur = select(saturate(2.0 * max(own.matte.w, other.matte.w) / step - 0.7), 1.0, across == 0.0 && down == 0.0);
            total += other.facing.w * blur;
            if other.matte.w > 0.0 { reach += other.facing.w * blur * vec2f(other.matte.w, 1.0); }
            mean = mixed_texel(mean, other, other.facing.w * blur / max(total, 1e-9));
            let facing = saturate(2.5 * dot(own_normal, unit_or(other.beyond.xyz, vec3f(0.0))) - 1.25);
            let distances = vec2f(own.beyond.w, other.beyond.w) + 12.0 * own.place.w;
            let nearness = saturate(3.0 * min(distances.x, distances.y) / max(distances.x, distances.y) - 0.8);
            let weight = other.facing.w * max(facing * nearness + 0.02, blur);
            light += weight * other.matte.rgb;
            albedo += weight * other.albedo.rgb;
        }
    }
    mean.matte = vec4f(light / albedo * mean.albedo.rgb, max(own.matte.w, reach.x / reach.y));
    return mean;
}

// What one path tells of the picture in a fine texel, with none of the noise of its light.
fn outline_of(texel: IndirectTexel) -> vec4f { return vec4f(sqrt(texel.glossy.rgb / (1.0 + texel.glossy.rgb) + 0.5 * texel.albedo.rgb + 0.01), 0.5 * texel.glossy.w); }

// Whether a fine texel differs so plainly from one beside it that a single path would leave a jagged or grainy edge.
fn is_on_edge(texel: vec2u, own: IndirectTexel) -> bool {
    let grid = indirect_grid(FINE);
    let outline = outline_of(own);
    var contrast = 0.0;
    var offset = vec2f(1.0, 0.0);
    for (var side = 0u; side < 4u; side += 1u) {
        let other = indirect_texel(FINE, texel_start(grid, vec2f(f32(texel.x), f32(texel.y)) + offset));
        offset = vec2f(-offset.y, offset.x);
        if other.place.w == 0.0 { continue; }
        let change = abs(outline_of(other) - outline);
        let crease = 0.25 * length(other.beyond.xyz - own.beyond.xyz);
        contrast = max(contrast, max(max(max3(change.rgb), change.w), crease) * saturate(2.0 - 0.25 * max(own.matte.w, other.matte.w)));
    }
    return contrast * own.albedo.w > 0.15;
}
