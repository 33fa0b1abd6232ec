//! A GLB file being put together (glTF 2.0, section 4.4).

use serde_json::{Value, json};

use super::unwritable;
use crate::error::Result;

pub(crate) struct Glb {
    /// An object.
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Glb {
    pub fn new(json: Value) -> Self {
        Self { json, binary: Vec::new() }
    }

    /// Adds `item` to a top-level list, and gives its place.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.take_list(list);
        items.push(item);
        let place = items.len() - 1;
        self.json[list] = items.into();
        place
    }

    /// The place of `item` in a short top-level list, which gets it if it has no equal.
    pub fn share(&mut self, list: &str, item: Value) -> usize {
        let known = self.json[list].as_array().and_then(|items| items.iter().position(|known| *known == item));
        known.unwrap_or_else(|| self.push(list, item))
    }

    pub fn take_list(&mut self, list: &str) -> Vec<Value> {
        match self.json.as_object_mut().and_then(|root| root.remove(list)) {
            Some(Value::Array(items)) => items,
            _ => Vec::new(),
        }
    }

    /// The items of a top-level list.
    pub fn items(&mut self, list: &str) -> impl Iterator<Item = &mut Value> {
        items(&mut self.json, list)
    }

    /// Adds `bytes` to the binary chunk, and gives their offset in it.
    pub fn append(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        offset
    }

    /// Adds a buffer view of `bytes`, and gives its place.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.append(bytes);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    /// The file. The binary chunk goes to the head of the list of buffers.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut buffers = self.take_list("buffers");
        if self.binary.is_empty() && !buffers.is_empty() {
            self.append(&[0]);
        }
        if !self.binary.is_empty() {
            buffers.insert(0, json!({"byteLength": self.binary.len()}));
            self.json["buffers"] = buffers.into();
        }
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(b"JSON", &text), (b"BIN\0", &self.binary)].into_iter().filter(|chunk| !chunk.1.is_empty());
        let length = 12 + chunks.clone().map(|(_, content)| 8 + content.len() as u64).sum::<u64>();
        let length = u32::try_from(length)
            .map_err(|_| unwritable(format!("the model comes to {length} bytes, and a GLB file holds 4 GiB")))?;
        let mut file = Vec::with_capacity(length as usize);
        file.extend([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened());
        for (kind, content) in chunks {
            file.extend([(content.len() as u32).to_le_bytes(), *kind].as_flattened());
            file.extend_from_slice(content);
        }
        Ok(file)
    }
}

/// Those of the list `key` of `owner`, if it has one.
pub(crate) fn items<'a>(owner: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// A place in a list, or a count. Some files write them as floats.
pub(crate) fn whole(value: &Value) -> Option<usize> {
    value.as_f64().map(|number| number as usize)
}

pub(crate) fn remove(owner: &mut Value, key: &str) -> Option<Value> {
    owner.as_object_mut()?.remove(key)
}

/// The number with the digits of an f32, so that 0.1 is not written as 0.10000000149.
pub(super) fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().unwrap_or(value.into()).into()
}

pub(super) fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}
