//! Keeps a running jail's screens in step with the folders behind them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, iter, thread};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustix::process::{Pid, Signal, kill_process};

use super::git::Repositories;
use super::{Allowed, Overrides, Survey, Withheld};
use crate::sandbox::{Entries, Launch, Limit, Screens, Timer, View, Watch};

/// A network share sends no events, and nor do packages or folders beyond the limit on watches.
const REVIEW_EVERY: Duration = Duration::from_secs(2);
/// Those reviews take at most one part in this many of the time.
const REVIEW_SHARE: u32 = 50;
/// Lets the events of one save, or of one git command, arrive together.
const SETTLE: Duration = Duration::from_millis(2);

enum Event {
    Changed(Vec<PathBuf>),
    /// Anything may have changed: the kernel has dropped events, or none has come for a while.
    Unknown,
    Ended,
}

pub struct Hiding {
    survey: Survey,
    repositories: Repositories,
    /// It only grows, since a secret that is deleted may well come back.
    screened: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
    events: (Sender<Event>, Receiver<Event>),
}

pub struct Running {
    hiding: Hiding,
    screens: Screens,
    pub jail: Child,
    watch: Watch,
}

impl Running {
    /// Keeps the screens up to date until the jail ends. If that fails, the jail is ended.
    pub fn attend(self) -> io::Result<(ExitStatus, Option<Limit>, Withheld)> {
        let Self { mut hiding, mut screens, mut jail, watch } = self;
        let (ended, pid) = (hiding.events.0.clone(), Pid::from_child(&jail));
        let (passed, kept_up) = thread::scope(|scope| {
            let keeper = scope.spawn(move || {
                let kept_up = hiding.keep_up(&mut screens);
                let _ = kill_process(pid, Signal::KILL);
                kept_up.map(|()| Withheld::of(&hiding.survey))
            });
            let passed = watch.until_end_of(&mut jail);
            let _ = ended.send(Event::Ended);
            (passed, keeper.join().expect("keeping up does not panic"))
        });
        let status = jail.wait()?;
        kept_up.map(|withheld| (status, passed, withheld))
    }
}

impl Hiding {
    /// Surveys `folders`, which `launch` shows. `store` is the one that it was prepared with.
    pub fn new(folders: &[PathBuf], allowed: Allowed, launch: &Launch, store: &Path) -> Self {
        let events = mpsc::channel();
        let sender = events.0.clone();
        let on_event = move |event: notify::Result<notify::Event>| {
            let _ = sender.send(match event {
                Ok(event) if !event.need_rescan() => Event::Changed(event.paths),
                _ => Event::Unknown,
            });
        };
        let changes = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut this = Self {
            survey: Survey::new(folders, launch.own_places(), allowed),
            repositories: Repositories::new(store),
            screened: BTreeSet::new(),
            watcher: RecommendedWatcher::new(on_event, changes).ok(),
            events,
        };
        this.survey.recall(store);
        this.look_at(None);
        this.survey.remember();
        this
    }

    /// Why git will find no history in some repositories.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.repositories.failures()
    }

    /// Starts the jail's command, with the secrets hidden. `on_ready` comes just before that.
    pub fn start(
        self,
        launch: Launch,
        timer: Timer,
        on_ready: impl FnOnce(),
    ) -> io::Result<Running> {
        let (ready, mut screens) = launch.spawn()?;
        self.show_on(&mut screens)?;
        on_ready();
        let (jail, watch) = ready.start(&mut screens, timer)?;
        Ok(Running { hiding: self, screens, jail, watch })
    }

    fn show_on(&self, screens: &mut Screens) -> io::Result<()> {
        let overrides = self.repositories.overrides();
        self.survey
            .roots()
            .iter()
            .try_for_each(|root| screens.show(root, self.entries_of(root, &overrides)))
    }

    fn keep_up(&mut self, screens: &mut Screens) -> io::Result<()> {
        let mut next_review = Instant::now() + REVIEW_EVERY;
        loop {
            let patience = next_review.saturating_duration_since(Instant::now());
            let first = match self.events.1.recv_timeout(patience) {
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) => Event::Unknown,
                Err(RecvTimeoutError::Disconnected) => Event::Ended,
            };
            thread::sleep(SETTLE);
            let mut changed = BTreeSet::new();
            for event in iter::once(first).chain(self.events.1.try_iter()) {
                match event {
                    Event::Changed(paths) => changed.extend(
                        paths.iter().flat_map(|it| it.ancestors().take(2)).map(Path::to_owned),
                    ),
                    Event::Unknown => next_review = Instant::now(),
                    Event::Ended => return Ok(()),
                }
            }
            let start = Instant::now();
            if start >= next_review {
                self.look_at(None);
                next_review = Instant::now() + REVIEW_EVERY.max(start.elapsed() * REVIEW_SHARE);
            } else if !self.look_at(Some(changed)) {
                continue;
            }
            self.show_on(screens)?;
        }
    }

    /// At these folders, or at all. Returns whether anything has changed.
    fn look_at(&mut self, folders: Option<BTreeSet<PathBuf>>) -> bool {
        let watcher = &mut self.watcher;
        let changed = self.survey.update(folders, |folder| {
            if let Some(watcher) = watcher {
                let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        });
        self.repositories.update(&self.survey, &changed);
        let overrides = self.repositories.overrides();
        for folder in
            changed.iter().filter(|it| self.survey.needs_screen(it)).chain(overrides.keys())
        {
            self.screened.extend(folder.ancestors().map(Path::to_owned));
        }
        !changed.is_empty()
    }

    fn entries_of(&self, folder: &Path, overrides: &Overrides) -> Entries {
        let mut entries = self.survey.entries_of(folder);
        for (name, view) in &mut entries {
            let path = folder.join(name);
            if self.screened.contains(&path) && self.survey.is_listed(&path) {
                *view = View::Folder(self.entries_of(&path, overrides));
            }
        }
        for (name, view) in overrides.get(folder).into_iter().flatten() {
            match view {
                Some(view) => entries.insert(name.clone(), view.clone()),
                None => entries.remove(name),
            };
        }
        entries
    }
}
