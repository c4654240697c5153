//! Ends the program on a signal as the system would, but only once no temporary file is left.

#[cfg(unix)]
pub fn listen() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    // What `nohup` or a shell has set to be ignored stays so. Where the system does not tell, a hang-up is left alone.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_heeded = |signal: &i32| mask.map_or(*signal != SIGHUP, |mask| mask & (1 << (signal - 1)) == 0);
    let heeded = [SIGINT, SIGTERM, SIGHUP, SIGXFSZ].into_iter().filter(is_heeded);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) else { return };
    std::thread::spawn(move || {
        // With its signal caught, a limit on the size of files fails a write as a full disk does.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            shall_disk::wind_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(128 + signal);
        }
    });
}

#[cfg(windows)]
pub fn listen() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    let has_come = Arc::new(AtomicBool::new(false));
    if signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&has_come)).is_ok() {
        std::thread::spawn(move || {
            while !has_come.load(Ordering::SeqCst) {
                std::thread::sleep(std::time::Duration::from_millis(50));
            }
            shall_disk::wind_up();
            std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
        });
    }
}
