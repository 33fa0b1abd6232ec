//! FBX materials: Lambert and Phong, and the PBR materials of 3ds Max, Maya and Blender.

use glam::{DVec4, Vec4};
use lustra_scene::{Channel, Code, Property, Slot};
use ufbx::{MaterialMap, ShaderType};

use super::Reader;
use super::textures::{Images, main_file, name_of};
use crate::Outcome::{Honoured, Ignored, Repaired};
use crate::derived::BUMP_HEIGHT;
use crate::network::shaders::{Phong, open_pbr, standard_surface};
use crate::network::{ColorSpace, Draft, Feed, Signal, VertexColors};
use crate::session::Session;

/// How a map is read.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Color,
    Number,
    Opacity,
}

struct Maps<'a> {
    material: &'a ufbx::Material,
    draft: Draft,
    images: &'a mut Images,
    session: &'a Session<'a>,
    /// The elements of the textures that have been looked at.
    seen: Vec<u32>,
}

impl Reader<'_> {
    pub(super) fn material(&mut self, material: &ufbx::Material) -> usize {
        let is_from_blender = self.is_from_blender();
        *self.materials.entry(Ok(material.element.typed_id)).or_insert_with(|| {
            let draft = Draft::new(&material.element.name);
            let mut maps =
                Maps { material, draft, images: &mut self.images, session: self.assembly.session, seen: Vec::new() };
            match material.shader_type {
                ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong => maps.classic(is_from_blender),
                ShaderType::BlenderPhong => maps.blender(),
                _ => maps.physical(),
            }
            let draft = maps.finish();
            self.assembly.add_material(draft)
        })
    }
}

fn value_of(map: &MaterialMap) -> Vec4 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    if map.value_components > 1 { DVec4::new(x, y, z, 1.0) } else { DVec4::splat(x) }.as_vec4()
}

fn text_of(value: Vec4) -> String {
    if value == Vec4::splat(value.x) { value.x.to_string() } else { format!("{} {} {}", value.x, value.y, value.z) }
}

