use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb};
use lustra_formats::{Limits, decode_environment, decode_image};
use lustra_scene::Slot;

use crate::support::*;

/// What the `quarters` fixtures hold, as written by the Basis Universal encoder and by Pillow.
fn quarters(x: u32, y: u32) -> [u8; 4] {
    [if x < 8 { 220 } else { 30 }, if y < 4 { 200 } else { 40 }, 90, if x < 4 { 100 } else { 255 }]
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn opaque_quarters(format: ImageFormat) -> Vec<u8> {
    encoded(ImageBuffer::from_fn(16, 8, |x, y| Rgb(*quarters(x, y).first_chunk::<3>().unwrap())), format)
}

#[track_caller]
fn assert_quarters(bytes: &[u8], channels: usize, tolerance: u8) {
    let image = decode_image("misnamed.png", bytes, &Limits::default()).unwrap();
    assert_eq!((image.width, image.height), (16, 8));
    for (x, y) in [(1, 1), (14, 1), (1, 6), (14, 6)] {
        let (seen, due) = (image.texels[(y * 16 + x) as usize], quarters(x, y));
        assert!((0..channels).all(|c| seen[c].abs_diff(due[c]) <= tolerance), "{seen:?} is not {due:?}");
    }
}

#[test]
fn every_format_is_known_by_its_content() {
    for format in
        [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::Gif]
    {
        assert_quarters(&opaque_quarters(format), 3, 0);
    }
    assert_quarters(&opaque_quarters(ImageFormat::Jpeg), 3, 16);
    assert_quarters(&fixture("quarters-uastc.ktx2"), 4, 4);
    assert_quarters(&fixture("quarters-etc1s.ktx2"), 4, 12);
    assert_quarters(&fixture("quarters-bc3.dds"), 4, 8);
    assert_quarters(&fixture("quarters.avif"), 4, 3);
}

#[test]
fn tiff_may_be_indexed_or_grey_with_alpha() {
    assert_quarters(&fixture("quarters-indexed.tif"), 3, 0);
    // Its grey is the red of the others.
    let image = decode_image("grey", &fixture("quarters-grey-alpha.tif"), &Limits::default()).unwrap();
    assert!(
        image.texels.into_iter().eq((0..128).map(|at| quarters(at % 16, at / 16)).map(|[r, _, _, a]| [r, r, r, a]))
    );
}

#[test]
fn ktx2_may_hold_plain_texels() {
    let mut file = fixture("quarters-uastc.ktx2")[..80].to_vec();
    // VK_FORMAT_B8G8R8A8_SRGB, without supercompression.
    (file[12], file[44]) = (50, 0);
    file.extend([104u64, 512, 512].into_iter().flat_map(u64::to_le_bytes));
    file.extend((0..128).map(|at| quarters(at % 16, at / 16)).flat_map(|[r, g, b, a]| [b, g, r, a]));
    assert_quarters(&file, 4, 0);
}

#[test]
fn sixteen_bit_grey_is_scaled_not_cut() {
    let png = encoded(ImageBuffer::from_pixel(1, 1, Luma([100 * 257u16 + 50])), ImageFormat::Png);
    assert_eq!(decode_image("grey.png", &png, &Limits::default()).unwrap().texels, [[100, 100, 100, 255]]);
}

#[test]
fn a_cut_image_is_an_error_rather_than_half_grey() {
    let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tga, ImageFormat::Bmp];
    for bytes in formats.map(opaque_quarters).into_iter().chain([fixture("quarters-etc1s.ktx2")]) {
        let error = decode_image("cut", &bytes[..bytes.len() - 20], &Limits::default()).unwrap_err();
        assert!(error.to_string().starts_with("cut: ") && error.to_string().contains("truncated"), "{error}");
    }
}

#[test]
fn environments_are_linear_finite_and_not_negative() {
    let decode = |bytes: &[u8]| decode_environment("sky", bytes, &Limits::default());
    let exr = encoded(
        ImageBuffer::from_fn(2, 1, |x, _| Rgb([[0.5, 64.0, -1.0], [f32::NAN, f32::INFINITY, 2.0]][x as usize])),
        ImageFormat::OpenExr,
    );
    assert_eq!(decode(&exr).unwrap().texels, [[0.5, 64.0, 0.0], [0.0, 64.0, 2.0]]);
    // Mantissas over 256, times two to the exponent less 128.
    let hdr = b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83";
    assert_eq!(decode(hdr).unwrap().texels, [[4.0, 2.0, 1.0]]);
    assert!(decode(&opaque_quarters(ImageFormat::Png)).unwrap_err().to_string().contains(".hdr"));
}

#[test]
fn an_unread_format_is_named() {
    for (start, format) in [(&b"8BPS\0\x01"[..], "Photoshop"), (b"\xff\x0a", "JPEG XL")] {
        let error = decode_image("t.png", &[start, &[0; 64]].concat(), &Limits::default()).unwrap_err();
        assert!(error.to_string().contains(format), "{error}");
    }
}

#[test]
fn normal_maps_keep_16_bits_and_emission_keeps_floats() {
    let normals = encoded(ImageBuffer::from_pixel(1, 1, Rgb([32_800u16, 32_768, 65_535])), ImageFormat::Png);
    let glow = encoded(ImageBuffer::from_pixel(1, 1, Rgb([40.0f32, 0.5, 0.0])), ImageFormat::OpenExr);
    let files =
        [("m.mtl", &b"newmtl m\nKe 1 1 1\nnorm n.png\nmap_Ke e.exr"[..]), ("n.png", &normals), ("e.exr", &glow)];
    let loaded = try_load("m.obj", format!("mtllib m.mtl\n{TRIANGLE}usemtl m\nf 1/1 2/1 3/1"), &files).unwrap();
    let own = material(&loaded, "m");
    assert!((own.textures[&Slot::Normal].image.value(0).x - 32_800.0 / 65_535.0).abs() < 1e-6);
    let glow = &own.textures[&Slot::Emissive];
    let texel = glow.image.value(0).truncate().map(lustra_scene::srgb_decode) * glow.gain;
    let radiance = texel * own.factors.emissive * own.factors.emissive_strength;
    assert!(radiance.abs_diff_eq([40.0, 0.5, 0.0].into(), 2e-3), "{radiance}");
}
