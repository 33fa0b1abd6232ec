// Sampling the physical model, for a path tracer. A path follows transmitted light itself, so that lobe is here.

// A thin wall that blurs less than this is clear: light goes straight on.
const CLEAR_ALPHA = 0.01;

// How transmitted light goes on.
const STRAIGHT = 0u;
// A rough thin wall shows its reflection, mirrored to the far side.
const MIRRORED = 1u;
// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces".
const REFRACTED = 2u;

// Of sampling each lobe.
struct Probabilities {
    diffuse: f32,
    specular: f32,
    diffuse_behind: f32,
    transmitted: f32,
    $lobe: f32,
}

struct Bsdf {
    v: vec3f,
    response: Response,
    specular: Microfacets,
    // The share of light that is transmitted, and how.
    transmitted: vec3f,
    way: u32,
    through: Microfacets,
    // The index of the far side over that of the near side.
    eta: f32,
    // Of the mirrored lobe.
    through_albedo: f32,
    probabilities: Probabilities,
    // The share of uniform light that all its lobes return.
    albedo: vec3f,
}

struct BsdfValue {
    // Times the light's cosine.
    value: vec3f,
    pdf: f32,
}

struct BsdfSample {
    direction: vec3f,
    // The value over the pdf; 0 if the light is absorbed.
    weight: vec3f,
    // 0 for light that goes straight through.
    pdf: f32,
}

// `surface` as a path meets it from `v`. A normal that faces away is bent until it does not, and the thickness goes,
// since a path measures its own.
fn traced_surface(given: Surface, v: vec3f) -> Surface {
    var surface = given;
    surface.normal = facing_normal(given.normal, v);
    surface.thickness = 0.0;
    if HAS_ANISOTROPY {
        surface.anisotropy_bitangent = unit_or(cross(surface.normal, given.anisotropy_tangent), any_perpendicular(surface.normal));
        surface.anisotropy_tangent = cross(surface.anisotropy_bitangent, surface.normal);
    }
    return surface;
}

// Whether a ratio of indices is far enough from 1 to turn light.
fn bends(eta: f32) -> bool { return abs(eta - 1.0) > 0.005; }

// `eta` is 0 for a thin wall.
fn bsdf_of(surface: Surface, v: vec3f, eta: f32) -> Bsdf {
    let alpha = ggx_alpha(surface.roughness);
    let basis = basis_about(surface.normal);
    var bsdf: Bsdf;
    bsdf.v = v;
    bsdf.eta = eta;
    bsdf.specular = microfacets(basis, v, vec2f(alpha));
    var split = table_entry(dot(surface.normal, v), surface.roughness).xy;
    if HAS_ANISOTROPY && surface.anisotropy > 0.0 {
        bsdf.specular = microfacets(anisotropic_basis(surface), v, anisotropic_alpha(surface, alpha));
        split = anisotropic_split(bsdf.specular);
    }
    let response = response_with(surface, v, split);
    let shares = base_shares(surface, response, response.cover.under_direct);
    bsdf.response = response;
    bsdf.albedo = reflected_share(response, shares) + shares.transmitted + shares.diffuse_behind;
    if HAS_TRANSMISSION {
        let blur = thin_wall_alpha(surface);
        bsdf.transmitted = shares.transmitted;
        if eta > 0.0 && bends(eta) {
            bsdf.way = REFRACTED;
            bsdf.through = microfacets(basis, v, vec2f(alpha));
        } else if eta == 0.0 && blur >= CLEAR_ALPHA {
            let blurred = table_entry(response.n_dot_v, sqrt(blur));
            bsdf.way = MIRRORED;
            bsdf.through = microfacets(basis, v, vec2f(blur));
            bsdf.through_albedo = blurred.x + blurred.y;
        }
    }

    // Reflections are dim but show the brightest things, so they get more than their share.
    var odds: Probabilities;
    odds.diffuse = max3(shares.diffuse);
    odds.specular = 2.0 * max3(shares.specular + shares.rescattered);
    odds.diffuse_behind = max3(shares.diffuse_behind);
    odds.transmitted = max3(shares.transmitted);
    var total = odds.diffuse + odds.specular + odds.diffuse_behind + odds.transmitted + 1e-30;
    if HAS_$LOBE { odds.$lobe = 2.0 * max3(response.$lobe.albedo); total += odds.$lobe; }
    bsdf.probabilities.diffuse = odds.diffuse / total;
    bsdf.probabilities.specular = odds.specular / total;
    bsdf.probabilities.diffuse_behind = odds.diffuse_behind / total;
    bsdf.probabilities.transmitted = odds.transmitted / total;
    if HAS_$LOBE { bsdf.probabilities.$lobe = odds.$lobe / total; }
    return bsdf;
}

