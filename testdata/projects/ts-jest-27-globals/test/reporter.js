module.exports = class Reporter {
  onRunComplete() {
    console.log('done');
  }
};
