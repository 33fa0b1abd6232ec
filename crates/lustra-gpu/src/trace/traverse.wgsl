// Casting one ray through the trees of `lustra_render::bvh`.

// Four lanes at a time. The least x, y and z of each child come first, then the greatest.
struct Node {
    planes: array<vec4f, 12>,
    children: array<vec4u, 2>,
}

// By corner, axis and lanes.
struct Leaf {
    corners: array<vec4f, 18>,
    placements: array<vec4u, 2>,
    primitives: array<vec4u, 2>,
}

struct Hit {
    distance: f32,
    placement: u32,
    primitive: u32,
    barycentrics: vec2f,
    front: bool,
}

struct Query {
    origin: vec3f,
    direction: vec3f,
    near: f32,
    far: f32,
    // Only what lies under this counts.
    after: Hit,
    ignored_placement: u32,
    // Whether any opaque surface will do, and not only the nearest.
    takes_any: bool,
}

// A ray in the space of one tree.
struct TreeRay {
    origin: vec3f,
    inverse: vec3f,
    // For each axis, the first of the planes through which it enters.
    entry: vec3u,
    // Woop et al. 2013, "Watertight Ray/Triangle Intersection": space is sheared until the ray is an axis.
    axes: vec3u,
    shear: vec3f,
    sheared_origin: vec3f,
}

const NO_HIT = Hit(0.0, NO_PLACEMENT, 0u, vec2f(0.0), false);
// Covers the rounding of the distances to a box's planes.
const SLACK = 1.000001;

// Children that are still to be visited, each with the bits of the distance at which the ray enters it.
var<private> stack: array<vec2u, STACK_DEPTH>;

fn lies_on_top(hit: Hit, other: Hit) -> bool {
    if abs(hit.distance - other.distance) > COPLANAR * other.distance { return hit.distance < other.distance; }
    if hit.front != other.front { return hit.front; }
    return hit.placement > other.placement || (hit.placement == other.placement && hit.primitive > other.primitive);
}

// The numbers of `v` in the order that starts after axis `last`, with the first two swapped if asked.
fn permuted(v: vec3f, last: u32, swaps: bool) -> vec3f {
    let turned = select(select(v, v.zxy, last == 1u), v.yzx, last == 0u);
    return select(turned, turned.yxz, swaps);
}

fn tree_ray(origin: vec3f, direction: vec3f) -> TreeRay {
    let size = abs(direction);
    let is_negative = direction < vec3f(0.0);
    let last = select(select(1u, 2u, size.z >= size.y), 0u, size.x > size.y && size.x > size.z);
    let swaps = permuted(direction, last, false).z < 0.0;
    let turned = permuted(direction, last, swaps);
    return TreeRay(
        origin,
        select(vec3f(1.0), vec3f(-1.0), is_negative) / max(size, vec3f(1e-30)),
        select(vec3u(0u, 2u, 4u), vec3u(6u, 8u, 10u), is_negative),
        2u * vec3u(permuted(vec3f(0.0, 1.0, 2.0), last, swaps)),
        vec3f(turned.xy, 1.0) / turned.z,
        permuted(origin, last, swaps),
    );
}

// The distances at which the ray enters four children; ENDLESS for those that it misses.
fn entries(node: u32, half: u32, ray: TreeRay, near: f32, far: f32) -> vec4f {
    let first = ray.entry + half;
    let second = vec3u(6u, 10u, 14u) - ray.entry + half;
    let x = (nodes[node].planes[first.x] - ray.origin.x) * ray.inverse.x;
    let y = (nodes[node].planes[first.y] - ray.origin.y) * ray.inverse.y;
    let z = (nodes[node].planes[first.z] - ray.origin.z) * ray.inverse.z;
    let entry = max(max(x, y), max(z, vec4f(near)));
    let exit_x = (nodes[node].planes[second.x] - ray.origin.x) * ray.inverse.x;
    let exit_y = (nodes[node].planes[second.y] - ray.origin.y) * ray.inverse.y;
    let exit_z = (nodes[node].planes[second.z] - ray.origin.z) * ray.inverse.z;
    return select(vec4f(ENDLESS), entry, entry <= min(min(exit_x, exit_y), min(exit_z, vec4f(far))) * SLACK);
}

fn lane_bits(is_set: vec4<bool>) -> u32 { return dot(select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), is_set), vec4u(1u)); }

fn lane_of(values: vec4f, lane: u32) -> f32 {
    let pair = select(values.xy, values.zw, (lane & 2u) != 0u);
    return select(pair.x, pair.y, (lane & 1u) != 0u);
}

// One corner of four triangles, as x, y and z in the sheared space.
fn sheared(leaf: u32, first: u32, ray: TreeRay) -> mat3x4f {
    let z = leaves[leaf].corners[first + ray.axes.z] - ray.sheared_origin.z;
    let x = leaves[leaf].corners[first + ray.axes.x] - ray.sheared_origin.x - z * ray.shear.x;
    let y = leaves[leaf].corners[first + ray.axes.y] - ray.sheared_origin.y - z * ray.shear.y;
    return mat3x4f(x, y, z);
}

