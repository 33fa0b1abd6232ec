//! The loaders, through their public interface.

mod archives;
mod compressed;
mod convert;
mod corpus;
mod docs;
mod exporters;
mod fbx;
mod gltf;
mod images;
mod limits;
mod marks;
mod mtl;
mod obj;
mod paths;
mod promises;
mod scans;
mod seeded;
mod support;
mod usd;
mod xml;
