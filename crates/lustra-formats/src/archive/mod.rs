//! ZIP and gzip files, read in memory. A ZIP file is the root of the model in it.

mod choice;
mod entries;

use std::io::Read;

use lustra_scene::{Code, Diagnostic};

use crate::error::{LoadError, Result, malformed, truncated};
use crate::importers::{Reader, recognise};
use crate::load::Opened;
use crate::resolve::NamedFiles;
use crate::source::Source;
use crate::text::quoted;
use crate::{Found, Limit, Limits, LoadOptions, Loaded, ModelFormat, NotFound, Resolver};
pub(crate) use choice::is_model;
use entries::{Allowance, Entry};

/// Archives within one another. An archive can hold itself.
const MAX_DEPTH: usize = 4;

type Import<'a> = &'a mut dyn FnMut(Opened, &ModelFormat) -> Result<Loaded>;

/// Gives `import` the model that `opened` is, or that it holds.
pub(crate) fn unpack(opened: Opened, format: &ModelFormat, options: &LoadOptions, import: Import) -> Result<Loaded> {
    let allowance = Allowance::new(opened.source.length(), &options.limits);
    Unpacker { options, allowance: &allowance, import, has_chosen: false }.unpack(opened, format, 0)
}

struct Unpacker<'a> {
    options: &'a LoadOptions,
    allowance: &'a Allowance,
    import: Import<'a>,
    /// Whether the outermost ZIP file has been opened, whose entry the options may name.
    has_chosen: bool,
}

impl Unpacker<'_> {
    fn unpack(&mut self, opened: Opened, format: &ModelFormat, depth: usize) -> Result<Loaded> {
        match format.reader {
            Reader::Zip if depth < MAX_DEPTH => self.unzip(opened, depth),
            Reader::Gzip if depth < MAX_DEPTH => self.gunzip(opened, depth),
            _ => (self.import)(opened, format),
        }
    }

    fn gunzip(&mut self, opened: Opened, depth: usize) -> Result<Loaded> {
        let (mut bytes, limits) = (Vec::new(), &self.options.limits);
        let most = self.allowance.left().min(limits.get(Limit::FileBytes)).saturating_add(1);
        let read = flate2::read::MultiGzDecoder::new(opened.source.stream()).take(most).read_to_end(&mut bytes);
        read.map_err(|error| match error.kind() {
            std::io::ErrorKind::UnexpectedEof => truncated("within its gzip data"),
            _ => malformed(format!("the gzip data is damaged: {error}")),
        })?;
        self.allowance.spend(bytes.len() as u64, limits)?;
        let mut source = Source::of_bytes(&bytes);
        let format = recognise(opened.name.rsplit_once('.').map_or(opened.name, |(inner, _)| inner), &source)?;
        let Opened { name, resolver, diagnostics, .. } = opened;
        self.unpack(Opened { name, source: &mut source, resolver, diagnostics }, format, depth + 1)
    }

    fn unzip(&mut self, Opened { name, source, mut diagnostics, .. }: Opened, depth: usize) -> Result<Loaded> {
        let (limits, allowance) = (&self.options.limits, self.allowance);
        let files = entries::list(source.bytes()?, allowance, limits)?;
        let read = |entry: &Entry| entry.read(allowance, limits);
        let wanted = self.options.entry.as_deref().filter(|_| !std::mem::replace(&mut self.has_chosen, true));
        let (chosen, others) = choice::choose(&files, wanted, &read)?;
        if let Some(others) = others {
            let message =
                format!("{} is drawn; the archive also holds {others}, and --entry chooses", quoted(&files[chosen].0));
            diagnostics.push(Diagnostic::new(Code::OtherModels, message).in_file(name));
        }
        let (path, entry) = files[chosen].clone();
        let name = format!("{name}/{path}");
        let bytes = read(&entry).map_err(|error| error.in_file(&name))?;
        let mut source = Source::of_bytes(&bytes);
        let format = recognise(&name, &source).map_err(|error| error.in_file(&name))?;
        let resolver = ArchiveResolver { files: NamedFiles::new(files, &path), allowance };
        let opened = Opened { name: &name, source: &mut source, resolver: &resolver, diagnostics };
        self.unpack(opened, format, depth + 1).map_err(|error| error.in_file(&name))
    }
}

struct ArchiveResolver<'a> {
    files: NamedFiles<Entry<'a>>,
    allowance: &'a Allowance,
}

impl Resolver for ArchiveResolver<'_> {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        // No flag widens an archive.
        self.files.find(reference, folder).map_err(|why| if why == NotFound::Outside { NotFound::Missing } else { why })
    }

    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
        self.files.get(path)?.read(self.allowance, limits)
    }
}

/// The files of the ZIP file `bytes`, for a package that another model refers to.
pub(crate) fn read_package(bytes: &[u8], limits: &Limits) -> Result<Vec<(String, Vec<u8>)>> {
    let allowance = Allowance::new(bytes.len() as u64, limits);
    let read = |(path, entry): (String, Entry)| Ok((path, entry.read(&allowance, limits)?));
    entries::list(bytes, &allowance, limits)?.into_iter().map(read).collect()
}
