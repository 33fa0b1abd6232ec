//! Every diagnostic code, declared once with its severity and its advice.

use crate::Severity;

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $hint:literal;)+) => {
        /// The kind of a [`crate::Diagnostic`]. Its name stays for good.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// Its name in reports and after `--allow`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// How much it matters.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)+ }
            }

            /// What to do about it, as a sentence.
            pub fn hint(self) -> &'static str {
                match self { $(Self::$variant => $hint,)+ }
            }
        }
    };
}

codes! {
    UnreadableFile "unreadable-file" Error "Check the path and the permissions, and that it is a regular file.";
    UnknownFormat "unknown-format" Error "Export the model in a format that Lustra reads, such as GLB.";
    FormatLeftOut "format-left-out" Error "Build Lustra with the Cargo feature that the message names.";
    LfsPointer "lfs-pointer" Error "Run `git lfs pull` to fetch the file itself.";
    Truncated "truncated" Error "Download, copy or export the file again.";
    Malformed "malformed" Error "Export the model again, or correct the file at this place.";
    IndexOutOfRange "index-out-of-range" Error "The file is damaged or incomplete: export it again.";
    NodeCycle "node-cycle" Error "Remove the child that leads back to its ancestor.";
    LimitExceeded "limit-exceeded" Error "If you trust the file, raise the limit with --limit NAME=N.";
    UnsupportedVersion "unsupported-version" Error "Export the model again from a current program; glTF must be 2.0.";
    UnsupportedExtension "unsupported-extension" Error "Export the model without this extension.";
    MissingBuffer "missing-buffer" Error "Put the .bin file beside the model, or widen the folder with --root.";
    UndecodableImage "undecodable-image" Error "Save the image again in a format that Lustra reads.";
    NoGeometry "no-geometry" Error "Check that the export had something selected and ran to its end.";
    InvalidArgument "invalid-argument" Error "Ask for what the model has; `lustra inspect` lists it.";
    OutputFailed "output-failed" Error "Check the output's name, its folder's permissions and the free space.";
    DeviceFailed "device-failed" Error "Draw a smaller picture, or choose another --backend.";
    TimedOut "timed-out" Error "Raise --timeout, or ask for fewer or smaller pictures.";
    Crashed "crashed" Error "Unless memory ran out, this is a fault in Lustra or the driver: report it with the model.";
    StrictWarning "strict-warning" Error "Mend what the warnings name, or pass --allow with their codes.";

    BadValue "bad-value" Warning "Correct the value; until then its default applies.";
    ValueClamped "value-clamped" Warning "Bring the value into its range.";
    DecimalComma "decimal-comma" Warning "Export with a point as the decimal separator.";
    BadVertex "bad-vertex" Warning "Remove or correct the vertices that are not numbers.";
    BadNormal "bad-normal" Warning "Recalculate the normals and export again.";
    BadFace "bad-face" Warning "Remove or complete the face.";
    UndefinedMaterial "undefined-material" Warning "Define it with newmtl, or correct the name after usemtl.";
    DuplicateMaterial "duplicate-material" Warning "Give each material a name of its own.";
    MissingLibrary "missing-library" Warning "Put the .mtl file beside the model, or correct the name after mtllib.";
    MissingTexture "missing-texture" Warning "Put the image in the model's folder or under --root, or correct its path.";
    MissingLayer "missing-layer" Warning "Put the file where the model names it, or widen the folder with --root.";
    BadReference "bad-reference" Warning "Correct the name that leads nowhere, or export the model again.";
    UnsupportedNode "unsupported-node" Warning "Bake the network into textures.";
    BadTexture "bad-texture" Warning "Save the image again as PNG or JPEG.";
    OutsideRoot "outside-root" Warning "Pass --root with a folder that holds both the model and this file.";
    AmbiguousPath "ambiguous-path" Warning "Write the path from the model's folder to the file.";
    MissingUvs "missing-uvs" Warning "Export the mesh with the texture coordinates that its material reads.";
    OpacityRepaired "opacity-repaired" Warning "Write `d 1` for an opaque material.";
    UnknownStatement "unknown-statement" Warning "Correct its spelling, or remove it.";
    UnknownExtension "unknown-extension" Warning "Export without this extension to see what its fallback shows.";
    UnsupportedProperty "unsupported-property" Warning "Bake its effect into the mesh or a supported texture.";
    UnsupportedGeometry "unsupported-geometry" Warning "Convert it to polygons before exporting.";
    BadAnimation "bad-animation" Warning "Bake the animation and export again.";
    BadSkin "bad-skin" Warning "Bind the mesh to its skeleton again and export.";
    NothingToDraw "nothing-to-draw" Warning "Check that the export had something selected.";
    TooManyLights "too-many-lights" Warning "Remove the lights that matter least.";
    TooManyShadows "too-many-shadows" Note "Use fewer lights, or pass --shadows off.";
    TextureDownscaled "texture-downscaled" Warning "Use a smaller image, or a device that takes larger ones.";
    TileSeams "tile-seams" Warning "Use --backend cpu, which needs no tiles, or a smaller --size.";
    IdleOverride "idle-override" Warning "Name a material that is drawn, or choose the scene or variant that has this one.";
    TracedOnCpu "traced-on-cpu" Note "Nothing: it takes longer, and gives the same picture.";
    NoIndirectLight "no-indirect-light" Note "Use --backend cpu or vulkan, and no custom shader.";
    BlankPicture "blank-picture" Warning "Check the camera, and that the model is not hidden or transparent.";
    ConversionLoss "conversion-loss" Warning "Change the material to what glTF can hold, or accept the difference.";

    UnusedProperty "unused-property" Note "Nothing: it does not change the picture.";
    Placeholder "placeholder" Note "Nothing: exporters write this value where there is none.";
    Interpreted "interpreted" Note "Nothing, unless the picture differs from what you meant.";
    UnusedMaterial "unused-material" Note "Nothing: no face uses it.";
    UnusedExtension "unused-extension" Note "Nothing: it does not change the picture.";
    PathMatched "path-matched" Note "Write the path as it is on disk, so that other programs find it too.";
    LegacyEncoding "legacy-encoding" Note "Save the file as UTF-8 if names look wrong.";
    OtherModels "other-models" Note "Choose another with --entry.";
    Recentred "recentred" Note "Nothing: cameras and bounds stay in the file's own coordinates.";
    ImageConverted "image-converted" Note "Nothing: the picture stays the same.";
}

impl Code {
    /// The code called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}
