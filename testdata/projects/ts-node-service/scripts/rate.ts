#!/usr/bin/env ts-node
import { rate } from '../src/rates';

console.log('rate', rate('EUR'));
