//! What `regraft up` prints: where to review, and how to connect each common client.

use std::iter;

use serde::{Deserialize, Serialize};

use super::Ready;
use crate::cli::client_config;
use crate::cli::terminal::{Page, style};

const LABEL_WIDTH: usize = 13;

#[derive(Deserialize, Serialize)]
pub struct Greeting {
    pub workspace: String,
    /// The flags that it was given for the broker and the sandbox.
    pub settings: Vec<String>,
    pub server: Ready,
    pub broker: Ready,
}

impl Greeting {
    pub fn show(&self, headline: &str, page: &mut Page) {
        let row = |page: &mut Page, label: &str, text: &str| {
            for (label, line) in iter::once(label).chain(iter::repeat("")).zip(text.lines()) {
                page.styled(style::HINT, &format!("  {label:LABEL_WIDTH$}")).line(line);
            }
        };
        let heading = |page: &mut Page, text: &str| {
            page.end_line();
            page.styled(style::STRONG, text).end_line();
        };
        page.styled(style::STRONG, headline).end_line();
        row(page, "Workspace", &self.workspace);
        for (label, text) in self.broker.facts.iter().chain(&self.server.facts) {
            row(page, label, text);
        }
        heading(page, "Connect your agent, with one of these:");
        for (client, line) in
            client_config::instructions(&self.server.url, self.server.token.as_deref())
        {
            row(page, client, &line);
        }
        heading(
            page,
            "Review its patches here. Whoever has this link can approve, so keep it from agents:",
        );
        page.line(&format!("  {}", self.broker.url));
    }
}
