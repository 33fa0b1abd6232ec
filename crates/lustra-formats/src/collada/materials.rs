//! The effects of COLLADA's common profile.

use glam::{Affine2, Vec2, Vec4};
use lustra_scene::{Channel, Code, Filter, Property, Slot, Wrap};

use super::document::{Document, name_of, number};
use crate::Outcome::{Honoured, Ignored, Repaired};
use crate::derived::BUMP_HEIGHT;
use crate::network::shaders::Phong;
use crate::network::{ColorSpace, Draft, Feed, ImageFile, Read, Signal};
use crate::xml::{self, Element};

/// Each name that an effect gives its texture coordinates, with the mesh's set that it is bound to.
pub(super) type Bindings = Vec<(String, String)>;

struct Effect<'a> {
    document: &'a Document<'a>,
    element: &'a Element,
    bindings: &'a Bindings,
    /// `<phong>` or the like.
    shader: &'a Element,
    draft: Draft,
}

pub(super) fn draft(material: &Element, bindings: &Bindings, document: &Document) -> Draft {
    let effect = material.child("instance_effect").and_then(|instance| document.follow("effect", instance.word("url")));
    let technique = effect.and_then(|effect| effect.child("profile_COMMON/technique"));
    let shader =
        technique.and_then(|it| ["phong", "blinn", "lambert", "constant"].iter().find_map(|name| it.child(name)));
    let Some((element, shader)) = effect.zip(shader) else {
        let mut draft = Draft::plain(false);
        draft.material.name = name_of(material).to_owned();
        draft.remark(Code::UnsupportedProperty, "it has no effect in the common profile; the default material is used");
        return draft;
    };
    Effect { document, element, bindings, shader, draft: Draft::new(name_of(material)) }.bind()
}

impl<'a> Effect<'a> {
    fn bind(mut self) -> Draft {
        let (diffuse, emissive) = (self.get("diffuse"), self.get("emission").unwrap_or(0.0.into()));
        self.draft.material.unlit = self.shader.name == "constant";
        let (diffuse, emissive) = match self.draft.material.unlit {
            true => (diffuse.filter(|_| emissive.is(0.0)).unwrap_or(emissive), 0.0.into()),
            false => (diffuse.unwrap_or(1.0.into()), emissive),
        };
        let (highlight, opacity) = (self.get("specular").zip(self.get("shininess")), self.opacity());
        Phong { diffuse, emissive, highlight, opacity, is_linear: self.document.is_from_blender() }
            .bind(&mut self.draft);
        match self.get("index_of_refraction") {
            Some(ior) if ior.number() > 1.0 => self.draft.bind(Property::Ior, ior),
            Some(ior) => self.draft.say(&ior, Code::Placeholder, Repaired, "of 1 or less is a placeholder; ior = 1.5"),
            None => {}
        }
        if let Some(ambient) = self.get("ambient") {
            self.draft.say(&ambient, Code::UnusedProperty, Ignored, "is not used: ambient light takes the base colour");
        }
        for unread in ["reflective", "reflectivity"].map(|name| self.get(name)).into_iter().flatten() {
            let code = if unread.constant().is_some() { Code::UnusedProperty } else { Code::UnsupportedProperty };
            self.draft.say(&unread, code, Ignored, "is ignored: surfaces reflect --env by their highlight");
        }
        if let Some(texture) =
            self.element.descendants().find_map(|it| it.child("texture").filter(|_| it.name == "bump"))
        {
            let (text, read) = self.read(texture, ColorSpace::Raw);
            self.draft.add_input("bump", text, Feed::Bump(Signal::from(read).channel(Channel::Luminance), BUMP_HEIGHT));
            self.draft.pass_normal("bump", Slot::Normal);
        }
        self.draft
    }

