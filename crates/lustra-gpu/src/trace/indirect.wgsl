// One pass over a band of a grid of indirect light. A long chain of paths would leave most of a GPU idle, so several rounds
// are traced side by side, each into a grid of its own, and then merged.

// In place of a filter's step.
const TRACING = 0.0;
const MERGING = -1.0;

// The greatest shares of the cosine and the specular lobe that are blocked in the four texels of occlusion around `pixel`.
fn blocked_at(pixel: vec2f) -> vec2f {
    let grid = indirect_grid(OCCLUSION);
    var most = vec2f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let first = texel_start(grid, floor(pixel / grid.z - 0.5) + vec2f(vec2u(corner & 1u, corner >> 1u)));
        let open = vec2f(indirect_row(OCCLUSION, first + DIFFUSE_ROW).w, indirect_row(OCCLUSION, first + SPECULAR_ROW).x);
        if indirect_row(OCCLUSION, first + PLACE_ROW).w > 0.0 { most = max(most, 1.0 - open); }
    }
    return most;
}

// Nothing, unless a texel whose mean so far is `before` gets that round.
fn round_if_wanted(job: Round, before: IndirectTexel) -> IndirectTexel {
    let camera = round_ray(job);
    let blocked = blocked_at((vec2f(job.texel) + 0.5) * job.grid.z);
    if job.level == COARSE {
        if job.turn >= most_rounds(job, blocked) { return IndirectTexel(); }
    } else if job.turn > 0u && (before.place.w == 0.0 || (is_sparing(job.grid, job.turns) && !is_on_edge(job.texel, before, job.spacing))) {
        return IndirectTexel();
    }
    let met = first_surface(job.layer, camera, job.grid.z * job.spacing);
    if job.level == COARSE && job.turn >= rounds_for(job, blocked, camera, met) { return IndirectTexel(); }
    return traced_round(job, camera, met, before);
}

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // The level plus the layer, the row at which the result starts, the filter's step, and the band's first line.
    let job = film[JOB_ROW];
    // The first round, the one after the last, all that there are, and 1 if the fine grid is sparing.
    let rounds = vec4u(film[ROUNDS_ROW]);
    let level = u32(job.x) % VEILS;
    let grid = indirect_grid(level);
    let at = id.xy + vec2u(0u, u32(job.w));
    if any(vec2f(at) >= grid.xy) { return; }
    let first = texel_start(grid, vec2f(at));
    let rows = u32(grid.x) * u32(grid.y) * ROWS_A_TEXEL;
    let result = u32(job.y) + id.z * rows + first;
    var spacing = 1.0;
    if level == FINE { spacing = fine_spacing(at, refinement_at(BODIES, (vec2f(at) + 0.5) * grid.z)); }
    if spacing == 0.0 {
        film[result + PLACE_ROW] = vec4f(0.0);
        return;
    }
    var texel: IndirectTexel;
    if job.z <= TRACING && rounds.x > 0u { texel = indirect_texel(level, first); }
    if job.z == MERGING {
        for (var turn = rounds.x; turn < rounds.y; turn += 1u) {
            let start = rows * (1u + turn - rounds.x) + first;
            if indirect_row(level, start + PLACE_ROW).w > 0.0 { texel = with_round(level, texel, indirect_texel(level, start), turn); }
        }
    } else if job.z == TRACING {
        var own = first_round(u32(job.x) - level, level, at, spacing, rounds.z);
        own.turn = rounds.x + id.z;
        texel = round_if_wanted(own, texel);
    } else if level == COARSE {
        texel = smoothed_coarse(at, job.z, rounds.z, refinements(rounds.w == 1u));
    } else {
        texel = smoothed_fine(at, job.z, spacing);
    }
    // Of a round that found nothing, only the place is read.
    for (var row = 0u; row < select(ROWS_A_TEXEL, 1u, job.z == TRACING && texel.place.w == 0.0); row += 1u) {
        film[result + row] = stored_row(level, texel, row);
    }
}
