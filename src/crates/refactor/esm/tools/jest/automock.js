// Jest makes no automatic mock of an ES module, so this does it for Jest:
// functions come from `fn`, arrays are empty, and other values are kept.
const fieldsOf = (value, found = {}) => {
  if (!value) {
    return Object.entries(found);
  }
  const own = Object.getOwnPropertyDescriptors(value);
  return fieldsOf(Object.getPrototypeOf(value), { ...own, ...found });
};

const automock = (value, fn, seen = new Map()) => {
  const kind = Object.prototype.toString.call(value);
  if (!/Function|Module|Object/.test(kind)) {
    return Array.isArray(value) ? [] : value;
  }
  if (seen.has(value)) {
    return seen.get(value);
  }
  const mock = typeof value === 'function' ? fn() : {};
  seen.set(value, mock);
  const members = fieldsOf(value)
    .filter(([key, field]) => !(key in mock) && 'value' in field)
    .map(([key, field]) => [key, automock(field.value, fn, seen)]);
  if (mock.prototype && value.prototype) {
    Object.assign(mock.prototype, automock(value.prototype, fn, seen));
  }
  return Object.assign(mock, Object.fromEntries(members));
};

export default automock;
