// The light that reaches a path's vertex straight from a source: Veach and Guibas 1995, "Optimally Combining Sampling
// Techniques for Monte Carlo Rendering".

// Of more lamps outside the light tree, so many are picked.
const MAX_SURE_LAMPS = 8u;
// The environment and the light tree come before the lamps.
const SKY_SOURCE = 0u;
const TREE_SOURCE = 1u;
const FIRST_LAMP_SOURCE = 2u;

// What a source sends to a point, before shadows.
struct Incoming {
    direction: vec3f,
    distance: f32,
    // Radiance; from a lamp, illuminance over the probability of that lamp.
    light: vec3f,
    // By solid angle; 0 for a lamp.
    pdf: f32,
}

struct ShadowRay {
    origin: vec3f,
    direction: vec3f,
    far: f32,
    // Whether all glass lets it by, unbent. If it ends, it then also passes into the bulb around its lamp.
    is_unbent: bool,
    // Multiplies what each face of glass lets by.
    glass_share: f32,
}

struct Emitter {
    position: vec3f,
    face_normal: vec3f,
    ray_offset: f32,
    area: f32,
    // Before exposure.
    radiance: vec3f,
}

// The weight of a sample that was taken with one pdf, and could have been with the `other`.
fn power_heuristic(own: f32, other: f32) -> f32 { return 1.0 / (1.0 + square(min(other / own, 1e15))); }

// What thin glass lets straight through along `direction`. Refracted light is left to paths.
fn clear_transmittance(surface: Surface, direction: vec3f) -> vec3f {
    return mix(vec3f(1.0), clear_share(bsdf_of(traced_surface(surface, -direction), -direction, 0.0)), surface.alpha);
}

fn emitter_of(vertex: PathVertex, viewer: vec3f) -> Emitter {
    let v = unit_or(viewer - vertex.position, vertex.face_normal);
    let surface = traced_surface(vertex.surface, v);
    var radiance = surface.emissive * select(0.0, surface.alpha, vertex.emits);
    if HAS_$LOBE { radiance *= $lobe_cover(surface.$lobe, surface.normal, v).under_emission; }
    return Emitter(vertex.position, vertex.face_normal, vertex.ray_offset, vertex.area, radiance);
}

fn lamp_light(lamp: u32, position: vec3f, probability: f32) -> Incoming {
    let row = u32(table_row(LAMPS_ROW).x) + lamp * ROWS_A_LAMP;
    let place = table_row(row);
    let axis = table_row(row + 1u);
    let color = table_row(row + 2u);
    if place.w == 0.0 { return Incoming(-axis.xyz, ENDLESS, color.rgb / probability, 0.0); }
    let distance = max(length(place.xyz - position), 1e-9);
    let direction = (place.xyz - position) / distance;
    let falloff = physical_falloff(distance, place.w, color.w - dot(direction, axis.xyz) * axis.w);
    return Incoming(direction, distance, color.rgb * (falloff / probability), 0.0);
}

fn tree_sample(receiver: Receiver, numbers: vec4f) -> Incoming {
    let found = descend(receiver, numbers.z, 0u);
    if found.probability <= 0.0 { return Incoming(); }
    // A placement from 1 and its triangle, or 0 and a lamp.
    let leaf = table_row(u32(table_row(LIGHT_TREE_ROW).y) + found.leaf);
    if leaf.x == 0.0 { return lamp_light(u32(leaf.y), receiver.position, found.probability); }
    let emitter = emitter_at(u32(leaf.x) - 1u, u32(leaf.y), sqrt(numbers.x) * vec2f(1.0 - numbers.y, numbers.y), receiver.position);
    let offset = emitter.position - receiver.position;
    let direction = unit_or(offset, emitter.face_normal);
    let pdf = triangle_pdf(found.probability, emitter.area, offset, emitter.face_normal);
    if pdf <= 0.0 { return Incoming(); }
    // The ray must end before the emitter's plane, however slanted that is.
    let margin = (emitter.ray_offset + receiver.ray_offset) / max(abs(dot(emitter.face_normal, direction)), 1e-3);
    return Incoming(direction, 0.9999 * dot(offset, direction) - 2.0 * margin, emitter.radiance * table_row(OPTIONS_ROW).x, pdf);
}

fn source_count() -> u32 { return FIRST_LAMP_SOURCE + min(u32(table_row(LAMPS_ROW).y), MAX_SURE_LAMPS); }

