// The floor. The camera sees only the shadow on it. To all other rays it is a matte surface that fades into the distance.

// The t at which a ray comes down on it, or 0.
fn floor_distance(origin: vec3f, direction: vec3f) -> f32 {
    let up = table_row(FLOOR_ROWS + 1u);
    let descent = dot(direction, up.xyz);
    if up.w == 0.0 || descent > -1e-9 { return 0.0; }
    return max(dot(table_row(FLOOR_ROWS).xyz - origin, up.xyz) / descent, 0.0);
}

fn from_floor_centre(origin: vec3f, direction: vec3f, distance: f32) -> vec3f {
    let up = table_row(FLOOR_ROWS + 1u).xyz;
    let offset = origin - table_row(FLOOR_ROWS).xyz + direction * distance;
    return offset - up * dot(up, offset);
}

// The share of a ray's light that it stops.
fn floor_presence(origin: vec3f, direction: vec3f) -> f32 {
    let distance = floor_distance(origin, direction);
    if distance == 0.0 { return 0.0; }
    let beyond = length(max(abs(from_floor_centre(origin, direction, distance)) - table_row(FLOOR_ROWS + 2u).xyz, vec3f(0.0)));
    return 1.0 - smoothstep(2.0, 6.0, beyond / table_row(FLOOR_ROWS).w);
}

// Through glass it gives way to a plain background.
fn floor_vertex(path: Path) -> PathVertex {
    let origin = path.origin;
    let direction = path.direction;
    var vertex: PathVertex;
    vertex.distance = floor_distance(origin, direction);
    vertex.position = table_row(FLOOR_ROWS).xyz + from_floor_centre(origin, direction, vertex.distance);
    vertex.face_normal = table_row(FLOOR_ROWS + 1u).xyz;
    vertex.placement = NO_PLACEMENT;
    vertex.front = true;
    vertex.surface.base_color = table_row(FLOOR_ROWS + 3u).rgb;
    vertex.surface.alpha = floor_presence(origin, direction) * (1.0 - background_seen(path.heading, direction));
    vertex.surface.normal = vertex.face_normal;
    vertex.surface.roughness = 1.0;
    return vertex;
}

// One estimate of the luminance of a white floor where `ray` meets it: as it is, and as it would be without the model.
// The third number is how much of the shadow shows there.
fn floor_shadow(ray: CameraRay, sequence: Sequence) -> vec3f {
    let distance = floor_distance(ray.origin, ray.direction);
    if distance == 0.0 { return vec3f(0.0); }
    let centre = table_row(FLOOR_ROWS);
    let up = table_row(FLOOR_ROWS + 1u).xyz;
    let whole = table_row(WHOLE_ROW);
    let in_picture = ((2.0 * ray.position / table_row(PICTURE_ROW).xy - 1.0) * vec2f(1.0, -1.0) - whole.xy) / (whole.zw - whole.xy);
    let offset = from_floor_centre(ray.origin, ray.direction, distance);
    let fade = table_row(FLOOR_ROWS + 2u).w * ground_fade(offset, table_row(FLOOR_ROWS + 2u).xyz, centre.w, in_picture);
    if fade <= 0.0 { return vec3f(0.0); }
    let receiver = Receiver(centre.xyz + offset, up, 0.0);
    let numbers = drawn(sequence, FLOOR_DRAW);
    var sum = vec2f(0.0);
    var open = 1.0;
    // One more than the sources, for a direction in the cosine lobe.
    for (var source = 0u; source <= source_count(); source += 1u) {
        var incoming = Incoming();
        if source < source_count() { incoming = source_sample(source, receiver, numbers, sequence, FLOOR_DRAW + 1u); } else { incoming = sky_along(cosine_direction(up, numbers.zw), up, true); }
        let lobe = dot(incoming.direction, up) / PI;
        // The model's own glow would not be there without it.
        if lobe <= 0.0 || (max3(incoming.light) <= 0.0 && source < source_count()) || (source == TREE_SOURCE && incoming.pdf > 0.0) { continue; }
        let is_sky = source == SKY_SOURCE || source == source_count();
        let light = incoming.light * select(lobe, lobe / (lobe + incoming.pdf), is_sky);
        let left = shadow_transmittance(ShadowRay(receiver.position, incoming.direction, 0.9995 * incoming.distance, true, select(1.0, GLASS_OVER_FLOOR, is_sky)));
        sum += vec2f(luminance(light * left), luminance(light));
        open = luminance(left);
    }
    return vec3f(softened(sum, open, table_row(SKY_ROWS + 1u).w, table_row(FLOOR_ROWS + 3u).w), fade);
}
