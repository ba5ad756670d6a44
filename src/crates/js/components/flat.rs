//! A component's code with every offset as in its file, for whatever needs no scopes.
//!
//! ```text
//! <script>let a</script><p title={a}>{a + 1}</p>
//!         let a 0,               [a,  a + 1];
//! ```

use super::Component;

impl Component {
    pub fn flat(&self, text: &str) -> String {
        let mut flat: Vec<_> = text.bytes().map(|it| if it == b'\n' { it } else { b' ' }).collect();
        let blocks = self.blocks.iter().map(|it| (*it, true));
        let mut all: Vec<_> =
            blocks.chain(self.expressions.iter().map(|it| (it.range, false))).collect();
        all.sort_unstable();
        let mut put = |at: u32, bytes: &str| {
            flat.iter_mut().skip(at as usize).zip(bytes.bytes()).for_each(|(old, new)| *old = new);
        };
        for (index, (range, is_block)) in all.iter().enumerate() {
            let is_expression = |at: usize| all.get(at).is_some_and(|it| !it.1);
            put(range.start, range.of(text));
            // A semicolon would count as part of the block's last statement.
            let end = match (is_block, is_expression(index + 1)) {
                (true, true) => "\n0,",
                (true, false) => "\n",
                (false, true) => ",",
                (false, false) => "];",
            };
            put(range.end, end);
            if !is_block && !is_expression(index.wrapping_sub(1)) {
                put(range.start - 1, "[");
            }
        }
        String::from_utf8_lossy(&flat).into_owned()
    }
}
