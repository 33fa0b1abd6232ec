// Every surface as an opaque one that shows one input of its material; `Quantity` in lustra-shading defines them.

fn quantity_of(hit: Hit, uv: vec2f) -> vec3f {
    let surface = hit.surface;
    switch frame.quantity {
        case SHOWS_NORMAL: { return 0.5 + 0.5 * surface.normal; }
        case SHOWS_ROUGHNESS: { return vec3f(hit.given_roughness); }
        case SHOWS_METALLIC: { return vec3f(surface.metallic); }
        case SHOWS_F0: { return mix(surface.f0 * surface.specular_weight, surface.base_color, surface.metallic); }
        case SHOWS_ALPHA: { return vec3f(select(1.0, saturate(hit.given_alpha), MASKED || BLENDED)); }
        case SHOWS_OCCLUSION: { return vec3f(surface.occlusion); }
        case SHOWS_UV: { return vec3f(fract(uv), 0.0); }
        default: { return surface.base_color; }
    }
}

@fragment
fn fragment_main(in: Varyings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let hit = evaluate(in, front_facing);
    let whole = frame.quantity == SHOWS_ALPHA;
    if !whole && hit.coverage * hit.surface.alpha <= 0.0 { discard; }
    return vec4f(clamp(quantity_of(hit, in.uv01.xy), vec3f(0.0), vec3f(MAX_RADIANCE)), select(hit.coverage, 1.0, whole));
}
