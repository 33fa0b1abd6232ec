//! The worker's last stage: encoding pictures, joining them into films and sheets, and writing files.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::Instant;

use lustra::internal::Surface;
use lustra::{Image, ImageFormat};
use lustra_formats::animated::Film;
use lustra_formats::encode;

use super::audit::Ledger;
use super::channels::Layer;
use super::job::Job;
use super::naming::Format;
use super::record::{Event, Fault, Record};
use super::worker::{Tell, contained};
use crate::outputs;

/// Bounds the memory of the pictures that are encoded side by side.
const MAX_HANDED_OUT_PIXELS: usize = 4 << 20;

pub enum Parcel {
    /// A model's outputs follow. The flag is raised when one of them fails.
    Open(Arc<Ledger>, Arc<AtomicBool>),
    Picture(PathBuf, Image, Place),
    Surfaces(Vec<(Layer, PathBuf)>, Vec<Option<Surface>>),
    File(PathBuf, Vec<u8>),
    /// An output that an earlier run made.
    Kept(PathBuf),
    Close(Box<Record>),
}

/// Where a picture comes in its file.
#[derive(Clone, Copy)]
pub struct Place {
    pub number: usize,
    /// The pictures in the file.
    pub count: usize,
    /// The pictures of each variant.
    pub frames: usize,
}

/// What there is so far of one model.
#[derive(Default)]
struct Desk {
    ledger: Arc<Ledger>,
    /// Whether the ledger's files have been withdrawn.
    is_cleared: bool,
    has_failed: Arc<AtomicBool>,
    fault: Option<Fault>,
    outputs: Vec<String>,
    seconds: f64,
    film: Option<Film>,
    sheet: Vec<[u8; 4]>,
    /// The pictures that other threads are encoding and writing, the oldest first.
    handed_out: VecDeque<JoinHandle<Result<PathBuf, Fault>>>,
}

pub fn serve(job: &Job, parcels: Receiver<Parcel>, tell: Tell) {
    let mut desk = Desk::default();
    for parcel in parcels {
        if let Parcel::Close(mut record) = parcel {
            let started = Instant::now();
            let late_fault = desk.collect(0).err();
            let Desk { fault, outputs, seconds, .. } = std::mem::take(&mut desk);
            fault.or(late_fault).into_iter().for_each(|fault| record.fail(fault));
            record.outputs.extend(outputs);
            record.seconds.write = seconds + started.elapsed().as_secs_f64();
            tell(Event::Done(record));
        } else if desk.fault.is_none() {
            let started = Instant::now();
            desk.fault = contained(|| desk.take(job, parcel)).err();
            desk.has_failed.store(desk.fault.is_some(), Ordering::Relaxed);
            desk.seconds += started.elapsed().as_secs_f64();
        }
    }
}

fn write(path: &Path, ledger: &Ledger, encoded: Result<Vec<u8>, String>) -> Result<(), Fault> {
    let marked = encoded.map(|bytes| ledger.due.get(path).into_iter().fold(bytes, |bytes, mark| mark.put_into(bytes)));
    let bytes = marked.map_err(|cause| format!("{}: {cause}", path.display()));
    bytes.and_then(|bytes| outputs::write(path, &bytes)).map_err(Fault::output)
}

