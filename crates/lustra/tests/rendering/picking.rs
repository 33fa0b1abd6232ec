//! Rays, and what they meet.

use glam::DVec3;

use crate::support::*;

fn name_under(scene: &Scene, x: f64) -> Option<String> {
    let hit = scene.pick(Ray::new([x, 0.1, 5.0], [0.0, 0.0, -2.0]).unwrap()).unwrap()?;
    scene.material(hit.material()).map(|material| material.name().to_owned())
}

#[test]
fn a_ray_follows_the_camera_and_lands_where_geometry_says() {
    let scene = scene_of([(square_at([0.0; 3], 9.0), matte(1.0))]);
    let camera = Camera::new().eye([0.0, 0.0, 4.0]).target([0.0; 3]).fov(90.0);
    // Half the picture's height is 4 at the target, in perspective and in parallel alike.
    for (orthographic, origin) in [(false, [0.0, 0.0, 4.0]), (true, [4.0, 2.0, 4.0])] {
        let settings = Settings::new().size(200, 100).camera(camera.clone().orthographic(orthographic));
        let ray = scene.ray(&settings, [150.0, 25.0]).unwrap();
        assert!(DVec3::from(ray.origin()).abs_diff_eq(origin.into(), 1e-5), "{ray:?}");
        let hit = scene.pick(ray).unwrap().unwrap();
        assert!(DVec3::from(hit.position()).abs_diff_eq(DVec3::new(4.0, 2.0, 0.0), 1e-5), "{hit:?}");
    }
    assert!(Ray::new([0.0; 3], [0.0; 3]).is_err());
}

#[test]
fn picking_passes_through_holes_and_culled_backs() {
    let fence = Material::new("fence").with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half());
    let away = placed_square(Mat4::from_translation(Vec3::Z) * Mat4::from_rotation_y(std::f32::consts::PI));
    let mut scene = scene_of([(square(), fence), (away, Material::new("away"))]);
    // A mirrored placement keeps its front.
    let mirrored = Node::new().transform(Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)).to_cols_array_2d());
    add(&mut scene, square_at([0.0, 0.0, -1.0], 1.0), Material::new("wall"), mirrored);
    assert_eq!(name_under(&scene, -0.5).as_deref(), Some("fence"));
    assert_eq!(name_under(&scene, 0.5).as_deref(), Some("wall"));
    assert_eq!(name_under(&scene, 1.5), None);

    let (id, away) = scene.find_material("away").unwrap();
    let away = away.with_double_sided(true);
    scene.set_material(id, away.clone()).unwrap();
    assert_eq!(name_under(&scene, 0.5).as_deref(), Some("away"));
    // Solid glass is drawn from outside alone.
    scene.set_material(id, away.set(Property::Transmission, 1.0).set(Property::Thickness, 1.0)).unwrap();
    assert_eq!(name_under(&scene, 0.5).as_deref(), Some("wall"));
}
