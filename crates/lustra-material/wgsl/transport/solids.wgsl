// Solids that nest, overlap and touch: Schmidt and Budge 2002, "Simple Nested Dielectrics in Ray Traced Images". Files
// state no priorities, so where solids overlap the smallest fills the space, as a bubble, ice or a drink does.

// The solids that a path is in, the smallest first.
struct Solids {
    // The row of each one's medium, or 0: absorption and index, and in the next row dispersion.
    media: vec4f,
    sizes: vec4f,
}

struct Face {
    placement: u32,
    front: bool,
}

// A solid's face, with what lies on its two sides.
struct Boundary {
    near: f32,
    far: f32,
    // The solids of a path that crosses it.
    beyond: Solids,
    ray_offset: f32,
}

fn ones_where_equal(values: vec4f, value: f32) -> vec4f { return select(vec4f(0.0), vec4f(1.0), abs(values - value) <= vec4f(0.0)); }

// `solid` is a placement's row.
fn entered(solids: Solids, solid: vec4f) -> Solids {
    let smaller = select(vec4f(0.0), saturate(solids.media), solids.sizes < vec4f(solid.y));
    let larger = 1.0 - vec4f(1.0, smaller.xyz);
    let own = 1.0 - smaller - larger;
    return Solids(smaller * solids.media + own * solid.x + larger * solids.media.xxyz, smaller * solids.sizes + own * solid.y + larger * solids.sizes.xxyz);
}

// A solid may be made of several meshes and materials, so failing its own entry another goes.
fn departed(solids: Solids, solid: vec4f) -> Solids {
    var gone = ones_where_equal(solids.sizes, solid.y);
    if dot(gone, gone) == 0.0 { gone = ones_where_equal(solids.media, solid.x); }
    if dot(gone, gone) == 0.0 { gone = vec4f(1.0); }
    let moves = gone + vec4f(0.0, gone.xyz) + vec4f(0.0, 0.0, gone.xy) + vec4f(0.0, 0.0, 0.0, gone.x) > vec4f(0.0);
    return Solids(select(solids.media, vec4f(solids.media.yzw, 0.0), moves), select(solids.sizes, vec4f(solids.sizes.yzw, 0.0), moves));
}

fn crossed(solids: Solids, solid: vec4f, enters: bool) -> Solids {
    if enters { return entered(solids, solid); }
    return departed(solids, solid);
}

fn boundary_at(solids: Solids, vertex: PathVertex) -> Boundary {
    let own = placement_row(vertex.placement);
    var before = solids;
    // A path may start within a solid.
    if !vertex.front && solids.media.x == 0.0 { before = entered(solids, own); }
    var boundary = Boundary(before.media.x, 0.0, crossed(before, own, vertex.front), vertex.ray_offset);
    // Two solids that touch have faces in one place, which are crossed as one.
    if table_row(OPTIONS_ROW).w > 0.0 {
        let reach = 3.0 * vertex.ray_offset;
        let face = neighbouring_face(vertex.position + reach * vertex.face_normal, -vertex.face_normal, 2.0 * reach, vertex.placement);
        let other = placement_row(face.placement);
        if other.x > 0.0 && (other.x != own.x || face.front != vertex.front) {
            if face.front { boundary.beyond = entered(boundary.beyond, other); } else { boundary.beyond = crossed(departed(before, other), own, vertex.front); }
            boundary.ray_offset = reach + vertex.ray_offset;
        }
    }
    boundary.far = boundary.beyond.media.x;
    return boundary;
}

fn medium_dispersion(medium: f32) -> f32 { return select(0.0, table_row(u32(medium) + 1u).x, medium > 0.0); }

// `channel` is the one colour that a path carries, or zero.
fn medium_index(medium: f32, channel: vec3f) -> f32 {
    if medium == 0.0 { return 1.0; }
    var surface: Surface;
    surface.ior = table_row(u32(medium)).w;
    surface.dispersion = medium_dispersion(medium);
    let indices = dispersed_indices(surface);
    return select(indices.y, dot(indices, channel), max3(channel) > 0.0);
}

// Beer's law.
fn medium_transmittance(solids: Solids, distance: f32) -> vec3f {
    if solids.media.x == 0.0 { return vec3f(1.0); }
    return exp(-table_row(u32(solids.media.x)).rgb * distance);
}

// `given`, whose reflectance is that against air, between media whose indices have the ratio `eta`.
fn immersed(given: Surface, eta: f32) -> Surface {
    let in_air = dielectric_f0(given.ior, vec3f(1.0)).x;
    let tint = select(vec3f(1.0), given.f0 / max(in_air, 1e-6), in_air > 1e-6);
    var surface = given;
    surface.f0 = mix(given.f0, dielectric_f0(eta, tint), given.transmission);
    if !bends(eta) { surface.specular_weight *= 1.0 - given.transmission; }
    return surface;
}
