//! From the signals that drafts have bound to factors and textures.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec3};
use lustra_scene::{AlphaMode, Channel, Code, Geometry, Image, Material, Property, Slot, SlotKind, Texture, Wide};
use rustc_hash::FxHashMap;

use super::baking::{Lookup, bake, texture_of};
use super::draft::Binding;
use super::library::Library;
use super::signal::Term;
use super::{Draft, Signal};
use crate::Outcome::{Approximated, Honoured, Ignored, Repaired};
use crate::Report;
use crate::derived::{BUMP_HEIGHT, Relief};
use crate::error::Result;
use crate::report::assignment;
use crate::session::Session;

/// A texture, and the factor that goes with it.
type Mapped = (Texture, Vec3);

struct Realiser<'a> {
    library: Library,
    session: &'a Session<'a>,
    /// By the term's digest, the slot and the bits of the height.
    textures: FxHashMap<(u64, Slot, Option<u32>), Option<Mapped>>,
    /// By the address of an image that the library or `textures` holds.
    histograms: FxHashMap<(*const Image, Channel), [usize; 256]>,
}

/// The material of each of `drafts`, with which `geometries` are drawn.
pub(crate) fn realise(
    drafts: Vec<Draft>,
    geometries: &[Vec<&Geometry>],
    session: &Session,
    report: &mut Report,
) -> Result<Vec<Material>> {
    let library = Library::load(&drafts, geometries, session, &mut report.textures)?;
    let (mut realiser, mut materials) =
        (Realiser { library, session, textures: FxHashMap::default(), histograms: FxHashMap::default() }, Vec::new());
    for (mut draft, geometries) in drafts.into_iter().zip(geometries) {
        let (_about, uv_sets) = (session.about_material(materials.len()), draft.needs().uv_sets);
        let bindings = std::mem::take(&mut draft.bindings);
        for binding in &bindings {
            realiser.apply(binding, &uv_sets, &mut draft)?;
        }
        realiser.settle_alpha(&bindings, &mut draft)?;
        let factors = &mut draft.material.factors;
        if draft.is_solid && factors.transmission > 0.0 {
            factors.thickness =
                geometries.iter().map(|it| it.bounds().size().min_element()).fold(0.0, f32::max).min(f32::MAX);
        }
        let (material, account) = draft.finish(session);
        materials.push(material);
        report.materials.push(account);
    }
    Ok(materials)
}

