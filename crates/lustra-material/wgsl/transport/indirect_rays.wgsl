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
    // Coarse: as in `IndirectLight`. Fine: the light that came by mirrors and glass alone, and the share that is blocked or, through glass, that of a plain background.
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
    path.heading = vec3f(0.0);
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
    let light = incoming.light * shadow_transmittance(ShadowRay(ray_start(vertex, l), l, incoming.distance, false, 1.0)) / incoming.pdf;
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
    let enclosure = square(max(texel.matte.w, texel.glossy.w * texel.glint.w));
    let need = enclosure * (0.3 + 0.7 * square(enclosure)) + select(0.03, 0.2, is_lamp_lit);
    return level == FINE || f32(turn) < need * f32(turns);
}

// Where in the picture path `number` of `count` from `texel` starts.
fn texel_ray(level: u32, grid: vec4f, texel: vec2u, number: u32, count: u32) -> CameraRay {
    let spread = vec2f(f32(number), f32(reverseBits(number) >> 16u) / 65536.0 * f32(count)) + 0.5;
    let within = select(vec2f(0.5), fract(spread / f32(count)), level == FINE);
    return camera_ray(vec2u(0u, 0u), vec4f((vec2f(f32(texel.x), f32(texel.y)) + within) * grid.z, 0.0, 0.0));
}

// What a matte path that began as `start` and found `light` adds to its texel. The occlusion lets the sky through solid
// glass unbent, so for that share the difference goes into the glow, as a caustic. So does any colour that the occlusion
// loses, of that or of what goes `straight` through other glass.
fn matte_sample(start: Path, light: vec3f, blocked: f32, straight: vec3f) -> IndirectTexel {
    var texel: IndirectTexel;
    var unbent = vec3f(0.0);
    if blocked == 1.0 && table_row(OPTIONS_ROW).w >= 0.0 {
        for (var ray = 0u; ray < 2u && (ray == 0u || max3(unbent) > 0.0); ray += 1u) {
            unbent += select(-1.0, 1.0, ray == 0u) * shadow_transmittance(ShadowRay(start.origin, start.direction, ENDLESS, ray == 0u, 1.0));
        }
    }
    let share = select(0.0, luminance(unbent), max3(unbent) > 0.05);
    texel.matte = (1.0 - share) * vec4f(light, blocked);
    let tint = unbent + straight - occlusion_of(unbent + straight);
    if share > 0.0 || max3(tint) > 1e-3 {
        let sky = min(sky_radiance(sky_place(start.direction)), vec3f(table_row(OPTIONS_ROW).y));
        texel.glow = vec4f(share * light + (tint - select(vec3f(0.0), unbent, share > 0.0)) * sky, 0.0);
    }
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
    let blur = select(0.8, 0.5, refracts) * square(traced_roughness(vertex.surface)) * reach * vertex.distance / ((reach + vertex.distance) * side);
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
    let h = microfacet_sample(facets, drawn(sequence, CAMERA_DRAW).xy);
    let pdf = select(0.25 * microfacet_pdf(facets, h), 0.0, level == FINE);
    var path = path_from(vertex, reflect(-(facets.basis * facets.v), h), pdf, sequence);
    path.first_matte = select(0u, MAX_BOUNCES, level == FINE);
    if level == FINE && is_solid_glass(vertex) {
        path = path_start(camera.origin + camera.direction * (0.9999 * vertex.distance), camera.direction, sequence);
    }
    path.is_steered = level == FINE;
    return path;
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
            camera = texel_ray(level, grid, texel, turn * FINE_PATHS + index, turns * FINE_PATHS);
            vertex = first_surface(camera);
        }
        if vertex.area == 0.0 || vertex.is_unlit {
            continue;
        }
        let v = unit_or(-camera.direction, vertex.face_normal);
        vertex.surface.normal = facing_normal(vertex.surface.normal, v);
        let n = vertex.surface.normal;
        let refracts = is_solid_glass(vertex);
        let roughness = traced_roughness(vertex.surface);
        if is_fine && !refracts && roughness >= BLURRED_ROUGHNESS {
            if sum.place.w == 0.0 {
                break;
            }
            continue;
        }
        if sum.place.w == 0.0 {
            sum.place = vec4f(vertex.position, texel_side(grid, vertex.distance));
            sum.facing = vec4f(vertex.face_normal, f32(u32(refracts)));
        }
        if texel_likeness(sum.place, sum.facing, vertex.position, vertex.face_normal, 1.0) == 0.0 || refracts != (sum.facing.w > 0.0) {
            continue;
        }

        let facets = microfacets(basis_about(n), v, vec2f(ggx_alpha(roughness)));
        let is_matte = !is_fine && index < MATTE_PATHS;
        var sequence = sequence_of(vec2u(0u, 0u), 0u, slot * MATTE_PATHS + index);
        if !is_fine && !is_matte {
            sequence = sequence_of(vec2u(0u, 0u), 1u, slot * GLOSSY_PATHS + index - MATTE_PATHS);
        }
        var start: Path;
        var colors = vec3f(1.0);
        if is_matte {
            let has_glossy_paths = roughness < 0.45 || vertex.surface.metallic > 0.5;
            count = MATTE_PATHS + select(0u, GLOSSY_PATHS, has_glossy_paths);
            let l = cosine_direction(n, drawn(sequence, CAMERA_DRAW).xy);
            start = path_from(vertex, l, max(dot(n, l), 1e-6) / PI, sequence);
            start.first_matte = 0u;
            let emitted = emitted_light(vertex, facets, roughness, has_glossy_paths, sequence);
            sum.glow += emitted.glow / f32(MATTE_PATHS);
            sum.glint += emitted.glint / f32(MATTE_PATHS);
        } else {
            start = sharp_path(level, camera, vertex, facets, sequence);
        }
        if is_fine {
            // Paths take the colours in turn, and each counts for its own.
            let disperses = refracts && vertex.surface.dispersion > 0.0;
            start.channel = ones_where_equal(vec4f(0.0, 1.0, 2.0, 3.0), select(1.0, f32((0x1210u >> (4u * index)) & 3u), disperses)).rgb;
            colors = select(colors, start.channel + 1e-3, disperses);
        }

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
            let found = fine_sample(path, vertex, sum.place.w, blocked, colors);
            sum.glossy += found.glossy;
            sum.matte = vec4f(sum.matte.rgb + found.matte.rgb, max(sum.matte.w, found.matte.w));
            sum.albedo += found.albedo;
            sum.beyond += found.beyond;
            counted += colors;
        } else {
            sum.glossy += vec4f(path_color(path).rgb, blocked) / f32(GLOSSY_PATHS);
        }
    }
    if is_fine {
        if counted.g < 1e-6 {
            return before;
        }
        sum.glossy /= vec4f(counted, counted.g);
        sum.matte /= vec4f(counted, 1.0);
        sum.albedo /= vec4f(counted, 1.0);
        sum.beyond /= counted.g;
    } else if sum.place.w > 0.0 {
        sum.glint.w = mirror_share(vertex.surface, unit_or(-camera.direction, vertex.face_normal));
        sum.glow.w = 1.5 * f32(turns) * max(sum.glint.w * sum.glossy.w, sum.facing.w);
    }
    return mixed_texel(sum, before, f32(turn) / f32(turn + 1u));
}
