// Tracing the grids of `indirect.wgsl`. A block of texels shares one evenly spread set of paths, which is the same in
// every block. So the filter, whose width is whole blocks, leaves no grain: Keller and Heidrich 2001, "Interleaved Sampling".

// Of a coarse texel in one round, which may have a glossy one too. A fine texel has one path, or one for each colour.
const MATTE_PATHS = 2u;
// Glass shrinks a highlight to less than a pixel, which one of so few paths would turn white.
const BRIGHTEST_REFRACTION = 2.5;
// What a rougher curved mirror shows, or a dim one, needs no path from every pixel.
const CRISP_ROUGHNESS = 0.12;
// Added to an albedo that light is divided by.
const LEAST_ALBEDO = 0.03;

fn is_on_solid(vertex: PathVertex) -> bool { return placement_row(vertex.placement).x > 0.0; }
fn refracts_at(vertex: PathVertex) -> bool { return is_traced_glass(vertex.surface, is_on_solid(vertex)); }
fn is_on_veil(vertex: PathVertex) -> bool { return is_veil(vertex.surface, is_on_solid(vertex)); }

// Whether the camera's search for the surface of a `layer` stops at `vertex`. That may still not be `is_of_layer`.
fn ends_search(layer: u32, vertex: PathVertex) -> bool { return !is_on_veil(vertex) || (layer == VEILS && is_visible_veil(vertex.surface, is_on_solid(vertex))); }

fn is_of_layer(layer: u32, met: PathVertex) -> bool { return met.area > 0.0 && (layer == BODIES || is_on_veil(met)); }

// A path that leaves `vertex` for `direction`, which was sampled with `pdf`.
fn path_from(vertex: PathVertex, direction: vec3f, pdf: f32, sequence: Sequence) -> Path {
    var path = path_start(ray_start(vertex, vertex.face_normal), select(direction, reflect(direction, vertex.face_normal), dot(direction, vertex.face_normal) < 0.0), sequence);
    path.bounces = 1u;
    path.heading = vec3f(0.0);
    path.last = Receiver(vertex.position, vertex.surface.normal, vertex.ray_offset);
    path.last_pdf = pdf;
    return path;
}

// The specular lobe of `vertex` towards `l`, times that cosine, over its albedo.
fn lobe_share(vertex: PathVertex, facets: Microfacets, l: vec3f) -> f32 {
    let v = facets.basis * facets.v;
    let f0 = max(max3(mix(vertex.surface.f0, vertex.surface.base_color, vertex.surface.metallic)), 0.02);
    let split = table_entry(facets.v.z, sqrt(facets.alpha.x));
    let fresnel = mix(f0, 1.0, schlick_weight(dot(v, unit_or(v + l, v))));
    return ggx_lobe(vertex.surface.normal, v, l, facets.alpha.x) * fresnel / (f0 * split.x + split.y);
}

// What emissive surfaces send to the two lobes of `vertex`, by one sample of them.
fn emitted_light(vertex: PathVertex, facets: Microfacets, has_glossy_path: bool, sequence: Sequence) -> IndirectTexel {
    var texel: IndirectTexel;
    let n = vertex.surface.normal;
    let incoming = source_sample(TREE_SOURCE, Receiver(vertex.position, n, vertex.ray_offset), vec4f(0.0), sequence, FLOOR_DRAW);
    let l = incoming.direction;
    if incoming.pdf == 0.0 || min(dot(n, l), dot(vertex.face_normal, l)) <= 0.0 || max3(incoming.light) <= 0.0 { return texel; }
    let light = incoming.light * shadow_transmittance(ShadowRay(ray_start(vertex, l), l, incoming.distance, false, 1.0)) / incoming.pdf;
    let v = facets.basis * facets.v;
    let glossy_pdf = select(0.0, 0.25 * microfacet_pdf(facets, unit_or(v + l, n)), has_glossy_path);
    texel.glow = vec4f(light * (dot(n, l) / PI * power_heuristic(incoming.pdf, dot(n, l) / PI)), 0.0);
    texel.glint = vec4f(light * (lobe_share(vertex, facets, l) * power_heuristic(incoming.pdf, glossy_pdf)), 0.0);
    return texel;
}

