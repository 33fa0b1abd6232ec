// A steered path takes the stronger way at clear glass where another would draw lots, so that a few give a picture with no
// specks. The weaker way looks only at the sky, as far as that is open to the glass, unless a second path forks off there.

const STEERED_ALPHA = 0.03;
// After so many, all its light goes the weaker way. Glass may trap a path for hundreds.
const STEERED_BOUNCES = 12u;

// What a path does about the weaker way at its second face of glass, where that is strongest: it looks at the sky, leaves
// that way to another path, has taken it, or is that other one.
const NO_FORK = 0u;
const LEAVES_FORK = 1u;
const HAS_FORKED = 2u;
const WILL_FORK = 3u;
// A steered path goes through every blended veil. This kind follows it as far as the first, and has the light of that for all of them.
const WILL_STOP = 4u;

// `given` once it has met a blended surface with such an `alpha`, and goes on from it or has ENDED there.
fn steered_blend(given: Path, alpha: f32) -> Path {
    var path = given;
    if alpha >= OPAQUE_ALPHA {
        path.state = ENDED;
    } else if path.fork == WILL_STOP && alpha > 0.0 {
        path.state = ENDED;
        path.fork = NO_FORK;
        path.throughput *= path.veiled;
        path.radiance = vec3f(0.0);
        path.guides = Guides(vec3f(0.0), vec3f(0.0), 0.0, vec3f(0.0), path.guides.deferred);
    } else {
        path.throughput *= 1.0 - alpha;
        path.veiled = mix(path.veiled, 1.0, alpha);
    }
    return path;
}

// The share of the transmitted lobe that stays on its side of a facet. It is all or under a half.
fn steered_inside(bsdf: Bsdf, h: vec3f) -> f32 {
    let kept = select(0.0, kept_inside(dot(bsdf.v, h), bsdf.eta), bsdf.way == REFRACTED);
    return select(kept, 1.0, kept > 0.5);
}

// The share of light that goes the weaker way.
fn unsteered_share(bsdf: Bsdf, n: vec3f) -> vec3f {
    let kept = steered_inside(bsdf, n);
    return select(max(bsdf.albedo - bsdf.transmitted * (1.0 - kept), vec3f(0.0)), vec3f(0.0), kept == 1.0);
}

// No light is sampled for it, so its pdf is all but endless.
fn steered_sample(bsdf: Bsdf, n: vec3f, point: vec2f) -> BsdfSample {
    if bsdf.way == STRAIGHT { return BsdfSample(-bsdf.v, bsdf.transmitted, 0.0); }
    // Nearly clear glass would only turn its highlights into specks.
    var h = n;
    if bsdf.through.alpha.x > STEERED_ALPHA { h = microfacet_sample(bsdf.through, point); }
    if bsdf.way == MIRRORED { return BsdfSample(reflect(reflect(-bsdf.v, h), n), bsdf.transmitted, 1e15); }
    let kept = steered_inside(bsdf, h);
    if kept == 1.0 { return BsdfSample(reflect(-bsdf.v, h), vec3f(max3(bsdf.albedo)), 1e15); }
    return BsdfSample(refract(-bsdf.v, h, 1.0 / bsdf.eta), bsdf.transmitted * (1.0 - kept), 1e15);
}

// The light that comes the weaker way to `path`, which meets glass with the normal `n`.
fn unsteered_light(path: Path, bsdf: Bsdf, n: vec3f) -> vec3f {
    if path.fork == LEAVES_FORK && path.bounces == 1u { return vec3f(0.0); }
    if max3(unsteered_share(bsdf, n)) == 0.0 && path.bounces < STEERED_BOUNCES { return vec3f(0.0); }
    let sky = path.openness * sky_radiance(sky_place(reflect(-bsdf.v, n)));
    if path.bounces < STEERED_BOUNCES { return sky * unsteered_share(bsdf, n); }
    // Light that has been trapped so long comes from all of the sky.
    return sky * bsdf.albedo * (path.openness * table_row(SKY_ROWS + 1u).w / max(luminance(sky), 1e-30));
}
