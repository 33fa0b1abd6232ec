// Light that reaches a surface from other surfaces, as real-time shading reads it. `transport/indirect_rays.wgsl` traces it
// into grids over the picture.

// For matte and rough lobes, everywhere.
const COARSE = 0u;
// For mirrors and solid glass, only where the coarse grid has found that they show something.
const FINE = 1u;
// A layer has one of each, and its number is added to theirs. The first is of the nearest surface that is no veil, and the
// second of the nearest veil before that. In a scene that can have no veil, its grids have no size.
const BODIES = 0u;
const VEILS = 2u;

// The rows of a texel, which are the fields of `IndirectTexel`. Each level has two of its own.
const PLACE_ROW = 0u;
const FACING_ROW = 1u;
const GLOSSY_ROW = 2u;
const MATTE_ROW = 3u;
const GLOW_ROW = 4u;
const GLINT_ROW = 5u;
const ALBEDO_ROW = 4u;
const BEYOND_ROW = 5u;
const ROWS_A_TEXEL = 6u;

// What is traced about a coarse texel, in the w of its glow: nothing, the coarse grid, a quarter of the fine one too, or all of it.
const UNTRACED = 0.0;
const UNREFINED = 1.0;
const SPARSE = 2.0;
const DENSE = 3.0;

// At one point. A light's w is the share of its lobe that other surfaces block.
struct IndirectLight {
    // The mean radiance of those surfaces over the cosine lobe, and over the specular lobe.
    matte: vec4f,
    glossy: vec4f,
    // What emissive surfaces add to each. In the w of `glint` is how far `glossy` stands for the occlusion, as in mirrors and glass.
    glow: vec3f,
    glint: vec4f,
    // The same as `glossy` from the fine grid, and how far that is known.
    mirrored: vec4f,
    mirrored_weight: f32,
    // What comes through solid glass, with how far that is known in w.
    refracted: vec4f,
    // The share of a plain background that is in it.
    revealed: f32,
    // Whether any texel is near, and whether those are of veils, which the occlusion passes over.
    is_known: bool,
    is_of_veil: bool,
}

// 1 where a texel lies on the surface through `position`, falling to 0 across an edge or a crease.
fn texel_likeness(place: vec4f, facing: vec4f, position: vec3f, normal: vec3f, slack: f32) -> f32 {
    let height = abs(dot(place.xyz - position, normal)) / max(place.w * slack, 1e-30);
    return select(0.0, saturate(2.0 - height) * saturate(5.0 * dot(facing.xyz, normal) - 3.7), place.w > 0.0);
}

// The first row of the texel that is nearest to `at`, whose numbers are whole.
fn texel_start(grid: vec4f, at: vec2f) -> u32 {
    let within = clamp(at, vec2f(0.0), grid.xy - 1.0);
    return u32(within.y * grid.x + within.x) * ROWS_A_TEXEL;
}

fn refinement_at(layer: u32, pixel: vec2f) -> f32 {
    let grid = indirect_grid(layer + COARSE);
    return indirect_row(layer + COARSE, texel_start(grid, floor(pixel / grid.z)) + GLOW_ROW).w;
}

// From one fine texel that is traced to the next.
fn spacing_of(refinement: f32) -> f32 { return select(1.0, 2.0, refinement == SPARSE); }

fn coarse_light(layer: u32, pixel: vec2f, position: vec3f, face_normal: vec3f, refinement: f32) -> IndirectLight {
    var light: IndirectLight;
    let grid = indirect_grid(layer + COARSE);
    let at = pixel / grid.z - 0.5;
    var total = 1e-9;
    // A sliver that has none of the four nearest texels looks further, and failing that does best with its neighbours'.
    for (var span = 1.0; span <= 3.0 && total < 2e-3 && refinement > UNTRACED; span += 2.0) {
        for (var down = 1.0 - span; down <= span; down += 1.0) {
            for (var across = 1.0 - span; across <= span; across += 1.0) {
                let side = vec2f(across, down);
                let first = texel_start(grid, floor(at) + side);
                let place = indirect_row(layer + COARSE, first + PLACE_ROW);
                if place.w == 0.0 { continue; }
                let shares = 1.01 - abs(fract(at) - side) / span;
                let likeness = texel_likeness(place, indirect_row(layer + COARSE, first + FACING_ROW), position, face_normal, 1.0);
                let weight = shares.x * shares.y * (likeness + select(0.0, 1e-3, span == 1.0));
                if weight == 0.0 { continue; }
                light.matte += weight * indirect_row(layer + COARSE, first + MATTE_ROW);
                light.glossy += weight * indirect_row(layer + COARSE, first + GLOSSY_ROW);
                light.glow += weight * indirect_row(layer + COARSE, first + GLOW_ROW).rgb;
                light.glint += weight * indirect_row(layer + COARSE, first + GLINT_ROW);
                total += weight;
            }
        }
    }
    let scale = 1.0 / total;
    light.matte *= scale;
    light.glossy *= scale;
    light.glow *= scale;
    light.glint *= scale;
    light.is_known = total > 1e-6;
    return light;
}

