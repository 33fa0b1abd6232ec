//! Lambert and Phong materials, by the rules for MTL's classic dialect.

use glam::{Vec3, Vec4};
use lustra_scene::{Channel, Code, Property, StylizedOverrides, roughness_of_exponent, srgb_decode, srgb_encode};

use crate::Outcome::{Approximated, Honoured, Ignored};
use crate::network::{Draft, Signal, VertexColors};

/// Each is a constant as the file has it, or a map, which shows alone.
pub(crate) struct Phong {
    pub diffuse: Signal,
    pub emissive: Signal,
    /// The colour and the exponent of the highlight.
    pub highlight: Option<(Signal, Signal)>,
    /// Without a map of its own, that of `diffuse` supplies the mask.
    pub opacity: Signal,
    /// Whether the constants are linear, as Blender's are, and not sRGB.
    pub is_linear: bool,
}

impl Phong {
    pub fn bind(self, draft: &mut Draft) {
        let Self { diffuse, emissive, highlight, mut opacity, is_linear } = self;
        let written =
            |color: &Signal| color.constant().map_or(Vec3::ONE, Vec4::truncate).clamp(Vec3::ZERO, Vec3::splat(1e9));
        let shown = |color: &Signal| {
            Some(if is_linear { written(color).map(srgb_encode) } else { written(color) }).filter(|it| it.is_finite())
        };
        // Colours above 1 keep their hue.
        let decode = |color: Vec4| {
            let peak = color.truncate().max_element().max(1.0);
            ((color.truncate() / peak).map(srgb_decode) * peak).extend(1.0)
        };
        let linear = |color: &Signal| match color.constant() {
            _ if is_linear => color.clone(),
            Some(value) => Signal::from(decode(value)).owing_to(color),
            None => color.clone().or(decode(color.stand_in)),
        };
        let mut stylized = StylizedOverrides {
            color: shown(&diffuse),
            emissive: shown(&emissive),
            specular: Some(Vec3::ZERO),
            shininess: Some(0.0),
        };
        draft.bind(Property::BaseColor, linear(&diffuse));
        draft.bind(Property::Emissive, linear(&emissive));
        draft.colors = if diffuse.constant().is_some() { VertexColors::Any } else { VertexColors::Displaced };
        if opacity.constant().is_some() && diffuse.constant().is_none() && !is_linear {
            opacity = opacity * Signal { inputs: Vec::new(), ..diffuse.channel(Channel::A).or(Vec4::ONE) };
        }
        draft.bind(Property::Alpha, opacity);

        draft.material.factors.specular_weight = 0.0;
        match highlight {
            Some((color, exponent))
                if color.is(0.0) || exponent.constant().is_some_and(|it| it.x.is_nan() || it.x <= 0.0) =>
            {
                draft.account(&color.owing_to(&exponent), Honoured, "no highlight");
            }
            Some((color, exponent)) if written(&color).is_finite() => {
                (stylized.specular, stylized.shininess) =
                    (Some(written(&color)), Some(exponent.number().clamp(0.0, 1e9)));
                draft.account(&color.clone().owing_to(&exponent), Approximated, "a microfacet highlight");
                draft.material.factors.specular_weight = 1.0;
                // Half grey is an ordinary dielectric. Taken as the reflectance itself, it would turn plastic to chrome.
                draft.bind(Property::SpecularTint, color * 2.0);
                draft.bind(Property::Roughness, exponent.map("roughness of exponent", roughness_of_exponent));
            }
            Some((color, _)) => draft.say(&color, Code::BadValue, Ignored, "is not finite; there is no highlight"),
            None => {}
        }
        draft.material.stylized = stylized;
    }
}
