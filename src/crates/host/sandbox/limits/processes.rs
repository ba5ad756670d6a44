//! A tree of processes, as `/proc` shows it. Where there is no `/proc`, every tree is empty.

use std::path::{Path, PathBuf};
use std::{fs, iter};

use rustix::process::{Pid, Signal, kill_process};

use super::{Limit, Limits};

/// Of `status`. Pages of files are left out, since the kernel can drop them at any time.
const HELD: &[&str] = &["RssAnon:", "RssShmem:", "VmSwap:"];
/// The same of `smaps_rollup`, where a page that several processes have is split among them.
const HELD_IN_SHARES: &[&str] = &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"];
const PAGE_TABLES: &[&str] = &["VmPTE:"];

pub struct Process {
    pid: Pid,
    /// Their folders in `/proc`.
    pub threads: Vec<PathBuf>,
}

/// Each process below `root`, parents first. An orphan stays below it only if `root` is a
/// subreaper, or has the first process of a namespace below it.
pub fn below(root: Pid) -> impl Iterator<Item = Process> {
    let mut waiting = Process::of(root).children();
    iter::from_fn(move || {
        let process = Process::of(waiting.pop()?);
        waiting.extend(process.children());
        Some(process)
    })
}

pub fn kill_below(root: Pid) {
    for process in below(root) {
        let _ = kill_process(process.pid, Signal::KILL);
    }
}

pub fn limit_passed(root: Pid, limits: &Limits) -> Option<Limit> {
    let (mut tree, mut threads) = (Vec::new(), 0);
    for process in below(root) {
        threads += process.threads.len() as u64;
        if threads > limits.processes {
            return Some(Limit::Processes { count: limits.processes });
        }
        tree.push(process);
    }
    let bytes = limits.memory_bytes;
    let is_over = |memory: fn(&Process) -> u64| tree.iter().map(memory).sum::<u64>() > bytes;
    // The quick sum counts twice what a fork shares with its parent. So does the exact one if the
    // child starts its program between the two readings, which will not happen twice in a row.
    let measures = [Process::memory, Process::share_of_memory, Process::share_of_memory];
    measures.into_iter().all(is_over).then_some(Limit::Memory { bytes })
}

impl Process {
    fn of(pid: Pid) -> Self {
        let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        Self { pid, threads: threads.map(|thread| thread.path()).collect() }
    }

    fn children(&self) -> Vec<Pid> {
        let lists = self.threads.iter().flat_map(|it| fs::read_to_string(it.join("children")));
        let numbers: String = lists.collect();
        numbers.split_whitespace().filter_map(|it| Pid::from_raw(it.parse().ok()?)).collect()
    }

    fn memory(&self) -> u64 {
        self.bytes("status", &[HELD, PAGE_TABLES].concat()).unwrap_or(0)
    }

    fn share_of_memory(&self) -> u64 {
        match self.bytes("smaps_rollup", HELD_IN_SHARES) {
            Some(share) => share + self.bytes("status", PAGE_TABLES).unwrap_or(0),
            // A process can close that file to its own user.
            None => self.memory(),
        }
    }

    /// The first thread may have ended, and then it shows no memory.
    fn bytes(&self, file: &str, fields: &[&str]) -> Option<u64> {
        self.threads.iter().find_map(|thread| sum_of_fields(&thread.join(file), fields))
    }
}

/// Adds up lines such as `RssAnon:  1204 kB`, in bytes. `None` unless the file has each of them.
fn sum_of_fields(file: &Path, fields: &[&str]) -> Option<u64> {
    let text = fs::read(file).ok()?;
    // A process chooses its own name, which need not be UTF-8.
    let text = String::from_utf8_lossy(&text);
    let bytes = |field: &&str| {
        let value = text.lines().find_map(|line| line.strip_prefix(field))?;
        Some(value.split_whitespace().next()?.parse::<u64>().ok()? << 10)
    };
    fields.iter().map(bytes).sum()
}

pub fn memory_of_machine() -> Option<u64> {
    sum_of_fields(Path::new("/proc/meminfo"), &["MemTotal:"])
}

/// Of processes and threads. The file reads `0.20 0.18 0.12 1/80 11206`, where that is 80.
pub fn count_on_machine() -> Option<u64> {
    fs::read_to_string("/proc/loadavg").ok()?.split(['/', ' ']).nth(4)?.parse().ok()
}

/// `RLIMIT_NPROC` does not bind root, whose fork bomb would crowd this thread out. Only root may
/// do this.
pub fn favour_this_thread() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), -20);
}
