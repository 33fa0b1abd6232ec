// One path. A back end finds each surface along its ray and calls `path_meet`, until the path turns or ends. If there
// is none left it does the same with the floor if `meets_floor`, and then calls `path_escape`.

// Roulette ends nearly all paths long before; this ends those that glass has trapped.
const MAX_BOUNCES = 128u;
// Bounces before roulette starts.
const SURE_BOUNCES = 2u;

const CAMERA_DRAW = 0u;
const FLOOR_DRAW = 1u;
const FIRST_VERTEX_DRAW = 3u;
const DRAWS_A_VERTEX = 3u;

// What became of a path at the last surface.
const WENT_ON = 0u;
const TURNED = 1u;
const ENDED = 2u;

// A place on a surface, as a ray meets it.
struct PathVertex {
    surface: Surface,
    position: vec3f,
    // Of the triangle, on the ray's side.
    face_normal: vec3f,
    // How far off the triangle a ray must start for rounding not to bring it back.
    ray_offset: f32,
    // The way up to the curved surface that the normals suggest.
    terminator_offset: vec3f,
    // The ray's t.
    distance: f32,
    area: f32,
    placement: u32,
    primitive: u32,
    front: bool,
    // Whether this side shows the material's emission.
    emits: bool,
    is_unlit: bool,
}

// What a denoiser is told of the first surface that is no mirror or clear glass.
struct Guides {
    albedo: vec3f,
    normal: vec3f,
    // From the last turn before it, and the light that came before its own.
    distance: f32,
    light: vec3f,
    // The share that is left to later surfaces.
    deferred: f32,
}

struct Path {
    origin: vec3f,
    direction: vec3f,
    // The t of the last surface on this ray.
    reached: f32,
    state: u32,
    sequence: Sequence,
    draw: u32,
    throughput: vec3f,
    radiance: vec3f,
    coverage: f32,
    bounces: u32,
    // The bounce at which it was first scattered widely.
    first_matte: u32,
    // Where it last turned, and the pdf of its direction if lights were sampled for that too, else 0.
    last: Receiver,
    last_pdf: f32,
    solids: Solids,
    // As authored, of the solid that it last entered.
    thickness: f32,
    // The one colour that it carries after dispersion, or zero.
    channel: vec3f,
    // The camera's direction, for as long as it has only passed through glass, and what that glass has let through
    // however the lots fell.
    heading: vec3f,
    clarity: f32,
    guides: Guides,
    // See `steering.wgsl`. Such a path leaves the light and the colour of its first glass to real-time shading.
    is_steered: bool,
    fork: u32,
    // The share of its light that blended veils have taken.
    veiled: f32,
    // The share of the sky that its first surface sees.
    openness: f32,
    // The width over which textures may be averaged for it.
    footprint: f32,
}

fn path_start(origin: vec3f, direction: vec3f, sequence: Sequence) -> Path {
    var path: Path;
    path.origin = origin;
    path.direction = direction;
    path.sequence = sequence;
    path.draw = FIRST_VERTEX_DRAW;
    path.throughput = vec3f(1.0);
    path.coverage = 1.0;
    path.heading = unit_or(direction, vec3f(0.0));
    path.clarity = 1.0;
    path.first_matte = MAX_BOUNCES;
    path.guides.deferred = 1.0;
    return path;
}

fn meets_floor(path: Path) -> bool { return path.bounces > 0u && floor_distance(path.origin, path.direction) > 0.0; }

// The share of what lies along `direction` that is a plain background, to a path with this `heading`.
fn background_seen(heading: vec3f, direction: vec3f) -> f32 {
    return table_row(BACKGROUND_ROW).w * background_share(heading, direction);
}

// That of a path which leaves `surface` along `direction`.
fn heading_after(path: Path, surface: Surface, direction: vec3f) -> vec3f {
    let is_passed_on = dot(surface.normal, direction) < 0.0 || path.solids.media.x > 0.0;
    return select(vec3f(0.0), path.heading, glassiness(surface) > 0.0 && is_passed_on);
}

// Premultiplied; nothing if it is not finite.
fn path_color(path: Path) -> vec4f {
    if dot(abs(path.radiance), vec3f(1.0)) < 1e30 { return vec4f(path.radiance, path.coverage); }
    return vec4f(0.0, 0.0, 0.0, path.coverage);
}

