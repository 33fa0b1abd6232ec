//! The `lustra` binary, as a user runs it.

mod inspect;
mod render;
