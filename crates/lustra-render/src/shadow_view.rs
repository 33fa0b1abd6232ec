//! The views from which depth maps are drawn. All sizes follow the scene's, so shadows are alike at any scale.

use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec3, Vec4};
use lustra_scene::{Bounds, LightKind, PlacedLight};

use crate::View;

/// Texels at each edge of a map that lie outside what it is for, so that filters stay inside it.
const MARGIN_TEXELS: f32 = 4.0;
/// The most maps that one directional light gets.
const MAX_CASCADES: usize = 4;
/// A nearer cascade is worth having when it is this much smaller than the next.
const CASCADE_RATIO: f32 = 4.0;
/// A box is slender when its longest side is this many times its next, and a map is then stretched across it.
const SLENDER: f32 = 4.0;
/// A cone wider than this (in radians from the axis) is drawn as a cube.
const WIDEST_SINGLE_MAP: f32 = 1.05;

/// One square depth map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowView {
    /// Depth runs from 0 to 1, away from the light.
    pub clip_from_world: Mat4,
    /// The width of a texel in world units, at clip w = 1.
    pub texel: f32,
    /// Its height, which is less in the map of something long and thin.
    pub fine_texel: f32,
    /// Whether the rays are parallel.
    pub parallel: bool,
}

fn look(eye: Vec3, direction: Vec3) -> Mat4 {
    look_to_mat4(eye, direction, direction.any_orthonormal_vector())
}

impl ShadowView {
    /// Parallel light that travels along `direction`, for receivers in `focus` and casters anywhere in `scene`.
    pub fn parallel(direction: Vec3, focus: Bounds, scene: Bounds, size: u32) -> Self {
        let (sides, longest) = (focus.size(), focus.size().max_position());
        let is_slender = sides[longest] > SLENDER * (sides * (1.0 - Vec3::AXES[longest])).max_element();
        let up = direction.cross(Vec3::AXES[longest]).try_normalize().filter(|_| is_slender);
        let light_from_world =
            up.map_or(look(focus.center(), direction), |up| look_to_mat4(focus.center(), direction, up));
        let in_light =
            |bounds: Bounds| Bounds::around(bounds.corners().map(|corner| light_from_world.transform_point3(corner)));
        let (across, along) = (in_light(focus), in_light(scene));
        let reach = scene.size().max_element().max(1e-30);
        let width = across.size().truncate().max_element().max(1e-6 * reach);
        let texel = width / (size as f32 - 2.0 * MARGIN_TEXELS);
        let fine_texel = if up.is_some() { texel * (across.size().y / width).max(1e-3) } else { texel };
        let depth = along.size().z + 0.02 * reach;
        let [wide, high] = [texel, fine_texel].map(|side| 2.0 / (side * size as f32));
        let shift = Vec4::new(0.0, 0.0, (along.max.z + 0.01 * reach) / depth, 1.0);
        let projection = Mat4::from_cols(Vec4::X * wide, Vec4::Y * high, Vec4::NEG_Z / depth, shift);
        Self { clip_from_world: projection * light_from_world, texel, fine_texel, parallel: true }
    }

    fn spreading(light: &PlacedLight, direction: Vec3, half_angle: f32, scene: Bounds, size: u32) -> Self {
        let distance_to = |point: Vec3| light.position.as_dvec3().distance(point.as_dvec3()) as f32;
        let far = 1.01 * scene.corners().map(distance_to).into_iter().fold(1e-30, f32::max).min(light.light.range);
        let gap = distance_to(light.position.clamp(scene.min, scene.max));
        let near = (0.4 * gap).clamp(far / 2000.0, 0.5 * far);
        let tangent = half_angle.tan() * size as f32 / (size as f32 - 2.0 * MARGIN_TEXELS);
        let z = far / (far - near);
        let projection = Mat4::from_cols(
            Vec4::X / tangent,
            Vec4::Y / tangent,
            Vec4::new(0.0, 0.0, -z, -1.0),
            Vec4::NEG_Z * near * z,
        );
        Self {
            clip_from_world: projection * look(light.position, direction),
            texel: 2.0 * tangent / size as f32,
            fine_texel: 2.0 * tangent / size as f32,
            parallel: false,
        }
    }
}

/// The part of `scene` that parallel maps should cover: all of it, unless the camera sees only a small part.
/// Keeping to the whole lets maps outlive a move of the camera.
pub fn focus(view: &View, scene: Bounds) -> Bounds {
    let visible = view.visible_part(scene, view.far);
    if visible.is_empty() || visible.size().max_element() > 0.5 * scene.size().max_element() { scene } else { visible }
}

/// Ever larger boxes around what the camera sees, the last being [`focus`]. There are several only when the
/// camera is close to a scene that reaches far.
pub fn cascades(view: &View, scene: Bounds) -> Vec<Bounds> {
    let mut boxes = vec![focus(view, scene)];
    let mut depth = view.far / CASCADE_RATIO;
    while boxes.len() < MAX_CASCADES && depth > view.near {
        let part = view.visible_part(scene, depth);
        if !part.is_empty() && 2.0 * part.size().max_element() < boxes[0].size().max_element() {
            boxes.insert(0, part);
        }
        depth /= CASCADE_RATIO;
    }
    boxes
}

/// The maps of one light. A point is looked up in the first that holds it.
pub fn light_views(light: &PlacedLight, cascades: &[Bounds], scene: Bounds, size: u32) -> Vec<ShadowView> {
    let spreading = |direction, half_angle| ShadowView::spreading(light, direction, half_angle, scene, size);
    let (to_scene, radius) = ((scene.center() - light.position).as_dvec3(), 0.5 * scene.size().as_dvec3().length());
    let scene_angle = (radius / to_scene.length()).min(1.0).asin() as f32;
    match light.light.kind {
        LightKind::Directional => {
            cascades.iter().map(|&focus| ShadowView::parallel(light.direction, focus, scene, size)).collect()
        }
        LightKind::Spot { outer, .. } if outer < scene_angle.min(WIDEST_SINGLE_MAP) => {
            vec![spreading(light.direction, outer.max(1e-3))]
        }
        _ if scene_angle < WIDEST_SINGLE_MAP => vec![spreading(to_scene.normalize().as_vec3(), scene_angle.max(1e-6))],
        _ => Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(|axis| spreading(axis, std::f32::consts::FRAC_PI_4))
            .collect(),
    }
}
