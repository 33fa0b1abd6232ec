//! Channels, views and comparisons, through the library alone.

use glam::{DMat4, DVec3};

use crate::support::*;

#[test]
fn the_depths_of_every_view_lead_back_to_the_ball_by_its_pose_and_intrinsics() {
    let centre = DVec3::new(3.0, -1.0, 2.0);
    let scene = scene_of([(sphere(centre.as_vec3().into(), 0.5), plastic([0.2, 0.4, 0.6], 0.3))]);
    let (settings, mut renderer) = (Settings::new().size(24, 16), new_renderer(Backend::Cpu));
    let shots = Series::new().views(5).shots(&scene, &settings).unwrap();
    assert_eq!(shots.iter().map(Shot::frame).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
    for viewpoint in shots.iter().map(Shot::viewpoint) {
        let (channels, lens) =
            (renderer.channels(&scene, &viewpoint.apply(&settings)).unwrap(), viewpoint.intrinsics(24, 16));
        let ([fx, fy], [cx, cy], normals) = (lens.focal_length(), lens.principal_point(), channels.normal());
        let seen: Vec<_> = channels.depth().into_iter().enumerate().filter(|(_, depth)| *depth > 0.0).collect();
        assert!(seen.len() > 100);
        for (at, depth) in seen {
            let ray = Vec3::new(((at % 24) as f32 + 0.5 - cx) / fx, (cy - (at / 24) as f32 - 0.5) / fy, -1.0);
            let outward = DMat4::from_cols_array_2d(&viewpoint.pose()).transform_point3((ray * depth).into()) - centre;
            assert!((outward.length() - 0.5).abs() < 0.005, "{outward}");
            assert!(outward.normalize().as_vec3().dot(normals[at].into()) > 0.995);
        }
        let middle = 8 * 24 + 12;
        assert_eq!((channels.base_color()[middle], channels.roughness()[middle]), ([0.2, 0.4, 0.6], 0.3));
        assert_eq!([channels.object_id()[middle], channels.material_id()[middle], channels.object_id()[0]], [1, 1, 0]);
    }
}

#[test]
fn channels_quantities_and_picking_find_the_same_surface() {
    let fence = matte(0.25).with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half());
    let scene = scene_of([(square_at([0.0, 0.0, 0.3], 0.6), fence), (sphere([0.2, 0.0, -0.6], 0.5), matte(0.75))]);
    let (settings, mut renderer) = (Settings::new().size(20, 20).samples(1), new_renderer(Backend::Cpu));
    let ids = renderer.channels(&scene, &settings).unwrap().material_id();
    let colors = renderer.render(&scene, &settings.clone().quantity(Quantity::BaseColor)).unwrap().to_linear();
    assert!([0, 1, 2].iter().all(|id| ids.contains(id)));
    for (at, id) in ids.into_iter().enumerate() {
        let hit = scene.pick(scene.ray(&settings, [(at % 20) as f32 + 0.5, (at / 20) as f32 + 0.5]).unwrap()).unwrap();
        assert_eq!(hit.map(|hit| hit.material()), (id > 0).then(|| scene.materials().nth(id as usize - 1).unwrap().0));
        assert_eq!(colors[at][0], [0.0, 0.25, 0.75][id as usize]);
    }
}

#[test]
fn bitmaps_compare_and_encode_in_memory() {
    let flat = |level: u8| Bitmap::new(8, 4, vec![[level, level, level, 255]; 32]).unwrap();
    assert_eq!(flat(90).compare(&flat(90)).unwrap().max(), 0.0);
    // The paper's formula, worked for lightness alone: 0.95 + 0.05·(100^0.7 / 41.28 − 0.4) / 0.6.
    assert!((flat(0).compare(&flat(255)).unwrap().mean() - 0.967).abs() < 0.002);
    assert!(
        flat(0).compare(&Bitmap::new(4, 8, vec![[0; 4]; 32]).unwrap()).is_err() && Bitmap::new(2, 2, vec![]).is_err()
    );
    let decoded = image::load_from_memory(&flat(90).encode(ImageFormat::WebP).unwrap()).unwrap();
    assert_eq!(decoded.to_rgba8().as_raw(), flat(90).pixels().as_flattened());
}

#[test]
fn a_diagnostic_points_at_its_materials_whatever_their_names() {
    let obj = b"mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\nusemtl gone\nf 1 2 3\n";
    let mtl = b"newmtl a\nKd 1 1 1\nnewmtl b\nmap_Kd absent.png\n";
    let gltf = br#"{"asset": {"version": "2.0"}, "buffers": [{"byteLength": 36, "uri": "b.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "materials": [{}, {"alphaCutoff": -1}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}], "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}"#;
    let about = |bytes: &[u8]| -> Vec<Vec<usize>> {
        let scene = Loader::new().load_bytes("model", bytes, &[("m.mtl", mtl), ("b.bin", &[0; 36])]).unwrap();
        scene
            .diagnostics()
            .iter()
            .filter(|it| it.severity() == Severity::Warning)
            .map(|it| it.materials().to_vec())
            .collect()
    };
    assert_eq!(about(obj), [[2], [1]]);
    assert_eq!(about(gltf), [[1]]);
}

#[test]
fn pictures_in_flight_are_those_drawn_one_at_a_time_in_any_order_and_on_any_thread() {
    let scene = scene_of([(sphere([0.4, 0.0, 0.0], 0.5), plastic([0.8, 0.2, 0.1], 0.5)), (square(), unlit(0.5))]);
    let views: Vec<_> = (0..5)
        .map(|turn| Settings::new().size(24, 20).shadows(false).camera(Camera::new().orbit(15.0 * turn as f32, 10.0)))
        .collect();
    on_each_backend(|rig| {
        let renderer = &mut *rig.renderer;
        let mut submit = |view| {
            (renderer.submit(&scene, view).unwrap(), renderer.submit_channels(&scene, view, &[Aov::Depth]).unwrap())
        };
        let pending: Vec<_> = views.iter().map(&mut submit).collect();
        drop(submit(&views[0]));
        let wait = |(image, channels): (Pending<Image>, Pending<Channels>)| {
            std::thread::spawn(|| (image.wait().unwrap().to_linear(), channels.wait().unwrap().depth())).join().unwrap()
        };
        let landed: Vec<_> = pending.into_iter().rev().map(wait).collect();
        assert_ne!(landed[0], landed[1]);
        for (view, (colors, depths)) in views.iter().rev().zip(landed) {
            assert_eq!(colors, renderer.render(&scene, view).unwrap().to_linear());
            assert_eq!(depths, renderer.channels(&scene, view).unwrap().depth());
        }
    });
}
