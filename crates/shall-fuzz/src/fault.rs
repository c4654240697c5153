//! Notices every panic of a target, also one that a reader catches.

use std::backtrace::Backtrace;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use shall_read::{Options, Source, read_requirements};

/// The libraries whose panics the readers catch on purpose, and report as a damaged file.
const CONTAINED: [&str; 2] = ["calamine-", "hayro-"];

thread_local! {
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static FIRST: RefCell<Option<Fault>> = const { RefCell::new(None) };
}

/// A panic.
#[derive(Debug)]
pub struct Fault {
    /// Its file and line.
    pub place: String,
    /// Its message.
    pub message: String,
    /// The calls that led to it, if `RUST_BACKTRACE` asks for them.
    pub trace: Backtrace,
}

fn listen() {
    // The first PDF installs the readers' hook, which hides what they catch from each hook that was there before.
    read_requirements(&Source::new("first.pdf", b"%PDF-".to_vec()), &Options::default());
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_WATCHED.get() {
            return earlier(panic);
        }
        let place = panic.location().map(|at| format!("{}:{}", at.file(), at.line())).unwrap_or_default();
        let (message, trace) = (panic.payload_as_str().unwrap_or_default().to_owned(), Backtrace::capture());
        FIRST.with_borrow_mut(|first| _ = first.get_or_insert(Fault { place, message, trace }));
    }));
}

/// The first panic of `work`, which has to stay on this thread.
pub(crate) fn of(work: impl FnOnce()) -> Option<Fault> {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(listen);
    IS_WATCHED.set(true);
    let has_ended = panic::catch_unwind(AssertUnwindSafe(work)).is_ok();
    IS_WATCHED.set(false);
    FIRST.take().filter(|fault| !(has_ended && CONTAINED.iter().any(|library| fault.place.contains(library))))
}
