// Leading paths from surface to surface, and the scene as the formulas of `lustra-material`'s `wgsl/transport` read it.

// The most surfaces that a ray passes through.
const MAX_CROSSINGS = 1024u;

@group(0) @binding(0) var<uniform> slice: SliceBlock;
@group(0) @binding(1) var heap: texture_2d_array<u32>;
@group(0) @binding(2) var<storage, read_write> film: array<vec4f>;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> leaves: array<Leaf>;
@group(0) @binding(5) var<storage> parts: array<PartRecord>;
@group(0) @binding(6) var<storage> vertices: array<u32>;
@group(0) @binding(7) var<storage> placements: array<PlacementRecord>;
@group(0) @binding(8) var<storage> maps: array<MapRecord>;
@group(0) @binding(9) var<storage> table: array<vec4f>;

fn table_row(row: u32) -> vec4f { return table[row]; }
fn table_value(index: u32) -> f32 { return table[index >> 2u][index & 3u]; }

fn table_entry(n_dot_v: f32, roughness: f32) -> vec3f {
    let position = vec2f(sqrt(saturate(n_dot_v)), saturate(roughness)) * f32(TABLE_SIZE - 1u);
    let corner = min(vec2u(position), vec2u(TABLE_SIZE - 2u));
    let share = position - vec2f(corner);
    let row = slice.albedo_row + corner.y * TABLE_SIZE + corner.x;
    return mix(mix(table[row], table[row + 1u], share.x), mix(table[row + TABLE_SIZE], table[row + TABLE_SIZE + 1u], share.x), share.y).xyz;
}

// The share of light that passes `given` where glass does not bend it. Each face of a solid takes half its thickness.
fn passed_unbent(given: Surface, glass_share: f32) -> vec3f {
    var surface = given;
    surface.thickness *= 0.5;
    return mix(vec3f(1.0), glass_share * face_transmittance(surface) * volume_transmittance(surface), surface.alpha);
}

// The share of a shadow ray's light that passes `hit`.
fn passed(hit: Hit, ray: ShadowRay) -> vec3f {
    let surface = vertex_at(hit, ray.direction).surface;
    if !HAS_TRANSMISSION || !has_flag(hit.placement, TRANSMITS) { return vec3f(1.0 - surface.alpha); }
    if ray.is_unbent { return passed_unbent(surface, ray.glass_share); }
    if placement_row(hit.placement).x > 0.0 { return vec3f(1.0 - surface.alpha); }
    return clear_transmittance(surface, ray.direction);
}

fn shadow_transmittance(ray: ShadowRay) -> vec3f {
    let enters_bulbs = HAS_LAMPS && HAS_BULBS && ray.is_unbent && ray.far < 1e38;
    var query = Query(ray.origin, ray.direction, 0.0, min(ray.far, 1e38), NO_HIT, NO_PLACEMENT, !enters_bulbs);
    var left = vec3f(1.0);
    for (var crossing = 0u; crossing < MAX_CROSSINGS && max3(left) >= 1e-4; crossing += 1u) {
        query.after = cast_ray(query);
        if query.after.placement == NO_PLACEMENT { return left; }
        if enters_bulbs && query.after.front && has_flag(query.after.placement, MAY_BE_BULB) { continue; }
        if is_opaque(query.after.placement) { break; }
        if has_flag(query.after.placement, IS_SHADOWLESS) { continue; }
        left *= passed(query.after, ray);
    }
    return vec3f(0.0);
}

fn emitter_at(placement: u32, primitive: u32, barycentrics: vec2f, viewer: vec3f) -> Emitter {
    if !HAS_EMITTERS { return Emitter(); }
    var hit = Hit(0.0, placement, primitive, barycentrics, false);
    let points = world_corners(hit);
    let direction = points * vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics) - viewer;
    hit.front = (dot(cross(points[1] - points[0], points[2] - points[0]), direction) < 0.0) != has_flag(placement, IS_MIRRORED);
    return emitter_of(vertex_at(hit, direction), viewer);
}

fn neighbouring_face(origin: vec3f, direction: vec3f, far: f32, placement: u32) -> Face {
    if !HAS_SEVERAL_SOLIDS { return Face(NO_PLACEMENT, false); }
    let hit = cast_ray(Query(origin, direction, 0.0, far, NO_HIT, placement, false));
    return Face(hit.placement, hit.front);
}

// Takes a path until it ends or leaves the scene. `near` and `far` bound its first ray.
fn follow(start: Path, near: f32, far: f32) -> Path {
    var path = start;
    var query = Query(path.origin, path.direction, near, far, NO_HIT, NO_PLACEMENT, false);
    for (var crossing = 0u; crossing < MAX_CROSSINGS; crossing += 1u) {
        query.after = cast_ray(query);
        let is_out = query.after.placement == NO_PLACEMENT;
        var vertex: PathVertex;
        if !is_out {
            // Only the camera sees through back faces; light does not.
            if path.bounces == 0u && !query.after.front && !has_flag(query.after.placement, SHOWS_BACK_FACES) { continue; }
            if HAS_SEE_THROUGH && path.bounces > 0u && has_flag(query.after.placement, IS_SHADOWLESS) { continue; }
            vertex = vertex_at(query.after, path.direction);
            if HAS_SEE_THROUGH && vertex.surface.alpha <= 0.0 { continue; }
        } else if HAS_FLOOR && meets_floor(path) {
            vertex = floor_vertex(path);
        } else {
            break;
        }
        path = path_meet(path, vertex);
        if path.state == ENDED { return path; }
        if path.state == TURNED {
            query = Query(path.origin, path.direction, 0.0, 1e38, NO_HIT, NO_PLACEMENT, false);
        } else if is_out {
            break;
        }
    }
    return path;
}

fn followed(path: Path) -> Path { return follow(path, 0.0, 1e38); }

fn first_surface(layer: u32, camera: CameraRay, pixels: f32) -> PathVertex { return surface_seen(layer, camera, false); }

// With `is_for_occlusion`, all that mostly lets light through gives way to what it shows, solid or not.
fn surface_seen(layer: u32, camera: CameraRay, is_for_occlusion: bool) -> PathVertex {
    var query = Query(camera.origin, camera.direction, camera.near, camera.far, NO_HIT, NO_PLACEMENT, false);
    for (var crossing = 0u; crossing < MAX_CROSSINGS; crossing += 1u) {
        query.after = cast_ray(query);
        if query.after.placement == NO_PLACEMENT { break; }
        if !query.after.front && !has_flag(query.after.placement, SHOWS_BACK_FACES) { continue; }
        let vertex = vertex_at(query.after, camera.direction);
        if !HAS_SEE_THROUGH || !select(!ends_search(layer, vertex), luminance(passed_unbent(vertex.surface, 1.0)) > 0.2, is_for_occlusion) { return vertex; }
    }
    return PathVertex();
}
