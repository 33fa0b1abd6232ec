//! The shape that a scene shows, as triangles and as points on them.

use glam::{DVec3, Vec2, Vec3};
use lustra_cpu::SurfacePlace;
use lustra_formats::Limit;
use lustra_scene::{Batch, Stage, Topology};

use crate::error::require;
use crate::random::Draws;
use crate::{Error, Scene};

/// The triangles of a posed scene, in the file's own coordinates and with every instance written out.
#[derive(Clone, Debug, Default)]
pub struct Triangles {
    positions: Vec<[f64; 3]>,
    indices: Vec<[u32; 3]>,
    object_ids: Vec<u32>,
    instance_ids: Vec<u32>,
    material_ids: Vec<u32>,
}

/// Points on the triangles of a posed scene, in no order.
#[derive(Clone, Debug, Default)]
pub struct SurfacePoints {
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    base_colors: Vec<[f32; 3]>,
    object_ids: Vec<u32>,
    instance_ids: Vec<u32>,
}

macro_rules! slices {
    ($type:ty { $($(#[$doc:meta])+ $name:ident: $item:ty;)+ }) => {
        impl $type {
            $($(#[$doc])+ pub fn $name(&self) -> &[$item] {
                &self.$name
            })+
        }
    };
}

slices!(Triangles {
    /// The vertices.
    positions: [f64; 3];
    /// Each triangle's, counter-clockwise from the front.
    indices: [u32; 3];
    /// Each triangle's, as in [`Channels::object_id`](crate::Channels::object_id).
    object_ids: u32;
    /// Each triangle's, as in [`Channels::instance_id`](crate::Channels::instance_id).
    instance_ids: u32;
    /// Each triangle's, as in [`Channels::material_id`](crate::Channels::material_id).
    material_ids: u32;
});

slices!(SurfacePoints {
    /// In the file's own coordinates.
    positions: [f64; 3];
    /// Of the front, after any normal map.
    normals: [f32; 3];
    /// Linear.
    base_colors: [f32; 3];
    /// As in [`Channels::object_id`](crate::Channels::object_id).
    object_ids: u32;
    /// As in [`Channels::instance_id`](crate::Channels::instance_id).
    instance_ids: u32;
});

/// Each batch of triangles with each of its instances, by their places.
fn instances(stage: &Stage) -> impl Iterator<Item = (usize, usize, &Batch)> {
    let batches = stage.batches.iter().enumerate().filter(|(_, it)| it.geometry.topology == Topology::Triangles);
    batches.flat_map(|(index, batch)| (0..batch.instances.len()).map(move |instance| (index, instance, batch)))
}

fn placed(batch: &Batch, instance: usize) -> impl Fn(&[f32; 3]) -> DVec3 {
    let world_from_mesh = batch.instances[instance].world_from_mesh.as_daffine3();
    move |position| world_from_mesh.transform_point3(Vec3::from(*position).as_dvec3())
}

/// Calls `visit` with each triangle's place, its corners and twice its area.
fn for_each_triangle(stage: &Stage, mut visit: impl FnMut(SurfacePlace, [DVec3; 3], f64)) {
    for (batch, instance, own) in instances(stage) {
        let place = placed(own, instance);
        for (primitive, indices) in own.geometry.indices.as_chunks::<3>().0.iter().enumerate() {
            let corners @ [a, b, c] = indices.map(|index| place(&own.geometry.positions[index as usize]));
            let at = SurfacePlace { batch, instance, primitive, barycentrics: Vec2::ZERO };
            visit(at, corners, (b - a).cross(c - a).length());
        }
    }
}

impl Scene {
    /// Every triangle that it shows, skinned and morphed. Lines and points are left out. It is held to the limit `posed-bytes`.
    pub fn triangles(&self) -> Result<Triangles, Error> {
        let (stage, objects, mut all) = (&self.staged()?.stage, self.objects().ids, Triangles::default());
        let vertices: u64 = instances(stage).map(|(.., batch)| batch.geometry.positions.len() as u64).sum();
        self.limits.check(Limit::PosedBytes, 24 * (vertices + stage.triangle_count())).map_err(Error::input)?;
        require(vertices <= u32::MAX.into(), "the scene has more vertices than 32 bits number")?;
        for (index, instance, batch) in instances(stage) {
            let (first, place, source) = (all.positions.len() as u32, placed(batch, instance), &stage.sources[index]);
            all.positions.extend(batch.geometry.positions.iter().map(|it| (place(it) + stage.origin).to_array()));
            let is_mirrored = batch.instances[instance].world_from_mesh.matrix3.as_dmat3().determinant() < 0.0;
            let turned = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|it| first + it);
            all.indices.extend(batch.geometry.indices.as_chunks().0.iter().map(turned));
            let (count, origin) = (all.indices.len(), source.instances[instance]);
            all.object_ids.resize(count, objects[origin.node as usize]);
            all.instance_ids.resize(count, origin.id);
            all.material_ids.resize(count, source.material as u32 + 1);
        }
        Ok(all)
    }

    /// So many points, of which every part of its triangles gets a share by its area, hidden and cut-out parts too. The same
    /// `seed` gives the same points.
    pub fn sample_points(&self, count: usize, seed: u64) -> Result<SurfacePoints, Error> {
        self.limits.check(Limit::PosedBytes, (count as u64).saturating_mul(200)).map_err(Error::input)?;
        let (stage, mut total) = (&self.staged()?.stage, 0.0);
        for_each_triangle(stage, |_, _, area| total += area);
        require(total > 0.0 || count == 0, "the scene has no triangles to put points on")?;
        // One in each of so many equal parts of the whole area.
        let due =
            |index: usize| total * ((index as f64 + Draws::new(seed, index).share("area")) / count as f64).min(1.0);
        let (mut points, mut passed, mut next) = (Vec::with_capacity(count), 0.0, due(0));
        for_each_triangle(stage, |place, [a, b, c], area| {
            passed += area;
            while points.len() < count && area > 0.0 && next <= passed {
                let draws = Draws::new(seed, points.len());
                let (reach, side) = (draws.share("reach").sqrt(), draws.share("side"));
                let shares = glam::DVec2::new(1.0 - side, side) * reach;
                let position = stage.origin + a + (b - a) * shares.x + (c - a) * shares.y;
                points.push((draws.bits("order"), SurfacePlace { barycentrics: shares.as_vec2(), ..place }, position));
                next = due(points.len());
            }
        });
        points.sort_by_key(|point| point.0);
        let places: Vec<_> = points.iter().map(|point| point.1).collect();
        let (surfaces, objects) = (lustra_cpu::surfaces_at(stage, &places), self.objects().ids);
        let origins = || places.iter().map(|place| stage.sources[place.batch].instances[place.instance]);
        Ok(SurfacePoints {
            positions: points.iter().map(|point| point.2.into()).collect(),
            normals: surfaces.iter().map(|it| it.normal.into()).collect(),
            base_colors: surfaces.iter().map(|it| it.base_color.into()).collect(),
            object_ids: origins().map(|origin| objects[origin.node as usize]).collect(),
            instance_ids: origins().map(|origin| origin.id).collect(),
        })
    }
}