impl Maps<'_> {
    /// The texture of `map`, which shows alone, or else its value; with either as text.
    fn signal(&mut self, name: &str, map: &MaterialMap, kind: Kind) -> Option<(String, Signal)> {
        let constant = map.has_value.then(|| (text_of(value_of(map)), value_of(map).into()));
        self.seen.extend(map.texture.as_ref().map(|texture| texture.element.element_id));
        let Some(texture) = map.texture.as_ref().filter(|_| map.texture_enabled) else { return constant };
        let Some((file, is_plain)) = main_file(texture) else {
            self.draft.remark(Code::UnsupportedNode, &format!("{name} has a procedural texture, which is not run"));
            return constant;
        };
        if !is_plain && !name.to_lowercase().contains("normal") {
            self.draft
                .remark(Code::UnsupportedNode, &format!("{name} shows only the first image of its layers or nodes"));
        }
        let mut read =
            self.images.read(file, if kind == Kind::Color { ColorSpace::Srgb } else { ColorSpace::Raw }, self.session);
        read.is_coverage = kind == Kind::Opacity;
        let signal = match kind {
            Kind::Color => Signal::from(read),
            Kind::Number => Signal::from(read).channel(Channel::Luminance),
            Kind::Opacity => Signal::from(read).channel(Channel::A),
        };
        // Black only holds the place of a colour's map.
        let stand_in = Some(value_of(map))
            .filter(|value| map.has_value && kind != Kind::Opacity && value.truncate() != glam::Vec3::ZERO);
        Some((name_of(file), stand_in.into_iter().fold(signal, Signal::or)))
    }

    fn get(&mut self, name: &str, map: &MaterialMap, kind: Kind) -> Option<Signal> {
        self.signal(name, map, kind).map(|(text, signal)| self.draft.input(name, text, signal))
    }

    /// A colour times its factor, or its map alone.
    fn color(&mut self, name: &str, color: &MaterialMap, factor: &MaterialMap) -> Option<Signal> {
        let color = self.get(&format!("{name}Color"), color, Kind::Color)?;
        Some(match self.get(&format!("{name}Factor"), factor, Kind::Number) {
            Some(factor)
                if color.constant().is_some()
                    || factor.constant().is_none()
                    || name == "Emissive" && !factor.is(0.0) =>
            {
                color * factor
            }
            Some(factor) => color.owing_to(&factor),
            None => color,
        })
    }

    /// Adds the input `name` of `map`, which holds normals or heights.
    fn relief(&mut self, name: &str, map: &MaterialMap, strength: f32) -> bool {
        let Some((text, signal)) =
            self.signal(name, map, Kind::Number).filter(|(_, signal)| signal.constant().is_none())
        else {
            return false;
        };
        self.draft.add_input(
            name,
            text,
            Feed::Bump(signal, BUMP_HEIGHT * if strength.is_normal() { strength.clamp(-1e6, 1e6) } else { 1.0 }),
        );
        true
    }

    fn classic_relief(&mut self) {
        let maps = &self.material.fbx;
        let candidates =
            [("NormalMap", &maps.normal_map), ("Bump", &maps.bump), ("DisplacementColor", &maps.displacement)];
        let Some((name, _)) =
            candidates.into_iter().find(|(name, map)| self.relief(name, map, value_of(&maps.bump_factor).x))
        else {
            return;
        };
        if name == "DisplacementColor" {
            self.draft.remark(
                Code::UnsupportedProperty,
                "DisplacementColor is drawn as a bump map: the mesh is not displaced",
            );
        }
        self.draft.pass_normal(name, Slot::Normal);
    }

    fn classic(&mut self, is_linear: bool) {
        let maps = &self.material.fbx;
        let diffuse = self.color("Diffuse", &maps.diffuse_color, &maps.diffuse_factor).unwrap_or(0.8.into());
        let emissive = self.color("Emissive", &maps.emission_color, &maps.emission_factor).unwrap_or(0.0.into());
        let mut highlight = None;
        if self.material.shader_type != ShaderType::FbxLambert {
            let exponent = self.get("ShininessExponent", &maps.specular_exponent, Kind::Number);
            // A map scales the exponent.
            let exponent = exponent.map(|it| {
                if it.constant().is_some() {
                    it
                } else {
                    it.or(Vec4::ONE) * value_of(&maps.specular_exponent).x.max(1.0)
                }
            });
            highlight = self.color("Specular", &maps.specular_color, &maps.specular_factor).zip(exponent);
        }
        Phong { diffuse, emissive, highlight, opacity: self.classic_opacity(), is_linear }.bind(&mut self.draft);
        self.classic_relief();
        if let Some(ambient) = self.get("AmbientColor", &maps.ambient_color, Kind::Color) {
            self.draft.say(&ambient, Code::UnusedProperty, Ignored, "is not used: ambient light takes the base colour");
        }
        if let Some(reflection) =
            self.get("ReflectionColor", &maps.reflection_color, Kind::Color).filter(|it| !it.is(0.0))
        {
            let code = if reflection.constant().is_some() { Code::UnusedProperty } else { Code::UnsupportedProperty };
            self.draft.say(&reflection, code, Ignored, "is ignored: surfaces reflect --env by their highlight");
        }
    }

    /// Maya keeps the transparency in the colour with a factor of 1, and others in the factor with a colour of white.
    fn classic_opacity(&mut self) -> Signal {
        let maps = &self.material.fbx;
        let color = self.get("TransparentColor", &maps.transparency_color, Kind::Opacity);
        let factor = self.get("TransparencyFactor", &maps.transparency_factor, Kind::Opacity);
        let both = color.iter().chain(&factor).fold(Signal::from(0.0), Signal::owing_to);
        if let Some(map) = color.iter().chain(&factor).find(|it| it.constant().is_none()) {
            return map.clone().owing_to(&both);
        }
        let stated = ufbx::find_prop(&self.material.element.props, "Opacity")
            .filter(|it| !it.flags.has_any(ufbx::PropFlags::NO_VALUE));
        let (color, factor) =
            (color.map_or(1.0, |it| it.channel(Channel::Luminance).number()), factor.map_or(0.0, |it| it.number()));
        let transparency = if factor > 0.0 && factor < 1.0 { factor } else { factor * color };
        let opacity =
            match stated.map(|it| it.value_vec4.x as f32).filter(|&opacity| opacity < 1.0 || transparency > 0.999) {
                Some(opacity) => self.draft.input("Opacity", opacity.to_string(), opacity),
                None => Signal::from(1.0 - transparency),
            };
        if opacity.is(0.0) && stated.is_none() {
            self.draft.say(&both, Code::OpacityRepaired, Repaired, "would make it invisible, and is read as opaque");
            return 1.0.into();
        }
        opacity.owing_to(&both)
    }

    /// Blender keeps its Principled BSDF in the properties of a Phong material.
    fn blender(&mut self) {
        let (maps, pbr) = (&self.material.fbx, &self.material.pbr);
        let inputs = [
            ("DiffuseColor", &pbr.base_color, Kind::Color, Property::BaseColor),
            ("Shininess", &pbr.roughness, Kind::Number, Property::Roughness),
            ("ReflectionFactor", &pbr.metalness, Kind::Number, Property::Metallic),
            ("TransparencyFactor", &pbr.opacity, Kind::Opacity, Property::Alpha),
        ];
        for (name, map, kind, property) in inputs {
            self.get(name, map, kind).into_iter().for_each(|signal| self.draft.bind(property, signal));
        }
        self.color("Emissive", &maps.emission_color, &maps.emission_factor)
            .into_iter()
            .for_each(|it| self.draft.bind(Property::Emissive, it));
        // It writes half of the specular level, of which 0.5 is an ordinary dielectric; a map is the level itself.
        if let Some(level) = self.get("SpecularFactor", &maps.specular_factor, Kind::Number) {
            self.draft.bind(Property::SpecularTint, &level * if level.constant().is_some() { 4.0 } else { 2.0 });
        }
        self.classic_relief();
        self.choose_vertex_colors();
    }

    fn choose_vertex_colors(&mut self) {
        self.draft.colors =
            if self.material.pbr.base_color.texture.is_some() { VertexColors::Displaced } else { VertexColors::Any };
    }

    /// ufbx has brought each of these to one list, whose entries are given the names of OpenPBR or Standard Surface.
    fn physical(&mut self) {
        use Kind::{Color, Number, Opacity};
        let (material, shader) = (self.material, self.material.shader_type);
        let (pbr, features, is_open_pbr) = (&material.pbr, &material.features, shader == ShaderType::OpenpbrMaterial);
        let is_on = |feature: &ufbx::MaterialFeatureInfo| feature.enabled || !feature.is_explicit;
        let (has_coat, has_sheen, has_transmission) =
            (is_on(&features.coat), is_on(&features.sheen), is_on(&features.transmission));
        let has_tint = shader != ShaderType::E3DsMaxPbrSpecGloss
            && (shader != ShaderType::GltfMaterial || features.specular.enabled);
        // The Physical Material's anisotropy is a ratio, of which 1 is none.
        let is_max_physical = shader == ShaderType::E3DsMaxPhysicalMaterial;
        let inputs = [
            ("base_weight", "base", &pbr.base_factor, Number, true),
            ("base_color", "base_color", &pbr.base_color, Color, true),
            ("base_metalness", "metalness", &pbr.metalness, Number, true),
            ("base_diffuse_roughness", "diffuse_roughness", &pbr.diffuse_roughness, Number, true),
            ("specular_weight", "specular", &pbr.specular_factor, Number, has_tint),
            ("specular_color", "specular_color", &pbr.specular_color, Color, has_tint),
            ("specular_ior", "specular_IOR", &pbr.specular_ior, Number, is_on(&features.ior)),
            (
                "specular_roughness_anisotropy",
                "specular_anisotropy",
                &pbr.specular_anisotropy,
                Number,
                !is_max_physical,
            ),
            ("specular_rotation", "specular_rotation", &pbr.specular_rotation, Number, !is_max_physical),
            ("transmission_weight", "transmission", &pbr.transmission_factor, Number, has_transmission),
            ("transmission_color", "transmission_color", &pbr.transmission_color, Color, has_transmission),
            ("transmission_depth", "transmission_depth", &pbr.transmission_depth, Number, has_transmission),
            ("transmission_scatter", "transmission_scatter", &pbr.transmission_scatter, Color, has_transmission),
            (
                "transmission_dispersion_scale",
                "transmission_dispersion",
                &pbr.transmission_dispersion,
                Number,
                has_transmission,
            ),
            ("subsurface_weight", "subsurface", &pbr.subsurface_factor, Number, true),
            (
                "subsurface_color",
                "subsurface_color",
                if is_max_physical { &pbr.subsurface_tint_color } else { &pbr.subsurface_color },
                Color,
                true,
            ),
            ("fuzz_weight", "sheen", &pbr.sheen_factor, Number, has_sheen),
            ("fuzz_color", "sheen_color", &pbr.sheen_color, Color, has_sheen),
            ("fuzz_roughness", "sheen_roughness", &pbr.sheen_roughness, Number, has_sheen),
            ("coat_weight", "coat", &pbr.coat_factor, Number, has_coat),
            ("coat_color", "coat_color", &pbr.coat_color, Color, has_coat),
            ("coat_ior", "coat_IOR", &pbr.coat_ior, Number, has_coat),
            ("coat_roughness_anisotropy", "coat_anisotropy", &pbr.coat_anisotropy, Number, has_coat),
            ("thin_film_weight", "thin_film_weight", &pbr.thin_film_factor, Number, is_open_pbr),
            ("thin_film_thickness", "thin_film_thickness", &pbr.thin_film_thickness, Number, true),
            ("thin_film_ior", "thin_film_IOR", &pbr.thin_film_ior, Number, true),
            ("emission_color", "emission_color", &pbr.emission_color, Color, true),
            ("geometry_opacity", "opacity", &pbr.opacity, Opacity, true),
        ];
        let own = |open_pbr: &'static str, standard: &'static str| if is_open_pbr { open_pbr } else { standard };
        for (open_pbr, standard, map, kind, _) in inputs.into_iter().filter(|input| input.4) {
            self.feed(own(open_pbr, standard), map, kind, |signal| signal);
        }
        let roughnesses = [
            ("specular_roughness", &pbr.roughness, &pbr.glossiness, features.roughness_as_glossiness.enabled),
            (
                "coat_roughness",
                &pbr.coat_roughness,
                &pbr.coat_glossiness,
                features.coat_roughness_as_glossiness.enabled,
            ),
        ];
        for (name, roughness, glossiness, is_glossiness) in roughnesses {
            self.feed(name, if is_glossiness { glossiness } else { roughness }, Number, |it| {
                if is_glossiness { it * -1.0 + 1.0 } else { it }
            });
        }
        // 3ds Max gives nits, and its default of 1000 is meant as a white that just glows.
        let is_lit_by_map = pbr.emission_color.texture.is_some()
            && matches!(
                shader,
                ShaderType::E3DsMaxPbrMetalRough | ShaderType::E3DsMaxPbrSpecGloss | ShaderType::GltfMaterial
            );
        self.feed(own("emission_luminance", "emission"), &pbr.emission_factor, Number, |it| match it.constant() {
            _ if is_lit_by_map => 1.0.into(),
            Some(_) if is_open_pbr => it * 1e-3,
            _ => it,
        });
        let is_thin = features.thin_walled.enabled || shader == ShaderType::GltfMaterial;
        self.draft.add_input(
            own("geometry_thin_walled", "thin_walled"),
            is_thin.to_string(),
            Feed::Signal(f32::from(is_thin).into()),
        );
        for (name, map) in [
            (own("geometry_normal", "normal"), &pbr.normal_map),
            (own("geometry_coat_normal", "coat_normal"), &pbr.coat_normal),
        ] {
            self.relief(name, map, if map.value_components == 1 { value_of(map).x } else { 1.0 });
        }
        if is_open_pbr {
            open_pbr(&mut self.draft)
        } else {
            standard_surface(&mut self.draft)
        }

        if let Some(tint) = (shader == ShaderType::E3DsMaxPbrSpecGloss)
            .then(|| self.get("specular_color", &pbr.specular_color, Color))
            .flatten()
        {
            self.draft.bind(Property::Ior, 0.0.into());
            self.draft.bind(Property::SpecularTint, tint);
        }
        if let Some(occlusion) = self.get("ambient_occlusion", &pbr.ambient_occlusion, Number) {
            self.draft.bind_slot(Slot::Occlusion, occlusion);
        }
        if let Some(ratio) = is_max_physical.then(|| self.get("anisotropy", &pbr.specular_anisotropy, Number)).flatten()
        {
            match ratio.is(1.0) || ratio.is(0.0) {
                true => self.draft.account(&ratio, Honoured, "none"),
                false => self.draft.say(&ratio, Code::UnsupportedProperty, Ignored, "is not drawn"),
            }
        }
        self.draft.material.unlit = features.unlit.enabled;
        self.choose_vertex_colors();
    }

    fn feed(&mut self, name: &str, map: &MaterialMap, kind: Kind, adjust: impl FnOnce(Signal) -> Signal) {
        self.signal(name, map, kind)
            .into_iter()
            .zip([adjust])
            .for_each(|((text, signal), adjust)| self.draft.add_input(name, text, Feed::Signal(adjust(signal))));
    }

    /// Adds the textures that nothing has looked at, so that each is told of.
    fn finish(mut self) -> Draft {
        for used in self.material.textures.iter().filter(|used| !self.seen.contains(&used.texture.element.element_id)) {
            let text = main_file(&used.texture).map_or_else(String::new, |(file, _)| name_of(file));
            self.draft.add_input(&used.material_prop, text, Feed::Unrun(String::new()));
        }
        self.draft
    }
}
