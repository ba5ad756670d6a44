//! A git configuration without its credentials.

use std::fmt;
use std::path::Path;

use regraft_base::edit::RelPath;
use regraft_base::secrets::{MASK, mask_file, mask_output};

use super::{call, records, run};

/// git reads the file and it is written anew, since a mask that takes a closing quote along would
/// leave a file that git refuses. Comments, where old tokens are left, go too.
///
/// `None` if there is nothing to take out.
pub fn masked_config(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut git = call(Path::new("/"), &["config", "--list", "-z", "--no-includes", "--file", "-"]);
    let Ok(listed) = run(&mut git, bytes) else { return Some(Vec::new()) };
    let (mut text, mut is_changed) = (String::new(), bytes.iter().any(|it| b"#;".contains(it)));
    for record in records(&listed, 0).map(String::from_utf8_lossy) {
        let Some(setting) = Setting::parse(&record) else { continue };
        let masked = setting.masked();
        is_changed |= masked.as_ref() != Some(&setting);
        text.extend(masked.map(|it| it.to_string()));
    }
    is_changed.then(|| text.into())
}

/// `[section "subsection"] name = value`
#[derive(PartialEq)]
struct Setting<'a> {
    section: &'a str,
    subsection: Option<String>,
    name: &'a str,
    value: String,
}

impl<'a> Setting<'a> {
    /// From `section.subsection.name`, and a value on the lines below if there is one.
    fn parse(record: &'a str) -> Option<Self> {
        let (key, value) = record.split_once('\n').unwrap_or((record, "true"));
        let (header, name) = key.rsplit_once('.')?;
        let (section, subsection) = match header.split_once('.') {
            Some((section, subsection)) => (section, Some(subsection.to_owned())),
            None => (header, None),
        };
        Some(Self { section, subsection, name, value: value.to_owned() })
    }

    /// `None` if it is there only to log in.
    fn masked(&self) -> Option<Self> {
        if self.section == "credential" || self.name == "extraheader" {
            return None;
        }
        let value = if self.name.ends_with("pass") {
            // As in `sendemail.smtpPass`.
            MASK.to_owned()
        } else if self.value.contains(' ') {
            // A command, such as `!curl -u me:word`.
            masked_value(self.name, &mask_output(&self.value))
        } else {
            masked_value(self.name, &self.value)
        };
        // As in `[url "https://token@host/"]`.
        let subsection = self.subsection.as_ref().map(|it| masked_value("url", it));
        Some(Self { subsection, value, ..*self })
    }
}

impl fmt::Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subsection = self.subsection.as_ref().map(|it| format!(" {}", quoted(it)));
        writeln!(f, "[{}{}]", self.section, subsection.unwrap_or_default())?;
        writeln!(f, "\t{} = {}", self.name, quoted(&self.value))
    }
}

/// As in a package manager's settings, it goes by the end of the name, and by a login in a URL.
pub fn masked_value(name: &str, value: &str) -> String {
    let start = format!("{name}=");
    let line = start.clone() + value;
    mask_file(&RelPath::root().child(".npmrc"), &line)
        .strip_prefix(&start)
        .unwrap_or(MASK)
        .to_owned()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
