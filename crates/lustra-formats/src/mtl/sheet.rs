//! One material's statements while they are converted. Whatever is read is checked here, and every statement
//! ends with an account of what became of it, so none can be dropped in silence.

use std::ops::RangeInclusive;

use glam::Vec3;
use lustra_scene::{Channel, Code, Material, Property, Slot, SlotKind, Texture, srgb_encode};

use super::Library;
use super::dialect::Conventions;
use super::keyword::Keyword;
use super::map::MapStatement;
use super::parse::{Definition, StatementValue};
use super::textures::MapTextures;
use crate::derived::Recipe;
use crate::error::Result;
use crate::report::assignment;
use crate::session::{Place, Session};
use crate::text::{quoted, shortened};
use crate::{Outcome, PropertyReport};

pub(super) const UNIT: RangeInclusive<f32> = 0.0..=1.0;
/// Far above any exponent or radiance in use, and low enough that products of such numbers stay finite.
pub(super) const POSITIVE: RangeInclusive<f32> = 0.0..=1e9;

pub(super) struct Sheet<'a> {
    pub material: Material,
    pub conventions: Conventions,
    pub textures: &'a mut MapTextures,
    pub session: &'a Session<'a>,
    definition: &'a Definition,
    library: &'a Library,
    /// For each statement, the worst outcome so far and everything that it became.
    accounts: Vec<Option<(Outcome, String)>>,
}

impl<'a> Sheet<'a> {
    pub fn new(
        material: Material,
        definition: &'a Definition,
        library: &'a Library,
        textures: &'a mut MapTextures,
        session: &'a Session<'a>,
    ) -> Self {
        let accounts = vec![None; definition.statements.len()];
        Self { material, conventions: library.conventions, textures, session, definition, library, accounts }
    }

    /// Whether the statement is there at all, even malformed.
    pub fn has(&self, keyword: Keyword) -> bool {
        self.definition.find(keyword).is_some()
    }

    pub fn has_default_grey(&self) -> bool {
        self.library.writer.left_default_grey(self.definition)
    }

    /// The height of the highest relief that any material makes of the image of `map`.
    pub fn highest_relief(&self, map: &MapStatement) -> f32 {
        self.textures.highest_relief(self.library, map)
    }

    /// Records what the statement became, if it is there. One that was given up as malformed stays so.
    pub fn account(&mut self, keyword: Keyword, outcome: Outcome, became: &str) {
        let Some(at) = self.definition.find(keyword) else { return };
        match &mut self.accounts[at] {
            Some((Outcome::Ignored, _)) => {}
            Some(_) if outcome == Outcome::Ignored => {}
            Some((worst, all)) => (*worst, *all) = (outcome.max(*worst), format!("{all}; {became}")),
            empty => *empty = Some((outcome, became.to_owned())),
        }
    }

    /// Gives a diagnostic that starts with the statement's keyword, and records the same as its account.
    pub fn say(&mut self, keyword: Keyword, code: Code, outcome: Outcome, what: &str) {
        let Some(at) = self.definition.find(keyword) else { return };
        if !matches!(self.accounts[at], Some((Outcome::Ignored, _))) {
            self.report(at, code, what);
            self.account(keyword, outcome, what);
        }
    }

    /// Warnings name the material. Notes do not, so that the same one about many materials folds.
    fn report(&self, at: usize, code: Code, what: &str) {
        let statement = &self.definition.statements[at];
        let mut message = format!("{} {what}", shortened(&statement.word));
        if code.severity() != lustra_scene::Severity::Note {
            message = format!("material {}: {message}", quoted(&self.material.name));
        }
        self.session.report(code, Place::Line(&self.library.file, statement.line), message);
    }

    /// Sets a factor from a statement.
    pub fn set(&mut self, keyword: Keyword, outcome: Outcome, property: Property, value: Vec3) {
        self.material.factors.set(property, value);
        self.account(keyword, outcome, &assignment(property, value));
    }

    pub fn set_number(&mut self, keyword: Keyword, outcome: Outcome, property: Property, value: f32) {
        self.set(keyword, outcome, property, Vec3::splat(value));
    }

    /// The statement's numbers within `range`. Call it once for a keyword, since it reports what is wrong.
    pub fn color(&mut self, keyword: Keyword, range: RangeInclusive<f32>) -> Option<Vec3> {
        let statement = &self.definition.statements[self.definition.find(keyword)?];
        let written = match statement.value {
            StatementValue::Numbers(numbers) => numbers,
            StatementValue::Linear(rgb)
                if self.conventions.is_linear || !matches!(keyword, Keyword::Kd | Keyword::Ke) =>
            {
                rgb
            }
            StatementValue::Linear(rgb) => rgb.map(srgb_encode),
            StatementValue::Halo(least) => {
                let what = "-halo is drawn as an even opacity, not one that grows towards the outline";
                self.say(keyword, Code::UnsupportedProperty, Outcome::Approximated, what);
                Vec3::splat(least)
            }
            StatementValue::Spectral => {
                self.say(
                    keyword,
                    Code::UnsupportedProperty,
                    Outcome::Ignored,
                    "spectral is not supported; the default is used",
                );
                return None;
            }
            _ => Vec3::NAN,
        };
        let (value, text) = (written.map(|number| number.clamp(*range.start(), *range.end())), quoted(&statement.text));
        // Clamping a negative roughness or opacity to 0 would make a mirror, or nothing at all.
        if !written.is_finite() || written.max_element() < range.start() - 1e-3 {
            self.say(
                keyword,
                Code::BadValue,
                Outcome::Ignored,
                &format!("{text} is not a valid value; the default is used"),
            );
            return None;
        }
        if !value.abs_diff_eq(written, 1e-3) {
            let what = format!("{text} is clamped to between {} and {}", range.start(), range.end());
            self.say(keyword, Code::ValueClamped, Outcome::Repaired, &what);
        }
        Some(value)
    }

