// Tracing the grids of `indirect.wgsl`. A block of texels shares one evenly spread set of paths, which is the same in
// every block. So the filter, whose width is whole blocks, leaves no grain: Keller and Heidrich 2001, "Interleaved Sampling".

// Of a coarse texel in one round, which may have a glossy one too. A fine texel has one path, or one for each colour.
const MATTE_PATHS = 2u;
// Glass shrinks a highlight to less than a pixel, which one of so few paths would turn white.
const BRIGHTEST_REFRACTION = 2.5;
// Added to an albedo that light is divided by.
const LEAST_ALBEDO = 0.03;

struct IndirectTexel {
    // Its surface's position, and its own side there. That is 0 where there is no surface.
    place: vec4f,
    // The triangle's normal, and 1 for light through glass.
    facing: vec4f,
    // Coarse: as in `IndirectLight`. Fine: the light that came by mirrors and glass alone, and the share that is blocked or, through glass, that of a plain background.
    glossy: vec4f,
    // Coarse: as in `IndirectLight`. Fine: the light of the matte surfaces beyond, and the texels over which the lobe blurs them.
    matte: vec4f,
    // Coarse: as in `IndirectLight`. Where the w of `glow` reaches 1, the fine grid is traced.
    glow: vec4f,
    glint: vec4f,
    // Fine: the albedo of those matte surfaces, and how plainly they show; their normal and distance.
    albedo: vec4f,
    beyond: vec4f,
}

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

fn is_solid_glass(vertex: PathVertex) -> bool {
    return placement_row(vertex.placement).x > 0.0 && vertex.surface.transmission * (1.0 - vertex.surface.metallic) > 0.1;
}

// Whether it mostly shows what lies straight behind it, which is then the one to be lit.
fn is_veil(vertex: PathVertex) -> bool {
    return vertex.surface.alpha < 0.8 || (vertex.surface.transmission * (1.0 - vertex.surface.metallic) > 0.3 && !is_solid_glass(vertex));
}

// The share of its light that `surface` has from a sharp reflection, and that reflection's strength.
fn mirror_share(surface: Surface, v: vec3f) -> vec2f {
    let fresnel = max(surface.specular_weight, surface.clearcoat.weight) * mix(max3(surface.f0), 1.0, schlick_weight(dot(surface.normal, v)));
    let specular = mix(fresnel, max3(surface.base_color), surface.metallic);
    let diffuse = (1.0 - surface.metallic) * (1.0 - fresnel) * luminance(surface.base_color);
    return sharpness(traced_roughness(surface)) * vec2f(specular / (specular + diffuse + 0.02), specular);
}

// The side of a texel at a depth.
fn texel_side(grid: vec4f, depth: f32) -> f32 { return grid.z * length(table_row(CAMERA_ROWS + 2u).xyz + depth * table_row(CAMERA_ROWS + 5u).xyz); }

// A texel's number in its block of `side` by `side`, such that each quarter of a block has every fourth number.
fn interleaved(texel: vec2u, side: u32) -> u32 {
    var number = 0u;
    for (var bit = 1u; bit < side; bit *= 2u) { number = 4u * number + u32(((texel.x ^ texel.y) & bit) != 0u) + 2u * u32((texel.y & bit) != 0u); }
    return number;
}

// Whether a fine grid is so large that only texels on an edge get more than one of their few rounds. Its blocks are then wider.
fn favours_edges(grid: vec4f, turns: u32) -> bool { return grid.x * grid.y > 65536.0 && turns < 8u; }

// The number of a round among those of its block. Those that a texel takes together are neighbours, and so spread evenly too.
fn round_number(level: u32, grid: vec4f, texel: vec2u, turn: u32, turns: u32) -> u32 {
    if level == COARSE { return 2u * (16u * (turn >> 1u) + interleaved(texel, 4u)) + (turn & 1u); }
    let side = select(8u, 16u, favours_edges(grid, turns));
    if turn == 0u { return interleaved(texel, side); }
    return (side * side + interleaved(texel, side)) * (turns - 1u) + turn - 1u;
}

