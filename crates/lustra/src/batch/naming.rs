//! The names of the outputs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf, is_separator};

use lustra_formats::folder_of;

use super::format::{Encoding, OutputFormat};
use super::options::Batch;
use crate::{Aov, ChannelFormat, Named, outputs};

#[derive(Clone, PartialEq)]
enum NamePart {
    Text(OsString),
    Model,
    /// The same without its folders.
    Name,
    Variant,
    Frame,
    Channel,
}

impl NamePart {
    fn is_of_model(&self) -> bool {
        matches!(self, Self::Model | Self::Name)
    }

    /// One that is the same in all the files of `model`.
    fn of<'a>(&'a self, model: &'a OsStr) -> &'a OsStr {
        match self {
            Self::Text(text) => text,
            Self::Name => Path::new(model).file_name().unwrap_or(model),
            _ => model,
        }
    }
}

const PLACEHOLDERS: [(&str, NamePart); 5] = [
    ("name", NamePart::Name),
    ("model", NamePart::Model),
    ("variant", NamePart::Variant),
    ("frame", NamePart::Frame),
    ("channel", NamePart::Channel),
];

pub struct Naming {
    /// All of a name but its extension.
    pieces: Vec<NamePart>,
    /// The extension with its dot, as it was given.
    ending: OsString,
    /// That of the pictures in colour.
    pub format: Encoding,
    depth: ChannelFormat,
    /// The file, if the output names one outright.
    outright: Option<PathBuf>,
}

impl Naming {
    /// The error says what is wrong with the options.
    pub fn new(batch: &Batch) -> Result<Self, String> {
        let (output, format, series) = (batch.output.as_ref().map(Path::new), batch.format, &batch.series);
        let aovs = batch.aovs();
        let given = output.unwrap_or(Path::new(""));
        let wrong = |what: &str| output.map_or(what.to_owned(), |path| format!("-o {}: {what}", path.display()));
        let is_folder = output.is_none_or(|path| path.is_dir() || path.to_string_lossy().ends_with(is_separator));
        let extension = given.extension().filter(|extension| !is_folder && Encoding::of_extension(extension).is_some());
        let format = format.map(OutputFormat::encoding).or(extension.and_then(Encoding::of_extension));
        let format = format.or(is_folder.then_some(if batch.layers { Encoding::EXR } else { Encoding::PNG }));
        let format = format.ok_or_else(|| {
            wrong("the name must end in .png, .jpg, .webp, .tif, .exr, .gif or .apng, or in / for a folder")
        })?;
        let (stem, ending) = match extension {
            Some(extension) => (given.with_extension(""), OsString::from_iter([".".as_ref(), extension])),
            None if is_folder => (given.join(""), format.ending()),
            None => (given.to_owned(), OsString::new()),
        };
        let mut pieces =
            if given.is_dir() { vec![NamePart::Text(stem.into())] } else { parse(&stem).map_err(|it| wrong(&it))? };
        let outright = (!is_folder && pieces.len() == 1).then(|| given.to_owned());

        let (is_sheet, is_numbered) = (batch.contact_sheet, pieces.contains(&NamePart::Frame));
        let may_move = series.has_frames() && !is_sheet && !is_numbered && !batch.is_dataset();
        let format = if format == Encoding::WEBP && may_move { Encoding::ANIMATED_WEBP } else { format };
        let is_film = matches!(format, Encoding::Film(_));
        if is_film && !may_move {
            return Err(wrong("an animated file takes the colour frames of --turntable or --animate, without {frame}"));
        }
        if is_sheet && (is_numbered || format == Encoding::EXR) {
            return Err(wrong("a contact sheet is a PNG, JPEG or WebP file, without {frame}"));
        }
        if batch.layers && (format != Encoding::EXR || batch.channels.contains(&Aov::Boxes)) {
            return Err(wrong("--layers needs an .exr file, and cannot hold the boxes channel"));
        }
        let still = if let Encoding::Still(format) = format { Some(format) } else { None };
        batch.encoding.check(still).map_err(|error| wrong(&error.to_string()))?;
        if is_sheet && batch.encoding.is_wide() {
            return Err(wrong("a contact sheet has 8 bits a channel"));
        }
        let depth =
            batch.depth_format.unwrap_or(if format == Encoding::Npy { ChannelFormat::Npy } else { ChannelFormat::Exr });
        if format == Encoding::Npy && aovs != [Aov::Depth] {
            return Err(wrong("an .npy file takes the depth channel alone"));
        }
        if format == Encoding::Json && aovs != [Aov::Boxes] {
            return Err(wrong("a .json file takes the boxes channel alone"));
        }
        if let [aov] = aovs[..]
            && !is_folder
            && format.of_aov(aov, depth) != format
        {
            let (due, hint) =
                (format.of_aov(aov, depth).name(), if aov == Aov::Depth { ", or another --depth-format" } else { "" });
            return Err(wrong(&format!("the {} channel needs a .{due} file{hint}", aov.name())));
        }

        let needed = [
            (NamePart::Variant, series.variants && !is_sheet),
            (NamePart::Frame, series.has_frames() && !is_sheet && !is_film),
            (NamePart::Channel, aovs.len() > 1 || (is_folder && batch.has_channel_files())),
        ];
        let missing = needed.into_iter().filter(|(piece, is_needed)| *is_needed && !pieces.contains(piece));
        let mut missing: Vec<NamePart> = missing.map(|(piece, _)| piece).collect();
        let mut gap = if is_folder { "" } else { "_" };
        if is_folder && !pieces.iter().any(NamePart::is_of_model) {
            pieces.push(NamePart::Model);
            gap = std::path::MAIN_SEPARATOR_STR;
        } else if is_folder && missing.is_empty() {
            missing.push(NamePart::Channel);
        }
        for piece in missing {
            pieces.extend([NamePart::Text(std::mem::replace(&mut gap, "_").into()), piece]);
        }
        Ok(Self { pieces, ending, format, depth, outright })
    }