// What a matte path that began as `start` and found `light` adds to its texel. The occlusion lets the sky through all
// glass unbent, so for that share the difference goes into the glow, as a caustic.
fn matte_sample(start: Path, light: vec3f, blocked: f32) -> IndirectTexel {
    var unbent = vec3f(0.0);
    // One loop has both rays, so that a GPU compiles them once.
    for (var ray = 0u; ray < 2u && select(max3(unbent) > 0.0, blocked == 1.0 && has_caustics(), ray == 0u); ray += 1u) {
        let left = shadow_transmittance(ShadowRay(start.origin, start.direction, ENDLESS, ray == 0u, 1.0));
        unbent += select(-left, left, ray == 0u);
    }
    var texel: IndirectTexel;
    let share = select(0.0, luminance(unbent), max3(unbent) > 0.05);
    texel.matte = (1.0 - share) * vec4f(light, blocked);
    if share > 0.0 { texel.glow = vec4f(share * light - unbent * min(sky_radiance(sky_place(start.direction)), vec3f(table_row(OPTIONS_ROW).y)), 0.0); }
    return texel;
}

// What a `path` of the fine grid adds to its texel, which is `side` wide, for the `colors` that it carries.
fn fine_sample(path: Path, vertex: PathVertex, job: Round, side: f32, blocked: f32, colors: vec3f) -> IndirectTexel {
    let refracts = refracts_at(vertex);
    let light = path_color(path).rgb;
    let guides = path.guides;
    let sharp = min(light, guides.light + guides.deferred * light);
    let brightest = BRIGHTEST_REFRACTION * select(1.0, 4.0, is_thorough(FINE, job.turns));
    let dimming = select(1.0, brightest / max(max3(sharp), brightest), refracts);
    var reach = guides.distance;
    // The guides of rough glass end at its far face, which tells nothing of what lies beyond.
    if refracts { reach = select(max(reach, 0.15 * vertex.distance), 1e3 * vertex.distance, reach == 0.0); }
    let angle = 0.5 * square(select(traced_roughness(vertex.surface), blurring_roughness(vertex.surface), refracts));
    let blur = angle * reach * vertex.distance / ((reach + vertex.distance) * side);
    var texel: IndirectTexel;
    texel.glossy = vec4f(colors * sharp * dimming, colors.g * select(blocked, 1.0 - path.coverage, refracts));
    // Light that is trapped in glass for long comes out anywhere.
    texel.matte = vec4f(colors * (light - sharp), max(blur, select(0.0, 1.2, refracts && path.bounces > 6u)));
    texel.albedo = vec4f(colors * (guides.albedo + LEAST_ALBEDO * (1.0 - guides.deferred)), 0.0);
    if path.fork == HAS_FORKED { texel.matte.w = 0.0; } else { texel.beyond = colors.g * vec4f(guides.normal, guides.distance); }
    return texel;
}

// The path that samples the specular lobe of `vertex` or, in the fine grid, goes into its solid glass.
fn sharp_path(job: Round, camera: CameraRay, vertex: PathVertex, facets: Microfacets, sequence: Sequence) -> Path {
    let level = job.level;
    // What only the tail of a lobe meets would be a speck in the fine grid, and the least width of a lobe would fray a mirror's edges.
    let spread = select(0.96, 0.99, is_thorough(FINE, job.turns)) * square(min(square(traced_roughness(vertex.surface)) / facets.alpha.x, 1.0));
    let h = microfacet_sample(facets, drawn(sequence, CAMERA_DRAW).xy * vec2f(1.0, select(1.0, spread, level == FINE)));
    let pdf = select(0.25 * microfacet_pdf(facets, h), 0.0, level == FINE);
    var path = path_from(vertex, reflect(-(facets.basis * facets.v), h), pdf, sequence);
    path.first_matte = select(0u, MAX_BOUNCES, level == FINE);
    if level == FINE && refracts_at(vertex) {
        path = path_start(camera.origin + camera.direction * (0.9999 * vertex.distance), camera.direction, sequence);
    }
    path.is_steered = level == FINE;
    return path;
}

