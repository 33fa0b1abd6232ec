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
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness_nm: f32,
    anisotropy: f32,
    anisotropy_tangent: vec3f,
    anisotropy_bitangent: vec3f,
    diffuse_transmission: f32,
    diffuse_transmission_color: vec3f,
}

// KHR_materials_ior and KHR_materials_specular. The clamp comes before the specular weight. An ior of 0
// gives 1 here, as an infinite index would.
fn dielectric_f0(ior: f32, tint: vec3f) -> vec3f {
    return min(square((ior - 1.0) / (ior + 1.0)) * tint, vec3f(1.0));
}

// Widens a lobe by the spread of normals within the pixel, so that a highlight smaller than a pixel
// does not flicker: Tokuyoshi and Kaplanyan 2019, "Improved Geometric Specular Antialiasing".
fn filtered_roughness(roughness: f32, normal_dx: vec3f, normal_dy: vec3f) -> f32 {
    // A box one pixel wide has a variance of 1/12. The cap keeps a crease from turning matte.
    let variance = min((dot(normal_dx, normal_dx) + dot(normal_dy, normal_dy)) / 12.0, 0.05);
    return sqrt(sqrt(min(square(roughness * roughness) + variance, 1.0)));
}
