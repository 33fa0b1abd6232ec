//! `lustra inspect`.

pub mod json;
mod table;

use std::path::PathBuf;

use clap::Args;

use crate::Failure;
use crate::loading::{Loading, model_failed};
use crate::say::print;

#[derive(Args)]
pub struct Arguments {
    /// OBJ, glTF or GLB files, or folders to search for them
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// Print one line of JSON for each model
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(Arguments { models, json, loading }: &Arguments) -> Result<(), Failure> {
    let loader = loading.loader()?.remember_folders(true);
    let found = crate::models::find(models, None, None);
    let (mut outcome, mut gap) = (found.verdict, "");
    for model in found.models.iter().map(|model| &model.path) {
        let verdict = match loader.load(model).and_then(|scene| scene.report()) {
            Ok(report) => {
                let heard: Vec<_> = report.diagnostics().iter().filter(|it| !loading.allows(it)).collect();
                print(&match json {
                    true => json::report(model, &report, &heard),
                    false => std::mem::replace(&mut gap, "\n").to_owned() + &table::report(model, &report, &heard),
                })?;
                loading.judge(model, report.diagnostics())
            }
            Err(error) => {
                // A script pairs lines with models, so one that fails has its line too.
                if *json {
                    print(&json::failure(model, &error))?;
                }
                Err(model_failed(model, &error))
            }
        };
        outcome = outcome.and(verdict);
    }
    outcome
}
