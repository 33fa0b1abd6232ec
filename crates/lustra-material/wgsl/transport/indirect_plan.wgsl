// Which rounds of paths the texels of `indirect.wgsl` get.

// One of them.
struct Round {
    // The grids of this layer are the first two while it is traced.
    layer: u32,
    level: u32,
    grid: vec4f,
    texel: vec2u,
    // As `spacing_of` gives it.
    spacing: f32,
    // Its number, and the most that a texel gets.
    turn: u32,
    turns: u32,
    // Of a fine texel, the share of the sky that the coarse one over it sees.
    openness: f32,
}

fn has_caustics() -> bool { return table_row(OPTIONS_ROW).w >= 0.0 || table_row(LAMPS_ROW).z == 1.0; }

// Whether a texel of that level has enough of them to be traced much as the path tracer would.
fn is_thorough(level: u32, turns: u32) -> bool { return turns >= select(8u, 64u, level == COARSE); }

// Whether a fine grid is so large that it may be SPARSE, and only texels on an edge get more than one round. Its blocks are then wider.
fn is_sparing(grid: vec4f, turns: u32) -> bool { return grid.x * grid.y > 40000.0 && !is_thorough(FINE, turns); }

// The share of its light that `surface` has from its specular lobe, and that lobe's strength.
fn specular_share(surface: Surface, v: vec3f) -> vec2f {
    let fresnel = max(surface.specular_weight, surface.clearcoat.weight) * mix(max3(surface.f0), 1.0, schlick_weight(dot(surface.normal, v)));
    let specular = mix(fresnel, max3(surface.base_color), surface.metallic);
    let diffuse = (1.0 - surface.metallic) * (1.0 - surface.transmission) * (1.0 - fresnel) * luminance(surface.base_color);
    return vec2f(specular / (specular + diffuse + 0.02), specular);
}

// Whether lamps or caustics may light even what is in the open.
fn has_bright_spots() -> bool { return table_row(LIGHT_TREE_ROW).z == 1.0 || has_caustics(); }

// How many a coarse texel gets, of which the occlusion says that such shares of its cosine and specular lobes are `blocked`.
// It has more the more it depends on other surfaces, and in the open none. `shares` are those of its light from any
// reflection, and from one that the fine grid cannot take over.
fn coarse_rounds(blocked: vec2f, shares: vec2f, turns: u32) -> u32 {
    if !has_bright_spots() && max(blocked.x, 2.5 * blocked.y * square(shares.x)) * f32(turns) < 0.8 { return 0u; }
    let enclosure = square(blocked.x);
    let need = max(enclosure * (0.3 + 0.7 * square(enclosure)), 0.3 * blocked.y * shares.y) + select(0.02, 0.22, has_bright_spots());
    return min(u32(need * f32(turns)) + 1u, turns);
}

// Glass needs them only for its faint reflection. A veil has as many in the open too, since the occlusion is that of what lies behind it.
fn glass_rounds(job: Round) -> u32 { return job.turns / 10u; }
fn least_rounds(job: Round) -> u32 { return select(0u, glass_rounds(job), job.layer == VEILS); }

// The most that any material asks for.
fn most_rounds(job: Round, blocked: vec2f) -> u32 { return max(coarse_rounds(blocked, vec2f(1.0), job.turns), least_rounds(job)); }

// Those of the surface `met` by `camera`.
fn rounds_for(job: Round, blocked: vec2f, camera: CameraRay, met: PathVertex) -> u32 {
    if !is_of_layer(job.layer, met) { return 0u; }
    let share = specular_share(met.surface, unit_or(-camera.direction, met.face_normal)).x;
    let sharp = sharpness(traced_roughness(met.surface));
    let rounds = max(coarse_rounds(blocked, share * vec2f(1.0, 1.0 - sharp), job.turns), least_rounds(job));
    return min(rounds, select(job.turns, glass_rounds(job), glassiness(met.surface) > 0.95));
}

// The refinement of a coarse texel with nothing about it, and of a mirror that is not crisp, under a fine grid that `spares` or not.
fn refinements(spares: bool) -> vec2f { return vec2f(select(UNTRACED, UNREFINED, has_bright_spots()), select(DENSE, SPARSE, spares)); }

// The first of a texel.
fn first_round(layer: u32, level: u32, texel: vec2u, spacing: f32, turns: u32) -> Round {
    var job = Round(layer, level, indirect_grid(level), texel, spacing, 0u, turns, 1.0);
    let coarse = indirect_grid(COARSE);
    if level == FINE { job.openness -= indirect_row(COARSE, texel_start(coarse, floor((texel_place(texel) + 0.5) * job.grid.z / coarse.z)) + MATTE_ROW).w; }
    return job;
}

// The spacing of a `texel` in the fine grid, or 0 if it is not traced.
fn fine_spacing(texel: vec2u, refinement: f32) -> f32 {
    let is_traced = refinement == DENSE || (refinement == SPARSE && ((texel.x | texel.y) & 1u) == 0u);
    return select(0.0, spacing_of(refinement), is_traced);
}

// A texel's number in its block of `side` by `side`, such that each quarter of a block has every fourth number.
fn interleaved(texel: vec2u, side: u32) -> u32 {
    var number = 0u;
    for (var bit = 1u; bit < side; bit *= 2u) { number = 4u * number + u32(((texel.x ^ texel.y) & bit) != 0u) + 2u * u32((texel.y & bit) != 0u); }
    return number;
}

// Its number among those of its block. Those that a fine texel takes together are neighbours, and so spread evenly too.
fn round_number(job: Round) -> u32 {
    if job.level == COARSE { return 16u * job.turn + interleaved(job.texel, 4u); }
    let shift = u32(job.spacing) - 1u;
    let side = select(8u, 16u, is_sparing(job.grid, job.turns)) >> shift;
    let own = interleaved(vec2u(job.texel.x >> shift, job.texel.y >> shift), side);
    if job.turn == 0u { return own; }
    return (side * side + own) * (job.turns - 1u) + job.turn - 1u;
}

// Where in the picture it starts: the first in the middle of its texel, and the others spread over it, if it is fine or thorough.
fn round_ray(job: Round) -> CameraRay {
    var offset = vec2f(0.0);
    if job.level == FINE && job.turn > 0u {
        let count = f32(job.turns - 1u);
        offset = (vec2f(f32(job.turn - 1u), f32(reverseBits(job.turn - 1u) >> 16u) / 65536.0 * count) + 0.5) / count - 0.5;
    }
    // How many a coarse one gets is not known, so any number must be even.
    if job.level == COARSE && is_thorough(COARSE, job.turns) { offset = fract(0.5 + f32(job.turn) * vec2f(0.7548777, 0.5698403)) - 0.5; }
    let place = texel_place(job.texel) + 0.5 + offset * job.spacing;
    return camera_ray(vec2u(0u, 0u), vec4f(place * job.grid.z, 0.0, 0.0));
}
