//! The hardware that the figures belong to.

use std::path::Path;
use std::thread::available_parallelism;

use sysinfo::{Disks, System};

pub fn cores() -> usize {
    available_parallelism().map_or(1, usize::from)
}

pub fn describe(folder: &Path) -> String {
    let mut system = System::new();
    system.refresh_cpu_all();
    system.refresh_memory();
    let disks = Disks::new_with_refreshed_list();
    let disk = (disks.iter())
        .filter(|disk| folder.starts_with(disk.mount_point()))
        .max_by_key(|disk| disk.mount_point().as_os_str().len());
    format!(
        "{}, {} cores, {} GiB, {}, {} file system",
        system
            .cpus()
            .first()
            .map_or("unknown processor", |cpu| cpu.brand()),
        cores(),
        system.total_memory() >> 30,
        System::kernel_long_version(),
        disk.map_or("unknown".into(), |disk| disk
            .file_system()
            .to_string_lossy()),
    )
}
