//! A child that stays outside its parent's sandbox, and does there what cannot be done inside.
//!
//! Questions and answers are lines of JSON with a number, since one answer may take minutes while
//! others are asked for. The child ends when its stdin closes: Landlock would keep a confined
//! parent's signal from it, even the one for that parent's death.

use std::io::{self, BufRead, BufReader, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use regraft_base::error::{Error, Failure, Result, UserError};
use regraft_base::threads::lock;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::serving::lifecycle;

type Answer = std::result::Result<Value, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum HelperError {
    #[error("cannot start a helper process: {0}")]
    NotStarted(io::Error),
    #[error("the helper process has ended")]
    Ended,
    #[error("{}", .0.cause)]
    Reported(Failure),
}

impl UserError for HelperError {
    fn remedy(&self) -> String {
        match self {
            Self::NotStarted(_) => "Raise the process or memory limit, then run again.".into(),
            Self::Ended => "Check the free memory, and start regraft again.".into(),
            Self::Reported(failure) => failure.remedy.clone(),
        }
    }
}

/// A helper that nobody listens to yet. That takes a thread, and a sandbox is entered with none.
pub struct Started(Child);

pub struct Helper {
    child: Mutex<Child>,
    line: Arc<Mutex<Line>>,
}

struct Line {
    /// `None` once either side has hung up.
    questions: Option<ChildStdin>,
    asked: u64,
    waiting: FxHashMap<u64, Sender<Answer>>,
    is_dismissed: bool,
}

impl Started {
    pub fn new(command: io::Result<Command>) -> Result<Self> {
        let spawn = |mut it: Command| it.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        Ok(command.and_then(spawn).map(Self).map_err(HelperError::NotStarted)?)
    }

    pub fn listen(self) -> Helper {
        let Self(mut child) = self;
        let answers = BufReader::new(child.stdout.take().expect("it is a pipe"));
        let (questions, waiting) = (child.stdin.take(), FxHashMap::default());
        let line = Arc::new(Mutex::new(Line { questions, asked: 0, waiting, is_dismissed: false }));
        let shared = line.clone();
        thread::spawn(move || {
            for (number, answer) in numbered(answers) {
                if let Some(asker) = lock(&shared).waiting.remove(&number) {
                    let _ = asker.send(answer);
                }
            }
            let mut line = lock(&shared);
            line.questions = None;
            line.waiting.clear();
        });
        Helper { child: child.into(), line }
    }
}

impl Helper {
    pub fn ask<A: DeserializeOwned>(&self, question: &impl Serialize) -> Result<A> {
        let (asker, answer) = mpsc::channel();
        {
            let mut line = lock(&self.line);
            line.asked += 1;
            let number = line.asked;
            let questions = line.questions.as_mut().ok_or(HelperError::Ended)?;
            send(questions, number, question).map_err(|_| HelperError::Ended)?;
            line.waiting.insert(number, asker);
        }
        let value =
            answer.recv().map_err(|_| HelperError::Ended)?.map_err(HelperError::Reported)?;
        Ok(serde_json::from_value(value).expect("both sides are one program"))
    }

    pub fn require_alive(&self) -> Result<()> {
        let line = lock(&self.line);
        if line.questions.is_none() && !line.is_dismissed {
            return Err(HelperError::Ended.into());
        }
        Ok(())
    }

    pub fn is_dismissed(&self) -> bool {
        lock(&self.line).is_dismissed
    }

    /// Returns once it has ended. It drops what it was doing.
    pub fn dismiss(&self) {
        let mut line = lock(&self.line);
        (line.questions, line.is_dismissed) = (None, true);
        drop(line);
        let _ = lock(&self.child).wait();
    }
}

/// The child's side. A Ctrl-C reaches it too, and it goes on for as long as its parent may.
pub fn answer_questions<Q: DeserializeOwned + Send + 'static>(
    work: impl Fn(Q) -> Result<Value> + Send + Sync + 'static,
) -> Result<()> {
    let work = Arc::new(work);
    let answer_all = move || {
        for (number, question) in numbered(io::stdin().lock()) {
            let work = work.clone();
            thread::spawn(move || {
                let answer = panic::catch_unwind(AssertUnwindSafe(|| work(question)));
                let answer = answer.unwrap_or_else(|payload| Err(Error::from_panic(payload)));
                if send(&mut io::stdout().lock(), number, &answer.map_err(Failure::from)).is_err() {
                    process::exit(2);
                }
            });
        }
    };
    lifecycle::run(|| {}, async |_| Ok(tokio::task::spawn_blocking(answer_all).await?))
}

fn send(pipe: &mut impl Write, number: u64, message: &impl Serialize) -> io::Result<()> {
    pipe.write_all(format!("{}\n", json!((number, message))).as_bytes())?;
    pipe.flush()
}

fn numbered<T: DeserializeOwned>(pipe: impl BufRead) -> impl Iterator<Item = (u64, T)> {
    pipe.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok())
}
