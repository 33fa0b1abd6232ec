//! Eight points at a time, with an array for each number. The compiler turns the loops into the SIMD instructions of
//! the function that they are inlined into.
#![expect(missing_docs, reason = "the names are WGSL's, or those of `one`")]

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

pub use super::builtin;

pub const LANES: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lanes<T>(pub [T; LANES]);

pub type F32 = Lanes<f32>;
pub type U32 = Lanes<u32>;
pub type Bool = Lanes<bool>;

/// Eight of something.
pub trait Wide: Copy {
    type One;

    fn blend(mask: Bool, accept: Self, reject: Self) -> Self;
    fn pack(one: impl Fn(usize) -> Self::One) -> Self;
    fn lane(&self, lane: usize) -> Self::One;
}

/// `array::from_fn`, which is not always inlined.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => { lanes!($lane, $value, 0 1 2 3 4 5 6 7) };
    ($lane:ident, $value:expr, $($index:tt)+) => { Lanes([$({ let $lane = $index; $value }),+]) };
}

#[inline(always)]
pub fn fill<T: Copy>(value: T) -> Lanes<T> {
    Lanes([value; LANES])
}

#[inline(always)]
pub fn zip<T: Copy, R>(a: Lanes<T>, b: Lanes<T>, function: impl Fn(T, T) -> R) -> Lanes<R> {
    lanes!(|lane| function(a.0[lane], b.0[lane]))
}

#[inline(always)]
pub fn blend<T: Wide>(mask: Bool, accept: T, reject: T) -> T {
    T::blend(mask, accept, reject)
}

#[inline(always)]
pub fn any(mask: Bool) -> bool {
    mask != fill(false)
}

pub fn table_entry(n_dot_v: F32, roughness: F32) -> Vec3 {
    let entries = zip(n_dot_v, roughness, crate::table::table_entry);
    Wide::pack(|lane| entries.0[lane])
}

impl<T: Copy> Wide for Lanes<T> {
    type One = T;

    #[inline(always)]
    fn blend(mask: Bool, accept: Self, reject: Self) -> Self {
        lanes!(|lane| super::one::blend(mask.0[lane], accept.0[lane], reject.0[lane]))
    }
    fn pack(one: impl Fn(usize) -> T) -> Self {
        lanes!(|lane| one(lane))
    }
    fn lane(&self, lane: usize) -> T {
        self.0[lane]
    }
}

impl builtin::Real for F32 {
    type Mask = Bool;

    #[inline(always)]
    fn of(value: f32) -> Self {
        fill(value)
    }
    #[inline(always)]
    fn pair(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        zip(self, other, function)
    }
    #[inline(always)]
    fn test(self, other: Self, function: impl Fn(f32, f32) -> bool) -> Bool {
        zip(self, other, function)
    }
    #[inline(always)]
    fn choose(mask: Bool, accept: Self, reject: Self) -> Self {
        blend(mask, accept, reject)
    }
}

macro_rules! operator {
    ($type:ty: $trait:ident $method:ident($($other:ident)?), |$own:ident| $value:expr) => {
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self {
                let $own = self;
                $value
            }
        }
    };
}

operator!(Bool: BitAnd bitand(b), |a| zip(a, b, bool::bitand));
operator!(Bool: BitOr bitor(b), |a| zip(a, b, bool::bitor));
operator!(Bool: Not not(), |a| zip(a, a, |a, _| !a));
operator!(F32: Add add(b), |a| zip(a, b, f32::add));
operator!(F32: Sub sub(b), |a| zip(a, b, f32::sub));
operator!(F32: Mul mul(b), |a| zip(a, b, f32::mul));
operator!(F32: Div div(b), |a| zip(a, b, f32::div));
operator!(F32: Neg neg(), |a| zip(a, a, |a, _| -a));

/// A struct with the fields of its namesake in `one`.
macro_rules! wide {
    ($type:ident, $new:ident($($field:ident),+) of $part:ident) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $type {
            $(pub $field: $part,)+
        }

        impl $type {
            #[inline(always)]
            pub fn $new($($field: $part),+) -> Self {
                Self { $($field),+ }
            }
        }

        impl Wide for $type {
            type One = super::one::$type;

            #[inline(always)]
            fn blend(mask: Bool, accept: Self, reject: Self) -> Self {
                Self { $($field: blend(mask, accept.$field, reject.$field)),+ }
            }
            fn pack(one: impl Fn(usize) -> Self::One) -> Self {
                Self { $($field: Wide::pack(|lane| one(lane).$field)),+ }
            }
            fn lane(&self, lane: usize) -> Self::One {
                Self::One::$new($(self.$field.lane(lane)),+)
            }
        }
    };
}

macro_rules! float_vector {
    ($type:ident: $($field:ident $index:tt),+) => {
        wide!($type, new($($field),+) of F32);
        builtin::vector!($type of F32: $($field $index),+;);
        operator!($type: Add add(b), |a| Self { $($field: a.$field + b.$field),+ });
        operator!($type: Sub sub(b), |a| Self { $($field: a.$field - b.$field),+ });
        operator!($type: Mul mul(b), |a| Self { $($field: a.$field * b.$field),+ });
        operator!($type: Div div(b), |a| Self { $($field: a.$field / b.$field),+ });
        operator!($type: Neg neg(), |a| Self { $($field: -a.$field),+ });

        impl $type {
            #[inline(always)]
            pub const fn splat(value: F32) -> Self {
                Self { $($field: value),+ }
            }
        }
    };
}

float_vector!(Vec2: x 0, y 1);
float_vector!(Vec3: x 0, y 1, z 2);
float_vector!(Vec4: x 0, y 1, z 2, w 3);
builtin::vector3!(Vec3);
wide!(UVec2, new(x, y) of U32);
wide!(Mat3, from_cols(x_axis, y_axis, z_axis) of Vec3);

impl Mat3 {
    pub const ZERO: Self = {
        let zero = Vec3::splat(Lanes([0.0; LANES]));
        Self { x_axis: zero, y_axis: zero, z_axis: zero }
    };
}
