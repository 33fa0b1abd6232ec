//! The nodes of UsdPreviewSurface and MaterialX that read images, primvars and texture coordinates.

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use lustra_scene::{Channel, Filter, Wrap};

use super::{Flow, Node, Run, Stop, category};
use crate::derived::BUMP_HEIGHT;
use crate::network::{ColorSpace, Feed, Read, Signal};

const CATEGORIES: &[&str] = &[
    "UsdUVTexture",
    "UsdPrimvarReader",
    "UsdTransform2d",
    "image",
    "tiledimage",
    "gltf_image",
    "gltf_colorimage",
    "gltf_normalmap",
    "texcoord",
    "geompropvalue",
    "geomcolor",
    "place2d",
    "rotate2d",
    "normalmap",
    "heighttonormal",
    "bump",
    "normal",
    "tangent",
    "bitangent",
];

type Coordinates = (String, Affine2);

impl Node<'_, '_> {
    /// `None` if it is none of these.
    pub(super) fn texture(&mut self) -> Run<Option<Flow>> {
        let Some(kind) = category(self.id, CATEGORIES) else { return Ok(None) };
        let placed = |(set, inner): Coordinates, outer: Affine2| Flow::Coordinates(set, outer * inner);
        Ok(Some(match kind {
            "UsdUVTexture" => self.uv_texture()?.into(),
            "UsdPrimvarReader" => self.primvar("varname")?,
            "geompropvalue" => self.primvar("geomprop")?,
            "geomcolor" => Signal::of_vertex_colors(crate::usd::gprims::DISPLAY_COLOR).into(),
            "texcoord" => {
                let index = self.constant("index", 0.0)?.x;
                Flow::Coordinates(if index > 0.0 { format!("st{index}") } else { String::new() }, Affine2::IDENTITY)
            }
            "UsdTransform2d" => {
                let (scale, angle) =
                    (self.constant("scale", 1.0)?.xy(), self.constant("rotation", 0.0)?.x.to_radians());
                placed(
                    self.coordinates("in")?,
                    Affine2::from_scale_angle_translation(scale, angle, self.constant("translation", 0.0)?.xy()),
                )
            }
            "place2d" => placed(self.coordinates("texcoord")?, self.placement(false)?),
            // MaterialX turns clockwise.
            "rotate2d" => {
                placed(self.coordinates("in")?, Affine2::from_angle(-self.constant("amount", 0.0)?.x.to_radians()))
            }
            "normal" | "tangent" | "bitangent" => Flow::Feed(Feed::Geometric),
            "normalmap" => {
                let scale = self.constant("scale", 1.0)?.xy();
                match self.flow("in")? {
                    _ if self.text("space")? == "object" => {
                        return Err(Stop::Unrun(Some("a normal map in object space".to_owned())));
                    }
                    Some(Flow::Feed(Feed::Heights(heights, height))) => {
                        Flow::Feed(Feed::Heights(heights, height * scale.x))
                    }
                    _ => decoded(self.signal("in", Vec3::new(0.5, 0.5, 1.0))?, scale).into(),
                }
            }
            // MaterialX 1.39 divides the slope by 16.
            "heighttonormal" => {
                Flow::Feed(Feed::Heights(self.signal("in", 0.0)?, self.constant("scale", 1.0)?.x / 16.0))
            }
            "bump" => {
                Flow::Feed(Feed::Heights(self.signal("height", 0.0)?, self.constant("scale", 1.0)?.x * BUMP_HEIGHT))
            }
            "gltf_normalmap" => decoded(self.image(kind)?, Vec2::ONE).into(),
            "gltf_colorimage" => {
                let color = self.image(kind)? * self.signal("color", 1.0)? * self.signal("geomcolor", 1.0)?;
                if self.output == "outa" { color.channel(Channel::A) } else { color }.into()
            }
            _ => (self.image(kind)? * self.signal("factor", 1.0)?).into(),
        }))
    }

    fn coordinates(&mut self, name: &str) -> Run<Coordinates> {
        match self.flow(name)? {
            Some(Flow::Coordinates(set, transform)) => Ok((set, transform)),
            // An exporter leaves a constant in an input that it forgot to connect.
            Some(Flow::Feed(Feed::Signal(signal))) if signal.constant().is_some() => Ok(Default::default()),
            Some(_) => Err(Stop::Unrun(Some("texture coordinates that are computed".to_owned()))),
            None => Ok(Default::default()),
        }
    }

    fn primvar(&mut self, input: &str) -> Run<Flow> {
        let name = self.text(input)?;
        match self.id.rsplit('_').next().unwrap_or_default() {
            "float2" | "vector2" => Ok(Flow::Coordinates(name, Affine2::IDENTITY)),
            "float3" | "float4" | "color3" | "color4" | "vector3" | "vector4" => {
                Ok(Signal::of_vertex_colors(&name).into())
            }
            "float" if name == "displayOpacity" => {
                Ok(Signal::of_vertex_colors(crate::usd::gprims::DISPLAY_COLOR).into())
            }
            _ => Err(Stop::Unrun(Some(format!("the primvar {}", crate::text::quoted(&name))))),
        }
    }

