//! A JSON tree that borrows its strings, so embedded buffers are not copied, and a cursor that knows its pointer.

use std::borrow::Cow;
use std::fmt;

use lustra_scene::Code;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};

use crate::error::{LoadError, Result};
use crate::session::Place;
use crate::text::shortened;

pub(super) enum Json<'a> {
    Null,
    Bool(bool),
    Number(f64),
    String(Cow<'a, str>),
    Array(Box<[Json<'a>]>),
    Object(Box<[(Cow<'a, str>, Json<'a>)]>),
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Json::Number(value))
    }

    fn visit_borrowed_str<E>(self, value: &'de str) -> Result<Self::Value, E> {
        Ok(Json::String(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
        Ok(Json::String(value.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((Json::String(key), value)) = entries.next_entry()? {
            members.push((key, value));
        }
        Ok(Json::Object(members.into()))
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Enough to recognise a value by in a message.
        const SHOWN: usize = 16;
        let list = |parts: Vec<String>, total: usize| parts.join(", ") + if total > SHOWN { ", …" } else { "" };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(value) if value.abs() < 1e15 && (*value == 0.0 || value.abs() > 1e-9) => write!(f, "{value}"),
            Self::Number(value) => write!(f, "{value:e}"),
            Self::String(text) => write!(f, "\"{}\"", shortened(text)),
            Self::Array(items) => {
                write!(f, "[{}]", list(items.iter().take(SHOWN).map(Self::to_string).collect(), items.len()))
            }
            Self::Object(members) => {
                let parts = members.iter().take(SHOWN).map(|(key, value)| format!("\"{}\": {value}", shortened(key)));
                write!(f, "{{{}}}", list(parts.collect(), members.len()))
            }
        }
    }
}

impl<'a> Json<'a> {
    /// Letter case is not held against a key: no two of glTF's differ by it alone.
    pub fn get(&self, key: &str) -> Option<&Json<'a>> {
        self.members().iter().rfind(|member| member.0.eq_ignore_ascii_case(key)).map(|member| &member.1)
    }

    pub fn members(&self) -> &[(Cow<'a, str>, Json<'a>)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    pub fn items(&self) -> &[Json<'a>] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// A number that is finite as an f32 too.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number).filter(|&n| (n as f32).is_finite()) } else { None }
    }

    pub fn numbers(&self) -> Option<Vec<f64>> {
        if let Self::Array(items) = self { items.iter().map(Self::number).collect() } else { None }
    }

    pub fn whole(&self) -> Option<usize> {
        self.number().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
    }
}

/// A value and its JSON pointer. What is wrong with a file's structure is an error from here.
#[derive(Clone)]
pub(super) struct At<'a> {
    pub json: &'a Json<'a>,
    pub pointer: String,
}

impl<'a> At<'a> {
    pub fn place(&self) -> Place<'_> {
        Place::Pointer(&self.pointer)
    }

    /// The last part of the pointer.
    pub fn key(&self) -> &str {
        self.pointer.rsplit('/').next().unwrap_or_default()
    }

    pub fn error(&self, code: Code, message: impl Into<String>) -> LoadError {
        LoadError::new(code, message).at_pointer(&self.pointer)
    }

    fn child(&self, key: &str, json: &'a Json<'a>) -> Self {
        Self { json, pointer: format!("{}/{}", self.pointer, shortened(key).replace('~', "~0").replace('/', "~1")) }
    }

    /// A member, even if it is null.
    pub fn value(&self, key: &str) -> Option<Self> {
        self.json.get(key).map(|json| self.child(key, json))
    }

    /// A member, unless it is null, which is how some writers leave one out.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.value(key).filter(|member| !matches!(member.json, Json::Null))
    }

    pub fn require(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.error(Code::Malformed, format!("\"{key}\" is missing")))
    }

    pub fn extension(&self, name: &str) -> Option<Self> {
        self.json.get("extensions")?.get(name)?;
        self.get("extensions")?.get(name)
    }

    pub fn members(&self) -> impl Iterator<Item = (&'a str, Self)> {
        self.json.members().iter().map(|(key, json)| (&**key, self.child(key, json)))
    }

    pub fn item(&self, index: usize) -> Option<Self> {
        Some(Self { json: self.json.items().get(index)?, pointer: format!("{}/{index}", self.pointer) })
    }

    /// The items of an array member; none if it is absent.
    pub fn list(&self, key: &str) -> Result<impl Iterator<Item = Self> + use<'a>> {
        let list = self.get(key);
        if let Some(other) = list.as_ref().filter(|list| !matches!(list.json, Json::Array(_))) {
            return Err(other.unexpected("an array"));
        }
        Ok((0..).map_while(move |index| list.as_ref()?.item(index)))
    }

    pub fn unexpected(&self, expected: &str) -> LoadError {
        self.error(Code::Malformed, format!("expected {expected}, found {}", shortened(&self.json.to_string())))
    }

    pub fn whole(&self) -> Result<usize> {
        self.json.whole().ok_or_else(|| self.unexpected("a whole number that is not negative"))
    }

    pub fn whole_or(&self, key: &str, default: usize) -> Result<usize> {
        self.get(key).map_or(Ok(default), |member| member.whole())
    }

    pub fn text(&self) -> Result<&'a str> {
        self.json.text().ok_or_else(|| self.unexpected("a string"))
    }

    /// This number as a place in a list of `count` things.
    pub fn index_below(&self, count: usize, what: &str) -> Result<usize> {
        let index = self.json.number().ok_or_else(|| self.unexpected("an index"))?;
        let message = || format!("index {index} is out of range: the file has {count} {what}");
        self.json.whole().filter(|&index| index < count).ok_or_else(|| self.error(Code::IndexOutOfRange, message()))
    }

    pub fn name(&self) -> String {
        self.json.get("name").and_then(Json::text).unwrap_or_default().to_owned()
    }
}