// A path that leaves `vertex` for `direction`, which was sampled with `pdf`.
fn path_from(vertex: PathVertex, direction: vec3f, pdf: f32, sequence: Sequence) -> Path {
    var path = path_start(ray_start(vertex, vertex.face_normal), select(direction, reflect(direction, vertex.face_normal), dot(direction, vertex.face_normal) < 0.0), sequence);
    path.bounces = 1u;
    path.heading = vec3f(0.0);
    path.last = Receiver(vertex.position, vertex.surface.normal, vertex.ray_offset);
    path.last_pdf = pdf;
    return path;
}

// What emissive surfaces send to the two lobes of `vertex`, by one sample of them.
fn emitted_light(vertex: PathVertex, facets: Microfacets, roughness: f32, has_glossy_path: bool, sequence: Sequence) -> IndirectTexel {
    var texel: IndirectTexel;
    let n = vertex.surface.normal;
    let incoming = source_sample(TREE_SOURCE, Receiver(vertex.position, n, vertex.ray_offset), vec4f(0.0), sequence, FLOOR_DRAW);
    let l = incoming.direction;
    if incoming.pdf == 0.0 || min(dot(n, l), dot(vertex.face_normal, l)) <= 0.0 || max3(incoming.light) <= 0.0 { return texel; }
    let light = incoming.light * shadow_transmittance(ShadowRay(ray_start(vertex, l), l, incoming.distance, false, 1.0)) / incoming.pdf;
    let v = facets.basis * facets.v;
    let split = table_entry(facets.v.z, roughness);
    let glossy_pdf = select(0.0, 0.25 * microfacet_pdf(facets, unit_or(v + l, n)), has_glossy_path);
    texel.glow = vec4f(light * (dot(n, l) / PI * power_heuristic(incoming.pdf, dot(n, l) / PI)), 0.0);
    texel.glint = vec4f(light * (ggx_lobe(n, v, l, facets.alpha.x) / (split.x + split.y) * power_heuristic(incoming.pdf, glossy_pdf)), 0.0);
    return texel;
}

// Whether a texel that has had so many rounds gets another. A coarse one gets more the more it depends on other surfaces,
// and where lamps or caustics may light it. They come in pairs, since luck would decide too much after each.
fn wants_round(level: u32, texel: IndirectTexel, turn: u32, turns: u32) -> bool {
    let has_bright_spots = table_row(LIGHT_TREE_ROW).z == 1.0 || table_row(OPTIONS_ROW).w >= 0.0;
    let enclosure = square(max(texel.matte.w, texel.glossy.w * texel.glint.w));
    let need = enclosure * (0.3 + 0.7 * square(enclosure)) + select(0.03, 0.24, has_bright_spots);
    return texel.place.w > 0.0 && (level == FINE || (turn & 1u) == 1u || f32(turn) < need * f32(turns));
}

// Where in the picture a round starts: the first in the middle of its texel, and the others of a fine one spread over it.
fn texel_ray(level: u32, grid: vec4f, texel: vec2u, turn: u32, turns: u32) -> CameraRay {
    var within = vec2f(0.5);
    if level == FINE && turn > 0u {
        let count = f32(turns - 1u);
        within = (vec2f(f32(turn - 1u), f32(reverseBits(turn - 1u) >> 16u) / 65536.0 * count) + 0.5) / count;
    }
    return camera_ray(vec2u(0u, 0u), vec4f((vec2f(f32(texel.x), f32(texel.y)) + within) * grid.z, 0.0, 0.0));
}

