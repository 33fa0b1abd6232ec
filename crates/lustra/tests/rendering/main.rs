//! Pictures against worked values and formulas, on every back end and pipeline. A missing adapter is a failure.

mod batches;
mod caching;
mod camera;
mod cpu;
mod custom;
mod deferred;
mod depth;
mod embedding;
mod instances;
mod layers;
mod lights;
mod output;
mod paths;
mod physical;
mod picking;
mod quantities;
mod series;
mod settings;
mod shadows;
mod solids;
mod stills;
mod stylized;
mod support;
mod textures;
mod tiles;
mod transparency;
