import('./tool.mjs');
