// The share of a pixel that a masked material covers.

// The mip level that anisotropic filtering reads, or a little less.
fn minification(uv: vec2f, size: vec2u) -> f32 {
    let across = dpdx(uv) * vec2f(size);
    let down = dpdy(uv) * vec2f(size);
    let longest = max(max(length(across), length(down)), 1e-6);
    return log2(max(abs(across.x * down.y - across.y * down.x) / longest, longest / 16.0));
}

// Near, the edge where `alpha` crosses the cutoff is one pixel wide. Far, the mask's mips hold coverage (see
// `Cutout` in lustra-render), which is dithered into samples so that a thin pattern neither fills in nor vanishes.
fn cutout_coverage(alpha: f32, mask: f32, mask_level: f32, point: Point) -> f32 {
    let cutoff = material.alpha_cutoff;
    let slope = fwidth(alpha);
    var coverage = step(cutoff, alpha);
    // A cutoff of 0 keeps everything, and one that no alpha can reach nothing, even beside a steep edge.
    let crosses = cutoff > 0.0 && (CUSTOM || cutoff <= material.alpha);
    if MULTISAMPLED && slope > 1e-5 && crosses { coverage = saturate((alpha - cutoff) / slope + 0.5); }
    var rounding = 0.5;
    if HAS_COVERAGE_MIPS {
        let passing = mask_coverage(mask, material.mask_threshold);
        let far = smoothstep(0.5, 1.5, mask_level);
        // The rest of the alpha may still sink the whole pixel.
        let mean = select(0.0, passing, alpha >= cutoff * mask);
        // Partly covered layers all take the same samples, so a stack of leaves would stay see-through. Where a
        // shape is still larger than a pixel, its sharp edge is kept wherever that covers more.
        coverage = mix(coverage, mix(mean, max(mean, coverage), saturate(6.0 * slope - 0.3)), far);
        // For the same reason each plane has its own dither.
        let noise = fract(spread_noise(vec2u(point.pixel)) + dot(point.face_normal, vec3f(3.1, 5.3, 7.7)));
        rounding = mix(0.5, 0.02 + 0.96 * noise, far);
    }
    let samples = select(1.0, 4.0, MULTISAMPLED);
    return floor(coverage * samples + rounding) / samples;
}