// What one round of paths finds, which leave the surface `met` by `camera`. It is nothing if that is not the surface of
// the rounds `before`. One function serves both levels, so that a GPU compiles the path tracer once.
fn traced_round(job: Round, camera: CameraRay, met: PathVertex, before: IndirectTexel) -> IndirectTexel {
    var sum: IndirectTexel;
    let level = job.level;
    let is_fine = level == FINE;
    let refracts = refracts_at(met);
    let roughness = traced_roughness(met.surface);
    if !is_of_layer(job.layer, met) || met.is_unlit || (is_fine && !refracts && roughness >= BLURRED_ROUGHNESS) { return sum; }
    sum.place = vec4f(met.position, job.spacing * job.grid.z * pixel_side(met.distance));
    sum.facing = vec4f(met.face_normal, f32(u32(refracts)));
    if before.place.w > 0.0 && !is_same_surface(before, sum) { return IndirectTexel(); }

    let v = unit_or(-camera.direction, met.face_normal);
    let n = facing_normal(met.surface.normal, v);
    var vertex = met;
    vertex.surface.normal = n;
    let facets = microfacets(basis_about(n), v, vec2f(ggx_alpha(roughness)));
    let slot = round_number(job);
    let has_glossy_path = roughness < 0.45 || vertex.surface.metallic > 0.5 || refracts || is_thorough(COARSE, job.turns);
    let disperses = is_fine && refracts && vertex.surface.dispersion > 0.0;
    let forks = is_fine && refracts && is_thorough(FINE, job.turns);
    let count = select(MATTE_PATHS + u32(has_glossy_path), select(1u, 3u, disperses) + u32(forks), is_fine);
    // What the blended veils on the first path's way have hidden, which one more then stands for.
    var veiled = 0.0;
    for (var index = 0u; index < count + u32(veiled > FAINTEST_ALPHA); index += 1u) {
        let is_matte = !is_fine && index < MATTE_PATHS;
        var start: Path;
        if is_matte {
            let sequence = sequence_of(vec2u(0u, 0u), 0u, slot * MATTE_PATHS + index);
            let l = cosine_direction(n, drawn(sequence, CAMERA_DRAW).xy);
            start = path_from(vertex, l, max(dot(n, l), 1e-6) / PI, sequence);
            start.first_matte = 0u;
            let emitted = emitted_light(vertex, facets, has_glossy_path, sequence);
            sum.glow += emitted.glow / f32(MATTE_PATHS);
            sum.glint += emitted.glint / f32(MATTE_PATHS);
        } else {
            start = sharp_path(job, camera, vertex, facets, sequence_of(vec2u(0u, 0u), 1u, slot));
        }
        start.footprint = sum.place.w;
        start.openness = job.openness;
        if forks { start.fork = select(LEAVES_FORK, WILL_FORK, index + 1u == count); }
        if index == count {
            start.fork = WILL_STOP;
            start.veiled = veiled;
        }
        let has_one_color = disperses && start.fork < WILL_FORK;
        if is_fine { start.channel = ones_where_equal(vec4f(0.0, 1.0, 2.0, 3.0), select(1.0, f32(index), has_one_color)).rgb; }

        var path = followed(start);
        var blocked = 1.0;
        if index == 0u { veiled = path.veiled; }
        if path.fork >= WILL_FORK { continue; }
        if path.state != ENDED {
            // The sky that shows straight on is left to the occlusion.
            if path.bounces == 1u && start.bounces == 1u {
                blocked = 1.0 - min3(path.throughput);
                path.throughput = select(vec3f(0.0), path.throughput - min3(path.throughput), is_fine);
            }
            if max3(path.throughput) > 0.0 {
                path = path_escape(path);
            }
        }
        if is_matte {
            let found = matte_sample(start, path_color(path).rgb, blocked);
            sum.matte += found.matte / f32(MATTE_PATHS);
            sum.glow += found.glow / f32(MATTE_PATHS);
        } else if is_fine {
            let found = fine_sample(path, vertex, job, sum.place.w / job.spacing, select(blocked, 0.0, index == count), select(vec3f(1.0), start.channel, has_one_color));
            sum.glossy += found.glossy;
            sum.matte = vec4f(sum.matte.rgb + found.matte.rgb, max(sum.matte.w, found.matte.w));
            sum.albedo += found.albedo;
            sum.beyond += found.beyond;
        } else {
            // A sharp lobe has its sampled shape, which rounding would only hide.
            let weight = select(min(lobe_share(vertex, facets, start.direction) / max(start.last_pdf, 1e-9), 4.0), 1.0, roughness < SHARP_ROUGHNESS);
            sum.glossy = weight * vec4f(path_color(path).rgb, blocked);
        }
    }
    let mirror = sharpness(roughness) * specular_share(vertex.surface, v);
    let is_flat = dot(n, met.face_normal) > 0.99999;
    if is_fine {
        // Steps show most along the straight edges in a flat mirror.
        sum.albedo.w = select(min(select(1.0, 3.0, is_flat) * sqrt(mirror.x * mirror.y), 1.0), 1.0, refracts);
    } else {
        if job.layer == VEILS && !has_glossy_path { sum.glossy = sum.matte; }
        sum.glint.w = select(mirror.x, 1.0, refracts || job.layer == VEILS);
        let is_crisp = refracts || (mirror.y > 0.25 && (is_flat || roughness < CRISP_ROUGHNESS));
        sum.glow.w = select(0.75, -0.75, is_crisp) * f32(job.turns) * max(mirror.x * sum.glossy.w, sum.facing.w);
    }
    return sum;
}
