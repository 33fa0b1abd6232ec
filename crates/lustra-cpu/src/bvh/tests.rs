use std::sync::Arc;

use fearless_simd::Level;
use glam::{Affine3A, DVec3, Quat, Vec3, Vec3A};
use lustra_material::model::hashed;
use lustra_render::bvh::BvhCache;
use lustra_scene::{Batch, Bounds, Geometry, Instance, Stage};

use super::*;

fn vectors() -> impl FnMut() -> Vec3 {
    vectors_from(1)
}

fn vectors_from(seed: u32) -> impl FnMut() -> Vec3 {
    let mut numbers = (seed..).map(|index| hashed(index) as f32 / 2f32.powi(31) - 1.0);
    move || Vec3::from_array([(); 3].map(|()| numbers.next().unwrap()))
}

fn stage_of(parts: Vec<(Geometry, Vec<Affine3A>)>) -> Stage {
    let batch = |(geometry, places): (Geometry, Vec<Affine3A>)| Batch {
        bounds: geometry.bounds(),
        geometry: Arc::new(geometry),
        material: Arc::default(),
        instances: places
            .into_iter()
            .map(|world_from_mesh| Instance { world_from_mesh, ..Instance::default() })
            .collect(),
    };
    let bounds = Bounds { min: Vec3::splat(-3.0), max: Vec3::splat(3.0) };
    Stage { batches: parts.into_iter().map(batch).collect(), bounds, ..Stage::default() }
}

fn confetti(count: u32, size: f32, next: &mut impl FnMut() -> Vec3) -> Geometry {
    let mut triangle = |_| {
        let centre = next();
        [0; 3].map(|_| (centre + size * next()).to_array())
    };
    Geometry {
        positions: (0..count).flat_map(&mut triangle).collect(),
        indices: (0..3 * count).collect(),
        ..Geometry::default()
    }
}

fn all_hits(bvh: &Bvh, level: Level, ray: &Ray) -> Vec<Hit> {
    let mut hits = Vec::new();
    Traverser::new(bvh, level).cast(ray, &mut |hit| {
        hits.push(hit);
        f32::MAX
    });
    hits
}

/// Placement, primitive, distance and side of every hit, by Cramer's rule in f64.
fn solved(stage: &Stage, ray: &Ray) -> Vec<(u32, u32, f64, bool)> {
    let (origin, direction, mut hits) = (ray.origin.as_dvec3(), ray.direction.as_dvec3(), Vec::new());
    let placed = stage
        .batches
        .iter()
        .flat_map(|batch| batch.instances.iter().map(move |it| (batch, it.world_from_mesh.as_daffine3())));
    for (placement, (batch, transform)) in (0..).zip(placed) {
        for (primitive, corners) in (0..).zip(batch.geometry.positions.as_chunks::<3>().0) {
            let [a, b, c] = corners.map(|corner| transform.transform_point3(Vec3::from(corner).as_dvec3()));
            let volume = |x: DVec3, y: DVec3, z: DVec3| x.cross(y).dot(z);
            let (whole, offset) = (volume(b - a, c - a, -direction), origin - a);
            let (u, v) = (volume(offset, c - a, -direction) / whole, volume(b - a, offset, -direction) / whole);
            let distance = volume(b - a, c - a, offset) / whole;
            if u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 {
                hits.push((placement, primitive, distance, (whole > 0.0) != (transform.matrix3.determinant() < 0.0)));
            }
        }
    }
    hits
}

#[test]
fn rays_meet_what_trying_every_triangle_meets_at_every_simd_level() {
    let mut next = vectors();
    let mut places = |count: usize| -> Vec<Affine3A> {
        let scale = |index: usize| Vec3::new(if index.is_multiple_of(2) { 0.7 } else { -0.7 }, 0.4, 0.5);
        (0..count)
            .map(|index| {
                Affine3A::from_scale_rotation_translation(scale(index), Quat::from_scaled_axis(3.0 * next()), next())
            })
            .collect()
    };
    let (few, many) = (places(2), places(70));
    // The first is cut into pieces, and the second has too many copies to be flattened.
    let stage = stage_of(vec![(confetti(20_000, 0.05, &mut next), few), (confetti(4_000, 0.02, &mut next), many)]);
    let bvh = Bvh::new(&stage, true);
    assert!(bvh.trees.len() > 2 && bvh.top.leaves.len() == bvh.trees.len() - 1 + 70);
    check_rays(&stage, &bvh, &mut next);
}

