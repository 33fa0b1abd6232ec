//! Eight points at a time, with a SIMD vector for each number.
//!
//! An operation becomes one instruction only inside [`Simd::vectorize`], with nothing between that is not inlined. So code
//! that uses these is `#[inline(always)]`, and keeps them out of closures and iterator adapters.
#![expect(missing_docs, reason = "the names are WGSL's, or those of `one`")]

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, dispatch, f32x8 as F32, i32x8 as I32, mask32x8 as Bool, u32x8 as U32};

pub use super::builtin::{self, Real};
use crate::table::{SIZE, albedo_table};

pub const LANES: usize = 8;

/// Runs `$work` in AVX2 or in the baseline's instructions. Other levels gain too little for a copy of the whole model each.
#[macro_export]
macro_rules! vectorized {
    ($level:expr, $simd:ident => $work:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match ($level.as_avx2(), $level.as_sse2()) {
            (Some($simd), _) => $crate::within!($simd, $work),
            (None, Some($simd)) => $crate::within!($simd, $work),
            (None, None) => unreachable!("every x86-64 processor has SSE2"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = $crate::wide::dispatch!($level, $simd => $work);
        result
    }};
}

/// Runs `$work` in the instructions of `$simd`, in a function that the compiler may keep apart. WebAssembly has one set of
/// instructions, and there a copy at each call would only add to the download.
#[macro_export]
macro_rules! within {
    ($simd:expr, $work:expr) => {
        $crate::wide::Simd::vectorize(
            $simd,
            #[cfg_attr(target_arch = "wasm32", inline(never))]
            #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
            || $work,
        )
    };
}

/// `array::from_fn` for the lanes, which is always inlined.
#[macro_export]
macro_rules! lanes {
    (|$lane:ident| $value:expr) => { $crate::lanes!($lane, $value, 0 1 2 3 4 5 6 7) };
    ($lane:ident, $value:expr, $($index:tt)+) => { [$({ let $lane: usize = $index; $value }),+] };
}

/// Eight of something.
pub trait Wide<S: Simd>: Copy {
    type One: Copy;

    fn blend(mask: Bool<S>, accept: Self, reject: Self) -> Self;
    fn broadcast(simd: S, one: Self::One) -> Self;
    fn pack(simd: S, each: [Self::One; LANES]) -> Self;
    fn lane(&self, lane: usize) -> Self::One;
}

/// What there can be eight of.
pub trait Narrow<S: Simd>: Copy {
    type Eight: Wide<S, One = Self>;
}

#[inline(always)]
pub fn fill<S: Simd, T: Narrow<S>>(simd: S, value: T) -> T::Eight {
    Wide::broadcast(simd, value)
}

#[inline(always)]
pub fn pack<S: Simd, T: Narrow<S>>(simd: S, each: [T; LANES]) -> T::Eight {
    Wide::pack(simd, each)
}

/// Lane by lane, for what has no instruction.
#[inline(always)]
pub fn zip<S: Simd, T: Wide<S>, R: Narrow<S>>(simd: S, a: T, b: T, function: impl Fn(T::One, T::One) -> R) -> R::Eight {
    pack(simd, lanes!(|lane| function(a.lane(lane), b.lane(lane))))
}

#[inline(always)]
pub fn blend<S: Simd, T: Wide<S>>(mask: Bool<S>, accept: T, reject: T) -> T {
    T::blend(mask, accept, reject)
}

/// Of numbers that are whole and under 2³¹.
#[inline(always)]
pub fn whole<S: Simd>(numbers: F32<S>) -> U32<S> {
    numbers.to_int::<I32<S>>().bitcast()
}

/// Of numbers under 2³¹.
#[inline(always)]
pub fn float<S: Simd>(numbers: U32<S>) -> F32<S> {
    numbers.bitcast::<I32<S>>().to_float()
}

/// A square image of at least 2 x 2 texels that starts at `first`, between its texels. `last` is its side less one.
#[inline(always)]
pub fn bilinear<S: Simd>(texels: &[[f32; 3]], width: usize, first: U32<S>, last: F32<S>, place: Vec2<S>) -> Vec3<S> {
    let (simd, position) = (last.token(), builtin::saturate(place) * last);
    let corner = builtin::min(builtin::floor(position), Vec2::splat(last - 1.0));
    let (share, at) = (position - corner, (first + whole(corner.y) * width as u32 + whole(corner.x)).to_array());
    let blocks = lanes!(|lane| &texels[at[lane] as usize..][..width + 2]);
    macro_rules! texel {
        ($at:expr) => {
            Vec3::gather(simd, lanes!(|lane| &blocks[lane][$at]))
        };
    }
    let (across, down) = (Vec3::splat(share.x), Vec3::splat(share.y));
    let top = builtin::mix(texel!(0), texel!(1), across);
    builtin::mix(top, builtin::mix(texel!(width), texel!(width + 1), across), down)
}

#[inline(always)]
pub fn table_entry<S: Simd>(simd: S, n_dot_v: F32<S>, roughness: F32<S>) -> Vec3<S> {
    let place = Vec2::new(builtin::saturate(n_dot_v).sqrt(), roughness);
    within!(simd, bilinear(albedo_table(), SIZE, fill(simd, 0), fill(simd, (SIZE - 1) as f32), place))
}

macro_rules! number {
    ($type:ident of $one:ty, |$simd:ident, $each:ident| $packed:expr, |$own:ident, $lane:ident| $value:expr) => {
        impl<S: Simd> Narrow<S> for $one {
            type Eight = $type<S>;
        }

        impl<S: Simd> Wide<S> for $type<S> {
            type One = $one;

            #[inline(always)]
            fn blend(mask: Bool<S>, accept: Self, reject: Self) -> Self {
                mask.select(accept, reject)
            }
            #[inline(always)]
            fn broadcast(simd: S, one: $one) -> Self {
                Self::splat(simd, one)
            }
            #[inline(always)]
            fn pack($simd: S, $each: [$one; LANES]) -> Self {
                $packed.simd_into($simd)
            }
            #[inline(always)]
            fn lane(&self, $lane: usize) -> $one {
                let $own = self;
                $value
            }
        }
    };
}

number!(F32 of f32, |simd, each| each, |own, lane| own[lane]);
number!(U32 of u32, |simd, each| each, |own, lane| own[lane]);
number!(Bool of bool, |simd, each| lanes!(|lane| -i32::from(each[lane])), |own, lane| own.test(lane));

impl<S: Simd> Real for F32<S> {
    type Mask = Bool<S>;

    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Self::splat(self.token(), value)
    }
    #[inline(always)]
    fn pair(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        let (mut own, other) = (self.to_array(), other.to_array());
        own.iter_mut().zip(other).for_each(|(own, other)| *own = function(*own, other));
        own.simd_into(self.token())
    }
    #[inline(always)]
    fn less(self, other: Self) -> Bool<S> {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn less_equal(self, other: Self) -> Bool<S> {
        self.simd_le(other)
    }
    #[inline(always)]
    fn choose(mask: Bool<S>, accept: Self, reject: Self) -> Self {
        mask.select(accept, reject)
    }
    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }
    #[inline(always)]
    fn rounded_down(self) -> Self {
        self.floor()
    }
}

