// One pass over a band of the occlusion that rays find, with the sums of `occlusion_sums.wgsl`. The first pass
// casts a bin of rays from each texel. The second casts more from those that need them, and the third takes means and divides.
// So many in a row would leave most of a GPU idle, so the second shares them out among slices, each with a grid of its own.

const FIRST_RAYS = 0.0;
const MORE_RAYS = 1.0;
// The rows of the first two passes' texels after the place and the facing, which has the roughness in w: the smooth normal
// with the offset of rays, which is negative for a metal, and the four of `Sums`.
const NORMAL_ROW = 2u;
const SUMS_ROW = 3u;
const ROWS_OF_SUMS = 7u;

// The fields of `OcclusionSums`, in a type that adds.
alias Sums = mat4x4f;

fn named(sums: Sums) -> OcclusionSums { return OcclusionSums(sums[0], sums[1], sums[2], sums[3]); }

struct Guide {
    place: vec4f,
    facing: vec4f,
    normal: vec4f,
}

struct Near {
    sums: Sums,
    weight: f32,
    // How many of those that count face as the middle one does, and how many do not; and whether all have sums.
    alike: vec2u,
    is_whole: bool,
}

fn sums_start(at: vec2f) -> u32 { return texel_start(indirect_grid(OCCLUSION), at) / ROWS_A_TEXEL * ROWS_OF_SUMS; }
fn guide_at(first: u32) -> Guide { return Guide(film[first + PLACE_ROW], film[first + FACING_ROW], film[first + NORMAL_ROW]); }

fn rows_a_slice() -> u32 { return u32(film[OCCLUSION].x) * u32(film[OCCLUSION].y) * ROWS_OF_SUMS; }

// The weighted sums of the 3 x 3 texels about one, which have each bin once. They are in so many `slices` from `start` on.
fn near(at: vec2u, own: Guide, start: u32, slices: u32) -> Near {
    let grid = indirect_grid(OCCLUSION);
    var found = Near(Sums(), 0.0, vec2u(0u), true);
    for (var index = 0u; index < BINS; index++) {
        let place = vec2f(at + vec2u(index % 3u, index / 3u)) - 1.0;
        let first = sums_start(place);
        let other = guide_at(u32(film[ROUNDS_ROW].x) + first);
        if other.place.w == 0.0 || any(place < vec2f(0.0)) || any(place >= grid.xy) { continue; }
        let facing = dot(own.normal.xyz, other.normal.xyz);
        let weight = neighbour_weight(abs(dot(other.place.xyz - own.place.xyz, own.facing.xyz)) / own.place.w, facing);
        if weight == 0.0 { continue; }
        let has_sums = film[start + first + PLACE_ROW].w > 0.0;
        for (var part = 0u; part < slices && has_sums; part++) {
            let row = start + part * rows_a_slice() + first + SUMS_ROW;
            found.sums += weight * Sums(film[row], film[row + 1u], film[row + 2u], film[row + 3u]);
        }
        found = Near(found.sums, found.weight + weight, found.alike + vec2u(vec2(faces_alike(facing), !faces_alike(facing))), found.is_whole && has_sums);
    }
    return found;
}

fn is_glossy_metal(guide: Guide) -> bool { return guide.normal.w < 0.0 && guide.facing.w < GLOSSY_OCCLUSION; }

fn wants_more(guide: Guide, found: Near) -> bool {
    return is_alone(found.weight) || shows_steps(named(found.sums), found.alike.x, found.alike.y, is_glossy_metal(guide));
}

