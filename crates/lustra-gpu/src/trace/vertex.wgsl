// From a hit to a path's vertex. `read_factors`, `empty_texels` and `with_texel` are generated.

fn has_flag(placement: u32, flag: u32) -> bool { return (placements[placement].flags & flag) != 0u; }
fn is_opaque(placement: u32) -> bool { return !HAS_SEE_THROUGH || !has_flag(placement, IS_MASKED | IS_BLENDED | TRANSMITS | IS_SHADOWLESS); }

fn vec2_at(first: u32) -> vec2f { return bitcast<vec2f>(vec2u(vertices[first], vertices[first + 1u])); }
fn vec3_at(first: u32) -> vec3f { return vec3f(vec2_at(first), bitcast<f32>(vertices[first + 2u])); }
fn vec4_at(first: u32) -> vec4f { return vec4f(vec2_at(first), vec2_at(first + 2u)); }

// An attribute that starts at `first`, at the three `corners`.
fn each_vec2(first: u32, corners: vec3u) -> mat3x2f { return mat3x2f(vec2_at(first + 2u * corners.x), vec2_at(first + 2u * corners.y), vec2_at(first + 2u * corners.z)); }
fn each_vec3(first: u32, corners: vec3u) -> mat3x3f { return mat3x3f(vec3_at(first + 3u * corners.x), vec3_at(first + 3u * corners.y), vec3_at(first + 3u * corners.z)); }
fn each_vec4(first: u32, corners: vec3u) -> mat3x4f { return mat3x4f(vec4_at(first + 4u * corners.x), vec4_at(first + 4u * corners.y), vec4_at(first + 4u * corners.z)); }

fn linear_part(matrix: mat4x4f) -> mat3x3f { return mat3x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz); }

fn corners_of(hit: Hit) -> vec3u {
    let first = placements[hit.placement].indices + 3u * hit.primitive;
    return vec3u(vertices[first], vertices[first + 1u], vertices[first + 2u]);
}

fn world_corners(hit: Hit) -> mat3x3f {
    let world_from_mesh = placements[hit.placement].world_from_mesh;
    let shift = world_from_mesh[3].xyz;
    return linear_part(world_from_mesh) * each_vec3(placements[hit.placement].positions, corners_of(hit)) + mat3x3f(shift, shift, shift);
}

fn read_texels(placement: u32, corners: vec3u, shares: vec3f) -> Texels {
    var texels = empty_texels();
    var texel = vec4f(0.0);
    for (var index = placements[placement].maps.x; HAS_MAPS && index < placements[placement].maps.y; index += 1u) {
        let map = maps[index];
        if (map.flags & REPEATS_TEXEL) == 0u {
            let first = placements[placement].uvs[map.uv_set];
            var uv = vec2f(0.0);
            if first != UNUSED { uv = each_vec2(first, corners) * shares; }
            texel = filtered_texel(map, uv);
        }
        texels = with_texel(texels, map, texel);
    }
    return texels;
}

// The way from `position` up to the plane at one corner: Hanika 2021, "Hacking the Shadow Terminator".
fn rise_to(corner: vec3f, normal: vec3f, position: vec3f) -> vec3f {
    let unit = unit_or(normal, vec3f(0.0));
    return unit * max(dot(corner - position, unit), 0.0);
}

// Of the last vertex, before any normal map.
var<private> smooth_normal: vec3f;

// This also sets that and `material`. Where a mask cuts the surface away, its alpha is 0.
fn vertex_at(hit: Hit, direction: vec3f) -> PathVertex {
    let placed = placements[hit.placement];
    let corners = corners_of(hit);
    let points = world_corners(hit);
    let shares = vec3f(1.0 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
    let first = points[1] - points[0];
    let second = points[2] - points[0];
    let normal = unit_or(cross(first, second), unit_or(-direction, vec3f(0.0, 0.0, 1.0)));
    let extent = max(max(abs(points[0]), abs(points[1])), abs(points[2])) + abs(placed.world_from_mesh[3].xyz);
    var vertex: PathVertex;
    vertex.position = points[0] + first * shares.y + second * shares.z;
    vertex.face_normal = select(normal, -normal, dot(normal, direction) > 0.0);
    vertex.ray_offset = 2e-6 * dot(abs(normal), extent) + 1e-6 * max3(max(abs(first), abs(second)));
    vertex.distance = hit.distance;
    vertex.area = 0.5 * dot(cross(first, second), normal);
    vertex.placement = hit.placement;
    vertex.primitive = hit.primitive;
    vertex.front = hit.front;
    vertex.emits = hit.front || has_flag(hit.placement, IS_DOUBLE_SIDED);
    vertex.is_unlit = has_flag(hit.placement, IS_UNLIT);

    let side = select(-1.0, 1.0, hit.front);
    var n = vertex.face_normal;
    var mesh_normal = vec3f(0.57735);
    if placed.normals != UNUSED {
        let stored = each_vec3(placed.normals, corners);
        let normals = linear_part(placed.normal_from_mesh) * stored * side;
        mesh_normal = unit_or(stored * shares, mesh_normal);
        n = unit_or(normals * shares, n);
        let rises = mat3x3f(rise_to(points[0], normals[0], vertex.position), rise_to(points[1], normals[1], vertex.position), rise_to(points[2], normals[2], vertex.position));
        if HAS_LAMPS { vertex.terminator_offset = rises * saturate(shares); }
    }
    smooth_normal = n;
    var tangent = any_perpendicular(n * side);
    var handedness = 1.0;
    if placed.tangents != UNUSED {
        let stored = each_vec4(placed.tangents, corners) * shares;
        let along = linear_part(placed.world_from_mesh) * stored.xyz;
        tangent = unit_or(along - n * dot(n, along), tangent);
        handedness = select(-1.0, 1.0, (stored.w < 0.0) == has_flag(hit.placement, IS_MIRRORED));
    }
    var color = placed.color;
    if placed.colors != UNUSED {
        let colors = each_vec4(placed.colors, corners);
        color *= colors[0] + (colors[1] - colors[0]) * shares.y + (colors[2] - colors[0]) * shares.z;
    }
    let basis = mat3x3f(tangent * side, cross(n, tangent) * handedness, n);
    let at = Interaction(basis, placed.tangents != UNUSED, color, placed.data.rgb, length(linear_part(placed.world_from_mesh) * mesh_normal));
    material = read_factors(placed.factors);
    let texels = read_texels(hit.placement, corners, shares);
    let authored = authored_surface(texels, at, false);
    vertex.surface = layered_surface(authored, texels, at, has_flag(hit.placement, IS_BLENDED));
    if has_flag(hit.placement, IS_MASKED) && authored.alpha < material.alpha_cutoff { vertex.surface.alpha = 0.0; }
    return vertex;
}
