// The coat of KHR_materials_clearcoat. Its Fresnel term goes by the view alone, so it is not reciprocal.

const COAT_F0 = 0.04;

struct Clearcoat {
    weight: f32,
    roughness: f32,
    normal: vec3f,
}

fn clearcoat_read(texels: Texels, at: Interaction) -> Clearcoat {
    let scale = material.clearcoat_normal_scale;
    let normal = shading_normal(at, texels.has_clearcoat_normal, texels.clearcoat_normal, scale);
    let roughness = widened_roughness(material.clearcoat_roughness * texels.clearcoat_roughness, normal, CLEARCOAT_NORMAL_SLOT, scale);
    return Clearcoat(material.clearcoat * texels.clearcoat, roughness, normal);
}

fn clearcoat_fresnel(coat: Clearcoat, v: vec3f) -> f32 { return coat.weight * mix(COAT_F0, 1.0, schlick_weight(abs(dot(coat.normal, v)))); }

fn clearcoat_cover(coat: Clearcoat, n: vec3f, v: vec3f) -> Cover {
    let split = table_entry(dot(coat.normal, v), coat.roughness);
    let albedo = coat.weight * (COAT_F0 * split.x + split.y);
    let left = 1.0 - clearcoat_fresnel(coat, v);
    return Cover(vec3f(albedo), left, 1.0 - albedo, left);
}

fn clearcoat_value(coat: Clearcoat, n: vec3f, v: vec3f, l: vec3f) -> vec3f {
    return vec3f(clearcoat_fresnel(coat, v) * ggx_lobe(coat.normal, v, l, ggx_alpha(coat.roughness)));
}

fn clearcoat_microfacets(coat: Clearcoat, v: vec3f) -> Microfacets {
    return microfacets(basis_about(facing_normal(coat.normal, v)), v, vec2f(ggx_alpha(coat.roughness)));
}

fn clearcoat_sample(coat: Clearcoat, n: vec3f, v: vec3f, point: vec2f) -> vec3f {
    return reflect(-v, microfacet_sample(clearcoat_microfacets(coat, v), point));
}

fn clearcoat_pdf(coat: Clearcoat, n: vec3f, v: vec3f, l: vec3f) -> f32 {
    return 0.25 * microfacet_pdf(clearcoat_microfacets(coat, v), unit_or(v + l, n));
}

fn clearcoat_image_light(coat: Clearcoat, n: vec3f, v: vec3f, ambient: Ambient) -> vec3f {
    return lobe_radiance(coat.normal, v, coat.roughness, COAT_F0, vec2f(0.0), vec4f(0.0)) * ambient.glossy + ambient.mirrored;
}
