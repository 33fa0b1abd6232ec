//! The albedo table: what each lobe returns of uniform light, by view angle and roughness.

use std::sync::OnceLock;

use glam::{UVec2, Vec2, Vec3A};

use crate::builtin::saturate;

/// Entries along each side. The first and last lie on 0 and 1.
pub const SIZE: usize = 32;

/// Rows by roughness, columns by √(N·V), which spends more of them near the silhouette. The GGX lobe's albedo
/// is f0·x + y, and the sheen lobe's is z. It is read from `table.bin`, which a test holds to the integrals;
/// with `LUSTRA_REMAKE=1` that test writes it anew.
pub fn albedo_table() -> &'static [[f32; 3]] {
    static TABLE: OnceLock<Vec<[f32; 3]>> = OnceLock::new();
    let entry = |bytes: &[[u8; 4]; 3]| bytes.map(f32::from_le_bytes);
    TABLE.get_or_init(|| include_bytes!("table.bin").as_chunks().0.as_chunks().0.iter().map(entry).collect())
}

/// The table between its entries, as a GPU filters it.
#[inline]
pub fn table_entry(n_dot_v: f32, roughness: f32) -> Vec3A {
    let position = Vec2::new(saturate(n_dot_v).sqrt(), saturate(roughness)) * (SIZE - 1) as f32;
    let corner = position.as_uvec2().min(UVec2::splat(SIZE as u32 - 2));
    let (share, rows) = (position - corner.as_vec2(), &albedo_table()[corner.y as usize * SIZE + corner.x as usize..]);
    let along = |first: usize| Vec3A::from(rows[first]).lerp(rows[first + 1].into(), share.x);
    along(0).lerp(along(SIZE), share.y)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use glam::Vec3;

    use super::*;
    use crate::builtin::mix;
    use crate::model::*;

    /// The lobe times the light's cosine, over the density of `visible_normal`'s reflections.
    fn visible_sample_weight(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
        let masking = n_dot_v + mix(n_dot_v * n_dot_v, 1.0, alpha * alpha).sqrt();
        2.0 * n_dot_l * masking * ggx_visibility(n_dot_v, n_dot_l, alpha)
    }

    const GGX_SAMPLES: u32 = 256;
    const SHEEN_STEPS: usize = 16;

    fn view_direction(n_dot_v: f32) -> Vec3A {
        Vec3A::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v)
    }

    fn ggx_albedo(n_dot_v: f32, roughness: f32) -> Vec2 {
        let (v, alpha) = (view_direction(n_dot_v), (roughness * roughness).max(1e-6));
        let sample = |index: u32| {
            // The lobe is symmetric about the plane of incidence, so half a turn covers it.
            let turn = 0.5 * (index.reverse_bits() as f32 / 2f32.powi(32) + 0.5 / GGX_SAMPLES as f32);
            // Samples crowd into the lobe's tail, where the horizon cuts it off.
            let from_tail = (index as f32 + 0.5) / GGX_SAMPLES as f32;
            let h = ggx_visible_normal(v, Vec2::splat(alpha), Vec2::new(turn, 1.0 - from_tail * from_tail));
            let n_dot_l = (-v).reflect(h).z.max(0.0);
            let grazing = schlick_weight(v.dot(h));
            Vec2::new(1.0 - grazing, grazing) * visible_sample_weight(n_dot_v, n_dot_l, alpha) * 2.0 * from_tail
        };
        (0..GGX_SAMPLES).map(sample).sum::<Vec2>() / GGX_SAMPLES as f32
    }

    fn sheen_albedo(n_dot_v: f32, roughness: f32) -> f32 {
        let (v, alpha) = (view_direction(n_dot_v), sheen_alpha(roughness));
        let step = |index: usize| (index as f32 + 0.5) / SHEEN_STEPS as f32;
        let turns: [Vec2; SHEEN_STEPS] = std::array::from_fn(|index| Vec2::from_angle(PI * step(index)));
        let ring = |index: usize| {
            // The cosine goes as the square of the step, because the lobe hugs the horizon.
            let n_dot_l = step(index).powi(2);
            let radius = (1.0 - n_dot_l * n_dot_l).sqrt();
            let half_way = |turn: &Vec2| (v + Vec3A::from((*turn * radius, n_dot_l))).normalize().z;
            turns.iter().map(|turn| sheen_lobe(n_dot_v, n_dot_l, half_way(turn), alpha)).sum::<f32>()
                * 2.0
                * step(index)
        };
        ((0..SHEEN_STEPS).map(ring).sum::<f32>() * 2.0 * PI / (SHEEN_STEPS * SHEEN_STEPS) as f32).min(1.0)
    }

    #[test]
    fn the_ready_made_table_is_what_the_integrals_give() {
        let coordinate = |index: usize| index as f32 / (SIZE - 1) as f32;
        let entry = |index: usize| {
            let (n_dot_v, roughness) = (coordinate(index % SIZE).powi(2).max(1e-4), coordinate(index / SIZE));
            ggx_albedo(n_dot_v, roughness).extend(sheen_albedo(n_dot_v, roughness))
        };
        let due: Vec<Vec3> = (0..SIZE * SIZE).map(entry).collect();
        let bytes: Vec<u8> = due.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
        if std::env::var_os("LUSTRA_REMAKE").is_some() {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/table.bin"), bytes).unwrap();
        }
        assert!(
            albedo_table().len() == due.len()
                && albedo_table().iter().zip(due).all(|(ready, due)| due.abs_diff_eq((*ready).into(), 1e-5))
        );
    }

    #[test]
    fn ggx_albedo_matches_worked_values() {
        // At N·V = 1 and roughness 1 the integral is 1 − ln 2.
        let worked = [
            (1.0, 1.0, 1.0 - 2f32.ln(), 0.0),
            (1.0, 0.5, 0.9158, 0.0),
            (0.5, 0.5, 0.8349, 0.0223),
            (0.2, 0.1, 0.6734, 0.3252),
        ];
        for (n_dot_v, roughness, a, b) in worked {
            let albedo = ggx_albedo(n_dot_v, roughness);
            assert!(albedo.abs_diff_eq(Vec2::new(a, b), 0.003), "({n_dot_v}, {roughness}) gives {albedo}");
        }
    }

    #[test]
    fn no_entry_returns_more_light_than_it_receives() {
        assert!(albedo_table().iter().all(|&[x, y, z]| x.min(y).min(z) >= 0.0 && x + y < 1.001 && z <= 1.0));
    }
}
