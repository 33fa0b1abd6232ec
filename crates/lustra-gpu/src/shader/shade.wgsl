// From a `Surface` to its colour, for forward and deferred alike. The result is premultiplied.

fn shade_stylized(point: Point, surface: Surface, seen: Visibility) -> vec4f {
    let position = frame.eye + point.offset;
    var color = stylized_ambient(surface, frame.environment_mean, seen.open);
    if HAS_LIGHTS {
        let list = lights_at(point);
        for (var place = 0u; place < list.count; place++) {
            let incoming = incoming_light(list, place, position);
            if max3(incoming.color) <= 0.0 { continue; }
            let lit = light_reaching(incoming, position, point.face_normal);
            color += incoming.color * stylized_direct(surface, point.to_eye, incoming.toward, lit);
        }
    }
    // Each sample clips as the display would, before edges and layers are mixed.
    return vec4f(min(color, vec3f(1.0)), 1.0);
}

// With the light that the blockers send: as seen where they have been looked at, and estimated elsewhere.
fn occlusion_of(seen: Visibility, estimate: vec3f) -> Occlusion {
    let unseen = max(1.0 - seen.open - seen.bounced.a, 1e-3);
    let blockers = (seen.bounced.rgb + unseen * estimate) / (seen.bounced.a + unseen);
    return Occlusion(seen.diffuse, seen.specular, seen.open, blockers * (1.0 - seen.open), blockers * (1.0 - seen.specular), false, 0.0);
}

fn shade_physical(point: Point, surface: Surface, stray: f32) -> vec4f {
    var traced: TracedVisibility;
    if HAS_INDIRECT { traced = traced_visibility(point, stray); } else { traced.seen = visibility_at(point, stray); }
    let seen = traced.seen;
    let position = frame.eye + point.offset;
    let response = physical_response(surface, point.to_eye);
    let shares = image_shares(surface, response);
    let unblocked = diffuse_radiance(surface.normal);
    let estimate = estimated_blocker_radiance(reflected_share(response, shares), seen.open, unblocked, frame.environment_mean);
    var occlusion = occlusion_of(seen, estimate);
    var indirect: IndirectLight;
    if HAS_INDIRECT {
        indirect = indirect_light(point.pixel - view.jitter, position, point.face_normal, surface, BLENDED || HAS_TRANSMISSION);
        occlusion.rough_light = traced.rough_light * max3(frame.environment_mean);
        occlusion = traced_occlusion(occlusion, traced.specular_open, indirect, surface, estimate);
    }
    var radiance = image_light(surface, response, shares, point.to_eye, unblocked, occlusion);
    radiance += frame.exposure * surface.emissive * response.cover.under_emission;
    if HAS_LIGHTS {
        let list = lights_at(point);
        for (var place = 0u; place < list.count; place++) {
            let incoming = incoming_light(list, place, position);
            if max3(incoming.color) <= 0.0 { continue; }
            var light = incoming.color * physical_direct(surface, response, point.to_eye, incoming.toward);
            // A solid that lets light through is lit from behind by way of its own far side.
            let is_shadowed = incoming.maps != 0u && (!HAS_VOLUME || dot(point.face_normal, incoming.toward) > 0.0);
            if is_shadowed && max3(light) > 0.0 { light *= light_reaching(incoming, position, point.face_normal); }
            radiance += light;
        }
    }
    if HAS_TRANSMISSION {
        let through = through_glass(Pane(position, point.to_eye, point.pixel / frame.size, indirect.refracted, indirect.revealed), surface, shares.transmitted, radiance);
        return vec4f(radiance + through.rgb, 1.0 - through.a);
    }
    return vec4f(radiance, 1.0);
}

fn shade(point: Point, surface: Surface, unlit: bool) -> vec4f {
    var color = vec4f((surface.base_color + surface.emissive) * frame.exposure, 1.0);
    if STYLIZED { color = min(color, vec4f(1.0)); }
    if !unlit {
        let stray = select(1e-3, 0.0, BLENDED || HAS_TRANSMISSION || !TRIANGLES);
        if STYLIZED { color = shade_stylized(point, surface, visibility_at(point, stray)); } else { color = shade_physical(point, surface, stray); }
    }
    return clamp(color, vec4f(0.0), vec4f(MAX_RADIANCE)) * surface.alpha;
}
