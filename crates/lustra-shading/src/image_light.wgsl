// The physical model under light from all around, by the split sum: Karis 2013, "Real Shading in Unreal
// Engine 4". Each field is the mean radiance that one lobe sees, or the share of it that the lobe returns.
// The shares of a white material sum to 1.
struct Lobes {
    diffuse: vec3f,
    specular: vec3f,
    diffuse_behind: vec3f,
    transmitted: vec3f,
    sheen: vec3f,
    clearcoat: vec3f,
}

fn lobe_shares(surface: Surface, response: Response, albedos: Albedos) -> Lobes {
    let split = albedos.specular;
    var dielectric_single = surface.specular_weight * (surface.f0 * split.x + split.y);
    var metal_single = surface.base_color * split.x + split.y;
    var dielectric = dielectric_single * response.dielectric_gain;
    var metal = metal_single * response.metal_gain;
    if HAS_IRIDESCENCE {
        // The film's reflectance already depends on the view, so it stands for Fresnel at every angle.
        let single = split.x + split.y;
        let dielectric_film = saturate(response.dielectric_film);
        let metal_film = saturate(response.metal_film);
        dielectric_single = mix(dielectric_single, dielectric_film * single, response.film);
        metal_single = mix(metal_single, metal_film * single, response.film);
        dielectric = mix(dielectric, dielectric_film * single * multiple_scattering_gain(dielectric_film, single), response.film);
        metal = mix(metal, metal_film * single * multiple_scattering_gain(metal_film, single), response.film);
    }

    var coat = 0.0;
    if HAS_CLEARCOAT { coat = surface.clearcoat * (0.04 * albedos.clearcoat.x + albedos.clearcoat.y); }
    let body = (1.0 - coat) * response.under_sheen;
    var under = body * (1.0 - surface.metallic) * saturate(1.0 - max3(dielectric));

    var shares: Lobes;
    shares.clearcoat = vec3f(coat);
    if HAS_SHEEN { shares.sheen = (1.0 - coat) * albedos.sheen * surface.sheen_color; }
    if HAS_TRANSMISSION {
        shares.transmitted = under * surface.transmission * surface.base_color * volume_transmittance(surface);
        under *= 1.0 - surface.transmission;
    }
    if HAS_DIFFUSE_TRANSMISSION {
        shares.diffuse_behind = under * surface.diffuse_transmission * surface.diffuse_transmission_color * volume_transmittance(surface);
        under *= 1.0 - surface.diffuse_transmission;
    }
    shares.specular = body * mix(dielectric_single, metal_single, surface.metallic);
    // Light that bounced between microfacets has lost its direction, so it counts as diffuse.
    shares.diffuse = under * surface.base_color + body * mix(dielectric, metal, surface.metallic) - shares.specular;
    return shares;
}

// A rough lobe peaks between the mirror direction and the normal: Lagarde and de Rousiers 2014, "Moving
// Frostbite to Physically Based Rendering".
fn dominant_reflection(n: vec3f, v: vec3f, roughness: f32) -> vec3f {
    let alpha = roughness * roughness;
    return unit_or(mix(n, reflect(-v, n), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)), n);
}

// The radiance of whatever blocks the environment, as a share of the environment's mean. It takes the
// blockers to have this `albedo` and to be as `open` to the sky as the point is, and sums all bounces between them.
// A white object in a uniform environment therefore stays white.
fn bounce_share(albedo: vec3f, open: f32) -> vec3f {
    return albedo * open / max(1.0 - albedo * (1.0 - open), vec3f(1e-3));
}
