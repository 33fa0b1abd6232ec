// Views of one input of a material, which `Quantity` documents. Any other number is the base colour.

const SHOWS_NORMAL = 2u;
const SHOWS_ROUGHNESS = 3u;
const SHOWS_METALLIC = 4u;
const SHOWS_F0 = 5u;
const SHOWS_ALPHA = 6u;
const SHOWS_OCCLUSION = 7u;
const SHOWS_UV = 8u;

// `surface` is as authored. `is_opaque` tells its alpha mode.
fn quantity_of(surface: Surface, quantity: u32, is_opaque: bool, uv: vec2f) -> vec3f {
    if quantity == SHOWS_NORMAL { return 0.5 + 0.5 * surface.normal; }
    if quantity == SHOWS_ROUGHNESS { return vec3f(surface.roughness); }
    if quantity == SHOWS_METALLIC { return vec3f(surface.metallic); }
    if quantity == SHOWS_F0 { return mix(surface.f0 * surface.specular_weight, surface.base_color, surface.metallic); }
    if quantity == SHOWS_ALPHA { return vec3f(select(saturate(surface.alpha), 1.0, is_opaque)); }
    if quantity == SHOWS_OCCLUSION { return vec3f(surface.occlusion); }
    if quantity == SHOWS_UV { return vec3f(fract(uv), 0.0); }
    return surface.base_color;
}
