const steps = [() => { process.env.V = '1'; }];
exports.load = () => steps.forEach(s => s());
