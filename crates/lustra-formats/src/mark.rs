//! The mark by which Lustra knows a file that it wrote, and what it wrote it from.
//!
//! A mark holds hashes alone, so it gives away no path. Each format has it where readers pass over it.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::animated::chunk;
use crate::encode::npy_header;

const START: &str = "Lustra mark ";
/// A picture has its mark within so many bytes of its start or its end.
const REACH: u64 = 512;

/// Where a file came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// Of the way from the file to its model; 0 in a file that the user named.
    pub source: u64,
    /// Of the content of the model and its side files.
    pub content: u64,
    /// Of all else that decided what the file holds.
    pub recipe: u64,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{START}{:016x} {:016x} {:016x}", self.source, self.content, self.recipe)
    }
}

impl Mark {
    /// The first mark in `bytes`.
    pub fn within(bytes: &[u8]) -> Option<Self> {
        let rest = &bytes[memchr::memmem::find(bytes, START.as_bytes())? + START.len()..];
        let hash = |at: usize| u64::from_str_radix(str::from_utf8(rest.get(17 * at..17 * at + 16)?).ok()?, 16).ok();
        Some(Self { source: hash(0)?, content: hash(1)?, recipe: hash(2)? })
    }

    /// That of a picture or a GLB file. A GLB file that Lustra generated without one has the default.
    pub fn read(file: &mut (impl Read + Seek)) -> io::Result<Option<Self>> {
        let mut bytes = Vec::new();
        file.take(REACH).read_to_end(&mut bytes)?;
        if bytes.starts_with(b"glTF") {
            // Its images may have marks of their own, so only the asset counts.
            file.take(glb_json_end(&bytes).unwrap_or(0).saturating_sub(bytes.len()) as u64).read_to_end(&mut bytes)?;
            let asset =
                glb_members(&bytes).and_then(|root| serde_json::from_str::<Value>(root.get("asset")?.get()).ok());
            return Ok(asset.and_then(|asset| {
                let own = asset["extras"]["lustra"].as_str().and_then(|text| Self::within(text.as_bytes()));
                own.or_else(|| asset["generator"].as_str()?.starts_with("Lustra ").then(Self::default))
            }));
        }
        let length = file.seek(SeekFrom::End(0))?;
        file.seek(SeekFrom::Start(length.saturating_sub(REACH)))?;
        file.read_to_end(&mut bytes)?;
        Ok(Self::within(&bytes))
    }

    /// Puts it into a file from one of this crate's encoders, a line of JSON, or text that starts with a comment. Any other file is returned as it is.
    pub fn put_into(self, file: Vec<u8>) -> Vec<u8> {
        let text = self.to_string();
        match file[..] {
            [0x89, b'P', b'N', b'G', ..] => {
                // The last capital makes it unsafe to copy, so an editor that changes the picture drops the mark.
                const AFTER_IHDR: usize = 33;
                let body = [b"luST", text.as_bytes()].concat();
                let (length, check) = ((text.len() as u32).to_be_bytes(), crc32fast::hash(&body).to_be_bytes());
                inserted(file, AFTER_IHDR, &[&length, &body[..], &check].concat())
            }
            // A segment APP15 after JFIF's.
            [0xFF, 0xD8, 0xFF, 0xE0, high, low, ..] => {
                let segment = [&[0xFF, 0xEF, 0, text.len() as u8 + 2], text.as_bytes()].concat();
                inserted(file, 4 + usize::from(u16::from_be_bytes([high, low])), &segment)
            }
            // A comment before the trailer.
            [b'G', b'I', b'F', ..] => {
                let trailer = file.len() - 1;
                inserted(file, trailer, &[&[0x21, 0xFE, text.len() as u8], text.as_bytes(), &[0]].concat())
            }
            [b'R', b'I', b'F', b'F', ..] => chunk(b"RIFF", &[&file[8..], &chunk(b"lust", text.as_bytes())].concat()),
            // Nothing in a TIFF file points past its end.
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => [file, text.into_bytes()].concat(),
            [0x76, 0x2F, 0x31, 0x01, ..] => exr(file, &text),
            // The header is a Python expression, which may have a comment.
            [0x93, b'N', b'U', b'M', b'P', b'Y', _, _, low, high, ..] => {
                let end = 10 + usize::from(u16::from_le_bytes([low, high]));
                let header = format!("{} # {text}", String::from_utf8_lossy(&file[10..end]).trim_end());
                [&npy_header(&header), &file[end..]].concat()
            }
            [b'g', b'l', b'T', b'F', ..] => glb(&file, &text).unwrap_or(file),
            [b'{', b'"', ..] => inserted(file, 1, format!("\"lustra\":\"{text}\",").as_bytes()),
            [b'#', ..] => inserted(file, 0, format!("# {text}\n").as_bytes()),
            _ => file,
        }
    }
}

fn inserted(mut file: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    file.splice(at..at, bytes.iter().copied());
    file
}

/// An attribute ahead of the others, which moves every block that the table of offsets points to.
fn exr(mut file: Vec<u8>, text: &str) -> Vec<u8> {
    const FIRST_ATTRIBUTE: usize = 8;
    let attribute = [b"lustra\0string\0", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat();
    let mut rest = &file[..];
    let Ok(meta) = exr::meta::MetaData::read_from_buffered(&mut rest, false) else { return file };
    let table = file.len() - rest.len();
    for offset in file[table..].as_chunks_mut::<8>().0.iter_mut().take(meta.headers[0].chunk_count) {
        *offset = (u64::from_le_bytes(*offset) + attribute.len() as u64).to_le_bytes();
    }
    inserted(file, FIRST_ATTRIBUTE, &attribute)
}

/// Where the JSON of a GLB file starts.
const GLB_JSON: usize = 20;

fn glb_json_end(file: &[u8]) -> Option<usize> {
    GLB_JSON.checked_add(u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize)
}

fn glb_members(file: &[u8]) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_slice(file.get(GLB_JSON..glb_json_end(file)?)?).ok()
}

/// In `asset.extras`. What that held, if it was no object, moves to its member `value`.
fn glb(file: &[u8], text: &str) -> Option<Vec<u8>> {
    let mut root = glb_members(file)?;
    let mut asset: serde_json::Map<String, Value> = serde_json::from_str(root.get("asset")?.get()).ok()?;
    let extras = asset.entry("extras").or_insert(json!({}));
    if !extras.is_object() {
        *extras = json!({"value": extras});
    }
    extras["lustra"] = text.into();
    let asset = to_raw_value(&asset).ok()?;
    root.insert("asset".to_owned(), &asset);
    let (mut json, rest) = (serde_json::to_vec(&root).ok()?, &file[glb_json_end(file)?..]);
    json.resize(json.len().next_multiple_of(4), b' ');
    let lengths = [u32::try_from(GLB_JSON + json.len() + rest.len()).ok()?, json.len() as u32].map(u32::to_le_bytes);
    Some([&file[..8], lengths.as_flattened(), b"JSON", &json, rest].concat())
}