// The path's radiance with `light` that reached it after so many `bounces`. The clamp is for light that bounced again
// after a matte surface, such as the sun that a mirror throws on a wall.
fn with_light(path: Path, light: vec3f, bounces: u32) -> vec3f {
    let carried = path.throughput * light;
    let limit = table_row(OPTIONS_ROW).y;
    if bounces > path.first_matte + 1u && max3(carried) > limit { return path.radiance + carried * (limit / max3(carried)); }
    return path.radiance + carried;
}

fn with_guide(path: Path, albedo: vec3f, normal: vec3f, share: f32) -> Guides {
    let guides = path.guides;
    let weight = guides.deferred * share;
    return Guides(
        guides.albedo + weight * saturate(path.throughput * albedo), guides.normal + weight * normal, guides.distance + weight * path.reached,
        guides.light + weight * path.radiance, guides.deferred - weight,
    );
}

fn path_escape(given: Path) -> Path {
    var path = given;
    path.state = ENDED;
    // A solid that has no far side counts with its authored thickness.
    path.throughput *= medium_transmittance(path.solids, path.thickness);
    // A path that never turned leaves the pixel to the background, as far as the glass on its way allows.
    if path.bounces == 0u {
        let least = min3(path.throughput);
        let revealed = select(table_row(OPTIONS_ROW).z * least, 1.0, least == 1.0);
        path.coverage = 1.0 - revealed;
        path.throughput -= revealed;
        if least == 1.0 { return path; }
    }
    let direction = unit_or(path.direction, vec3f(0.0, 0.0, 1.0));
    let sky = sky_along(direction, path.last.normal, path.last_pdf > 0.0 && path.last_pdf < 1e15);
    let background = table_row(BACKGROUND_ROW).rgb;
    let plain = background_seen(path.heading, direction);
    var weight = 1.0;
    if path.last_pdf > 0.0 { weight = power_heuristic(path.last_pdf, sky.pdf); }
    path.radiance = with_light(path, mix(sky.light * weight, background, plain), path.bounces);
    let seen = mix(sky.light, background, plain);
    path.guides = with_guide(path, seen / (1.0 + seen), vec3f(0.0), 1.0);
    if path.is_steered {
        path.coverage = 1.0 - plain * min3(path.throughput);
    } else if path.bounces > 0u && path.first_matte + 1u >= path.bounces {
        let revealed = min(background_reveal(background, plain * path.clarity), plain * min3(path.throughput));
        path.coverage = 1.0 - revealed;
        path.radiance = max(path.radiance - revealed * background, vec3f(0.0));
    }
    return path;
}

