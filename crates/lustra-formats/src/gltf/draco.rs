//! KHR_draco_mesh_compression.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointIndex};
use lustra_scene::Code;

use super::accessor::{Accessor, Component};
use super::document::Document;
use super::json::At;
use crate::Limit;
use crate::error::{Result, contained};

/// The decoded part of one primitive.
pub(super) struct Draco<'a> {
    extension: At<'a>,
    mesh: Mesh,
}

impl<'a> Draco<'a> {
    pub fn decode(document: &Document, extension: At<'a>) -> Result<Self> {
        let (bytes, _) = document.view(&extension.require("bufferView")?)?;
        let [vertices, decoded] =
            [Limit::Vertices, Limit::DecodedBytes].map(|limit| document.session.limits.get(limit));
        let limits = DecodeLimits::default().with_max_points(vertices).with_max_faces(vertices.saturating_mul(2));
        let mut mesh = Mesh::new();
        let decode = || {
            let mut buffer = DecoderBuffer::new(bytes).with_limits(limits.with_max_decoded_bytes(decoded));
            MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(|error| match error.kind() {
                ErrorKind::LimitExceeded => {
                    let message = format!(
                        "the Draco data passes the limit vertices or decoded-bytes, which --limit raises: {error}"
                    );
                    extension.error(Code::LimitExceeded, message)
                }
                _ => extension.error(Code::Malformed, format!("the Draco data cannot be decoded: {error}")),
            })
        };
        contained(Code::Malformed, decode).map_err(|error| error.at_pointer(&extension.pointer))?;
        document.spend(&extension, Limit::DecodedBytes, mesh.num_faces().saturating_mul(12))?;
        Ok(Self { extension, mesh })
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute's numbers as `accessor` describes them; `None` if it is not among the compressed ones.
    pub fn attribute(&self, document: &Document, name: &str, accessor: &Accessor) -> Result<Option<Vec<f32>>> {
        let Some(id) = self.extension.require("attributes")?.get(name) else { return Ok(None) };
        let wrong = |what: &str| id.error(Code::Malformed, format!("the Draco attribute {what}"));
        let attribute = u32::try_from(id.whole()?).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| wrong("is not in the compressed data"))?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 => Component::I32,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(wrong("has a type that glTF does not")),
        };
        if usize::from(attribute.num_components()) < accessor.width {
            return Err(wrong("has fewer components than its accessor"));
        }
        document.spend(&id, Limit::DecodedBytes, self.vertex_count().saturating_mul(4 * accessor.width))?;
        let (bytes, stride) = (attribute.buffer().data(), attribute.byte_stride() as usize);
        let elements = (0..self.vertex_count()).map_while(|point| {
            let start = (attribute.mapped_index(PointIndex(point as u32)).0 as usize).checked_mul(stride)?;
            bytes.get(start..)?.get(..accessor.width * component.size())
        });
        // Floats are final, whatever the accessor says of the numbers that they once were.
        let values = match component {
            Component::F32 => component.read(elements, accessor.width, |stored| stored as f32),
            _ => component.read(elements, accessor.width, accessor.to_float()),
        };
        if values.len() == self.vertex_count() * accessor.width {
            Ok(Some(values))
        } else {
            Err(wrong("is incomplete"))
        }
    }
}
