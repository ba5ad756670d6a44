exports.RUN = 'run';
