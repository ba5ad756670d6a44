module.exports = class {
  start() {
    Promise.resolve().then(() => console.log('promise'));
    process.nextTick(() => console.log('tick'));
  }
};
