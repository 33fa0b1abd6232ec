//! The loaders, through their public interface.

mod compressed;
mod convert;
mod corpus;
mod docs;
mod exporters;
mod gltf;
mod images;
mod limits;
mod marks;
mod mtl;
mod obj;
mod paths;
mod promises;
mod seeded;
mod support;
