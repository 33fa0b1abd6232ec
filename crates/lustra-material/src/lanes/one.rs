//! One point at a time, in glam's types.

pub use glam::{Mat3A as Mat3, UVec2, Vec2, Vec3A as Vec3, Vec4};

pub use super::builtin;
pub use crate::table::table_entry;

pub type F32 = f32;
pub type U32 = u32;
pub type Bool = bool;

#[inline(always)]
pub fn fill<T>(value: T) -> T {
    value
}

#[inline(always)]
pub fn zip<T, R>(a: T, b: T, function: impl Fn(T, T) -> R) -> R {
    function(a, b)
}

#[inline(always)]
pub fn blend<T>(mask: bool, accept: T, reject: T) -> T {
    if mask { accept } else { reject }
}

impl builtin::Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn like(self, value: f32) -> Self {
        value
    }
    #[inline(always)]
    fn pair(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        function(self, other)
    }
    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn less_equal(self, other: Self) -> bool {
        self <= other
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
        // The baseline of x86-64 has no instruction for it, and glam's few take less time than a call.
        Vec4::splat(self).floor().x
    }
    #[inline(always)]
    fn choose(mask: bool, accept: Self, reject: Self) -> Self {
        blend(mask, accept, reject)
    }
}

builtin::vector!([] Vec2, of f32: x 0, y 1;);
builtin::vector!([] Vec4, of f32: x 0, y 1, z 2, w 3;);
builtin::vector! {
    [] Vec3, of f32: x 0, y 1, z 2;
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self::select(self.cmplt(other), self, other)
    }
    #[inline(always)]
    fn most(self, other: Self) -> Self {
        Self::select(self.cmpgt(other), self, other)
    }
}
builtin::vector3!([] Vec3);
