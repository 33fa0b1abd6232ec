//! A model and the account of loading it, for a build that lacks its importer: a line of JSON, then a GLB file.

use std::collections::BTreeMap;

use lustra_scene::{Axis, Diagnostic};
use serde::{Deserialize, Serialize};

use crate::convert::write_scene;
use crate::error::{Result, malformed};
use crate::load::load_then;
use crate::{
    LoadOptions, Loaded, MaterialReport, MemoryResolver, ModelFormat, Report, Resolver, TextureReport, convert, load,
};

const AXES: [Axis; 6] = [Axis::X, Axis::Y, Axis::Z, Axis::NegativeX, Axis::NegativeY, Axis::NegativeZ];

#[derive(Serialize, Deserialize)]
struct Account {
    format: String,
    generator: Option<String>,
    up: usize,
    metres_per_unit: Option<f64>,
    /// One for each material of the GLB file; `None` if that is the model itself, whose own account stands.
    materials: Option<Vec<MaterialReport>>,
    textures: Vec<TextureReport>,
    variant_sets: BTreeMap<String, Vec<String>>,
    #[serde(with = "crate::serial")]
    diagnostics: Vec<Diagnostic>,
}

/// The arguments are those of [`load`]. The model keeps its own coordinates.
pub fn transcode(name: &str, bytes: &[u8], resolver: &dyn Resolver, options: &LoadOptions) -> Result<Vec<u8>> {
    let (options, mut file, mut sources) =
        (LoadOptions { keeps_image_files: true, ..options.clone() }, Vec::new(), None);
    let Loaded { scene, mut diagnostics, report, .. } =
        load_then(name, bytes, resolver, &options, &mut |loaded, source, session| {
            let glb;
            (glb, sources) = match convert::is_gltf(loaded) {
                true => (crate::gltf::pack(source.bytes()?, &session)?, None),
                false => write_scene(loaded.scene.clone(), &session).map(|(glb, sources)| (glb, Some(sources)))?,
            };
            let (said, _) = session.finish();
            loaded.diagnostics.extend(said.into_iter().filter(|it| it.kind() == lustra_scene::Code::ConversionLoss));
            glb.finish().map(|bytes| file = bytes)
        })?;
    if let Some(sources) = &sources {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.renumber_materials(sources));
    }
    let account = Account {
        format: report.format.to_owned(),
        generator: report.generator,
        up: AXES.iter().position(|axis| *axis == scene.up).unwrap_or_default(),
        metres_per_unit: scene.metres_per_unit,
        materials: sources.map(|sources| sources.iter().map(|&at| report.materials[at].clone()).collect()),
        textures: report.textures,
        variant_sets: report.variant_sets,
        diagnostics,
    };
    Ok([serde_json::to_vec(&account).unwrap_or_default(), vec![b'\n'], file].concat())
}

/// Loads what [`transcode`] made.
pub fn load_transcoded(name: &str, bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    let (line, file) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |at| at + 1));
    let account: Account =
        serde_json::from_slice(line).map_err(|_| malformed("this is no transcoded model").in_file(name))?;
    let mut loaded = load(name, file, &MemoryResolver::from_iter::<[(&str, &[u8]); 0]>([]), options)?;
    (loaded.scene.up, loaded.scene.metres_per_unit) =
        (AXES.get(account.up).copied().unwrap_or_default(), account.metres_per_unit);
    let materials = account.materials.filter(|materials| materials.len() == loaded.scene.materials.len());
    let report = Report {
        format: ModelFormat::all().iter().map(ModelFormat::name).find(|name| *name == account.format).unwrap_or("glb"),
        generator: account.generator,
        mtl_dialect: None,
        materials: materials.unwrap_or(loaded.report.materials),
        textures: account.textures,
        variant_sets: account.variant_sets,
    };
    Ok(Loaded { report, diagnostics: account.diagnostics, ..loaded })
}