#[test]
fn so_they_do_in_a_mesh_whose_leaves_come_from_the_morton_order() {
    let mut next = vectors();
    let stage = stage_of(vec![(confetti(270_000, 0.015, &mut next), vec![Affine3A::IDENTITY])]);
    check_rays(&stage, &Bvh::new(&stage, true), &mut next);
}

#[test]
fn so_they_do_in_a_sheet_whose_leaves_come_from_the_order_of_the_file() {
    const SIDE: u32 = 370;
    let point = |index: u32| {
        let [x, y] = [index % SIDE, index / SIDE].map(|at| 2.0 * at as f32 / SIDE as f32 - 1.0);
        [x, y, 0.9 * (19.0 * x).sin() * (13.0 * y).cos()]
    };
    let squares = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let mut indices: Vec<u32> =
        squares.flat_map(|at| [at, at + 1, at + SIDE, at + 1, at + SIDE + 1, at + SIDE]).collect();
    indices.extend([5, 5, 6]);
    let (positions, indices) = (indices.iter().copied().map(point).collect(), (0..indices.len() as u32).collect());
    let sheet = Geometry { positions, indices, ..Geometry::default() };
    let stage = stage_of(vec![(sheet, vec![Affine3A::IDENTITY])]);
    let bvh = Bvh::new(&stage, true);
    let mut leaves = bvh.trees.iter().flat_map(|tree| &tree.leaves);
    assert!(leaves.all(|leaf| leaf.primitives.windows(2).all(|pair| pair[1] == u32::MAX || pair[1] == pair[0] + 1)));
    check_rays(&stage, &bvh, &mut vectors());
}

#[test]
fn a_moved_instance_or_a_new_pose_refits_the_tree() {
    let mut next = vectors();
    let grid = (0..70).map(|index| Affine3A::from_translation(Vec3::X * 0.01 * index as f32)).collect();
    let parts = vec![
        (confetti(20_000, 0.05, &mut next), vec![Affine3A::IDENTITY; 2]),
        (confetti(4_000, 0.02, &mut next), grid),
    ];
    let (mut stage, mut cache) = (stage_of(parts), BvhCache::default());
    let mut check = |stage: &Stage| {
        check_rays(stage, &cache.get(&Arc::new(stage.clone()), true), &mut next);
        cache.builds()
    };
    assert_eq!(check(&stage), 1);
    stage.batches[0].instances[1].world_from_mesh = Affine3A::from_translation(Vec3::splat(0.03));
    stage.batches[1].instances[5].world_from_mesh = Affine3A::from_scale(Vec3::new(-1.2, 1.0, 0.5));
    assert_eq!(check(&stage), 1);
    for batch in &mut stage.batches {
        Arc::make_mut(&mut batch.geometry).positions.iter_mut().for_each(|[x, y, _]| *x += 0.3 * *y * *y);
    }
    assert_eq!(check(&stage), 1);
    // Another model of the same size would make a slow tree.
    stage.batches[0].geometry = confetti(20_000, 0.05, &mut vectors_from(1 << 20)).into();
    assert_eq!(check(&stage), 2);
}

#[test]
fn what_grows_from_nothing_gets_into_the_tree() {
    let geometry =
        Geometry { positions: Vec3::AXES.map(Vec3::into).into(), indices: vec![0, 1, 2], ..Geometry::default() };
    let mut cache = BvhCache::default();
    for (scale, hits) in [(0.0, 1), (2.0, 2)] {
        let stage =
            stage_of(vec![(geometry.clone(), vec![Affine3A::IDENTITY, Affine3A::from_scale(Vec3::splat(scale))])]);
        let bvh = cache.get(&Arc::new(stage), true);
        assert_eq!(all_hits(&bvh, Level::new(), &Ray::new(Vec3A::ZERO, Vec3A::ONE)).len(), hits);
    }
}

