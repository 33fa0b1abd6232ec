// Choosing among many lamps and emissive triangles: Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights
// with Adaptive Tree Splitting".

// A point that light is sought for.
struct Receiver {
    position: vec3f,
    // Zero if light from behind counts too.
    normal: vec3f,
    ray_offset: f32,
}

struct LeafChoice {
    leaf: u32,
    probability: f32,
}

// The cosine of the first angle less the second, or 1 if nothing is left of it.
fn cosine_less(first: f32, second: f32) -> f32 {
    if first >= second { return 1.0; }
    return first * second + sqrt(saturate((1.0 - first * first) * (1.0 - second * second)));
}

// A guess at the light that a node sends, which is 0 only if it sends none.
fn node_importance(node: u32, receiver: Receiver) -> f32 {
    let sphere = table_row(node);
    let cone = table_row(node + 1u);
    let rest = table_row(node + 2u);
    let offset = receiver.position - sphere.xyz;
    let distance = max(length(offset), 1e-15);
    let away = offset / distance;
    let subtended = select(-1.0, sqrt(saturate(1.0 - square(sphere.w / distance))), distance > sphere.w);
    let leaving = cosine_less(cosine_less(dot(cone.xyz, away), cone.w), subtended);
    if leaving <= rest.w || distance - sphere.w > rest.z { return 0.0; }
    var arriving = 1.0;
    if dot(receiver.normal, receiver.normal) > 0.0 { arriving = saturate(cosine_less(-dot(receiver.normal, away), subtended)); }
    return rest.x * leaving * arriving / square(max(distance, 0.5 * sphere.w));
}

// Goes down to the leaf that `choice` picks or, if that is negative, to the `wanted` one.
fn descend(receiver: Receiver, choice: f32, wanted: u32) -> LeafChoice {
    let tree = table_row(LIGHT_TREE_ROW);
    var node = u32(tree.x);
    var leaves = u32(table_row(node + 2u).y);
    var found = LeafChoice(0u, tree.z);
    var rest = choice;
    while leaves > 1u {
        let first = node + ROWS_A_NODE;
        let first_leaves = u32(table_row(first + 2u).y);
        let second = node + 2u * first_leaves * ROWS_A_NODE;
        let importance = vec2f(node_importance(first, receiver), node_importance(second, receiver));
        if importance.x + importance.y <= 0.0 { return LeafChoice(); }
        let shares = importance / (importance.x + importance.y);
        if select(rest < shares.x, wanted < found.leaf + first_leaves, choice < 0.0) {
            node = first;
            leaves = first_leaves;
            found.probability *= shares.x;
            rest = min(rest / max(shares.x, 1e-30), 0.99999994);
        } else {
            node = second;
            leaves -= first_leaves;
            found = LeafChoice(found.leaf + first_leaves, found.probability * shares.y);
            rest = min((rest - shares.x) / max(shares.y, 1e-30), 0.99999994);
        }
    }
    return found;
}

// From the probability of a triangle to the pdf by solid angle of a point that lies at `offset` on it.
fn triangle_pdf(probability: f32, area: f32, offset: vec3f, normal: vec3f) -> f32 {
    return probability * dot(offset, offset) / max(area * max(abs(dot(normal, unit_or(offset, normal))), 1e-6), 1e-35);
}

// The pdf with which `receiver` samples `vertex` as a light.
fn emitter_pdf(receiver: Receiver, vertex: PathVertex) -> f32 {
    let first = u32(placement_row(vertex.placement).z);
    if first == 0u { return 0.0; }
    let leaf = table_value(u32(table_row(LIGHT_TREE_ROW).w) + (first - 1u) + vertex.primitive);
    if leaf < 0.0 { return 0.0; }
    return triangle_pdf(descend(receiver, -1.0, u32(leaf)).probability, vertex.area, vertex.position - receiver.position, vertex.face_normal);
}
