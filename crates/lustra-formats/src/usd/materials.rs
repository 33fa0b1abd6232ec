//! A USD material as a draft: which of its networks is drawn, and the inputs of that one's surface shader.

use glam::Vec4;
use lustra_scene::{AlphaMode, Channel, Code, Property};
use openusd::sdf::Path;
use openusd::usd::Prim;

use super::Reader;
use super::gprims::DISPLAY_COLOR;
use super::nodes::{Flow, Network, category};
use super::values::{failed, name_of, property_names};
use crate::error::Result;
use crate::mesh::{Attribute, Domain};
use crate::network::shaders::{gltf_pbr, open_pbr, preview_surface, standard_surface};
use crate::network::{Draft, VertexColors};
use crate::text::quoted;

/// What tells one of the scene's materials from another; the flag is whether it is double-sided.
pub(super) type Key = (Look, bool);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Look {
    Network(Path),
    /// The bits of a display colour and opacity, for a material that cannot be drawn or for none.
    Display(Option<Path>, Option<[u32; 4]>),
    /// The same where they vary; the flag is whether the opacity does.
    Varying(Option<Path>, bool),
}

impl Reader<'_> {
    /// The material of `gprim`, which is bound to `path` and has the `display` colours.
    pub(super) fn material(
        &mut self,
        gprim: &Prim,
        path: Option<Path>,
        display: Option<&Attribute<[f32; 4]>>,
        is_double_sided: bool,
    ) -> Result<usize> {
        let (prim, mut remarks) = (path.clone().map(|path| gprim.stage().prim(path)), Vec::new());
        let constant =
            display.filter(|it| it.domain == Domain::Mesh || it.values.len() == 1).map(|colors| colors.values[0]);
        if let Some(prim) = &prim {
            let key = (Look::Network(prim.path().clone()), is_double_sided);
            if let Some(&known) = self.materials.get(&key) {
                return Ok(known);
            }
            if let Some(mut draft) = self.best_network(prim, &mut remarks)? {
                constant.into_iter().for_each(|color| draft.stand_in_for_base_image(color.into()));
                return Ok(self.add_material(key, draft, prim.into(), remarks));
            }
        }
        let look = match display.filter(|_| constant.is_none()) {
            Some(colors) => Look::Varying(path, colors.values.iter().any(|color| color[3] < 1.0)),
            None => Look::Display(path, constant.map(|color| color.map(f32::to_bits))),
        };
        if let Some(&known) = self.materials.get(&(look.clone(), is_double_sided)) {
            return Ok(known);
        }
        let mut draft = Draft::plain(false);
        (draft.alpha_mode, draft.colors) = (Some(AlphaMode::Blend), VertexColors::Unused);
        if let Look::Varying(_, has_alpha) = look {
            (draft.colors, draft.has_vertex_alpha) = (VertexColors::Named(DISPLAY_COLOR.to_owned()), has_alpha);
            draft.material.factors.base_color = glam::Vec3::ONE;
        }
        if let Some(value @ [red, green, blue, _]) = constant {
            let color = draft.input(DISPLAY_COLOR, format!("{red} {green} {blue}"), Vec4::from(value));
            draft.bind(Property::Alpha, color.channel(Channel::A));
            draft.bind(Property::BaseColor, color);
        }
        draft.material.name =
            prim.as_ref().map_or(if display.is_some() { DISPLAY_COLOR } else { "default" }, name_of).to_owned();
        Ok(self.add_material((look, is_double_sided), draft, prim.as_ref(), remarks))
    }

    fn add_material(&mut self, key: Key, mut draft: Draft, prim: Option<&Prim>, remarks: Vec<(Code, String)>) -> usize {
        (draft.material.double_sided, draft.pointer) = (key.1, prim.map(|prim| prim.path().to_string()));
        remarks.iter().for_each(|(code, what)| draft.remark(*code, what));
        *self.materials.entry(key).or_insert(self.assembly.add_material(draft))
    }

    /// MaterialX if all its nodes are ones that are run, else the preview surface, else what can be had of MaterialX.
    fn best_network(&self, material: &Prim, remarks: &mut Vec<(Code, String)>) -> Result<Option<Draft>> {
        if !material.is_valid().map_err(failed)? {
            remarks.push((Code::UndefinedMaterial, "it is not defined; the display colour is used".to_owned()));
            return Ok(None);
        }
        let (mut network, mut unrun, mut partial) =
            (Network::new(&self.layers, self.clock, self.assembly.session), Vec::new(), None);
        let names = property_names(material)?;
        let others =
            names.iter().map(String::as_str).filter(|name| name.starts_with("outputs:") && name.ends_with(":surface"));
        let outputs: Vec<&str> = ["outputs:mtlx:surface", "outputs:surface"].into_iter().chain(others).collect();
        for (_, output) in outputs.iter().enumerate().filter(|(at, output)| !outputs[..*at].contains(output)) {
            let Some((shader, _)) = network.source(material, output)? else { continue };
            let id = network.id_of(&shader)?;
            match self.draft(material, &shader, &id, &mut network)? {
                Some(draft) if draft.lacks_nodes() && partial.is_none() => partial = Some(draft),
                Some(draft) => {
                    let passed = partial
                        .iter()
                        .flat_map(Draft::unrun_nodes)
                        .chain(unrun.iter().map(String::as_str))
                        .collect::<Vec<_>>()
                        .join(", ");
                    remarks.extend((!passed.is_empty()).then(|| {
                        (
                            Code::UnsupportedNode,
                            format!("its preview surface is drawn, since its MaterialX network needs {passed}"),
                        )
                    }));
                    return Ok(Some(draft));
                }
                None => unrun.push(format!("the shader {}", quoted(&id))),
            }
        }
        if partial.is_none() {
            let what = if unrun.is_empty() {
                "it has no surface shader".to_owned()
            } else {
                format!("it needs {}, which is not run", unrun.join(" or "))
            };
            remarks.push((Code::UnsupportedNode, format!("{what}; the display colour is used")));
        }
        Ok(partial)
    }

    /// `None` for a shader that is not known.
    fn draft(&self, material: &Prim, shader: &Prim, id: &str, network: &mut Network) -> Result<Option<Draft>> {
        let Some(kind) = category(id, &["UsdPreviewSurface", "open_pbr_surface", "standard_surface", "gltf_pbr"])
        else {
            return Ok(None);
        };
        let (mut draft, mut is_presence) = (Draft::new(name_of(material)), false);
        for attribute in property_names(shader)? {
            let Some(name) = attribute.strip_prefix("inputs:") else { continue };
            match network.input(shader, name)? {
                Some(Flow::Text(mode)) if name == "opacityMode" => {
                    is_presence = mode == "presence";
                    let input = draft.input(name, &mode, 0.0);
                    draft.account(&input, crate::Outcome::Honoured, "what the opacity dims");
                }
                Some(flow) => draft.add_input(name, network.describe(shader, &attribute)?, flow.into_feed()),
                None => {}
            }
        }
        match kind {
            "UsdPreviewSurface" => preview_surface(&mut draft, is_presence),
            "open_pbr_surface" => open_pbr(&mut draft),
            "standard_surface" => standard_surface(&mut draft),
            _ => gltf_pbr(&mut draft),
        }
        network.take_remarks().iter().for_each(|(code, what)| draft.remark(*code, what));
        if network.source(material, "outputs:mtlx:displacement")?.is_some() {
            draft.remark(Code::UnsupportedProperty, "its displacement is not drawn");
        }
        Ok(Some(draft))
    }
}
