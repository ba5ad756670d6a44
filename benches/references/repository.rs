//! A TypeScript project whose files import each other, and a library through a barrel file.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::support::Result;

pub const FILES: usize = 5000;
pub const LIBRARY: &str = "src/shared/format.ts";
/// Each with how many files there are for one that uses it.
pub const SYMBOLS: [(&str, usize); 3] =
    [("formatRare", 100), ("formatUsual", 10), ("formatAll", 1)];

const FILES_PER_FOLDER: usize = 20;
const FUNCTIONS_PER_FILE: usize = 8;

pub fn path(index: usize) -> String {
    format!("src/area{}/module{index}.ts", index / FILES_PER_FOLDER)
}

/// Returns the bytes of its modules.
pub fn write(root: &Path) -> Result<usize> {
    let declare = |(name, _)| format!("export const {name} = (value: number) => String(value);\n");
    let others = [
        ("package.json", "{}\n".to_owned()),
        ("tsconfig.json", "{}\n".to_owned()),
        (".gitignore", "dist/\n*.log\n".to_owned()),
        ("src/shared/index.ts", "export * from './format';\n".to_owned()),
        (LIBRARY, SYMBOLS.map(declare).concat()),
    ];
    let modules = (0..FILES).map(|index| Ok((path(index), module(index)?)));
    let mut bytes = 0;
    for file in modules.chain(others.map(|(path, text)| Result::Ok((path.to_owned(), text)))) {
        let (path, text) = file?;
        let path = root.join(path);
        fs::create_dir_all(path.parent().ok_or("no parent")?)?;
        bytes += text.len();
        fs::write(path, text)?;
    }
    Ok(bytes)
}

fn module(index: usize) -> Result<String> {
    let used = SYMBOLS.iter().filter(|(_, every)| index.is_multiple_of(*every));
    let used: Vec<_> = used.map(|(name, _)| *name).collect();
    let mut text = format!("import {{ {} }} from '../shared';\n", used.join(", "));
    let others = [1, 37, 911].map(|step| (index + step) % FILES);
    for other in others {
        let specifier = path(other).replace("src/", "../").replace(".ts", "");
        writeln!(text, "import {{ step{other}_0 }} from '{specifier}';")?;
    }
    for function in 0..FUNCTIONS_PER_FILE {
        let other = others[function % others.len()];
        write!(
            text,
            "
/** Sums what lies above the limit. */
export function step{index}_{function}(values: number[], limit = {function}): number {{
  let total = 0;
  for (const value of values) {{
    if (value > limit) total += step{other}_0([value - 1], limit);
  }}
  return total;
}}
"
        )?;
    }
    for name in used {
        writeln!(text, "\nconsole.log({name}({index}));")?;
    }
    Ok(text)
}
