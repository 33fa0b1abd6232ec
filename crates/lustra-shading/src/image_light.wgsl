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

// A guess at the radiance of what blocks the environment. It takes the blockers to have about this `albedo`, and
// sums all bounces between them, so that a white object in a uniform environment stays white. They face the
// point's own surface, which hides part of their sky; the light on them lies between the point's `unblocked`
// light and the environment's `mean`.
fn estimated_blocker_radiance(albedo: vec3f, open: f32, unblocked: vec3f, mean: vec3f) -> vec3f {
    let their_albedo = mix(albedo, vec3f(max3(albedo)), 0.3);
    let their_sky = 0.6 * open;
    return sqrt(unblocked * mean) * their_albedo * their_sky / max(1.0 - their_albedo * (1.0 - their_sky), vec3f(1e-3));
}
