//! How one of the project's checks went.

use regraft_checks::CheckReport;

use super::terminal::{Page, style};

pub fn report(report: &CheckReport, with_patch: bool, page: &mut Page) {
    let caveat = if report.is_confined { "" } else { ", run unconfined" };
    page.end_line();
    page.styled(style::STRONG, &format!("The project's check{caveat}: {}", report.command))
        .end_line();
    let sides = [("Without the patch", &report.before), ("With the patch", &report.after)];
    for (side, run) in sides.into_iter().take(1 + usize::from(with_patch)) {
        let style = if run.passed() { style::ADDED } else { style::REMOVED };
        page.plain(&format!("  {side:19}")).styled(style, &run.result()).end_line();
        if !run.passed() {
            for line in run.output.trim_end().lines() {
                page.styled(style::HINT, "    | ").line(line);
            }
        }
    }
}
