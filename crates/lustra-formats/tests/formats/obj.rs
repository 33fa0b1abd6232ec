use glam::{DVec3, Vec3};
use lustra_scene::{Geometry, Topology};

use crate::support::*;

/// Twice the area of each triangle, negative where it faces away from `normal`.
fn areas(geometry: &Geometry, normal: Vec3) -> Vec<f32> {
    let corners: Vec<Vec3> = by_corner(geometry, &geometry.positions).into_iter().map(Vec3::from).collect();
    corners.chunks(3).map(|t| (t[1] - t[0]).cross(t[2] - t[0]).dot(normal)).collect()
}

#[test]
fn concave_and_keyhole_polygons_are_filled_exactly_in_any_plane() {
    let dart: &[[i32; 2]] = &[[0, 0], [2, 1], [4, 0], [2, 3]];
    let u_shape = &[[0, 3], [0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    let frame = &[[0, 0], [4, 0], [4, 4], [0, 4], [0, 0], [1, 1], [1, 3], [3, 3], [3, 1], [1, 1]];
    let planes = [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::X), (Vec3::Z, Vec3::X), (Vec3::new(0.0, 0.6, 0.8), Vec3::X)];
    for (outline, area) in [(dart, 4.0), (u_shape, 7.0), (frame, 12.0)] {
        for (start, (across, up)) in (0..outline.len()).flat_map(|start| planes.map(|plane| (start, plane))) {
            let points = outline.iter().map(|&[x, y]| across * x as f32 + up * y as f32);
            let mut text: String = points.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).collect();
            text += &(0..outline.len())
                .fold("f".to_owned(), |face, at| format!("{face} {}", (start + at) % outline.len() + 1));
            let areas = areas(geometry(&obj(text + "\n")), across.cross(up));
            assert_eq!(areas.len(), outline.len() - 2);
            assert!(areas.iter().all(|&area| area > -1e-5), "{areas:?}");
            assert_close(areas.iter().sum::<f32>() / 2.0, area);
        }
    }
}

#[test]
fn regular_polygons_of_any_size_have_their_area() {
    for count in 3..140 {
        let step = std::f32::consts::TAU / count as f32;
        let text: String =
            (0..count).map(|at| (step * at as f32).sin_cos()).map(|(y, x)| format!("v {x} {y} 0\n")).collect();
        let areas = areas(geometry(&obj((1..=count).fold(text + "f", |face, at| format!("{face} {at}")))), Vec3::Z);
        assert!(areas.len() == count - 2 && areas.iter().all(|&area| area > 0.0), "{count}");
        assert_close(areas.iter().sum(), count as f32 * step.sin());
    }
}

#[test]
fn indices_may_be_negative_or_come_before_their_vertices() {
    let due = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for text in [format!("{TRIANGLE}f -3 -2 -1\nv 9 9 9\n"), format!("f 1 2 3\n{TRIANGLE}")] {
        let loaded = obj(text);
        assert_eq!(by_corner(geometry(&loaded), &geometry(&loaded).positions), due);
    }
}

#[test]
fn an_index_out_of_range_is_an_error_with_its_line() {
    for (face, mention) in [
        ("1 2 44", "44"),
        ("1 2 -4", "-4"),
        ("0 1 2", "start at 1"),
        ("1/1 2/1 3/7", "index 7"),
        ("1 2 99999999999", "99999999999"),
    ] {
        let load = || try_load("a.obj", format!("{TRIANGLE}f {face}\n"), &[]);
        assert_fails(load(), "index-out-of-range", mention);
        assert_fails(load(), "index-out-of-range", "a.obj:5: ");
    }
}

