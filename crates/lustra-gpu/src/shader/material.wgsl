// From a fragment and its material to a `Surface`. `read_textures` and `custom_surface` are generated.
// Every derivative is taken in here, before anything may discard.

struct Hit {
    point: Point,
    surface: Surface,
    // Before any normal map.
    smooth_normal: vec3f,
    // The share of the pixel that a mask leaves, in whole samples.
    coverage: f32,
    authored: Surface,
}

// Tangent, bitangent and normal, all reversed on a back face.
fn tangent_basis(in: Varyings, face_normal: vec3f, front_facing: bool) -> mat3x3f {
    let side = select(-1.0, 1.0, front_facing || !TRIANGLES);
    var normal = face_normal * side;
    if HAS_NORMALS { normal = unit_or(in.normal.xyz, normal); }
    var tangent = any_perpendicular(normal);
    if HAS_TANGENTS { tangent = unit_or(in.tangent.xyz - normal * dot(normal, in.tangent.xyz), tangent); }
    return mat3x3f(tangent, cross(normal, tangent) * select(1.0, -1.0, in.tangent.w < 0.0), normal) * side;
}


fn evaluate(in: Varyings, front_facing: bool) -> Hit {
    var hit: Hit;
    let to_eye = direction_to_eye(in.offset.xyz);
    var face_normal = to_eye;
    if TRIANGLES {
        let along = along_face(in.offset.xyz);
        face_normal = unit_or(cross(unit_or(along[0], vec3f(0.0)), unit_or(along[1], vec3f(0.0))), to_eye);
        face_normal *= select(1.0, -1.0, dot(face_normal, to_eye) < 0.0);
    }
    hit.point = Point(in.offset.xyz, in.offset.w, face_normal, to_eye, in.clip.xy);
    let basis = tangent_basis(in, face_normal, front_facing);
    hit.smooth_normal = basis[2];

    let sampled = read_textures(in);
    let at = Interaction(basis, HAS_TANGENTS, in.color, in.data.rgb * f32(!CUSTOM), in.normal.w);
    let given = authored_surface(sampled.texels, at, STYLIZED);
    hit.authored = custom_surface(given, specular_tint_of(sampled.texels), in, hit.point, basis, front_facing);
    hit.surface = layered_surface(hit.authored, sampled.texels, at, BLENDED);
    hit.coverage = 1.0;
    if MASKED { hit.coverage = cutout_coverage(hit.authored.alpha, sampled.mask, sampled.mask_level, hit.point); }
    return hit;
}

// The share of light that the surface stops, as one number for shadows and occlusion.
fn opacity(surface: Surface) -> f32 {
    var passed = 0.0;
    if HAS_TRANSMISSION {
        var color = face_transmittance(surface);
        // A depth map keeps one face of a solid, which must stand for the way in and the way out.
        if HAS_VOLUME { color *= color / max(glassiness(surface), 1e-9) * volume_transmittance(surface); }
        passed = luminance(color);
    }
    return surface.alpha * (1.0 - passed);
}
