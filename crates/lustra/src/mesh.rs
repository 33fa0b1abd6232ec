//! Geometry made in code.

use glam::Vec3;
use lustra_scene::{Geometry, Topology};

use crate::Error;
use crate::error::{all_amounts, all_finite, require};
use crate::texture::check_uv_set;

/// Triangles, lines or points. Tangents are generated where a material needs them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mesh(pub(crate) Geometry);

impl Mesh {
    /// Triangles of three indices each, counter-clockwise from the front. Without normals they are flat.
    pub fn triangles(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Result<Self, Error> {
        Self::new(Topology::Triangles, positions, indices)
    }

    /// Lines of two indices each, one pixel wide. Without normals they are unlit.
    pub fn lines(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Result<Self, Error> {
        Self::new(Topology::Lines, positions, indices)
    }

    /// Points, wide enough to close a surface if they lie on one, and else of one pixel. Without normals they are unlit.
    pub fn points(positions: Vec<[f32; 3]>) -> Result<Self, Error> {
        let indices = (0..positions.len() as u32).collect();
        let mut mesh = Self::new(Topology::Points, positions, indices)?;
        mesh.0.stroke_width = lustra_scene::closing_width(&mesh.0.positions);
        Ok(mesh)
    }

    fn new(topology: Topology, positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Result<Self, Error> {
        require(all_finite(positions.as_flattened()), "a mesh's positions must be finite")?;
        let corners = topology.corners();
        require(
            indices.len().is_multiple_of(corners),
            format!("a mesh has {} indices, which is no multiple of {corners}", indices.len()),
        )?;
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(Error::invalid(format!("a mesh uses vertex {index}, but has only {}", positions.len())));
        }
        Ok(Self(Geometry { topology, indices, positions, ..Geometry::default() }))
    }

    fn check<const N: usize>(&self, what: &str, values: &[[f32; N]]) -> Result<(), Error> {
        let (given, due) = (values.len(), self.0.positions.len());
        require(given == due, format!("a mesh of {due} vertices cannot have {given} {what}"))?;
        require(all_finite(values.as_flattened()), format!("a mesh's {what} must be finite"))
    }

    /// Gives each vertex a normal, of any length.
    pub fn normals(mut self, normals: Vec<[f32; 3]>) -> Result<Self, Error> {
        self.check("normals", &normals)?;
        self.0.normals = normals.into_iter().map(|normal| Vec3::from(normal).normalize_or_zero().into()).collect();
        Ok(self)
    }

    /// Generates normals that are smooth across seams, and keep creases sharper than 60°. It may add vertices,
    /// so call it last.
    pub fn smooth_normals(self) -> Self {
        Self(lustra_scene::smooth_normals(&self.0))
    }

    /// Gives each vertex texture coordinates in one of the sets 0 to 3. They start at the top left of an image.
    pub fn uvs(mut self, set: usize, uvs: Vec<[f32; 2]>) -> Result<Self, Error> {
        check_uv_set(set)?;
        self.check("texture coordinates", &uvs)?;
        self.0.uvs[set] = uvs;
        Ok(self)
    }

    /// Gives each vertex a colour and alpha, which multiply the material's.
    pub fn colors(mut self, colors: Vec<[f32; 4]>) -> Result<Self, Error> {
        self.check("colours", &colors)?;
        require(all_amounts(colors.as_flattened()), "a mesh's colours must not be negative")?;
        self.0.colors = colors;
        Ok(self)
    }
}
