//! The worker's last stage: encoding pictures, joining them into films and sheets, and writing files.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Instant;

use crate::{Background, Bitmap, Channels, Error, Image, ImageFormat};
use lustra_formats::animated::Film;

use super::audit::OutputPlan;
use super::format::Encoding;
use super::helpers::{Helpers, Task};
use super::job::Job;
use super::record::{Fault, Record, WorkerEvent};
use super::record::{Tell, contained};
use crate::Aov;
use crate::outputs;

/// Bounds the memory of the pictures that are encoded side by side.
const MAX_HANDED_OUT_PIXELS: usize = 4 << 20;

pub enum WriterMessage {
    /// A model's outputs follow. The flag is raised when one of them fails.
    Open(Arc<OutputPlan>, Arc<AtomicBool>),
    Picture(PathBuf, Image, FilePosition),
    Channels(Vec<(Aov, PathBuf)>, Channels),
    Layers(PathBuf, Image, Channels),
    File(PathBuf, Vec<u8>),
    /// An output that an earlier run made.
    Kept(PathBuf),
    Close(Box<Record>),
}

/// Where a picture comes in its file.
#[derive(Clone, Copy)]
pub struct FilePosition {
    pub number: usize,
    /// The pictures in the file.
    pub count: usize,
    /// The pictures of each variant.
    pub frames: usize,
}

/// What there is so far of one model.
#[derive(Default)]
struct Writer {
    due_files: Arc<OutputPlan>,
    /// Whether the due_files's files have been withdrawn.
    is_cleared: bool,
    has_failed: Arc<AtomicBool>,
    fault: Option<Fault>,
    outputs: Vec<std::ffi::OsString>,
    seconds: f64,
    film: Option<Film>,
    sheet: Vec<[u8; 4]>,
    /// The pictures that other threads are encoding and writing, the oldest first.
    handed_out: VecDeque<Task<Result<PathBuf, Fault>>>,
}

pub fn serve(job: &Job, helpers: &Helpers, messages: Receiver<WriterMessage>, tell: Tell) {
    let mut writer = Writer::default();
    for message in messages {
        if let WriterMessage::Close(mut record) = message {
            let started = Instant::now();
            let late_fault = writer.collect(0).err();
            let Writer { fault, outputs, seconds, .. } = std::mem::take(&mut writer);
            fault.or(late_fault).into_iter().for_each(|fault| record.fail(fault));
            record.outputs.extend(outputs);
            record.seconds.write = seconds + started.elapsed().as_secs_f64();
            tell(WorkerEvent::Done(record));
        } else if writer.fault.is_none() {
            let started = Instant::now();
            writer.fault = contained(|| writer.take(job, helpers, message)).err();
            writer.has_failed.store(writer.fault.is_some(), Ordering::Relaxed);
            writer.seconds += started.elapsed().as_secs_f64();
        }
    }
}

fn write(path: &Path, due_files: &OutputPlan, encoded: Result<Vec<u8>, String>) -> Result<(), Fault> {
    let marked =
        encoded.map(|bytes| due_files.due.get(path).into_iter().fold(bytes, |bytes, mark| mark.put_into(bytes)));
    let bytes = marked.map_err(|cause| format!("{}: {cause}", path.display()));
    bytes.and_then(|bytes| outputs::write(path, &bytes)).map_err(Fault::output)
}

