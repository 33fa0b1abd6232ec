// Smoothing the grids of `indirect.wgsl`, by passes with ever wider steps: Dammertz et al. 2010, "Edge-Avoiding À-Trous
// Wavelet Transform for fast Global Illumination Filtering".

struct Neighbour {
    // Its first row.
    first: u32,
    weight: f32,
}

// The one that is `offset` steps from `texel`.
fn neighbour_of(level: u32, texel: vec2u, own: IndirectTexel, offset: vec2f, step: f32, spacing: f32) -> Neighbour {
    let grid = indirect_grid(level);
    let shift = step * spacing * offset;
    let at = texel_place(texel) + shift;
    // Beyond the picture's edge the opposite one, which has the same paths, stands in.
    let first = texel_start(grid, select(at, at - 2.0 * shift, abs(at - 0.5 * (grid.xy - 1.0)) > 0.5 * grid.xy));
    let place = indirect_row(level, first + PLACE_ROW);
    if place.w == 0.0 { return Neighbour(first, 0.0); }
    let facing = indirect_row(level, first + FACING_ROW);
    let tent = (2.0 - abs(offset.x)) * (2.0 - abs(offset.y));
    return Neighbour(first, select(0.0, tent * texel_likeness(place, facing, own.place.xyz, own.facing.xyz, step), facing.w == own.facing.w));
}

// What is to be traced about a coarse texel. The first step finds that from the paths beside it, and the second refines a good
// mirror well around what those few have found. `usual` are the `refinements`.
fn refinement_of(texel: vec2u, own: IndirectTexel, step: f32, usual: vec2f) -> f32 {
    if step > 2.0 || (step == 2.0 && own.glint.w < GOOD_MIRROR) { return own.glow.w; }
    let grid = indirect_grid(COARSE);
    var refinement = usual.x;
    for (var down = -step; down <= step; down += step) {
        for (var across = -step; across <= step; across += step) {
            let first = texel_start(grid, texel_place(texel) + vec2f(across, down));
            if indirect_row(COARSE, first + PLACE_ROW).w == 0.0 { continue; }
            let shown = indirect_row(COARSE, first + GLOW_ROW).w;
            let found = select(UNREFINED, select(DENSE, usual.y, shown > 0.0), abs(shown) >= 1.0);
            refinement = max(refinement, select(shown, found, step == 1.0));
        }
    }
    return refinement;
}

// The weighted sum of the light about a coarse texel, up to so many steps each way. The weights' own sum is in the w of `place`.
fn coarse_sum(texel: vec2u, own: IndirectTexel, step: f32, reach: f32) -> IndirectTexel {
    var sum: IndirectTexel;
    for (var down = -reach; down <= reach; down += 1.0) {
        for (var across = -reach; across <= reach; across += 1.0) {
            let other = neighbour_of(COARSE, texel, own, vec2f(across, down) / reach, step * reach, 1.0);
            if other.weight == 0.0 { continue; }
            sum.place.w += other.weight;
            sum.matte += other.weight * indirect_row(COARSE, other.first + MATTE_ROW);
            sum.glossy += other.weight * indirect_row(COARSE, other.first + GLOSSY_ROW);
            sum.glow += other.weight * indirect_row(COARSE, other.first + GLOW_ROW);
            sum.glint += other.weight * indirect_row(COARSE, other.first + GLINT_ROW);
        }
    }
    return sum;
}

// 1 where an `other` light differs from a texel's `own` by no more than `noise` in any colour, and 0 where it plainly does.
// A rare bright path makes a texel lighter in all colours, which so may go further.
fn as_noise(own: vec3f, other: vec3f, noise: f32) -> f32 {
    let excess = own - other;
    return saturate(2.0 - max3(abs(excess - 0.6 * max(min3(excess), 0.0))) / (noise + 1e-30));
}

