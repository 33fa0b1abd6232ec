//! UsdPreviewSurface, version 2.6.

use glam::{Mat4, Vec3, Vec4};
use lustra_scene::{AlphaMode, Code, Property, Slot};

use crate::Outcome::{Approximated, Honoured, Repaired};
use crate::network::{ColorSpace, Draft, Signal};

/// What a dielectric of the usual index reflects.
const REFLECTANCE: f32 = 0.04;

/// `is_presence` is the input `opacityMode`, which is no number.
pub(crate) fn preview_surface(draft: &mut Draft, is_presence: bool) {
    let (mut diffuse, mut emissive) = (draft.get("diffuseColor", 0.18), draft.get("emissiveColor", 0.0));
    let workflow = draft.get("useSpecularWorkflow", 0.0);
    draft.account(
        &workflow,
        Honoured,
        if workflow.is(0.0) { "metallic and ior count" } else { "specularColor counts" },
    );
    let mut tint = if workflow.is(0.0) {
        draft.skip(&["specularColor"]);
        draft.pass("metallic", 0.0, Property::Metallic);
        let ior = draft.get("ior", 1.5);
        draft.bind(Property::Ior, ior.map("at least 1", |ior| ior.max(1.0)));
        Signal::from(1.0)
    } else {
        draft.skip(&["metallic", "ior"]);
        draft.material.factors.ior = 0.0;
        draft.get("specularColor", 0.0)
    };

    let (mut opacity, threshold) = (draft.get("opacity", 1.0), draft.get("opacityThreshold", 0.0));
    draft.alpha_mode = Some(if threshold.number() > 0.0 { AlphaMode::Mask } else { AlphaMode::Blend });
    match opacity.constant().map(|opacity| opacity.x).filter(|_| opacity.vertex_colors.is_none()) {
        _ if threshold.number() > 0.0 => draft.bind(Property::AlphaCutoff, threshold.clone()),
        _ if is_presence => {}
        // Only the diffuse is dimmed. Blending dims all, so the rest is raised by as much, as far as a reflectance can be.
        Some(share @ 0.0..1.0) => {
            let alpha = share.max(REFLECTANCE);
            (diffuse, emissive, tint) = (diffuse * (share / alpha), emissive * alpha.recip(), tint * alpha.recip());
            opacity = Signal::from(alpha).owing_to(&opacity);
        }
        Some(_) => {}
        None => draft.say(&opacity, Code::Interpreted, Approximated, "fades the highlight too, where it varies"),
    }
    if threshold.number() <= 0.0 {
        draft.account(&threshold, Honoured, "no mask");
    }
    draft.bind(Property::BaseColor, diffuse);
    draft.bind(Property::Emissive, emissive);
    draft.bind(Property::SpecularTint, tint);
    draft.bind(Property::Alpha, opacity);
    draft.pass("roughness", 0.5, Property::Roughness);
    draft.pass("clearcoat", 0.0, Property::Clearcoat);
    draft.pass("clearcoatRoughness", 0.01, Property::ClearcoatRoughness);
    let occlusion = draft.get("occlusion", 1.0);
    draft.bind_slot(Slot::Occlusion, occlusion);
    draft.lacks("displacement", 0.0, true);
    normal(draft);
}

/// Exporters forget that a normal map is no colour, and that it needs a scale and a bias.
fn normal(draft: &mut Draft) {
    let mut is_repaired = false;
    let normal = draft.get("normal", Vec3::Z).with_read(|read, matrix, bias| {
        read.space = ColorSpace::Raw;
        if bias.truncate() == Vec3::ZERO && matrix.diagonal().truncate() == Vec3::ONE {
            (*matrix, *bias, is_repaired) = (Mat4::from_diagonal(Vec4::splat(2.0)), Vec4::NEG_ONE, true);
        }
    });
    if is_repaired {
        draft.say(&normal, Code::Placeholder, Repaired, "has no scale and bias, and is read with 2 and -1");
    }
    draft.bind_slot(Slot::Normal, normal * 0.5 + 0.5);
}
