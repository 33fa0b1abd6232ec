// From a fragment and its material to a `Surface`. `read_texels` and `custom_surface` are generated.
// Every derivative is taken in here, before anything may discard.

struct Hit {
    point: Point,
    surface: Surface,
    // Before any normal map.
    smooth_normal: vec3f,
    // The share of the pixel that a mask leaves, in whole samples.
    coverage: f32,
    // Before the alpha mode and the roughness filter.
    given_alpha: f32,
    given_roughness: f32,
}

fn mapped_normal(texel: vec3f, scale: f32, basis: mat3x3f) -> vec3f {
    // 8 bits cannot hold one half, so a flat map would tilt every normal a little.
    let tilt = 2.0 * texel - 1.0;
    let level = select(tilt.xy, vec2f(0.0), abs(tilt.xy) < vec2f(0.005));
    return unit_or(basis * vec3f(level * scale, tilt.z), basis[2]);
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

fn add_layers(base: Surface, texels: Texels, basis: mat3x3f, depth_scale: f32) -> Surface {
    var surface = base;
    if HAS_TRANSMISSION { surface.transmission = material.transmission * texels.transmission; }
    if HAS_VOLUME {
        surface.thickness = material.thickness * texels.thickness * depth_scale;
        surface.absorption = material.absorption;
        surface.dispersion = material.dispersion;
    }
    if HAS_DIFFUSE_TRANSMISSION {
        surface.diffuse_transmission = material.diffuse_transmission * texels.diffuse_transmission;
        surface.diffuse_transmission_color = material.diffuse_transmission_color * texels.diffuse_transmission_color.rgb;
    }
    if HAS_CLEARCOAT {
        var normal = basis[2];
        if HAS_CLEARCOAT_NORMAL_TEXTURE { normal = mapped_normal(texels.clearcoat_normal, material.clearcoat_normal_scale, basis); }
        surface.clearcoat = material.clearcoat * texels.clearcoat;
        surface.clearcoat_normal = normal;
        surface.clearcoat_roughness = filtered_roughness(material.clearcoat_roughness * texels.clearcoat_roughness, dpdx(normal), dpdy(normal));
    }
    if HAS_SHEEN {
        surface.sheen_color = material.sheen_color * texels.sheen_color.rgb;
        surface.sheen_roughness = material.sheen_roughness * texels.sheen_roughness;
    }
    if HAS_IRIDESCENCE {
        surface.iridescence = material.iridescence * texels.iridescence;
        surface.iridescence_ior = material.iridescence_ior;
        surface.iridescence_thickness_nm = mix(material.iridescence_thickness_min, material.iridescence_thickness_max, texels.iridescence_thickness);
    }
    if HAS_ANISOTROPY {
        var course = vec2f(1.0, 0.0);
        if HAS_ANISOTROPY_TEXTURE { course = 2.0 * texels.anisotropy.xy - 1.0; }
        let turn = vec2f(cos(material.anisotropy_rotation), sin(material.anisotropy_rotation));
        let along = basis * vec3f(turn.x * course.x - turn.y * course.y, turn.y * course.x + turn.x * course.y, 0.0);
        surface.anisotropy = material.anisotropy * texels.anisotropy.z;
        surface.anisotropy_bitangent = unit_or(cross(surface.normal, along), any_perpendicular(surface.normal));
        surface.anisotropy_tangent = cross(surface.anisotropy_bitangent, surface.normal);
    }
    return surface;
}

fn evaluate(in: Varyings, front_facing: bool) -> Hit {
    var hit: Hit;
    let to_eye = direction_to_eye(in.offset.xyz);
    var face_normal = to_eye;
    if TRIANGLES {
        face_normal = unit_or(cross(unit_or(dpdx(in.offset.xyz), vec3f(0.0)), unit_or(dpdy(in.offset.xyz), vec3f(0.0))), to_eye);
        face_normal *= select(1.0, -1.0, dot(face_normal, to_eye) < 0.0);
    }
    hit.point = Point(in.offset.xyz, in.offset.w, face_normal, to_eye, in.clip.xy);
    let basis = tangent_basis(in, face_normal, front_facing);
    hit.smooth_normal = basis[2];

    let texels = read_texels(in);
    // With several samples, attributes are extrapolated a little way beyond a triangle's edge.
    let color = max(in.color, vec4f(0.0));
    let tint = material.specular_tint * texels.specular_tint.rgb;
    var surface: Surface;
    surface.base_color = material.base_color * texels.base_color.rgb * color.rgb;
    surface.alpha = material.alpha * texels.base_color.a * texels.alpha * color.a;
    surface.normal = basis[2];
    if HAS_NORMAL_TEXTURE { surface.normal = mapped_normal(texels.normal, material.normal_scale, basis); }
    surface.metallic = material.metallic * texels.metallic;
    surface.roughness = material.roughness * texels.roughness;
    surface.occlusion = mix(1.0, texels.occlusion, material.occlusion_strength);
    surface.emissive = max(material.emissive * material.emissive_strength * texels.emissive.rgb + in.data.rgb * f32(!CUSTOM), vec3f(0.0));
    surface.ior = material.ior;
    surface.f0 = select(dielectric_f0(material.ior, tint), tint, STYLIZED);
    surface.specular_weight = material.specular_weight * texels.specular_weight;
    surface.shininess = material.shininess;

    surface = custom_surface(surface, tint, in, hit.point, basis, front_facing);
    hit.given_alpha = surface.alpha;
    hit.given_roughness = surface.roughness;
    surface.roughness = filtered_roughness(surface.roughness, dpdx(surface.normal), dpdy(surface.normal));
    surface = add_layers(surface, texels, basis, in.normal.w);

    hit.coverage = 1.0;
    if MASKED { hit.coverage = cutout_coverage(surface.alpha, texels.mask, texels.mask_level, hit.point); }
    surface.alpha = select(1.0, saturate(surface.alpha), BLENDED);
    hit.surface = surface;
    return hit;
}

// The share of light that the surface stops, as one number for shadows and occlusion.
fn opacity(surface: Surface) -> f32 {
    var passed = 0.0;
    if HAS_TRANSMISSION {
        var color = saturate(surface.base_color) * (1.0 - surface.specular_weight * surface.f0);
        // A depth map keeps one face of a solid, which must stand for the way in and the way out.
        if HAS_VOLUME { color *= color * volume_transmittance(surface); }
        passed = surface.transmission * (1.0 - surface.metallic) * luminance(color);
    }
    return surface.alpha * (1.0 - passed);
}
