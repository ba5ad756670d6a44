import path from 'path';
import { name } from './src';

export default { name: name(), entry: path.join(__dirname, 'dist/main.js'), target: 'node' };
