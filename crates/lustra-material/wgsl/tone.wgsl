// Tone curves, linear Rec. 709 in and out.

// Any other number is no curve.
const NEUTRAL_CURVE = 0u;
const ACES_CURVE = 1u;
const AGX_CURVE = 2u;

// Khronos PBR Neutral.
fn neutral_curve(radiance: vec3f) -> vec3f {
    let least = min3(radiance);
    let color = radiance - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max3(color);
    if peak < 0.76 { return color; }
    let compressed = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(compressed), color * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0));
}

// The matrices are written by rows, so the vector goes on their left.
fn aces_curve(radiance: vec3f) -> vec3f {
    let v = radiance / 0.6 * mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let fitted = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
    return fitted * mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial fit to its contrast curve.
fn agx_curve(radiance: vec3f) -> vec3f {
    let inset = radiance * mat3x3f(0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434, 0.879143);
    let x = saturate((log2(max(inset, vec3f(1e-10))) + 12.47393) / 16.5);
    let contrast = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    let outset = contrast * mat3x3f(1.196879, -0.098021, -0.099030, -0.052897, 1.151903, -0.098961, -0.052972, -0.098043, 1.151074);
    return pow(max(outset, vec3f(1e-10)), vec3f(2.2));
}

fn tone_map(radiance: vec3f, curve: u32) -> vec3f {
    if curve == NEUTRAL_CURVE { return saturate(neutral_curve(radiance)); }
    if curve == ACES_CURVE { return saturate(aces_curve(radiance)); }
    if curve == AGX_CURVE { return saturate(agx_curve(radiance)); }
    return saturate(radiance);
}