    /// The transform of `place2d`, or of the glTF nodes, which give it the inverse of their inputs.
    fn placement(&mut self, is_gltf: bool) -> Run<Affine2> {
        let pivot = self.constant("pivot", if is_gltf { Vec3::Y } else { Vec3::ZERO })?.xy();
        let (scale, angle, offset) = (
            self.constant("scale", 1.0)?.xy(),
            self.constant("rotate", 0.0)?.x.to_radians(),
            self.constant("offset", 0.0)?.xy(),
        );
        let (scale, angle, offset) =
            if is_gltf { (scale, angle, offset * Vec2::new(1.0, -1.0)) } else { (scale.recip(), -angle, -offset) };
        let (scale, turn, shift) =
            (Affine2::from_scale(scale), Affine2::from_angle(angle), Affine2::from_translation(offset));
        let is_reversed = self.constant("operationorder", f32::from(self.id.contains("colorimage")))?.x != 0.0;
        let about = if is_reversed { scale * turn * shift } else { shift * turn * scale };
        Ok(Affine2::from_translation(pivot) * about * Affine2::from_translation(-pivot))
    }

    /// The lookup of the input `file`, with `wraps` the names of its ways of wrapping; `None` if there is no file.
    fn read(
        &mut self,
        (set, transform): Coordinates,
        wraps: [&str; 2],
        stated: &str,
        is_color: bool,
    ) -> Run<Option<Signal>> {
        let Some(Flow::Image(file, _, space)) = self.flow("file")? else { return Ok(None) };
        let (space, primaries) = self.network.color_space(if matches!(stated, "" | "auto") { &space } else { stated });
        let (space, primaries) = if is_color { (space, primaries) } else { (ColorSpace::Raw, Mat4::IDENTITY) };
        let mut read = Read { uv_set: set, ..Read::new(file, space) }.placed(transform);
        for (axis, name) in wraps.into_iter().enumerate() {
            (read.sampler.wrap[axis], read.has_border[axis]) = match self.text(name)?.as_str() {
                "clamp" => (Wrap::Clamp, false),
                "black" | "constant" => (Wrap::Clamp, true),
                "mirror" => (Wrap::Mirror, false),
                _ => (Wrap::Repeat, false),
            };
        }
        read.sampler.mag = if self.text("filtertype")? == "closest" { Filter::Nearest } else { Filter::Linear };
        Ok(Some(Signal::from(read).linear(primaries, Vec4::ZERO)))
    }

    fn uv_texture(&mut self) -> Run<Signal> {
        let (coordinates, stated) = (self.coordinates("st")?, self.text("sourceColorSpace")?);
        let value = match self.read(coordinates, ["wrapS", "wrapT"], &stated, true)? {
            Some(texel) => texel * self.signal("scale", 1.0)? + self.signal("bias", 0.0)?,
            None => self.signal("fallback", Vec4::W)?,
        };
        let channel = ["r", "g", "b", "a"].iter().position(|name| *name == self.output);
        Ok(channel.map_or(value.clone(), |at| value.dot(Vec4::AXES[at])))
    }

    fn image(&mut self, kind: &str) -> Run<Signal> {
        let (set, inner) = self.coordinates("texcoord")?;
        let outer = match kind {
            "image" => Affine2::IDENTITY,
            "tiledimage" => {
                let size =
                    self.constant("realworldtilesize", 1.0)?.xy() / self.constant("realworldimagesize", 1.0)?.xy();
                Affine2::from_scale_angle_translation(
                    self.constant("uvtiling", 1.0)?.xy() * size,
                    0.0,
                    -self.constant("uvoffset", 0.0)?.xy() * size,
                )
            }
            _ => self.placement(true)?,
        };
        let texel = self.read((set, outer * inner), ["uaddressmode", "vaddressmode"], "", self.id.contains("color"))?;
        let default = if kind == "gltf_normalmap" {
            Vec4::new(0.5, 0.5, 1.0, 1.0)
        } else {
            Vec4::splat(f32::from(kind == "gltf_colorimage"))
        };
        let texel = texel.map(|texel| if self.id.contains("_float") { texel.channel(Channel::R) } else { texel });
        texel.map_or_else(|| self.signal("default", default), Ok)
    }
}

/// The vector that a normal map's `texel` stands for, with its tilt times `scale`.
fn decoded(texel: Signal, scale: Vec2) -> Signal {
    let texel = texel.with_read(|read, _, _| read.space = ColorSpace::Raw);
    (texel * 2.0 + -1.0) * scale.extend(1.0)
}
