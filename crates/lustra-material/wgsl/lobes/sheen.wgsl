// The sheen lobe of KHR_materials_sheen: Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF".

// Below this the lobe is a rim too thin to tabulate.
const MIN_SHEEN_ROUGHNESS = 0.07;

fn sheen_alpha(roughness: f32) -> f32 { return square(max(roughness, MIN_SHEEN_ROUGHNESS)); }

fn sheen_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-8), 0.5 / alpha) / (2.0 * PI);
}

// The paper's fit to the logarithm of the masking term.
fn sheen_fit(x: f32, alpha: f32) -> f32 {
    let t = square(1.0 - alpha);
    let curve = mix(vec3f(21.5473, 3.82987, 0.19823), vec3f(25.3245, 3.32435, 0.16801), t);
    let slope = mix(vec2f(-1.97760, -4.32054), vec2f(-1.27393, -4.85967), t);
    return curve.x / (1.0 + curve.y * pow(max(x, 1e-8), curve.z)) + slope.x * x + slope.y;
}

fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let fit = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(select(2.0 * sheen_fit(0.5, alpha) - fit, fit, cosine < 0.5));
}

// The lobe without its colour, times the light's cosine.
fn sheen_lobe(n_dot_v: f32, n_dot_l: f32, n_dot_h: f32, alpha: f32) -> f32 {
    let masking = 1.0 + sheen_lambda(n_dot_v, alpha) + sheen_lambda(n_dot_l, alpha);
    // The fit grows without bound at the silhouette; the visibility term may not pass 1.
    return sheen_distribution(n_dot_h, alpha) * min(n_dot_l, 1.0 / (4.0 * n_dot_v * masking));
}

struct Sheen {
    color: vec3f,
    roughness: f32,
}

fn sheen_read(texels: Texels, at: Interaction) -> Sheen {
    return Sheen(material.sheen_color * texels.sheen_color.rgb, material.sheen_roughness * texels.sheen_roughness);
}

fn sheen_cover(sheen: Sheen, n: vec3f, v: vec3f) -> Cover {
    let albedo = sheen.color * table_entry(dot(n, v), sheen.roughness).z;
    return Cover(albedo, 1.0 - max3(albedo), 1.0 - max3(albedo), 1.0);
}

fn sheen_value(sheen: Sheen, n: vec3f, v: vec3f, l: vec3f) -> vec3f {
    if dot(n, l) <= 0.0 { return vec3f(0.0); }
    let n_dot_v = clamp(dot(n, v), MIN_COSINE, 1.0);
    return sheen.color * sheen_lobe(n_dot_v, saturate(dot(n, l)), dot(n, unit_or(v + l, n)), sheen_alpha(sheen.roughness));
}

fn sheen_sample(sheen: Sheen, n: vec3f, v: vec3f, point: vec2f) -> vec3f { return cosine_direction(n, point); }
fn sheen_pdf(sheen: Sheen, n: vec3f, v: vec3f, l: vec3f) -> f32 { return dot(n, l) / PI; }

// As `summed_lobe`. A power and the masking's fit would cost too much for each patch, so rational curves stand for them.
fn summed_sheen(n: vec3f, v: vec3f, alpha: f32) -> vec3f {
    let n_dot_v = max(dot(n, v), 0.01);
    let normal = environment_direction(n);
    let to_eye = environment_direction(v);
    // A cosine c has a lambda of about this times (1 − c) / c.
    let lambda = mix(0.76, 2.45, square(1.0 - alpha));
    let masking = 1.0 + lambda * (1.0 - n_dot_v) / n_dot_v;
    let power = 0.5 / max(alpha, 0.04);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    for (var index = 0u; index < environment_patches(); index += 1u) {
        let l = patch_direction(index);
        let n_dot_l = dot(normal, l);
        if n_dot_l > 0.0 {
            // The squared length of v + l, and the part of it across the normal. The lobe decays by `along` over the root of `both`.
            let between = max(2.0 + 2.0 * dot(to_eye, l), 1e-4);
            let across = max(between - square(n_dot_v + n_dot_l), 1e-3 * between);
            let along = power * (between - across);
            let both = across * between;
            let falloff = both + along * (0.5 * sqrt(both) + 0.125 * along);
            sum += n_dot_l * square(both) / (square(falloff) * mix(lambda, masking, n_dot_l)) * patch_light(index);
        }
    }
    return sum.rgb / sum.a;
}

fn sheen_image_light(sheen: Sheen, n: vec3f, v: vec3f, ambient: Ambient) -> vec3f {
    if environment_patches() > 0u { return summed_sheen(n, v, sheen_alpha(sheen.roughness)) * ambient.matte + ambient.bounced; }
    return environment_map(SHEEN_MAP, environment_place(n)) * ambient.matte + ambient.bounced;
}
