exports.setMode = (mode) => {
  process.env.MODE = mode;
};
