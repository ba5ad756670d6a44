function run() { return 'ran'; }
if (module !== require.main) module.exports = run;
else console.log('cli', run());
