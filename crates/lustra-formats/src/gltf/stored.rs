//! The accessors and buffer views of a GLB file, decoded, for what rewrites them.

use std::rc::Rc;

use super::accessor::Accessor;
use super::container;
use super::document::Document;
use super::json::{At, Json};
use crate::error::Result;
use crate::session::Session;

pub(crate) struct Stored<'a>(Document<'a>);

/// What an accessor holds.
pub(crate) struct Elements {
    pub numbers: Rc<Vec<f32>>,
    /// The numbers in one element.
    pub width: usize,
}

impl Stored<'_> {
    /// Calls `work` with those of `file`.
    pub fn of<T>(file: &[u8], session: &Session, work: impl FnOnce(&Stored) -> Result<T>) -> Result<T> {
        let (text, binary_chunk) = container::split_glb(file)?;
        let text = container::utf8(text, session);
        work(&Stored(Document::new(&container::parse(&text)?, binary_chunk, session)))
    }

    pub fn elements(&self, accessor: usize) -> Result<Elements> {
        let reference = Json::Number(accessor as f64);
        let accessor = Accessor::open(&self.0, &At { json: &reference, pointer: String::new() }, &[1, 2, 3, 4, 16])?;
        Ok(Elements { numbers: accessor.shared_floats(&self.0, 0)?, width: accessor.width })
    }

    pub fn indices(&self, accessor: usize) -> Result<Vec<u32>> {
        let reference = Json::Number(accessor as f64);
        Accessor::open(&self.0, &At { json: &reference, pointer: String::new() }, &[1])?.indices(&self.0)
    }

    pub fn view(&self, view: usize) -> Result<&[u8]> {
        Ok(self.0.view(&At { json: &Json::Number(view as f64), pointer: String::new() })?.0)
    }
}