fn with_fine_light(layer: u32, coarse: IndirectLight, pixel: vec2f, position: vec3f, face_normal: vec3f, refinement: f32) -> IndirectLight {
    let grid = indirect_grid(layer + FINE);
    let at = pixel / grid.z;
    let spacing = spacing_of(refinement);
    let per_spacing = 1.0 / spacing;
    var mirrored = vec4f(0.0);
    var refracted = vec4f(0.0);
    // Of those two.
    var totals = vec2f(0.0);
    // The four traced texels around it. At an outline they may be of the other surface, and then its own and all eight neighbours count.
    for (var least = 0.0; least < 2e-3 && totals.x + totals.y < 0.01 && refinement >= SPARSE; least += 1e-3) {
        let corner = select(floor(at) - 1.0, spacing * floor((at - 0.5) * per_spacing), least == 0.0);
        let step = select(1.0, spacing, least == 0.0);
        let last = select(2.0, 1.0, least == 0.0);
        for (var down = 0.0; down <= last; down += 1.0) {
            for (var across = 0.0; across <= last; across += 1.0) {
                let texel = corner + step * vec2f(across, down);
                let shares = saturate(1.0 - abs(at - texel - 0.5) * per_spacing);
                if shares.x * shares.y + least == 0.0 { continue; }
                let first = texel_start(grid, texel);
                let place = indirect_row(layer + FINE, first + PLACE_ROW);
                if place.w == 0.0 { continue; }
                let facing = indirect_row(layer + FINE, first + FACING_ROW);
                let weights = vec2f(1.0 - facing.w, facing.w) * ((shares.x * shares.y + least) * texel_likeness(place, facing, position, face_normal, 1.0));
                let found = indirect_row(layer + FINE, first + GLOSSY_ROW) + vec4f(indirect_row(layer + FINE, first + MATTE_ROW).rgb, 0.0);
                mirrored += weights.x * found;
                refracted += weights.y * found;
                totals += weights;
            }
        }
    }
    var light = coarse;
    light.mirrored = mirrored / max(totals.x, 1e-9);
    light.mirrored_weight = saturate(1e4 * totals.x);
    light.revealed = refracted.w / max(totals.y, 1e-9);
    light.refracted = vec4f(refracted.rgb / max(totals.y, 1e-9), saturate(1e4 * totals.y));
    return light;
}

// That of one layer, for a point that `is_wanted`.
fn layer_light(layer: u32, pixel: vec2f, position: vec3f, face_normal: vec3f, is_wanted: bool, is_sharp: bool) -> IndirectLight {
    var light: IndirectLight;
    let refinement = select(UNTRACED, refinement_at(layer, pixel), is_wanted);
    if refinement > UNTRACED { light = coarse_light(layer, pixel, position, face_normal, refinement); }
    // Where a good mirror is not refined it shows only the sky, whatever the filter has spread there.
    if layer == BODIES && refinement < SPARSE && is_sharp && light.glint.w >= GOOD_MIRROR { light.glossy = vec4f(0.0); }
    if refinement >= SPARSE && is_sharp { light = with_fine_light(layer, light, pixel, position, face_normal, select(UNREFINED, refinement, is_sharp)); }
    return light;
}

// A veil behind another has the blurred light of that one.
fn indirect_light(pixel: vec2f, position: vec3f, face_normal: vec3f, surface: Surface, is_see_through: bool) -> IndirectLight {
    var light: IndirectLight;
    let is_sharp = traced_roughness(surface) < BLURRED_ROUGHNESS || surface.transmission > 0.0;
    if is_see_through && indirect_grid(VEILS).x > 0.0 {
        light = layer_light(VEILS, pixel, position, face_normal, is_visible_veil(surface, HAS_VOLUME), is_sharp);
        light.is_of_veil = light.is_known;
    }
    if !light.is_known { light = layer_light(BODIES, pixel, position, face_normal, !light.is_known, is_sharp); }
    return light;
}

// `seen` with the traced light in place of its guesses. The few paths tell only how bright the blockers are. Where they
// are is known more finely from `seen`, and from the share of the specular lobe that is open, whatever the light there.
// `estimate` stands for those that no path met.
fn traced_occlusion(seen: Occlusion, specular_open: f32, light: IndirectLight, surface: Surface, estimate: vec3f) -> Occlusion {
    let blockers = (light.matte.rgb + 0.002 * estimate) / (light.matte.w + 0.002);
    let mirrored_blockers = (light.glossy.rgb + 0.01 * blockers) / (light.glossy.w + 0.01);
    let most = select(1.0, 1.0 - light.matte.w, light.is_of_veil);
    let open = min(seen.open, most);
    let hidden = mix(1.0 - vec2f(specular_open, seen.specular), vec2f(light.glossy.w), light.glint.w);
    let blurred = vec4f(mirrored_blockers * hidden.x + light.glint.rgb, hidden.y);
    let mirrored = mix(blurred, light.mirrored, light.mirrored_weight * sharpness(traced_roughness(surface)));
    return Occlusion(min(seen.diffuse, vec3f(most)), 1.0 - mirrored.w, open, blockers * (1.0 - open) + light.glow, mirrored.rgb, true, seen.rough_light);
}