// What a matte path that began as `start` and found `light` adds to its texel. The occlusion lets the sky through solid
// glass unbent, so for that share the difference goes into the glow, as a caustic. So does any colour that the occlusion
// loses, of that or of what goes `straight` through other glass; a sample of the sky helps to find it.
fn matte_sample(start: Path, light: vec3f, blocked: f32, straight: vec3f) -> IndirectTexel {
    let n = start.last.normal;
    var sampled = Incoming();
    if occlusion_greys_glass() { sampled = sky_sample(drawn(start.sequence, CAMERA_DRAW).zw, n); }
    var unbent = vec3f(0.0);
    var passed = vec3f(0.0);
    // One loop has the three rays, so that a GPU compiles them once.
    for (var ray = 0u; ray < 3u; ray += 1u) {
        let meets_solid = select(max3(unbent) > 0.0, blocked == 1.0 && table_row(OPTIONS_ROW).w >= 0.0, ray == 0u);
        if !select(meets_solid, dot(n, sampled.direction) > 0.0, ray == 2u) { continue; }
        let left = shadow_transmittance(ShadowRay(start.origin, select(start.direction, sampled.direction, ray == 2u), ENDLESS, ray != 1u, 1.0));
        if ray == 2u { passed = left; } else { unbent += select(-left, left, ray == 0u); }
    }
    var texel: IndirectTexel;
    let share = select(0.0, luminance(unbent), max3(unbent) > 0.05);
    texel.matte = (1.0 - share) * vec4f(light, blocked);
    if share == 0.0 && !occlusion_greys_glass() { return texel; }
    let sky = sky_along(start.direction, n, occlusion_greys_glass());
    var glow = share * light - select(vec3f(0.0), unbent, share > 0.0) * min(sky.light, vec3f(table_row(OPTIONS_ROW).y));
    if occlusion_greys_glass() {
        glow += (unbent + straight - luminance(unbent + straight)) * sky.light * power_heuristic(start.last_pdf, sky.pdf);
        let pdf = dot(n, sampled.direction) / PI;
        if pdf > 0.0 { glow += (passed - luminance(passed)) * sampled.light * (pdf / sampled.pdf * power_heuristic(sampled.pdf, pdf)); }
    }
    texel.glow = vec4f(glow, 0.0);
    return texel;
}

// What a `path` of the fine grid adds to its texel, which is `side` wide, for the `colors` that it carries.
fn fine_sample(path: Path, vertex: PathVertex, side: f32, blocked: f32, colors: vec3f) -> IndirectTexel {
    let refracts = is_solid_glass(vertex);
    let light = path_color(path).rgb;
    let guides = path.guides;
    let sharp = min(light, guides.light + guides.deferred * light);
    let dimming = select(1.0, BRIGHTEST_REFRACTION / max(max3(sharp), BRIGHTEST_REFRACTION), refracts);
    let reach = select(guides.distance, 1e3 * vertex.distance, guides.distance == 0.0 && refracts);
    let angle = 0.5 * square(traced_roughness(vertex.surface));
    let blur = angle * reach * vertex.distance / ((reach + vertex.distance) * side);
    var texel: IndirectTexel;
    texel.glossy = vec4f(colors * sharp * dimming, colors.g * select(blocked, 1.0 - path.coverage, refracts));
    // Light that is trapped in glass for long comes out anywhere.
    texel.matte = vec4f(colors * (light - sharp), max(blur, select(0.0, 1.2, refracts && path.bounces > 6u)));
    texel.albedo = vec4f(colors * (guides.albedo + LEAST_ALBEDO * (1.0 - guides.deferred)), 0.0);
    texel.beyond = colors.g * vec4f(guides.normal, guides.distance);
    return texel;
}

// The path that samples the specular lobe of `vertex` or, in the fine grid, goes into its solid glass.
fn sharp_path(level: u32, camera: CameraRay, vertex: PathVertex, facets: Microfacets, sequence: Sequence) -> Path {
    // What only the tail of a lobe meets would be a speck in the fine grid, and the least width of a lobe would fray a mirror's edges.
    let spread = 0.96 * square(min(square(traced_roughness(vertex.surface)) / facets.alpha.x, 1.0));
    let h = microfacet_sample(facets, drawn(sequence, CAMERA_DRAW).xy * vec2f(1.0, select(1.0, spread, level == FINE)));
    let pdf = select(0.25 * microfacet_pdf(facets, h), 0.0, level == FINE);
    var path = path_from(vertex, reflect(-(facets.basis * facets.v), h), pdf, sequence);
    path.first_matte = select(0u, MAX_BOUNCES, level == FINE);
    if level == FINE && is_solid_glass(vertex) {
        path = path_start(camera.origin + camera.direction * (0.9999 * vertex.distance), camera.direction, sequence);
    }
    path.is_steered = level == FINE;
    return path;
}

// The mean of `before`, which has had so many rounds, and of the `next`.
fn with_round(level: u32, before: IndirectTexel, next: IndirectTexel, turn: u32) -> IndirectTexel {
    if turn == 0u { return next; }
    if next.place.w == 0.0 { return before; }
    var mean = mixed_texel(before, next, 1.0 / f32(turn + 1u));
    if level == FINE { mean.matte.w = max(before.matte.w, next.matte.w); }
    return mean;
}