// The light that goes straight on.
fn clear_share(bsdf: Bsdf) -> vec3f { return select(vec3f(0.0), bsdf.transmitted, bsdf.way == STRAIGHT); }

// That by which it blurs most of what lies beyond it.
fn blurring_roughness(surface: Surface) -> f32 {
    return surface.roughness * mix(1.0, sqrt(blur_of_index(surface.ior)), glassiness(surface));
}

// Whether it scatters light so widely that what follows need not be sharp.
fn is_matte(surface: Surface, bsdf: Bsdf) -> bool {
    return bsdf.probabilities.diffuse + bsdf.probabilities.diffuse_behind > 0.2 || blurring_roughness(surface) > 0.25;
}

// From 0 for a mirror or clear glass to 1 for a surface that shows no picture of what lies beyond it.
fn matteness(surface: Surface, bsdf: Bsdf) -> f32 {
    return max(smoothstep(0.05, 0.25, blurring_roughness(surface)), smoothstep(0.1, 0.4, bsdf.probabilities.diffuse + bsdf.probabilities.diffuse_behind));
}

// Of the light that the specular lobe leaves, the share that a facet keeps on the dense side: Schlick's term
// belongs to the angle outside, and beyond the critical angle it is all.
fn kept_inside(cosine: f32, eta: f32) -> f32 {
    if eta >= 1.0 { return 0.0; }
    let outside = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (eta * eta)));
    return saturate(1.0 - (1.0 - schlick_weight(outside)) / max(1.0 - schlick_weight(cosine), 1e-9));
}

fn kept_pdf(bsdf: Bsdf, n: vec3f, l: vec3f) -> f32 {
    let h = unit_or(bsdf.v + l, n);
    return 0.25 * microfacet_pdf(bsdf.through, h) * kept_inside(dot(bsdf.v, h), bsdf.eta);
}

fn refracted_pdf(bsdf: Bsdf, n: vec3f, l: vec3f) -> f32 {
    let between = unit_or(bsdf.v + bsdf.eta * l, n);
    let h = select(between, -between, dot(between, n) < 0.0);
    let v_dot_h = dot(bsdf.v, h);
    let l_dot_h = dot(l, h);
    if v_dot_h <= 0.0 || l_dot_h >= 0.0 { return 0.0; }
    let jacobian = -l_dot_h * square(bsdf.eta / (v_dot_h + bsdf.eta * l_dot_h));
    return microfacet_pdf(bsdf.through, h) * v_dot_h * jacobian * (1.0 - kept_inside(v_dot_h, bsdf.eta));
}

fn transmitted_lobe(surface: Surface, bsdf: Bsdf, l: vec3f) -> BsdfValue {
    let v = bsdf.v;
    let n = surface.normal;
    if bsdf.way == MIRRORED && dot(n, l) < 0.0 {
        let mirrored = reflect(l, n);
        let value = ggx_lobe(n, v, mirrored, bsdf.through.alpha.x) / bsdf.through_albedo;
        return BsdfValue(bsdf.transmitted * value, 0.25 * microfacet_pdf(bsdf.through, unit_or(v + mirrored, n)));
    }
    if bsdf.way != REFRACTED { return BsdfValue(); }
    // A steep facet can send light to the wrong side. It would meet another facet, so it is folded back and none is lost.
    let folded = reflect(l, n);
    if dot(n, l) > 0.0 {
        // Light that stays on its side has not crossed the surface, and so takes none of its colour.
        let pdf = kept_pdf(bsdf, n, l) + kept_pdf(bsdf, n, folded);
        return BsdfValue(vec3f(pdf * max3(bsdf.transmitted) / max(max3(surface.base_color), 1e-30)), pdf);
    }
    let pdf = refracted_pdf(bsdf, n, l) + refracted_pdf(bsdf, n, folded);
    return BsdfValue(bsdf.transmitted * pdf, pdf);
}