// `numbers` serve the environment in x and y, and the choice of lamps in w. The light tree takes those of `draw`.
fn source_sample(source: u32, receiver: Receiver, numbers: vec4f, sequence: Sequence, draw: u32) -> Incoming {
    if source == SKY_SOURCE { return sky_sample(numbers.xy, receiver.normal); }
    if source == TREE_SOURCE {
        if common_eighth(sequence, draw) >= table_row(LIGHT_TREE_ROW).z { return Incoming(); }
        return tree_sample(receiver, drawn(sequence, draw));
    }
    let lamps = table_row(LAMPS_ROW).y;
    let probability = min(f32(MAX_SURE_LAMPS) / lamps, 1.0);
    let lamp = (f32(source - FIRST_LAMP_SOURCE) + min(numbers.w, 0.999)) / probability;
    return lamp_light(u32(lamp), receiver.position, probability);
}

// Where a ray towards `direction` starts, on whichever side that is.
fn ray_start(vertex: PathVertex, direction: vec3f) -> vec3f {
    return vertex.position + vertex.face_normal * select(vertex.ray_offset, -vertex.ray_offset, dot(vertex.face_normal, direction) < 0.0);
}

// A ray to a lamp starts on the curved surface if it grazes the triangle or goes under it, unless light passes there.
fn lamp_ray(vertex: PathVertex, incoming: Incoming, lets_through: bool) -> ShadowRay {
    let facing = dot(vertex.face_normal, incoming.direction);
    var origin = ray_start(vertex, incoming.direction);
    if facing >= 0.0 || !lets_through { origin = ray_start(vertex, vertex.face_normal) + vertex.terminator_offset * saturate(1.5 - 4.0 * facing); }
    // A light that sits on a surface is not hidden by it.
    return ShadowRay(origin, incoming.direction, 0.9995 * incoming.distance - max(dot(origin - vertex.position, incoming.direction), 0.0), true, 1.0);
}

// `numbers` and `draw` are as for `source_sample`. Lamps follow the real-time formulas exactly.
fn direct_light(path: Path, vertex: PathVertex, surface: Surface, bsdf: Bsdf, receiver: Receiver, numbers: vec4f, draw: u32, is_steered: bool) -> vec3f {
    var sum = vec3f(0.0);
    if is_steered { sum = unsteered_light(path, bsdf, surface.normal); }
    for (var source = select(SKY_SOURCE, FIRST_LAMP_SOURCE, is_steered); source < source_count(); source += 1u) {
        let incoming = source_sample(source, receiver, numbers, path.sequence, draw);
        if max3(incoming.light) <= 0.0 { continue; }
        let l = incoming.direction;
        var ray = ShadowRay(ray_start(vertex, l), l, incoming.distance, false, 1.0);
        var light = incoming.light;
        if incoming.pdf == 0.0 {
            // Light from behind a solid is met where the path leaves it.
            if dot(surface.normal, l) < 0.0 && vertex.front && bsdf.eta > 0.0 { continue; }
            var response = bsdf.response;
            if HAS_ANISOTROPY { response = physical_response(surface, bsdf.v); }
            light *= physical_direct(surface, response, bsdf.v, l);
            ray = lamp_ray(vertex, incoming, surface.transmission + surface.diffuse_transmission > 0.0);
        } else {
            // Paths come to `l` as they were scattered, or folded back from the triangle's wrong side.
            var share = vec3f(0.0);
            for (var folds = 0u; folds < 2u; folds += 1u) {
                let sampled = select(l, reflect(l, vertex.face_normal), folds > 0u);
                if (dot(surface.normal, sampled) < 0.0) != (dot(vertex.face_normal, l) < 0.0) { continue; }
                let scattered = bsdf_value(surface, bsdf, sampled);
                share += scattered.value * power_heuristic(incoming.pdf, scattered.pdf);
            }
            light *= share / incoming.pdf;
        }
        if source == SKY_SOURCE {
            let plain = background_seen(heading_after(path, surface, l), l);
            light *= (1.0 - plain) * (1.0 - (1.0 - plain) * floor_presence(ray.origin, l));
            // Roulette spares the rays of most samples that a sharp lobe all but ignores.
            let survival = min(max3(light) / (0.03 * table_row(SKY_ROWS + 1u).w), 1.0);
            light *= select(0.0, 1.0 / max(survival, 1e-30), numbers.z < survival);
        }
        if max3(light) > 0.0 { sum += light * shadow_transmittance(ray); }
    }
    return sum;
}