// Of the rays from the `first` on that are so many `slices` apart.
fn gathered(at: vec2u, guide: Guide, v: vec3f, first: u32, slices: u32) -> Sums {
    // The first row of the patches, their number, the rays of a sharp reflection, and the directions that they were made of.
    let rays = vec4u(film[RAYS_ROW]);
    let bin = bin_of(at);
    let n = guide.normal.xyz;
    let roughness = guide.facing.w;
    let n_dot_v = max(dot(n, v), 0.01);
    let alpha = patch_alpha(roughness, n_dot_v, f32(rays.w));
    let facets = microfacets(basis_about(facing_normal(n, v)), v, vec2f(ggx_alpha(roughness)));
    let patches = (rays.y + BINS - 1u - bin) / BINS;
    var sums = Sums();
    // One loop has both kinds of ray, so that they are compiled once.
    for (var ray = first; ray < patches + select(0u, rays.z, roughness < ROUGH_OCCLUSION); ray += slices) {
        var l: vec3f;
        var light = vec4f(0.0);
        // Its weights in the two reflections: by its light, and by its area.
        var lobes = vec4f(0.0);
        if ray < patches {
            let row = rays.x + 2u * (bin + BINS * ray);
            l = film[row].xyz * environment_from_world();
            // Under the triangle's own horizon it blocks itself, which the smooth normal is there to hide.
            let above = saturate(8.0 * (dot(guide.facing.xyz, l) - film[row].w));
            light = film[row + 1u] * (above * saturate(dot(n, l)));
            let weight = above * patch_weight(n_dot_v, saturate(dot(n, l)), dot(v, l), alpha, usual_f0(guide.normal.w < 0.0));
            lobes = weight * vec4f(luminance(film[row + 1u].rgb), 0.0, film[row + 1u].w, 0.0);
        } else {
            l = reflect(-v, microfacet_sample(facets, mirror_ray_point(bin + BINS * (ray - patches), rays.z)));
            let brightness = luminance(sky_radiance(sky_place(l))) / max(table_row(SKY_ROWS + 1u).w, 1e-30);
            lobes = saturate(8.0 * dot(guide.facing.xyz, l)) * vec4f(0.0, clamp(brightness, 0.1, 8.0), 0.0, 1.0);
        }
        if light.w + lobes.y <= 0.0 { continue; }
        let left = shadow_transmittance(ShadowRay(guide.place.xyz + guide.facing.xyz * abs(guide.normal.w), l, ENDLESS, true, 1.0));
        let share = luminance(left);
        let shares = vec4f(share, 1.0, share, 1.0);
        sums += Sums(light * vec4f(left, share), light, lobes.xxyy * shares, lobes.zzww * shares);
    }
    return sums;
}

fn store_shares(result: u32, at: vec2u, guide: Guide, usual: Near) {
    let more_start = u32(film[ROUNDS_ROW].y);
    var sums = usual.sums;
    if wants_more(guide, usual) {
        let finer = near(at, guide, more_start, u32(film[ROUNDS_ROW].z));
        if finer.is_whole || is_alone(usual.weight) || is_glossy_metal(guide) { sums = finer.sums; }
    }
    let shares = open_shares(named(sums), guide.facing.w);
    film[result + DIFFUSE_ROW] = shares.diffuse;
    film[result + SPECULAR_ROW] = vec4f(shares.specular, shares.rough_light, 0.0);
}

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // After the level: the row at which the result starts, the pass, and the band's first line. `ROUNDS_ROW` has where the
    // first two passes' results start, and the second's slices.
    let job = film[JOB_ROW];
    let grid = indirect_grid(OCCLUSION);
    let at = id.xy + vec2u(0u, u32(job.w));
    if any(vec2f(at) >= grid.xy) { return; }
    let first = sums_start(vec2f(at));
    let result = u32(job.y) + select(first + id.z * rows_a_slice(), texel_start(grid, vec2f(at)), job.z > MORE_RAYS);
    let camera = camera_ray(vec2u(0u), vec4f((vec2f(at) + 0.5) * grid.z, 0.0, 0.0));
    var guide = guide_at(u32(film[ROUNDS_ROW].x) + first);
    var usual: Near;
    if job.z == FIRST_RAYS {
        let met = surface_seen(BODIES, camera, true);
        let side = select(0.0, grid.z * pixel_side(met.distance), met.area > 0.0);
        guide = Guide(vec4f(met.position, side), vec4f(met.face_normal, met.surface.roughness), vec4f(smooth_normal, select(met.ray_offset, -met.ray_offset, met.surface.metallic > 0.5)));
    } else if guide.place.w > 0.0 {
        usual = near(at, guide, u32(film[ROUNDS_ROW].x), 1u);
        if job.z == MORE_RAYS && !wants_more(guide, usual) { guide.place.w = 0.0; }
    }
    film[result + PLACE_ROW] = guide.place;
    if guide.place.w == 0.0 { return; }
    film[result + FACING_ROW] = guide.facing;
    if job.z > MORE_RAYS {
        store_shares(result, at, guide, usual);
        return;
    }
    film[result + NORMAL_ROW] = guide.normal;
    let sums = gathered(at, guide, unit_or(-camera.direction, guide.facing.xyz), id.z, select(1u, u32(film[ROUNDS_ROW].z), job.z == MORE_RAYS));
    for (var row = 0u; row < 4u; row++) { film[result + SUMS_ROW + row] = sums[row]; }
}