// For light from `l` that has an area, with the pdf by which `bsdf_sample` gives `l`.
fn bsdf_value(surface: Surface, bsdf: Bsdf, l: vec3f) -> BsdfValue {
    let v = bsdf.v;
    let n = surface.normal;
    let n_dot_l = dot(n, l);
    var value = physical_value(surface, bsdf.response, v, l, 0.0, true);
    var pdf = bsdf.probabilities.diffuse_behind * -n_dot_l / PI;
    if n_dot_l > 0.0 {
        pdf = bsdf.probabilities.diffuse * n_dot_l / PI + bsdf.probabilities.specular * 0.25 * microfacet_pdf(bsdf.specular, unit_or(v + l, n));
        if HAS_$LOBE { pdf += bsdf.probabilities.$lobe * $lobe_pdf(surface.$lobe, n, v, l); }
    }
    if HAS_TRANSMISSION {
        let passed = transmitted_lobe(surface, bsdf, l);
        value += passed.value;
        pdf += bsdf.probabilities.transmitted * passed.pdf;
    }
    return BsdfValue(value, pdf);
}

fn is_picked(rest: f32, probability: f32) -> bool { return rest >= 0.0 && rest < probability; }

// `choice` picks a lobe and `point` a direction in it. Both are uniform from 0 to 1.
fn bsdf_sample(surface: Surface, bsdf: Bsdf, point: vec2f, choice: f32) -> BsdfSample {
    let v = bsdf.v;
    let n = surface.normal;
    let odds = bsdf.probabilities;
    var l = vec3f(0.0);
    var crosses = false;
    var rest = choice;
    if is_picked(rest, odds.diffuse) { l = cosine_direction(n, point); }
    rest -= odds.diffuse;
    if is_picked(rest, odds.specular) { l = reflect(-v, microfacet_sample(bsdf.specular, point)); }
    rest -= odds.specular;
    if HAS_$LOBE { if is_picked(rest, odds.$lobe) { l = $lobe_sample(surface.$lobe, n, v, point); } rest -= odds.$lobe; }
    if is_picked(rest, odds.diffuse_behind) {
        l = cosine_direction(-n, point);
        crosses = true;
    }
    rest -= odds.diffuse_behind;
    if is_picked(rest, odds.transmitted) {
        if bsdf.way == STRAIGHT { return BsdfSample(-v, bsdf.transmitted / odds.transmitted, 0.0); }
        let h = microfacet_sample(bsdf.through, point);
        crosses = bsdf.way == MIRRORED || rest / odds.transmitted >= kept_inside(dot(v, h), bsdf.eta);
        l = reflect(-v, h);
        if bsdf.way == MIRRORED { l = reflect(l, n); } else if crosses { l = refract(-v, h, 1.0 / bsdf.eta); }
        if bsdf.way == REFRACTED && (dot(l, n) < 0.0) != crosses { l = reflect(l, n); }
    }
    // A steep facet can send light to the wrong side, where no lobe has it.
    if dot(l, l) < 0.5 || (dot(l, n) < 0.0) != crosses { return BsdfSample(); }
    let direction = normalize(l);
    let scattered = bsdf_value(surface, bsdf, direction);
    if scattered.pdf > 1e-20 { return BsdfSample(direction, scattered.value / scattered.pdf, scattered.pdf); }
    return BsdfSample();
}
