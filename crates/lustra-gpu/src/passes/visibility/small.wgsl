// An invocation for each triangle. It culls it, and draws it if it is small or else queues it. The first pass finds the
// nearest depth at each sample, and the second, with FINDS_IDS, which of the triangles there is on top.

// The most pixels in the box of a small one.
const SMALL = 48u;

fn projected(position: vec4f) -> vec4f { return on_picture(view.clip_from_world * position, -(frame.view_from_world * position).z); }

@compute @workgroup_size(64)
fn compute_main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let number = id.y * 64u * groups.x + id.x;
    if number >= draw.triangles { return; }
    let corners = corners_of(number);
    let t = Triangle(projected(corners[0]), projected(corners[1]), projected(corners[2]));
    let side = sign(turn_of(t));
    let is_front = (side < 0.0) == (draw.mirrored == frame.mirrored);
    let depths = vec3f(t.a.w, t.b.w, t.c.w);
    if side == 0.0 || (!is_front && draw.single_sided != 0u) || max3(depths) <= frame.near { return; }
    let half = 0.5 * frame.size;
    if any(min(t.a.xy - half * t.a.z, min(t.b.xy - half * t.b.z, t.c.xy - half * t.c.z)) > vec2f(0.0)) { return; }
    if any(max(t.a.xy + half * t.a.z, max(t.b.xy + half * t.b.z, t.c.xy + half * t.c.z)) < vec2f(0.0)) { return; }

    // The first pixel that may have a sample in it, and the one after the last.
    var box = vec4f(0.0, 0.0, frame.size);
    if min3(depths) >= frame.near {
        let places = mat3x2f(t.a.xy / t.a.z, t.b.xy / t.b.z, t.c.xy / t.c.z);
        let ends = vec4f(min(places[0], min(places[1], places[2])) + 0.1, max(places[0], max(places[1], places[2])) + 0.9);
        box = clamp(floor(ends + half.xyxy), vec4f(0.0), frame.size.xyxy);
    }
    let pixels = vec4u(box);
    let own_id = (draw.first_id + number) | select(0u, FRONT, is_front);
    if (pixels.z - pixels.x) * (pixels.w - pixels.y) > SMALL {
        let room = arrayLength(&large) / 4u;
        if FINDS_IDS {
            if atomicLoad(&large_ids[0]) <= room { return; }
        } else {
            let place = atomicAdd(&large_ids[0], 1u);
            if place < room {
                large[4u * place] = box;
                large[4u * place + 1u] = t.a;
                large[4u * place + 2u] = t.b;
                large[4u * place + 3u] = t.c;
                atomicStore(&large_ids[1u + place], own_id);
                return;
            }
        }
    }
    for (var y = pixels.y; y < pixels.w; y++) {
        for (var x = pixels.x; x < pixels.z; x++) {
            let pixel = vec2u(x, y);
            draw_sample(t, side, pixel, 0u, own_id);
            if frame.samples > 1u {
                draw_sample(t, side, pixel, 1u, own_id);
                draw_sample(t, side, pixel, 2u, own_id);
                draw_sample(t, side, pixel, 3u, own_id);
            }
        }
    }
}

fn draw_sample(t: Triangle, side: f32, pixel: vec2u, index: u32, id: u32) {
    let depth = depth_at(t, side, sample_place(pixel, index));
    if !(depth > frame.near) { return; }
    let word = first_word(pixel) + index;
    if !FINDS_IDS {
        atomicMax(&samples[word], ~bitcast<u32>(depth));
    } else if depth <= bitcast<f32>(~atomicLoad(&samples[word])) * (1.0 + COPLANAR) {
        atomicMax(&samples[word + FIRST_ID_WORD], id);
    }
}
