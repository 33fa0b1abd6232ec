// From a `Surface` to its colour, for forward and deferred alike. The result is premultiplied.

fn shade_stylized(point: Point, surface: Surface, seen: Visibility) -> vec4f {
    let position = frame.eye + point.offset;
    var color = surface.base_color * frame.environment_mean * min(surface.occlusion, seen.open) + surface.emissive;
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

// The mean radiance of what blocks the environment: as seen where it has been looked at, and estimated elsewhere.
fn blocker_radiance(shares: Lobes, seen: Visibility, unblocked: vec3f) -> vec3f {
    let albedo = saturate(shares.diffuse + shares.specular + shares.sheen + shares.clearcoat);
    let estimate = estimated_blocker_radiance(albedo, seen.open, unblocked, frame.environment_mean);
    let unseen = max(1.0 - seen.open - seen.bounced.a, 1e-3);
    return (seen.bounced.rgb + unseen * estimate) / (seen.bounced.a + unseen);
}

fn image_light(point: Point, surface: Surface, shares: Lobes, seen: Visibility) -> vec3f {
    let v = point.to_eye;
    let unblocked = diffuse_radiance(surface.normal);
    let blockers = blocker_radiance(shares, seen, unblocked);
    let bounce = blockers * (1.0 - seen.open);
    // An occlusion map and the computed occlusion describe the same blockers, so the darker one stands.
    let computed = unblocked * seen.diffuse + bounce;
    let diffuse = min(computed, max(computed, unblocked) * surface.occlusion);
    let glossy = min(seen.specular, surface.occlusion);
    let mirrored = blockers * (1.0 - seen.specular) * surface.occlusion;

    var normal = surface.normal;
    if HAS_ANISOTROPY { normal = anisotropic_normal(surface, v); }
    let reflected = lobe_radiance(normal, v, surface.roughness, max3(mix(surface.f0, surface.base_color, surface.metallic)));
    var radiance = shares.diffuse * diffuse + shares.specular * (reflected * glossy + mirrored);
    if HAS_DIFFUSE_TRANSMISSION { radiance += shares.diffuse_behind * diffuse_radiance(-surface.normal) * surface.occlusion; }
    if HAS_SHEEN {
        let ring = environment_map(SHEEN_MAP, environment_place(surface.normal));
        radiance += shares.sheen * (ring * min(seen.diffuse, vec3f(min(seen.open, surface.occlusion))) + bounce * surface.occlusion);
    }
    if HAS_CLEARCOAT {
        radiance += shares.clearcoat * (lobe_radiance(surface.clearcoat_normal, v, surface.clearcoat_roughness, 0.04) * glossy + mirrored);
    }
    return radiance;
}

fn shade_physical(point: Point, surface: Surface, seen: Visibility) -> vec4f {
    let position = frame.eye + point.offset;
    let albedos = albedos_of(surface, point.to_eye);
    let response = physical_response(surface, point.to_eye, albedos);
    let shares = lobe_shares(surface, response, albedos);
    var radiance = image_light(point, surface, shares, seen) + frame.exposure * surface.emissive * (1.0 - response.coat);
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
        let through = through_glass(point, surface, shares.transmitted, radiance);
        return vec4f(radiance + through.rgb, 1.0 - through.a);
    }
    return vec4f(radiance, 1.0);
}

fn shade(point: Point, surface: Surface, unlit: bool) -> vec4f {
    var color = vec4f((surface.base_color + surface.emissive) * frame.exposure, 1.0);
    if STYLIZED { color = min(color, vec4f(1.0)); }
    if !unlit {
        let seen = visibility_at(point, select(1e-3, 0.0, BLENDED || HAS_TRANSMISSION || !TRIANGLES));
        if STYLIZED { color = shade_stylized(point, surface, seen); } else { color = shade_physical(point, surface, seen); }
    }
    return clamp(color, vec4f(0.0), vec4f(MAX_RADIANCE)) * surface.alpha;
}
