exports.a = function () {
	return 1
}
exports.b = 2 // the end