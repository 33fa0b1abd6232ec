//! Animated pictures out. Each frame is compressed as it comes, so a long film never lies in memory whole.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use crate::encode;

/// From 1, the best and slowest, to 30.
const GIF_QUANTISER_SPEED: i32 = 10;

/// A kind of animated file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilmFormat {
    /// 256 colours a frame, and alpha that is on or off.
    Gif,
    /// Lossless.
    Apng,
    /// Lossless.
    WebP,
}

impl FilmFormat {
    /// What such a file cannot hold of these frames. Browsers show a frame of under 11 ms for 100 ms.
    pub fn check(self, size: [u32; 2], frames_per_second: f32) -> Result<(), String> {
        let (name, side, rate) = match self {
            Self::Gif => ("GIF", encode::MAX_JPEG_SIDE, 50.0),
            Self::Apng => ("APNG", u32::MAX, 90.0),
            Self::WebP => ("WebP", encode::MAX_WEBP_SIDE, 90.0),
        };
        if size[0].max(size[1]) > side {
            Err(format!("{name} holds {side} pixels a side at most"))
        } else if frames_per_second > rate {
            Err(format!("{name} holds {rate} frames a second at most; browsers would play more at 10"))
        } else {
            Ok(())
        }
    }
}

/// An animated file that loops, while its frames come in.
pub struct Film {
    size: [u32; 2],
    frames_per_second: f32,
    frames_done: u32,
    encoder: Encoder,
}

enum Encoder {
    Gif(gif::Encoder<Vec<u8>>),
    Apng(png::Writer<Shared>, Shared),
    /// The chunks so far.
    WebP(Vec<u8>),
}

/// Bytes that can be had back from a writer which keeps what it writes to.
#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

impl Film {
    /// A film that will have `frames` frames of `size` pixels.
    pub fn new(kind: FilmFormat, size: [u32; 2], frames: u32, frames_per_second: f32) -> Result<Self, String> {
        let [width, height] = size;
        kind.check(size, frames_per_second)?;
        let encoder = match kind {
            FilmFormat::Gif => {
                let mut encoder = gif::Encoder::new(Vec::new(), width as u16, height as u16, &[]).map_err(text)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(text)?;
                Encoder::Gif(encoder)
            }
            FilmFormat::Apng => {
                let file = Shared::default();
                let mut encoder = png::Encoder::new(file.clone(), width, height);
                encoder.set_color(png::ColorType::Rgba);
                encoder.set_compression(png::Compression::Fast);
                encoder.set_animated(frames, 0).map_err(text)?;
                Encoder::Apng(encoder.write_header().map_err(text)?, file)
            }
            // No Rust encoder writes animations, so stills are wrapped here (RFC 9649, section 2.7).
            FilmFormat::WebP => {
                const HAS_ALPHA_AND_ANIMATION: [u8; 4] = [0x12, 0, 0, 0];
                let canvas = [&HAS_ALPHA_AND_ANIMATION[..], &u24(width - 1), &u24(height - 1)].concat();
                // A clear background, and loops without end.
                Encoder::WebP([chunk(b"VP8X", &canvas), chunk(b"ANIM", &[0; 6])].concat())
            }
        };
        Ok(Self { size, frames_per_second, frames_done: 0, encoder })
    }

    /// Adds a frame of sRGB pixels with straight alpha.
    pub fn add(&mut self, mut pixels: Vec<[u8; 4]>) -> Result<(), String> {
        // From the rounded times of its start and end, so that the errors do not add up.
        let delay = |ticks_per_second: f64| {
            let tick = |frame: u32| (f64::from(frame) * ticks_per_second / f64::from(self.frames_per_second)).round();
            (tick(self.frames_done + 1) - tick(self.frames_done)).max(1.0) as u16
        };
        let ([width, height], centiseconds, milliseconds) = (self.size, delay(100.0), delay(1000.0));
        self.frames_done += 1;
        match &mut self.encoder {
            Encoder::Gif(encoder) => {
                for pixel in &mut pixels {
                    *pixel = if pixel[3] < 128 { [0; 4] } else { [pixel[0], pixel[1], pixel[2], 255] };
                }
                let bytes = pixels.as_flattened_mut();
                let mut frame = gif::Frame::from_rgba_speed(width as u16, height as u16, bytes, GIF_QUANTISER_SPEED);
                (frame.delay, frame.dispose) = (centiseconds, gif::DisposalMethod::Background);
                encoder.write_frame(&frame).map_err(text)
            }
            Encoder::Apng(writer, _) => {
                writer.set_frame_delay(milliseconds, 1000).map_err(text)?;
                writer.write_image_data(pixels.as_flattened()).map_err(text)
            }
            Encoder::WebP(chunks) => {
                const RIFF_HEADER: usize = 12;
                const REPLACES_THE_CANVAS: u8 = 2;
                let place = [0, 0, width - 1, height - 1, milliseconds.into()].map(u24);
                let still = encode::webp(self.size, &pixels)?;
                let frame = [place.as_flattened(), &[REPLACES_THE_CANVAS], &still[RIFF_HEADER..]].concat();
                chunks.extend(chunk(b"ANMF", &frame));
                Ok(())
            }
        }
    }

    /// The file.
    pub fn finish(self) -> Result<Vec<u8>, String> {
        match self.encoder {
            Encoder::Gif(encoder) => encoder.into_inner().map_err(text),
            Encoder::Apng(writer, file) => {
                writer.finish().map_err(text)?;
                Ok(std::mem::take(&mut *file.0.lock().unwrap_or_else(PoisonError::into_inner)))
            }
            Encoder::WebP(chunks) if chunks.len() as u64 + 12 > u32::MAX.into() => Err("WebP holds 4 GiB".to_owned()),
            Encoder::WebP(chunks) => Ok(chunk(b"RIFF", &[b"WEBP", &chunks[..]].concat())),
        }
    }
}

pub(crate) fn u24(number: u32) -> [u8; 3] {
    let [bytes @ .., _] = number.to_le_bytes();
    bytes
}

pub(crate) fn chunk(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [name, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}
