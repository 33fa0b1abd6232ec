//! FBX cameras and lights, each on a child node that turns it to face −Z.

use std::f32::consts::PI;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use lustra_scene::{Code, Lens, LightKind};
use ufbx::{LightDecay, LightType};

use super::vector;
use crate::assembly::{Assembly, lights};
use crate::error::Result;
use crate::session::Place;

pub(super) fn add_camera(camera: &ufbx::Camera, node: usize, assembly: &mut Assembly) -> Result<()> {
    // It looks along +X.
    let [right, up, back] = [DVec3::Z, DVec3::Y, DVec3::NEG_X];
    let name = assembly.scene.nodes[node].name.clone();
    let holder = assembly.add_child(Some(node), &name, DAffine3::from_mat3(DMat3::from_cols(right, up, back)))?;
    let lens = match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => {
            Lens::Perspective { fov_y: camera.field_of_view_deg.y.to_radians() as f32 }
        }
        ufbx::ProjectionMode::Orthographic => {
            Lens::Orthographic { half_height: 0.5 * camera.orthographic_size.y as f32 }
        }
    };
    assembly.add_camera(holder, &name, lens, camera.near_plane);
    Ok(())
}

pub(super) fn add_light(
    light: &ufbx::Light,
    node: usize,
    is_from_blender: bool,
    assembly: &mut Assembly,
) -> Result<()> {
    let kind = match light.type_ {
        _ if !light.cast_light => return Ok(()),
        LightType::Directional => LightKind::Directional,
        LightType::Spot => lights::spot(0.5 * light.inner_angle, 0.5 * light.outer_angle),
        LightType::Area => {
            assembly.session.report(Code::Interpreted, Place::Model, "an area light is drawn as a wide spot light");
            lights::spot(0.0, 90.0)
        }
        LightType::Point | LightType::Volume => LightKind::Point,
    };
    // Blender writes watts, which dim in metres. Elsewhere 1 shows a white surface as white, which takes π lux.
    let metres = assembly.scene.metres_per_unit.unwrap_or(1.0) as f32;
    let (factor, dims) = match kind {
        LightKind::Directional => (if is_from_blender { 1.0 } else { PI }, false),
        _ if is_from_blender => (0.25 / PI / (metres * metres), true),
        _ => (PI, light.decay == LightDecay::Quadratic),
    };
    let turn = DQuat::from_rotation_arc(DVec3::NEG_Z, vector(light.local_direction).normalize_or(DVec3::NEG_Y));
    let name = assembly.scene.nodes[node].name.clone();
    let holder = assembly.add_child(Some(node), &name, DAffine3::from_quat(turn))?;
    assembly.add_light(holder, &name, kind, (vector(light.color) * light.intensity).as_vec3() * factor, dims);
    Ok(())
}
