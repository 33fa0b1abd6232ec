//! What the generated code is written in. `one` and `eight` give the same names different widths.

pub mod builtin;
pub mod eight;
pub mod one;