    pub fn number(&mut self, keyword: Keyword, range: RangeInclusive<f32>) -> Option<f32> {
        self.color(keyword, range).map(|numbers| numbers.x)
    }

    /// The statement's image as its options read it. Call it once for a keyword, since it reports what is wrong.
    pub fn texture(&mut self, keyword: Keyword) -> Option<(Texture, &'a MapStatement)> {
        let at = self.definition.find(keyword)?;
        let Some((statement, map)) = self.definition.map(keyword) else {
            self.say(keyword, Code::BadValue, Outcome::Ignored, "has no file name");
            return None;
        };
        let (texture, faults) = self.textures.get(self.library, map)?;
        for (code, message) in &faults {
            self.session.report(*code, Place::Line(&self.library.file, statement.line), message);
        }
        let Some(mut texture) = texture else {
            self.accounts[at] = faults.into_iter().next().map(|(_, message)| (Outcome::Ignored, message));
            return None;
        };
        texture.sampler.mag = self.conventions.magnification;
        for option in &map.harmless {
            self.report(at, Code::UnusedProperty, &format!("option {option} has no effect"));
        }
        for option in &map.ignored {
            self.say(
                keyword,
                Code::UnsupportedProperty,
                Outcome::Approximated,
                &format!("option {} is ignored", quoted(option)),
            );
        }
        Some((texture, map))
    }

    /// Puts a texture in a slot, with MTL's idea of which channel it reads.
    pub fn attach(&mut self, keyword: Keyword, outcome: Outcome, slot: Slot, mut texture: Texture) -> Result<()> {
        let info = slot.info();
        match (info.kind, texture.channel) {
            (SlotKind::Scalar(_), None) => texture.channel = Some(Channel::Luminance),
            (SlotKind::Color, Some(channel)) if matches!(slot, Slot::SpecularTint | Slot::SheenColor) => {
                texture = self.textures.baked(&texture, Recipe::Grey(channel), self.session)?;
            }
            (SlotKind::Color, Some(_)) => {
                self.say(keyword, Code::UnusedProperty, Outcome::Honoured, "option -imfchan has no effect on a colour");
            }
            _ => {}
        }
        self.material.textures.insert(slot, texture);
        self.account(keyword, outcome, &format!("{} texture", info.name));
        Ok(())
    }

    /// Attaches the statement's texture if it has one, and says whether it did.
    pub fn attach_map(&mut self, keyword: Keyword, outcome: Outcome, slot: Slot) -> Result<bool> {
        let Some((texture, _)) = self.texture(keyword) else { return Ok(false) };
        self.attach(keyword, outcome, slot, texture)?;
        Ok(true)
    }

    /// Reports every statement that nothing has accounted for.
    pub fn finish(mut self) -> (Material, Vec<PropertyReport>) {
        let mut properties = Vec::with_capacity(self.accounts.len());
        let mut holders = Vec::new();
        for (at, statement) in self.definition.statements.iter().enumerate() {
            let (outcome, became) = self.accounts[at].take().unwrap_or_else(|| {
                if !holders.iter().any(|(keyword, _)| *keyword == statement.keyword) {
                    holders.push((statement.keyword, self.definition.find(statement.keyword)));
                }
                let (code, what) = match statement.keyword {
                    Keyword::Unknown => (Code::UnknownStatement, "is not an MTL statement, and is ignored"),
                    Keyword::Disp => {
                        (Code::UnsupportedProperty, "gives way to bump or norm, and the mesh is not displaced")
                    }
                    Keyword::Decal => (Code::UnsupportedProperty, "is ignored: decals are not drawn"),
                    Keyword::Refl => (Code::UnsupportedProperty, "is ignored: surfaces reflect --env instead"),
                    Keyword::Ka | Keyword::MapKa => {
                        (Code::UnusedProperty, "is not used: ambient light takes the base colour")
                    }
                    Keyword::Hint => (Code::UnusedProperty, "has no effect"),
                    keyword if holders.contains(&(keyword, Some(at))) => {
                        (Code::UnusedProperty, "has no effect on this material")
                    }
                    _ if matches!(statement.value, StatementValue::Malformed) => {
                        (Code::BadValue, "is malformed; another line gives its value")
                    }
                    _ => (Code::UnusedProperty, "is replaced by a later line"),
                };
                self.report(at, code, what);
                (Outcome::Ignored, what.to_owned())
            });
            let (name, value) = (shortened(&statement.word).into(), shortened(&statement.text).into());
            properties.push(PropertyReport { name, value, became, outcome });
        }
        (self.material, properties)
    }
}
