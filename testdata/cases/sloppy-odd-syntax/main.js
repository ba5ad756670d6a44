var yield = 1, let = 2;
function f(eval) { var arguments = [eval]; return arguments[0]; }
if (yield) function g() { return 'g'; }
public: for (var k = 0 in {}) continue public;
console.log(yield + let, f(3), g(), k, '\8');
