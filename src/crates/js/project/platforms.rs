//! Files that stand in for each other by a suffix: `./a` is `a.ios.ts` on one platform, and
//! `a.android.ts` or `a.ts` on another.

use regraft_base::edit::RelPath;

/// React Native's and Expo's. The empty one is for any other platform.
const SUFFIXES: [&str; 7] = [".ios", ".android", ".native", ".web", ".windows", ".macos", ""];
const EXTENSIONS: [&str; 4] = ["ts", "tsx", "js", "jsx"];

/// `a` for `a.ios.ts` and for `a.ts`.
pub fn shared_stem(path: &RelPath) -> Option<&str> {
    EXTENSIONS
        .contains(&path.extension())
        .then(|| SUFFIXES.iter().find_map(|it| path.stem().strip_suffix(it)))?
}

/// The files that `path`, which has no extension, may mean.
pub fn variants(path: &RelPath) -> impl Iterator<Item = RelPath> {
    endings().filter_map(move |ending| RelPath::new(&format!("{path}{ending}")))
}

/// Each other file of that name as `from` may have, and its place beside `to`.
pub fn siblings(from: &RelPath, to: &RelPath) -> impl Iterator<Item = (RelPath, RelPath)> {
    let place =
        |file: &RelPath, stem: &str, ending: &str| file.parent().child(&format!("{stem}{ending}"));
    let own_suffix = |it: &RelPath| Some(it.stem()[shared_stem(it)?.len()..].to_owned());
    let stems =
        shared_stem(from).zip(shared_stem(to)).filter(|_| own_suffix(from) == own_suffix(to));
    let pairs = endings()
        .filter_map(move |it| stems.map(|(old, new)| (place(from, old, &it), place(to, new, &it))));
    pairs.filter(move |(old, _)| old.stem() != from.stem())
}

fn endings() -> impl Iterator<Item = String> {
    SUFFIXES
        .into_iter()
        .flat_map(|suffix| EXTENSIONS.map(|extension| format!("{suffix}.{extension}")))
}
