//! Loads the program, and attends to it while a command runs.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{iter, mem, thread};

use aya::maps::lpm_trie::Key;
use aya::maps::{Array, HashMap, LpmTrie, Map, MapData, RingBuf};
use aya::programs::LsmCgroup;
use aya::{Btf, Ebpf};
use regraft_base::error::Result;
use regraft_base::wording::excerpt;

use super::audit::{AuditLog, Event};
use super::cgroup::Cgroup;
use super::deny_list::{DenyList, Entries, KEY_BYTES};
use super::mounts;
use crate::sandbox::SandboxError;

const PROGRAM: &[u8] = aya::include_bytes_aligned!(concat!(env!("OUT_DIR"), "/guard.bpf.o"));
const LOOK_EVERY: Duration = Duration::from_millis(50);
const MAX_REASON_BYTES: usize = 2000;

type Attempt<T> = std::result::Result<T, Box<dyn Error>>;

/// The fields are dropped in this order, so nothing outlives the program.
pub struct Guard {
    cgroup: Cgroup,
    _attached: Ebpf,
    /// The workspace, and what is mounted in it.
    roots: Vec<PathBuf>,
    deny_list: DenyList,
    names: LpmTrie<MapData, [u8; KEY_BYTES], u8>,
    in_force: Entries,
    denials: RingBuf<MapData>,
    unreported: Array<MapData, u64>,
    unreported_so_far: u64,
}

impl Guard {
    pub fn attach(workspace: &Path, deny_list: DenyList) -> Result<Self> {
        Ok(Self::load(workspace, deny_list).map_err(|error| failure(&*error))?)
    }

    fn load(workspace: &Path, deny_list: DenyList) -> Attempt<Self> {
        let cgroup = Cgroup::create(&super::prerequisites()?)?;
        let (mut ebpf, btf) = (Ebpf::load(PROGRAM)?, Btf::from_sys_fs()?);
        for (hook, program) in ebpf.programs_mut() {
            let program: &mut LsmCgroup = program.try_into()?;
            program.load(hook, &btf)?;
            program.attach(cgroup.open()?)?;
        }
        let mut map = |name| ebpf.take_map(name).expect("the program has it");
        let mut this = Self {
            roots: mark_roots(workspace, map("roots"))?,
            names: map("names").try_into()?,
            denials: map("denials").try_into()?,
            unreported: map("unreported").try_into()?,
            cgroup,
            _attached: ebpf,
            deny_list,
            in_force: Entries::new(),
            unreported_so_far: 0,
        };
        this.apply_deny_list().map(|()| this)
    }

    pub fn spawn(&self, command: Command) -> Result<Child> {
        Ok(self.cgroup.spawn(command).map_err(SandboxError::Start)?)
    }

    /// Until `child` ends. `warn` hears of what goes wrong meanwhile.
    pub fn attend(
        &mut self,
        mut child: Child,
        log: &mut AuditLog,
        warn: fn(&str),
    ) -> Result<ExitStatus> {
        let mut has_warned = false;
        loop {
            let status = child.try_wait().map_err(SandboxError::Start)?;
            for event in self.events().map_err(|error| failure(&*error))? {
                // regraft itself opens each file, in its search for secrets to hide.
                if matches!(event, Event::Denied { pid, .. } if pid == child.id()) {
                    continue;
                }
                if let Event::ReloadFailed { reason } = &event {
                    warn(&format!("{reason} The last list stays in force."));
                }
                if let Err(error) = log.add(&event)
                    && !mem::replace(&mut has_warned, true)
                {
                    warn(&format!("denials go on, but the audit log cannot be written: {error}"));
                }
            }
            match status {
                Some(status) => return Ok(status),
                None => thread::sleep(LOOK_EVERY),
            }
        }
    }

    fn events(&mut self) -> Attempt<Vec<Event>> {
        // A flood of denials must not hold up a reload.
        const MORE_THAN_THE_RING_HOLDS: usize = 1 << 13;
        let next = || self.denials.next().map(|bytes| Event::denial(&bytes, &self.roots));
        let mut events: Vec<_> =
            iter::from_fn(next).take(MORE_THAN_THE_RING_HOLDS).flatten().collect();

        let so_far = self.unreported.get(&0, 0)?;
        let count = so_far - mem::replace(&mut self.unreported_so_far, so_far);
        events.extend((count > 0).then_some(Event::Unreported { count }));
        match self.deny_list.refresh() {
            Ok(false) => {}
            Ok(true) => {
                self.apply_deny_list()?;
                events.push(Event::Reloaded { entries: self.in_force.len() });
            }
            Err(error) => events.push(Event::ReloadFailed { reason: error.in_one_line() }),
        }
        Ok(events)
    }

    /// Adds before it removes, so that a name on both lists is never let through.
    fn apply_deny_list(&mut self) -> Attempt<()> {
        let wanted = &self.deny_list.entries;
        for (start, allows) in wanted {
            self.names.insert(&key(start), u8::from(*allows), 0)?;
        }
        for start in self.in_force.keys().filter(|start| !wanted.contains_key(*start)) {
            self.names.remove(&key(start))?;
        }
        self.in_force.clone_from(wanted);
        Ok(())
    }
}

/// The program's walk up from a file ends at its file system's top, so each mount is a root too.
fn mark_roots(workspace: &Path, map: Map) -> Attempt<Vec<PathBuf>> {
    let (mut marked, mounts) = (HashMap::<_, [u64; 2], u32>::try_from(map)?, mounts::all());
    let inside = mounts.iter().map(|mount| &*mount.point).filter(|it| it.starts_with(workspace));
    let roots: Vec<_> =
        iter::once(workspace).chain(inside.filter(|it| it.is_dir())).map(Path::to_owned).collect();
    for (index, root) in (0..).zip(&roots) {
        let unknown = || format!("the kernel does not say which inode {} is", root.display());
        marked.insert(mounts::identity(root, &mounts).ok_or_else(unknown)?, index, 0)?;
    }
    Ok(roots)
}

fn key(start: &[u8]) -> Key<[u8; KEY_BYTES]> {
    let mut bytes = [0; KEY_BYTES];
    bytes[..start.len()].copy_from_slice(start);
    Key::new(start.len() as u32 * 8, bytes)
}

/// With its causes, since the last is the kernel's own.
fn failure(error: &dyn Error) -> SandboxError {
    let causes: Vec<_> =
        iter::successors(Some(error), |it| (*it).source()).map(|it| it.to_string()).collect();
    SandboxError::Ebpf(excerpt(&causes.join(": "), MAX_REASON_BYTES))
}
