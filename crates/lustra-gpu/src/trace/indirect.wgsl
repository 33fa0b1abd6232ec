// One pass over a band of a grid of indirect light. The third and fourth rows of the film say which.

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // The level, the row at which the result starts, the filter's step or 0, and the band's first line.
    let job = film[2];
    // The first round, the one after the last, and all that there are.
    let rounds = vec4u(film[3]);
    let level = u32(job.x);
    let grid = indirect_grid(level);
    let at = id.xy + vec2u(0u, u32(job.w));
    if any(vec2f(at) >= grid.xy) { return; }
    let first = texel_start(grid, vec2f(at));
    var texel: IndirectTexel;
    if level == FINE && !is_refined((vec2f(at) + 0.5) * grid.z) {
        film[u32(job.y) + first + PLACE_ROW] = vec4f(0.0);
        return;
    }
    if job.z == 0.0 {
        if rounds.x > 0u { texel = indirect_texel(level, first); }
        for (var turn = rounds.x; turn < rounds.y && wants_round(level, texel, turn, rounds.z); turn += 1u) {
            texel = traced_round(level, grid, at, turn, rounds.z, texel);
        }
    } else if level == COARSE {
        texel = smoothed_coarse(at, job.z);
    } else {
        texel = smoothed_fine(at, job.z);
    }
    for (var row = 0u; row < ROWS_A_TEXEL; row += 1u) { film[u32(job.y) + first + row] = stored_row(level, texel, row); }
}
