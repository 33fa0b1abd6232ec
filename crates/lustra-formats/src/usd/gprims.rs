//! Prims that have a shape: from their polygons and primvars to a mesh of the scene.

use glam::DAffine3;
use lustra_scene::Code;
use openusd::usd::Prim;
use std::sync::Arc;

use super::values::{arrays, children, metadata, name_of, numbers, property_names, type_of, words};
use super::{Inherited, Reader, meshes, shapes};
use crate::error::Result;
use crate::mesh::{self, Attribute, Domain, PolygonMesh};
use crate::network::VertexColors;
use crate::session::Place;

/// The names of the coordinates that a texture reads if it does not say, the likeliest first.
const UV_NAMES: [&str; 7] = ["st", "st0", "st_0", "UVMap", "map1", "uv", "UV0"];
pub(super) const DISPLAY_COLOR: &str = "displayColor";

impl Reader<'_> {
    /// It does nothing for a `kind` that has no shape.
    pub(super) fn add_gprim(
        &mut self,
        prim: &Prim,
        kind: &str,
        names: &[String],
        node: usize,
        inherited: &Inherited,
    ) -> Result<()> {
        let clock = self.clock;
        let mut mesh = match kind {
            "Mesh" => self.polygons(prim)?,
            "Points" => meshes::points(prim, clock)?,
            "BasisCurves" => meshes::curves(prim, clock)?,
            _ if let Some(shape) = shapes::read(prim, kind, clock)? => shape,
            _ => return Ok(()),
        };
        let is_double_sided = clock.number(prim, "doubleSided", f64::from(kind == "Plane"))? != 0.0;
        let display = self.colors(inherited.colored.as_ref().unwrap_or(prim), DISPLAY_COLOR)?;
        let display = display.filter(|colors| {
            colors.domain == Domain::Mesh
                || (kind != "BasisCurves" && inherited.colored.as_ref().is_none_or(|it| it.path() == prim.path()))
        });
        let mut bound = vec![inherited.bindings.material_of(prim).cloned()];
        for subset in children(prim)? {
            let bindings = inherited.bindings.with(&subset, &property_names(&subset)?)?;
            let is_of_faces = type_of(&subset)? == "GeomSubset"
                && matches!(clock.word(&subset, "elementType")?.as_str(), "face" | "");
            if is_of_faces && bindings.material_of(&subset) != bound[0].as_ref() {
                mesh.face_materials.resize(mesh.face_sizes.len(), 0);
                let faces = clock.indices(&subset, "indices")?;
                faces.into_iter().for_each(|face| {
                    mesh.face_materials.get_mut(face as usize).into_iter().for_each(|own| *own = bound.len() as u32)
                });
                bound.push(bindings.material_of(&subset).cloned());
            }
        }
        if !mesh.face_materials.is_empty() && !mesh.face_materials.contains(&0) {
            bound[0] = bound[1].clone();
        }
        let materials = bound
            .into_iter()
            .map(|path| self.material(prim, path, display.as_ref(), is_double_sided))
            .collect::<Result<Vec<_>>>()?;
        self.add_primvars(prim, names, &materials, display, &mut mesh)?;
        if kind == "Mesh" {
            meshes::open_holes_and_orient(&mut mesh, prim, clock)?;
        }

        let (deformers, deformation) = self.deformers(prim, names, &mesh)?;
        let mut primitives =
            self.assembly.primitives(mesh, &materials, &deformers, Place::Pointer(prim.path().as_str()))?;
        let widths = clock.numbers(prim, "widths")?;
        if let Some(width) = Some((widths.iter().sum::<f64>() / widths.len() as f64) as f32)
            .filter(|width| width.is_normal() && *width > 0.0)
        {
            primitives.iter_mut().for_each(|primitive| Arc::make_mut(&mut primitive.geometry).stroke_width = width);
        }
        let mesh = self.assembly.add_mesh(name_of(prim), primitives);
        let holder = self.assembly.place_mesh(node, mesh, DAffine3::IDENTITY)?;
        self.deform(holder, mesh, deformation)
    }

    /// Gives `mesh` the coordinates and the colours that `materials` read.
    fn add_primvars(
        &self,
        prim: &Prim,
        names: &[String],
        materials: &[usize],
        display: Option<Attribute<[f32; 4]>>,
        mesh: &mut PolygonMesh,
    ) -> Result<()> {
        let has = |name: &str| names.iter().any(|own| own.strip_prefix("primvars:") == Some(name));
        let is_typed = |name: &&str| {
            prim.attribute(format!("primvars:{name}"))
                .type_name()
                .is_ok_and(|kind| kind.is_some_and(|it| it.as_str().starts_with("texCoord2")))
        };
        let first = UV_NAMES
            .into_iter()
            .find(|name| has(name))
            .or_else(|| names.iter().filter_map(|name| name.strip_prefix("primvars:")).find(is_typed));
        let needs: Vec<_> = materials.iter().map(|&material| self.assembly.drafts[material].needs()).collect();
        for name in first.into_iter().chain(needs.iter().flat_map(|needs| &needs.uv_sets).map(String::as_str)) {
            if has(name) && mesh.uvs.iter().all(|(own, _)| own != name) {
                let uvs = self.primvar(prim, &format!("primvars:{name}"), |value| {
                    arrays(value).into_iter().map(mesh::flipped).collect()
                })?;
                mesh.uvs.extend(uvs.map(|uvs| (name.to_owned(), uvs)));
            }
        }
        mesh.colors.extend(display.map(|colors| (DISPLAY_COLOR.to_owned(), colors)));
        for needs in &needs {
            if let VertexColors::Named(name) = &needs.colors
                && mesh.colors.iter().all(|(own, _)| own != name)
            {
                match self.colors(prim, name)? {
                    Some(colors) => mesh.colors.push((name.clone(), colors)),
                    None => self.report(
                        Code::BadReference,
                        prim,
                        format!("a material reads the primvar {}, which its mesh lacks", crate::text::quoted(name)),
                    ),
                }
            }
        }
        Ok(())
    }

    /// The attribute `name` with its interpolation and its indices.
    pub(super) fn primvar<T: Copy>(
        &self,
        prim: &Prim,
        name: &str,
        convert: impl FnOnce(openusd::sdf::Value) -> Vec<T>,
    ) -> Result<Option<Attribute<T>>> {
        let Some(values) = self.clock.get(prim, name)?.map(convert).filter(|values| !values.is_empty()) else {
            return Ok(None);
        };
        let domain = match metadata(prim, name, "interpolation")?.iter().flat_map(words).next().as_deref() {
            Some("uniform") => Domain::Face,
            Some("vertex" | "varying") => Domain::Position,
            Some("faceVarying") => Domain::Corner,
            None if name == "normals" => Domain::Position,
            _ => Domain::Mesh,
        };
        let indices = Some(self.clock.indices(prim, &format!("{name}:indices"))?).filter(|indices| !indices.is_empty());
        Ok(Some(Attribute { domain, values, indices }))
    }

    /// The primvar `name`, and for the display colour the display opacity if that varies alike or not at all.
    fn colors(&self, prim: &Prim, name: &str) -> Result<Option<Attribute<[f32; 4]>>> {
        let widened = |value| match value {
            openusd::sdf::Value::Vec4fVec(_) | openusd::sdf::Value::Vec4f(_) => arrays(value),
            _ => arrays::<3>(value).into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect(),
        };
        let colors = self.primvar(prim, &format!("primvars:{name}"), widened)?;
        let opacities = if name == DISPLAY_COLOR {
            self.primvar(prim, "primvars:displayOpacity", |value| numbers(&value))?
        } else {
            None
        };
        let Some(opacities) = opacities else { return Ok(colors) };
        let mut colors = colors.unwrap_or(Attribute::new(Domain::Mesh, vec![[0.5, 0.5, 0.5, 1.0]]));
        if colors.values.len() == 1 {
            colors = Attribute {
                domain: opacities.domain,
                values: vec![colors.values[0]; opacities.values.len()],
                indices: opacities.indices.clone(),
            };
        } else if opacities.values.len() > 1
            && (opacities.domain, &opacities.indices) != (colors.domain, &colors.indices)
        {
            self.report(
                Code::UnsupportedProperty,
                prim,
                "displayOpacity varies otherwise than displayColor, and is not drawn",
            );
            return Ok(Some(colors));
        }
        colors
            .values
            .iter_mut()
            .zip(opacities.values.iter().cycle())
            .for_each(|(color, &opacity)| color[3] = opacity.clamp(0.0, 1.0) as f32);
        Ok(Some(colors))
    }
}
