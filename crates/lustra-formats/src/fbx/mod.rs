//! FBX, through ufbx.

mod animations;
mod materials;
mod meshes;
mod optics;
mod textures;
mod threads;

use glam::{DAffine3, DQuat, DVec3};
use lustra_scene::{Axis, Code, Scene, Transform};
use rustc_hash::FxHashMap;
use ufbx::{CoordinateAxis, ErrorType, WarningType};

use crate::assembly::Assembly;
use crate::error::{LoadError, Result, malformed, truncated};
use crate::session::{Place, Session};
use crate::source::Source;
use crate::text::quoted;
use crate::{Limit, Report};

/// The scene's first nodes are the file's, in its order.
struct Reader<'a> {
    file: &'a ufbx::Scene,
    assembly: Assembly<'a>,
    /// By the file's number; for a mesh without one, by whether it has colours.
    materials: FxHashMap<std::result::Result<u32, bool>, usize>,
    /// By the element and its materials, with the point that its positions count from.
    meshes: FxHashMap<(u32, Vec<usize>), (usize, DVec3)>,
    images: textures::Images,
    /// Each node that draws a mesh with blend shapes, and that mesh.
    morphed: Vec<(usize, &'a ufbx::Mesh)>,
}

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let bytes = source.bytes()?;
    let text = if bytes.starts_with(b"Kaydara") { bytes.into() } else { crate::text::narrow(bytes) };
    let file = parse(&text, session)?;
    let metadata = &file.metadata;
    for warning in &metadata.warnings {
        let code = match warning.type_ {
            WarningType::BadUnicode => Code::LegacyEncoding,
            WarningType::DuplicateConnection | WarningType::EmptyFaceRemoved | WarningType::BadVertexWAttribute => {
                Code::Interpreted
            }
            _ => Code::BadValue,
        };
        session.report_times(
            code,
            Place::Model,
            format!("the FBX reader says {}", quoted(&warning.description)),
            warning.count as u64,
        );
    }
    let mut assembly = Assembly::new(session, axis_of(file.settings.axes.up), Some(file.settings.unit_meters));
    let application = &metadata.original_application;
    let generator = if application.name.is_empty() {
        metadata.creator.to_string()
    } else {
        format!("{} {}", application.name, application.version)
    };
    assembly.report.generator =
        Some(crate::text::shortened(generator.trim()).into_owned()).filter(|name| !name.is_empty());
    let (materials, meshes, images, morphed) = Default::default();
    let mut reader = Reader { file: &file, assembly, materials, meshes, images, morphed };
    reader.add_nodes()?;
    reader.add_animations()?;
    reader.assembly.finish()
}

/// What ufbx may take for a file of `bytes`: deflate packs at most a thousandfold.
fn memory_limit(bytes: usize, session: &Session) -> ufbx::AllocatorOpts {
    let most =
        (bytes as u64).saturating_mul(2048).saturating_add(64 << 20).min(session.limits.get(Limit::DecodedBytes));
    ufbx::AllocatorOpts { memory_limit: usize::try_from(most.max(1)).unwrap_or(usize::MAX), ..Default::default() }
}

fn parse(bytes: &[u8], session: &Session) -> Result<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        temp_allocator: memory_limit(bytes.len(), session),
        result_allocator: memory_limit(bytes.len(), session),
        file_format: ufbx::FileFormat::Fbx,
        use_blender_pbr_material: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        thread_opts: threads::options(),
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        node_depth_limit: session.limits.get(Limit::NodeDepth).try_into().unwrap_or(u32::MAX),
        ..Default::default()
    };
    // A text that ends between two sections would load as what came before.
    let braces = |brace: u8| memchr::memchr_iter(brace, bytes).count();
    if !bytes.starts_with(b"Kaydara") && braces(b'{') > braces(b'}') && !crate::text::trim_end(bytes).ends_with(b"\n}")
    {
        return Err(truncated("within a section"));
    }
    ufbx::load_memory(bytes, options).map_err(|error| explain(&error, session))
}

fn explain(error: &ufbx::Error, session: &Session) -> LoadError {
    let passed = |limit: Limit| session.limits.check(limit, session.limits.get(limit).saturating_add(1)).err();
    match error.type_ {
        ErrorType::TruncatedFile | ErrorType::Io => Some(truncated("within its FBX data")),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => Some(LoadError::new(
            Code::LimitExceeded,
            "the FBX data asks for more memory than its size can fill, or than the limit decoded-bytes",
        )),
        ErrorType::NodeDepthLimit => passed(Limit::NodeDepth),
        ErrorType::UnsupportedVersion => {
            Some(LoadError::new(Code::UnsupportedVersion, "this version of FBX is not read; 6.1 to 7.7 are"))
        }
        _ => None,
    }
    .unwrap_or_else(|| {
        malformed(format!("the FBX data is damaged or truncated: {}", crate::text::shortened(&error.description)))
    })
}

impl Reader<'_> {
    fn add_nodes(&mut self) -> Result<()> {
        for node in &self.file.nodes {
            let ufbx::Transform { translation, rotation, scale } = node.local_transform;
            let transform = Transform::Trs {
                translation: vector(translation),
                rotation: quaternion(rotation),
                scale: vector(scale),
            };
            let index = self.assembly.add_node(&node.element.name, transform)?;
            self.assembly.scene.nodes[index].visible = node.visible;
        }
        self.assembly.attach(None, self.file.root_node.element.typed_id as usize);
        let (file, session) = (self.file, self.assembly.session);
        for (index, node) in (&file.nodes).into_iter().enumerate() {
            let is_lod_group = node.attrib_type == ufbx::ElementType::LodGroup;
            for (level, child) in (&node.children).into_iter().map(|child| child.element.typed_id as usize).enumerate()
            {
                self.assembly.attach(Some(index), child);
                if is_lod_group && level > 0 {
                    self.assembly.scene.nodes[child].visible = false;
                    session.report(Code::Interpreted, Place::Model, "of several levels of detail, the first is drawn");
                }
            }
            node.mesh.as_ref().map(|mesh| self.add_mesh(index, node, mesh)).transpose()?;
            node.camera.as_ref().map(|camera| optics::add_camera(camera, index, &mut self.assembly)).transpose()?;
            let is_from_blender = self.is_from_blender();
            node.light
                .as_ref()
                .map(|light| optics::add_light(light, index, is_from_blender, &mut self.assembly))
                .transpose()?;
        }
        let unread = [
            (file.nurbs_surfaces.len() + file.nurbs_trim_surfaces.len(), "a NURBS surface is not drawn"),
            (file.nurbs_curves.len() + file.line_curves.len(), "a curve is not drawn"),
            (file.cache_deformers.len(), "a geometry cache is not played"),
        ];
        for (count, message) in unread.into_iter().filter(|(count, _)| *count > 0) {
            session.report_times(Code::UnsupportedGeometry, Place::Model, message, count as u64);
        }
        Ok(())
    }

    fn is_from_blender(&self) -> bool {
        matches!(self.file.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii)
    }
}

fn axis_of(axis: CoordinateAxis) -> Axis {
    match axis {
        CoordinateAxis::PositiveX => Axis::X,
        CoordinateAxis::NegativeX => Axis::NegativeX,
        CoordinateAxis::PositiveY | CoordinateAxis::Unknown => Axis::Y,
        CoordinateAxis::NegativeY => Axis::NegativeY,
        CoordinateAxis::PositiveZ => Axis::Z,
        CoordinateAxis::NegativeZ => Axis::NegativeZ,
    }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn quaternion(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> DQuat {
    lustra_scene::unit_rotation(&[x, y, z, w])
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
