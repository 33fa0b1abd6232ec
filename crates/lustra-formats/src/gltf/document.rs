//! A glTF file's lists, its buffers, and its optional values.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use lustra_scene::Code;

use super::json::{At, Json};
use super::meshopt;
use crate::error::{LoadError, Result};
use crate::session::{Session, Wanted, read_side_file};
use crate::text::{self, quoted, shortened};
use crate::{Limit, NotFound};
use percent_encoding::percent_decode_str;

pub(super) struct Document<'a> {
    pub root: At<'a>,
    pub session: &'a Session<'a>,
    /// Read on first use: a compressed file names a fallback buffer that need not exist.
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
    binary_chunk: Option<&'a [u8]>,
    decompressed_views: Vec<OnceCell<Vec<u8>>>,
    /// The numbers of the accessors that primitives take only a part of.
    pub shared_accessors: Vec<OnceCell<Rc<Vec<f32>>>>,
}

/// What a `uri` stands for.
pub(super) enum Located {
    Data(Vec<u8>),
    /// A side file that was found.
    File(String),
    Missing(NotFound),
}

impl<'a> Document<'a> {
    pub fn new(json: &'a Json<'a>, binary_chunk: Option<&'a [u8]>, session: &'a Session<'a>) -> Self {
        let count = |list: &str| json.get(list).map_or(0, |list| list.items().len());
        Self {
            root: At { json, pointer: String::new() },
            session,
            buffers: vec![OnceCell::new(); count("buffers")],
            binary_chunk,
            decompressed_views: vec![OnceCell::new(); count("bufferViews")],
            shared_accessors: vec![OnceCell::new(); count("accessors")],
        }
    }

    pub fn count(&self, list: &str) -> usize {
        self.root.json.get(list).map_or(0, |list| list.items().len())
    }

    /// The place in a top-level list that `reference` gives.
    pub fn index(&self, reference: &At, list: &str) -> Result<usize> {
        reference.index_below(self.count(list), list)
    }

    pub fn optional_index(&self, owner: &At, key: &str, list: &str) -> Result<Option<usize>> {
        owner.get(key).map(|reference| self.index(&reference, list)).transpose()
    }

    /// The object in a top-level list that `reference` points to.
    pub fn follow(&self, reference: &At, list: &str) -> Result<(usize, At<'a>)> {
        let index = self.index(reference, list)?;
        let item = self.root.get(list).and_then(|list| list.item(index));
        Ok((index, item.ok_or_else(|| reference.unexpected("an index"))?))
    }

    /// An optional member as `read` takes it. If it refuses, a warning says that `expected` was.
    pub fn optional<T>(
        &self,
        owner: &At,
        key: &str,
        expected: &str,
        read: impl FnOnce(&Json) -> Option<T>,
    ) -> Option<T> {
        let member = owner.value(key)?;
        let value = read(member.json);
        if value.is_none() {
            let message =
                format!("{key} {} is not {expected}; the default is used", shortened(&member.json.to_string()));
            self.session.report(Code::BadValue, member.place(), message);
        }
        value
    }

    pub fn number(&self, owner: &At, key: &str) -> Option<f32> {
        self.optional(owner, key, "a finite number", |json| Some(json.number()? as f32))
    }

    pub fn numbers<const N: usize>(&self, owner: &At, key: &str) -> Option<[f64; N]> {
        owner.json.get(key)?;
        self.optional(owner, key, &format!("{N} finite numbers"), |json| json.numbers()?.try_into().ok())
    }

    pub fn flag(&self, owner: &At, key: &str) -> Option<bool> {
        self.optional(owner, key, "true or false", |json| if let Json::Bool(flag) = json { Some(*flag) } else { None })
    }

    pub fn weights(&self, owner: &At) -> Vec<f32> {
        let weights = self.optional(owner, "weights", "a list of finite numbers", |json| json.numbers());
        weights.into_iter().flatten().map(|weight| weight as f32).collect()
    }

