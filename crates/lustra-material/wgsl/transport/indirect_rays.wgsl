// Tracing the grids of `indirect.wgsl`. A block of texels shares one evenly spread set of paths, which is the same in
// every block. So the filter, whose width is whole blocks, leaves no grain: Keller and Heidrich 2001, "Interleaved Sampling".

// The paths of one texel in one round.
const MATTE_PATHS = 4u;
const GLOSSY_PATHS = 2u;
const FINE_PATHS = 4u;
// Glass shrinks a highlight to less than a pixel, which one of so few paths would turn white.
const BRIGHTEST_REFRACTION = 2.5;
// Added to an albedo that light is divided by.
const LEAST_ALBEDO = 0.03;

struct IndirectTexel {
    // Its surface's position, and its own side there. That is 0 where there is no surface.
    place: vec4f,
    // The triangle's normal, and 1 for light through glass.
    facing: vec4f,
    // Coarse: as in `IndirectLight`. Fine: the light that came by mirrors and glass alone, and the share that is blocked.
    glossy: vec4f,
    // Coarse: as in `IndirectLight`. Fine: the light of the matte surfaces beyond, and the texels over which the lobe blurs them.
    matte: vec4f,
    // Coarse: as in `IndirectLight`. Where the w of `glow` reaches 1, the fine grid is traced.
    glow: vec4f,
    glint: vec4f,
    // Fine: the albedo of those matte surfaces; their normal and distance.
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

// The share of its light that `surface` has from a sharp reflection.
fn mirror_share(surface: Surface, v: vec3f) -> f32 {
    let fresnel = max(surface.specular_weight, surface.clearcoat.weight) * mix(max3(surface.f0), 1.0, schlick_weight(dot(surface.normal, v)));
    let specular = mix(fresnel, max3(surface.base_color), surface.metallic);
    let diffuse = (1.0 - surface.metallic) * (1.0 - fresnel) * luminance(surface.base_color);
    return sharpness(traced_roughness(surface)) * specular / (specular + diffuse + 0.02);
}

// The side of a texel at a depth.
fn texel_side(grid: vec4f, depth: f32) -> f32 { return grid.z * length(table_row(CAMERA_ROWS + 2u).xyz + depth * table_row(CAMERA_ROWS + 5u).xyz); }

// A texel's number in its block of `side` by `side`, such that each quarter of a block has every fourth number.
fn interleaved(texel: vec2u, side: u32) -> u32 {
    var number = 0u;
    for (var bit = 1u; bit < side; bit *= 2u) { number = 4u * number + u32(((texel.x ^ texel.y) & bit) != 0u) + 2u * u32((texel.y & bit) != 0u); }
    return number;
}

// A path that leaves `vertex` for `direction`, which was sampled with `pdf`.
fn path_from(vertex: PathVertex, direction: vec3f, pdf: f32, sequence: Sequence) -> Path {
    var path = path_start(ray_start(vertex, vertex.face_normal), select(direction, reflect(direction, vertex.face_normal), dot(direction, vertex.face_normal) < 0.0), sequence);
    path.bounces = 1u;
    path.last = Receiver(vertex.position, vertex.surface.normal, vertex.ray_offset);
    path.last_pdf = pdf;
    return path;
}

// What emissive surfaces send to the two lobes of `vertex`, by one sample of them.
fn emitted_light(vertex: PathVertex, facets: Microfacets, roughness: f32, has_glossy_paths: bool, sequence: Sequence) -> IndirectTexel {
    var texel: IndirectTexel;
    let n = vertex.surface.normal;
    let incoming = source_sample(TREE_SOURCE, Receiver(vertex.position, n, vertex.ray_offset), vec4f(0.0), sequence, FLOOR_DRAW);
    let l = incoming.direction;
    if incoming.pdf == 0.0 || min(dot(n, l), dot(vertex.face_normal, l)) <= 0.0 || max3(incoming.light) <= 0.0 { return texel; }
    let light = incoming.light * shadow_transmittance(ShadowRay(ray_start(vertex, l), l, incoming.distance, false)) / incoming.pdf;
    let v = facets.basis * facets.v;
    let split = table_entry(facets.v.z, roughness);
    let glossy_pdf = select(0.0, 0.25 * microfacet_pdf(facets, unit_or(v + l, n)), has_glossy_paths);
    texel.glow = vec4f(light * (dot(n, l) / PI * power_heuristic(incoming.pdf, dot(n, l) / PI)), 0.0);
    texel.glint = vec4f(light * (ggx_lobe(n, v, l, facets.alpha.x) / (split.x + split.y) * power_heuristic(incoming.pdf, glossy_pdf)), 0.0);
    return texel;
}

// Whether a texel that has had so many rounds gets another. A coarse one gets more the more it depends on other surfaces.
fn wants_round(level: u32, texel: IndirectTexel, turn: u32, turns: u32) -> bool {
    if turn == 0u || texel.place.w == 0.0 { return turn == 0u; }
    let is_lamp_lit = table_row(LIGHT_TREE_ROW).z == 1.0;
    let need = square(max(texel.matte.w, texel.glossy.w * texel.glint.w)) + select(0.08, 0.5, is_lamp_lit);
    return level == FINE || f32(turn) < need * f32(turns);
}

// The mean of `before` and of one more round of paths from `texel`. It is one function for both levels, so that a GPU
// compiles the path tracer once.
fn traced_round(level: u32, grid: vec4f, texel: vec2u, turn: u32, turns: u32, before: IndirectTexel) -> IndirectTexel {
    let is_fine = level == FINE;
    let side = select(4u, 8u, is_fine);
    let slot = turn * side * side + interleaved(texel, side);
    var sum: IndirectTexel;
    sum.place = before.place;
    sum.facing = before.facing;
    var counted = vec3f(1e-9);
    var count = select(MATTE_PATHS, FINE_PATHS, is_fine);
    var camera: CameraRay;
    var vertex: PathVertex;
    for (var index = 0u; index < count; index += 1u) {
        if is_fine || index == 0u {
            let number = turn * FINE_PATHS + index;
            let spread = vec2f(f32(number), f32(reverseBits(number) >> 16u) / 65536.0 * f32(turns * FINE_PATHS)) + 0.5;
            let position = (vec2f(f32(texel.x), f32(texel.y)) + select(vec2f(0.5), fract(spread / f32(turns * FINE_PATHS)), is_fine)) * grid.z;
            camera = camera_ray(vec2u(0u, 0u), vec4f(position, 0.0, 0.0));
            vertex = first_surface(camera);
        }
        if vertex.area == 0.0 || vertex.is_unlit { continue; }
        let v = unit_or(-camera.direction, vertex.face_normal);
        vertex.surface.normal = facing_normal(vertex.surface.normal, v);
        let n = vertex.surface.normal;
        let refracts = is_solid_glass(vertex);
        let roughness = traced_roughness(vertex.surface);
        if is_fine && !refracts && roughness >= BLURRED_ROUGHNESS {
            if sum.place.w == 0.0 { break; }
            continue;
        }
        if sum.place.w == 0.0 {
            sum.place = vec4f(vertex.position, texel_side(grid, vertex.distance));
            sum.facing = vec4f(vertex.face_normal, f32(u32(refracts)));
        }
        if texel_likeness(sum.place, sum.facing, vertex.position, vertex.face_normal, 1.0) == 0.0 || refracts != (sum.facing.w > 0.0) { continue; }

        let facets = microfacets(basis_about(n), v, vec2f(ggx_alpha(roughness)));
        let is_matte = !is_fine && index < MATTE_PATHS;
        let has_glossy_paths = roughness < 0.45 || vertex.surface.metallic > 0.5;
        var sequence = sequence_of(vec2u(0u, 0u), 0u, slot * MATTE_PATHS + index);
        if !is_fine && !is_matte { sequence = sequence_of(vec2u(0u, 0u), 1u, slot * GLOSSY_PATHS + index - MATTE_PATHS); }
        let numbers = drawn(sequence, CAMERA_DRAW);
        var start: Path;
        var colors = vec3f(1.0);
        if is_matte {
            if has_glossy_paths { count = MATTE_PATHS + GLOSSY_PATHS; }
            let l = cosine_direction(n, numbers.xy);
            start = path_from(vertex, l, max(dot(n, l), 1e-6) / PI, sequence);
            start.first_matte = 0u;
            let emitted = emitted_light(vertex, facets, roughness, has_glossy_paths, sequence);
            sum.glow += emitted.glow / f32(MATTE_PATHS);
            sum.glint += emitted.glint / f32(MATTE_PATHS);
        } else if is_fine && refracts {
            start = path_start(camera.origin + camera.direction * (0.9999 * vertex.distance), camera.direction, sequence);
        } else {
            let h = microfacet_sample(facets, numbers.xy);
            start = path_from(vertex, reflect(-v, h), select(0.25 * microfacet_pdf(facets, h), 0.0, is_fine), sequence);
            start.first_matte = select(0u, MAX_BOUNCES, is_fine);
        }
        if is_fine {
            // Paths take the colours in turn, and each counts for its own.
            let disperses = refracts && vertex.surface.dispersion > 0.0;
            start.is_steered = true;
            start.channel = ones_where_equal(vec4f(0.0, 1.0, 2.0, 3.0), select(1.0, f32((0x1210u >> (4u * index)) & 3u), disperses)).rgb;
            if disperses { colors = start.channel + 1e-3; }
        }

        var path = followed(start);
        var blocked = 1.0;
        if path.state != ENDED {
            // The sky that shows straight on is left to the occlusion.
            if path.bounces == 1u && start.bounces == 1u {
                blocked = 1.0 - min3(path.throughput);
                path.throughput = select(vec3f(0.0), path.throughput - min3(path.throughput), is_fine);
            }
            if max3(path.throughput) > 0.0 { path = path_escape(path); }
        }
        let light = path_color(path).rgb;
        if is_matte {
            sum.matte += vec4f(light, blocked) / f32(MATTE_PATHS);
        } else if !is_fine {
            sum.glossy += vec4f(light, blocked) / f32(GLOSSY_PATHS);
        } else {
            let guides = path.guides;
            let sharp = min(light, guides.light + guides.deferred * light);
            let dimming = select(1.0, BRIGHTEST_REFRACTION / max(max3(sharp), BRIGHTEST_REFRACTION), refracts);
            let reach = select(guides.distance, 1e3 * vertex.distance, guides.distance == 0.0 && refracts);
            let blur = select(1.2, 0.5, refracts) * square(roughness) * reach * vertex.distance / ((reach + vertex.distance) * sum.place.w);
            sum.glossy += vec4f(colors * sharp * dimming, colors.g * blocked);
            sum.matte = vec4f(sum.matte.rgb + colors * (light - sharp), max(sum.matte.w, blur));
            sum.albedo += vec4f(colors * (guides.albedo + LEAST_ALBEDO * (1.0 - guides.deferred)), 0.0);
            sum.beyond += colors.g * vec4f(guides.normal, guides.distance);
            counted += colors;
        }
    }
    if is_fine {
        if counted.g < 1e-6 { return before; }
        sum.glossy /= vec4f(counted, counted.g);
        sum.matte /= vec4f(counted, 1.0);
        sum.albedo /= vec4f(counted, 1.0);
        sum.beyond /= counted.g;
    } else if sum.place.w > 0.0 {
        sum.glint.w = mirror_share(vertex.surface, unit_or(-camera.direction, vertex.face_normal));
        sum.glow.w = 4.0 * f32(turns) * max(sum.glint.w * sum.glossy.w, sum.facing.w);
    }
    return mixed_texel(sum, before, f32(turn) / f32(turn + 1u));
}
