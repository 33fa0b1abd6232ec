//! `lustra inspect`.

mod table;

use std::path::PathBuf;

use clap::Args;

use crate::loading::{Loading, VariantSets, announce_search, model_failed, models_help};
use crate::say::{Failure, print};

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "MODEL", required = true, help = models_help())]
    models: Vec<PathBuf>,
    /// Print one line of JSON for each model
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    variants: VariantSets,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(Arguments { models, json, variants, loading }: &Arguments) -> Result<(), Failure> {
    let loader = variants.select(loading.loader()?).remember_folders(true).separate_objects(true);
    let (found, policy) = (lustra::batch::Models::find(models), loading.policy());
    let (mut outcome, mut gap) = (announce_search(&found), "");
    for model in found.paths() {
        let verdict = match loader.load(model).and_then(|scene| scene.report()) {
            Ok(report) => {
                let heard: Vec<_> = report.diagnostics().iter().filter(|it| !policy.allows(it)).collect();
                print(&match json {
                    true => report.to_json(model, &policy),
                    false => std::mem::replace(&mut gap, "\n").to_owned() + &table::report(model, &report, &heard),
                })?;
                policy.judge(report.diagnostics()).map_err(|error| model_failed(model, &error))
            }
            Err(error) => {
                // A script pairs lines with models, so one that fails has its line too.
                if *json {
                    print(&error.to_json(model))?;
                }
                Err(model_failed(model, &error))
            }
        };
        outcome = outcome.and(verdict);
    }
    outcome
}
