// The physical model under light from all around, by the split sum: Karis 2013, "Real Shading in Unreal
// Engine 4".

// The share of uniform light that each lobe of the base returns. With the cover's albedo, those of a white material sum to 1.
struct Shares {
    diffuse: vec3f,
    specular: vec3f,
    // What bounced between microfacets.
    rescattered: vec3f,
    diffuse_behind: vec3f,
    transmitted: vec3f,
}

// What the model does to the light that reaches one point.
struct Occlusion {
    // The share of the environment's irradiance that arrives.
    diffuse: vec3f,
    // The share of the specular lobe's light that arrives.
    specular: f32,
    // The share of the cosine lobe that is open, whatever the light there.
    open: f32,
    // What the blockers add to the mean radiance over the cosine lobe, and over the specular lobe.
    bounced: vec3f,
    mirrored: vec3f,
    // Whether paths have found those two.
    is_traced: bool,
    // The mean luminance of the whole environment over the rough specular lobes about it, or 0 if that is not known.
    rough_light: f32,
}

// The same with the occlusion map. A sharp lobe sees the environment times `glossy`, plus `mirrored`; a wide one, times
// `matte`, plus `bounced`.
struct Ambient {
    glossy: f32,
    mirrored: vec3f,
    matte: vec3f,
    bounced: vec3f,
}

// `body` is the share of the light that reaches the base.
fn base_shares(surface: Surface, response: Response, body: f32) -> Shares {
    let split = response.split;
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

    var under = body * (1.0 - surface.metallic) * saturate(1.0 - max3(dielectric));
    var shares: Shares;
    if HAS_TRANSMISSION {
        shares.transmitted = under * surface.transmission * surface.base_color * volume_transmittance(surface);
        under *= 1.0 - surface.transmission;
    }
    if HAS_DIFFUSE_TRANSMISSION {
        shares.diffuse_behind = under * surface.diffuse_transmission * surface.diffuse_transmission_color * volume_transmittance(surface);
        under *= 1.0 - surface.diffuse_transmission;
    }
    shares.specular = body * mix(dielectric_single, metal_single, surface.metallic);
    shares.rescattered = body * mix(dielectric, metal, surface.metallic) - shares.specular;
    shares.diffuse = under * surface.base_color;
    return shares;
}

fn image_shares(surface: Surface, response: Response) -> Shares { return base_shares(surface, response, response.cover.under_uniform); }

// The share of uniform light that the whole surface reflects.
fn reflected_share(response: Response, shares: Shares) -> vec3f {
    return saturate(shares.diffuse + shares.specular + shares.rescattered + response.cover.albedo);
}

// The radiance towards `v`, but for what comes through glass. `unblocked` is the `diffuse_radiance` of its normal.
fn image_light(surface: Surface, response: Response, shares: Shares, v: vec3f, unblocked: vec3f, seen: Occlusion) -> vec3f {
    // An occlusion map and the computed occlusion describe the same blockers, so the darker one stands.
    let computed = unblocked * seen.diffuse + seen.bounced;
    var diffuse = min(computed, max(computed, unblocked) * surface.occlusion);
    let matte = min(seen.diffuse, vec3f(min(seen.open, surface.occlusion)));
    var ambient = Ambient(min(seen.specular, surface.occlusion), seen.mirrored * surface.occlusion, matte, seen.bounced * surface.occlusion);
    if seen.is_traced {
        // The blockers that paths have met keep their light, and the map adds the rest. Indoors it tells of others than the walls.
        let outdoors = saturate(2.0 * luminance(unblocked * seen.diffuse) / max(luminance(computed), 1e-30));
        let rest = min(surface.occlusion / max(mix(1.0, seen.open, outdoors), 1e-6), 1.0);
        diffuse = computed * rest;
        ambient = Ambient(seen.specular * rest, seen.mirrored * rest, min(seen.diffuse, vec3f(seen.open)) * rest, seen.bounced * rest);
    }

    var covering = vec3f(0.0);
    if HAS_$LOBE { covering = response.$lobe.albedo * $lobe_image_light(surface.$lobe, surface.normal, v, ambient) + response.$lobe.under_uniform * covering; }
    var normal = surface.normal;
    if HAS_ANISOTROPY && surface.anisotropy > 0.0 { normal = anisotropic_normal(surface, v); }
    let all_light = shares.specular + shares.diffuse + shares.transmitted + 0.05;
    let importance = smoothstep(vec2f(0.15), vec2f(0.3), vec2f(max3(shares.specular) / max3(all_light), max3(shares.specular / all_light)));
    let nearby = vec4f(unblocked * (seen.rough_light / max(luminance(unblocked), 1e-30)), select(0.0, 1.0, seen.rough_light > 0.0));
    let reflected = lobe_radiance(normal, v, surface.roughness, max3(mix(surface.f0, surface.base_color, surface.metallic)), importance, nearby);
    let glossy = reflected * ambient.glossy + ambient.mirrored;
    // Light that bounced between microfacets follows the lobe, as in the path tracer, if that has its true shape.
    var radiance = covering + shares.diffuse * diffuse + shares.specular * glossy + shares.rescattered * select(glossy, diffuse, lobe_samples() == 1.0);
    if HAS_DIFFUSE_TRANSMISSION { radiance += shares.diffuse_behind * diffuse_radiance(-surface.normal) * surface.occlusion; }
    return radiance;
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
