use std::f32::consts::PI;

use crate::support::*;

fn placed(x: f32, y: f32, flip: f32) -> Instance {
    Instance::new(
        (Mat4::from_translation(Vec3::new(x, y, 0.0)) * Mat4::from_scale(Vec3::new(0.4 * flip, 0.4, 0.4)))
            .to_cols_array_2d(),
    )
}

#[test]
fn every_combination_of_instance_and_material_draws() {
    let (color, data) = (Vec3::new(0.5, 0.25, 1.0), Vec3::new(0.0, 0.5, 0.25));
    let extras = [
        (-0.5, 0.5, Vec3::ONE, Vec3::ZERO),
        (0.5, 0.5, color, Vec3::ZERO),
        (-0.5, -0.5, Vec3::ONE, data),
        (0.5, -0.5, color, data),
    ];
    everywhere(|rig| {
        for combination in 0..8 {
            let [lit, masked, mirrored] = [1, 2, 4].map(|bit| combination & bit != 0);
            // Mirrored and plain instances share one node.
            let flip = |x: f32| if mirrored && x > 0.0 { -1.0 } else { 1.0 };
            let instances = extras.map(|(x, y, color, data)| {
                placed(x, y, flip(x)).color(color.extend(1.0).into()).data(data.extend(9.0).into())
            });
            let mode = if masked { AlphaMode::Mask } else { AlphaMode::Opaque };
            let mut scene = Scene::new();
            add(
                &mut scene,
                square(),
                matte(0.8).with_unlit(!lit).with_alpha_mode(mode).with_texture(Slot::Alpha, left_half()),
                Node::new().instances(instances.into()),
            );
            let picture = rig.draw(&scene, &sunlit(Vec3::Z));
            for (x, y, color, data) in extras {
                assert_near(picture.rgb(x - 0.2 * flip(x), y), 0.8 * color / if lit { PI } else { 1.0 } + data, 0.008);
                assert_eq!(picture.at(x + 0.2 * flip(x), y).w, f32::from(!masked));
            }
        }
    });
}

#[test]
fn repeated_meshes_are_one_draw_call_a_pass_and_those_out_of_view_are_culled() {
    let mut scene = Scene::new();
    let material = scene.add_material(unlit(1.0));
    let mesh = scene.add_mesh(square_at([0.0; 3], 0.04), material).unwrap();
    (0..100).for_each(|i| _ = scene.add_node(Node::new().mesh(mesh).at([i as f32 * 0.1 - 0.95, 0.0, 0.0])).unwrap());
    on_gpu_pipelines(|rig| {
        let picture = rig.draw(&scene, &dark().size(100, 100));
        assert!((picture.mean().w - 20.0 * 0.08 * 0.08 / 4.0).abs() < 0.001);
        let statistics = rig.renderer.statistics();
        let calls = if rig.pipeline == Pipeline::Visibility { 0 } else { 2 };
        assert_eq!(
            (statistics.draw_calls(), statistics.instances_drawn(), statistics.instances_culled()),
            (calls, 20, 80)
        );
    });
}

#[test]
fn culling_from_the_front_of_a_list_keeps_each_instance_in_its_place() {
    let mut scene = Scene::new();
    let instances = (0..10).map(|i| placed(i as f32 * 3.0 - 21.0, 0.0, 1.0).color([i as f32 / 10.0, 0.0, 0.0, 1.0]));
    add(&mut scene, square(), unlit(1.0), Node::new().instances(instances.collect()));
    everywhere(|rig| assert_near(rig.draw(&scene, &dark()).rgb(0.0, 0.0), Vec3::X * 0.7, 0.005));
}

#[test]
fn edits_to_a_scene_show_in_the_next_picture() {
    once(|rig| {
        let mut scene = Scene::new();
        let parent = scene.add_node(Node::new().name("parent")).unwrap();
        let child =
            add(&mut scene, square_at([0.0; 3], 0.2), unlit(1.0), Node::new().parent(parent).at([0.0, 0.5, 0.0]));
        let mut covered =
            |scene: &Scene| [(0.0, 0.5), (0.5, 0.5), (0.5, -0.5)].map(|(x, y)| rig.draw(scene, &dark()).at(x, y).w);
        assert_eq!(covered(&scene), [1.0, 0.0, 0.0]);
        scene
            .set_transform(scene.find_node("parent").unwrap(), Mat4::from_translation(Vec3::X * 0.5).to_cols_array_2d())
            .unwrap();
        assert_eq!(covered(&scene), [0.0, 1.0, 0.0]);
        scene.set_instances(child, &[Instance::at([0.0; 3]), Instance::at([0.0, -1.0, 0.0])]).unwrap();
        assert_eq!((covered(&scene), scene.report().unwrap().triangles()), ([0.0, 1.0, 1.0], 4));
        scene.set_visible(parent, false).unwrap();
        assert_eq!((covered(&scene), scene.bounds().unwrap()), ([0.0; 3], None));
    });
}

#[test]
fn bad_values_are_errors() {
    let mut scene = Scene::new();
    let foreign = scene_of([(square(), unlit(1.0))]).materials().next().unwrap().0;
    let errors = [
        Mesh::triangles(vec![[0.0; 3]], vec![0, 0, 1]).err(),
        Mesh::triangles(vec![[f32::NAN; 3]], vec![]).err(),
        square().normals(vec![]).err(),
        Texture::new(2, 2, vec![]).err(),
        Material::default().with(Property::Ior, 0.5).err(),
        Material::default().with(Property::Roughness, f32::NAN).err(),
        scene.add_mesh(square(), foreign).err(),
        scene.add_node(Node::new().transform([[f32::INFINITY; 4]; 4])).err(),
        scene.add_node(Node::new().light(Light::point(-1.0))).err(),
        scene.select_variant(Some("red")).err(),
    ];
    assert_eq!(errors.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::InvalidArgument); 10]);
}