impl Writer {
    fn take(&mut self, job: &Job, helpers: &Helpers, message: WriterMessage) -> Result<(), Fault> {
        // Outputs are listed in order, and a transforms.json follows the pictures that it names.
        let pixels = job.size()[0] as usize * job.size()[1] as usize;
        let room = (MAX_HANDED_OUT_PIXELS / pixels).min(rayon::current_num_threads() - 1);
        self.collect(
            if matches!(message, WriterMessage::Picture(..) | WriterMessage::Channels(..) | WriterMessage::Layers(..)) {
                room
            } else {
                0
            },
        )?;
        if !matches!(message, WriterMessage::Open(..) | WriterMessage::Kept(_))
            && !std::mem::replace(&mut self.is_cleared, true)
        {
            self.due_files.withdrawn.iter().try_for_each(|path| outputs::remove(path)).map_err(Fault::output)?;
        }
        match message {
            WriterMessage::Open(due_files, flag) => (self.due_files, self.has_failed) = (due_files, flag),
            WriterMessage::Picture(path, image, place) => {
                let bytes = match job.naming.format {
                    Encoding::Still(format) if job.batch.contact_sheet => {
                        self.add_to_sheet(job, format, &image, place)?
                    }
                    Encoding::Still(format) => {
                        let encoding = job.batch.encoding;
                        self.hand_out(helpers, path, move || image.encode_with(format, encoding));
                        return Ok(());
                    }
                    Encoding::Npy | Encoding::Json => None,
                    Encoding::Film(kind) => {
                        let start = || Film::new(kind, job.size(), place.count as u32, job.batch.series.fps);
                        let film = self.film.take().map_or_else(start, Ok);
                        film.and_then(|film| self.add_to_film(film, &image, place)).transpose()
                    }
                };
                bytes.map_or(Ok(()), |bytes| self.write(&path, bytes))?;
            }
            WriterMessage::Channels(files, channels) => {
                let channels = Arc::new(channels);
                for (aov, path) in files {
                    let (channels, format) = (channels.clone(), job.naming.format_of(aov).channel_format());
                    self.collect(room)?;
                    self.hand_out(helpers, path, move || channels.encode(aov, format));
                }
            }
            WriterMessage::Layers(path, image, channels) => {
                let aovs = job.batch.channels.clone();
                self.hand_out(helpers, path, move || image.encode_layers(&channels, &aovs));
            }
            WriterMessage::File(path, bytes) => self.write(&path, Ok(bytes))?,
            WriterMessage::Kept(path) => self.outputs.push(path.into()),
            WriterMessage::Close(_) => {}
        }
        Ok(())
    }

    fn write(&mut self, path: &Path, encoded: Result<Vec<u8>, String>) -> Result<(), Fault> {
        self.collect(0)?;
        write(path, &self.due_files, encoded).map(|()| self.outputs.push(path.into()))
    }

    /// A GPU draws a picture sooner than one thread can encode it.
    fn hand_out(
        &mut self,
        helpers: &Helpers,
        path: PathBuf,
        encode: impl FnOnce() -> Result<Vec<u8>, Error> + Send + 'static,
    ) {
        let due_files = self.due_files.clone();
        let work = move || write(&path, &due_files, encode().map_err(|error| error.to_string())).map(|()| path);
        self.handed_out.push_back(helpers.start(work));
    }

    /// Waits until at most `left` pictures are handed out.
    fn collect(&mut self, left: usize) -> Result<(), Fault> {
        let due = self.handed_out.drain(..self.handed_out.len().saturating_sub(left));
        let written = due.map(|task| contained(|| task.join()));
        written.map(|path| path.map(|path| self.outputs.push(path.into()))).fold(Ok(()), Result::and)
    }

    /// The file, once this is its last frame.
    fn add_to_film(&mut self, mut film: Film, image: &Image, place: FilePosition) -> Result<Option<Vec<u8>>, String> {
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
        FilePosition { number, count, frames }: FilePosition,
    ) -> Result<Option<Result<Vec<u8>, String>>, Fault> {
        let (columns, size) = job.sheet(count, frames)?;
        let ([width, height], size) = (job.size().map(|side| side as usize), size.map(|side| side as usize));
        let backdrop =
            if let Background::Srgb([r, g, b]) = job.batch.settings.background { [r, g, b, 255] } else { [0; 4] };
        self.sheet.resize(size[0] * size[1], backdrop);
        let lines = self.sheet.chunks_mut(size[0]).skip(number / columns * height);
        for (line, pixels) in lines.zip(image.to_srgb8().chunks(width)) {
            line[number % columns * width..][..width].copy_from_slice(pixels);
        }
        if number + 1 < count {
            return Ok(None);
        }
        let sheet = Bitmap::new(size[0] as u32, size[1] as u32, std::mem::take(&mut self.sheet))?;
        Ok(Some(sheet.encode_with(format, job.batch.encoding).map_err(|error| error.to_string())))
    }
}
