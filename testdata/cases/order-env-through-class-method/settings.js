module.exports = class {
  setMode(mode) {
    process.env.MODE = mode;
  }
};