impl Realiser<'_> {
    fn apply(&mut self, binding: &Binding, uv_sets: &[String], draft: &mut Draft) -> Result<()> {
        let (signal, reads) = (&binding.signal, binding.signal.term.reads());
        for (code, message) in reads.iter().flat_map(|read| self.library.faults(read)) {
            draft.remark(*code, message);
        }
        let has_images = !reads.is_empty() && reads.iter().all(|read| self.library.tiles(read).is_some());
        let mapped = binding.slot.filter(|_| has_images).map(|slot| self.texture(binding, slot)).transpose()?.flatten();
        let (Some(slot), Some((mut texture, factor))) = (binding.slot, mapped) else {
            let outcome = if reads.is_empty() { Honoured } else { Ignored };
            let value = signal.constant().unwrap_or(signal.stand_in).truncate();
            match binding.property {
                Some(property) => set(draft, signal, outcome, property, value),
                None => draft.account(signal, outcome, "no texture"),
            }
            return Ok(());
        };
        if reads.iter().any(|read| read.uv_set != reads[0].uv_set) || !uv_sets.contains(&reads[0].uv_set) {
            draft.approximate(signal, "reads more sets of texture coordinates than can be drawn");
        } else if reads.iter().any(|read| !read.lies_like(&reads[0])) {
            draft.say(
                signal,
                Code::Interpreted,
                Approximated,
                "is baked into one image, though its images lie differently",
            );
        }
        texture.uv_set = uv_sets.iter().position(|name| *name == reads[0].uv_set).unwrap_or(0) as u8;
        draft.material.textures.insert(slot, texture);
        draft.account(signal, Honoured, &format!("{} texture", slot.name()));
        let scale = match slot {
            Slot::Normal => Some(Property::NormalScale),
            Slot::ClearcoatNormal => Some(Property::ClearcoatNormalScale),
            _ => None,
        };
        if let Some(property) = binding.property.or(scale) {
            let info = property.info();
            draft.material.factors.set(property, factor.clamp(Vec3::splat(info.min), Vec3::splat(info.max)));
        }
        Ok(())
    }

    fn texture(&mut self, Binding { signal, relief, property, .. }: &Binding, slot: Slot) -> Result<Option<Mapped>> {
        let key = (signal.term.digest(), slot, relief.map(|(height, _)| height.to_bits()));
        if let Some(known) = self.textures.get(&key) {
            return Ok(known.clone());
        }
        let read = signal.term.affine().and_then(|(read, ..)| read);
        let tiles = read.and_then(|read| self.library.tiles(read));
        let is_normal_map = tiles
            .into_iter()
            .flat_map(|tiles| tiles.values())
            .take(1)
            .any(|image| relief.is_some() && Relief::of(image) == Relief::Normals);
        let most = property.map_or(1.0, |property| property.info().max);
        let mapped = match relief {
            Some((height, true)) if is_normal_map => read
                .zip(tiles)
                .and_then(|(read, tiles)| texture_of(read, tiles))
                .map(|it| (it, Vec3::splat(height / BUMP_HEIGHT))),
            None if let Some(direct) = self.direct(&signal.term, slot, most) => Some(direct),
            _ => self.baked(&signal.term, slot, relief.map(|(height, _)| height))?,
        };
        self.textures.insert(key, mapped.clone());
        Ok(mapped)
    }

    fn baked(&self, term: &Term, slot: Slot, height: Option<f32>) -> Result<Option<Mapped>> {
        Ok(bake(term, slot, height, &self.library, self.session)?.map(|(texture, peak)| (texture, Vec3::splat(peak))))
    }

    /// The image itself, if `slot` can read `term` from it with a factor of at `most`.
    fn direct(&self, term: &Term, slot: Slot, most: f32) -> Option<Mapped> {
        let (read, matrix, bias) = term.affine().filter(|(_, matrix, bias)| matrix.is_finite() && bias.is_finite())?;
        let read = read.filter(|read| read.has_border == [false; 2])?;
        let texture = texture_of(read, self.library.tiles(read)?)?;
        let Lookup { is_srgb, has_no_alpha, image, .. } = Lookup::new(read, &texture.image);
        let scale = Mat3::from_mat4(matrix).diagonal();
        let is_diagonal = (0..3).all(|row| matrix.row(row) == Mat4::from_diagonal(scale.extend(0.0)).row(row));
        match slot.info().kind {
            SlotKind::Color => {
                let fits = is_diagonal
                    && bias.truncate() == Vec3::ZERO
                    && scale.min_element() >= 0.0
                    && scale.max_element() <= most;
                (fits && (is_srgb || matches!(image.wide, Wide::Linear(_)))).then_some((texture, scale))
            }
            SlotKind::Vector => {
                // Scaling x and y about the middle is what the normal's own scale does.
                let due = Vec3::new(scale.x, scale.x, 1.0);
                let fits =
                    is_diagonal && scale.abs_diff_eq(due, 1e-2) && bias.truncate().abs_diff_eq(0.5 - 0.5 * due, 1e-2);
                (fits && !is_srgb && (slot != Slot::Anisotropy || scale.x == 1.0))
                    .then_some((texture, Vec3::splat(scale.x)))
            }
            SlotKind::Scalar(_) => {
                let (row, channels) =
                    (matrix.row(0), [Channel::R, Channel::G, Channel::B, Channel::A, Channel::Luminance]);
                let gain = row.element_sum();
                let channel = channels
                    .into_iter()
                    .find(|channel| row.abs_diff_eq(gain * channel.weights(), 1e-5 * gain.abs()))?;
                let peak = bias.x.max(bias.x + gain);
                let factor = if peak > 0.0 { peak.min(most) } else { 1.0 };
                let own = if has_no_alpha && channel == Channel::A { Channel::Luminance } else { channel };
                let texture = Texture { channel: Some(own), gain: gain / factor, bias: bias.x / factor, ..texture };
                (!is_srgb || channel == Channel::A).then_some((texture, Vec3::splat(factor)))
            }
        }
    }

    /// The share of the texels of `mask` whose value `counts`.
    fn share(&mut self, mask: &Texture, counts: impl Fn(f32) -> bool) -> f32 {
        let (channel, mut sums) = (mask.channel.unwrap_or(Channel::A), [0; 2]);
        for image in mask.images() {
            let histogram = self
                .histograms
                .entry((Arc::as_ptr(image), channel))
                .or_insert_with(|| crate::derived::histogram(image, channel));
            histogram
                .iter()
                .zip(0u16..)
                .for_each(|(count, level)| sums[usize::from(counts(mask.scalar(f32::from(level) / 255.0)))] += count);
        }
        sums[1] as f32 / (sums[0] + sums[1]) as f32
    }

    /// Chooses the alpha mode, and has the alpha of the base colour's image count once if it is the mask, and else not.
    fn settle_alpha(&mut self, bindings: &[Binding], draft: &mut Draft) -> Result<()> {
        let material = &mut draft.material;
        let mask = material.textures.remove(&Slot::Alpha).filter(|mask| self.share(mask, |alpha| alpha < 0.999) > 0.0);
        material.alpha_mode = match (draft.alpha_mode, &mask) {
            (Some(AlphaMode::Opaque), _) => AlphaMode::Opaque,
            (Some(AlphaMode::Blend) | None, None) if material.factors.alpha == 1.0 && !draft.has_vertex_alpha => {
                AlphaMode::Opaque
            }
            (Some(mode), _) => mode,
            (None, Some(mask))
                if material.factors.alpha == 1.0 && self.share(mask, |alpha| (0.1..0.9).contains(&alpha)) < 0.2 =>
            {
                AlphaMode::Mask
            }
            (None, _) => AlphaMode::Blend,
        };
        if material.alpha_mode == AlphaMode::Opaque {
            return Ok(());
        }
        if let Some(base) = material.textures.get_mut(&Slot::BaseColor) {
            let own = Texture { channel: Some(Channel::A), ..base.clone() };
            let reading = |it: &Texture| {
                (Arc::as_ptr(&it.image), it.sampler, it.transform, it.uv_set, it.channel, it.gain, it.bias)
            };
            if mask.as_ref().is_some_and(|mask| reading(mask) == reading(&own)) {
                return Ok(());
            }
            let binding = bindings.iter().rfind(|binding| binding.slot == Some(Slot::BaseColor));
            if let Some(Binding { signal, .. }) = binding.filter(|_| self.share(&own, |alpha| alpha < 0.999) > 0.0) {
                // No slot reads a computed term from its image as it is, and a baked image is opaque.
                let opaque = Signal::computed("opaque", &[signal], |values| values[0].with_w(1.0));
                let binding = Binding {
                    property: Some(Property::BaseColor),
                    slot: Some(Slot::BaseColor),
                    signal: opaque,
                    relief: None,
                };
                if let Some((texture, factor)) = self.texture(&binding, Slot::BaseColor)? {
                    (*base, material.factors.base_color) = (Texture { uv_set: base.uv_set, ..texture }, factor);
                }
            }
        }
        material.textures.extend(mask.map(|mask| (Slot::Alpha, mask)));
        Ok(())
    }
}

fn set(draft: &mut Draft, signal: &Signal, outcome: crate::Outcome, property: Property, value: Vec3) {
    let info = property.info();
    let value = if info.is_color { value } else { Vec3::splat(value.x) };
    if value.to_array().iter().all(|&number| property.allows(number)) {
        draft.material.factors.set(property, value);
        return draft.account(signal, outcome, &assignment(property, value));
    }
    // Clamping a negative roughness or opacity to 0 would make a mirror, or nothing at all.
    if !value.is_finite() || value.max_element() < info.min - 1e-3 {
        return draft.say(
            signal,
            Code::BadValue,
            Ignored,
            &format!("is not a valid {}; the default is used", info.name),
        );
    }
    let clamped = value.clamp(Vec3::splat(info.min), Vec3::splat(info.max));
    draft.material.factors.set(property, clamped);
    match clamped.abs_diff_eq(value, 1e-3) {
        true => draft.account(signal, outcome, &assignment(property, clamped)),
        false => {
            draft.say(signal, Code::ValueClamped, Repaired, &format!("is clamped: {}", assignment(property, clamped)))
        }
    }
}
