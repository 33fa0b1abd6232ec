// One pass over a band of a grid of indirect light. The third and fourth rows of the film say which. A long chain of paths
// would leave most of a GPU idle, so several rounds are traced side by side, each into a grid of its own, and then merged.

// In place of a filter's step.
const TRACING = 0.0;
const MERGING = -1.0;

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // The level, the row at which the result starts, the filter's step, and the band's first line.
    let job = film[2];
    // The first round, the one after the last, all that there are, and the rows from the grid to those of the rounds.
    let rounds = vec4u(film[3]);
    let level = u32(job.x);
    let grid = indirect_grid(level);
    let at = id.xy + vec2u(0u, u32(job.w));
    if any(vec2f(at) >= grid.xy) {
        return;
    }
    let first = texel_start(grid, vec2f(at));
    let rows = u32(grid.x) * u32(grid.y) * ROWS_A_TEXEL;
    let result = u32(job.y) + id.z * rows + first;
    var texel: IndirectTexel;
    if level == FINE && !is_refined((vec2f(at) + 0.5) * grid.z) {
        film[result + PLACE_ROW] = vec4f(0.0);
        return;
    }
    if job.z <= TRACING && rounds.x > 0u {
        texel = indirect_texel(level, first);
    }
    if job.z == MERGING {
        for (var turn = rounds.x; turn < rounds.y; turn += 1u) {
            texel = with_round(level, texel, indirect_texel(level, rounds.w * (1u + turn - rounds.x) + first), turn);
        }
    } else if job.z == TRACING {
        let turn = rounds.x + id.z;
        if rounds.x > 0u && !(wants_round(level, texel, turn & ~1u, rounds.z) && (level == COARSE || !favours_edges(grid, rounds.z) || is_on_edge(at, texel))) {
            film[result + PLACE_ROW] = vec4f(0.0);
            return;
        }
        let camera = texel_ray(level, grid, at, turn, rounds.z);
        texel = traced_round(level, grid, at, turn, rounds.z, camera, first_surface(camera), texel);
    } else if level == COARSE {
        texel = smoothed_coarse(at, job.z);
    } else {
        texel = smoothed_fine(at, job.z);
    }
    for (var row = 0u; row < ROWS_A_TEXEL; row += 1u) {
        film[result + row] = stored_row(level, texel, row);
    }
}