// What one round of paths finds, which leave the surface `met` by `camera`. It is nothing if that is not the surface of
// the rounds `before`. One function serves both levels, so that a GPU compiles the path tracer once.
fn traced_round(level: u32, grid: vec4f, texel: vec2u, turn: u32, turns: u32, camera: CameraRay, met: PathVertex, before: IndirectTexel) -> IndirectTexel {
    var sum: IndirectTexel;
    let is_fine = level == FINE;
    let refracts = is_solid_glass(met);
    let roughness = traced_roughness(met.surface);
    if met.area == 0.0 || met.is_unlit || (is_fine && !refracts && roughness >= BLURRED_ROUGHNESS) { return sum; }
    let is_same = texel_likeness(before.place, before.facing, met.position, met.face_normal, 1.0) > 0.0 && refracts == (before.facing.w > 0.0);
    if is_fine && turn > 0u && !is_same { return sum; }
    sum.place = vec4f(met.position, texel_side(grid, met.distance));
    sum.facing = vec4f(met.face_normal, f32(u32(refracts)));

    let v = unit_or(-camera.direction, met.face_normal);
    let n = facing_normal(met.surface.normal, v);
    var vertex = met;
    vertex.surface.normal = n;
    let facets = microfacets(basis_about(n), v, vec2f(ggx_alpha(roughness)));
    let slot = round_number(level, grid, texel, turn, turns);
    let has_glossy_path = roughness < 0.45 || vertex.surface.metallic > 0.5;
    let disperses = is_fine && refracts && vertex.surface.dispersion > 0.0;
    let count = select(MATTE_PATHS + u32(has_glossy_path), select(1u, 3u, disperses), is_fine);
    for (var index = 0u; index < count; index += 1u) {
        let is_matte = !is_fine && index < MATTE_PATHS;
        var start: Path;
        if is_matte {
            let sequence = sequence_of(vec2u(0u, 0u), 0u, slot * MATTE_PATHS + index);
            let l = cosine_direction(n, drawn(sequence, CAMERA_DRAW).xy);
            start = path_from(vertex, l, max(dot(n, l), 1e-6) / PI, sequence);
            start.first_matte = 0u;
            let emitted = emitted_light(vertex, facets, roughness, has_glossy_path, sequence);
            sum.glow += emitted.glow / f32(MATTE_PATHS);
            sum.glint += emitted.glint / f32(MATTE_PATHS);
        } else {
            start = sharp_path(level, camera, vertex, facets, sequence_of(vec2u(0u, 0u), 1u, slot));
        }
        start.footprint = sum.place.w;
        if is_fine { start.channel = ones_where_equal(vec4f(0.0, 1.0, 2.0, 3.0), select(1.0, f32(index), disperses)).rgb; }

        var path = followed(start);
        var blocked = 1.0;
        var straight = vec3f(0.0);
        if path.state != ENDED {
            // The sky that shows straight on is left to the occlusion.
            if path.bounces == 1u && start.bounces == 1u {
                blocked = 1.0 - min3(path.throughput);
                straight = path.throughput;
                path.throughput = select(vec3f(0.0), path.throughput - min3(path.throughput), is_fine);
            }
            if max3(path.throughput) > 0.0 {
                path = path_escape(path);
            }
        }
        if is_matte {
            let found = matte_sample(start, path_color(path).rgb, blocked, straight);
            sum.matte += found.matte / f32(MATTE_PATHS);
            sum.glow += found.glow / f32(MATTE_PATHS);
        } else if is_fine {
            let found = fine_sample(path, vertex, sum.place.w, blocked, select(vec3f(1.0), start.channel, disperses));
            sum.glossy += found.glossy;
            sum.matte = vec4f(sum.matte.rgb + found.matte.rgb, max(sum.matte.w, found.matte.w));
            sum.albedo += found.albedo;
            sum.beyond += found.beyond;
        } else {
            sum.glossy = vec4f(path_color(path).rgb, blocked);
        }
    }
    let mirror = mirror_share(vertex.surface, v);
    if is_fine {
        sum.albedo.w = select(sqrt(mirror.x * mirror.y), 1.0, refracts);
    } else {
        sum.glint.w = mirror.x;
        sum.glow.w = 0.75 * f32(turns) * max(mirror.x * sum.glossy.w, sum.facing.w);
    }
    return sum;
}
