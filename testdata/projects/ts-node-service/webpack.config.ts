import type { Configuration } from 'webpack';

const config: Configuration = { context: __dirname, entry: './public/page.js', mode: 'none' };

export default config;
