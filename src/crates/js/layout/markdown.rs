//! Lines up the columns of a table again, after an edit of one of its cells.
//!
//! ```text
//! | File         | Size |
//! | ------------ | ---: |
//! | `server.cjs` |   12 |
//! ```

use unicode_width::UnicodeWidthStr;

const MIN_COLUMN: usize = 3;

/// Like [`super::code`]. An edit must have added or removed no line.
pub fn markdown(before: &str, after: &str) -> Option<String> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let pairs = (old.len() == new.len()).then(|| Vec::from_iter(old.into_iter().zip(new)))?;
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let lay_out = |block: &[(&str, &str)]| {
        let (old, new): (Vec<_>, Vec<_>) = block.iter().copied().unzip();
        let was_aligned = || old != new && aligned(&old) == Some(old.concat());
        aligned(&new).filter(|_| was_aligned()).unwrap_or_else(|| new.concat())
    };
    Some(pairs.chunk_by(|a, b| is_row(a.0) && is_row(b.0)).map(lay_out).collect())
}

fn aligned(lines: &[&str]) -> Option<String> {
    let rows: Vec<_> = lines.iter().map(|line| cells(line)).collect::<Option<_>>()?;
    let rules = rows.get(1).filter(|rules| rows.iter().all(|row| row.len() == rules.len()))?;
    let width = |column: usize| {
        let contents = rows.iter().enumerate().filter(|(index, _)| *index != 1);
        contents.map(|(_, row)| row[column].width()).fold(MIN_COLUMN, usize::max)
    };
    let widths: Vec<_> = (0..rules.len()).map(width).collect();
    let mut table = String::new();
    for (index, (line, row)) in lines.iter().zip(&rows).enumerate() {
        table.push_str(&line[..line.len() - line.trim_start().len()]);
        for ((cell, rule), width) in row.iter().zip(rules).zip(&widths) {
            let text =
                if index == 1 { stretched(rule, *width) } else { padded(cell, rule, *width) };
            table.extend(["| ", &text, " "]);
        }
        table.extend(["|", &line[line.trim_end().len()..]]);
    }
    Some(table)
}

fn cells(line: &str) -> Option<Vec<&str>> {
    let inside = line.trim().strip_prefix('|')?.strip_suffix('|')?;
    Some(inside.split(" | ").map(str::trim).collect())
}

fn stretched(rule: &str, width: usize) -> String {
    let end = |is_marked| if is_marked { ":" } else { "-" };
    [end(rule.starts_with(':')), &"-".repeat(width - 2), end(rule.ends_with(':'))].concat()
}

fn padded(cell: &str, rule: &str, width: usize) -> String {
    let room = width - cell.width();
    let left = match (rule.starts_with(':'), rule.ends_with(':')) {
        (true, true) => room / 2,
        (false, true) => room,
        (_, false) => 0,
    };
    [&" ".repeat(left), cell, &" ".repeat(room - left)].concat()
}