// `own` without the blotches that the texels a wide `step` away can take out. They count in opposite pairs, which leaves every
// slope as it is, and only as far as they tell of no shadow. `noise` is a share of its light.
fn evened(texel: vec2u, own: IndirectTexel, step: f32, noise: f32) -> IndirectTexel {
    let grid = indirect_grid(COARSE);
    let blockers = own.matte.rgb / own.matte.w;
    let tolerance = noise * luminance(blockers + abs(own.glow.rgb));
    var matte = 2.0 * own.matte;
    var glow = vec4f(2.0 * own.glow.rgb, 2.0);
    var total = 2.0;
    for (var pair = 0u; pair < 4u; pair += 1u) {
        let offset = vec2f(f32(u32(pair > 0u)), select(f32(pair) - 2.0, 1.0, pair == 0u));
        let one = neighbour_of(COARSE, texel, own, offset, step, 1.0);
        let other = neighbour_of(COARSE, texel, own, -offset, step, 1.0);
        let outside = abs(texel_place(texel) - 0.5 * (grid.xy - 1.0)) + step * abs(offset) - 0.5 * grid.xy;
        let weight = min(one.weight, other.weight);
        if weight == 0.0 || max(outside.x, outside.y) > 0.0 { continue; }
        let between = 0.5 * (indirect_row(COARSE, one.first + MATTE_ROW) + indirect_row(COARSE, other.first + MATTE_ROW));
        let share = weight * as_noise(blockers, between.rgb / (between.w + 1e-9), tolerance);
        matte += share * between;
        total += share;
        let lit = 0.5 * (indirect_row(COARSE, one.first + GLOW_ROW).rgb + indirect_row(COARSE, other.first + GLOW_ROW).rgb);
        glow += weight * as_noise(own.glow.rgb, lit, 0.25 * tolerance) * vec4f(lit, 1.0);
    }
    var mean = own;
    mean.matte = matte / total;
    if step == 4.0 { mean.glow = vec4f(glow.rgb / glow.w, own.glow.w); }
    return mean;
}

// `turns` are the most rounds of a texel.
fn smoothed_coarse(texel: vec2u, step: f32, turns: u32, usual: vec2f) -> IndirectTexel {
    let own = indirect_texel(COARSE, texel_start(indirect_grid(COARSE), texel_place(texel)));
    let refinement = refinement_of(texel, own, step, usual);
    // The share of its light by which a texel in a room may be off, once it has the mean of its block.
    let noise = 1.6 / f32(turns);
    var mean = own;
    if step > 2.0 && own.matte.w >= 0.5 { mean = evened(texel, own, step, noise); }
    if step > 4.0 { return mean; }
    var sum: IndirectTexel;
    if own.place.w > 0.0 { sum = coarse_sum(texel, own, step, 1.0); }
    // Wide steps miss a slanted sliver, which so takes every texel along it.
    if step == 2.0 && own.place.w > 0.0 && sum.place.w < 8.5 { sum = coarse_sum(texel, own, 1.0, 4.0); }
    let scale = 1.0 / max(sum.place.w, 1e-9);
    if step > 2.0 {
        // In the open, few paths meet anything, and the occlusion has the detail.
        mean.matte = mix(mean.matte, scale * sum.matte, saturate(2.0 - 2.5 * own.matte.w));
        mean.glossy = mix(own.glossy, scale * sum.glossy, saturate(1.0 - 2.5 * own.glossy.w) * (1.0 - own.glint.w));
        return mean;
    }
    mean.matte = scale * sum.matte;
    mean.glossy = scale * sum.glossy;
    mean.glint = scale * sum.glint;
    let glow = scale * sum.glow.rgb;
    // In a room a texel has so many rounds that a great change is no noise, but the edge of a shadow.
    let change = luminance(abs(glow - own.glow.rgb)) / (luminance(abs(glow) + mean.matte.rgb) + 1e-30);
    let kept = select(0.0, smoothstep(0.9, 1.0, mean.matte.w) * saturate(1.0 - 0.06 / max(change, 1e-9)), step == 2.0);
    mean.glow = vec4f(mix(glow, own.glow.rgb, kept), refinement);
    return mean;
}

// Whether no path of a mirror's texel, or of those a `step` from it, has met anything.
fn shows_only_sky(texel: vec2u, step: f32) -> bool {
    let grid = indirect_grid(FINE);
    for (var down = -step; down <= step; down += step) {
        for (var across = -step; across <= step; across += step) {
            let first = texel_start(grid, texel_place(texel) + vec2f(across, down));
            if indirect_row(FINE, first + GLOSSY_ROW).w != 0.0 && indirect_row(FINE, first + PLACE_ROW).w > 0.0 { return false; }
        }
    }
    return true;
}

