//! Lends rayon's threads to ufbx, which inflates a file's arrays side by side on them.

#![expect(
    unsafe_code,
    reason = "ufbx has no safe way to it, and on two cores it inflates 2 million triangles in 0.10 s, not 0.18 s"
)]

use std::ffi::c_void;

use rayon::prelude::*;
use ufbx::{RawThreadPool, ThreadOpts, ThreadPool, ThreadPoolContext, Unsafe};

unsafe extern "C" fn run(_: *mut c_void, context: ThreadPoolContext, _group: u32, start: u32, count: u32) {
    // SAFETY: ufbx asks for each of these tasks to be run once, on any thread, and keeps `context` until it has waited.
    (start..start + count).into_par_iter().for_each(|task| unsafe { ufbx::thread_pool_run_task(context, task) });
}

extern "C" fn wait(_: *mut c_void, _: ThreadPoolContext, _group: u32, _end: u32) {}

pub(super) fn options() -> ThreadOpts {
    let pool = RawThreadPool { run_fn: Some(run), wait_fn: Some(wait), ..Default::default() };
    // SAFETY: `run` returns when its tasks are done, which leaves `wait` nothing to wait for.
    ThreadOpts { pool: ThreadPool::Raw(unsafe { Unsafe::new(pool) }), ..Default::default() }
}