/// Implements [`Wide`] and [`Narrow`] for a struct whose fields are `Wide`. `$make` gives a `$one` from those of one lane.
macro_rules! fields {
    ($type:ident for $one:ty: $($field:ident),+ => $make:expr) => {
        impl<S: Simd> Narrow<S> for $one {
            type Eight = $type<S>;
        }

        impl<S: Simd> Wide<S> for $type<S> {
            type One = $one;

            #[inline(always)]
            fn blend(mask: Bool<S>, accept: Self, reject: Self) -> Self {
                Self { $($field: blend(mask, accept.$field, reject.$field)),+ }
            }
            #[inline(always)]
            fn broadcast(simd: S, one: $one) -> Self {
                Self { $($field: fill(simd, one.$field)),+ }
            }
            #[inline(always)]
            fn pack(simd: S, each: [$one; LANES]) -> Self {
                Self { $($field: pack(simd, $crate::lanes!(|lane| each[lane].$field))),+ }
            }
            #[inline(always)]
            fn lane(&self, lane: usize) -> $one {
                $(let $field = self.$field.lane(lane);)+
                $make
            }
        }
    };
}

pub(crate) use fields;

/// A struct with the fields of its namesake in `one`.
macro_rules! wide {
    ($type:ident, $new:ident($($field:ident),+) of $part:ident) => {
        #[derive(Clone, Copy)]
        pub struct $type<S: Simd> {
            $(pub $field: $part<S>,)+
        }

        impl<S: Simd> $type<S> {
            #[inline(always)]
            pub fn $new($($field: $part<S>),+) -> Self {
                Self { $($field),+ }
            }
        }

        fields!($type for super::one::$type: $($field),+ => super::one::$type::$new($($field),+));
    };
}

