// Black, as opaque as the share of light that the floor loses.
@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ground = floor_at(uv_of_pixel(pixel.xy), pixel.xy);
    if ground.fade <= 0.0 { discard; }
    let position = frame.eye + ground.point.offset;
    let sky = diffuse_radiance(frame.ground_up);
    var unblocked = luminance(sky);
    let seen = visibility_at(ground.point, 1e-3);
    var arriving = luminance(sky * seen.diffuse);
    if HAS_LIGHTS {
        let list = lights_at(ground.point);
        for (var place = 0u; place < list.count; place++) {
            let incoming = incoming_light(list, place, position);
            let light = luminance(incoming.color) * saturate(dot(frame.ground_up, incoming.toward)) / select(PI, 1.0, STYLIZED);
            unblocked += light;
            arriving += light * light_reaching(incoming, position, frame.ground_up);
        }
    }
    let soft = softened(vec2f(arriving, unblocked), seen.open, luminance(frame.environment_mean), frame.ground_softness);
    return vec4f(0.0, 0.0, 0.0, ground.fade * shadow_alpha(soft.x, soft.y));
}
