// The same as `visibility.wgsl`, from the grid that rays have filled.

struct TracedVisibility {
    seen: Visibility,
    // The share of the specular lobe that is open, whatever the light there.
    specular_open: f32,
    // As in `Occlusion`, in units of the environment's mean.
    rough_light: f32,
}

fn traced_visibility(point: Point, stray: f32) -> TracedVisibility {
    var sum: VisibilitySum;
    var lobe = vec2f(1e-7, 0.0);
    var is_own = false;
    let grid = indirect_grid(OCCLUSION);
    let at = (point.pixel - view.jitter) / grid.z - 0.5;
    for (var corner = 0u; corner < 4u; corner++) {
        let side = vec2f(vec2u(corner & 1u, corner >> 1u));
        let first = texel_start(grid, floor(at) + side);
        let place = indirect_row(OCCLUSION, first + PLACE_ROW);
        if place.w == 0.0 { continue; }
        let height = abs(dot(place.xyz - frame.eye - point.offset, point.face_normal)) / (2.0 * place.w);
        let alike = saturate(1.0 - height) * saturate(4.0 * dot(indirect_row(OCCLUSION, first + FACING_ROW).xyz, point.face_normal) - 2.9);
        let shares = 1.01 - abs(fract(at) - side);
        let weight = shares.x * shares.y * (alike + stray);
        let diffuse = indirect_row(OCCLUSION, first + DIFFUSE_ROW);
        let specular = indirect_row(OCCLUSION, first + SPECULAR_ROW);
        sum.light += weight * vec4f(diffuse.rgb, specular.x);
        lobe += weight * specular.yz;
        is_own = is_own || alike > 0.1;
        sum.open += weight * diffuse.w;
        sum.weight += weight;
    }
    return TracedVisibility(mean_visibility(sum), lobe.x / (sum.weight + 1e-7), select(0.0, lobe.y / (sum.weight + 1e-7), is_own));
}
