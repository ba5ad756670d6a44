exports.names = function (modules) {
  const out = [];
  for (const module of modules) out.push(module.id, module.exports);
  return out;
};
exports.build = function () { var exports = {}; exports.inner = 1; return exports; };
