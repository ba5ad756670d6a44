function who() { return who.caller.name; }
function outer() { return who(); }
console.log(outer());