// The outlines and textures of what a mirror shows are blurred only as far as its lobe does. The light on them is always.
fn smoothed_fine(texel: vec2u, step: f32, spacing: f32) -> IndirectTexel {
    var own = indirect_texel(FINE, texel_start(indirect_grid(FINE), texel_place(texel)));
    let reach = step * spacing;
    if own.place.w == 0.0 || reach > 8.0 || (own.facing.w == 0.0 && shows_only_sky(texel, reach)) { return own; }
    var sum: IndirectTexel;
    var total = 1e-9;
    var light = vec3f(0.0);
    var albedo = vec3f(1e-12);
    // Of the paths that met something, since the others know of no blur.
    var blurs = vec2f(0.0, 1e-9);
    let own_normal = own.beyond.xyz * inverseSqrt(dot(own.beyond.xyz, own.beyond.xyz) + 1e-20);
    for (var down = -1.0; down <= 1.0; down += 1.0) {
        for (var across = -1.0; across <= 1.0; across += 1.0) {
            let neighbour = neighbour_of(FINE, texel, own, vec2f(across, down), step, spacing);
            if neighbour.weight == 0.0 { continue; }
            let other = indirect_texel(FINE, neighbour.first);
            let blur = select(saturate(max(own.matte.w, other.matte.w) * (2.0 / reach) - 0.7), 1.0, across == 0.0 && down == 0.0);
            let blurred = neighbour.weight * blur;
            total += blurred;
            blurs += select(0.0, blurred, other.matte.w > 0.0) * vec2f(other.matte.w, 1.0);
            sum.glossy += blurred * other.glossy;
            sum.albedo += blurred * other.albedo;
            sum.beyond += blurred * other.beyond;
            let facing = saturate(2.5 * dot(own_normal, other.beyond.xyz) * inverseSqrt(dot(other.beyond.xyz, other.beyond.xyz) + 1e-20) - 1.25);
            let distances = vec2f(own.beyond.w, other.beyond.w) + 12.0 * own.place.w;
            let nearness = saturate(3.0 * min(distances.x, distances.y) / max(distances.x, distances.y) - 0.8);
            let weight = neighbour.weight * max(facing * nearness + 0.02, blur);
            light += weight * other.matte.rgb;
            albedo += weight * other.albedo.rgb;
        }
    }
    own.glossy = sum.glossy / total;
    own.albedo = sum.albedo / total;
    own.beyond = sum.beyond / total;
    own.matte = vec4f(light / albedo * own.albedo.rgb, max(own.matte.w, blurs.x / blurs.y));
    return own;
}

// What one path tells of the picture in a fine texel, with none of the noise of its light.
fn outline_of(texel: IndirectTexel) -> vec4f { return vec4f(sqrt(texel.glossy.rgb / (1.0 + texel.glossy.rgb) + 0.5 * texel.albedo.rgb + 0.01), 0.5 * texel.glossy.w); }

// Whether a fine texel differs so plainly from one beside it that a single path would leave a jagged or grainy edge.
fn is_on_edge(texel: vec2u, own: IndirectTexel, spacing: f32) -> bool {
    let grid = indirect_grid(FINE);
    let outline = outline_of(own);
    var contrast = 0.0;
    var offset = vec2f(spacing, 0.0);
    for (var side = 0u; side < 4u; side += 1u) {
        let other = indirect_texel(FINE, texel_start(grid, texel_place(texel) + offset));
        offset = vec2f(-offset.y, offset.x);
        if other.place.w == 0.0 { continue; }
        let change = abs(outline_of(other) - outline);
        let crease = 0.25 * length(other.beyond.xyz - own.beyond.xyz);
        // A lamp is plain even in a dim mirror.
        let glare = 0.5 * (abs(luminance(other.glossy.rgb - own.glossy.rgb)) - BRIGHTEST_REFRACTION);
        contrast = max(contrast, max(max(max3(change.rgb), change.w), max(crease, glare)) * saturate(2.0 - 0.25 * max(own.matte.w, other.matte.w)));
    }
    return contrast * own.albedo.w > 0.1 + 0.06 * spacing;
}