    /// The parameter `sid`.
    fn parameter(&self, sid: &str) -> Option<&'a Element> {
        self.element.descendants().find(|it| it.name == "newparam" && it.word("sid") == sid.trim())
    }

    fn get(&mut self, name: &str) -> Option<Signal> {
        self.get_with(name, |read| read)
    }

    fn get_with(&mut self, name: &str, adjust: impl FnOnce(Read) -> Read) -> Option<Signal> {
        let input = self.shader.child(name)?;
        if let Some(texture) = input.child("texture") {
            let (text, read) = self.read(texture, ColorSpace::Srgb);
            return Some(self.draft.input(name, text, adjust(read)));
        }
        let owner = input.child("param").and_then(|param| self.parameter(param.word("ref"))).unwrap_or(input);
        let text = owner.children.iter().find(|it| it.name == "color" || it.name.starts_with("float"))?.text.trim();
        let value = match xml::numbers(text)[..] {
            [number] => Vec4::splat(number as f32),
            [r, g, b, ref rest @ ..] => glam::DVec4::new(r, g, b, rest.first().copied().unwrap_or(1.0)).as_vec4(),
            _ => Vec4::NAN,
        };
        Some(self.draft.input(name, text, value))
    }

    /// The four modes of COLLADA 1.5, chapter 7, "Determining Transparency".
    fn opacity(&mut self) -> Signal {
        let mode = self.shader.child("transparent").and_then(|it| it.get("opaque")).unwrap_or("A_ONE");
        let is_alpha = mode.starts_with("A_");
        let color = self.get_with("transparent", |read| Read { is_coverage: is_alpha, space: ColorSpace::Raw, ..read });
        let factor = self.get("transparency");
        let share = color.map_or(1.0.into(), |it| it.channel(if is_alpha { Channel::A } else { Channel::Luminance }))
            * factor.unwrap_or(1.0.into());
        let opacity = if mode.ends_with("ZERO") { share * -1.0 + 1.0 } else { share };
        if opacity.is(0.0) {
            // SketchUp before 7.1 and the FBX SDK write the transparency where the opacity is due.
            self.draft.say(&opacity, Code::OpacityRepaired, Repaired, "would make it invisible, and is read as opaque");
            return 1.0.into();
        }
        self.draft.account(&opacity, Honoured, mode);
        opacity
    }

    /// The name of a `<texture>`'s image, and its lookup.
    fn read(&self, texture: &Element, space: ColorSpace) -> (String, Read) {
        let (document, name) = (self.document, texture.word("texture"));
        let sampler = self.parameter(name).and_then(|it| it.child("sampler2D"));
        let surface = sampler
            .and_then(|it| self.parameter(&it.child("source")?.text))
            .and_then(|it| it.child("surface/init_from"));
        let id = surface
            .map(|it| it.text.as_str())
            .or(sampler.and_then(|it| it.child("instance_image")?.get("url")))
            .unwrap_or(name);
        let image = document.find("image", id);
        let from = image.and_then(|image| image.child("init_from/ref").or(image.child("init_from")));
        let uri = from.map_or(id, |from| from.text.trim());
        let file = match image.and_then(|image| image.child("data").or(image.child("init_from/hex"))) {
            Some(hex) => {
                let digits: Vec<u8> = hex.text.chars().filter_map(|digit| Some(digit.to_digit(16)? as u8)).collect();
                ImageFile::Embedded {
                    label: id.to_owned(),
                    index: document
                        .session
                        .embed(digits.as_chunks().0.iter().map(|[high, low]| 16 * high + low).collect()),
                }
            }
            None => {
                let path = uri.strip_prefix("file://").unwrap_or(uri);
                let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
                ImageFile::Side { spellings: vec![decoded, path.to_owned()], folder: String::new() }
            }
        };
        // Maya's placement, which 3ds Max and FCollada write too.
        let extra = |name: &str, default: f32| {
            texture.descendants().find_map(|it| number(it, name)).map_or(default, |number| number as f32)
        };
        let (scale, offset) = (
            Vec2::new(extra("repeatU", 1.0), extra("repeatV", 1.0)),
            Vec2::new(extra("offsetU", 0.0), extra("offsetV", 0.0)),
        );
        let turn = Affine2::from_angle_translation(extra("rotateUV", 0.0).to_radians(), Vec2::splat(0.5))
            * Affine2::from_translation(Vec2::splat(-0.5));
        let mut read = Read::new(file, space).placed(turn * Affine2::from_scale_angle_translation(scale, 0.0, offset));
        let word = |name: &str| sampler.and_then(|it| it.child(name)).map_or("", |it| it.text.trim());
        read.sampler.wrap = ["wrap_s", "wrap_t"].map(|name| match word(name) {
            "MIRROR" => Wrap::Mirror,
            "CLAMP" | "BORDER" => Wrap::Clamp,
            _ => Wrap::Repeat,
        });
        read.sampler.mag = if word("magfilter") == "NEAREST" { Filter::Nearest } else { Filter::Linear };
        let bound = self.bindings.iter().find(|(semantic, _)| semantic == texture.word("texcoord"));
        read.uv_set = bound.map(|(_, set)| set.clone()).unwrap_or_default();
        (uri.to_owned(), read)
    }
}
