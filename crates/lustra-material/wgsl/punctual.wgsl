// How point and spot lights fade. `cone` is 0 at the outer angle and 1 at the inner.

// KHR_lights_punctual.
fn physical_falloff(distance: f32, range: f32, cone: f32) -> f32 {
    return saturate(1.0 - square(square(distance / range))) / (distance * distance) * square(saturate(cone));
}

fn stylized_falloff(distance: f32, range: f32, cone: f32) -> f32 {
    return square(saturate(1.0 - distance / range)) * smoothstep(0.0, 1.0, cone);
}
