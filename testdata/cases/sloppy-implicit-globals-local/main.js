function sum(list) {
  var a = b = 0;
  for (i = 0; i < list.length; i++) a += list[i];
  for (key in { x: 1 }) b++;
  [p, q] = [a, b];
  return p + q;
}
result = sum([1, 2]);
console.log(result, i, key);