impl Desk {
    fn take(&mut self, job: &Job, parcel: Parcel) -> Result<(), Fault> {
        // Outputs are listed in order, and a transforms.json follows the pictures that it names.
        let pixels = job.size[0] as usize * job.size[1] as usize;
        let room = (MAX_HANDED_OUT_PIXELS / pixels).min(rayon::current_num_threads() - 1);
        self.collect(if matches!(parcel, Parcel::Picture(..)) { room } else { 0 })?;
        if !matches!(parcel, Parcel::Open(..) | Parcel::Kept(_)) && !std::mem::replace(&mut self.is_cleared, true) {
            self.ledger.withdrawn.iter().try_for_each(|path| outputs::remove(path)).map_err(Fault::output)?;
        }
        match parcel {
            Parcel::Open(ledger, flag) => (self.ledger, self.has_failed) = (ledger, flag),
            Parcel::Picture(path, image, place) => {
                let bytes = match job.naming.format {
                    Format::Still(format) if job.arguments.series.contact_sheet => {
                        self.add_to_sheet(job, format, &image, place)?
                    }
                    Format::Still(format) => {
                        self.hand_out(path, image, format);
                        return Ok(());
                    }
                    Format::Npy => None,
                    Format::Film(kind) => {
                        let start = || Film::new(kind, job.size, place.count as u32, job.arguments.series.fps);
                        let film = self.film.take().map_or_else(start, Ok);
                        film.and_then(|film| self.add_to_film(film, &image, place)).transpose()
                    }
                };
                bytes.map_or(Ok(()), |bytes| self.write(&path, bytes))?;
            }
            Parcel::Surfaces(files, surfaces) => {
                for (layer, path) in files {
                    self.write(&path, layer.encode(job.naming.format_of(layer), job.size, &surfaces))?;
                }
            }
            Parcel::File(path, bytes) => self.write(&path, Ok(bytes))?,
            Parcel::Kept(path) => self.outputs.push(path.display().to_string()),
            Parcel::Close(_) => {}
        }
        Ok(())
    }

    fn write(&mut self, path: &Path, encoded: Result<Vec<u8>, String>) -> Result<(), Fault> {
        write(path, &self.ledger, encoded).map(|()| self.outputs.push(path.display().to_string()))
    }

    /// A GPU draws a picture sooner than one thread can encode it.
    fn hand_out(&mut self, path: PathBuf, image: Image, format: ImageFormat) {
        let ledger = self.ledger.clone();
        let work =
            move || write(&path, &ledger, image.encode(format).map_err(|error| error.to_string())).map(|()| path);
        self.handed_out.push_back(std::thread::spawn(work));
    }

    /// Waits until at most `left` pictures are handed out.
    fn collect(&mut self, left: usize) -> Result<(), Fault> {
        let due = self.handed_out.drain(..self.handed_out.len().saturating_sub(left));
        let written = due.map(|thread| contained(|| thread.join().unwrap_or_else(|panic| resume_unwind(panic))));
        written.map(|path| path.map(|path| self.outputs.push(path.display().to_string()))).fold(Ok(()), Result::and)
    }

    /// The file, once this is its last frame.
    fn add_to_film(&mut self, mut film: Film, image: &Image, place: Place) -> Result<Option<Vec<u8>>, String> {
        film.add(image.to_srgb8())?;
        if place.number + 1 == place.count {
            return film.finish().map(Some);
        }
        self.film = Some(film);
        Ok(None)
    }

    /// The file, once this is its last picture.
    fn add_to_sheet(
        &mut self,
        job: &Job,
        format: ImageFormat,
        image: &Image,
        Place { number, count, frames }: Place,
    ) -> Result<Option<Result<Vec<u8>, String>>, Fault> {
        let (columns, size) = job.sheet(count, frames)?;
        let ([width, height], size) = (job.size.map(|side| side as usize), size.map(|side| side as usize));
        self.sheet.resize(size[0] * size[1], job.arguments.look.backdrop());
        let lines = self.sheet.chunks_mut(size[0]).skip(number / columns * height);
        for (line, pixels) in lines.zip(image.to_srgb8().chunks(width)) {
            line[number % columns * width..][..width].copy_from_slice(pixels);
        }
        let (size, on_white) = (size.map(|side| side as u32), |[r, g, b, a]: [u8; 4]| {
            [r, g, b, 255].map(|level| 255 - ((u32::from(255 - level) * u32::from(a) + 127) / 255) as u8)
        });
        Ok((number + 1 == count).then(|| std::mem::take(&mut self.sheet)).map(|sheet| match format {
            ImageFormat::Jpeg => encode::jpeg(size, &sheet.into_iter().map(on_white).collect::<Vec<_>>()),
            ImageFormat::WebP => encode::webp(size, &sheet),
            _ => encode::png(size, &sheet),
        }))
    }
}
