function wrap(fn) {
  var wrapper = function () { return fn(); };
  wrapper.name = fn.name;
  wrapper.length = fn.length;
  return wrapper;
}
console.log(wrap(function one() { return 1; }).name);
