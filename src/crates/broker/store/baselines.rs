//! The results of the checks on recent commits, which every patch for those is compared with.

use regraft_base::error::Result;
use regraft_checks::Baseline;

use super::{Json, Store};

const KEPT: u32 = 8;

impl Store {
    /// One that cannot be read is measured again.
    pub fn baseline(&self, hash: &str) -> Option<Baseline> {
        self.row("SELECT record FROM baselines WHERE hash = ?", [hash], |row| Json::column(row, 0))
            .ok()?
    }

    pub fn keep_baseline(&self, hash: &str, baseline: &Baseline) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO baselines (hash, record) VALUES (?, ?)",
            (hash, Json(baseline)),
        )?;
        self.run(
            "DELETE FROM baselines WHERE number <= (SELECT max(number) FROM baselines) - ?",
            [KEPT],
        )
    }

    pub fn forget_baselines(&self) -> Result<()> {
        self.run("DELETE FROM baselines", [])
    }
}
