const assert = require("node:assert")
const {existsSync} = require("node:fs")
const {join} = require("node:path")
const {test} = require("node:test")
const {renderPage} = require("../src")

test("renders a page", () => {
    assert.ok(existsSync(join(__dirname, "..", "src")))
    assert.equal(renderPage("A", ["<"], "."), "# A&#60;.")
})
