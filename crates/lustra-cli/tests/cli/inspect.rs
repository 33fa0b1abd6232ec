use std::process::Command;

use serde_json::{Value, json};

use crate::support::lines;

const HOSTILE_NAME: &str = "a\u{1b}[2J\u{9b}\u{7f}\u{202e}b";

/// The exit status, stdout and stderr of `lustra inspect` in a folder of small models.
fn inspect(arguments: &[&str]) -> (i32, String, String) {
    let pentagon = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 3 0\nv 0 1 0\n";
    let files = [
        ("clean.obj", format!("{pentagon}f 1 2 3 4 5\nl 1 2 3\n")),
        ("mossy.obj", format!("mtllib mossy.mtl\n{pentagon}usemtl {HOSTILE_NAME}\nf 1 2 3\n")),
        ("mossy.mtl", format!("newmtl {HOSTILE_NAME}\nKa 1\nNs 30\nmap_Kd moss.png\n")),
        ("broken.obj", format!("{pentagon}f 1 2 9\n")),
    ];
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let output = Command::new(env!("CARGO_BIN_EXE_lustra"))
        .arg("inspect")
        .args(arguments)
        .current_dir(&folder)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn json_has_a_line_for_each_model_even_one_that_fails() {
    let (status, stdout, stderr) = inspect(&["clean.obj", "broken.obj", "mossy.obj", "--json"]);
    let [clean, broken, mossy] = &lines(&stdout)[..] else { panic!("{stdout}") };
    assert!(status == 1 && stderr.starts_with("error: broken.obj:6: ") && stderr.lines().count() == 1, "{stderr}");
    assert_eq!(
        json!([clean["schema"], clean["triangles"], clean["lines"], clean["diagnostics"]]),
        json!([1, 3, 2, []])
    );
    assert_eq!(clean["bounds"], json!({"min": [0.0, 0.0, 0.0], "max": [2.0, 3.0, 0.0]}));
    assert_eq!(json!([broken["loaded"], broken["diagnostics"][0]["code"]]), json!([false, "index-out-of-range"]));
    let due = json!({"name": "Ns", "value": "30", "became": "roughness = 0.5", "outcome": "approximated"});
    assert_eq!(mossy["materials"][0]["properties"][1], due);
    let warning = &mossy["diagnostics"][0];
    assert_eq!(
        json!([warning["severity"], warning["file"], warning["line"], warning["count"]]),
        json!(["warning", "mossy.mtl", 4, 1])
    );
}

#[test]
fn the_table_gives_each_property_and_says_what_to_do() {
    let (status, stdout, stderr) = inspect(&["mossy.obj"]);
    assert_eq!((status, stderr.as_str()), (0, ""));
    let rows: Vec<String> = stdout.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let warning = "warning: mossy.mtl:4: texture \"moss.png\" is not found [missing-texture]";
    for due in ["triangles 1", "size 2 × 1 × 0", "Ns 30 approximated roughness = 0.5", warning] {
        assert!(rows.iter().any(|row| row == due), "{due:?} is not in {stdout}");
    }
    assert!(stdout.contains("correct its path"));
}

#[test]
fn strict_fails_on_warnings_that_are_not_allowed_and_never_on_notes() {
    assert_eq!(inspect(&["clean.obj", "--strict"]).0, 0);
    assert_eq!(inspect(&["clean.obj", "mossy.obj", "--strict"]).0, 1);
    let (status, stdout, _) = inspect(&["mossy.obj", "--strict", "--allow", "missing-texture"]);
    assert!(status == 0 && stdout.contains("note: ") && !stdout.contains("warning: "), "{stdout}");
    assert_eq!(inspect(&["mossy.obj", "--allow", "mising-texture"]).0, 2);
}

#[test]
fn names_stay_text() {
    let [table, json] = [&["mossy.obj"][..], &["mossy.obj", "--json"]].map(|arguments| inspect(arguments).1);
    assert!(!(table + &json).contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}']));
    assert_eq!(lines(&json)[0]["materials"][0]["name"], HOSTILE_NAME);
}

#[test]
fn every_json_field_is_documented() {
    fn check(value: &Value, page: &str) {
        for (key, member) in value.as_object().into_iter().flatten() {
            assert!(page.contains(&format!("`{key}`")), "{key}");
            check(member, page);
        }
        value.as_array().into_iter().flatten().for_each(|item| check(item, page));
    }
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../lustra-formats/tests/fixtures/everything.gltf");
    let reports = lines(&inspect(&[fixture, "--json"]).1);
    assert_eq!(reports[0]["animations"], json!([{"name": "all", "seconds": 1.0}]));
    check(&reports[0], include_str!("../../../../docs/diagnostics.md"));
}
