//! The report as JSON Lines. Every field is documented in docs/diagnostics.md, and stays for good.

use std::path::Path;

use lustra_scene::{Code, Escaped};
use serde_json::{Value, json};

use crate::{Diagnostic, Error, Named, Policy, Report};

pub const SCHEMA: u32 = 1;

impl Report {
    /// The line that `lustra inspect --json` prints of `model`, without the diagnostics that `policy` allows.
    pub fn to_json(&self, model: &Path, policy: &Policy) -> String {
        report(model, self, &self.diagnostics().iter().filter(|it| !policy.allows(it)).collect::<Vec<_>>())
    }
}

impl Error {
    /// The line that `lustra inspect --json` prints of a `model` that cannot be loaded.
    pub fn to_json(&self, model: &Path) -> String {
        failure(model, self)
    }
}

fn report(model: &Path, report: &Report, diagnostics: &[&Diagnostic]) -> String {
    let property = |it: &crate::PropertyReport| json!({"name": it.name(), "value": it.value(), "became": it.became(), "outcome": it.outcome().name()});
    line(&json!({
        "schema": SCHEMA,
        "file": model.to_string_lossy(),
        "loaded": true,
        "format": report.format(),
        "generator": report.generator(),
        "mtl_dialect": report.mtl_dialect().map(|dialect| dialect.name()),
        "up": report.up().name(),
        "metres_per_unit": report.metres_per_unit(),
        "triangles": report.triangles(),
        "lines": report.lines(),
        "points": report.points(),
        "vertices": report.vertices(),
        "lights": report.lights(),
        "bounds": report.bounds().map(|[min, max]| json!({"min": min, "max": max})),
        "parts": each(report.parts(), |it| json!({"name": it.name(), "triangles": it.triangles(), "materials": it.materials()})),
        "materials": each(report.materials(), |it| json!({"name": it.name(), "properties": each(it.properties(), property)})),
        "textures": each(report.textures(), |it| {
            json!({"name": it.name(), "format": it.format(), "width": it.width(), "height": it.height(), "bytes": it.bytes()})
        }),
        "cameras": each(report.cameras(), |it| json!({"name": it.name(), "fov": it.fov_degrees().map(shortest)})),
        "animations": each(report.animations(), |it| json!({"name": it.name(), "seconds": shortest(it.seconds())})),
        "scenes": each(report.scenes(), |name| json!({"name": name})),
        "variants": each(report.variants(), |name| json!({"name": name})),
        "variant_sets": report.variant_sets().map(|(name, variants)| json!({"name": name, "variants": variants})).collect::<Value>(),
        "diagnostics": each(diagnostics, |it| diagnostic(it)),
    }))
}

fn failure(model: &Path, error: &Error) -> String {
    let file = model.to_string_lossy();
    let cause = error.diagnostic().cloned().unwrap_or_else(|| Diagnostic::new(Code::Malformed, error.to_string()));
    let cause = diagnostic(&if cause.file().is_some() { cause } else { cause.in_file(&*file) });
    line(&json!({"schema": SCHEMA, "file": file, "loaded": false, "diagnostics": [cause]}))
}

pub fn diagnostic(it: &Diagnostic) -> Value {
    json!({
        "severity": it.severity().name(), "code": it.code(), "message": it.message(), "hint": it.hint(),
        "file": it.file(), "line": it.line(), "pointer": it.pointer(), "count": it.count(), "materials": it.materials(),
    })
}

fn each<T>(items: &[T], describe: impl Fn(&T) -> Value) -> Value {
    items.iter().map(describe).collect()
}

/// The f64 with the digits of an f32, so that 0.1 is not written as 0.10000000149.
pub fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

/// JSON only requires escapes below U+0020, which would let other controls through to a terminal.
pub fn line(value: &Value) -> String {
    let mut line = String::new();
    for character in value.to_string().chars() {
        if Escaped::hides(character) {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line + "\n"
}