#[test]
fn a_file_cut_within_a_statement_is_called_truncated() {
    for end in ["f 1 2", "f 1/1 2/1 3", "f 1/1 2/1 3/", "v 1 2", "v 1 2 -"] {
        assert_fails(try_load("a.obj", format!("{TRIANGLE}f 1 2 3\n{end}"), &[]), "truncated", "a.obj:6");
    }
    assert_fails(try_load("a.obj", TRIANGLE, &[]), "no-geometry", "truncated");
    assert_fails(try_load("a.obj", "", &[]), "truncated", "empty");
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_fails(
        try_load("a.obj", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", &[]),
        "lfs-pointer",
        "LFS",
    );
    assert_fails(try_load("a.glb", "<!DOCTYPE html>", &[]), "unknown-format", "HTML");
    assert_fails(try_load("a.obj", b"\x64\x86\x03\x00\x00\x01\x02A", &[]), "unknown-format", "binary");
}

#[test]
fn lines_and_points_are_kept() {
    let loaded = obj(format!("{TRIANGLE}l 1 2 3\np 3 1\n"));
    let [lines, points] = [0, 1].map(|at| &loaded.scene.meshes[0].primitives[at].geometry);
    assert_eq!((lines.topology, &lines.indices[..]), (Topology::Lines, &[0, 1, 1, 2][..]));
    assert_eq!((points.topology, &points.positions[..]), (Topology::Points, &[[0.0, 1.0, 0.0], [0.0; 3]][..]));
    assert_eq!(geometry(&obj("v 0 0 0\nv 1 1 1\n")).indices, [0, 1]);
}

/// The normal at the ridge of a roof whose two sides lean by `degrees` each, on its first side.
fn ridge_normal(degrees: f32, [first, second]: [&str; 2], is_seam: bool) -> Vec3 {
    let (drop, reach) = degrees.to_radians().sin_cos();
    let ridge = if is_seam { "6 5" } else { "2 1" };
    let text = format!(
        "v 0 0 0\nv 0 1 0\nv -{reach} 0 -{drop}\nv {reach} 0 -{drop}\nv 0 0 0\nv 0 1 0\n{first}\nf 1 2 3\n{second}\nf {ridge} 4\n"
    );
    let loaded = obj(text);
    by_corner(geometry(&loaded), &geometry(&loaded).normals)[0].into()
}

#[test]
fn normals_follow_smoothing_groups_and_else_the_crease_angle() {
    let flat = |degrees: f32| Vec3::new(-degrees.to_radians().sin(), 0.0, degrees.to_radians().cos());
    assert_near(ridge_normal(29.0, ["", ""], false), Vec3::Z);
    assert_near(ridge_normal(29.0, ["usemtl a", "usemtl b"], true), Vec3::Z);
    assert_near(ridge_normal(31.0, ["", ""], false), flat(31.0));
    assert_near(ridge_normal(50.0, ["s 3", "usemtl b"], false), Vec3::Z);
    assert_near(ridge_normal(10.0, ["s 1", "s 2"], false), flat(10.0));
    assert_near(ridge_normal(10.0, ["s off", ""], false), flat(10.0));
    assert_near(ridge_normal(10.0, ["s 0", ""], false), flat(10.0));
}

#[test]
fn a_smooth_corner_is_weighted_by_angle_not_by_triangle_count() {
    let loaded = obj(
        "v 1 1 1\nv 0 1 1\nv 0 0 1\nv 1 0 1\nv 1 0 0\nv 1 1 0\nv 0 1 0\ns 1\nf 1 2 3\nf 1 3 4\nf 1 4 5 6\nf 1 6 7 2\n",
    );
    assert_near(by_corner(geometry(&loaded), &geometry(&loaded).normals)[0], Vec3::ONE.normalize());
}

#[test]
fn a_bad_normal_keeps_its_index_and_becomes_the_face_normal() {
    for bad in ["nan nan nan", "0 0 0", "0 1 -1.#IND00", "1 inf 0"] {
        let loaded = obj(format!("{TRIANGLE}vn {bad}\nvn 3 0 4\nf 1//1 2//2 3\n"));
        assert_eq!(
            by_corner(geometry(&loaded), &geometry(&loaded).normals),
            [[0.0, 0.0, 1.0], [0.6, 0.0, 0.8], [0.0, 0.0, 1.0]]
        );
        assert_eq!(warnings(&loaded), ["bad-normal"]);
    }
}

#[test]
fn a_bad_position_takes_only_its_own_faces_with_it() {
    let loaded = obj(format!("v 1 nan 0\n{TRIANGLE}f 1 2 3\nf 2 3 4\n"));
    assert_eq!(areas(geometry(&loaded), Vec3::Z), [1.0]);
    assert_warns(&loaded, "bad-vertex", "model.obj:1:");
}

#[test]
fn vertex_colours_are_srgb_in_every_notation() {
    let texts = [
        "v 0 0 0 0.2 1 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "v 0 0 0 51 255 0\nv 1 0 0\nv 0 1 0 255 255 255\nf 1 2 3\n",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\n#MRGB 0033ff00ffffffff\n#MRGB ffffffff\nf 1 2 3\n",
    ];
    for text in texts {
        let colors = geometry(&obj(text)).colors.clone();
        assert_near(Vec3::from_slice(&colors[0]), [(0.255f32 / 1.055).powf(2.4), 1.0, 0.0]);
        assert_near(Vec3::from_slice(&colors[1]), Vec3::ONE);
    }
    assert!(geometry(&obj("v 0 0 0 2\nv 1 0 0 2\nv 0 1 0 2\nf 1 2 3\n")).colors.is_empty());
}

#[test]
fn map_grid_coordinates_keep_their_millimetres() {
    let loaded = obj("v 431207.001 5712844.002 12\nv 431208.003 5712844 12\nv 431207 5712845.004 12\nf 1 2 3\n");
    let stage = stage_at(&loaded, None);
    let first = stage.batches[0].instances[0].world_from_mesh.transform_point3(geometry(&loaded).positions[0].into());
    assert!((stage.origin + first.as_dvec3()).abs_diff_eq(DVec3::new(431_207.001, 5_712_844.002, 12.0), 1e-6));
}

#[test]
fn decimal_commas_are_read_with_one_folded_warning() {
    let loaded = obj("v 0,5 0 0\nv 1 -0,25 0\nv 0, 1, 0\nf 1 2 3\n");
    assert_eq!(geometry(&loaded).positions, [[0.5, 0.0, 0.0], [1.0, -0.25, 0.0], [0.0, 1.0, 0.0]]);
    assert_eq!(
        loaded.diagnostics.iter().map(|entry| (entry.code(), entry.count())).collect::<Vec<_>>(),
        [("decimal-comma", 2)]
    );
}

#[test]
fn a_material_lasts_across_objects_and_an_undefined_one_is_named() {
    let text = format!(
        "mtllib a.mtl b c.mtl\n{TRIANGLE}f 1 2 3\nusemtl red\no next\ng part\nf 1 2 3\nusemtl blue\nf 1 2 3\nusemtl gone\nf 1 2 3\n"
    );
    let loaded =
        try_load("m.obj", text, &[("a.mtl", b"newmtl red\nKd 1 0 0"), ("b c.mtl", b"newmtl blue\nKd 0 0 1")]).unwrap();
    let seen: Vec<_> =
        loaded.scene.materials.iter().map(|m| (m.name.as_str(), m.factors.base_color, m.double_sided)).collect();
    assert_eq!(
        seen,
        [("default", Vec3::ONE, true), ("red", Vec3::X, true), ("blue", Vec3::Z, true), ("gone", Vec3::ONE, true)]
    );
    assert_eq!(warnings(&loaded), ["undefined-material"]);
    assert_warns(&loaded, "undefined-material", "m.obj:13: material \"gone\"");
}

#[test]
fn names_stay_distinct_in_a_legacy_code_page_and_with_a_number_sign() {
    let names: [&[u8]; 5] = [b"T\xFCr", b"T\xF6r", b"Material #25", b"Material #26", b"paint\\red"];
    let (mut model, mut library) = (format!("mtllib m.mtl\n# C:\\models\\\n{TRIANGLE}").into_bytes(), Vec::new());
    for (at, name) in names.iter().enumerate() {
        model.extend([b"usemtl ", *name, b" # a comment\nf 1 2 3\n"].concat());
        library.extend([b"newmtl ", *name, format!("\nPm 0.{at}\n").as_bytes()].concat());
    }
    let loaded = try_load("m.obj", model, &[("m.mtl", &library)]).unwrap();
    assert_eq!(
        loaded.scene.materials.iter().map(|m| m.factors.metallic).collect::<Vec<_>>(),
        [0.0, 0.1, 0.2, 0.3, 0.4]
    );
    assert_eq!(loaded.scene.materials[0].name, "Tür");
}

#[test]
fn what_is_not_drawn_is_reported_without_escape_sequences() {
    let loaded = obj(format!("{TRIANGLE}f 1 2 3\ncurv 0 1 1 2\nf 1 2\nwobble 3\nusemtl a\x1b[31m\u{202e}b\nf 1 2 3\n"));
    assert_eq!(warnings(&loaded), ["unsupported-geometry", "bad-face", "unknown-statement", "undefined-material"]);
    assert_warns(&loaded, "undefined-material", r"a\u{1b}[31m\u{202e}b");
}

#[test]
fn a_file_of_many_blocks_keeps_its_indices_and_line_numbers() {
    const FACES: usize = 120_000;
    for end in ["\n", "\r\n", "\r"] {
        let face =
            |at: usize| format!("v {at} 0 0{end}v {at} \\{end} 1 0{end}v {at} 0 1{end}{end}f -3 -2 \\{end}-1{end}");
        let text = (0..FACES).map(face).collect::<String>() + "wobble" + end;
        assert!(text.len() > 5 << 20);
        let loaded = obj(text);
        let corners = by_corner(geometry(&loaded), &geometry(&loaded).positions);
        assert_eq!(corners.len(), 3 * FACES);
        assert!(
            corners
                .chunks(3)
                .zip(0..)
                .all(|(t, at)| t == [[at as f32, 0.0, 0.0], [at as f32, 1.0, 0.0], [at as f32, 0.0, 1.0]])
        );
        assert_eq!(loaded.diagnostics[0].line(), Some(7 * FACES as u64 + 1));
    }
}