fn path_meet(given: Path, met: PathVertex) -> Path {
    var path = given;
    var vertex = met;
    let numbers = drawn(path.sequence, given.draw);
    path.draw += DRAWS_A_VERTEX;
    let unabsorbed = medium_transmittance(path.solids, max(vertex.distance - path.reached, 0.0));
    path.throughput *= unabsorbed;
    path.clarity *= min3(unabsorbed);
    path.reached = vertex.distance;
    path.state = WENT_ON;
    if vertex.surface.alpha < 1.0 && path.is_steered && path.first_matte == MAX_BOUNCES {
        path = steered_blend(path, vertex.surface.alpha);
        if path.state == WENT_ON { return path; }
    } else if numbers.w >= vertex.surface.alpha {
        return path;
    }
    path.state = ENDED;
    let exposure = table_row(OPTIONS_ROW).x;
    if vertex.is_unlit {
        let color = vertex.surface.base_color + vertex.surface.emissive;
        path.radiance = with_light(path, color * exposure, path.bounces);
        path.guides = with_guide(path, color, vertex.face_normal, 1.0);
        return path;
    }

    let v = unit_or(-path.direction, vertex.face_normal);
    var surface = traced_surface(vertex.surface, v);
    var beyond = path.solids;
    var eta = 0.0;
    if HAS_VOLUME && placement_row(vertex.placement).x > 0.0 {
        let boundary = boundary_at(path.solids, vertex);
        // After a matte bounce, dispersion would only add coloured noise.
        let disperses = medium_dispersion(boundary.near) + medium_dispersion(boundary.far) > 0.0 && path.first_matte >= path.bounces;
        if disperses && max3(path.channel) == 0.0 {
            path.channel = ones_where_equal(vec4f(0.0, 1.0, 2.0, 3.0), min(floor(3.0 * numbers.w / surface.alpha), 2.0)).rgb;
            path.throughput *= 3.0 * path.channel;
        }
        eta = medium_index(boundary.far, path.channel) / medium_index(boundary.near, path.channel);
        if boundary.near > 0.0 && boundary.far > 0.0 { surface = immersed(surface, eta); }
        beyond = boundary.beyond;
        vertex.ray_offset = boundary.ray_offset;
    }
    let bsdf = bsdf_of(surface, v, eta);

    let is_steered = HAS_TRANSMISSION && path.is_steered && max3(bsdf.transmitted) > 0.0 && path.first_matte == MAX_BOUNCES && (path.bounces == 0u || !is_matte(surface, bsdf));
    let is_lit = !is_steered || (path.bounces > 0u && path.fork != WILL_FORK);
    if path.fork == WILL_FORK && !is_steered { return path; }

    var emitted = vec3f(0.0);
    if is_lit && vertex.emits && max3(surface.emissive) > 0.0 {
        emitted = surface.emissive * (exposure * bsdf.response.cover.under_emission);
        var weight = 1.0;
        if path.last_pdf > 0.0 { weight = power_heuristic(path.last_pdf, emitter_pdf(path.last, vertex)); }
        path.radiance = with_light(path, emitted * weight, path.bounces);
    }
    if is_lit && path.guides.deferred > 0.0 { path.guides = with_guide(path, bsdf.albedo + emitted, surface.normal, matteness(surface, bsdf)); }
    let is_opaque = surface.transmission + surface.diffuse_transmission == 0.0;
    let receiver = Receiver(vertex.position, select(vec3f(0.0), surface.normal, is_opaque), vertex.ray_offset);
    var for_lights = vec4f(0.5);
    if !is_steered { for_lights = drawn(path.sequence, given.draw + 1u); }
    if is_lit { path.radiance = with_light(path, direct_light(path, vertex, surface, bsdf, receiver, for_lights, given.draw + 2u, is_steered), path.bounces + 1u); }

    if is_steered && path.bounces >= STEERED_BOUNCES { return path; }
    var scatter: BsdfSample;
    if is_steered { scatter = steered_sample(bsdf, surface.normal, numbers.xy); } else { scatter = bsdf_sample(surface, bsdf, numbers.xy, numbers.z); }
    if is_steered && path.bounces == 0u {
        scatter.weight = vec3f(1.0);
    } else if path.fork == WILL_FORK {
        scatter = BsdfSample(reflect(-v, surface.normal), unsteered_share(bsdf, surface.normal), 1e15);
        path.fork = HAS_FORKED;
    }
    if max3(scatter.weight) <= 0.0 { return path; }
    path.throughput *= scatter.weight;
    path.clarity *= min3(bsdf.transmitted);
    if scatter.pdf == 0.0 && eta == 0.0 {
        path.state = WENT_ON;
        return path;
    }
    let crosses = dot(surface.normal, scatter.direction) < 0.0;
    path.heading = heading_after(path, surface, scatter.direction);
    path.direction = scatter.direction;
    path.last = receiver;
    path.last_pdf = scatter.pdf;
    // A bent normal can send a path to the wrong side of the triangle. It is folded back, so that no light is lost.
    if crosses != (dot(vertex.face_normal, path.direction) < 0.0) { path.direction = reflect(path.direction, vertex.face_normal); }
    path.origin = ray_start(vertex, path.direction);
    path.reached = 0.0;
    if HAS_VOLUME && crosses && eta > 0.0 {
        path.solids = beyond;
        if vertex.front { path.thickness = vertex.surface.thickness; }
    }
    if !is_steered && is_matte(surface, bsdf) { path.first_matte = min(path.first_matte, path.bounces); }
    path.bounces += 1u;
    // The root spares more of the paths that light a room, whose noise is then mostly not roulette's.
    let survival = select(1.0, sqrt(saturate(max3(path.throughput))), path.bounces > select(SURE_BOUNCES, STEERED_BOUNCES, path.is_steered && path.first_matte == MAX_BOUNCES));
    if for_lights.z >= survival || path.bounces == MAX_BOUNCES || max3(path.throughput) <= 0.0 { return path; }
    path.throughput /= survival;
    path.state = TURNED;
    return path;
}
