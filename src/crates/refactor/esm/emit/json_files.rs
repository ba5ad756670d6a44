//! Reads a JSON file that cannot be imported.
//!
//! ```js
//! require('./a.json')   // JSON.parse(readFileSync(new URL('./a.json', import.meta.url), 'utf8'))
//! ```

use regraft_js::syntax::print;

use super::Emitter;
use crate::esm::construct::Construct;
use crate::esm::plan::loads::Load;

impl Emitter<'_> {
    pub(super) fn read_json_files(&mut self) {
        let plan = self.plan;
        for (id, site, target) in self.module.sites() {
            let Load::Read = plan.load(self.id, id) else { continue };
            self.uses(Construct::ImportMeta);
            let read = self.helper("fs", "readFileSync");
            let path = self.path_to(target, true);
            let style = self.house.rule("unicorn/relative-url-style");
            let is_bare = style.is_some_and(|it| it.options.first().is_none_or(|it| it == "never"));
            let url = self.literal(
                site,
                path.strip_prefix("./").filter(|it| is_bare && !it.contains(':')).unwrap_or(&path),
            );
            let encoding = print::string("utf8", self.style.quote);
            let code = format!("JSON.parse({read}(new URL({url}, import.meta.url), {encoding}))");
            self.buffer.replace(site.range, &code);
        }
    }
}
