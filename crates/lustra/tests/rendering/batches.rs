//! Batches, progress and cancellation, through the library alone.

use lustra::batch::{Batch, Event, Models, Status};

use crate::support::*;

fn folder_of_models() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, last) in [("a.obj", 3), ("b.obj", 9), ("c.obj", 3)] {
        std::fs::write(folder.path().join(name), format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 {last}\n")).unwrap();
    }
    folder
}

fn batch_into(folder: &std::path::Path) -> Batch {
    Batch::new(white_sky().size(8, 8)).renderer(Renderer::builder().backend(Backend::Cpu)).output(folder.join("out/"))
}

#[test]
fn a_batch_goes_on_past_a_bad_model_and_resumes() {
    let folder = folder_of_models();
    let (models, batch) = (Models::find([folder.path()]), batch_into(folder.path()).resume(true));
    for done in [Status::Drawn, Status::Skipped] {
        let mut statuses = Vec::new();
        let hear =
            |event: Event| statuses.extend(if let Event::Finished(it) = event { Some(it.status()) } else { None });
        let failures = batch.run(&models, hear).unwrap();
        assert_eq!(statuses, [done, Status::Failed, done]);
        assert!(failures.len() == 1 && failures[0].model().ends_with("b.obj"));
        assert_eq!(failures[0].diagnostics().last().unwrap().line(), Some(4));
    }
    assert_eq!(image::open(folder.path().join("out/c.png")).unwrap().width(), 8);
    assert_eq!(batch.output("one.png").run(&models, |_| ()).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn a_cancelled_batch_stops_within_its_series() {
    let (folder, cancellation) = (folder_of_models(), Cancellation::new());
    let batch = batch_into(folder.path()).series(Series::new().turntable(50)).cancellation(&cancellation);
    let hear = |event: Event| {
        if matches!(event, Event::Progress(done, 50) if done >= 2.0) {
            cancellation.cancel();
        }
    };
    assert_eq!(batch.run(&Models::find([folder.path()]), hear).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(std::fs::read_dir(folder.path().join("out/a")).unwrap().count(), 2);
    assert!(!folder.path().join("out/c").exists());
}

#[test]
fn a_cancelled_path_tracer_leaves_the_rest_of_its_rows() {
    let (cancellation, most) = (Cancellation::new(), std::sync::Mutex::new(0.0f32));
    let mut renderer =
        Renderer::builder().backend(Backend::Cpu).threads(2).cancellation(&cancellation).build().unwrap();
    let progress = |share: f32| {
        *most.lock().unwrap() = share;
        cancellation.cancel();
    };
    let drawn = renderer.render_with_progress(
        &scene_of([(square(), matte(0.5))]),
        &white_sky().size(4, 100).path_trace(2),
        progress,
    );
    assert_eq!(drawn.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(*most.lock().unwrap() < 0.05);
}
