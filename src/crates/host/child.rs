//! Starts child processes, and runs them to their end.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, slice, thread};

use regraft_base::error::{ProcessError, Result};
use regraft_base::{os, threads};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// One of this program's hidden commands, which is killed when its parent dies. The kernel takes the
/// thread that spawns it for the parent, so that thread must stay for as long as it is needed.
pub fn own_command(name: &str) -> io::Result<Command> {
    let mut command = own_command_that_outlives(name)?;
    kill_with_parent(&mut command);
    Ok(command)
}

/// For a hidden command that has to clean up after a parent that was killed, and then ends by itself.
///
/// It gets no secret from the environment, leaves no core file in a repository, and does not hear
/// the terminal's Ctrl-C.
pub fn own_command_that_outlives(name: &str) -> io::Result<Command> {
    let mut command = own_program()?;
    os::share_terminal(&mut command, false).arg(name).env_clear().current_dir("/");
    command.envs(os::SYSTEM_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command.env(threads::COUNT_VARIABLE, threads::count().to_string());
    Ok(command)
}

/// Unlike the path of the binary, this outlives an upgrade.
#[cfg(target_os = "linux")]
pub fn own_program() -> io::Result<Command> {
    let image = std::path::PathBuf::from("/proc/self/exe");
    let mut command = Command::new(if image.exists() { image } else { env::current_exe()? });
    std::os::unix::process::CommandExt::arg0(&mut command, "regraft");
    Ok(command)
}

#[cfg(not(target_os = "linux"))]
pub fn own_program() -> io::Result<Command> {
    env::current_exe().map(Command::new)
}

#[cfg(target_os = "linux")]
fn kill_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

    let parent = getpid();
    let ask_for_signal = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // No signal comes for a parent that has died already.
        if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
    };
    // SAFETY: it makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(ask_for_signal) };
}

/// Elsewhere a child ends when it next uses its pipes.
#[cfg(not(target_os = "linux"))]
fn kill_with_parent(_: &mut Command) {}

/// The npm package's launcher names itself in a variable, since it cannot pass SIGKILL on.
pub fn end_with_launcher() {
    #[cfg(target_os = "linux")]
    if env::var("REGRAFT_LAUNCHER").ok() == Some(std::os::unix::process::parent_id().to_string()) {
        use rustix::process::{Signal, set_parent_process_death_signal};
        let _ = set_parent_process_death_signal(Some(Signal::KILL));
    }
}

/// Feeds it `input` and collects what it prints. Past `limit` it is killed, and this is an error.
pub fn output(
    command: &mut Command,
    input: Option<&[u8]>,
    limit: Option<Duration>,
) -> io::Result<Output> {
    output_for_pieces(command, input.as_ref().map(slice::from_ref), limit)
}

fn output_for_pieces(
    command: &mut Command,
    input: Option<&[&[u8]]>,
    limit: Option<Duration>,
) -> io::Result<Output> {
    if input.is_some() {
        command.stdin(Stdio::piped());
    }
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (still_printing, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        if let Some((mut stdin, input)) = stdin.map(BufWriter::new).zip(input) {
            // A child that stops reading says why by its status.
            scope.spawn(move || input.iter().try_for_each(|piece| stdin.write_all(piece)));
        }
        let stderr = scope.spawn(|| read_all(stderr));
        let stdout = scope.spawn(|| {
            let _until_the_end = still_printing;
            read_all(stdout)
        });
        if limit.is_some_and(|limit| ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)) {
            child.kill()?;
            child.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        let status = child.wait()?;
        let [stdout, stderr] =
            [stdout, stderr].map(|reader| reader.join().expect("reading does not panic"));
        Ok(Output { status, stdout: stdout?, stderr: stderr? })
    })
}

/// Gives it `question` as JSON, and reads its answer likewise.
pub fn ask<T: DeserializeOwned>(
    command: &mut Command,
    question: &impl Serialize,
    limit: Duration,
) -> io::Result<T> {
    reply_in(output(command, Some(&serde_json::to_vec(question)?), Some(limit))?)
}

/// Like [`ask`], with texts that are too large to be copied into the JSON. They follow its line.
pub fn ask_about<T: DeserializeOwned>(
    command: &mut Command,
    question: &impl Serialize,
    texts: &[&[u8]],
    limit: Duration,
) -> io::Result<T> {
    let lengths: Vec<_> = texts.iter().map(|text| text.len()).collect();
    let line = serde_json::to_vec(&(question, lengths))?;
    reply_in(output_for_pieces(command, Some(&[&[&line[..], b"\n"], texts].concat()), Some(limit))?)
}

fn reply_in<T: DeserializeOwned>(output: Output) -> io::Result<T> {
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let last_words = complaint.lines().find(|line| !line.is_empty()).unwrap_or("no message");
        return Err(io::Error::other(format!("{} ({last_words})", output.status)));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Like [`ask`], for a child that takes its time, and writes to this process's stderr meanwhile.
pub fn ask_aloud<T: DeserializeOwned>(
    command: &mut Command,
    question: &impl Serialize,
) -> io::Result<T> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().expect("it is a pipe").write_all(&serde_json::to_vec(question)?)?;
    let Output { status, stdout, .. } = child.wait_with_output()?;
    if status.success() {
        Ok(serde_json::from_slice(&stdout)?)
    } else {
        Err(io::Error::other(status.to_string()))
    }
}

/// The child's side of [`ask`].
pub fn answer<Q: DeserializeOwned, A: Serialize>(work: impl FnOnce(Q) -> Result<A>) -> Result<()> {
    let input = read_all(Some(io::stdin())).map_err(ProcessError::Output)?;
    let question =
        serde_json::from_slice(&input).map_err(|error| ProcessError::Output(error.into()))?;
    drop(input);
    reply(&work(question)?)
}

/// The child's side of [`ask_about`].
pub fn answer_about<Q: DeserializeOwned, A: Serialize>(
    work: impl FnOnce(Q, Vec<Arc<str>>) -> Result<A>,
) -> Result<()> {
    let read = || -> io::Result<_> {
        let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
        input.read_until(b'\n', &mut bytes)?;
        let (question, lengths): (Q, Vec<usize>) = serde_json::from_slice(&bytes)?;
        let text = |length| {
            bytes.resize(length, 0);
            input.read_exact(&mut bytes).map(|()| String::from_utf8_lossy(&bytes).into())
        };
        Ok((question, lengths.into_iter().map(text).collect::<io::Result<_>>()?))
    };
    let (question, texts) = read().map_err(ProcessError::Output)?;
    reply(&work(question, texts)?)
}

fn reply(answer: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec(answer).expect("an answer has only string keys");
    Ok(io::stdout().write_all(&json).map_err(ProcessError::Output)?)
}

fn read_all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.expect("it was asked to be a pipe").read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_more_than_a_pipe_holds() {
        let input = vec![7; 1 << 20];
        assert_eq!(output(&mut Command::new("cat"), Some(&input), None).unwrap().stdout, input);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn kills_a_child_whose_parent_is_gone() {
        use std::os::unix::process::ExitStatusExt;

        let mut command = Command::new("sleep");
        kill_with_parent(command.arg("60"));
        let mut child = thread::spawn(move || command.spawn()).join().unwrap().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGKILL));
    }

    #[test]
    fn ends_a_child_that_outlasts_its_limit() {
        let error =
            output(Command::new("sleep").arg("600"), None, Some(Duration::ZERO)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }
}
