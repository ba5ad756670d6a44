//! Answers a question about log files in a few lines.
//!
//! Files are cut into blocks (`input`), which are searched in parallel (`scan`, `sift`). Each hit
//! grows to its record (`record`) and is counted under its template (`group`). The best groups
//! make the answer (`reply`).
//!
//! Must never know: JavaScript's syntax, MCP, jobs.

mod abridge;
mod dating;
mod error;
mod group;
mod input;
pub mod printed;
mod query;
mod record;
mod reply;
mod scan;
mod sift;

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use serde::{Deserialize, Serialize};

use self::error::LogsError;
pub use self::error::Unreadable;
pub use self::input::{Scope, Sources};
use self::query::{Period, Query};
pub use self::reply::MAX_TEXT_BYTES;
pub use self::reply::{Answer, Frames};

/// Part of the job store's format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub query: String,
    /// A file or folder among those that a server allows. `None` reads them all.
    pub path: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
    /// How many groups to pass over, or a `FILE:LINE`.
    pub cursor: Option<String>,
    /// Asks for [`Answer::data`].
    #[serde(skip)]
    pub wants_data: bool,
}

/// Runs on the caller's rayon pool.
pub fn search(
    sources: Sources<'_>,
    options: &Options,
    frames: &Frames<'_>,
    progress: &Progress,
) -> Result<Answer> {
    let query = Query::parse(&options.query)?;
    let logs = sources.list(given(&options.path))?;
    let newest = logs.files.iter().map(|file| file.modified).max().expect("there is a file");
    let period = Period::parse(given(&options.since), given(&options.until), newest)?;
    let cursor = given(&options.cursor).unwrap_or("0");
    let Ok(skipped) = cursor.parse() else {
        return reply::lines_around(&logs, &query, cursor, progress);
    };
    let answer = |query: &Query, mut found: scan::Found| {
        group::rank(&mut found.groups, query);
        let data = options.wants_data.then(|| reply::data(&logs, query, &found, skipped, frames));
        Ok(Answer { data, ..reply::groups(&logs, query, &found, skipped, frames)? })
    };
    let found = scan::scan(&logs, &query, period, progress)?;
    if (found.groups.is_empty() || found.is_partial)
        && logs.can_be_read_again()
        && let Some(pattern) = query.as_pattern(&options.query)
        && let retried = scan::scan(&logs, &pattern, period, progress)?
        && !retried.groups.is_empty()
    {
        return answer(&pattern, retried);
    }
    answer(&query, found)
}

/// Small models fill in every argument, with a blank text where they have nothing to say.
fn given(option: &Option<String>) -> Option<&str> {
    option.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
