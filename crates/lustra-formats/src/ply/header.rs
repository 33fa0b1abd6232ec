//! The header of a PLY file.

use crate::error::{LoadError, Result, malformed, truncated};
use crate::text::{self, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    Binary { is_big_endian: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(malformed(format!("{} is no PLY type", quoted(name)))),
        })
    }

    pub fn bytes(self) -> usize {
        [1, 1, 2, 2, 4, 4, 4, 8][self as usize]
    }
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    pub comments: Vec<String>,
}

/// The header, and the body after it.
pub(super) fn split(file: &[u8]) -> Result<(Header, &[u8])> {
    const END: &[u8] = b"end_header";
    let is_alone = |&at: &usize| file[..at].ends_with(b"\n") || file[..at].ends_with(b"\r");
    let end = memchr::memmem::find_iter(file, END).find(is_alone).ok_or_else(|| truncated("within its header"))?;
    // A binary body may start with any byte, so only the kind of line end that came before is taken off.
    let after = &file[end + END.len()..];
    let after = &after[after.iter().take_while(|byte| b" \t".contains(byte)).count()..];
    let body = after
        .strip_prefix(b"\r\n")
        .filter(|_| file[..end].ends_with(b"\n"))
        .unwrap_or(after.get(1..).unwrap_or_default());

    let (mut encoding, mut elements, mut comments) = (None, Vec::<Element>::new(), Vec::new());
    let text = text::decode_text(&file[..end]).replace("\r\n", "\n");
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let (lower, here) = (line.to_ascii_lowercase(), |error: LoadError| error.at_line(number));
        let mut property = |name: &str, length: Option<&str>, scalar: &str| {
            let element = elements.last_mut().ok_or_else(|| malformed("a property comes before any element"))?;
            element.properties.push(Property {
                name: name.to_owned(),
                length: length.map(Scalar::named).transpose()?,
                scalar: Scalar::named(scalar)?,
            });
            Ok(())
        };
        match lower.split_whitespace().collect::<Vec<_>>()[..] {
            ["format", "ascii", ..] => encoding = Some(Encoding::Text),
            ["format", "binary_little_endian", ..] => encoding = Some(Encoding::Binary { is_big_endian: false }),
            ["format", "binary_big_endian", ..] => encoding = Some(Encoding::Binary { is_big_endian: true }),
            ["property", "list", length, scalar, name] => property(name, Some(length), scalar).map_err(here)?,
            ["property", scalar, name, ..] => property(name, None, scalar).map_err(here)?,
            ["element", name, count] if let Ok(count) = count.parse() => {
                elements.push(Element { name: name.to_owned(), count, properties: Vec::new() })
            }
            ["format" | "property" | "element", ..] => {
                return Err(here(malformed(format!("{} is no line of a PLY header", quoted(line)))));
            }
            _ => comments.push(text::split_word_str(line.trim()).1.to_owned()),
        }
    }
    let encoding = encoding.ok_or_else(|| malformed("the header has no format line"))?;
    Ok((Header { encoding, elements, comments }, body))
}
