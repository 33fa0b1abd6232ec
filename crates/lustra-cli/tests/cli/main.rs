//! The `lustra` binary, as a user runs it.

mod cpu;
mod inspect;
mod render;
