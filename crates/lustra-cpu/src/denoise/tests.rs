//! The denoiser against Open Image Denoise itself.

use std::path::Path;
use std::process::Command;

use fearless_simd::Level;
use glam::{UVec2, Vec3A};
use lustra_material::model::hashed;
use lustra_render::denoise::{Denoising, Features};

/// Neither side is a multiple of 16.
const SIZE: UVec2 = UVec2::new(45, 27);

/// Checks under a bright lamp, with four stops of noise.
fn features(size: UVec2, pixel: usize) -> Features {
    let (x, y) = (pixel as u32 % size.x, pixel as u32 / size.x);
    let albedo = if (x / 9 + y / 7) % 2 == 0 { Vec3A::new(0.9, 0.5, 0.1) } else { Vec3A::splat(0.2) };
    let normal = Vec3A::new(0.05 * x as f32 - 1.0, 0.04 * y as f32 - 0.5, 1.0).normalize();
    let noise = (1 << (hashed(pixel as u32) % 5)) as f32 / 6.2;
    Features { color: albedo * noise * (0.01 + 30.0 * normal.x.max(0.0).powi(4)), albedo, normal }
}

fn denoised(size: UVec2, side: u32, level: Level) -> Vec<Vec3A> {
    let denoising = Denoising::new(size, |pixel| features(size, pixel).color);
    let mut picture = vec![Vec3A::NAN; size.element_product() as usize];
    for tile in denoising.tiles_of_side(side, |_| true) {
        let output = super::run(level, &tile, denoising.input(&tile, |pixel| features(size, pixel)));
        denoising
            .results(&tile, &output, |_, color| color)
            .into_iter()
            .for_each(|(pixel, color)| picture[pixel] = color);
    }
    picture
}

/// Has `oidnDenoise` write its answer to `path`. A PFM file has its bottom row first.
fn remake(path: &Path) {
    let folder = std::env::temp_dir();
    let mut command = Command::new("oidnDenoise");
    command.args(["--device", "cpu", "--quality", "fast", "--type", "float", "--output"]).arg(path);
    for (index, flag) in ["--hdr", "--alb", "--nrm"].into_iter().enumerate() {
        let pixels =
            (0..SIZE.y).rev().flat_map(|y| (0..SIZE.x).map(move |x| features(SIZE, (y * SIZE.x + x) as usize)));
        let numbers =
            pixels.flat_map(|it| [it.color, it.albedo, it.normal][index].to_array()).flat_map(f32::to_le_bytes);
        let file = folder.join(format!("lustra{flag}.pfm"));
        std::fs::write(&file, Vec::from_iter(format!("PF\n{} {}\n-1.0\n", SIZE.x, SIZE.y).bytes().chain(numbers)))
            .unwrap();
        command.arg(flag).arg(file);
    }
    assert!(command.status().unwrap().success());
}

/// With `LUSTRA_REMAKE=1` and `oidnDenoise` 2.5 on the path, this asks that anew.
#[test]
fn it_gives_what_open_image_denoise_gives() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/denoise/by_oidn.pfm");
    std::env::var_os("LUSTRA_REMAKE").inspect(|_| remake(&path));
    let (file, seen) = (std::fs::read(path).unwrap(), denoised(SIZE, 640, Level::new()));
    let due: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&file[file.len() - 12 * seen.len()..]);
    for (seen, due) in seen.iter().zip(due.chunks(SIZE.x as usize).rev().flatten().copied().map(Vec3A::from)) {
        assert!((seen - due).abs().cmple(1e-4 * due + 1e-7).all(), "{seen}, not {due}");
    }
}

#[test]
fn tiles_and_the_simd_level_change_no_bit() {
    // Long enough for the middle tiles to see neither end.
    for size in [UVec2::new(333, 5), UVec2::new(3, 290), UVec2::ONE] {
        assert!(denoised(size, 640, Level::new()) == denoised(size, 71, Level::baseline()));
    }
}
