//! Fills the table that `wgsl/transport/table.wgsl` lays out.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::model::*;
use lustra_scene::{Factors, LightKind, PlacedLight};

use super::light_tree::{self, Source};
use super::{Tracing, emitters, sky_sampler, solids};
use crate::bvh::Placement;
use crate::{Frame, RayGenerator, lights};

/// All that paths need beside triangles and materials.
pub struct Table {
    /// Whole numbers in them are below 2²⁴, and so exact.
    pub rows: Vec<Vec4>,
    /// Whether any triangle is sampled as a light.
    pub has_emitters: bool,
    head: usize,
}

impl Table {
    /// That of `frame`, whose stage has these `placements`.
    pub fn new(frame: &Frame, placements: &[Placement], tracing: &Tracing) -> Self {
        Self::with_sky_cells(frame, placements, tracing, sky_sampler::SKY_CELLS)
    }

    pub(super) fn with_sky_cells(frame: &Frame, placements: &[Placement], tracing: &Tracing, cells: UVec2) -> Self {
        let (mut table, lamps) = (Self::of_sequence(), lights::ranked(frame));
        table.rows.resize(table.rows.len() + lamps.len() * ROWS_A_LAMP as usize, Vec4::ZERO);
        table.head = table.rows.len();
        table.aim(frame, &lamps, tracing);
        // The longest parts come last, so that each starts at an exact number.
        let mean = luminance(frame.environment.mean.into());
        if frame.environment_intensity * frame.exposure * mean > 0.0 {
            sky_sampler::append_sky_sampler(&mut table.rows, &frame.environment.source, mean, cells);
        }
        let first_triangles = table.add_lights(frame, &lamps, placements);
        let solids = solids::append_media(&mut table.rows, &frame.stage, placements);
        let further = solids.iter().filter(|solid| solid.x > 0.0).count() as f32 - 1.0;
        let clamp = tracing.clamp.unwrap_or(ENDLESS);
        table.set(OPTIONS_ROW, [Vec4::new(frame.exposure, clamp, frame.glass_reveal(), further)]);
        table.set(PLACEMENTS_ROW, [Vec4::X * table.rows.len() as f32]);
        table.rows.push(Vec4::ZERO);
        table.rows.extend(solids.iter().zip(first_triangles).map(|(solid, first)| solid.extend(first).extend(0.0)));
        table
    }

    /// One that serves only to draw numbers.
    pub fn of_sequence() -> Self {
        let mut table = Self { rows: vec![Vec4::ZERO; FIXED_ROWS as usize], has_emitters: false, head: 0 };
        // The 16 bits that count are the lowest, once they are reversed.
        let point = |index: u32| [0, 1, 2, 3].map(|axis| f32::from(sobol_burley::parts::sobol_rev(index, axis) as u16));
        let indices = [24, 16].into_iter().flat_map(|shift| (0..256).map(move |byte| byte << shift));
        table.set(SOBOL_ROWS, indices.map(|index| point(index).into()));
        table
    }

    /// Its first rows, which hold the camera, the floor, the environment's turn and the lamps.
    pub fn head(&self) -> &[Vec4] {
        &self.rows[..self.head]
    }

    /// Sets those. `lamps` are the frame's, ranked.
    pub(super) fn aim(&mut self, frame: &Frame, lamps: &[PlacedLight], tracing: &Tracing) {
        self.set_camera(frame, tracing);
        self.set_sky(frame);
        self.set_floor(frame, tracing);
        self.set(BACKGROUND_ROW, [frame.background_radiance()]);
        self.set(FIXED_ROWS, lamps.iter().flat_map(|lamp| lamp_rows(lamp, frame.exposure)));
    }

    /// Whether the scene has solids that may touch.
    pub fn has_several_solids(&self) -> bool {
        self.rows[OPTIONS_ROW as usize].w > 0.0
    }

    fn set(&mut self, first: u32, rows: impl IntoIterator<Item = Vec4>) {
        self.rows[first as usize..].iter_mut().zip(rows).for_each(|(place, row)| *place = row);
    }

    fn set_camera(&mut self, Frame { view, .. }: &Frame, tracing: &Tracing) {
        self.set(CAMERA_ROWS, RayGenerator::new(view).ramps().map(|ramp| ramp.extend(0.0)));
        if let Some(lens) = tracing.lens {
            self.set(LENS_ROWS, Vec2::AXES.map(|axis| lens.shift(view, axis).extend(1.0 / lens.focus)));
        }
        self.set(PICTURE_ROW, [(view.size.as_vec2(), view.near, view.far).into()]);
        self.set(WHOLE_ROW, [(view.whole[0], view.whole[1]).into()]);
    }

