//! One file's hunks as an agent is shown them. The patch itself keeps its true bytes.

use regraft_base::edit::RelPath;
use regraft_base::patch::FilePatch;
use regraft_base::secrets::{mask_excerpt, mask_file};
use rustc_hash::FxHashMap;

/// A hunk can start in the middle of a secret, so both sides of the file are masked whole.
/// `read` gives a file's text as it is now, by its path in the patch.
pub fn masked<'a>(
    file: &FilePatch<'_>,
    hunks: &str,
    read: impl Fn(&RelPath) -> Option<&'a str>,
) -> Vec<String> {
    if hunks.is_empty() {
        return Vec::new();
    }
    let (old_path, new_path) = (file.path(), file.new_path.as_ref().unwrap_or(file.path()));
    let before = if file.old_path.is_some() { read(old_path) } else { Some("") };
    let after = before.and_then(|before| file.apply(before.as_bytes()).ok());
    if let Some((before, after)) = before.zip(after) {
        let after = String::from_utf8_lossy(&after);
        return by_numbers(hunks, [&mask_file(old_path, before), &mask_file(new_path, &after)]);
    }

    // The patch was merged, or the file has changed in another way.
    let now = read(old_path).or_else(|| read(new_path)).unwrap_or_default();
    let masked_now = mask_file(old_path, now);
    let pairs = now.lines().map(str::trim).zip(masked_now.lines().map(str::trim));
    let known: FxHashMap<_, _> = pairs.filter(|(line, shown)| line != shown).collect();
    let side = |path: &RelPath, marker: char| {
        let lines = hunks.lines().map(|line| line.strip_prefix([' ', marker]));
        let text: String = lines.flatten().flat_map(|line| [line, "\n"]).collect();
        let masked = mask_excerpt(path, &text);
        let lines = text.lines().zip(masked.lines()).map(|(line, shown)| {
            known.get(line.trim()).map_or(shown.to_owned(), |it| line.replacen(line.trim(), it, 1))
        });
        lines.collect::<Vec<_>>().into_iter()
    };
    let mut sides = [side(old_path, '-'), side(new_path, '+')];
    hunks.lines().map(|line| shown(line, |side| sides[side].next())).collect()
}

/// Takes each line from the masked text of its side.
fn by_numbers(hunks: &str, sides: [&str; 2]) -> Vec<String> {
    let sides = sides.map(|text| text.lines().collect::<Vec<_>>());
    let mut numbers = [0_usize; 2];
    let lines = hunks.lines().map(|line| {
        // `@@ -10,7 +10,8 @@`
        let spans = line.strip_prefix("@@ ").into_iter().flat_map(|it| it.split(' '));
        for (number, span) in numbers.iter_mut().zip(spans) {
            *number = span[1..].split(',').next().and_then(|it| it.parse().ok()).unwrap_or(0);
        }
        shown(line, |side| {
            numbers[side] += 1;
            sides[side].get(numbers[side].checked_sub(2)?).map(|it| (*it).to_owned())
        })
    });
    lines.collect()
}

/// `next` gives the next line of the old side (0) or the new (1).
fn shown(line: &str, mut next: impl FnMut(usize) -> Option<String>) -> String {
    let text = match line.bytes().next() {
        Some(b'-') => next(0),
        Some(b'+') => next(1),
        Some(b' ') => {
            next(0).zip(next(1)).map(|(old, new)| if old == line[1..] { new } else { old })
        }
        _ => return line.to_owned(),
    };
    line[..1].to_owned() + &text.unwrap_or_default()
}
