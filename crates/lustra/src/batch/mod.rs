//! Folders of models into files: all that `lustra render` does.
//!
//! ```no_run
//! use lustra::batch::{Batch, Event, Models};
//!
//! let batch = Batch::new(lustra::Settings::new().size(256, 256)).output("thumbnails/").resume(true);
//! let failures = batch.run(&Models::find(["models"]), |event| {
//!     if let Event::Message(message) = event {
//!         eprintln!("{}: {}", message.severity(), message.text());
//!     }
//! })?;
//! println!("{} models failed", failures.len());
//! # Ok::<(), lustra::Error>(())
//! ```

mod audit;
mod dataset;
mod drawing;
mod format;
mod helpers;
mod job;
mod loading;
mod models;
mod naming;
mod options;
mod recipe;
mod record;
mod run;
mod supervisor;
mod wire;
mod worker;
mod writing;

pub use format::OutputFormat;
pub use models::Models;
pub use options::Batch;
pub use record::{Message, Record, Status};
pub use run::Event;
pub use supervisor::serve;
