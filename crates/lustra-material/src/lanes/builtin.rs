//! WGSL's built-in functions, for numbers and vectors of any width.
//!
//! Every width does the same operations in the same order, and none is fused. Transcendental functions come from `libm`,
//! since the system's own pick their instructions by the processor. So the bits are the same on any SIMD level.
#![expect(missing_docs, reason = "the WGSL specification documents each")]

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A floating-point number or a vector of them.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// A truth for each number.
    type Mask: Copy;

    /// `value` in every place, with the type and the SIMD level of `self`.
    fn like(self, value: f32) -> Self;
    fn pair(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn less_equal(self, other: Self) -> Self::Mask;
    fn choose(mask: Self::Mask, accept: Self, reject: Self) -> Self;
    fn magnitude(self) -> Self;
    fn square_root(self) -> Self;
    fn rounded_down(self) -> Self;

    /// Gives `other` for a NaN, as SSE does.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self::choose(self.less(other), self, other)
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
        Self::choose(other.less(self), self, other)
    }
}

pub trait Vector: Real {
    type Number: Real;

    fn spread(number: Self::Number) -> Self;
    fn total(self) -> Self::Number;
}

pub trait Vector3: Vector {
    fn parts(self) -> [Self::Number; 3];
    fn from_parts(parts: [Self::Number; 3]) -> Self;
}

macro_rules! functions {
    ($($name:ident<$bound:ident>($($argument:ident: $type:ty),+) -> $result:ty = $value:expr;)+) => {
        $(#[inline(always)] pub fn $name<T: $bound>($($argument: $type),+) -> $result { $value })+
    };
}

functions! {
    abs<Real>(x: T) -> T = x.magnitude();
    sqrt<Real>(x: T) -> T = x.square_root();
    floor<Real>(x: T) -> T = x.rounded_down();
    exp<Real>(x: T) -> T = x.pair(x, |x, _| libm::expf(x));
    log2<Real>(x: T) -> T = x.pair(x, |x, _| libm::log2f(x));
    sin<Real>(x: T) -> T = x.pair(x, |x, _| libm::sinf(x));
    cos<Real>(x: T) -> T = x.pair(x, |x, _| libm::cosf(x));
    acos<Real>(x: T) -> T = x.pair(x, |x, _| libm::acosf(x));
    atan2<Real>(y: T, x: T) -> T = y.pair(x, libm::atan2f);
    pow<Real>(x: T, y: T) -> T = x.pair(y, |x, y| libm::expf(y * libm::logf(x)));
    min<Real>(a: T, b: T) -> T = a.least(b);
    max<Real>(a: T, b: T) -> T = a.most(b);
    fract<Real>(x: T) -> T = x - floor(x);
    inversesqrt<Real>(x: T) -> T = x.like(1.0) / sqrt(x);
    clamp<Real>(x: T, low: T, high: T) -> T = x.most(low).least(high);
    saturate<Real>(x: T) -> T = clamp(x, x.like(0.0), x.like(1.0));
    mix<Real>(a: T, b: T, share: T) -> T = a * (a.like(1.0) - share) + b * share;
    smoothstep<Real>(from: T, to: T, x: T) -> T = {
        let t = saturate((x - from) / (to - from));
        t * t * (t.like(3.0) - t.like(2.0) * t)
    };
    dot<Vector>(a: T, b: T) -> T::Number = (a * b).total();
    length<Vector>(v: T) -> T::Number = sqrt(dot(v, v));
    normalize<Vector>(v: T) -> T = v / T::spread(length(v));
    reflect<Vector>(incident: T, n: T) -> T = incident - n.like(2.0) * T::spread(dot(n, incident)) * n;
    refract<Vector>(incident: T, n: T, eta: T::Number) -> T = {
        let (cosine, eta, one) = (T::spread(dot(n, incident)), T::spread(eta), n.like(1.0));
        let k = one - eta * eta * (one - cosine * cosine);
        T::choose(k.less(k.like(0.0)), k.like(0.0), eta * incident - (eta * cosine + sqrt(k)) * n)
    };
    cross<Vector3>(a: T, b: T) -> T = {
        let ([ax, ay, az], [bx, by, bz]) = (a.parts(), b.parts());
        T::from_parts([ay, az, ax]) * T::from_parts([bz, bx, by]) - T::from_parts([az, ax, ay]) * T::from_parts([by, bz, bx])
    };
    matrix_times<Vector3>(columns: [T; 3], v: T) -> T = {
        let [x, y, z] = v.parts();
        columns[0] * T::spread(x) + columns[1] * T::spread(y) + columns[2] * T::spread(z)
    };
    times_matrix<Vector3>(columns: [T; 3], v: T) -> T = T::from_parts([dot(v, columns[0]), dot(v, columns[1]), dot(v, columns[2])]);
}

/// Implements [`Real`] and [`Vector`] for a struct whose fields are a `Real`.
macro_rules! vector {
    ([$($generics:tt)*] $type:ty, of $number:ty: $($field:ident $index:tt),+; $($more:item)*) => {
        impl<$($generics)*> builtin::Real for $type {
            type Mask = [<$number as builtin::Real>::Mask; [$($index),+].len()];

            #[inline(always)]
            fn like(self, value: f32) -> Self {
                Self::splat(self.x.like(value))
            }
            #[inline(always)]
            fn pair(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
                Self::new($(self.$field.pair(other.$field, &function)),+)
            }
            #[inline(always)]
            fn less(self, other: Self) -> Self::Mask {
                [$(self.$field.less(other.$field)),+]
            }
            #[inline(always)]
            fn less_equal(self, other: Self) -> Self::Mask {
                [$(self.$field.less_equal(other.$field)),+]
            }
            #[inline(always)]
            fn choose(mask: Self::Mask, accept: Self, reject: Self) -> Self {
                Self::new($(builtin::Real::choose(mask[$index], accept.$field, reject.$field)),+)
            }
            #[inline(always)]
            fn magnitude(self) -> Self {
                Self::new($(self.$field.magnitude()),+)
            }
            #[inline(always)]
            fn square_root(self) -> Self {
                Self::new($(self.$field.square_root()),+)
            }
            #[inline(always)]
            fn rounded_down(self) -> Self {
                Self::new($(self.$field.rounded_down()),+)
            }
            $($more)*
        }

        impl<$($generics)*> builtin::Vector for $type {
            type Number = $number;

            #[inline(always)]
            fn spread(number: $number) -> Self {
                Self::splat(number)
            }
            #[inline(always)]
            fn total(self) -> $number {
                builtin::sum!($(self.$field),+)
            }
        }
    };
}

macro_rules! sum {
    ($first:expr $(, $rest:expr)+) => { $first $(+ $rest)+ };
}

/// Implements [`Vector3`].
macro_rules! vector3 {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> builtin::Vector3 for $type {
            #[inline(always)]
            fn parts(self) -> [Self::Number; 3] {
                [self.x, self.y, self.z]
            }
            #[inline(always)]
            fn from_parts([x, y, z]: [Self::Number; 3]) -> Self {
                Self::new(x, y, z)
            }
        }
    };
}

pub(crate) use {sum, vector, vector3};
