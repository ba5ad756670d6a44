class Job {
  static defaults = require('./defaults');
  static { this.sep = require('path').sep; }
  #fmt = require('util').format;
  [require('./keys').RUN]() { return this.#fmt('%s', 'ran'); }
  get limit() { return require('./defaults').limit; }
}
console.log(Job.defaults, Job.sep, new Job().run(), new Job().limit);
