//! The kinds of picture that are made of one view.

use serde::{Deserialize, Serialize};

use crate::{Named, Scene};

/// An arbitrary output variable: the picture in colour, or one of its [`Channels`](crate::Channels).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Aov {
    /// The picture itself.
    Color,
    /// [`Channels::depth`](crate::Channels::depth).
    Depth,
    /// [`Channels::normal`](crate::Channels::normal).
    Normal,
    /// [`Channels::base_color`](crate::Channels::base_color).
    BaseColor,
    /// [`Channels::roughness`](crate::Channels::roughness).
    Roughness,
    /// [`Channels::metallic`](crate::Channels::metallic).
    Metallic,
    /// [`Channels::object_id`](crate::Channels::object_id).
    ObjectId,
    /// [`Channels::material_id`](crate::Channels::material_id).
    MaterialId,
    /// [`Channels::camera_normal`](crate::Channels::camera_normal).
    CameraNormal,
    /// [`Channels::mask`](crate::Channels::mask).
    Mask,
    /// [`Channels::instance_id`](crate::Channels::instance_id).
    InstanceId,
    /// [`Channels::boxes_to_json`](crate::Channels::boxes_to_json).
    Boxes,
    /// [`Channels::coverage`](crate::Channels::coverage).
    Coverage,
    /// [`Channels::shadow`](crate::Channels::shadow).
    Shadow,
}

impl Named for Aov {
    const NAMES: &[(&str, Self)] = &[
        ("color", Self::Color),
        ("depth", Self::Depth),
        ("normal", Self::Normal),
        ("base-color", Self::BaseColor),
        ("roughness", Self::Roughness),
        ("metallic", Self::Metallic),
        ("object-id", Self::ObjectId),
        ("material-id", Self::MaterialId),
        ("camera-normal", Self::CameraNormal),
        ("mask", Self::Mask),
        ("instance-id", Self::InstanceId),
        ("boxes", Self::Boxes),
        ("coverage", Self::Coverage),
        ("shadow", Self::Shadow),
    ];
}

impl Aov {
    pub(crate) fn reads_materials(self) -> bool {
        matches!(self, Self::Normal | Self::CameraNormal | Self::BaseColor | Self::Roughness | Self::Metallic)
    }

    /// Whether the groups of an OBJ file must be told apart for it.
    pub(crate) fn tells_objects_apart(self) -> bool {
        matches!(self, Self::ObjectId | Self::InstanceId | Self::Boxes | Self::Coverage)
    }

    /// For ids, what they number and the name of each, from id 1.
    pub(crate) fn names(self, scene: &Scene) -> Option<(&'static str, Vec<String>)> {
        match self {
            Self::ObjectId => Some(("objects", scene.object_names())),
            Self::MaterialId => Some(("materials", scene.materials().map(|(_, it)| it.name().to_owned()).collect())),
            _ => None,
        }
    }
}
