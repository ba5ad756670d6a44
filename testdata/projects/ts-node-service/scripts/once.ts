import './rate';

process.exitCode = 1;
