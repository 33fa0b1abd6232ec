// The share of a pixel that a masked material covers.

// The mip level that anisotropic filtering reads, or a little less.
fn minification(uv: vec2f, size: vec2u) -> f32 {
    let across = dpdx(uv) * vec2f(size);
    let down = dpdy(uv) * vec2f(size);
    let longest = max(max(length(across), length(down)), 1e-6);
    return log2(max(abs(across.x * down.y - across.y * down.x) / longest, longest / 16.0));
}

// Near, the edge where `alpha` crosses the cutoff is one pixel wide. Far, the mask's mips hold coverage (see
// `Cutout` in lustra-shading), which is dithered into samples so that a thin pattern neither fills in nor vanishes.
fn cutout_coverage(alpha: f32, mask: f32, mask_level: f32, pixel: vec2f) -> f32 {
    let cutoff = material.alpha_cutoff;
    let slope = fwidth(alpha);
    var coverage = step(cutoff, alpha);
    // A cutoff of 0 keeps everything, even beside a steep edge.
    if MULTISAMPLED && slope > 1e-5 && cutoff > 0.0 { coverage = saturate((alpha - cutoff) / slope + 0.5); }
    var rounding = 0.5;
    if HAS_COVERAGE_MIPS {
        let threshold = material.mask_threshold;
        let passing = 0.5 * (saturate(mask / threshold) + saturate((mask - threshold) / (1.0 - threshold)));
        let far = smoothstep(0.5, 1.5, mask_level);
        // The rest of the alpha may still sink the whole pixel.
        coverage = mix(coverage, select(0.0, passing, alpha >= cutoff * mask), far);
        rounding = mix(0.5, 0.02 + 0.96 * spread_noise(vec2u(pixel)), far);
    }
    let samples = select(1.0, 4.0, MULTISAMPLED);
    return floor(coverage * samples + rounding) / samples;
}
