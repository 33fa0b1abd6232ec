//! XML files as trees. No entity is expanded but XML's own five.

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use crate::error::{LoadError, Result, malformed, truncated};
use crate::text::{self, quoted};
use crate::{Limit, Limits};

/// The name of elements that come by the million, and the numeric attributes that are kept of each.
pub(crate) type Table = (&'static str, &'static [&'static str]);

/// Names have no namespace prefix.
#[derive(Default)]
pub(crate) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    /// The rows of its children that a [`Table`] names, which are not among `children`. What one lacks is NaN.
    pub rows: Vec<f64>,
}

impl Element {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.as_str())
    }

    /// The same, or an empty text.
    pub fn word(&self, attribute: &str) -> &str {
        self.get(attribute).unwrap_or_default()
    }

    pub fn parsed<T: std::str::FromStr>(&self, attribute: &str) -> Option<T> {
        self.get(attribute)?.trim().parse().ok()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Self> + Clone {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first at `path`, whose names `/` parts.
    pub fn child(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |element, name| element.all(name).next())
    }

    /// Itself and all below it, in the file's order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|element| pending.extend(element.children.iter().rev())))
    }
}

/// The numbers in `text`, with NaN for a word that is none.
pub(crate) fn numbers(text: &str) -> Vec<f64> {
    text.split_ascii_whitespace()
        .map(|word| text::number(word.as_bytes()).map_or(f64::NAN, |number| number.value))
        .collect()
}

pub(crate) fn parse(bytes: &[u8], tables: &[Table], limits: &Limits) -> Result<Element> {
    let (text, _) = text::decode(bytes);
    let mut reader = quick_xml::Reader::from_str(&text);
    read(&mut reader, tables, limits).map_err(|error| {
        let end = (reader.buffer_position() as usize).min(text.len());
        error.at_line(1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..end]).count() as u64)
    })
}

fn damaged(error: impl Into<quick_xml::Error>) -> LoadError {
    match error.into() {
        quick_xml::Error::Syntax(error) if error.to_string().contains("end of input") => {
            truncated("within an XML element")
        }
        error => malformed(format!("the XML is damaged: {}", text::shortened(&error.to_string()))),
    }
}

fn read(reader: &mut quick_xml::Reader<&[u8]>, tables: &[Table], limits: &Limits) -> Result<Element> {
    // The first holds the root.
    let mut open = vec![Element::default()];
    loop {
        let (event, depth) = (reader.read_event().map_err(damaged)?, open.len());
        let parent = &mut open[depth - 1];
        match &event {
            Event::Start(start) | Event::Empty(start) => {
                let (is_empty, name) = (matches!(event, Event::Empty(_)), start.local_name().into_inner());
                match tables.iter().find(|(own, _)| *own == name) {
                    Some((_, columns)) => {
                        add_row(start, columns, &mut parent.rows)?;
                        (!is_empty).then(|| reader.read_to_end(start.name())).transpose().map_err(damaged)?;
                    }
                    None if is_empty => parent.children.push(element(start)?),
                    None => {
                        limits.check(Limit::Nesting, depth as u64)?;
                        open.push(element(start)?);
                    }
                }
            }
            Event::End(_) if depth > 1 => {
                let closed = std::mem::take(parent);
                open.pop();
                open[depth - 2].children.push(closed);
            }
            Event::Text(text) if !parent.text.is_empty() || !text.trim_ascii().is_empty() => {
                parent.text += &text.xml10_content()
            }
            Event::CData(text) => parent.text += &text.xml10_content(),
            Event::GeneralRef(name) => {
                parent.text += &quick_xml::escape::unescape(&format!("&{};", name.xml10_content())).map_err(damaged)?;
            }
            Event::DocType(text) if text.contains("<!ENTITY") => {
                return Err(malformed(
                    "the XML declares entities, which are refused, since they can expand without limit",
                ));
            }
            Event::Eof if depth > 1 => {
                return Err(truncated(format_args!("within the XML element {}", quoted(&parent.name))));
            }
            Event::Eof => {
                return std::mem::take(&mut parent.children)
                    .into_iter()
                    .next()
                    .ok_or_else(|| malformed("the file holds no XML element"));
            }
            _ => {}
        }
    }
}

fn element(start: &BytesStart) -> Result<Element> {
    let mut element = Element { name: start.local_name().into_inner().to_owned(), ..Element::default() };
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        // Exporters leave a bare & in file names.
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or_else(|_| attribute.value.clone());
        let name = if attribute.key.as_namespace_binding().is_some() {
            attribute.key.0
        } else {
            attribute.key.local_name().into_inner()
        };
        element.attributes.push((name.to_owned(), value.into_owned()));
    }
    Ok(element)
}

fn add_row(start: &BytesStart, columns: &[&str], rows: &mut Vec<f64>) -> Result<()> {
    let first = rows.len();
    rows.resize(first + columns.len(), f64::NAN);
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        if let Some(column) = columns.iter().position(|column| *column == attribute.key.0) {
            rows[first + column] =
                text::number(attribute.value.trim().as_bytes()).map_or(f64::NAN, |number| number.value);
        }
    }
    Ok(())
}