// `best`, or what lies on top of it among four triangles. `instance` is their placement if they state none.
fn nearer(best: Hit, leaf: u32, half: u32, instance: u32, ray: TreeRay, query: Query) -> Hit {
    let a = sheared(leaf, half, ray);
    let b = sheared(leaf, 6u + half, ray);
    let c = sheared(leaf, 12u + half, ray);
    let plus = mat3x4f(c[0] * b[1], a[0] * c[1], b[0] * a[1]);
    let minus = mat3x4f(c[1] * b[0], a[1] * c[0], b[1] * a[0]);
    // The products are compared, since a driver may fuse their difference, and two triangles then disagree on an edge.
    let above = vec3u(lane_bits(plus[0] > minus[0]), lane_bits(plus[1] > minus[1]), lane_bits(plus[2] > minus[2]));
    let below = vec3u(lane_bits(plus[0] < minus[0]), lane_bits(plus[1] < minus[1]), lane_bits(plus[2] < minus[2]));
    let fronts = above.x | above.y | above.z;
    var lanes = fronts ^ (below.x | below.y | below.z);
    var found = best;
    while lanes != 0u {
        let lane = firstTrailingBit(lanes);
        lanes &= lanes - 1u;
        let weights = abs(vec3f(lane_of(plus[0] - minus[0], lane), lane_of(plus[1] - minus[1], lane), lane_of(plus[2] - minus[2], lane)));
        let shares = weights.yz / max(weights.x + weights.y + weights.z, 1e-37);
        // From the first corner's depth, so that a triangle which faces the ray has exactly one.
        let distance = lane_of(a[2] + shares.x * (b[2] - a[2]) + shares.y * (c[2] - a[2]), lane) * ray.shear.z;
        if distance <= query.near || distance > query.far { continue; }
        let stored = leaves[leaf].placements[half][lane];
        let front = (((fronts >> lane) & 1u) != 0u) != ((stored & MIRRORED_BIT) != 0u);
        let hit = Hit(distance, select(instance, stored & ~MIRRORED_BIT, instance == NO_PLACEMENT), leaves[leaf].primitives[half][lane], shares, front);
        let is_due = hit.placement != query.ignored_placement && (query.after.placement == NO_PLACEMENT || lies_on_top(query.after, hit));
        if is_due && (found.placement == NO_PLACEMENT || lies_on_top(hit, found)) { found = hit; }
    }
    return found;
}

// Adds the children of `node` that the ray enters to the stack, the nearest last. Returns its new height.
fn push_children(node: u32, start: u32, ray: TreeRay, near: f32, far: f32) -> u32 {
    let low = entries(node, 0u, ray, near, far);
    let high = entries(node, 1u, ray, near, far);
    var lanes = lane_bits(low < vec4f(ENDLESS)) | (lane_bits(high < vec4f(ENDLESS)) << 4u);
    var height = start;
    while lanes != 0u {
        let lane = firstTrailingBit(lanes);
        lanes &= lanes - 1u;
        // The bits of numbers that are not negative are in their order.
        let child = vec2u(nodes[node].children[lane >> 2u][lane & 3u], bitcast<u32>(abs(lane_of(select(low, high, lane > 3u), lane))));
        var place = height;
        while place > start && stack[place - 1u].y < child.y {
            stack[place] = stack[place - 1u];
            place -= 1u;
        }
        stack[place] = child;
        height += 1u;
    }
    return height;
}

// The hit that lies on top, or NO_HIT. The top tree's nodes come first.
fn cast_ray(query: Query) -> Hit {
    const IN_TOP = 0xffffffffu;
    var ray = tree_ray(query.origin, query.direction);
    var best = NO_HIT;
    var far = query.far;
    // The part that the ray is in, and the stack's height when it entered that.
    var first = vec2u(0u);
    var instance = NO_PLACEMENT;
    var base = IN_TOP;
    var child = 0u;
    var height = 0u;
    loop {
        if (child & LEAF) != 0u && base == IN_TOP {
            let part = child & ~LEAF;
            first = parts[part].first;
            base = height;
            child = 0u;
            if HAS_INSTANCES && parts[part].placement != NO_PLACEMENT {
                instance = parts[part].placement;
                let mesh_from_world = parts[part].mesh_from_world;
                ray = tree_ray((mesh_from_world * vec4f(query.origin, 1.0)).xyz, (mesh_from_world * vec4f(query.direction, 0.0)).xyz);
            }
        }
        if (child & LEAF) == 0u {
            height = push_children(first.x + child, height, ray, query.near, far);
        } else {
            let leaf = first.y + (child & ~LEAF);
            let halves = select(2u, 1u, leaves[leaf].primitives[1].x == UNUSED);
            for (var half = 0u; half < halves; half += 1u) { best = nearer(best, leaf, half, instance, ray, query); }
            if best.placement != NO_PLACEMENT {
                if query.takes_any && is_opaque(best.placement) { break; }
                far = min(far, best.distance * (1.0 + COPLANAR));
            }
        }
        while height > 0u && bitcast<f32>(stack[height - 1u].y) > far * SLACK { height -= 1u; }
        if height == 0u { break; }
        if base != IN_TOP && height <= base {
            if HAS_INSTANCES && instance != NO_PLACEMENT { ray = tree_ray(query.origin, query.direction); }
            first = vec2u(0u);
            instance = NO_PLACEMENT;
            base = IN_TOP;
        }
        height -= 1u;
        child = stack[height].x;
    }
    return best;
}
