//! Files out: their marks, and the layouts that other programs expect.

use std::io::Cursor;

use image::AnimationDecoder;
use lustra_formats::animated::{Film, FilmFormat};
use lustra_formats::mark::Mark;
use lustra_formats::{Limits, decode_environment, encode, write_whole};

use crate::support::*;

const MARK: Mark = Mark { source: 1, content: u64::MAX, recipe: 0xabc };
const SIZE: [u32; 2] = [40, 30];

fn pixels() -> Vec<[u8; 4]> {
    (0..1200u32).map(|at| at.wrapping_mul(2_654_435_761).to_le_bytes()).collect()
}

fn marked(file: &[u8]) -> Vec<u8> {
    let marked = MARK.put_into(file.to_vec());
    assert_eq!([file, &marked].map(|it| Mark::read(&mut Cursor::new(it)).unwrap()), [None, Some(MARK)]);
    marked
}

#[test]
fn a_mark_is_read_back_and_changes_no_pixel() {
    let floats: Vec<[f32; 4]> = pixels().iter().map(|pixel| pixel.map(f32::from)).collect();
    for file in [encode::png(SIZE, &pixels()), encode::jpeg(SIZE, &pixels(), 92, true), encode::exr(SIZE, &floats)]
        .into_iter()
        .chain([None, Some(80)].map(|quality| encode::picture_webp(SIZE, &pixels(), quality, true)))
    {
        let file = file.unwrap();
        assert_eq!(image::load_from_memory(&marked(&file)).unwrap(), image::load_from_memory(&file).unwrap());
    }
    for kind in [FilmFormat::Gif, FilmFormat::Apng, FilmFormat::WebP] {
        let mut film = Film::new(kind, SIZE, 2, 25.0).unwrap();
        (0..2).for_each(|_| film.add(pixels()).unwrap());
        let file = Cursor::new(marked(&film.finish().unwrap()));
        let frames = match kind {
            FilmFormat::Gif => image::codecs::gif::GifDecoder::new(file).unwrap().into_frames(),
            FilmFormat::Apng => image::codecs::png::PngDecoder::new(file).unwrap().apng().unwrap().into_frames(),
            FilmFormat::WebP => image::codecs::webp::WebPDecoder::new(file).unwrap().into_frames(),
        };
        assert_eq!(frames.collect_frames().unwrap().len(), 2);
    }
}

#[test]
fn a_glb_file_has_its_own_mark_and_not_that_of_an_image_in_it() {
    let mut gltf = Gltf::new();
    gltf.view(&Mark { source: 7, ..MARK }.put_into(encode::png([1, 1], &[[0; 4]]).unwrap()));
    let loaded = try_load("m.glb", marked(&gltf.glb()), &[]).unwrap();
    assert_eq!(geometry(&loaded).positions[1], [1.0, 0.0, 0.0]);
}

#[test]
fn depth_is_one_channel_in_scan_lines_or_an_aligned_array() {
    let depths: Vec<f32> = (0..1200).map(|at| at as f32 / 8.0).collect();
    let file = marked(&encode::grey_exr(SIZE, &depths).unwrap());
    let header = exr::meta::MetaData::read_from_buffered(&file[..], true).unwrap().headers.remove(0);
    assert_eq!(header.blocks, exr::meta::BlockDescription::ScanLines);
    assert_eq!(header.channels.list.iter().map(|it| it.name.to_string()).collect::<Vec<_>>(), ["Y"]);
    // Luminance alone is an environment too.
    assert_eq!(decode_environment("y.exr", &file, &Limits::default()).unwrap().texels[41], [5.125; 3]);

    let array = marked(&encode::npy(SIZE, &depths));
    let (header, data) = array.split_at(10 + usize::from(u16::from_le_bytes([array[8], array[9]])));
    assert!(header.len() % 64 == 0 && header.ends_with(b"\n") && String::from_utf8_lossy(header).contains("(30, 40)"));
    assert_eq!(data, bytemuck::cast_slice::<f32, u8>(&depths));
}

#[test]
fn no_film_has_a_frame_that_a_browser_would_slow_down() {
    for (kind, most) in [(FilmFormat::Gif, 50.0), (FilmFormat::Apng, 90.0), (FilmFormat::WebP, 90.0)] {
        assert!(Film::new(kind, SIZE, 1, most).is_ok() && Film::new(kind, SIZE, 1, most + 1.0).is_err());
    }
}

#[test]
fn threads_that_write_one_name_leave_one_whole_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("same.png");
    std::thread::scope(|scope| {
        for byte in 0..8 {
            scope.spawn(move || (0..200).for_each(|_| write_whole(path, &[byte; 1000]).unwrap()));
        }
    });
    let file = std::fs::read(path).unwrap();
    assert_eq!((folder.path().read_dir().unwrap().count(), &file[..]), (1, &[file[0]; 1000][..]));
}