/// Casts three fans of ten rays, and each ray on its own.
fn check_rays(stage: &Stage, bvh: &Bvh, next: &mut impl FnMut() -> Vec3) {
    let mut count = 0;
    for axis in Vec3A::AXES {
        let (origin, up) = (Vec3A::from(0.7 * next()), axis + 0.5 * Vec3A::from(next()));
        let rising = |direction: Vec3A| direction * direction.dot(up).signum();
        let directions: Vec<_> = [axis].into_iter().chain((0..9).map(|_| rising(next().into()))).collect();
        let mut fanned = vec![Vec::new(); directions.len()];
        Traverser::new(bvh, Level::new()).cast_packet((origin, up), &directions, &mut |ray, hit| {
            fanned[ray].push(hit);
            true
        });
        for (direction, mut fanned) in directions.into_iter().zip(fanned) {
            let ray = Ray::new(origin, direction);
            let mut hits = all_hits(bvh, Level::new(), &ray);
            assert_eq!(hits, all_hits(bvh, Level::baseline(), &ray));
            [&mut hits, &mut fanned].iter_mut().for_each(|hits| hits.sort_by_key(|hit| (hit.placement, hit.primitive)));
            let due = solved(stage, &ray);
            assert_eq!([hits.len(), fanned.len()], [due.len(); 2]);
            for ((hit, fanned), (placement, primitive, distance, front)) in hits.iter().zip(fanned).zip(due) {
                assert_eq!((fanned.placement, fanned.primitive, fanned.front), (placement, primitive, front));
                assert!(fanned.barycentrics.abs_diff_eq(hit.barycentrics, 0.02), "{fanned:?} and {hit:?}");
                assert_eq!((hit.placement, hit.primitive, hit.front), (placement, primitive, front));
                assert!((f64::from(hit.distance) - distance).abs() < 1e-4);
                count += 1;
            }
        }
    }
    assert!(count > 25, "{count}");
}

#[test]
fn a_ray_through_an_edge_or_a_vertex_meets_a_mesh_exactly_once() {
    let positions = (0..81).map(|index| [(index % 9) as f32 * 0.3, (index / 9) as f32 * 0.3, 0.0]).collect();
    let indices = (0..72).filter(|i| i % 9 != 8).flat_map(|i| [i, i + 1, i + 10, i, i + 10, i + 9]).collect();
    let bvh = Bvh::new(
        &stage_of(vec![(Geometry { positions, indices, ..Geometry::default() }, vec![Affine3A::IDENTITY])]),
        true,
    );
    for direction in [Vec3A::NEG_Z, Vec3A::Z, Vec3A::new(1.0, 1.0, -1.0), Vec3A::new(0.3, -0.7, 0.2)] {
        for index in 0..15 * 15 {
            let target = Vec3A::new((index % 15 + 1) as f32, (index / 15 + 1) as f32, 0.0) * 0.15;
            assert_eq!(all_hits(&bvh, Level::new(), &Ray::new(target - direction, direction)).len(), 1, "at {target}");
        }
    }
}

#[test]
fn a_heap_of_copies_makes_a_shallow_tree() {
    let geometry =
        Geometry { positions: Vec3::AXES.map(Vec3::into).into(), indices: vec![0, 1, 2], ..Geometry::default() };
    let bvh = Bvh::new(&stage_of(vec![(geometry, vec![Affine3A::IDENTITY; 20_000])]), true);
    let nodes = &bvh.trees[0].nodes;
    let mut depths = vec![0; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let inner = node.children.iter().filter(|child| **child != 0 && **child & LEAF == 0);
        inner.for_each(|child| depths[*child as usize] = depths[index] + 1);
    }
    assert!(depths.iter().max() < Some(&200), "{:?}", depths.iter().max());
    assert_eq!(all_hits(&bvh, Level::new(), &Ray::new(Vec3A::ZERO, Vec3A::ONE)).len(), 20_000);
}

#[test]
fn collapsed_triangles_stay_out_of_the_tree() {
    let indices = [0, 1, 2].into_iter().chain([1; 3000]).chain([0, 2, 0]).collect();
    let geometry = Geometry { positions: Vec3::AXES.map(Vec3::into).into(), indices, ..Geometry::default() };
    let bvh = Bvh::new(&stage_of(vec![(geometry, vec![Affine3A::IDENTITY])]), true);
    assert_eq!(bvh.trees[0].leaves.len(), 1);
    assert_eq!(all_hits(&bvh, Level::new(), &Ray::new(Vec3A::ZERO, Vec3A::ONE)).len(), 1);
}
