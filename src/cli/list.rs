//! Runs a request that lists things, and prints one to a line.

use super::terminal::{self, Page, Reader, style};
use super::tool_args::ListArgs;
use super::{json, summary, tools};
use crate::engine::Request;
use crate::error::Result;
use crate::proposal::Answer;
use crate::workspace::Location;

#[derive(Clone, Copy, Debug)]
pub enum Found {
    Something,
    Nothing,
}

pub fn run(location: &Location, request: Request, output: &ListArgs) -> Result<Found> {
    let Answer::Listing(listing) =
        tools::answer(location, request, &output.stack, None, tools::Reach::Workspace)?
    else {
        unreachable!("a search answers with a listing")
    };
    let rows = listing.rows();
    let mut page = Page::for_stdout();
    if output.json {
        json::listing(&listing, &location.prefix, &mut page);
    } else {
        for row in &rows {
            page.styled(style::HINT, &row.label).plain(" ").line(&row.text);
        }
    }
    if terminal::print(page.as_str())? == Reader::Present && !output.json {
        let mut page = Page::for_stderr();
        summary::write_listing(&listing, &mut page);
        page.print_to_stderr();
    }
    Ok(if rows.is_empty() { Found::Nothing } else { Found::Something })
}
