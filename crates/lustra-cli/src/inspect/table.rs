//! The report as text for people.

use std::path::Path;

use lustra::{Diagnostic, MtlDialect, Named, Report, Severity};

use crate::say::printable;

/// A longer cell pushes the rest of its own row along, rather than widening its column for every row.
const MAX_COLUMN: usize = 64;
/// Of a written value. The JSON has more.
const MAX_VALUE: usize = 40;
const MAX_PARTS: usize = 200;

pub fn report(model: &Path, report: &Report, diagnostics: &[&Diagnostic]) -> String {
    let mut text = printable(model.display()) + "\n" + &columns(summary(report));
    let mut section = |title: String, body: String| {
        if !body.is_empty() {
            text += &format!("\n{}\n{body}", printable(title));
        }
    };
    let parts = report.parts().iter().enumerate().take(MAX_PARTS);
    let mut rows = columns(parts.map(|(number, it)| {
        [label(number, it.name()), format!("{} triangles", it.triangles()), it.materials().join(", ")]
    }));
    rows.extend(
        report
            .parts()
            .len()
            .checked_sub(MAX_PARTS + 1)
            .map(|more| format!("  and {} more, which --json lists\n", more + 1)),
    );
    section("Parts".into(), rows);
    for (number, material) in report.materials().iter().enumerate() {
        let rows = material
            .properties()
            .iter()
            .map(|it| [it.name().into(), clipped(it.value()), it.outcome().name().into(), it.became().into()]);
        let body = if material.properties().is_empty() {
            "  every property has its default\n".to_owned()
        } else {
            columns(rows)
        };
        section(format!("Material {}", label(number, material.name())), body);
    }
    let textures = report.textures().iter();
    section(
        "Textures".into(),
        columns(textures.map(|it| {
            [
                it.name().into(),
                format!("{} × {}", it.width(), it.height()),
                it.format().into(),
                format!("{} bytes", it.bytes()),
            ]
        })),
    );
    let lens = |fov: Option<f32>| fov.map_or("orthographic".to_owned(), |fov| format!("perspective, {fov:.1}°"));
    let cameras = report.cameras().iter().enumerate();
    section("Cameras".into(), columns(cameras.map(|(number, it)| [label(number, it.name()), lens(it.fov_degrees())])));
    let animations = report.animations().iter().enumerate();
    section(
        "Animations".into(),
        columns(animations.map(|(number, it)| [label(number, it.name()), format!("{:.2} s", it.seconds())])),
    );
    let names = |names: &[String]| columns(names.iter().enumerate().map(|(number, name)| [label(number, name)]));
    // One scene is no choice.
    if report.scenes().len() > 1 {
        section("Scenes".into(), names(report.scenes()));
    }
    section("Variants".into(), names(report.variants()));
    section("Variant sets".into(), columns(report.variant_sets().map(|(set, names)| [set.into(), names.join(", ")])));
    section("Diagnostics".into(), diagnostics.iter().map(|it| diagnostic(it)).collect());
    text
}

fn summary(report: &Report) -> Vec<[String; 2]> {
    let count = |count: u64| (count > 0).then(|| count.to_string());
    let size =
        |[min, max]: [[f64; 3]; 2]| rounded(std::array::from_fn(|axis| max[axis] - min[axis]), [min, max]).join(" × ");
    let corners = |bounds: [[f64; 3]; 2]| bounds.map(|corner| rounded(corner, bounds).join(",")).join(" to ");
    let dialect = |dialect| match (dialect, report.generator()) {
        (MtlDialect::Classic, None) => {
            "classic (no exporter is named; for Blender, pass --mtl-dialect principled)".into()
        }
        _ => dialect.name().to_owned(),
    };
    let rows = [
        ("format", report.format().map(str::to_owned)),
        ("written by", report.generator().map(str::to_owned)),
        ("MTL dialect", report.mtl_dialect().map(dialect)),
        ("up", Some(report.up().name().to_owned())),
        (
            "unit",
            Some(report.metres_per_unit().map_or("not stated".to_owned(), |metres| format!("{} m", metres as f32))),
        ),
        ("triangles", Some(report.triangles().to_string())),
        ("lines", count(report.lines())),
        ("points", count(report.points())),
        ("vertices", count(report.vertices())),
        ("lights", count(report.lights())),
        ("size", report.bounds().map(size)),
        ("bounds", report.bounds().map(corners)),
    ];
    rows.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).collect()
}

/// With four digits of the model's size, however far from the origin it lies.
fn rounded(point: [f64; 3], [min, max]: [[f64; 3]; 2]) -> [String; 3] {
    let size = (0..3).map(|axis| max[axis] - min[axis]).fold(0.0, f64::max);
    let decimals = if size > 0.0 { (3.0 - size.log10().floor()).max(0.0) as usize } else { 3 };
    // Parsing drops the zeros at the end, and adding 0 the sign of −0.
    point.map(|number| (format!("{number:.decimals$}").parse().unwrap_or(number) + 0.0).to_string())
}

/// Keeps both ends, since a map statement has its options at one and its file name at the other.
fn clipped(value: &str) -> String {
    let characters: Vec<char> = value.chars().collect();
    if characters.len() <= MAX_VALUE {
        return value.to_owned();
    }
    let (start, end) = (&characters[..MAX_VALUE / 2 - 1], &characters[characters.len() - MAX_VALUE / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

fn label(number: usize, name: &str) -> String {
    if name.is_empty() { number.to_string() } else { format!("{number} \"{name}\"") }
}

fn diagnostic(it: &Diagnostic) -> String {
    // A note asks for nothing to be done.
    let advice = if it.severity() > Severity::Note { format!("    {}\n", it.hint()) } else { String::new() };
    format!("  {}: {it} [{}]\n{advice}", it.severity(), it.code())
}

fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> =
        rows.into_iter().map(|row| row.map(|cell| printable(cell.replace('\t', " ")))).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).filter(|&width| width <= MAX_COLUMN).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line =
        |row: &[String; N]| row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect::<String>();
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}
