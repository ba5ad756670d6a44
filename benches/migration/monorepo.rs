//! An npm workspace of TypeScript packages, each with the sources of RxJS, and with its tools installed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Result, downloads};

const SOURCES: &str = "rxjs@7.8.1";
const PACKAGES: usize = 40;
/// The extensions of the files that only RxJS's own builds need.
const LEFT_OUT: [&str; 2] = ["json", "js"];

pub fn installed() -> Result<PathBuf> {
    downloads::cached(&format!("monorepo-{SOURCES}"), |staging| {
        let (sources, root) =
            (downloads::unpack(SOURCES, staging)?.join("src"), staging.join("all"));
        for entry in fs::read_dir(&sources)? {
            let path = entry?.path();
            if path.extension().is_some_and(|it| LEFT_OUT.iter().any(|other| it == *other)) {
                fs::remove_file(path)?;
            }
        }
        for number in 0..PACKAGES {
            write_package(&root.join(format!("packages/p{number}")), number, &sources)?;
        }
        write_root(&root)?;
        downloads::install(&root, &["--loglevel=error"])?;
        Ok(root)
    })
}

fn write_root(root: &Path) -> Result<()> {
    let manifest = json!({
        "private": true,
        "workspaces": ["packages/*"],
        "scripts": { "build": "npm run build --workspaces", "format": "prettier --check packages" },
        "prettier": { "printWidth": 140, "singleQuote": true, "trailingComma": "es5" },
        "devDependencies": { "@types/node": "22.10.2", "prettier": "3.4.2", "typescript": "5.8.3" },
    });
    let options = json!({
        "module": "commonjs", "target": "es2020", "strict": true, "declaration": true,
        "esModuleInterop": true, "skipLibCheck": true,
    });
    write(&root.join("package.json"), &manifest)?;
    write(&root.join("tsconfig.base.json"), &json!({ "compilerOptions": options }))?;
    Ok(fs::write(root.join(".gitignore"), "dist\nnode_modules\n")?)
}

/// Each but the first also imports an earlier one, and some installed packages.
fn write_package(folder: &Path, number: usize, sources: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    downloads::copy(sources, &folder.join("src"))?;
    let mut manifest = json!({
        "name": format!("@bench/p{number}"), "version": "1.0.0", "private": true,
        "main": "dist/index.js", "types": "dist/index.d.ts", "scripts": { "build": "tsc" },
    });
    if number > 0 {
        let earlier = format!("@bench/p{}", number / 2);
        manifest["dependencies"] =
            json!({ &earlier: "1.0.0", "date-fns": "3.6.0", "yaml": "2.6.1", "zod": "3.24.1" });
        let imports = [("of", &*earlier), ("addDays", "date-fns"), ("parse", "yaml"), ("z", "zod")];
        let imports = imports.map(|(name, from)| format!("import {{ {name} }} from '{from}';\n"));
        let code =
            "\nexport const due = (text: string) => of(addDays(z.date().parse(parse(text)), 1));\n";
        fs::write(folder.join("src/due.ts"), imports.concat() + code)?;
    }
    write(&folder.join("package.json"), &manifest)?;
    let options = json!({ "rootDir": "src", "outDir": "dist" });
    let tsconfig = json!({ "extends": "../../tsconfig.base.json", "compilerOptions": options, "include": ["src"] });
    write(&folder.join("tsconfig.json"), &tsconfig)
}

fn write(file: &Path, json: &Value) -> Result<()> {
    Ok(fs::write(file, format!("{json:#}\n"))?)
}
