// From a material's factors and texels to its `Surface`.

// What a mesh has at one point.
struct Interaction {
    // Tangent, bitangent and smooth normal, all reversed on a back face.
    basis: mat3x3f,
    // Normal maps apply only if it has.
    has_tangents: bool,
    // Of the vertices, times that of the instance.
    color: vec4f,
    // What the instance adds.
    emission: vec3f,
    // World units to one mesh unit of thickness.
    depth_scale: f32,
}

// A material at one point, with its textures applied. Directions are unit vectors in world space.
// Under stylized shading the colours are in display space.
struct Surface {
    base_color: vec3f,
    alpha: f32,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
    // Head-on reflectance of the dielectric, before the specular weight. Stylized: the highlight's colour.
    f0: vec3f,
    specular_weight: f32,
    shininess: f32,
    ior: f32,
    transmission: f32,
    // In world units.
    thickness: f32,
    // The share of light absorbed in one world unit, as an exponent.
    absorption: vec3f,
    dispersion: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness_nm: f32,
    anisotropy: f32,
    anisotropy_tangent: vec3f,
    anisotropy_bitangent: vec3f,
    diffuse_transmission: f32,
    diffuse_transmission_color: vec3f,
    $lobe: $Lobe,
}

// KHR_materials_ior and KHR_materials_specular. The clamp comes before the specular weight. An ior of 0
// gives 1 here, as an infinite index would.
fn dielectric_f0(ior: f32, tint: vec3f) -> vec3f {
    return min(square((ior - 1.0) / (ior + 1.0)) * tint, vec3f(1.0));
}

// Widens a lobe by a `share` of the spread of normals within the pixel, so that a highlight smaller than a pixel
// does not flicker: Tokuyoshi and Kaplanyan 2019, "Improved Geometric Specular Antialiasing".
fn filtered_roughness(roughness: f32, normal_dx: vec3f, normal_dy: vec3f, share: f32) -> f32 {
    // A box one pixel wide has a variance of 1/12. The cap keeps a crease from turning matte.
    let variance = min(share * (dot(normal_dx, normal_dx) + dot(normal_dy, normal_dy)) / 12.0, 0.05);
    return sqrt(sqrt(min(square(roughness * roughness) + variance, 1.0)));
}

fn shading_normal(at: Interaction, has_map: bool, texel: vec3f, scale: f32) -> vec3f {
    if has_map && at.has_tangents { return mapped_normal(texel, scale, at.basis); }
    return at.basis[2];
}

fn specular_tint_of(texels: Texels) -> vec3f { return material.specular_tint * texels.specular_tint.rgb; }

fn emission_of(texel: vec3f, added: vec3f) -> vec3f {
    return max(material.emissive * material.emissive_strength * texel + added, vec3f(0.0));
}

// The surface with no layer, with its alpha from before the alpha mode, and its roughness not yet widened.
fn authored_surface(texels: Texels, at: Interaction, is_stylized: bool) -> Surface {
    // With several samples, attributes are extrapolated a little way beyond a triangle's edge.
    let color = max(at.color, vec4f(0.0));
    let tint = specular_tint_of(texels);
    var surface: Surface;
    surface.base_color = material.base_color * texels.base_color.rgb * color.rgb;
    surface.alpha = material.alpha * texels.base_color.a * texels.alpha * color.a;
    surface.normal = shading_normal(at, texels.has_normal, texels.normal, material.normal_scale);
    surface.metallic = material.metallic * texels.metallic;
    surface.roughness = material.roughness * texels.roughness;
    surface.occlusion = mix(1.0, texels.occlusion, material.occlusion_strength);
    surface.emissive = emission_of(texels.emissive.rgb, at.emission);
    surface.ior = material.ior;
    surface.f0 = select(dielectric_f0(material.ior, tint), tint, is_stylized);
    surface.specular_weight = material.specular_weight * texels.specular_weight;
    surface.shininess = material.shininess;
    return surface;
}

// The surface to shade. The HAS_ constants remove the layers that a material lacks.
fn layered_surface(authored: Surface, texels: Texels, at: Interaction, is_blended: bool) -> Surface {
    var surface = authored;
    surface.alpha = select(1.0, saturate(authored.alpha), is_blended);
    surface.roughness = widened_roughness(authored.roughness, authored.normal, NORMAL_SLOT, material.normal_scale);
    if HAS_$LOBE { surface.$lobe = $lobe_read(texels, at); }
    if HAS_TRANSMISSION { surface.transmission = material.transmission * texels.transmission; }
    if HAS_VOLUME {
        surface.thickness = material.thickness * texels.thickness * at.depth_scale;
        surface.absorption = material.absorption;
        surface.dispersion = material.dispersion;
    }
    if HAS_DIFFUSE_TRANSMISSION {
        surface.diffuse_transmission = material.diffuse_transmission * texels.diffuse_transmission;
        surface.diffuse_transmission_color = material.diffuse_transmission_color * texels.diffuse_transmission_color.rgb;
    }
    if HAS_IRIDESCENCE {
        surface.iridescence = material.iridescence * texels.iridescence;
        surface.iridescence_ior = material.iridescence_ior;
        surface.iridescence_thickness_nm = mix(material.iridescence_thickness_min, material.iridescence_thickness_max, texels.iridescence_thickness);
    }
    if HAS_ANISOTROPY {
        let course = select(vec2f(1.0, 0.0), 2.0 * texels.anisotropy.xy - 1.0, texels.has_anisotropy);
        let turn = vec2f(cos(material.anisotropy_rotation), sin(material.anisotropy_rotation));
        let along = at.basis * vec3f(turn.x * course.x - turn.y * course.y, turn.y * course.x + turn.x * course.y, 0.0);
        surface.anisotropy = material.anisotropy * texels.anisotropy.z;
        surface.anisotropy_bitangent = unit_or(cross(surface.normal, along), any_perpendicular(surface.normal));
        surface.anisotropy_tangent = cross(surface.anisotropy_bitangent, surface.normal);
    }
    return surface;
}

// The light that passes one face of a surface head-on, as shadows take it.
fn face_transmittance(surface: Surface) -> vec3f {
    return glassiness(surface) * saturate(surface.base_color) * (1.0 - surface.specular_weight * surface.f0);
}

// The share of it that is neither metal nor diffuse.
fn glassiness(surface: Surface) -> f32 { return surface.transmission * (1.0 - surface.metallic); }
