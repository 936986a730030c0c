//! A scan's processes, as `/proc` shows them. Where there is no `/proc`, only the process group is known.

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

/// Every process of a scan inherits this variable, even one that leaves its process group.
pub(crate) const MARK: &str = "SASTMARK_SCAN";

/// How long a killed process may take to go, such as one that is writing to a slow disk.
const KILL_TIMEOUT: Duration = Duration::from_secs(10);

struct Process {
    id: u32,
    parent: u32,
    group: u32,
}

pub(crate) fn kill_group(group: u32) {
    if let Some(group) = pid(group) {
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

/// Kills the processes whose mark starts with `mark`, their groups and their descendants, and waits for them to go.
pub(crate) fn kill_marked(mark: &str) {
    let entry = format!("{MARK}={mark}");
    let is_marked = |id: &u32| {
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        environment.split(|byte| *byte == 0).any(|variable| variable.starts_with(entry.as_bytes()))
    };
    let began = Instant::now();
    let mut to_kill: BTreeSet<u32> = ids().filter(is_marked).collect();
    while !to_kill.is_empty() && began.elapsed() < KILL_TIMEOUT {
        let all = processes();
        let groups: BTreeSet<_> = all.iter().filter(|it| to_kill.contains(&it.id)).map(|it| it.group).collect();
        let own_group = rustix::process::getpgrp();
        to_kill.extend(
            all.iter().filter(|it| groups.contains(&it.group) && pid(it.group) != Some(own_group)).map(|it| it.id),
        );
        to_kill = with_descendants(to_kill, &all);
        for id in to_kill.iter().filter_map(|id| pid(*id)) {
            let _ = rustix::process::kill_process(id, Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(2));
        to_kill.retain(|id| process(*id).is_some());
        to_kill.extend(ids().filter(is_marked));
    }
}

/// The resident memory of a process and its descendants now, or the most that one of them has had.
pub(crate) fn memory(root: u32) -> Option<u64> {
    let (mut total, mut peak) = (0, None);
    for id in with_descendants([root].into(), &processes()) {
        let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
        let bytes = |field: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(field))?;
            Some(value.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
        };
        // Mapped files are shared between the processes, so a sum would count them many times.
        total += bytes("RssAnon:").unwrap_or(0);
        peak = peak.max(bytes("VmHWM:"));
    }
    peak.map(|peak| peak.max(total))
}

fn with_descendants(mut family: BTreeSet<u32>, all: &[Process]) -> BTreeSet<u32> {
    loop {
        let size = family.len();
        for process in all {
            if family.contains(&process.parent) {
                family.insert(process.id);
            }
        }
        if family.len() == size {
            return family;
        }
    }
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok().filter(|id| *id > 1)?)
}

fn ids() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

fn processes() -> Vec<Process> {
    ids().filter_map(process).collect()
}

/// `None` for a process that has ended, reaped or not.
fn process(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    Some(Process { id, parent: fields.next()?.parse().ok()?, group: fields.next()?.parse().ok()? })
}
