//! The options and the file name of a map statement.

use std::sync::Arc;

use glam::{Affine2, Mat2, Vec2};
use lustra_scene::{Channel, Image, Texture, Wrap};

use super::numbers::{Numbers, without_comment};
use crate::text::{split_word_str, unquoted};

/// Options that the 1995 specification or a later writer defines, and that change nothing we draw.
const HARMLESS: [&str; 7] = ["-blendu", "-blendv", "-cc", "-boost", "-texres", "-type", "-colorspace"];
const EFFECTIVE: [&str; 7] = ["-o", "-s", "-t", "-mm", "-bm", "-clamp", "-imfchan"];

#[derive(Clone)]
pub(super) struct MapStatement {
    /// The file name, and after it the same with what looks like a comment left in.
    pub names: Vec<String>,
    pub offset: Vec2,
    pub scale: Vec2,
    pub base: f32,
    pub gain: f32,
    pub bump_multiplier: f32,
    pub clamp: bool,
    pub channel: Option<Channel>,
    /// Options that have no effect on any picture.
    pub harmless: Vec<String>,
    /// Options that are unknown, malformed or not drawn.
    pub ignored: Vec<String>,
}

impl MapStatement {
    /// `None` without a file name.
    pub fn parse(text: &str, numbers: &mut Numbers) -> Option<Self> {
        let mut map = Self {
            names: Vec::new(),
            offset: Vec2::ZERO,
            scale: Vec2::ONE,
            base: 0.0,
            gain: 1.0,
            bump_multiplier: 1.0,
            clamp: false,
            channel: None,
            harmless: Vec::new(),
            ignored: Vec::new(),
        };
        let whole = map.options(text, true, numbers);
        let bare = without_comment(whole);
        let (name, after) = bare.split_at(name_length(bare));
        let left = map.options(after.trim_start(), false, numbers);
        if !left.is_empty() {
            map.ignored.push(left.to_owned());
        }
        map.names = [name, whole].map(|name| unquoted(name).to_owned()).into();
        map.names.dedup();
        (!map.names[0].is_empty() && !name.starts_with('#')).then_some(map)
    }

    /// Reads the options at the start of `text` and returns the rest. Before the name, the last word is the
    /// name even if it looks like an option or a number.
    fn options<'a>(&mut self, mut text: &'a str, before_name: bool, numbers: &mut Numbers) -> &'a str {
        let next = |text: &'a str| {
            Some(split_word_str(text)).filter(|(word, rest)| !(word.is_empty() || (before_name && rest.is_empty())))
        };
        while let Some((option, mut rest)) = next(text).filter(|(word, _)| word.starts_with('-')) {
            let lower = option.to_ascii_lowercase();
            let most = match lower.as_str() {
                "-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-cc" | "-type" | "-colorspace" => 0,
                "-bm" | "-boost" | "-texres" => 1,
                "-mm" => 2,
                _ => 3,
            };
            let mut values = Vec::new();
            while let Some((word, after)) = next(rest).filter(|_| values.len() < most) {
                let is_non_finite = || word.contains(".#") || word.parse::<f32>().is_ok();
                let Some(value) = numbers.read(word).or_else(|| is_non_finite().then_some(f32::NAN)) else { break };
                values.push(value);
                rest = after;
            }
            let mut word = String::new();
            if let Some((argument, after)) = next(rest).filter(|_| most == 0) {
                (word, rest) = (argument.to_ascii_lowercase(), after);
            }
            if HARMLESS.contains(&lower.as_str()) {
                self.harmless.push(lower);
            } else if values.iter().any(|value| value.is_nan()) || self.set(&lower, &values, &word).is_none() {
                self.ignored.push(text[..text.len() - rest.len()].trim_end().to_owned());
            }
            text = rest;
        }
        text
    }

    fn set(&mut self, option: &str, values: &[f32], word: &str) -> Option<()> {
        let pair = |default: f32| Some(Vec2::new(*values.first()?, values.get(1).copied().unwrap_or(default)));
        match (option, word) {
            ("-o", _) => self.offset = pair(0.0)?,
            ("-s", _) => self.scale = pair(1.0)?,
            ("-t", _) if pair(0.0)? == Vec2::ZERO => {}
            ("-mm", _) => [self.base, self.gain] = pair(1.0)?.into(),
            ("-bm", _) => self.bump_multiplier = *values.first()?,
            ("-clamp", "on" | "1" | "true") => self.clamp = true,
            ("-clamp", "off" | "0" | "false") => self.clamp = false,
            ("-imfchan", "r") => self.channel = Some(Channel::R),
            ("-imfchan", "g") => self.channel = Some(Channel::G),
            ("-imfchan", "b") => self.channel = Some(Channel::B),
            ("-imfchan", "m" | "a") => self.channel = Some(Channel::A),
            ("-imfchan", "l") => self.channel = Some(Channel::Luminance),
            _ => return None,
        }
        Some(())
    }

    /// MTL's uv′ = s·uv + o counts v from the bottom, and ours from the top.
    pub fn transform(&self) -> Affine2 {
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Affine2::from_mat2_translation(Mat2::from_diagonal(self.scale), offset)
    }

    /// How far white lies above black if the image holds heights, in UV units. MTL leaves that open.
    pub fn relief(&self) -> f32 {
        (crate::derived::BUMP_HEIGHT * self.bump_multiplier * self.gain).clamp(-1e9, 1e9)
    }

    /// How the options read `image`.
    pub fn texture(&self, image: Arc<Image>) -> Texture {
        let mut texture = Texture {
            transform: self.transform(),
            channel: self.channel,
            gain: self.gain,
            bias: self.base,
            ..Texture::new(image)
        };
        texture.sampler.wrap = [if self.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
        texture
    }
}

/// Where the name at the start of `text` ends: at its closing quote, or before the first option after it.
fn name_length(text: &str) -> usize {
    if let Some(close) = text.strip_prefix('"').and_then(|rest| rest.find('"')) {
        return close + 2;
    }
    let is_option = |at: &usize| {
        let word = split_word_str(&text[*at..]).0;
        HARMLESS.iter().chain(&EFFECTIVE).any(|option| option.eq_ignore_ascii_case(word))
    };
    let mut starts = text.match_indices('-').map(|(at, _)| at).filter(|&at| text[..at].ends_with(char::is_whitespace));
    text[..starts.find(is_option).unwrap_or(text.len())].trim_end().len()
}
