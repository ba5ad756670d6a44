var once = function init() { init = null; return typeof init; };
console.log(once());
