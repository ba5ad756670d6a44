import Ajv from 'ajv';

export const isValid = new Ajv().compile({ type: 'object', required: ['port'] });
