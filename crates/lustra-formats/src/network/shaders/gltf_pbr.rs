//! MaterialX's `gltf_pbr`, whose inputs are the material model's own.

use lustra_scene::{AlphaMode, Property, Property::*, Slot};

use crate::Outcome::Honoured;
use crate::network::Draft;

const INPUTS: &[(&str, f32, Property)] = &[
    ("base_color", 1.0, BaseColor),
    ("metallic", 1.0, Metallic),
    ("roughness", 1.0, Roughness),
    ("transmission", 0.0, Transmission),
    ("specular", 1.0, SpecularWeight),
    ("specular_color", 1.0, SpecularTint),
    ("ior", 1.5, Ior),
    ("alpha", 1.0, Alpha),
    ("alpha_cutoff", 0.5, AlphaCutoff),
    ("iridescence", 0.0, Iridescence),
    ("iridescence_ior", 1.3, IridescenceIor),
    ("iridescence_thickness", 100.0, IridescenceThicknessMax),
    ("sheen_color", 0.0, SheenColor),
    ("sheen_roughness", 0.0, SheenRoughness),
    ("clearcoat", 0.0, Clearcoat),
    ("clearcoat_roughness", 0.0, ClearcoatRoughness),
    ("emissive", 0.0, Emissive),
    ("emissive_strength", 1.0, EmissiveStrength),
    ("thickness", 0.0, Thickness),
    ("attenuation_color", 1.0, AttenuationColor),
    ("dispersion", 0.0, Dispersion),
];

pub(crate) fn gltf_pbr(draft: &mut Draft) {
    INPUTS.iter().for_each(|&(name, default, property)| draft.pass(name, default, property));
    draft.material.factors.iridescence_thickness_min = 0.0;
    let (mode, distance) = (draft.get("alpha_mode", 0.0), draft.get("attenuation_distance", 0.0));
    draft.alpha_mode = Some([AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend][(mode.number() as usize).min(2)]);
    draft.account(&mode, Honoured, "the alpha mode");
    if distance.number() > 0.0 {
        draft.bind(AttenuationDistance, distance);
    }
    let (strength, radians) = (draft.get("anisotropy_strength", 0.0), draft.get("anisotropy_rotation", 0.0));
    super::layered::anisotropy(draft, strength, radians);
    let occlusion = draft.get("occlusion", 1.0);
    draft.bind_slot(Slot::Occlusion, occlusion);
    draft.pass_normal("normal", Slot::Normal);
    draft.pass_normal("clearcoat_normal", Slot::ClearcoatNormal);
    draft.lacks("tangent", 0.0, false);
}
