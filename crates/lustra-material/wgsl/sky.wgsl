// Lookups in the environment.

// The maps for the GGX lobe come first, at roughness 0, 0.1, … 1. Then come irradiance over π, and the sheen's.
const ROUGHNESS_MAPS = 11u;
const IRRADIANCE_MAP = ROUGHNESS_MAPS;
const SHEEN_MAP = ROUGHNESS_MAPS + 1u;

// Where a unit direction lies in an equirectangular image.
fn equirect_place(direction: vec3f) -> vec2f {
    // Straight up, atan2 has no value.
    let around = atan2(direction.z, select(direction.x, 1e-9, direction.x == 0.0));
    return vec2f(0.5 + around / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// What is drawn of the sky behind the model.
fn sky_color(radiance: vec3f, is_stylized: bool) -> vec3f {
    if is_stylized { return srgb_encode(saturate(radiance)); }
    return radiance;
}

fn environment_place(direction: vec3f) -> vec2f { return 0.5 + 0.5 * octahedral_encode(environment_direction(direction)); }

// The mean radiance over the cosine lobe: irradiance over π.
fn diffuse_radiance(normal: vec3f) -> vec3f { return environment_map(IRRADIANCE_MAP, environment_place(normal)); }

fn glossy_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let place = environment_place(direction);
    let level = saturate(roughness) * f32(ROUGHNESS_MAPS - 1u);
    let sharper = min(u32(level), ROUGHNESS_MAPS - 2u);
    // The lobe's width goes as the square of roughness, which matters most where the maps differ most.
    let share = (level * level - square(f32(sharper))) / f32(2u * sharper + 1u);
    let sharp = environment_map(sharper, place);
    if share == 0.0 { return sharp; }
    return mix(sharp, environment_map(sharper + 1u, place), share);
}