    fn set_sky(&mut self, frame: &Frame) {
        let (scale, mean) = (frame.environment_intensity * frame.exposure, luminance(frame.environment.mean.into()));
        let columns = [scale, scale * mean, 0.0].into_iter().enumerate();
        self.set(SKY_ROWS, columns.map(|(axis, number)| frame.environment_from_world.col(axis).extend(number)));
    }

    fn set_floor(&mut self, frame: &Frame, tracing: &Tracing) {
        let is_seen_from_above = |ground: &crate::Ground| match frame.view.is_orthographic() {
            true => frame.view.world_from_view.z_axis.truncate().dot(ground.up) > -1e-4,
            false => (frame.view.eye() - ground.centre).dot(ground.up) > 0.0,
        };
        // It would only darken a view from below.
        let Some(ground) = frame.ground.filter(is_seen_from_above) else { return };
        let centre = ground.centre - ground.up * ground.sinking();
        let rest = [ground.half_size.extend(ground.strength), tracing.floor_albedo.extend(ground.softness)];
        self.set(FLOOR_ROWS, [centre.extend(ground.radius), ground.up.extend(1.0)].into_iter().chain(rest));
    }

    /// Returns for each placement where its triangles start among the leaf numbers, from 1, or 0.
    fn add_lights(&mut self, frame: &Frame, lamps: &[PlacedLight], placements: &[Placement]) -> Vec<f32> {
        // Directional lights are ranked first.
        let suns = lamps.iter().take_while(|it| it.light.kind == LightKind::Directional).count();
        let sure = if lamps.len() > MAX_SURE_LAMPS as usize { suns } else { lamps.len() };
        let is_frosted = |it: &Factors| it.transmission > 0.0 && ggx_alpha(it.roughness) > FROSTED_ALPHA;
        let has_frost = frame.stage.batches.iter().any(|batch| is_frosted(&batch.material.factors));
        self.set(LAMPS_ROW, [Vec4::new(FIXED_ROWS as f32, sure as f32, has_frost.into(), 0.0)]);

        let emitters::Emitters { mut sources, first_triangles, triangles } = emitters::find(&frame.stage, placements);
        self.has_emitters = !sources.is_empty();
        // A few dim pilot lights under a bright sky are not worth a ray at every bounce.
        let glow: f64 = sources.iter().map(|source| source.power).sum();
        let ambient = f64::from(luminance(frame.environment.mean.into()) * frame.environment_intensity);
        let sky = ambient * frame.stage.bounds.size().as_dvec3().length_squared();
        let share = if sure < lamps.len() { 1.0 } else { (160.0 * glow / (glow + sky)).ceil().min(8.0) as f32 / 8.0 };
        sources.extend((0..).zip(lamps).skip(sure).map(|(index, lamp)| Source::of_lamp(index, lamp)));
        if sources.is_empty() {
            return first_triangles;
        }
        let first_node = self.rows.len();
        light_tree::append(&mut self.rows, &mut sources);
        let (first_leaf, mut leaf_numbers) = (self.rows.len(), vec![-1.0; triangles.next_multiple_of(4)]);
        for (number, source) in sources.iter().enumerate() {
            self.rows.push(Vec4::new(source.placement.map_or(0, |id| id + 1) as f32, source.index as f32, 0.0, 0.0));
            if let Some(id) = source.placement {
                leaf_numbers[first_triangles[id as usize] as usize - 1 + source.index as usize] = number as f32;
            }
        }
        self.set(
            LIGHT_TREE_ROW,
            [Vec4::new(first_node as f32, first_leaf as f32, share, 4.0 * self.rows.len() as f32)],
        );
        self.rows.extend(leaf_numbers.as_chunks().0.iter().copied().map(Vec4::from));
        first_triangles
    }
}

fn lamp_rows(PlacedLight { light, position, direction }: &PlacedLight, exposure: f32) -> [Vec4; ROWS_A_LAMP as usize] {
    let (scale, offset) = lights::cone(light.kind);
    let range = if light.kind == LightKind::Directional { 0.0 } else { light.range.clamp(1e-30, ENDLESS) };
    let color = Vec3A::from(light.color) * light.intensity * exposure;
    [position.extend(range), direction.extend(scale), color.extend(offset)]
}