    pub fn locate(&self, wanted: Wanted, uri: &At) -> Result<Located> {
        let written = uri.text()?;
        if written.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            let message = "the data URI is not valid base64; it may be truncated";
            return data_uri(written).map(Located::Data).ok_or_else(|| uri.error(Code::Malformed, message));
        }
        // Not every writer escapes, so a `%` may be part of the name.
        let unescaped: Cow<[u8]> = percent_decode_str(written).into();
        let spellings = [text::decode(&unescaped).0, text::file_name(&unescaped), written.into()];
        Ok(self.session.find(wanted, &spellings, "", uri.place()).map_or_else(Located::Missing, Located::File))
    }

    fn buffer(&self, reference: &At) -> Result<&[u8]> {
        let (index, buffer) = self.follow(reference, "buffers")?;
        if let Some(known) = self.buffers[index].get() {
            return Ok(known);
        }
        let (bytes, label): (Cow<[u8]>, _) = match (buffer.get("uri"), self.binary_chunk) {
            (None, Some(chunk)) if index == 0 => (chunk.into(), "the binary chunk".to_owned()),
            (None, _) => {
                return Err(buffer.error(Code::MissingBuffer, "the buffer has no uri, and is no GLB's binary chunk"));
            }
            (Some(uri), _) => match self.locate(Wanted::Data, &uri)? {
                Located::Data(bytes) => (bytes.into(), "the embedded buffer".to_owned()),
                Located::File(path) => {
                    let in_buffer = |error: LoadError| error.in_file(&self.session.display_name(&path));
                    let bytes = read_side_file(self.session.resolver, &path, self.session.limits).map_err(in_buffer)?;
                    self.spend(&uri, Limit::DecodedBytes, bytes.len())?;
                    (bytes.into(), format!("buffer {}", quoted(&path)))
                }
                Located::Missing(why) => {
                    return Err(uri.error(Code::MissingBuffer, format!("buffer {} {why}", quoted(uri.text()?))));
                }
            },
        };
        let promised = buffer.whole_or("byteLength", 0)?;
        if bytes.len() < promised {
            return Err(buffer
                .error(Code::Truncated, format!("{label} is truncated: it has {} of {promised} bytes", bytes.len())));
        }
        Ok(self.buffers[index].get_or_init(|| bytes))
    }

    /// The bytes that a buffer view, or its meshopt extension, cuts from a buffer.
    fn slice(&self, view: &At) -> Result<&[u8]> {
        let buffer = self.buffer(&view.require("buffer")?)?;
        let (offset, length) = (view.whole_or("byteOffset", 0)?, view.require("byteLength")?.whole()?);
        buffer.get(offset..offset.saturating_add(length)).ok_or_else(|| {
            let message = format!("{length} bytes from {offset} are out of range: the buffer has {}", buffer.len());
            view.error(Code::IndexOutOfRange, message)
        })
    }

    /// A buffer view's bytes, decompressed, and its stride or 0.
    pub fn view(&self, reference: &At) -> Result<(&[u8], usize)> {
        let (index, view) = self.follow(reference, "bufferViews")?;
        let stride = view.whole_or("byteStride", 0)?;
        if let Some(known) = self.decompressed_views[index].get() {
            return Ok((known, stride));
        }
        let Some(packed) =
            view.extension("KHR_meshopt_compression").or_else(|| view.extension("EXT_meshopt_compression"))
        else {
            return Ok((self.slice(&view)?, stride));
        };
        let (count, size) = (packed.require("count")?.whole()?, packed.require("byteStride")?.whole()?);
        self.spend(&packed, Limit::DecodedBytes, count.saturating_mul(size))?;
        let (mode, filter) = (packed.require("mode")?.text()?, packed.get("filter").map_or(Ok("NONE"), |f| f.text())?);
        let bytes = meshopt::decode(self.slice(&packed)?, count, size, mode, filter)
            .map_err(|why| packed.error(Code::Malformed, format!("the meshopt data cannot be decoded: {why}")))?;
        Ok((self.decompressed_views[index].get_or_init(|| bytes), stride))
    }

    pub fn spend(&self, at: &At, limit: Limit, amount: usize) -> Result<()> {
        self.session.budget.spend(limit, amount as u64).map_err(|error| error.at_pointer(&at.pointer))
    }
}

fn data_uri(uri: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    let (header, payload) = uri.split_once(',')?;
    if !header.to_ascii_lowercase().ends_with("base64") {
        return Some(percent_decode_str(payload).collect());
    }
    BASE64.decode(payload).ok().or_else(|| {
        // Wrapped into lines, escaped, or in the alphabet meant for URLs.
        let plain = |byte| match byte {
            b'-' => Some(b'+'),
            b'_' => Some(b'/'),
            _ => (!text::is_space(byte)).then_some(byte),
        };
        BASE64.decode(percent_decode_str(payload).filter_map(plain).collect::<Vec<_>>()).ok()
    })
}
