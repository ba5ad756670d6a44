var root = (function () { return this; })();
['a'].forEach(function (k) { this['fresh_' + k] = 1; });
console.log(root === globalThis, fresh_a);
