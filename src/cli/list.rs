//! Runs a request that lists things, and prints one to a line.

use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_server::proposal::Answer;
use regraft_server::toolkit::Request;

use super::answer::{Reach, answer};
use super::args::ListArgs;
use super::terminal::{self, Page, Reader, style};
use super::{json, summary};

#[derive(Clone, Copy, Debug)]
pub enum Found {
    Something,
    Nothing,
}

pub fn run(location: &Location, request: Request, output: &ListArgs) -> Result<Found> {
    let Answer::Listing(listing) =
        answer(location, request, &output.stack, None, Reach::Workspace)?
    else {
        unreachable!("a search answers with a listing")
    };
    let rows = listing.rows();
    let mut page = Page::for_stdout();
    if output.json {
        json::listing(&*listing, &location.prefix, &mut page);
    } else {
        for row in &rows {
            page.styled(style::HINT, &row.label).plain(" ").line(&row.text);
        }
    }
    if terminal::print(page.as_str())? == Reader::Present && !output.json {
        let mut page = Page::for_stderr();
        summary::write_listing(&*listing, &mut page);
        page.print_to_stderr();
    }
    Ok(if rows.is_empty() { Found::Nothing } else { Found::Something })
}
