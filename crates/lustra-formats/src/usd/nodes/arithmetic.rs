//! MaterialX's arithmetic nodes, with the formulas of its standard library.

use glam::{Affine2, Mat4, Vec4, Vec4Swizzles};

use super::{Flow, Node, Run, Stop, category};
use crate::network::{Feed, Signal};

type Function = fn(f32) -> f32;
/// Of `in1` and `in2`, with the default of the second.
type Binary = (&'static str, f32, fn(f32, f32) -> f32);

const UNARY: &[(&str, Function)] = &[
    ("absval", f32::abs),
    ("floor", f32::floor),
    ("ceil", f32::ceil),
    ("round", f32::round),
    ("sqrt", f32::sqrt),
    ("exp", f32::exp),
    ("ln", f32::ln),
    ("sin", f32::sin),
    ("cos", f32::cos),
];
const BINARY: &[Binary] = &[
    ("power", 1.0, f32::powf),
    ("min", 0.0, f32::min),
    ("max", 0.0, f32::max),
    ("modulo", 1.0, |a, b| a - b * (a / b).floor()),
];
const OTHERS: &[&str] = &[
    "constant",
    "dot",
    "convert",
    "add",
    "subtract",
    "multiply",
    "divide",
    "invert",
    "mix",
    "clamp",
    "remap",
    "range",
    "smoothstep",
    "contrast",
    "luminance",
    "saturate",
    "extract",
    "separate2",
    "separate3",
    "separate4",
    "swizzle",
    "combine2",
    "combine3",
    "combine4",
    "dotproduct",
    "magnitude",
    "normalize",
    "ifgreater",
    "ifgreatereq",
    "ifequal",
];
/// The default of `lumacoeffs`, which is ACEScg's.
const LUMA: glam::Vec3 = glam::Vec3::new(0.272_228_7, 0.674_081_8, 0.053_689_5);

impl Node<'_, '_> {
    pub(super) fn arithmetic(&mut self) -> Run<Flow> {
        if let Some(&(name, function)) = UNARY.iter().find(|(name, _)| category(self.id, &[name]).is_some()) {
            return Ok(self.signal("in", 0.0)?.map(name, function).into());
        }
        if let Some(&(name, default, function)) = BINARY.iter().find(|(name, ..)| category(self.id, &[name]).is_some())
        {
            return Ok(each(name, &self.signal("in1", 0.0)?, &self.signal("in2", default)?, function).into());
        }
        let kind = category(self.id, OTHERS).ok_or(Stop::Unrun(None))?;
        match (kind, self.flow("in")?) {
            ("dot", Some(flow)) | ("convert", Some(flow @ Flow::Coordinates(..))) => Ok(flow),
            ("normalize", Some(flow @ Flow::Feed(Feed::Geometric | Feed::Heights(..)))) => Ok(flow),
            ("constant", _) => Ok(self.flow("value")?.unwrap_or(0.0.into())),
            ("add" | "subtract" | "multiply" | "divide", _) => self.operator(kind),
            _ => self.function(kind).map(Flow::from),
        }
    }

    fn operator(&mut self, kind: &str) -> Run<Flow> {
        let neutral = f32::from(matches!(kind, "multiply" | "divide"));
        for (own, other) in
            [("in1", "in2"), ("in2", "in1")].into_iter().take(if matches!(kind, "add" | "multiply") { 2 } else { 1 })
        {
            let Some(Flow::Coordinates(set, inner)) = self.flow(own)? else { continue };
            let by = self.constant(other, neutral)?.xy();
            let outer = match kind {
                "add" => Affine2::from_translation(by),
                "subtract" => Affine2::from_translation(-by),
                "multiply" => Affine2::from_scale(by),
                _ => Affine2::from_scale(by.recip()),
            };
            return Ok(Flow::Coordinates(set, outer * inner));
        }
        let (a, b) = (self.signal("in1", 0.0)?, self.signal("in2", neutral)?);
        Ok(match kind {
            "add" => a + b,
            "subtract" => &a - b,
            "multiply" => a * b,
            _ => a * reciprocal(&b),
        }
        .into())
    }

    fn function(&mut self, kind: &'static str) -> Run<Signal> {
        let (input, first_type) = (self.signal("in", 0.0)?, self.id.split('_').nth(2).unwrap_or_default());
        let width = first_type.chars().find_map(|digit| digit.to_digit(10)).unwrap_or(1) as usize;
        let own: Vec4 = Vec4::AXES[..width.min(4)].iter().sum();
        let place_of = |letter: char| ["rgba", "xyzw"].iter().find_map(|letters| letters.find(letter));
        Ok(match kind {
            "convert" if width == 3 => input.linear(Mat4::from_diagonal(own), Vec4::W),
            "convert" | "dot" => input,
            "invert" => &self.signal("amount", 1.0)? - input,
            "mix" => self.signal("bg", 0.0)?.mix(&self.signal("fg", 0.0)?, &self.signal("mix", 0.0)?),
            "clamp" => clamped(&input, &self.signal("low", 0.0)?, &self.signal("high", 1.0)?),
            "remap" | "range" => {
                let (low, high, gamma) =
                    (self.signal("outlow", 0.0)?, self.signal("outhigh", 1.0)?, self.signal("gamma", 1.0)?);
                let mut share = self.share(&input, ["inlow", "inhigh"])?;
                if !gamma.is(1.0) {
                    share =
                        each("gamma", &share, &gamma, |share, gamma| share.abs().powf(gamma.recip()).copysign(share));
                }
                let value = share * (&high - &low) + &low;
                if self.signal("doclamp", 0.0)?.is(0.0) { value } else { clamped(&value, &low, &high) }
            }
            "smoothstep" => self
                .share(&input, ["low", "high"])?
                .map(kind, |t| t.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * t.clamp(0.0, 1.0))),
            "contrast" => {
                let pivot = self.signal("pivot", 0.5)?;
                (&input - &pivot) * self.signal("amount", 1.0)? + pivot
            }
            "luminance" | "saturate" => {
                let grey = input.dot(self.constant("lumacoeffs", LUMA)?.with_w(0.0));
                grey.mix(&input, &if kind == "saturate" { self.signal("amount", 1.0)? } else { Vec4::W.into() })
            }
            "extract" => input.dot(Vec4::AXES[(self.constant("index", 0.0)?.x as usize).min(3)]),
            "separate2" | "separate3" | "separate4" => {
                input.dot(Vec4::AXES[self.output.chars().last().and_then(place_of).unwrap_or(0)])
            }
            "swizzle" => {
                let letters: Vec<char> = self.text("channels")?.chars().collect();
                let letter = |at: usize| letters.get(if letters.len() == 1 { 0 } else { at }).copied().unwrap_or('1');
                let [x, y, z, w] =
                    [0, 1, 2, 3].map(|at| place_of(letter(at)).map_or(Vec4::ZERO, |place| Vec4::AXES[place]));
                input.linear(
                    Mat4::from_cols(x, y, z, w).transpose(),
                    [0, 1, 2, 3].map(|at| f32::from(letter(at) == '1')).into(),
                )
            }
            "combine2" if self.id.ends_with("CF") || self.id.ends_with("VF") => {
                self.signal("in1", 0.0)? * Vec4::ONE.with_w(0.0) + self.signal("in2", 0.0)? * Vec4::W
            }
            "combine2" | "combine3" | "combine4" => (0..4).try_fold(Signal::from(0.0), |sum, at| {
                Ok::<_, Stop>(sum + self.signal(&format!("in{}", at + 1), f32::from(at == 3))? * Vec4::AXES[at])
            })?,
            "dotproduct" => (self.signal("in1", 0.0)? * self.signal("in2", 0.0)?).dot(own),
            "magnitude" => (&input * &input).dot(own).map("sqrt", f32::sqrt),
            "normalize" => {
                Signal::computed((kind, width), &[&input], move |values| (values[0] * own).normalize_or_zero())
            }
            "ifgreater" | "ifgreatereq" | "ifequal" => {
                let (a, b, then, otherwise) = (
                    self.signal("value1", f32::from(kind != "ifequal"))?,
                    self.signal("value2", 0.0)?,
                    self.signal("in1", 0.0)?,
                    self.signal("in2", 0.0)?,
                );
                let holds = move |a: f32, b: f32| (kind != "ifequal" && a > b) || (kind != "ifgreater" && a == b);
                otherwise.mix(
                    &then,
                    &Signal::computed(kind, &[&a, &b], move |values| {
                        Vec4::splat(holds(values[0].x, values[1].x).into())
                    }),
                )
            }
            _ => return Err(Stop::Unrun(None)),
        })
    }

    /// Where `input` lies between the two inputs `ends`, whose defaults are 0 and 1.
    fn share(&mut self, input: &Signal, [low, high]: [&str; 2]) -> Run<Signal> {
        let (low, high) = (self.signal(low, 0.0)?, self.signal(high, 1.0)?);
        Ok((input - &low) * reciprocal(&(&high - &low)))
    }
}

fn each(name: &str, a: &Signal, b: &Signal, function: fn(f32, f32) -> f32) -> Signal {
    Signal::computed(name, &[a, b], move |values| {
        Vec4::from([0, 1, 2, 3].map(|at| function(values[0][at], values[1][at])))
    })
}

fn reciprocal(signal: &Signal) -> Signal {
    signal.map("reciprocal", |number| if number == 0.0 { 0.0 } else { number.recip() })
}

fn clamped(value: &Signal, low: &Signal, high: &Signal) -> Signal {
    each("min", &each("max", value, low, f32::max), high, f32::min)
}
