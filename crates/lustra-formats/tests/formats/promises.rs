//! What must hold for anything that loads, however odd the file. The fuzz targets use this file too.

use lustra_formats::{Limit, LoadOptions, MemoryResolver, load};
use lustra_scene::{Escaped, Geometry, Property, Selection, Stage, StageError};

/// An uncompressed TGA with its top row first.
pub fn tga(width: u16, texels: &[[u8; 4]]) -> Vec<u8> {
    let height = (texels.len() / usize::from(width)) as u16;
    let header = [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0][..], &width.to_le_bytes(), &height.to_le_bytes(), &[32, 0x28]];
    header.concat().into_iter().chain(texels.iter().flat_map(|&[r, g, b, a]| [b, g, r, a])).collect()
}

#[allow(dead_code, reason = "one fuzz target uses it")]
pub const STAGE_WITH_DOCUMENT: &[u8] = br#"#usda 1.0
def Cube "Box" {
    rel material:binding = </Looks/Materials/M>
}
def "Looks" (references = @everything.mtlx@</MaterialX>) {}
"#;

/// The files that the fixtures name, with `library` as their MTL and their MaterialX document.
pub fn side_files(library: &[u8]) -> MemoryResolver {
    let colour = tga(2, &[[128, 128, 255, 255], [160, 128, 250, 128], [128, 90, 245, 0], [128, 128, 255, 255]]);
    let grey = tga(3, &[0, 100, 255].map(|level| [level, level, level, 255]));
    let libraries = ["everything.mtl", "everything.mtlx"].map(|name| (name, library.to_vec()));
    MemoryResolver::from_iter([("colour.tga", colour), ("grey.tga", grey)].into_iter().chain(libraries))
}

/// Loads and stages a model, and panics if the result breaks a promise. Says whether it loaded.
pub fn check(name: &str, model: &[u8], library: &[u8]) -> bool {
    let mut options = LoadOptions::default();
    for limit in [Limit::Vertices, Limit::Instances, Limit::ImplicitElements, Limit::TexturePixels] {
        options.limits.set(limit, 10_000);
    }
    let loaded = match load(name, model, &side_files(library), &options) {
        Ok(loaded) => loaded,
        Err(error) => {
            assert!(error.diagnostic().file().is_some() && !error.to_string().contains(Escaped::hides), "{error:?}");
            return false;
        }
    };
    assert!(loaded.diagnostics.iter().all(|diagnostic| !diagnostic.to_string().contains(Escaped::hides)));
    assert_eq!(loaded.report.materials.len(), loaded.scene.materials.len());
    let variant = loaded.scene.variants.first().map(|_| 0);
    for selection in [Selection::default(), Selection { time: Some(0.4), variant, ..Selection::default() }] {
        match loaded.scene.stage(&selection) {
            Ok(stage) => check_stage(&stage),
            Err(error) => assert!(matches!(error, StageError::NotFinite(_)), "{error}"),
        }
    }
    true
}

pub fn check_stage(stage: &Stage) {
    assert!(stage.origin.is_finite());
    assert!(stage.batches.is_empty() || stage.bounds.size().is_finite(), "{:?}", stage.bounds);
    for batch in &stage.batches {
        check_geometry(&batch.geometry);
        assert!(
            !batch.instances.is_empty() && batch.instances.iter().all(|instance| instance.world_from_mesh.is_finite())
        );
        for &property in Property::ALL {
            let value = batch.material.factors.get(property);
            assert!(value.to_array().iter().all(|&number| property.allows(number)), "{property:?} is {value}");
        }
        for texture in batch.material.textures.values() {
            assert!(texture.transform.is_finite() && texture.gain.is_finite() && texture.bias.is_finite());
            assert_eq!(texture.image.texels.len(), texture.image.width as usize * texture.image.height as usize);
        }
    }
}

fn check_geometry(geometry: &Geometry) {
    let count = geometry.positions.len();
    assert!(!geometry.indices.is_empty() && geometry.indices.len().is_multiple_of(geometry.topology.corners()));
    assert!(geometry.indices.iter().all(|&index| (index as usize) < count));
    let attributes = [
        (geometry.positions.as_flattened(), 3),
        (geometry.normals.as_flattened(), 3),
        (geometry.tangents.as_flattened(), 4),
        (geometry.colors.as_flattened(), 4),
    ];
    for (numbers, width) in attributes.into_iter().chain(geometry.uvs.iter().map(|uvs| (uvs.as_flattened(), 2))) {
        assert!(numbers.is_empty() || numbers.len() == width * count);
        assert!(numbers.iter().all(|number| number.is_finite()), "{numbers:?}");
    }
    for direction in geometry.normals.iter().map(|n| &n[..]).chain(geometry.tangents.iter().map(|t| &t[..3])) {
        assert!((direction.iter().map(|c| c * c).sum::<f32>() - 1.0).abs() < 1e-3, "{direction:?}");
    }
}
