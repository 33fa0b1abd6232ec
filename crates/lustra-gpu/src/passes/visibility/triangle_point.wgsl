// From an id of the visibility buffer to what a fragment shader would be given, with the counterpart of `quad.wgsl`.

struct Corners {
    // From the first corner to the others.
    edges: mat2x3f,
    here: Varyings,
    // What the next pixel across and the next one down add to that.
    steps: array<Varyings, 2>,
    is_front: bool,
}

var<private> corners: Corners;

fn weighted(a: Varyings, b: Varyings, c: Varyings, w: vec3f) -> Varyings {
    return Varyings(
        a.clip,
        mat3x4f(a.offset, b.offset, c.offset) * w,
        mat3x4f(a.normal, b.normal, c.normal) * w,
        mat3x4f(a.tangent, b.tangent, c.tangent) * w,
        mat3x4f(a.color, b.color, c.color) * w,
        mat3x4f(a.uv01, b.uv01, c.uv01) * w,
        mat3x4f(a.uv23, b.uv23, c.uv23) * w,
        a.data,
    );
}

fn difference(a: Varyings, b: Varyings) -> Varyings { return weighted(a, b, b, vec3f(1.0, -1.0, 0.0)); }

// Of the second and third corner. Beyond the horizon of its plane a triangle has none, and gives its middle.
fn barycentrics_at(t: Triangle, place: vec2f) -> vec2f {
    let products = edge_products(t, place);
    let shares = (products[0] - products[1]) * sign(turn_of(t));
    let sum = shares.x + shares.y + shares.z;
    return select(vec2f(1.0 / 3.0), shares.yz / sum, sum > 1e-30);
}

fn is_of_this_draw(id: u32) -> bool { return (id & ~FRONT) - draw.first_id < draw.triangles; }

// The triangle with this `id`, or its plane, at a place in the picture.
fn hit_of(id: u32, pixel: vec2f) -> Hit {
    let number = (id & ~FRONT) - draw.first_id;
    let in_mesh = arrayLength(&indices) / 3u;
    let row = 5u * (draw.first_instance + number / in_mesh);
    let instance = InstanceInput(instances[row], instances[row + 1u], instances[row + 2u], instances[row + 3u], instances[row + 4u]);
    let first = 3u * (number % in_mesh);
    let a = varyings_of(fetch_vertex(indices[first]), instance);
    let b = varyings_of(fetch_vertex(indices[first + 1u]), instance);
    let c = varyings_of(fetch_vertex(indices[first + 2u]), instance);
    let t = Triangle(on_picture(a.clip, 0.0), on_picture(b.clip, 0.0), on_picture(c.clip, 0.0));
    let place = pixel - 0.5 * frame.size;
    let shares = barycentrics_at(t, place);
    let second = difference(b, a);
    let third = difference(c, a);
    corners.edges = mat2x3f(second.offset.xyz, third.offset.xyz);
    corners.here = weighted(a, second, third, vec3f(1.0, shares));
    corners.here.clip = vec4f(pixel, 0.0, 1.0);
    corners.steps[0] = weighted(a, second, third, vec3f(0.0, barycentrics_at(t, place + vec2f(1.0, 0.0)) - shares));
    corners.steps[1] = weighted(a, second, third, vec3f(0.0, barycentrics_at(t, place + vec2f(0.0, 1.0)) - shares));
    corners.is_front = (id & FRONT) != 0u;
    return evaluate(corners.here, corners.is_front);
}

fn along_face(offset: vec3f) -> mat2x3f { return corners.edges; }

fn slot_step(slot: SlotBlock, step: vec2f) -> vec2f { return vec2f(dot(slot.u_row.xy, step), dot(slot.v_row.xy, step)); }

// The compiler leaves out every lookup but that of `slot`.
fn normal_beside(step: Varyings, normal: vec3f, slot: u32, scale: f32) -> vec3f {
    let beside = weighted(corners.here, step, step, vec3f(1.0, 1.0, 0.0));
    let basis = tangent_basis(beside, normal, corners.is_front);
    let texel = vector_in(read_textures(beside).texels, slot);
    if HAS_TANGENTS && texel.w > 0.0 { return mapped_normal(texel.xyz, scale, basis); }
    return basis[2];
}

fn widened_roughness(roughness: f32, normal: vec3f, slot: u32, scale: f32) -> f32 {
    let across = normal_beside(corners.steps[0], normal, slot, scale);
    return filtered_roughness(roughness, across - normal, normal_beside(corners.steps[1], normal, slot, scale) - normal, frame.highlight_widening);
}

// No mask is drawn this way.
fn cutout_coverage(alpha: f32, mask: f32, mask_level: f32, point: Point) -> f32 { return 1.0; }

fn ids_at(pixel: vec2u) -> vec4u {
    let word = first_word(pixel) + FIRST_ID_WORD;
    return select(vec4u(samples[word], 0u, 0u, 0u), vec4u(samples[word], samples[word + 1u], samples[word + 2u], samples[word + 3u]), frame.samples > 1u);
}
