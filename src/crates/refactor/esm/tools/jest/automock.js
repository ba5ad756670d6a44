// Jest makes no automatic mock of an ES module, so this does it for Jest:
// functions come from `fn`, arrays are empty, and other values are kept.
const fieldsOf = (value, found = {}) => {
  if (!value) {
    return Object.entries(found);
  }
  const own = Object.getOwnPropertyDescriptors(value);
  return fieldsOf(Object.getPrototypeOf(value), { ...own, ...found });
};

// As in Jest, each instance has its own mocks, which call the prototype's.
const heirOf = (shared, fn) => Object.assign(fn(), { _protoImpl: shared });

const constructorOf = (mock, fn) => {
  const construct = (target, args, base) => {
    const made = Reflect.construct(target, args, base);
    const own = Object.entries(mock.prototype)
      .filter(([key, one]) => one && one.mock && made[key] === one)
      .map(([key, one]) => [key, heirOf(one, fn)]);
    return Object.assign(made, Object.fromEntries(own));
  };
  const proxy = new Proxy(mock, { construct });
  Object.defineProperty(mock.prototype, 'constructor', { value: proxy });
  return proxy;
};

const automock = (value, fn, seen = new Map()) => {
  const kind = Object.prototype.toString.call(value);
  if (!/Function|Module|Object/.test(kind)) {
    return Array.isArray(value) ? [] : value;
  }
  if (seen.has(value)) {
    return seen.get(value);
  }
  const isFunction = typeof value === 'function';
  const mock = isFunction ? constructorOf(fn(), fn) : {};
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
