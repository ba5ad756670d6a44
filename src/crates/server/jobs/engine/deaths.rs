//! Whether to try a task again after its engine process has died, and which file to blame.
//!
//! An engine can be killed for reasons that have nothing to do with the files that it is reading.

use std::process::ExitStatus;

use regraft_base::os;

use super::error::EngineError;
use super::protocol::Reading;

/// A task is given up after this many, or sooner if two engines die while reading the same file.
const MAX_DEATHS: usize = 8;

// POSIX fixes these numbers.
const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;
const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;

#[derive(Debug)]
pub struct Death {
    pub how: String,
    suspects: Vec<String>,
}

impl Death {
    /// `last_words` is what it wrote to stderr.
    pub fn new(status: Option<ExitStatus>, last_words: &str, reading: Reading) -> Self {
        let signal = status.and_then(os::ending_signal);
        let how = match (last_words.lines().find(|line| !line.is_empty()), status) {
            (Some(line), _) if line.contains("overflowed its stack") => {
                "the code is nested too deeply".to_owned()
            }
            (Some(line), _) => line.to_owned(),
            _ if signal == Some(SIGKILL) => "it was killed, perhaps for want of memory".to_owned(),
            (None, status) => status.map_or_else(|| "it vanished".to_owned(), |it| it.to_string()),
        };
        let suspects = match signal {
            // It was told to stop, as a whole service is at shutdown.
            Some(SIGTERM | SIGINT | SIGHUP) => Vec::new(),
            Some(SIGKILL) => reading.slow_files,
            _ => reading.files,
        };
        Self { how, suspects }
    }
}

/// The deaths of engines during one task.
#[derive(Default)]
pub struct Deaths {
    count: usize,
    suspects: Vec<String>,
}

impl Deaths {
    /// An error if the task is not to be tried again.
    pub fn add(&mut self, Death { how, suspects }: Death) -> Result<(), EngineError> {
        let (files, new): (Vec<_>, Vec<_>) =
            suspects.into_iter().partition(|file| self.suspects.contains(file));
        self.count += 1;
        self.suspects.extend(new);
        if files.is_empty() && self.count < MAX_DEATHS {
            return Ok(());
        }
        Err(EngineError::Crashed { how, files })
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    const SIGSEGV: i32 = 11;

    fn death(signal: i32, files: &[&str], slow_files: &[&str]) -> Death {
        let owned = |files: &[&str]| files.iter().map(|file| file.to_string()).collect();
        let reading = Reading { files: owned(files), slow_files: owned(slow_files) };
        Death::new(Some(ExitStatus::from_raw(signal)), "", reading)
    }

    #[test]
    fn blames_only_the_file_that_was_there_twice() {
        let mut deaths = Deaths::default();
        deaths.add(death(SIGSEGV, &["a.js", "b.js"], &[])).unwrap();
        deaths.add(death(SIGSEGV, &["c.js"], &[])).unwrap();
        let error = deaths.add(death(SIGKILL, &[], &["b.js", "d.js"])).unwrap_err();
        assert!(error.to_string().starts_with("the engine crashed on b.js: "), "{error}");
    }

    #[test]
    fn gives_up_in_the_end_and_blames_no_file_for_a_kill_from_outside() {
        for (signal, slow_files) in [(SIGKILL, &[][..]), (SIGTERM, &["a.js"])] {
            let mut deaths = Deaths::default();
            let mut die = || deaths.add(death(signal, &["a.js"], slow_files));
            (1..MAX_DEATHS).for_each(|_| die().unwrap());
            assert!(die().unwrap_err().to_string().starts_with("the engine crashed: "));
        }
    }
}
