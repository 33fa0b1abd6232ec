// Stylized shading: squared half-Lambert and a Blinn-Phong highlight, in display space.

// What a light of unit colour adds. `lit` is 0 in a cast shadow.
fn stylized_direct(surface: Surface, v: vec3f, l: vec3f, lit: f32) -> vec3f {
    let n_dot_l = dot(surface.normal, l);
    let wrapped = square(0.5 * n_dot_l + 0.5);
    // A shadow takes only what exceeds the value at the terminator, or the wrap would end in a step there.
    let diffuse = mix(min(wrapped, 0.25), wrapped, lit);
    var highlight = 0.0;
    // The exponent is the gate: at 0 the power would be 1 everywhere.
    if surface.shininess > 0.0 {
        let n_dot_h = dot(surface.normal, unit_or(v + l, vec3f(0.0)));
        // Plain Lambert masks it, so a face turned from the light has none.
        highlight = pow(clamp(n_dot_h, 1e-8, 1.0), surface.shininess) * saturate(n_dot_l) * lit;
    }
    return surface.base_color * diffuse + surface.f0 * highlight;
}

// What a surface sends with no lamp. `open` is the share of its surroundings that nothing blocks.
fn stylized_ambient(surface: Surface, ambient: vec3f, open: f32) -> vec3f {
    return surface.base_color * ambient * min(surface.occlusion, open) + surface.emissive;
}
