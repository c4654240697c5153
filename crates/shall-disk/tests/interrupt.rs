//! An interrupt in the middle of a write. Nothing can be written after it, so this test has a process to itself.

use std::fs;
use std::sync::mpsc::channel;

use shall_disk::{Content, Temporary, wind_up, write_with};

#[test]
fn an_interrupt_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let count = || fs::read_dir(folder.path()).unwrap().count();
    fs::write(folder.path().join("report"), "before").unwrap();
    let scratch = std::mem::ManuallyDrop::new(Temporary::folder("shall-test").unwrap());
    fs::write(scratch.path().join("object"), "").unwrap();
    let (tell, begun) = channel();
    for name in ["report", "new/below/report"] {
        let (path, tell) = (folder.path().join(name), tell.clone());
        std::thread::spawn(move || {
            write_with(&path, Content::Exact, &|file| {
                file.write_all(b"half")?;
                tell.send(()).unwrap();
                loop {
                    std::thread::park();
                }
            })
        });
        begun.recv().unwrap();
    }
    assert_eq!(count(), 3);
    wind_up();
    assert_eq!((count(), scratch.path().exists()), (1, false));
    assert_eq!(fs::read_to_string(folder.path().join("report")).unwrap(), "before");
}
