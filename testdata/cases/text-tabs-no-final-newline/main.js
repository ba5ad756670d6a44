const lib = require("./lib")
function go() {
	const { sep } = require("node:path")
	return sep
}
console.log(Object.keys(lib), go(), require("./last").z)