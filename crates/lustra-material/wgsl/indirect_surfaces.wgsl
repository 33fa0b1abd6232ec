// The kinds of surface that the grids of `indirect.wgsl` tell apart.

// Between these roughnesses the fine grid gives way to the coarse one.
const SHARP_ROUGHNESS = 0.25;
const BLURRED_ROUGHNESS = 0.35;
// The least share of its light that such a surface has from a sharp reflection.
const GOOD_MIRROR = 0.6;
// A thin wall that blurs less shows the picture behind it.
const FROSTED_ALPHA: f32 = 0.04;
// A blended surface counts as opaque from this alpha on, and as absent under the next.
const OPAQUE_ALPHA = 0.8;
const FAINTEST_ALPHA = 0.02;

// That of the specular lobe which is traced: the coat's, unless a metal under it outshines it. A stretched lobe counts as a wider one.
fn traced_roughness(surface: Surface) -> f32 {
    if surface.clearcoat.weight > 0.5 && surface.metallic < 0.5 { return min(surface.clearcoat.roughness, surface.roughness); }
    return mix(surface.roughness, 1.0, square(surface.anisotropy));
}

fn sharpness(roughness: f32) -> f32 { return 1.0 - smoothstep(SHARP_ROUGHNESS, BLURRED_ROUGHNESS, roughness); }

// Whether it is glass that bends or scatters what it shows, which paths then find.
fn is_traced_glass(surface: Surface, is_solid: bool) -> bool {
    return (is_solid || thin_wall_alpha(surface) > FROSTED_ALPHA) && glassiness(surface) > 0.1;
}

// Whether it mostly shows what lies straight behind it, as a window or a sheer curtain does.
fn is_veil(surface: Surface, is_solid: bool) -> bool {
    return surface.alpha < OPAQUE_ALPHA || (glassiness(surface) > 0.3 && !is_traced_glass(surface, is_solid));
}

fn is_visible_veil(surface: Surface, is_solid: bool) -> bool { return surface.alpha > FAINTEST_ALPHA && is_veil(surface, is_solid); }
