// What the rays from a texel of occlusion add up to. Light that arrives and light that would arrive are summed apart; their ratio
// then scales the exact unshadowed result: Heitz et al. 2018, "Combining Analytic Direct Illumination and Stochastic Shadows".

// The directions are dealt into so many, one for each texel of a block of 3 x 3.
const BINS = 9u;

struct OcclusionSums {
    // Diffuse light with the open share in w, as it arrives and as it would.
    arriving: vec4f,
    possible: vec4f,
    // The same two for a rough reflection and then for a sharp one, and those four again under uniform light.
    glossy: vec4f,
    areas: vec4f,
}

// Their ratios.
struct OpenShares {
    // Of the environment's irradiance, and in w of the cosine lobe, whatever the light there.
    diffuse: vec4f,
    // The same two for the specular lobe.
    specular: vec2f,
    // As in `Occlusion`, in units of the environment's mean.
    rough_light: f32,
}

// Bins with neighbouring numbers have neighbouring directions, and so lie apart in the block. Each of its rows is three digits here.
fn bin_of(texel: vec2u) -> u32 {
    let row = select(select(0x418u, 0x652u, texel.y % 3u == 1u), 0x073u, texel.y % 3u == 0u);
    return (row >> (8u - 4u * (texel.x % 3u))) & 15u;
}

// The point from which a sharp reflection takes one of the rays of a block, which has so many `in_a_bin`.
fn mirror_ray_point(index: u32, in_a_bin: u32) -> vec2f { return vec2f(0.618034 * f32(index), (f32(index) + 0.5) / f32(BINS * in_a_bin)); }

// The weight of a neighbour that lies at a `height` over a texel's plane, in sides of that texel, and whose normal has such a cosine with its own.
fn neighbour_weight(height: f32, cosine: f32) -> f32 { return saturate(2.0 - height) * saturate(4.0 * cosine - 2.0); }
fn faces_alike(cosine: f32) -> bool { return cosine > 0.9999; }

// Whether the weights about a texel are too few for the bins of a block.
fn is_alone(weight: f32) -> bool { return weight < 4.5; }

// Whether more than nothing of `whole` arrives, and less than `most` of it.
fn is_dimmed(part: f32, whole: f32, most: f32) -> bool { return part >= 1e-9 && part < most * whole; }

// A flat wall in the shade, or one that mirrors something, shows every step between two directions, so it needs more. Metal shows them
// up to its very creases. Of the texels that gave these `sums`, so many face `alike`, and so many do not.
fn shows_steps(sums: OcclusionSums, alike: u32, unlike: u32, is_glossy_metal: bool) -> bool {
    let is_shaded = (sums.arriving.w >= 1e-5 * sums.possible.w && sums.arriving.w < 0.85 * sums.possible.w) || is_dimmed(sums.glossy.z, sums.glossy.w, 0.99);
    let is_mirroring = is_glossy_metal && (is_dimmed(sums.glossy.x, sums.glossy.y, 0.995) || is_dimmed(sums.areas.x, sums.areas.y, 0.995));
    return (unlike == 0u && is_shaded) || (alike > 1u && is_mirroring);
}

// Where no direction counts, nothing is blocked.
fn open_shares(sums: OcclusionSums, roughness: f32) -> OpenShares {
    let glossy = (vec4f(sums.glossy.xz, sums.areas.xz) + 1e-12) / (vec4f(sums.glossy.yw, sums.areas.yw) + 1e-12);
    let specular = mix(glossy.yw, glossy.xz, rough_occlusion_share(roughness));
    return OpenShares((sums.arriving + 1e-9) / (sums.possible + 1e-9), specular, sums.glossy.y / max(sums.areas.y, 1e-20));
}

fn rough_occlusion_share(roughness: f32) -> f32 { return smoothstep(SHARP_OCCLUSION, ROUGH_OCCLUSION, roughness); }
