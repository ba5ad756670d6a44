import { word } from './word';

export const title = (text) => text.split(' ').map(word).join(' ');