    pub fn format_of(&self, aov: Aov) -> Encoding {
        self.format.of_aov(aov, self.depth)
    }

    /// Whether `path` is just what the user wrote, with nothing that Lustra made up.
    pub fn is_outright(&self, path: &Path) -> bool {
        self.outright.as_deref() == Some(path)
    }

    /// The deepest folder that the user wrote out.
    pub fn named_folder(&self) -> PathBuf {
        let mut start =
            if let Some(NamePart::Text(text)) = self.pieces.first() { text.clone() } else { OsString::new() };
        start.push("_");
        folder_of(start.as_ref()).to_owned()
    }

    pub fn tells_models_apart(&self) -> bool {
        self.pieces.iter().any(NamePart::is_of_model)
    }

    pub fn check_folder(&self) -> Result<(), String> {
        self.outright.as_deref().map_or(Ok(()), outputs::require_folder)
    }

    pub fn path(&self, model: &OsStr, variant: &str, frame: &str, aov: Aov) -> PathBuf {
        let format = self.format_of(aov);
        let ending = if format == self.format { self.ending.clone() } else { format.ending() };
        let pieces = self.pieces.iter().map(|piece| match piece {
            NamePart::Text(text) => text,
            NamePart::Model | NamePart::Name => piece.of(model),
            NamePart::Variant => variant.as_ref(),
            NamePart::Frame => frame.as_ref(),
            NamePart::Channel => aov.name().as_ref(),
        });
        OsString::from_iter(pieces.chain([ending.as_os_str()])).into()
    }

    /// What the names of all the outputs of `model` start with, and whether that tells it from other models.
    pub fn start(&self, model: &OsStr) -> (OsString, bool) {
        let shared =
            || self.pieces.iter().take_while(|piece| matches!(piece, NamePart::Text(_)) || piece.is_of_model());
        let start = shared().map(|piece| piece.of(model)).collect();
        (start, !self.tells_models_apart() || shared().any(NamePart::is_of_model))
    }

    /// The path of what `model` has one of, whatever its pictures.
    pub fn beside(&self, model: &OsStr, file: &str) -> PathBuf {
        let (mut name, is_own) = self.start(model);
        if !is_own {
            name.push(if self.pieces.contains(&NamePart::Model) { model } else { NamePart::Name.of(model) });
        }
        let is_open = |c: char| is_separator(c) || "_-.".contains(c);
        if !is_own || name.to_string_lossy().chars().next_back().is_some_and(|last| !is_open(last)) {
            name.push("_");
        }
        name.push(file);
        name.into()
    }
}

fn parse(template: &Path) -> Result<Vec<NamePart>, String> {
    let Some(mut rest) = template.to_str() else { return Ok(vec![NamePart::Text(template.into())]) };
    let mut pieces = Vec::new();
    while let Some((before, (name, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) {
        let unknown =
            || format!("there is no {{{name}}}; there are {{model}}, {{name}}, {{variant}}, {{frame}} and {{channel}}");
        let (_, piece) = PLACEHOLDERS.into_iter().find(|(known, _)| *known == name).ok_or_else(unknown)?;
        pieces.extend([NamePart::Text(before.into()), piece]);
        rest = after;
    }
    pieces.push(NamePart::Text(rest.into()));
    Ok(pieces)
}
