//! Values that may vary over a surface, and arithmetic on them.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};
use lustra_scene::{Channel, Sampler};
use xxhash_rust::xxh3::Xxh3;

/// The most arguments of one operation.
const MAX_ARGUMENTS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageFile {
    /// The ways that a file in `folder` spells it, the best first.
    Side { spellings: Vec<String>, folder: String },
    /// The place of its bytes among those that the session holds.
    Embedded { label: String, index: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ColorSpace {
    Raw,
    /// Unless the image holds floats.
    Srgb,
    /// sRGB if the image looks it.
    Auto,
}

/// A lookup in an image.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Read {
    pub file: ImageFile,
    pub space: ColorSpace,
    /// The name of the coordinates; empty for the mesh's first.
    pub uv_set: String,
    /// Between coordinates that count from the top left.
    pub transform: Affine2,
    pub sampler: Sampler,
    /// Along u and v, whether transparent black lies outside the image.
    pub has_border: [bool; 2],
    /// Whether an image with no alpha to speak of has its luminance for one.
    pub is_coverage: bool,
}

impl Read {
    pub fn new(file: ImageFile, space: ColorSpace) -> Self {
        Self {
            file,
            space,
            uv_set: String::new(),
            transform: Affine2::IDENTITY,
            sampler: Sampler::default(),
            has_border: [false; 2],
            is_coverage: false,
        }
    }

    /// With a transform between coordinates that count from the bottom left.
    pub fn placed(self, transform: Affine2) -> Self {
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let is_sound = transform.to_cols_array().iter().all(|number| number.abs() < 1e9);
        Self { transform: if is_sound { flip * transform * flip } else { Affine2::IDENTITY }, ..self }
    }

    /// Whether both read the same texel everywhere.
    pub fn lies_like(&self, other: &Self) -> bool {
        (&self.uv_set, self.transform, self.sampler, self.has_border)
            == (&other.uv_set, other.transform, other.sampler, other.has_border)
    }
}

type Operation = Arc<dyn Fn(&[Vec4]) -> Vec4 + Send + Sync>;

#[derive(Clone)]
pub(super) enum Term {
    /// `matrix`·texel + `bias`; without a lookup, the bias alone.
    Affine {
        read: Option<Arc<Read>>,
        matrix: Mat4,
        bias: Vec4,
    },
    Computed {
        operation: Operation,
        arguments: Arc<[Term]>,
        digest: u64,
        cost: u32,
    },
}

impl Term {
    /// Equal for terms of equal value.
    pub fn digest(&self) -> u64 {
        match self {
            Self::Affine { .. } => xxhash_rust::xxh3::xxh3_64(format!("{:?}", self.affine()).as_bytes()),
            Self::Computed { digest, .. } => *digest,
        }
    }

    /// The operations for one value. Shared terms count each time.
    pub fn cost(&self) -> u32 {
        if let Self::Computed { cost, .. } = self { *cost } else { 1 }
    }

    pub fn affine(&self) -> Option<(Option<&Arc<Read>>, Mat4, Vec4)> {
        if let Self::Affine { read, matrix, bias } = self { Some((read.as_ref(), *matrix, *bias)) } else { None }
    }

    /// Each once, in the order of the arguments.
    pub fn reads(&self) -> Vec<Arc<Read>> {
        match self {
            Self::Affine { read, .. } => read.iter().cloned().collect(),
            Self::Computed { arguments, .. } => {
                arguments.iter().flat_map(Self::reads).fold(Vec::new(), |mut reads, read| {
                    reads.extend(reads.iter().all(|known| !Arc::ptr_eq(known, &read)).then_some(read));
                    reads
                })
            }
        }
    }

    pub fn evaluate(&self, texel: &impl Fn(&Arc<Read>) -> Vec4) -> Vec4 {
        match self {
            Self::Affine { read, matrix, bias } => read.as_ref().map_or(*bias, |read| *matrix * texel(read) + *bias),
            Self::Computed { operation, arguments, .. } => {
                let mut values = [Vec4::ZERO; MAX_ARGUMENTS];
                values.iter_mut().zip(&**arguments).for_each(|(value, argument)| *value = argument.evaluate(texel));
                operation(&values)
            }
        }
    }
}

/// Four numbers at each point of a surface. One number fills all four.
#[derive(Clone)]
pub(crate) struct Signal {
    pub(super) term: Term,
    /// What it is if an image of it cannot be had; NaN leaves that to the default of the input that it feeds.
    pub(super) stand_in: Vec4,
    /// The name of the vertex colours that multiply it.
    pub(super) vertex_colors: Option<Arc<str>>,
    /// The inputs of a draft that it was made of.
    pub(super) inputs: Vec<usize>,
}

impl From<Vec4> for Signal {
    fn from(value: Vec4) -> Self {
        let term = Term::Affine { read: None, matrix: Mat4::ZERO, bias: value };
        Self { term, stand_in: value, vertex_colors: None, inputs: Vec::new() }
    }
}

impl From<Vec3> for Signal {
    fn from(color: Vec3) -> Self {
        color.extend(1.0).into()
    }
}

impl From<f32> for Signal {
    fn from(number: f32) -> Self {
        Vec4::splat(number).into()
    }
}

impl From<&Signal> for Signal {
    fn from(signal: &Signal) -> Self {
        signal.clone()
    }
}

impl From<Read> for Signal {
    fn from(read: Read) -> Self {
        Self {
            term: Term::Affine { read: Some(Arc::new(read)), matrix: Mat4::IDENTITY, bias: Vec4::ZERO },
            ..f32::NAN.into()
        }
    }
}

impl Signal {
    pub fn of_vertex_colors(name: &str) -> Self {
        Self { vertex_colors: Some(name.into()), ..1.0.into() }
    }

    /// Its value if no image has a part in it.
    pub fn constant(&self) -> Option<Vec4> {
        self.term.affine().filter(|(read, ..)| read.is_none()).map(|(.., bias)| bias)
    }

    /// Whether its first three numbers are `value` everywhere.
    pub fn is(&self, value: f32) -> bool {
        self.constant().is_some_and(|own| own.truncate().abs_diff_eq(Vec3::splat(value), 1e-4))
    }

    /// Its first number, or what stands in for its images.
    pub fn number(&self) -> f32 {
        self.constant().unwrap_or(self.stand_in).x
    }

    pub fn cost(&self) -> u32 {
        self.term.cost()
    }

    pub fn or(self, stand_in: Vec4) -> Self {
        Self { stand_in: self.constant().unwrap_or(stand_in), ..self }
    }

    /// The same with its lookup changed, if it is an affine function of one; `change` gets the matrix and the bias too.
    pub fn with_read(mut self, change: impl FnOnce(&mut Read, &mut Mat4, &mut Vec4)) -> Self {
        if let Term::Affine { read: Some(read), matrix, bias } = &mut self.term {
            change(Arc::make_mut(read), matrix, bias);
        }
        self
    }

    /// The same, counted as made of the inputs of `other` too.
    pub fn owing_to(mut self, other: &Self) -> Self {
        self.inputs.extend(&other.inputs);
        self.inputs.sort();
        self.inputs.dedup();
        self
    }

    /// `operation` of up to four `arguments`. `name` tells it from any other operation.
    pub fn computed(
        name: impl Hash,
        arguments: &[&Self],
        operation: impl Fn(&[Vec4]) -> Vec4 + Send + Sync + 'static,
    ) -> Self {
        let values =
            |value: fn(&Self) -> Option<Vec4>| arguments.iter().map(|it| value(it)).collect::<Option<Vec<_>>>();
        let stand_in = values(|it| Some(it.stand_in)).map_or(Vec4::ZERO, |values| operation(&values));
        let term = values(Self::constant).map_or_else(
            || {
                let mut hasher = Xxh3::new();
                (name, arguments.iter().map(|it| it.term.digest()).collect::<Vec<_>>()).hash(&mut hasher);
                let cost = arguments.iter().fold(1, |cost: u32, it| cost.saturating_add(it.cost()));
                Term::Computed {
                    operation: Arc::new(operation),
                    arguments: arguments.iter().map(|it| it.term.clone()).collect(),
                    digest: hasher.finish(),
                    cost,
                }
            },
            |_| Self::from(stand_in).term,
        );
        let vertex_colors = arguments.iter().find_map(|it| it.vertex_colors.clone());
        arguments.iter().fold(Self { term, stand_in, vertex_colors, inputs: Vec::new() }, |made, it| made.owing_to(it))
    }

    /// `function` of each of its numbers.
    pub fn map(&self, name: impl Hash, function: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Self {
        Self::computed(name, &[self], move |values| values[0].map(&function))
    }

    /// `outer`·self + `offset`.
    pub fn linear(&self, outer: Mat4, offset: Vec4) -> Self {
        let name = (outer.to_cols_array().map(f32::to_bits), offset.to_array().map(f32::to_bits));
        let mut made = Self::computed(name, &[self], move |values| outer * values[0] + offset);
        match self.term.affine() {
            _ if outer == Mat4::ZERO => (made.term, made.vertex_colors) = (Self::from(offset).term, None),
            _ if (outer, offset) == (Mat4::IDENTITY, Vec4::ZERO) => made.term = self.term.clone(),
            Some((read, matrix, bias)) => {
                let (matrix, bias) = (outer * matrix, outer * bias + offset);
                made.term = Term::Affine { read: read.filter(|_| matrix != Mat4::ZERO).cloned(), matrix, bias };
            }
            None => {}
        }
        made
    }

    /// The dot product with `weights`, as one number.
    pub fn dot(&self, weights: Vec4) -> Self {
        self.linear(Mat4::from_cols(weights, weights, weights, weights).transpose(), Vec4::ZERO)
    }

    pub fn channel(&self, channel: Channel) -> Self {
        self.dot(channel.weights())
    }

    /// `self` where `share` is 0, and `other` where it is 1.
    pub fn mix(&self, other: &Self, share: &Self) -> Self {
        match share.is(0.0) {
            true => self.clone(),
            false => self * (&Self::from(1.0) - share) + other * share,
        }
    }
}

impl<T: Into<Signal>> Add<T> for &Signal {
    type Output = Signal;

    fn add(self, other: T) -> Signal {
        let other = other.into();
        let mut sum = Signal::computed("add", &[self, &other], |values| values[0] + values[1]);
        if let (Some((a, first, start)), Some((b, second, rest))) = (self.term.affine(), other.term.affine())
            && (a.is_none() || b.is_none() || a == b)
        {
            sum.term = Term::Affine { read: a.or(b).cloned(), matrix: first + second, bias: start + rest };
        }
        sum
    }
}

impl<T: Into<Signal>> Sub<T> for &Signal {
    type Output = Signal;

    fn sub(self, other: T) -> Signal {
        self + other.into().linear(-Mat4::IDENTITY, Vec4::ZERO)
    }
}

impl<T: Into<Signal>> Mul<T> for &Signal {
    type Output = Signal;

    fn mul(self, other: T) -> Signal {
        let other = other.into();
        let mut product = Signal::computed("multiply", &[self, &other], |values| values[0] * values[1]);
        if let Some((varying, factor)) =
            other.constant().map(|it| (self, it)).or(self.constant().map(|it| (&other, it)))
        {
            product.term = varying.linear(Mat4::from_diagonal(factor), Vec4::ZERO).term;
        }
        product
    }
}

impl<T: Into<Signal>> Add<T> for Signal {
    type Output = Self;

    fn add(self, other: T) -> Self {
        &self + other
    }
}

impl<T: Into<Signal>> Mul<T> for Signal {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        &self * other
    }
}