macro_rules! operator {
    ($type:ident: $trait:ident $(<$with:ty>)? $method:ident($($other:ident: $given:ty)?), |$own:ident| $value:expr) => {
        impl<S: Simd> $trait $(<$with>)? for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self $(, $other: $given)?) -> Self {
                let $own = self;
                $value
            }
        }
    };
}

macro_rules! float_vector {
    ($type:ident: $($field:ident $index:tt),+) => {
        wide!($type, new($($field),+) of F32);
        builtin::vector!([S: Simd] $type<S>, of F32<S>: $($field $index),+;);
        operator!($type: Add add(b: Self), |a| Self { $($field: a.$field + b.$field),+ });
        operator!($type: Sub sub(b: Self), |a| Self { $($field: a.$field - b.$field),+ });
        operator!($type: Mul mul(b: Self), |a| Self { $($field: a.$field * b.$field),+ });
        operator!($type: Div div(b: Self), |a| Self { $($field: a.$field / b.$field),+ });
        operator!($type: Mul<F32<S>> mul(b: F32<S>), |a| Self { $($field: a.$field * b),+ });
        operator!($type: Mul<f32> mul(b: f32), |a| Self { $($field: a.$field * b),+ });
        operator!($type: Neg neg(), |a| Self { $($field: -a.$field),+ });

        impl<S: Simd> AddAssign for $type<S> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Simd> $type<S> {
            #[inline(always)]
            pub fn splat(value: F32<S>) -> Self {
                Self { $($field: value),+ }
            }

            /// From vectors as they are stored.
            #[inline(always)]
            pub fn gather(simd: S, each: [&[f32; [$($index),+].len()]; LANES]) -> Self {
                Self { $($field: pack(simd, lanes!(|lane| each[lane][$index]))),+ }
            }
        }
    };
}

float_vector!(Vec2: x 0, y 1);
float_vector!(Vec3: x 0, y 1, z 2);
float_vector!(Vec4: x 0, y 1, z 2, w 3);
builtin::vector3!([S: Simd] Vec3<S>);
wide!(UVec2, new(x, y) of U32);
wide!(Mat3, from_cols(x_axis, y_axis, z_axis) of Vec3);

impl<S: Simd> Vec3<S> {
    #[inline(always)]
    pub fn extend(self, w: F32<S>) -> Vec4<S> {
        Vec4::new(self.x, self.y, self.z, w)
    }
}

impl<S: Simd> Vec4<S> {
    /// As `gather`, in fewer instructions if all four numbers are used.
    #[inline(always)]
    pub fn transposed(simd: S, each: [&[f32; 4]; LANES]) -> Self {
        let [a, b, c, d, e, f, g, h] = lanes!(|lane| fearless_simd::f32x4::load_array(simd, *each[lane]));
        let (first, second) = (a.combine(b).deinterleave(c.combine(d)), e.combine(f).deinterleave(g.combine(h)));
        let ((x, z), (y, w)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
        Self { x, y, z, w }
    }

    #[inline(always)]
    pub fn truncate(self) -> Vec3<S> {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl<S: Simd> Mul<Vec3<S>> for Mat3<S> {
    type Output = Vec3<S>;

    #[inline(always)]
    fn mul(self, vector: Vec3<S>) -> Vec3<S> {
        builtin::matrix_times([self.x_axis, self.y_axis, self.z_axis], vector)
    }
}
